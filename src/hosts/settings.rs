//! This module describes how a host's settings files declare hooks, and finds steward's entries in
//! them.

use std::slice;
use std::time::Duration;

use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::{Map, Value};

use super::lookup::{self, EntryScope};
use super::marketplace::PluginFacts;
use super::marks::COMMAND;
use super::plugin;
use crate::text;

/// A command that steward writes, or once wrote, starts with one of these or with a lookup.
const COMMAND_STARTS: [&str; 4] = [
    COMMAND,
    "set piped -Description `# <#`; ",
    "command -v steward ",
    "if (Get-Command steward ",
];

/// `HookSettings` describe the files in which a host's hooks are declared.
///
/// In every such file, `hooks` holds a list of groups for each event, or one list of groups that
/// each name their `trigger`. A group is an entry itself, or has a list of entries in `hooks`.
///
/// A host with no [key for Windows](Self::windows_command_key) gives the same command to sh and to
/// PowerShell. `docs/agents.md` explains how the templates' commands suit both.
#[derive(Debug)]
pub struct HookSettings {
    pub form: SettingsForm,
    /// [`Self::entries`] fills this in.
    pub(super) template: &'static str,
    /// This file holds one person's settings for a project. It outranks the project's own.
    pub personal_file: Option<&'static str>,
    /// A repository declares hooks for the host in these files.
    pub hook_files: &'static [HookFiles],
    /// This says whether the host accepts comments. If not, it ignores a whole file that has one.
    pub allows_comments: bool,
    /// This event comes before a tool, and can block it.
    pub gate_event: &'static str,
    pub matcher_aliases: &'static [MatcherAlias],
    /// These are JSON pointers to where an entry may have its command.
    pub command_pointers: &'static [&'static str],
    /// On Windows, the host runs the command under this key of an entry instead.
    pub windows_command_key: Option<&'static str>,
    /// This says whether the host runs an entry only if it says `"type": "command"`.
    pub needs_command_type: bool,
    /// These keys of an entry hold its timeout. The first that is present counts.
    pub timeout_keys: &'static [&'static str],
    pub timeout_unit: TimeoutUnit,
    /// The host waits this long for an entry that sets no timeout.
    pub default_timeout: Duration,
    /// These settings turn hooks off.
    pub switches: &'static [HookSwitch],
    pub feature_flags: Option<FeatureFlags>,
    /// The host reads a project's settings only in the folder where it starts, which this variable
    /// names.
    pub start_folder_variable: Option<&'static str>,
    /// This is `None` for a host that cannot install the plugin of steward's marketplace.
    pub plugin: Option<PluginFacts>,
}

/// A `SettingsForm` is the kind of file that makes a host call steward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsForm {
    /// Steward's entries stand among other settings.
    Json,
    /// The whole file is steward's [plugin]. It is read as the entries that would do the same.
    Plugin,
}

/// A `MatcherAlias` is a second name by which a matcher can select a tool.
#[derive(Debug)]
pub struct MatcherAlias {
    pub name: &'static str,
    pub tool: &'static str,
}

/// `HookFiles` name files that declare hooks, relative to a project or a plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookFiles {
    One(&'static str),
    /// Every `.json` file that is directly in this folder declares hooks.
    AllJsonIn(&'static str),
}

/// A `TimeoutUnit` is what the number in an entry's timeout counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeoutUnit {
    Seconds,
    Milliseconds,
}

/// A `HookSwitch` is a setting that makes a host skip hooks.
#[derive(Debug)]
pub struct HookSwitch {
    /// This is the path to the setting, with dots between its keys.
    pub key: &'static str,
    pub kind: SwitchKind,
    /// This says whether setting it to "on" in one file undoes the switches in files of lower rank.
    pub overrides_lower_files: bool,
}

/// A `SwitchKind` says which value of a [`HookSwitch`] turns hooks off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchKind {
    /// The value `true` turns them off.
    Disables,
    /// The value `false` turns them off.
    Enables,
    /// The value lists the hooks that are off.
    ListsDisabled,
}

/// `FeatureFlags` are keys under `[features]` in a TOML file, which turn hooks off when `false`.
#[derive(Debug)]
pub struct FeatureFlags {
    /// This path is relative to a repository's root, and also to the home folder.
    pub file: &'static str,
    pub keys: &'static [&'static str],
}

/// A `GateEntry` is an entry that calls steward before a tool runs.
pub struct GateEntry {
    pub command: String,
    /// The host runs this on Windows. It may be the same command.
    pub windows_command: String,
    /// This regular expression selects the tools. An empty one selects them all.
    pub matcher: String,
    pub timeout: Option<Duration>,
    /// This says whether the host waits for it on every call of the tools that it matches.
    pub can_block: bool,
}

impl HookSettings {
    /// Returns a settings file that holds steward's entries and nothing else.
    pub fn entries(&self, scope: EntryScope) -> String {
        lookup::fill(self.template, scope)
    }

    /// Returns whether the entries find a binary that is not on `PATH`.
    pub fn looks_beyond_path(&self) -> bool {
        self.form == SettingsForm::Plugin || lookup::is_in(self.template)
    }

    /// Parses a settings file as the host would. An error is a clause that says why the host would
    /// ignore the file.
    pub fn parse(&self, bytes: &[u8]) -> Result<Value, String> {
        let source = text::decode(bytes);
        if self.form == SettingsForm::Plugin {
            return Ok(plugin::as_settings(&source));
        }
        if source.trim().is_empty() {
            return Ok(Value::Object(Map::new()));
        }

        let settings = match serde_json::from_str::<Value>(&source) {
            Ok(settings) => settings,
            Err(error) => self
                .parse_with_comments(&source)
                .ok_or_else(|| format!("it is not valid JSON ({error})"))?,
        };
        if !settings.is_object() {
            return Err("it is not a JSON object".to_owned());
        }
        Ok(settings)
    }

    /// Returns the entries of `settings` that call steward before a tool runs.
    pub fn gates_in(&self, settings: &Value) -> Vec<GateEntry> {
        let hooks = &settings["hooks"];
        let groups = hooks.get(self.gate_event).unwrap_or(hooks);

        let mut gates = Vec::new();
        for group in groups.as_array().into_iter().flatten() {
            if group
                .get("trigger")
                .is_some_and(|event| event != self.gate_event)
            {
                continue;
            }
            let entries = match group["hooks"].as_array() {
                Some(entries) => entries.as_slice(),
                None => slice::from_ref(group),
            };
            gates.extend(
                entries
                    .iter()
                    .filter_map(|entry| self.read_gate(group, entry)),
            );
        }
        gates
    }

    /// Returns the entries that a new install has for the event before a tool.
    pub fn gates_in_template(&self, scope: EntryScope) -> Vec<GateEntry> {
        let template = self.parse(self.entries(scope).as_bytes());
        self.gates_in(&template.expect("each template is valid for its host"))
    }

    /// Returns whether steward wrote `entry`. A command that does more than call steward is the
    /// user's own, and is left alone.
    pub fn is_stewards_entry(&self, entry: &Value) -> bool {
        self.steward_command(entry).is_some_and(is_stewards_command)
    }

    fn parse_with_comments(&self, source: &str) -> Option<Value> {
        if !self.allows_comments {
            return None;
        }

        let options = ParseOptions {
            allow_missing_commas: false,
            allow_loose_object_property_names: false,
            ..ParseOptions::default()
        };
        let parsed = jsonc_parser::parse_to_ast(source, &CollectOptions::default(), &options);
        parsed.ok()?.value.map(Value::from)
    }

    fn read_gate(&self, group: &Value, entry: &Value) -> Option<GateEntry> {
        let command = self.steward_command(entry)?;
        let windows_command = self.windows_command_key.and_then(|key| entry[key].as_str());

        let is_run = !self.needs_command_type || entry["type"] == "command";
        let mut fields = entry.as_object()?.iter();
        let is_awaited = !fields.any(|(key, value)| prevents_waiting(key, value));

        Some(GateEntry {
            command: command.to_owned(),
            windows_command: windows_command.unwrap_or(command).to_owned(),
            matcher: group["matcher"].as_str().unwrap_or_default().to_owned(),
            timeout: self.read_timeout(entry),
            can_block: is_run && is_awaited,
        })
    }

    /// Returns the command of `entry`, if it calls steward.
    fn steward_command<'e>(&self, entry: &'e Value) -> Option<&'e str> {
        self.command_pointers
            .iter()
            .filter_map(|pointer| entry.pointer(pointer)?.as_str())
            .find(|command| command.contains(COMMAND))
    }

    fn read_timeout(&self, entry: &Value) -> Option<Duration> {
        let timeout = self.timeout_keys.iter().find_map(|key| entry.get(key))?;
        let seconds = match self.timeout_unit {
            TimeoutUnit::Seconds => timeout.as_f64()?,
            TimeoutUnit::Milliseconds => timeout.as_f64()? / 1000.0,
        };
        Duration::try_from_secs_f64(seconds).ok()
    }
}

/// Returns whether `command` has a form that steward writes.
pub fn is_stewards_command(command: &str) -> bool {
    let has_known_start = COMMAND_STARTS.iter().any(|it| command.starts_with(it));
    command.contains(COMMAND) && (has_known_start || lookup::opens(command))
}

/// Returns whether this `key` of an entry keeps a host from waiting for the entry on every call. It
/// does if it runs the entry in the background, or only under a condition.
pub fn prevents_waiting(key: &str, value: &Value) -> bool {
    key == "if" || (key == "async" && value == true)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::hosts::Host;

    fn claude() -> &'static HookSettings {
        &Host::Claude.facts().settings
    }

    fn gates_with(entry: &Value) -> Vec<GateEntry> {
        claude().gates_in(&json!({ "hooks": { "PreToolUse": [{ "hooks": [entry] }] } }))
    }

    #[test]
    fn only_some_hosts_accept_comments() {
        let source = b"// Mine.\n{ \"a\": 1 }";

        assert!(
            claude()
                .parse(source)
                .unwrap_err()
                .contains("not valid JSON")
        );
        assert_eq!(
            Host::Gemini.facts().settings.parse(source),
            Ok(json!({ "a": 1 }))
        );
    }

    #[test]
    fn settings_are_an_object_or_blank() {
        assert_eq!(claude().parse(b" \n"), Ok(json!({})));
        assert_eq!(
            claude().parse(b"[]").unwrap_err(),
            "it is not a JSON object"
        );
    }

    #[test]
    fn an_entry_that_the_host_does_not_wait_for_cannot_block() {
        for entry in [
            json!({ "type": "command", "command": COMMAND, "async": true }),
            json!({ "type": "command", "command": COMMAND, "if": "Bash(git *)" }),
            json!({ "command": COMMAND }),
        ] {
            assert!(!gates_with(&entry)[0].can_block, "{entry}");
        }
    }

    #[test]
    fn a_negative_timeout_is_no_timeout() {
        let gates = gates_with(&json!({ "command": COMMAND, "timeout": -1 }));
        assert_eq!(gates[0].timeout, None);
    }

    #[test]
    fn a_wrapped_command_is_a_gate_but_is_not_stewards_own() {
        let entry = json!({ "command": format!("nice {COMMAND}") });

        assert_eq!(gates_with(&entry).len(), 1);
        assert!(!claude().is_stewards_entry(&entry));
    }
}
