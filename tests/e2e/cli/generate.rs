//! These tests cover the shell completions and the schema. `help.rs` covers the man pages.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Repo, code_in, project_file};

const SCHEMA: &str = "docs/steward.schema.json";

#[test]
fn bash_completes_a_command_and_a_flag() {
    let repo = Repo::empty();
    repo.run("steward generate completions bash > ../completions");
    repo.write(
        "../complete.bash",
        r#"
        . ../completions
        COMP_WORDS=("$@")
        COMP_CWORD=$(($# - 1))
        _steward steward "${COMP_WORDS[COMP_CWORD]}" x
        echo "${COMPREPLY[@]}"
        "#,
    );

    assert_eq!(repo.run("bash ../complete.bash steward doc"), "doctor");
    assert_eq!(
        repo.run("bash ../complete.bash steward check --hi"),
        "--history"
    );
}

/// Adds the name of every key in `schema` to `keys`, and asserts that each has a description.
fn collect_keys(schema: &Value, keys: &mut BTreeSet<String>) {
    let Some(properties) = schema["properties"].as_object() else {
        return;
    };

    for (key, value) in properties {
        assert!(
            value["description"].is_string(),
            "`{key}` has no description"
        );
        keys.insert(key.clone());
        collect_keys(value.get("items").unwrap_or(value), keys);
    }
}

#[test]
fn the_published_schema_is_current() {
    let schema = Repo::empty().run("steward generate schema");

    assert!(
        project_file(SCHEMA).trim() == schema,
        "run `cargo run -- generate schema > {SCHEMA}`"
    );
}

#[test]
fn the_manual_names_each_key_of_the_schema() {
    let schema = serde_json::from_str(&project_file(SCHEMA)).unwrap();
    let mut keys = BTreeSet::new();
    collect_keys(&schema, &mut keys);
    assert!(keys.contains("max-subject") && keys.contains("in-history"));

    let manual = project_file("docs/configuration.md");
    for key in keys {
        assert!(manual.contains(&key), "the manual lacks `{key}`");
    }
}

#[test]
#[ignore = "needs check-jsonschema; .ci/run runs it"]
fn the_schema_accepts_and_refuses_what_steward_does() {
    let repo = Repo::new();
    repo.write("../schema.json", project_file(SCHEMA));
    let validate = "check-jsonschema --schemafile ../schema.json steward.toml";

    let example = code_in("docs/configuration.md", "toml").remove(0);
    repo.write("steward.toml", &example);
    repo.sh(validate).exits(0);
    repo.check("--only files").exits(0);

    let mistakes = [
        ("max-subject", "max_subject"),
        ("debug = \"off\"", "debug = \"loud\""),
        ("run = \"cargo test\"", ""),
    ];
    for (right, wrong) in mistakes {
        repo.write("steward.toml", example.replacen(right, wrong, 1));

        repo.sh(validate).exits(1);
        repo.check("--only files").exits(2);
    }
}
