//! Finds `hosts/hook-event` and `hosts/hook-shape`: the hooks of a file that its host never runs.

use std::collections::HashSet;

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;

use super::codes;
use super::events::{self, WrongEvent};
use super::fault::Fault;
use super::syntax::{compact, property, text_of};
use crate::hosts::{HookGrammar, Host};

const HOOKS: &str = "hooks";
const COMMAND: &str = "command";

/// Returns what `host` would drop among the hooks in `settings`.
pub fn find_faults(host: Host, settings: &Object<'_>) -> Vec<Fault> {
    let Some(grammar) = &host.facts().reading.hooks else {
        return Vec::new();
    };
    let mut reader = HookReader {
        host,
        grammar,
        faults: Vec::new(),
    };

    reader.read_other_keys(settings);
    match property(settings, HOOKS).map(|hooks| &hooks.value) {
        Some(Value::Object(events)) => reader.read_events(events),
        Some(list @ Value::Array(_)) if holds_entries(list) => reader.report_key(
            HOOKS,
            list.start(),
            "runs none of these hooks, because `hooks` is a list".into(),
            "make `hooks` an object that has a list for each event",
        ),
        _ => {}
    }
    reader.faults
}

/// Reads the hooks of one file as one host does, and collects what it drops.
struct HookReader {
    host: Host,
    grammar: &'static HookGrammar,
    faults: Vec<Fault>,
}

impl HookReader {
    /// Reads the keys at the top of the file, where no event belongs.
    fn read_other_keys(&mut self, settings: &Object<'_>) {
        for key in &settings.properties {
            let name = key.name.as_str();
            if self.grammar.events.contains(&name) && holds_entries(&key.value) {
                let predicate =
                    format!("never runs these hooks, because `{name}` is not under `hooks`");
                self.report_key(name, key.start(), predicate, "move the event into `hooks`");
            } else if self
                .grammar
                .only_keys
                .is_some_and(|known| !known.contains(&name))
            {
                let predicate = format!("ignores this whole file, because of the key `{name}`");
                self.report_key(name, key.start(), predicate, "remove the key");
            }
        }
    }

    fn read_events(&mut self, events: &Object<'_>) {
        let mut later_names = HashSet::new();
        for event in events.properties.iter().rev() {
            let name = event.name.as_str();
            let is_last = later_names.insert(name);
            let is_known = self.grammar.events.contains(&name);

            if is_known && is_last {
                self.read_event(name, &event.value);
            } else if is_known && holds_entries(&event.value) {
                let predicate =
                    format!("never runs these hooks, because `{name}` comes again below");
                self.report_key(name, event.start(), predicate, "join the two lists");
            } else if holds_entries(&event.value) || event.value.as_string_lit().is_some() {
                self.read_unknown_event(event);
            }
        }
    }

    fn read_unknown_event(&mut self, event: &ObjectProp<'_>) {
        let name = event.name.as_str();
        let help = match events::diagnose(self.host, self.grammar, name) {
            Some(WrongEvent::StandsFor(real)) => format!("rename it to `{real}`"),
            Some(WrongEvent::BelongsTo(owner)) => {
                format!(
                    "move it to the hooks of {}, whose event it is",
                    owner.title()
                )
            }
            None => return,
        };

        self.faults.push(Fault {
            code: codes::HOOK_EVENT,
            offset: event.start(),
            identity: name.to_owned(),
            predicate: format!("has no event `{name}`, so it never runs these hooks"),
            help,
        });
    }

    fn read_event(&mut self, event: &str, value: &Value<'_>) {
        match value {
            Value::Array(groups) => {
                for group in &groups.elements {
                    self.read_group(event, group);
                }
            }
            Value::Object(_) if self.grammar.accepts_lone_group => self.read_group(event, value),
            Value::NullKeyword(_) if !self.grammar.guarded_events.contains(&event) => {}
            _ => self.report(
                event,
                value,
                "the event does not hold a list",
                &self.example(),
            ),
        }
    }

    /// Reads an item of an event's list, which is a group of entries or an entry itself.
    fn read_group(&mut self, event: &str, value: &Value<'_>) {
        let Some(group) = value.as_object() else {
            return self.report(event, value, "it is not an object", &self.example());
        };

        let matcher = property(group, "matcher").map(|matcher| &matcher.value);
        if matches!(matcher, Some(Value::Object(_) | Value::Array(_))) {
            let help = "write the matcher as in `\"Edit|Write\"`";
            return self.report(event, value, "its `matcher` is not a text", help);
        }

        match property(group, HOOKS).map(|entries| &entries.value) {
            Some(Value::Array(entries)) => {
                for entry in &entries.elements {
                    self.read_entry(event, entry);
                }
            }
            None if !self.grammar.needs_groups => self.read_entry(event, value),
            _ => self.report(event, value, "it has no list of `hooks`", &self.example()),
        }
    }

    fn read_entry(&mut self, event: &str, value: &Value<'_>) {
        let Some(entry) = value.as_object() else {
            return self.report(event, value, "it is not an object", &self.example());
        };

        let set_type = "give it `\"type\": \"command\"`";
        let type_name = match text_of(entry, "type") {
            Some(name) => name,
            None if self.grammar.needs_type => {
                return self.report(event, value, "it has no `type`", set_type);
            }
            None => COMMAND,
        };

        let Some(kind) = self
            .grammar
            .types
            .iter()
            .find(|kind| kind.name == type_name)
        else {
            // Hosts add types too, but they have one for commands already.
            if text_of(entry, COMMAND).is_some() {
                self.report(event, value, "its `type` is not `command`", set_type);
            }
            return;
        };
        if !kind.keys.iter().any(|key| text_of(entry, key).is_some()) {
            let key = kind.keys[0];
            let help = format!("give it a text under `{key}`, or remove it");
            return self.report(event, value, &format!("it has no `{key}`"), &help);
        }

        let timeout_keys = self.host.facts().settings.timeout_keys;
        if self.grammar.needs_numeric_timeout
            && let Some(key) = timeout_keys
                .iter()
                .find(|key| text_of(entry, key).is_some())
        {
            let reason = format!("its `{key}` is not a number");
            self.report(event, value, &reason, "write the number without quotes");
        }
    }

    /// Returns the advice that shows what an event should hold.
    fn example(&self) -> String {
        let entry = r#"{"type": "command", "command": "…"}"#;
        if self.grammar.needs_groups {
            format!(r#"write the event's hooks as `[{{"hooks": [{entry}]}}]`"#)
        } else {
            format!("write the event's hooks as `[{entry}]`")
        }
    }

    /// Adds a fault for `value`, which is under `event`.
    fn report(&mut self, event: &str, value: &Value<'_>, reason: &str, help: &str) {
        let mut predicate = format!("never runs this `{event}` hook: {reason}");
        if self.grammar.guarded_events.contains(&event) {
            predicate += ". It then ignores the whole file";
        }

        self.faults.push(Fault {
            code: codes::HOOK_SHAPE,
            offset: value.start(),
            identity: format!("{event}\0{}", compact(value)),
            predicate,
            help: help.to_owned(),
        });
    }

    /// Adds a fault for the key `name`.
    fn report_key(&mut self, name: &str, offset: usize, predicate: String, help: &str) {
        self.faults.push(Fault {
            code: codes::HOOK_SHAPE,
            offset,
            identity: name.to_owned(),
            predicate,
            help: help.to_owned(),
        });
    }
}

/// Returns whether `value` is meant as hooks, and is neither empty nor a plain setting.
fn holds_entries(value: &Value<'_>) -> bool {
    match value {
        Value::Array(list) => !list.elements.is_empty(),
        Value::Object(object) => !object.properties.is_empty(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::hosts::syntax::parse_json;
    use crate::hosts::{SettingsForm, Syntax};

    fn count_faults(host: Host, text: &str) -> usize {
        let settings = parse_json(text, Syntax::Json).ok().flatten().unwrap();
        find_faults(host, &settings).len()
    }

    #[test]
    fn each_host_drops_its_own_shapes() {
        let hosts = [Host::Claude, Host::Codex, Host::Gemini, Host::Copilot];
        for (hooks, expected) in [
            (
                r#"[{"hooks": [{"type": "command", "command": "a"}]}]"#,
                [0, 0, 0, 0],
            ),
            (
                r#"[{"hooks": [{"type": "new", "with": "a"}]}]"#,
                [0, 0, 0, 0],
            ),
            (r#"[{"type": "command", "command": "a"}]"#, [1, 1, 1, 0]),
            (r#"[{"hooks": [{"command": "a"}]}]"#, [1, 1, 1, 0]),
            (
                r#"{"hooks": [{"type": "command", "command": "a"}]}"#,
                [1, 1, 0, 1],
            ),
            (
                r#"[{"hooks": [{"type": "command", "command": "a", "timeout": "5"}]}]"#,
                [1, 1, 0, 1],
            ),
            (
                r#"[{"hooks": [{"type": "shell", "command": "a"}]}]"#,
                [1, 1, 1, 1],
            ),
            (r#"[{"hooks": [{"type": "command"}]}]"#, [1, 1, 1, 1]),
            (r#"[{"matcher": {"tools": []}, "hooks": []}]"#, [1, 1, 1, 1]),
            (r#"["a"]"#, [1, 1, 1, 1]),
        ] {
            let text = format!(r#"{{"hooks": {{"SessionStart": {hooks}}}}}"#);
            assert_eq!(
                hosts.map(|host| count_faults(host, &text)),
                expected,
                "{hooks}"
            );
        }
    }

    #[test]
    fn a_key_in_the_wrong_place_loses_its_hooks() {
        for (host, text) in [
            (Host::Claude, r#"{"Stop": [{"hooks": []}]}"#),
            (Host::Claude, r#"{"hooks": [{"event": "Stop"}]}"#),
            (
                Host::Claude,
                r#"{"hooks": {"Stop": [{"hooks": []}], "Stop": []}}"#,
            ),
            (Host::Codex, r#"{"version": 1, "hooks": {}}"#),
        ] {
            assert_eq!(count_faults(host, text), 1, "{text}");
        }
        let switches = r#"{"hooks": {"enabled": true, "disabled": ["a"]}}"#;
        assert_eq!(count_faults(Host::Gemini, switches), 0);
    }

    #[test]
    fn stewards_own_entries_have_no_fault() {
        for host in Host::ALL {
            let settings = &host.facts().settings;
            if settings.form == SettingsForm::Json {
                let entries = settings.entries(crate::hosts::EntryScope::Project);
                assert_eq!(count_faults(host, &entries), 0, "{host:?}");
            }
        }
    }
}
