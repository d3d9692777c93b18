//! These tests compare steward's reading of `.gitignore` globs with git's own.
//!
//! The other dialects have unit tests in `src/analysis/rules/patterns.rs`.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Repo, rule, tokens};

const PATH_NAMES: [&str; 7] = ["src", "Lib", "a.rs", "b.MD", ".x", "ab", "a-b"];
const GLOB_NAMES: [&str; 13] = [
    "src",
    "lib",
    "*",
    "**",
    "*.rs",
    "?b",
    "a*",
    "[a-c]*",
    "[!a]*",
    "a[!x]b",
    "{src,ab}",
    "*.{md,rs}",
    ".x",
];
const BRACE_GROUPS: [(&str, [&str; 2]); 2] =
    [("{src,ab}", ["src", "ab"]), ("{md,rs}", ["md", "rs"])];

/// Joins from one to `max_depth` of `names` with slashes.
fn random_path(random: &mut Rng, names: &[&str], max_depth: usize) -> String {
    let depth = random.usize(1..=max_depth);
    let chosen: Vec<&str> = (0..depth).map(|_| *random.choice(names).unwrap()).collect();
    chosen.join("/")
}

fn random_globs(random: &mut Rng) -> Vec<String> {
    let mut globs = Vec::new();
    for _ in 0..random.usize(1..=3) {
        let middle = random_path(random, &GLOB_NAMES, 3);
        let start = random.choice(["", "", "", "/", "!", "./"]).unwrap();
        let end = random.choice(["", "", "/", "/**"]).unwrap();
        globs.push(format!("{start}{middle}{end}"));
    }
    globs
}

/// Returns the `.gitignore` that Claude Code makes of `globs`, with no braces and no final `/**`.
fn as_gitignore(globs: &[String]) -> String {
    let mut lines = globs.to_vec();
    for (group, choices) in BRACE_GROUPS {
        while let Some(at) = lines.iter().position(|line| line.contains(group)) {
            let expanded = choices.map(|choice| lines[at].replacen(group, choice, 1));
            lines.splice(at..=at, expanded);
        }
    }

    let lines: Vec<&str> = lines
        .iter()
        .map(|line| line.strip_suffix("/**").unwrap_or(line))
        .collect();
    lines.join("\n")
}

/// Returns, for each list of globs, those of `paths` that git would ignore.
fn ignored_by_git(repo: &Repo, glob_lists: &[Vec<String>], paths: &[String]) -> Vec<Vec<String>> {
    // Each list has a folder of its own, so that one git process can answer for all of them.
    let mut questions = Vec::new();
    for (index, globs) in glob_lists.iter().enumerate() {
        repo.write(&format!("{index}/.gitignore"), as_gitignore(globs));
        questions.extend(paths.iter().map(|path| format!("{index}/{path}")));
    }
    repo.write("../questions", questions.join("\n"));
    let answers =
        repo.run("git -c core.ignoreCase=true check-ignore --no-index --stdin < ../questions");

    let mut ignored = vec![Vec::new(); glob_lists.len()];
    for answer in answers.lines() {
        let (index, path) = answer.split_once('/').unwrap();
        ignored[index.parse::<usize>().unwrap()].push(path.to_owned());
    }
    ignored
}

fn rule_path(index: usize) -> String {
    format!(".claude/rules/{index}.md")
}

/// Returns the files that the output of `steward rules for` gives for the rule at `path`.
fn files_of(applying: &Value, path: &str) -> Value {
    let rules = applying["rules"].as_array().unwrap();
    match rules.iter().find(|rule| rule["path"] == path) {
        Some(rule) => rule["files"].clone(),
        None => json!([]),
    }
}

#[test]
fn claudes_dialect_agrees_with_git_check_ignore() {
    let mut random = Rng::with_seed(tokens::seed());
    let paths: BTreeSet<String> = (0..60)
        .map(|_| random_path(&mut random, &PATH_NAMES, 4))
        .collect();
    let paths = Vec::from_iter(paths);
    let glob_lists: Vec<_> = (0..80).map(|_| random_globs(&mut random)).collect();

    let repo = Repo::empty();
    for (index, globs) in glob_lists.iter().enumerate() {
        repo.write(
            &rule_path(index),
            rule(&format!("paths: {}", json!(globs)), "Text."),
        );
    }
    let command = format!("steward rules for --format json {}", paths.join(" "));
    let applying = repo.sh(&command).exits(0).json();
    let expected = ignored_by_git(&repo, &glob_lists, &paths);

    let matching_rules = expected.iter().filter(|files| !files.is_empty()).count();
    assert!(matching_rules > 20, "too few globs match anything");
    for (index, globs) in glob_lists.iter().enumerate() {
        assert_eq!(
            files_of(&applying, &rule_path(index)),
            json!(expected[index]),
            "{globs:?}"
        );
    }
}
