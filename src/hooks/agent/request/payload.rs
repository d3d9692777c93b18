//! Looks up the parts of a payload, under whichever key its host uses.

use std::borrow::Cow;
use std::path::PathBuf;
use std::slice;

use serde_json::{Value, json};

use super::input::{self, InputError};
use crate::fs::platform::canonicalize;
use crate::hooks::shell::native_path;
use crate::hosts::{EventKind, Host, PayloadFields, ShellKind, ToolKind};

/// A `Field` picks one part of a payload from a host's list of keys.
pub type Field = fn(&PayloadFields) -> &'static [&'static str];

/// A `HookPayload` is the JSON that a host sent. It holds raw commands, so it has no `Debug`.
pub struct HookPayload<'a> {
    pub host: Host,
    pub json: &'a Value,
    /// These are the arguments of the tool.
    pub tool_input: Cow<'a, Value>,
}

impl<'a> HookPayload<'a> {
    /// Wraps `json`, which `host` sent.
    pub fn new(host: Host, json: &'a Value) -> Self {
        // An event that is only for shell commands has the command at the top of the payload.
        let tool_input = find(host, json, |keys| keys.tool_input).unwrap_or(json);
        Self {
            host,
            json,
            tool_input: Cow::Borrowed(tool_input),
        }
    }

    /// Unpacks a tool's input that was sent as a string, which holds either JSON or a bare patch.
    /// Fails only if that JSON is over a limit.
    pub fn unpack_tool_input(&mut self) -> Result<(), InputError> {
        let Some(packed) = self.tool_input.as_str() else {
            return Ok(());
        };

        let unpacked = match input::parse(packed) {
            Ok(arguments) => arguments,
            Err(error @ InputError::OverLimit(_)) => return Err(error),
            Err(_) => json!({ "patch": packed }),
        };
        self.tool_input = Cow::Owned(unpacked);
        Ok(())
    }

    /// Returns the event's name: from the payload, or else from `flag`, or else a guess.
    pub fn event_name<'s>(&'s self, flag: Option<&'s str>) -> &'s str {
        let keys = ["hook_event_name", "hookEventName"];
        if let Some(name) = keys.iter().find_map(|key| self.json[key].as_str()).or(flag) {
            return name;
        }

        let guess = match self.tool_result() {
            Some(_) => EventKind::AfterTool,
            None => EventKind::BeforeTool,
        };
        let format = &Host::PRIMARY.facts().payload;
        format.event_name(guess).unwrap_or_default()
    }

    /// Returns what the tool does. A payload that names no tool is about a shell command.
    pub fn tool_kind(&self) -> Option<ToolKind> {
        let Some(name) = self.text(|keys| keys.tool_name) else {
            return Some(ToolKind::Shell(self.host.facts().payload.shell));
        };

        // Some hosts give one name to tools that do different things, which the input tells apart.
        let kind = match self.host.tool_kind(name)? {
            ToolKind::Edit if self.tool_input["command"] == "view" => ToolKind::Read,
            ToolKind::Edit if self.is_bare_patch() => ToolKind::Patch,
            kind => kind,
        };
        Some(kind)
    }

    fn is_bare_patch(&self) -> bool {
        self.input_text(|keys| keys.input_path).is_none() && self.patch().is_some()
    }

    /// Returns the patch in the tool's input.
    pub fn patch(&self) -> Option<String> {
        let patch = self.input_text(|keys| keys.input_patch);
        patch.map(str::to_owned).or_else(|| self.command())
    }

    /// Returns the text that the tool sends to a terminal, with a new line for the Enter key.
    pub fn typed_text(&self) -> Option<String> {
        let typed = self.input_text(|keys| keys.input_typed)?;
        Some(typed.replace("{enter}", "\n"))
    }

    /// Returns the files that the tool reads.
    pub fn files_to_read(&self) -> Vec<String> {
        let mut files = Vec::new();
        for part in self.input_parts(|keys| keys.input_reads) {
            files.extend(
                self.text_in(part, |keys| keys.input_path)
                    .map(str::to_owned),
            );
        }
        files
    }

    /// Returns the items of a list in the tool's input, or the whole input if it has no such list.
    pub fn input_parts(&self, list: Field) -> &[Value] {
        let input = self.tool_input.as_ref();
        let mut keys = self.host.spellings(list);
        let listed = keys.find_map(|key| input[key].as_array());
        listed.map_or(slice::from_ref(input), Vec::as_slice)
    }

    /// Returns the shell that runs the tool's command, if the tool has one.
    pub fn shell(&self) -> Option<ShellKind> {
        match self.tool_kind()? {
            // `Self::command` joins a list of words with the quotes of a POSIX shell.
            ToolKind::Shell(_) if self.tool_input["command"].is_array() => Some(ShellKind::Posix),
            ToolKind::Shell(shell) | ToolKind::Terminal(shell) => Some(shell),
            _ => None,
        }
    }

    /// Returns what the tool gave back, if it has run.
    pub fn tool_result(&self) -> Option<&'a Value> {
        find(self.host, self.json, |keys| keys.tool_result)
    }

    /// Returns the tool's command. One that was sent as a list of words is joined for a shell.
    pub fn command(&self) -> Option<String> {
        match &self.tool_input["command"] {
            Value::String(command) => Some(command.clone()),
            Value::Array(words) => shlex::try_join(words.iter().filter_map(Value::as_str)).ok(),
            _ => None,
        }
    }

    /// Returns the directory in which the tool runs. It may be relative to the hook's own.
    pub fn dir(&self) -> PathBuf {
        let mut keys = self.host.spellings(|keys| keys.session_dir);
        let session_dir = keys.find_map(|key| match &self.json[key] {
            Value::Array(dirs) => dirs.first()?.as_str(),
            dir => dir.as_str().filter(|dir| !dir.is_empty()),
        });

        let tool_dir = self.input_text(|keys| keys.input_dir);
        let dir =
            native_path(session_dir.unwrap_or(".")).join(native_path(tool_dir.unwrap_or_default()));

        // A repository's folders are real paths, and a host may name them through a link or in
        // another letter case.
        canonicalize(&dir).unwrap_or(dir)
    }

    /// Returns a string at the top of the payload.
    pub fn text(&self, field: Field) -> Option<&'a str> {
        self.text_in(self.json, field)
    }

    /// Returns a string in the tool's input.
    pub fn input_text(&self, field: Field) -> Option<&str> {
        self.text_in(&self.tool_input, field)
    }

    /// Returns a string in `object`, which is some part of the payload.
    pub fn text_in<'v>(&self, object: &'v Value, field: Field) -> Option<&'v str> {
        let mut keys = self.host.spellings(field);
        keys.find_map(|key| object[key].as_str())
    }

    /// Returns the first string that one of the JSON `pointers` leads to, or an empty one.
    pub fn text_at(&self, pointers: &[&str]) -> &'a str {
        pointers
            .iter()
            .find_map(|pointer| self.json.pointer(pointer)?.as_str())
            .unwrap_or_default()
    }
}

fn find(host: Host, json: &Value, field: Field) -> Option<&Value> {
    host.spellings(field).find_map(|key| json.get(key))
}
