//! Each host's envelope. Hosts pass the call when they cannot read a reply, so each gets its own shape and nothing more.

use serde_json::{Value, json};

use super::Decision;
use crate::hosts::Host;
use crate::text::printable;

pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
}

impl Reply {
    fn of(envelope: &Value) -> Self {
        Self {
            stdout: format!("{envelope}\n"),
            stderr: String::new(),
            exit_code: 0,
        }
    }
}

pub fn empty(host: Option<Host>) -> Reply {
    let reply = Reply::of(&json!({}));
    // Kiro has no envelope, and may hand what it reads to the model.
    if host == Some(Host::Kiro) {
        Reply {
            stdout: String::new(),
            ..reply
        }
    } else {
        reply
    }
}

pub fn render(host: Host, event: &str, decision: Decision) -> Reply {
    let can_ask = matches!(host, Host::Claude | Host::Copilot);
    let (verdict, reason) = match decision {
        Decision::Silent => return empty(Some(host)),
        Decision::Remark(words) if host == Host::Claude => {
            return Reply::of(
                &json!({ "systemMessage": format!("steward: {}", printable(&words)) }),
            );
        }
        Decision::Remark(_) => return empty(Some(host)),
        Decision::Rewrite(input) => {
            let input: Value = serde_json::from_str(&input).expect("it was written as JSON");
            return Reply::of(
                &json!({ "hookSpecificOutput": { "hookEventName": event, "updatedInput": input } }),
            );
        }
        Decision::Context(context) | Decision::Briefing(context) => {
            return match host {
                Host::Claude | Host::Codex | Host::Gemini => Reply::of(
                    &json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": context } }),
                ),
                Host::Copilot => Reply::of(&json!({ "additionalContext": context })),
                Host::Cursor => Reply::of(&json!({ "additional_context": context })),
                Host::Kiro => empty(Some(host)),
            };
        }
        Decision::Ask(what) if can_ask => {
            ("ask", format!("steward needs a person's consent: {what}"))
        }
        Decision::Ask(what) => (
            "deny",
            format!(
                "steward refused this call, so nothing ran: it needs a person's consent, and this host cannot ask. Ask them to run it themselves: {what}"
            ),
        ),
        Decision::Deny(why) => (
            "deny",
            format!("steward refused this call, so nothing ran: {why}"),
        ),
    };
    match host {
        Host::Claude | Host::Codex => Reply::of(
            &json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": reason } }),
        ),
        Host::Gemini => Reply::of(&json!({ "decision": verdict, "reason": reason })),
        Host::Copilot => {
            Reply::of(&json!({ "permissionDecision": verdict, "permissionDecisionReason": reason }))
        }
        Host::Cursor => Reply::of(
            &json!({ "permission": verdict, "user_message": reason, "agent_message": reason }),
        ),
        Host::Kiro => Reply {
            stdout: String::new(),
            stderr: reason + "\n",
            exit_code: 2,
        },
    }
}
