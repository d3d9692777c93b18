//! Calling `steward hook agent` as each host does.

use serde_json::{Value, json};

use super::{Output, Repo, project_file};

/// A recorded payload, moved to this repository.
pub fn payload(repo: &Repo, name: &str) -> Value {
    let recorded = project_file(&format!("tests/e2e/payloads/{name}.json"));
    serde_json::from_str(&recorded.replace("/home/user/project", repo.path.to_str().unwrap())).unwrap()
}

impl Repo {
    /// The hook's own folder is not the repository, as on hosts that stay where they started.
    pub fn hook(&self, flags: &str, payload: &Value) -> Output {
        self.write("../payload", payload.to_string());
        self.at("home").sh(&format!("steward hook agent {flags} < ../payload"))
    }

    pub fn host_runs(&self, host: &str, command: &str) -> Output {
        let mut payload = payload(self, &format!("{host}/pre-push"));
        payload[if host == "copilot" { "toolArgs" } else { "tool_input" }] = json!({ "command": command });
        self.hook("", &payload).exits(0)
    }

    /// `pass`, `ask` or `deny`, with the reason, for a command that Claude is about to run.
    pub fn decision(&self, command: &str) -> (String, String) {
        let output = self.host_runs("claude", command);
        let reply: Value = serde_json::from_str(&output.stdout).unwrap();
        let field = |key: &str| reply["hookSpecificOutput"][key].as_str().map(str::to_owned);
        assert!(field("permissionDecision").is_some() || reply == json!({}), "{reply}");
        (field("permissionDecision").unwrap_or("pass".into()), field("permissionDecisionReason").unwrap_or_default())
    }

    /// Every command must get `expected`, with `words` in the reason.
    #[track_caller]
    pub fn decides(&self, expected: &str, words: &str, commands: &[&str]) {
        let decided = commands.iter().map(|command| (command, self.decision(command)));
        let wrong: Vec<_> = decided
            .filter(|(_, (decision, reason))| decision != expected || !reason.contains(words))
            .map(|wrong| format!("{wrong:?}"))
            .collect();
        assert!(wrong.is_empty(), "expected {expected} with `{words}`:\n{}", wrong.join("\n"));
    }
}
