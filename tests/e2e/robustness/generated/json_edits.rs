//! When steward edits a JSON file, it keeps what others wrote there, however they laid it out.

use serde_json::{Value, json};

use super::generator::Generator;
use super::results::{assert_bytes, decoded_text};
use crate::support::Repo;

fn any_whitespace(random: &mut Generator) -> &'static str {
    random.pick(&["", "", " ", "\n", "\n\t", "\n    ", "\n\n  "])
}

/// Writes `value` with any whitespace between its parts.
fn in_any_layout(random: &mut Generator, value: &Value) -> String {
    let mut members = Vec::new();
    match value {
        Value::Array(items) => {
            for item in items {
                members.push(member(random, "", item));
            }
            format!("[{}{}]", members.join(","), any_whitespace(random))
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                members.push(member(random, &format!("{}:", json!(key)), field));
            }
            format!("{{{}{}}}", members.join(","), any_whitespace(random))
        }
        _ => value.to_string(),
    }
}

/// Writes one member of an object or an array. In an array, `label` is empty.
fn member(random: &mut Generator, label: &str, value: &Value) -> String {
    let before = any_whitespace(random);
    let after = any_whitespace(random);
    format!("{before}{label}{after}{}", in_any_layout(random, value))
}

/// Returns a value that nests at most `depth` deep. Parts of it look like syntax, or like hooks.
fn any_value(random: &mut Generator, depth: usize) -> Value {
    if depth == 0 || random.one_in(3) {
        return random.pick(&[
            json!(null),
            json!(1.5),
            json!("é \"}], // \\"),
            json!("hooks"),
            json!(true),
        ]);
    }

    if random.one_in(2) {
        let length = random.number(0..=2);
        return (0..length).map(|_| any_value(random, depth - 1)).collect();
    }

    let keys = &["hooks", "notes", "a/b"][..random.number(0..=3)];
    keys.iter()
        .map(|&key| (key, any_value(random, depth - 1)))
        .collect()
}

/// Returns an object that has `fields` and some that steward does not know, in any order.
fn among_unknown_fields(random: &mut Generator, mut fields: Vec<(&str, Value)>) -> Value {
    for key in &["x", "y", "z"][..random.number(0..=3)] {
        fields.push((key, any_value(random, 3)));
    }
    random.shuffle(&mut fields);
    fields.into_iter().collect()
}

fn read_json(repo: &Repo, path: &str) -> Value {
    serde_json::from_str(&decoded_text(repo, path)).unwrap()
}

/// Returns whether `new` has all that `old` has. It may have more fields, and more items at the end.
fn keeps(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (_, Value::Object(fields)) => fields
            .iter()
            .all(|(key, field)| new.get(key).is_some_and(|kept| keeps(kept, field))),
        (Value::Array(new_items), Value::Array(old_items)) => new_items.starts_with(old_items),
        _ => new == old,
    }
}

/// `HostSettings` are a host's settings file, as its user wrote it.
#[derive(Debug)]
struct HostSettings {
    path: &'static str,
    /// Steward adds its hook to this event.
    event: &'static str,
    value: Value,
    bytes: Vec<u8>,
}

impl HostSettings {
    fn new(random: &mut Generator, path: &'static str, event: &'static str) -> Self {
        let lint =
            json!({ "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint" }] });
        let hooks = random.pick(&[
            json!({}),
            json!({ event: [] }),
            json!({ event: [lint, lint] }),
            json!({ "Other": [lint] }),
        ]);
        let fields = if random.one_in(5) {
            Vec::new()
        } else {
            vec![("hooks", hooks)]
        };

        let value = among_unknown_fields(random, fields);
        let text = in_any_layout(random, &value) + "\n";
        Self {
            path,
            event,
            value,
            bytes: random.encode(&text),
        }
    }
}

#[test]
fn install_only_adds_to_settings_and_uninstall_restores_their_bytes() {
    let repo = Repo::empty();
    let mut random = Generator::new();

    for _ in 0..15 {
        let files = [
            HostSettings::new(&mut random, ".claude/settings.json", "PreToolUse"),
            HostSettings::new(&mut random, ".gemini/settings.json", "BeforeTool"),
            HostSettings::new(&mut random, ".codex/hooks.json", "PreToolUse"),
        ];
        for file in &files {
            repo.write(file.path, &file.bytes);
        }

        repo.run("steward install --host claude,gemini,codex");
        for file in &files {
            let installed = read_json(&repo, file.path);
            assert!(
                keeps(&installed, &file.value),
                "{}\n{installed}",
                file.value
            );

            let entries = installed["hooks"][file.event].to_string();
            assert!(entries.contains("steward"), "{installed}");
        }

        repo.run("steward uninstall");
        for file in &files {
            assert_bytes(&repo, file.path, &file.bytes);
        }
    }
}

#[test]
fn an_update_of_the_forestry_state_keeps_all_other_fields() {
    const STATE: &str = "forestry-state.json";

    let repo = Repo::new();
    let mut random = Generator::new();

    for _ in 0..30 {
        let sessions = random.number(0..=999);
        let fields = vec![
            ("session_count", json!(sessions)),
            ("suspects", json!(["é.py"])),
            ("foreign", json!("FOREIGN")),
        ];
        let mut state = among_unknown_fields(&mut random, fields);

        // One value is laid out on its own, so that the test can look for its exact text.
        let foreign = any_value(&mut random, 3);
        let foreign_text = in_any_layout(&mut random, &foreign);
        let text = in_any_layout(&mut random, &state).replace("\"FOREIGN\"", &foreign_text);
        repo.write(STATE, random.encode(&text));

        repo.run("steward forest mycelium record growth");

        state["session_count"] = json!(sessions + 1);
        state["foreign"] = foreign;
        assert!(keeps(&read_json(&repo, STATE), &state), "{text}");
        assert!(decoded_text(&repo, STATE).contains(&foreign_text), "{text}");
    }
}
