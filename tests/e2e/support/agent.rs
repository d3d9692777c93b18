//! Calls `steward hook agent` as each host does.

use serde_json::{Value, json};

use super::output::Output;
use super::project_file;
use super::repo::Repo;

/// A `GateAnswer` is what the gate says to a shell command.
#[derive(Debug)]
pub struct GateAnswer {
    /// This is `pass`, `ask` or `deny`.
    pub verdict: String,
    /// This is empty for `pass`.
    pub reason: String,
}

impl GateAnswer {
    /// Reads a `reply` to Claude Code.
    fn of(reply: &Value) -> Self {
        let verdict = reply["hookSpecificOutput"]["permissionDecision"].as_str();
        let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str();
        assert!(verdict.is_some() || *reply == json!({}), "{reply}");

        Self {
            verdict: verdict.unwrap_or("pass").to_owned(),
            reason: reason.unwrap_or_default().to_owned(),
        }
    }
}

/// Returns the payload `name` from `tests/e2e/payloads`, as if it had been recorded in `repo`.
pub fn payload(repo: &Repo, name: &str) -> Value {
    let recorded = project_file(&format!("tests/e2e/payloads/{name}.json"));

    // A Windows path has backslashes, which JSON escapes.
    let folder = json!(repo.path).to_string();
    let moved = recorded.replace("/home/user/project", folder.trim_matches('"'));
    serde_json::from_str(&moved).unwrap()
}

/// Asserts that `text` has each of `present`, and none of `absent`.
#[track_caller]
pub fn assert_has_and_lacks(text: &str, present: &[&str], absent: &[&str]) {
    for words in present {
        assert!(text.contains(words), "no `{words}` in\n{text}");
    }
    for words in absent {
        assert!(!text.contains(words), "`{words}` in\n{text}");
    }
}

/// These methods call the gate.
impl Repo {
    /// Runs the hook on `payload`. It runs outside the repository, as it does under a host that
    /// stays in the folder where it started.
    pub fn hook(&self, flags: &str, payload: &Value) -> Output {
        self.write("../payload", payload.to_string());
        self.at("home")
            .sh(&format!("steward hook agent {flags} < ../payload"))
    }

    /// Runs the hook as `host` does before it runs the shell `command`.
    pub fn host_runs(&self, host: &str, command: &str) -> Output {
        let input_key = match host {
            "copilot" => "toolArgs",
            _ => "tool_input",
        };
        let mut payload = payload(self, &format!("{host}/pre-push"));
        payload[input_key] = json!({ "command": command });

        self.hook("", &payload).exits(0)
    }

    /// Returns the gate's answer to a command that Claude Code is about to run.
    pub fn decision(&self, command: &str) -> GateAnswer {
        let output = self.host_runs("claude", command);
        GateAnswer::of(&serde_json::from_str(&output.stdout).unwrap())
    }

    /// Returns the gate's answer when Claude Code is about to call `tool` with `input`.
    pub fn tool_decision(&self, tool: &str, input: &Value) -> GateAnswer {
        let call = json!({ "tool_name": tool, "tool_input": input });
        GateAnswer::of(&self.event("PreToolUse", call))
    }

    /// Asserts that each of `commands` gets `verdict`, with `words` in the reason.
    #[track_caller]
    pub fn decides(&self, verdict: &str, words: &str, commands: &[&str]) {
        let mut wrong = Vec::new();
        for command in commands {
            let answer = self.decision(command);
            if answer.verdict != verdict || !answer.reason.contains(words) {
                wrong.push(format!("{command}: {answer:?}"));
            }
        }

        let wrong = wrong.join("\n");
        assert!(
            wrong.is_empty(),
            "expected {verdict} with `{words}`:\n{wrong}"
        );
    }
}

/// These methods send the events of a Claude Code session.
impl Repo {
    /// Returns the reply to `event`, whose payload also has `fields`.
    pub fn event(&self, event: &str, fields: Value) -> Value {
        let mut payload = json!({
            "session_id": "one",
            "transcript_path": "",
            "cwd": self.path,
            "hook_event_name": event,
        });
        let Value::Object(fields) = fields else {
            panic!("{fields} is not an object");
        };
        payload.as_object_mut().unwrap().extend(fields);

        let output = self.hook("--host claude", &payload).exits(0);
        serde_json::from_str(&output.stdout).unwrap()
    }

    /// Returns the context that the model gets at `event`.
    pub fn told(&self, event: &str, fields: Value) -> String {
        let reply = self.event(event, fields);
        let context = reply["hookSpecificOutput"]["additionalContext"].as_str();
        context.unwrap_or_default().to_owned()
    }

    /// Returns the context that a new session starts with.
    pub fn readiness(&self) -> String {
        self.told("SessionStart", json!({ "source": "startup" }))
    }

    /// Returns the context that is added to `prompt`.
    pub fn on_prompt(&self, prompt: &str) -> String {
        self.told("UserPromptSubmit", json!({ "prompt": prompt }))
    }

    /// Returns the prompt that a subagent gets in place of `prompt`.
    pub fn briefing(&self, prompt: &str) -> String {
        let call = json!({
            "tool_name": "Agent",
            "tool_input": { "description": "Task", "prompt": prompt },
        });

        let reply = self.event("PreToolUse", call);
        let replaced = &reply["hookSpecificOutput"]["updatedInput"]["prompt"];
        replaced.as_str().unwrap().to_owned()
    }
}
