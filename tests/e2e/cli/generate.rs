//! Completions, man pages and the schema, and the help that they are made from.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Repo, code_in, has_tool, project_file};

const SCHEMA: &str = "docs/steward.schema.json";

/// Each command's words and its help, from `words` down.
fn helps(repo: &Repo, words: &str) -> Vec<(String, String)> {
    let help = repo.run(&format!("COLUMNS=1000 {words} -h"));
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let below = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help");
    let below: Vec<_> = below
        .flat_map(|name| helps(repo, &format!("{words} {name}")))
        .collect();
    [(words.to_owned(), help)]
        .into_iter()
        .chain(below)
        .collect()
}

fn flags(help: &str) -> impl Iterator<Item = &str> {
    let entries = help
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with('-'));
    entries.filter_map(|line| {
        line.split_whitespace()
            .find_map(|word| word.strip_prefix("--"))
    })
}

#[test]
fn every_command_and_flag_has_help_a_man_page_completions_and_a_place_in_the_manual() {
    let repo = Repo::new();
    repo.sh("steward generate man ../man --dry-run")
        .exits(0)
        .says("steward-check.1");
    assert!(!repo.has("../man"));
    repo.run("steward generate man ../man");
    let scripts = ["bash", "zsh", "fish", "powershell"]
        .map(|shell| repo.run(&format!("steward generate completions {shell}")));
    let manual = repo.run(&format!("cat '{}'/docs/*.md", env!("CARGO_MANIFEST_DIR")));
    let all = helps(&repo, "steward");
    assert_eq!(repo.run("ls ../man").lines().count(), all.len());
    for (words, help) in &all {
        let page = repo
            .read(&format!("../man/{}.1", words.replace(' ', "-")))
            .replace("\\-", "-");
        for entry in help
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with(['-', '<', '[']))
        {
            let told = entry.split_once("  ").map_or("", |(_, told)| told.trim());
            assert!(
                told.starts_with(char::is_uppercase),
                "`{words}` does not explain {entry}"
            );
        }
        for flag in flags(help).filter(|flag| !["help", "version"].contains(flag)) {
            assert!(page.contains(&format!("--{flag}")), "{words} --{flag}");
            assert!(
                scripts.iter().all(|script| script.contains(flag)),
                "{words} --{flag}"
            );
            assert!(
                manual.contains(&format!("--{flag}")),
                "the manual lacks `{words} --{flag}`"
            );
        }
    }
}

#[test]
fn bash_completes_a_command_and_a_flag() {
    let repo = Repo::new();
    repo.run("steward generate completions bash > ../completions");
    let complete = |before: &str, typed: &str| {
        let call = format!(
            "COMP_WORDS=({before} {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _steward steward {typed} x"
        );
        repo.run(&format!(
            "bash -c '. ../completions; {call}; echo \"${{COMPREPLY[@]}}\"'"
        ))
    };
    assert_eq!(
        [
            complete("steward", "doc"),
            complete("steward check", "--hi")
        ],
        ["doctor", "--history"]
    );
}

fn keys(schema: &Value, found: &mut BTreeSet<String>) {
    for (key, below) in schema["properties"].as_object().into_iter().flatten() {
        assert!(
            below["description"].is_string(),
            "`{key}` has no description"
        );
        found.insert(key.clone());
        keys(below.get("items").unwrap_or(below), found);
    }
}

#[test]
fn the_published_schema_is_current_and_the_manual_names_each_key() {
    let schema = Repo::new().run("steward generate schema");
    assert!(
        project_file(SCHEMA).trim() == schema,
        "run `cargo run -- generate schema > {SCHEMA}`"
    );
    let (mut all, manual) = (BTreeSet::new(), project_file("docs/configuration.md"));
    keys(&serde_json::from_str(&schema).unwrap(), &mut all);
    assert!(all.contains("max-subject") && all.contains("in-history"));
    assert_eq!(all.iter().find(|key| !manual.contains(*key)), None);
}

#[test]
fn the_schema_accepts_and_refuses_what_steward_does() {
    if !has_tool("check-jsonschema") {
        return;
    }
    let (repo, whole) = (Repo::new(), code_in("docs/configuration.md", "").remove(0));
    repo.write("../schema.json", project_file(SCHEMA));
    let slips = [
        ("", ""),
        ("max-subject", "max_subject"),
        ("debug = \"off\"", "debug = \"loud\""),
        ("run = \"cargo test\"", ""),
    ];
    for (right, wrong) in slips {
        repo.write("steward.toml", whole.replacen(right, wrong, 1));
        let is_valid = repo
            .sh("check-jsonschema --schemafile ../schema.json steward.toml")
            .code
            == Some(0);
        let is_read = repo.sh("steward check --only files").code == Some(0);
        assert_eq!([is_valid, is_read], [right.is_empty(); 2], "{right}");
    }
}
