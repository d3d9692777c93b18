//! These tests hold the files of a release to what `Cargo.toml` says.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::user::VERSION;
use crate::support::{project_file, project_path};

fn read_toml(path: &str) -> Value {
    toml_edit::de::from_str(&project_file(path)).unwrap()
}

fn dist_settings() -> Value {
    read_toml("Cargo.toml")["workspace"]["metadata"]["dist"].take()
}

/// Returns what the first group of `pattern` matches in the project's file at `path`.
fn captured(pattern: &str, path: &str) -> BTreeSet<String> {
    let text = project_file(path);
    let pattern = Regex::new(pattern).unwrap();
    let matches = pattern.captures_iter(&text);
    matches.map(|found| found[1].to_owned()).collect()
}

#[test]
fn each_file_that_repeats_the_version_agrees_with_the_crate() {
    assert_eq!(
        read_toml("pyproject.toml")["project"]["dependencies"],
        json!([format!("git-steward=={VERSION}")]),
    );
    assert!(captured(r"(?m)^## (\S+)", "CHANGELOG.md").contains(VERSION));

    let manifests = ["packaging", ".claude-plugin"]
        .into_iter()
        .flat_map(|folder| WalkDir::new(project_path(folder)))
        .flatten()
        .filter_map(|entry| entry.path().to_str().map(str::to_owned))
        .filter(|path| path.ends_with(".json"));
    for manifest in manifests {
        for version in captured(r#""version": "(.*)""#, &manifest) {
            assert_eq!(version, VERSION, "in {manifest}");
        }
    }
}

#[test]
fn the_action_knows_each_target_of_a_release() {
    let released: BTreeSet<String> =
        serde_json::from_value(dist_settings()["targets"].take()).unwrap();

    let known = captured(r"-(?:X|ARM)64\) echo (\S+)", ".github/action/steward.sh");

    assert_eq!(known, released);
}

/// Only `dist generate --check` compares the whole file, and a release starts with that.
#[test]
fn the_release_workflow_has_the_version_of_dist_and_the_actions_that_are_set() {
    let settings = dist_settings();
    let workflow = ".github/workflows/release.yml";

    let dist_version = settings["cargo-dist-version"].as_str().unwrap();
    assert_eq!(
        captured(r"/cargo-dist/releases/download/v([^/]+)", workflow),
        BTreeSet::from([dist_version.to_owned()])
    );

    let commits = settings["github-action-commits"].as_object().unwrap();
    let pinned = commits
        .iter()
        .map(|(action, commit)| format!("{action}@{}", commit.as_str().unwrap()))
        .collect();
    assert_eq!(captured(r"uses: (\S+@\S+)", workflow), pinned);
}
