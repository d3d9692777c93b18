//! These tests run the examples in the README and the manual.
//!
//! The examples of branches and of hook managers are run with the tests of those features.

use std::fs;

use regex::Regex;

use crate::support::{Repo, code_in, project_path, tokens};

/// Returns the path of each page of the manual, but for those in `except`.
fn pages(except: &[&str]) -> Vec<String> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(project_path("docs")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name.ends_with(".md") && !except.contains(&name.as_str()) {
            pages.push(format!("docs/{name}"));
        }
    }
    pages
}

/// Makes commit ids, fingerprints and line breaks alike, as a reader would not compare those.
fn normalized(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let id = Regex::new(r"\b[0-9a-f]{10,16}\b").unwrap();
    id.replace_all(&words.join(" "), "ID").into_owned()
}

#[test]
fn the_readmes_blocked_push_is_real() {
    let repo = Repo::new();
    repo.run("steward init && git add -A && git commit -qm 'chore: adopt steward' && git push");
    let code = format!("import os\nTOKEN = '{}'\n", tokens::github());
    repo.commit("deploy.py", code, "feat: deploy");

    let printed = normalized(&repo.blocks("", "secrets/github").text());

    let example = code_in("README.md", "console").remove(0);
    let shown = normalized(example.strip_prefix("$ git push\n").unwrap());
    assert!(printed.starts_with(&shown), "{printed}");
}

#[test]
fn each_policy_is_valid() {
    // The TOML on the page for contributors is not a policy.
    let policies: Vec<String> = pages(&["contributing.md"])
        .iter()
        .flat_map(|page| code_in(page, "toml"))
        .collect();
    assert!(policies.len() > 5);

    let repo = Repo::empty();
    for policy in policies {
        repo.write("steward.toml", policy);
        repo.check("--only files").exits(0);
    }
}

#[test]
fn each_pages_commands_run() {
    for page in pages(&["branches.md", "hooks.md", "speed.md"]) {
        let script = code_in(&page, "sh").concat();
        if !script.is_empty() {
            Repo::new().run(&format!("set -e\n{script}"));
        }
    }
}

#[test]
fn the_rule_forbids_couples_and_is_waived_as_shown() {
    let blocks = code_in("docs/rules.md", "");
    let rule = &blocks[0];
    let waiver = &blocks[1];

    let repo = Repo::new();
    repo.write(".claude/rules/extractors.md", rule);
    repo.write("docs/extractors.md", "# Extractors\n");
    repo.write("lib/extractors/a.rb", "x = 1\n");
    repo.settle();

    repo.commit("lib/extractors/a.rb", "puts 1\n", "feat: print");
    repo.blocks("", "rules/forbidden").says("rules/coupling");

    let message = format!("fix: log\n\n{waiver}");
    repo.commit("lib/extractors/a.rb", "x = 2\n", &message);
    repo.passes("");
}

#[test]
fn the_index_is_filled_as_shown() {
    let repo = Repo::new();
    repo.skill("skills/deploy");
    repo.write("README.md", &code_in("docs/skills.md", "markdown")[0]);

    repo.run("steward check --fix");

    assert!(repo.read("README.md").contains("skills/deploy"));
}

#[test]
fn the_archive_is_read_as_shown() {
    let repo = Repo::new();
    let entry = code_in("docs/forestry.md", "markdown").remove(0);
    repo.write("docs/SUSPECT_ARCHIVE.md", format!("## Archive\n\n{entry}"));

    let review = repo.sh("steward forest coppice --format json").json();

    let suspect = &review["suspects"][0];
    assert_eq!(suspect["name"], "lib/csv.py");
    assert_eq!(suspect["conditions"].as_array().unwrap().len(), 2);
}
