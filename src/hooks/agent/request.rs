//! Each host's payload, read into one shape. Fields that are not known are ignored.

use std::io::Read;
use std::path::PathBuf;

use serde_json::Value;

use super::Flags;
use super::payload::{self, Unread};
use crate::hosts::Host;

/// The most that any system opens.
const LONGEST_PATH: usize = 32 << 10;

pub struct Request {
    pub host: Host,
    /// As the host named it, for the reply to repeat.
    pub event: String,
    /// Where the tool runs.
    pub dir: PathBuf,
    /// The session, and the subagent in it.
    pub session: String,
    pub session_id: String,
    /// Why a session starts.
    pub source: String,
    pub action: Action,
    /// Set where a tool is about to run, and there is no telling what it will do.
    pub unread: Option<Unread>,
    pub flags: Flags,
}

/// A subagent, as far as one event tells of it.
pub struct Task {
    pub kind: String,
    /// Its call's id and its own.
    pub ids: Vec<String>,
    pub input: Value,
    /// Its last message.
    pub report: String,
}

pub enum LifecycleEvent {
    Prompt(String),
    /// Before and after the call that starts a subagent.
    Delegating(Task),
    Delegated(Task),
    SubagentStart(Task),
    SubagentStop(Task),
    /// With the agent's reply.
    Turn(String),
    End,
}

impl LifecycleEvent {
    fn read(event: &str, tool: &str, payload: &Value, input: &Value) -> Option<Self> {
        let text = |pointers: &[&str]| {
            pointers
                .iter()
                .find_map(|at| payload.pointer(at)?.as_str())
                .unwrap_or_default()
                .to_owned()
        };
        let task = |kind: &[&str], ids: &[&str]| {
            let parts = ["/tool_response/content", "/tool_response"]
                .iter()
                .find_map(|at| payload.pointer(at)?.as_array());
            let parts = parts.map(|parts| {
                parts
                    .iter()
                    .filter_map(|part| part["text"].as_str())
                    .collect::<Vec<_>>()
                    .join("\n")
            });
            let report = parts.unwrap_or_else(|| {
                text(&[
                    "/last_assistant_message",
                    "/tool_response/content",
                    "/tool_response",
                ])
            });
            let kind = Some(text(kind))
                .filter(|kind| !kind.is_empty())
                .unwrap_or("general-purpose".into());
            Task {
                kind,
                ids: ids
                    .iter()
                    .map(|at| text(&[at]))
                    .filter(|id| !id.is_empty())
                    .collect(),
                input: input.clone(),
                report,
            }
        };
        let called = || {
            task(
                &["/tool_response/agentType", "/tool_input/subagent_type"],
                &["/tool_response/agentId", "/tool_use_id"],
            )
        };
        let is_spawn = matches!(tool, "agent" | "task");
        Some(match &*event.to_lowercase() {
            "userpromptsubmit" | "userpromptsubmitted" | "beforeagent" => {
                Self::Prompt(as_typed(&text(&["/prompt"])).to_owned())
            }
            "subagentstart" => Self::SubagentStart(task(&["/agent_type"], &["/agent_id"])),
            "subagentstop" => Self::SubagentStop(task(&["/agent_type"], &["/agent_id"])),
            "stop" | "agentstop" | "afteragent" => {
                Self::Turn(text(&["/last_assistant_message", "/prompt_response"]))
            }
            "sessionend" => Self::End,
            _ if is_spawn && is_before(event) => Self::Delegating(called()),
            _ if is_spawn && is_after(event) => Self::Delegated(called()),
            _ => return None,
        })
    }
}

/// Gemini puts what the start hooks said, with its brackets escaped, in front of the first prompt.
fn as_typed(prompt: &str) -> &str {
    let added = prompt
        .strip_prefix("<hook_context>")
        .and_then(|rest| rest.split_once("</hook_context>"));
    added.map_or(prompt, |(_, typed)| typed.trim_start())
}

pub enum Action {
    /// A shell command is about to run.
    Run(String),
    Ran {
        command: String,
        output: String,
    },
    /// Files are about to be written.
    Write {
        paths: Vec<String>,
        content: String,
    },
    Wrote(Vec<String>),
    Read(Vec<String>),
    /// A session starts, or its context is cut down.
    Start {
        is_forgetting: bool,
        has_reply: bool,
    },
    Life(LifecycleEvent),
    Other,
}

fn host_of(payload: &Value, flag: Option<Host>) -> Host {
    let has = |key| payload.get(key).is_some();
    match () {
        () if has("cursor_version") => Host::Cursor,
        () if has("sessionId") || has("toolName") => Host::Copilot,
        () if (has("timestamp") && has("transcript_path"))
            || payload["tool_name"] == "run_shell_command" =>
        {
            Host::Gemini
        }
        () if has("timestamp") => Host::Copilot,
        () if has("turn_id") => Host::Codex,
        () if payload["tool_name"] == "execute_bash" => Host::Kiro,
        // At a session's start and end, Codex sends what Claude does.
        () if matches!(
            payload["hook_event_name"].as_str(),
            Some("SessionStart" | "SessionEnd")
        ) && flag == Some(Host::Codex) =>
        {
            Host::Codex
        }
        () if has("transcript_path") => Host::Claude,
        () => flag.unwrap_or(Host::Claude),
    }
}

fn is_before(event: &str) -> bool {
    matches!(
        &*event.to_lowercase(),
        "pretooluse" | "beforetool" | "beforeshellexecution"
    )
}

fn is_after(event: &str) -> bool {
    matches!(
        &*event.to_lowercase(),
        "posttooluse" | "posttoolusefailure" | "aftertool" | "aftershellexecution"
    )
}

/// The files that a patch in Codex's format adds, updates, moves or deletes.
fn patched_files(patch: &str) -> Vec<String> {
    patch
        .lines()
        .filter_map(|line| line.strip_prefix("*** ")?.split_once(": "))
        .map(|(_, path)| path.trim().to_owned())
        .collect()
}

impl Request {
    /// Whether the tool has run.
    pub fn is_after(&self) -> bool {
        is_after(&self.event)
    }

    pub fn read(flags: &Flags, input: impl Read) -> Option<Self> {
        let (payload, mut unread) = payload::read(input);
        let first = |object: &Value, keys: &[&str]| {
            keys.iter()
                .find_map(|key| object[key].as_str())
                .map(str::to_owned)
        };

        let result = [
            "tool_response",
            "tool_result",
            "toolResult",
            "tool_output",
            "error",
        ]
        .iter()
        .find_map(|key| payload.get(key));
        let guessed = || {
            if result.is_some() {
                "PostToolUse"
            } else {
                "PreToolUse"
            }
            .to_owned()
        };
        let event = first(&payload, &["hook_event_name"])
            .or_else(|| flags.event.clone())
            .unwrap_or_else(guessed);
        let arguments = match payload.get("tool_input").or(payload.get("toolArgs")) {
            Some(Value::String(encoded)) => payload::parse(encoded).unwrap_or_else(|fault| {
                if matches!(fault, Unread::Excess(_)) {
                    unread = Some(fault);
                }
                serde_json::json!({ "patch": encoded })
            }),
            Some(arguments) => arguments.clone(),
            // Cursor's own shell event has its command at the top.
            None => payload.clone(),
        };
        let command = arguments["command"]
            .as_array()
            .and_then(|words| shlex::try_join(words.iter().filter_map(Value::as_str)).ok())
            .or_else(|| first(&arguments, &["command"]));
        let tool = first(&payload, &["tool_name", "toolName"])
            .unwrap_or_else(|| "shell".into())
            .to_lowercase();
        let is_shell = matches!(
            &*tool,
            "bash" | "shell" | "run_shell_command" | "execute_bash" | "powershell"
        );

        if is_shell && command.is_none() {
            unread = unread.or_else(|| Some(Unread::Malformed(payload.to_string())));
        }

        let is_edit = matches!(
            &*tool,
            "edit" | "multiedit" | "notebookedit" | "write" | "create" | "replace" | "write_file"
        );
        let named = || {
            Vec::from_iter(first(
                &arguments,
                &["file_path", "path", "notebook_path", "absolute_path"],
            ))
        };
        let patch = command
            .clone()
            .or_else(|| first(&arguments, &["input", "patch"]))
            .filter(|_| tool == "apply_patch");

        let action = match (&*event.to_lowercase(), command.filter(|_| is_shell)) {
            ("sessionstart", _) => Action::Start {
                is_forgetting: matches!(payload["source"].as_str(), Some("compact" | "clear")),
                has_reply: true,
            },
            // Gemini sends this before every turn, whether or not it goes on to compress.
            ("precompress", _) if payload["trigger"] == "auto" => Action::Other,
            ("precompact" | "postcompact" | "precompress", _) => Action::Start {
                is_forgetting: true,
                has_reply: false,
            },
            (_, Some(command)) if is_before(&event) => Action::Run(command),
            (_, Some(command)) if is_after(&event) => Action::Ran {
                command,
                output: result.map(Value::to_string).unwrap_or_default(),
            },
            _ if !is_before(&event) && !is_after(&event) => Action::Other,
            _ if is_edit || patch.is_some() => {
                let paths = patch.as_deref().map_or_else(named, patched_files);
                if is_after(&event) {
                    Action::Wrote(paths)
                } else {
                    Action::Write {
                        paths,
                        content: patch.unwrap_or_else(|| arguments.to_string()),
                    }
                }
            }
            _ if matches!(&*tool, "read" | "view" | "read_file") => Action::Read(named()),
            _ => Action::Other,
        };
        let action =
            LifecycleEvent::read(&event, &tool, &payload, &arguments).map_or(action, Action::Life);
        if let Action::Write { paths, .. } | Action::Wrote(paths) | Action::Read(paths) = &action
            && paths.iter().any(|path| path.len() > LONGEST_PATH)
        {
            unread = Some(Unread::Excess("32 KiB for a path"));
        }
        let action = if matches!(unread, Some(Unread::Excess(_))) {
            Action::Other
        } else {
            action
        };
        let unread = unread.filter(|_| is_before(&event));
        let ids = [
            &["session_id", "sessionId", "conversation_id"][..],
            &["agent_id", "agentId"],
            &["source"],
        ];
        let [session_id, agent, source] = ids.map(|keys| first(&payload, keys).unwrap_or_default());
        let session = format!("{session_id}/{agent}");
        let start = first(&payload, &["cwd"])
            .filter(|dir| !dir.is_empty())
            .or_else(|| payload["workspace_roots"][0].as_str().map(str::to_owned));
        let own = first(
            &arguments,
            &["dir_path", "working_directory", "workdir", "working_dir"],
        )
        .unwrap_or_default();
        let dir = std::path::absolute(PathBuf::from(start.unwrap_or_else(|| ".".into())).join(own))
            .ok()?;
        Some(Self {
            host: host_of(&payload, flags.host),
            event,
            dir,
            session,
            session_id,
            source,
            action,
            unread,
            flags: flags.clone(),
        })
    }
}
