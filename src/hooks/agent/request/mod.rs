//! Reads any host's payload into one shape. Fields that steward does not know are ignored.

mod action;
mod edit;
mod input;
mod payload;

use std::io::{self, Read};
use std::path::{self, PathBuf};

pub use action::{Action, LifecycleEvent, Subagent, TurnEnd};
pub use edit::{Change, FileEdit, Replacement, edits_in_patch};
pub use input::InputError;

use crate::hosts::{EntryScope, EventKind, Host, ReplyFormat, ShellKind, ToolKind};
use input::HookInput;
use payload::HookPayload;

/// No system opens a longer path.
const MAX_PATH_BYTES: usize = 32 << 10;

/// `Flags` are what the hook's command line says. The payload outranks them, since hosts run each
/// other's entries.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub host: Option<Host>,
    pub event: Option<String>,
    pub scope: EntryScope,
    /// With this flag, the hook answers no lifecycle event, and stores nothing in the memory.
    pub is_gate_only: bool,
}

/// This is one call of the hook by a host. It holds raw commands, so it has no `Debug`.
pub struct HookRequest {
    pub host: Host,
    /// The host reads the reply to this call in this format.
    pub replies: &'static ReplyFormat,
    /// This is the event as the host named it, for the reply to repeat.
    pub event: String,
    /// This is `None` for an event that steward does not know.
    pub event_kind: Option<EventKind>,
    /// The tool runs in this directory, which is absolute.
    pub dir: PathBuf,
    /// A session shares this id with its subagents.
    pub session_id: String,
    /// This is empty in the main agent.
    pub subagent_id: String,
    /// This says why a session starts, such as `startup` or `resume`.
    pub source: String,
    /// This is the tool as the host names it. It is empty at an event that is about none.
    pub tool: String,
    pub action: Action,
    /// The action's command, if it has one, is written for this shell.
    pub shell: ShellKind,
    pub input_error: Option<InputError>,
    pub flags: Flags,
}

impl HookRequest {
    /// Reads a host's payload from `reader`. Fails only if the hook has no working directory.
    pub fn read(flags: &Flags, reader: impl Read) -> io::Result<Self> {
        let HookInput { json, error } = input::read(reader);
        let host = Host::recognise(&json, flags.host);

        let mut payload = HookPayload::new(host, &json);
        let input_error = payload.unpack_tool_input().err().or(error);

        let event = payload.event_name(flags.event.as_deref());
        let event_kind = host.event_kind(event);
        let session_id = payload.text(|keys| keys.session_id);
        let subagent_id = payload.text(|keys| keys.subagent_id);
        let tool = payload.text(|keys| keys.tool_name);

        let mut request = Self {
            host,
            replies: host.replies_to(&json),
            event: event.to_owned(),
            event_kind,
            dir: path::absolute(payload.dir())?,
            session_id: session_id.unwrap_or_default().to_owned(),
            subagent_id: subagent_id.unwrap_or_default().to_owned(),
            source: payload.text_at(&["/source"]).to_owned(),
            tool: tool.unwrap_or_default().to_owned(),
            action: event_kind.map_or(Action::Other, |kind| Action::read(kind, &payload)),
            shell: payload.shell().unwrap_or(ShellKind::Posix),
            input_error,
            flags: flags.clone(),
        };
        request.note_missing_command(&payload);
        request.enforce_limits();
        Ok(request)
    }

    /// Returns whether a tool is about to run, so that the hook can still refuse it.
    pub fn is_before_tool(&self) -> bool {
        self.event_kind == Some(EventKind::BeforeTool)
    }

    /// Returns whether a tool has run.
    pub fn is_after_tool(&self) -> bool {
        self.event_kind == Some(EventKind::AfterTool)
    }

    /// Returns an id for the model's context. Each subagent has a context of its own.
    pub fn context_id(&self) -> String {
        format!("{}/{}", self.session_id, self.subagent_id)
    }

    fn note_missing_command(&mut self, payload: &HookPayload<'_>) {
        let is_shell = matches!(payload.tool_kind(), Some(ToolKind::Shell(_)));
        let expects_command = self.is_before_tool() && is_shell;
        if expects_command && self.action.command().is_none() && self.input_error.is_none() {
            self.input_error = Some(InputError::NoCommand(payload.json.to_string()));
        }
    }

    /// Drops the action of a payload that is over a limit, so that no work is done on it.
    fn enforce_limits(&mut self) {
        let paths = self.action.paths();
        if paths.iter().any(|path| path.len() > MAX_PATH_BYTES) {
            self.input_error = Some(InputError::OverLimit("32 KiB for a path"));
        }
        if matches!(self.input_error, Some(InputError::OverLimit(_))) {
            self.action = Action::Other;
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(payload: &Value) -> HookRequest {
        HookRequest::read(&Flags::default(), payload.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn a_command_is_found_in_every_form() {
        for payload in [
            json!({ "tool_name": "Bash", "tool_input": { "command": "ls 'a b'" } }),
            json!({ "tool_name": "shell", "tool_input": { "command": ["ls", "a b"] } }),
            json!({ "toolName": "bash", "toolArgs": "{\"command\": \"ls 'a b'\"}" }),
            json!({ "hook_event_name": "beforeShellExecution", "command": "ls 'a b'" }),
        ] {
            let request = read(&payload);

            assert!(request.is_before_tool(), "{payload}");
            assert_eq!(request.action.command(), Some("ls 'a b'"), "{payload}");
        }
    }

    #[test]
    fn an_unnamed_event_with_a_result_comes_after_the_tool() {
        let request = read(&json!({ "command": "ls", "tool_response": "a" }));

        assert_eq!(request.event, "PostToolUse");
        assert!(matches!(request.action, Action::Ran { .. }));
    }

    #[test]
    fn a_patch_may_be_the_whole_input() {
        let payload = json!({ "tool_name": "apply_patch", "tool_input": "*** Add File: a.rs" });

        assert_eq!(read(&payload).action.paths(), ["a.rs"]);
    }

    #[test]
    fn the_tools_directory_is_relative_to_the_sessions() {
        let payload = json!({
            "cwd": "",
            "workspace_roots": ["/project"],
            "tool_input": { "command": "ls", "workdir": "src" },
        });

        assert_eq!(read(&payload).dir, path::absolute("/project/src").unwrap());
    }

    #[test]
    fn a_missing_command_is_an_error_only_before_the_tool() {
        let before = read(&json!({ "tool_name": "Bash", "tool_input": 7 }));
        let after = read(&json!({ "tool_name": "Bash", "tool_response": "" }));

        assert!(matches!(before.input_error, Some(InputError::NoCommand(_))));
        assert!(after.input_error.is_none());
    }

    #[test]
    fn an_endless_path_is_over_a_limit() {
        let path = "a".repeat(MAX_PATH_BYTES + 1);

        let request = read(&json!({ "tool_name": "Write", "tool_input": { "file_path": path } }));

        assert!(matches!(
            request.input_error,
            Some(InputError::OverLimit(_))
        ));
        assert!(matches!(request.action, Action::Other));
    }

    #[test]
    fn an_automatic_check_for_compression_is_no_compaction() {
        let automatic = read(&json!({ "hook_event_name": "PreCompress", "trigger": "auto" }));
        let manual = read(&json!({ "hook_event_name": "PreCompress", "trigger": "manual" }));

        assert!(matches!(automatic.action, Action::Other));
        assert!(matches!(
            manual.action,
            Action::Start {
                is_forgetting: true,
                ..
            }
        ));
    }

    #[test]
    fn a_subagents_report_is_joined_from_its_parts() {
        let request = read(&json!({
            "tool_name": "Agent",
            "tool_use_id": "call",
            "tool_response": { "content": [{ "text": "a" }, { "image": "" }, { "text": "b" }] },
        }));

        let Action::Lifecycle(LifecycleEvent::Delegated(subagent)) = request.action else {
            panic!("{}", request.action.summary());
        };
        assert_eq!(subagent.kind, "general-purpose");
        assert_eq!(subagent.ids, ["call"]);
        assert_eq!(subagent.report, "a\nb");
    }
}
