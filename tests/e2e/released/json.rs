//! Each command's JSON still has every field that a release printed, with the same type.

use std::collections::BTreeSet;

use serde_json::Value;

use super::fixtures::{RELEASES, Release};
use crate::support::Repo;

/// Adds `PATH: TYPE` for `value` and all that it holds, and `PATH = VALUE` for each plain value.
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

/// Runs the commands of `json/SCENARIO.txt` in order, in one repository.
fn replay(scenario: &str) {
    for release in RELEASES {
        let repo = Repo::empty();
        repo.rely_on_hook_files();
        let transcript = format!("\n{}", release.read(&format!("json/{scenario}.txt")));

        // SARIF names the version of the tool, which is the one value that must change.
        let transcript = transcript.replace(
            &format!("driver.version = \"{}\"", release.version),
            concat!("driver.version = \"", env!("CARGO_PKG_VERSION"), "\""),
        );

        for step in transcript.split("\n$ ").skip(1) {
            replay_step(release, &repo, step);
        }
    }
}

/// Runs the command that opens `step`, and asserts the exit code and the facts recorded below it.
fn replay_step(release: &Release, repo: &Repo, step: &str) {
    let mut lines = step.lines().filter(|line| !line.is_empty());
    let command = lines.next().unwrap();
    let output = release.sh(repo, command);

    // A command with nothing below it only prepares the next one.
    let Some(exit_line) = lines.next() else {
        output.exits(0);
        return;
    };
    let exit_code = exit_line.strip_prefix("exit ").unwrap().parse().unwrap();
    let stdout = output.exits(exit_code).stdout;

    let printed =
        serde_json::from_str(&stdout).unwrap_or_else(|error| panic!("{command}: {error}"));
    let mut facts = BTreeSet::new();
    describe(&printed, "", &mut facts);

    let lost: Vec<&str> = lines.filter(|fact| !facts.contains(*fact)).collect();
    assert!(
        lost.is_empty(),
        "`{command}` lost {lost:#?} of {}:\n{stdout}",
        release.version
    );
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
