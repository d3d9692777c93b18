//! Calling `steward hook agent` as each host does.

use serde_json::{Value, json};

use super::{Output, Repo, project_file};

/// A recorded payload, moved to this repository.
pub fn payload(repo: &Repo, name: &str) -> Value {
    let recorded = project_file(&format!("tests/e2e/payloads/{name}.json"));
    serde_json::from_str(&recorded.replace("/home/user/project", repo.path.to_str().unwrap()))
        .unwrap()
}

impl Repo {
    /// The hook's own folder is not the repository, as on hosts that stay where they started.
    pub fn hook(&self, flags: &str, payload: &Value) -> Output {
        self.write("../payload", payload.to_string());
        self.at("home")
            .sh(&format!("steward hook agent {flags} < ../payload"))
    }

    pub fn host_runs(&self, host: &str, command: &str) -> Output {
        let mut payload = payload(self, &format!("{host}/pre-push"));
        payload[if host == "copilot" {
            "toolArgs"
        } else {
            "tool_input"
        }] = json!({ "command": command });
        self.hook("", &payload).exits(0)
    }

    /// `pass`, `ask` or `deny`, with the reason, for a command that Claude is about to run.
    pub fn decision(&self, command: &str) -> (String, String) {
        let output = self.host_runs("claude", command);
        let reply: Value = serde_json::from_str(&output.stdout).unwrap();
        let field = |key: &str| reply["hookSpecificOutput"][key].as_str().map(str::to_owned);
        assert!(
            field("permissionDecision").is_some() || reply == json!({}),
            "{reply}"
        );
        (
            field("permissionDecision").unwrap_or("pass".into()),
            field("permissionDecisionReason").unwrap_or_default(),
        )
    }

    /// Every command must get `expected`, with `words` in the reason.
    #[track_caller]
    pub fn decides(&self, expected: &str, words: &str, commands: &[&str]) {
        let decided = commands
            .iter()
            .map(|command| (command, self.decision(command)));
        let wrong: Vec<_> = decided
            .filter(|(_, (decision, reason))| decision != expected || !reason.contains(words))
            .map(|wrong| format!("{wrong:?}"))
            .collect();
        assert!(
            wrong.is_empty(),
            "expected {expected} with `{words}`:\n{}",
            wrong.join("\n")
        );
    }
}

impl Repo {
    /// Claude's reply to `event`, whose payload has `fields` too.
    pub fn event(&self, event: &str, fields: Value) -> Value {
        let mut payload = json!({ "session_id": "one", "transcript_path": "", "cwd": self.path, "hook_event_name": event });
        payload
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        serde_json::from_str(&self.hook("--host claude", &payload).exits(0).stdout).unwrap()
    }

    /// The context that Claude gets at `event`.
    pub fn told(&self, event: &str, fields: Value) -> String {
        self.event(event, fields)["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    }

    pub fn readiness(&self) -> String {
        self.told("SessionStart", json!({ "source": "startup" }))
    }

    pub fn on_prompt(&self, prompt: &str) -> String {
        self.told("UserPromptSubmit", json!({ "prompt": prompt }))
    }

    /// The prompt that a subagent gets in place of `prompt`.
    pub fn briefing(&self, prompt: &str) -> String {
        let reply = self.event(
            "PreToolUse",
            json!({ "tool_name": "Agent", "tool_input": { "description": "Task", "prompt": prompt } }),
        );
        reply["hookSpecificOutput"]["updatedInput"]["prompt"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}

#[track_caller]
pub fn holds(text: &str, present: &[&str], absent: &[&str]) {
    present
        .iter()
        .for_each(|words| assert!(text.contains(words), "no `{words}` in\n{text}"));
    absent
        .iter()
        .for_each(|words| assert!(!text.contains(words), "`{words}` in\n{text}"));
}
