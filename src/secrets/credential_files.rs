//! Files that exist to hold credentials, where a doubtful value gets no benefit of the doubt.

use bstr::ByteSlice;

use crate::fs::path::RepoPath;

const CREDENTIAL_FILES: [&str; 22] = [
    ".envrc",
    ".dev.vars",
    ".mcp.json",
    "mcp.json",
    "mcp_config.json",
    "claude_desktop_config.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".credentials.json",
    ".codex/auth.json",
    ".npmrc",
    ".yarnrc.yml",
    ".pypirc",
    ".netrc",
    "_netrc",
    ".git-credentials",
    ".dockercfg",
    ".docker/config.json",
    ".kube/config",
    "kubeconfig",
    ".aws/credentials",
    ".cargo/credentials.toml",
];

pub fn holds_credentials(path: &RepoPath, text: &[u8]) -> bool {
    let name = path.lower_name();
    let is_code = matches!(
        path.lower_extension().as_str(),
        "js" | "mjs" | "cjs" | "ts" | "py" | "rb" | "md"
    );
    (name.starts_with(".env") && !is_code)
        || [".env", ".tfstate", ".tfstate.backup", ".kubeconfig"]
            .iter()
            .any(|ending| name.ends_with(ending))
        || CREDENTIAL_FILES.iter().any(|file| path.ends_with(file))
        || (name == "config.json" && text.contains_str("\"auths\""))
        || ((name.ends_with(".yaml") || name.ends_with(".yml")) && declares_kind(text, "Secret"))
}

/// Whether a Kubernetes manifest holds an object of this kind, and does not just refer to one.
pub fn declares_kind(text: &[u8], kind: &str) -> bool {
    text.find_iter("kind: ").any(|at| {
        (at == 0 || text[at - 1] == b'\n')
            && text[at + 6..]
                .lines()
                .next()
                .is_some_and(|line| line.trim() == kind.as_bytes())
    })
}
