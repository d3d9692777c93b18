//! Refuses a write that would put a secret into a file that git does not ignore.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use tracing::info;

use crate::checks::{self, secrets::codes};
use crate::config::{self, Policy, Strictness};
use crate::engine::{self, Options};
use crate::finding::{Finding, Severity};
use crate::fs::path::{RepoPath, resolve_folders, working_tree_root};
use crate::fs::platform::canonicalize;
use crate::fs::reading::text_or_empty;
use crate::git::{Repo, TreeEdits, TreeEntry};
use crate::hooks::agent::decision::Decision;
use crate::hooks::agent::gate::globs::as_glob;
use crate::hooks::agent::gate::messages::WAY_OUT;
use crate::hooks::agent::request::FileEdit;
use crate::hooks::shell::native_path;
use crate::scope::local;
use crate::secrets::{self, ScanSource, Secret};
use crate::text::printable;

/// A denial names this many secrets.
const MAX_NAMED: usize = 10;

/// Denies `edits`, whose paths are relative to `dir`, if they add a secret that a push would refuse.
pub fn check(dir: &Path, edits: &[FileEdit]) -> Decision {
    let mut places = Vec::new();
    for edit in edits {
        match new_secrets(dir, edit, edits) {
            Ok(findings) => places.extend(findings.iter().map(describe)),
            // The same error will stop the push, which is what keeps a secret in.
            Err(error) => info!("an edit could not be searched for secrets: {error:#}"),
        }
    }
    if places.is_empty() {
        return Decision::Silent;
    }

    places.truncate(MAX_NAMED);
    Decision::Deny(format!(
        "it would put a secret into a file that git does not ignore.\n{}\n\
         Read the value from an environment variable, or keep it in a file that `.gitignore` \
         lists. {WAY_OUT}",
        places.join("\n")
    ))
}

/// Returns the secrets that `edit` adds. It is one of `all_edits`.
fn new_secrets(dir: &Path, edit: &FileEdit, all_edits: &[FileEdit]) -> Result<Vec<Finding>> {
    // A write to a link goes to the file that it leads to.
    let named = dir.join(native_path(&edit.path));
    let file = canonicalize(&named).unwrap_or_else(|_| resolve_folders(&named));
    let Some(root) = working_tree_root(&file) else {
        return Ok(Vec::new());
    };
    let Some(path) = RepoPath::from_disk_path(root, &file) else {
        return Ok(Vec::new());
    };

    let before = text_or_empty(&file);
    let after = edit.apply(&before).unwrap_or_else(|| edit.new_text());
    if !may_add_secret(root, &path, &before, &after) {
        return Ok(Vec::new());
    }

    let mut repo = Repo::at(root)?;
    let is_ignored = !repo.ignored_among([&path])?.is_empty();
    if is_ignored || all_edits.iter().any(|other| makes_ignored(other, &path)) {
        info!("the edit has a secret, but git ignores the file");
        return Ok(Vec::new());
    }

    let policy = Arc::new(Policy::on_disk(
        &repo,
        checks::catalog(),
        Strictness::Lenient,
    )?);
    repo.use_scratch_store()?;

    let old = errors_in(&repo, &policy, &path, &before)?;
    let old: HashSet<&str> = old.iter().map(|it| it.fingerprint.as_str()).collect();
    let mut new = errors_in(&repo, &policy, &path, &after)?;
    new.retain(|finding| !old.contains(finding.fingerprint.as_str()));
    Ok(new)
}

/// Nearly every edit fails this test, which opens no repository.
fn may_add_secret(root: &Path, path: &RepoPath, before: &str, after: &str) -> bool {
    if after.is_empty() {
        return false;
    }

    let custom = config::custom_patterns_around(root, checks::catalog());
    let source = ScanSource {
        path: Some(path),
        custom: &custom,
        holds_credentials: false,
    };

    let is_new = |secret: &Secret| {
        let value = after.get(secret.span.clone());
        !value.is_some_and(|value| before.contains(value))
    };
    secrets::scan(after.as_bytes(), source).iter().any(is_new)
}

/// Returns whether `edit` adds a pattern for `path` to a `.gitignore`.
fn makes_ignored(edit: &FileEdit, path: &RepoPath) -> bool {
    if !edit.path.ends_with(".gitignore") {
        return false;
    }

    let mut names = vec![path.text(), path.name()];
    names.extend(path.folders().map(String::from_utf8_lossy));

    edit.new_text().lines().any(|line| {
        let pattern = line.trim().trim_matches('/');
        match as_glob(pattern) {
            Some(glob) => names.iter().any(|name| glob.is_match(&**name)),
            None => names.iter().any(|name| name == pattern),
        }
    })
}

/// Returns the secrets that would block a push of a file that holds `text`.
fn errors_in(
    repo: &Repo,
    policy: &Arc<Policy>,
    path: &RepoPath,
    text: &str,
) -> Result<Vec<Finding>> {
    let file = TreeEntry::plain_file(repo.write_blob(text.as_bytes())?);
    let edits = TreeEdits::from([(path.clone(), Some(file))]);
    let scope = local::whole_tree(policy, repo.edit_tree(repo.empty_tree(), &edits)?);

    let options = Options::from_flags(&[codes::SPEC.name().to_owned()], &[]);
    let mut findings = engine::check(repo, &scope, &options)?.findings;
    findings.retain(|finding| finding.severity == Severity::Error);
    Ok(findings)
}

fn describe(finding: &Finding) -> String {
    let path = finding.path.as_ref().map(ToString::to_string);
    let line = finding.line.map(|line| format!(":{line}"));
    let place = path.unwrap_or_default() + &line.unwrap_or_default();

    printable(&format!("- {} {place}: {}", finding.code, finding.message))
}
