//! These tests cover `steward rules for` and `steward rules list`.

use serde_json::{Value, json};

use crate::support::{Repo, as_saved, rule};

/// Runs `steward rules for`, and returns each rule that applies as `NAME=GLOB` or `NAME=always`.
pub fn applying(repo: &Repo, arguments: &str) -> Vec<String> {
    let command = format!("steward rules for --format json {arguments}");
    let json = repo.sh(&command).exits(0).json();
    json["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(name_and_glob)
        .collect()
}

fn name_and_glob(rule: &Value) -> String {
    let file = rule["path"].as_str().unwrap().rsplit('/').next().unwrap();
    let (name, _) = file.split_once('.').unwrap();
    format!("{name}={}", rule["matched"].as_str().unwrap_or("always"))
}

#[test]
fn a_rule_is_found_in_each_format_however_it_is_saved() {
    let repo = Repo::empty();
    let files = [
        (".claude/rules/a.md", "paths"),
        (".claude/rules/b.md", "paths"),
        (".cursor/rules/c.mdc", "globs"),
        (".github/instructions/d.instructions.md", "applyTo"),
        (
            ".kiro/steering/e.md",
            "inclusion: fileMatch\nfileMatchPattern",
        ),
    ];
    for (index, (path, key)) in files.into_iter().enumerate() {
        let (_, bytes) = &as_saved(&rule(&format!("{key}: \"src/**\""), "Text."))[index];
        repo.write(path, bytes);
    }

    assert_eq!(
        applying(&repo, "src/new.rs"),
        ["a=src/**", "b=src/**", "c=src/**", "d=src/**", "e=src/**"]
    );
    repo.sh("steward rules for docs/a.md")
        .exits(0)
        .says("no rule applies");
}

#[test]
fn for_and_list_cover_nested_private_and_linked_rules() {
    let repo = Repo::new();
    repo.write(".gitignore", "*.local.md\n");
    repo.write(".claude/rules/all.md", "One.\nTwo.\n");
    repo.write(
        ".claude/rules/mine.local.md",
        rule("paths: \"*.rs\"", "Mine."),
    );
    repo.write(
        "pkg/.claude/rules/deep/inner.md",
        rule("paths: /src/*.rs", "Inner."),
    );
    repo.write("shared/linked.md", rule("paths: b.txt", "Linked."));
    repo.write("../outside.md", "Not ours.");
    repo.run(
        "ln -s ../../shared .claude/rules/shared &&
         ln -s ../../../outside.md .claude/rules/outside.md",
    );
    repo.commit("pkg/src/a.rs", "", "feat: rules");

    assert_eq!(
        applying(&repo, "pkg/src/new.rs"),
        ["all=always", "mine=*.rs", "inner=/src/*.rs"]
    );
    assert_eq!(
        applying(&repo.at("work/pkg"), "../src/a.rs"),
        ["all=always", "mine=*.rs"]
    );
    assert_eq!(applying(&repo, "pkg"), applying(&repo, "HEAD~..HEAD"));
    repo.sh("steward rules for ../outside.md")
        .exits(2)
        .says("outside the working tree");

    repo.run("echo more >> b.txt && git add b.txt");
    assert_eq!(applying(&repo, "--staged"), ["all=always", "linked=b.txt"]);

    let listed = repo.sh("steward rules list --format json").exits(0).json();
    assert_eq!(
        listed["always_loaded"],
        json!({ "rules": 1, "lines": 2, "bytes": 9 })
    );
    let [_always, private, linked, nested] = &listed["rules"].as_array().unwrap()[..] else {
        panic!("there should be four rules in {listed}");
    };
    for (rule, is_private) in [(private, true), (linked, false), (nested, false)] {
        assert_eq!(rule["files"], 1, "{rule}");
        assert_eq!(rule["private"], is_private, "{rule}");
    }

    insta::assert_snapshot!(
        repo.sh("steward rules list && steward rules for pkg b.txt")
            .snapshot()
    );
}
