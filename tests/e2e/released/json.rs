//! Each command's JSON still has every field that a release printed, with the same type.

use std::collections::BTreeSet;

use serde_json::Value;

use super::RELEASES;
use crate::support::Repo;

/// Adds `PATH: TYPE` for `value` and for all that it holds, and `PATH = VALUE` for each plain value.
fn describe(value: &Value, path: &str, facts: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    facts.insert(format!("{path}: {kind}"));

    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                let field_path = if path.is_empty() {
                    key.clone()
                } else {
                    format!("{path}.{key}")
                };
                describe(field, &field_path, facts);
            }
        }
        Value::Array(items) => {
            for item in items {
                describe(item, &format!("{path}[]"), facts);
            }
        }
        _ => {
            facts.insert(format!("{path} = {value}"));
        }
    }
}

/// Runs the commands of `json/SCENARIO.txt` in order, and checks the facts that are recorded below each.
fn replay(scenario: &str) {
    for release in RELEASES {
        let repo = Repo::empty();
        let transcript = format!("\n{}", release.read(&format!("json/{scenario}.txt")));

        for step in transcript.split("\n$ ").skip(1) {
            let mut lines = step.lines().filter(|line| !line.is_empty());
            let command = lines.next().unwrap();
            let output = release.sh(&repo, command);

            // A command with nothing below it only prepares the next one.
            let Some(exit_line) = lines.next() else {
                output.exits(0);
                continue;
            };
            let output = output.exits(exit_line.strip_prefix("exit ").unwrap().parse().unwrap());

            let printed = serde_json::from_str(&output.stdout)
                .unwrap_or_else(|error| panic!("{command}: {error}"));
            let mut facts = BTreeSet::new();
            describe(&printed, "", &mut facts);

            let lost: Vec<&str> = lines.filter(|fact| !facts.contains(*fact)).collect();
            assert!(
                lost.is_empty(),
                "`{command}` lost {lost:#?} of {}:\n{}",
                release.version,
                output.stdout
            );
        }
    }
}

#[test]
fn check_allow_and_explain_keep_their_fields() {
    replay("check");
}

#[test]
fn ci_keeps_its_fields() {
    replay("ci");
}

#[test]
fn rules_and_skills_keep_their_fields() {
    replay("inventory");
}

#[test]
fn the_forestry_commands_keep_their_fields() {
    replay("forestry");
}

#[test]
fn approve_and_promote_keep_their_fields() {
    replay("promotion");
}

#[test]
fn the_setup_commands_and_providers_keep_their_fields() {
    replay("setup");
}

#[test]
fn the_memory_commands_keep_their_fields() {
    replay("memory");
}
