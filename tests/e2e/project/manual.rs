//! The examples in the README and the manual. Those of branches and hook managers are run with their features' tests.

use regex::Regex;

use crate::support::{Repo, code_in, project_file, tokens};

fn pages() -> impl Iterator<Item = String> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
    folder
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()))
        .filter(|page| page.ends_with(".md"))
}

/// With commit ids, fingerprints and line breaks made alike.
fn as_read(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    Regex::new(r"\b[0-9a-f]{10,16}\b")
        .unwrap()
        .replace_all(&words, "ID")
        .into_owned()
}

#[test]
fn the_readmes_blocked_push_is_real() {
    let repo = Repo::new();
    repo.run("steward init && git add -A && git commit -qm 'chore: adopt steward' && git push");
    repo.commit(
        "deploy.py",
        format!("import os\nTOKEN = '{}'\n", tokens::github()),
        "feat: deploy",
    );
    let said = as_read(&repo.blocks("", "secrets/github").text());
    let shown = as_read(
        code_in("README.md", "console")[0]
            .strip_prefix("$ git push\n")
            .unwrap(),
    );
    assert!(said.starts_with(&shown), "{said}");
}

#[test]
fn the_readmes_comment_is_real() {
    let repo = Repo::new();
    ["deploy", "review", "triage"]
        .iter()
        .for_each(|name| repo.skill(&format!("skills/{name}")));
    repo.write("README.md", "# Shop\n\nThis repository has 3 skills.\n");
    repo.write("main.py", "import csv_export\n");
    repo.write("csv_export.py", "COLUMNS = 3\n");
    repo.run("git add -A && git commit -qm 'feat: shop' && steward init");
    repo.settle();
    repo.skill("skills/release");
    repo.commit("main.py", "print(1)\n", "feat: release");
    let comment = as_read(
        &repo
            .sh("steward check origin/master..HEAD --format markdown")
            .exits(1)
            .stdout,
    );
    let readme = project_file("README.md");
    let quoted: Vec<_> = readme
        .lines()
        .filter_map(|line| line.strip_prefix("> "))
        .collect();
    assert!(quoted.len() > 3);
    quoted
        .iter()
        .for_each(|line| assert!(comment.contains(&as_read(line)), "{line}\n{comment}"));
}

#[test]
fn each_policy_is_valid() {
    let repo = Repo::empty();
    let policies: Vec<_> = pages()
        .filter(|page| page != "docs/contributing.md")
        .flat_map(|page| code_in(&page, "toml"))
        .collect();
    assert!(policies.len() > 5);
    for policy in policies {
        repo.write("steward.toml", policy);
        repo.check("--only files").exits(0);
    }
}

#[test]
fn each_pages_commands_run() {
    let others = ["docs/branches.md", "docs/hooks.md", "docs/speed.md"];
    for page in pages().filter(|page| !others.contains(&&**page)) {
        let steps = code_in(&page, "sh").concat();
        if !steps.is_empty() {
            Repo::new().run(&format!("set -e\n{steps}"));
        }
    }
}

#[test]
fn the_rule_forbids_couples_and_is_waived_as_shown() {
    let (repo, blocks) = (Repo::new(), code_in("docs/rules.md", ""));
    repo.write(".claude/rules/extractors.md", &blocks[0]);
    repo.write("docs/extractors.md", "# Extractors\n");
    repo.write("lib/extractors/a.rb", "x = 1\n");
    repo.settle();
    repo.commit("lib/extractors/a.rb", "puts 1\n", "feat: print");
    repo.blocks("", "rules/forbidden").says("rules/coupling");
    repo.commit(
        "lib/extractors/a.rb",
        "x = 2\n",
        &format!("fix: log\n\n{}", blocks[1]),
    );
    repo.passes("");
}

#[test]
fn the_index_is_filled_and_the_archive_is_read_as_shown() {
    let repo = Repo::new();
    repo.skill("skills/deploy");
    repo.write("README.md", &code_in("docs/skills.md", "markdown")[0]);
    repo.run("steward check --fix");
    assert!(repo.read("README.md").contains("skills/deploy"));
    repo.write(
        "docs/SUSPECT_ARCHIVE.md",
        format!(
            "## Archive\n\n{}",
            code_in("docs/forestry.md", "markdown")[0]
        ),
    );
    let suspect = &repo.sh("steward forest coppice --format json").json()["suspects"][0];
    assert_eq!(
        (
            &suspect["name"],
            suspect["conditions"].as_array().unwrap().len()
        ),
        (&"lib/csv.py".into(), 2)
    );
}
