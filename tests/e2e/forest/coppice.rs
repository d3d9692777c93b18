//! These tests cover archiving suspects, and reviewing them with `steward forest coppice`.
//!
//! The ways of writing a revival condition have unit tests in `src/forest/revival.rs`.

use serde_json::{Value, json};

use super::records::{ARCHIVE, STATE, column, two_files};
use crate::support::Repo;

const ARCHIVE_WITH_CONDITIONS: &str = "\
## Archive

## ignored.py
- **Revival conditions**: shop.db exists

## later.py
- **Revival conditions**: b.txt exists AND after 2999-01-01

## outside.py
- **Revival conditions**: ../home exists

## either.py
- **Revival conditions**:
  - c.txt exists
  - b.txt exists
";

/// Returns whether each suspect is due to be revived, as the JSON words it.
#[track_caller]
fn statuses(repo: &Repo) -> Vec<Value> {
    column(&repo.forest("coppice")["suspects"], "status")
}

#[test]
fn conditions_are_tested_against_the_working_tree() {
    let repo = two_files();
    repo.write(".gitignore", "*.db\n");
    repo.write_empty(&["shop.db"]);
    repo.write(ARCHIVE, ARCHIVE_WITH_CONDITIONS);

    assert_eq!(statuses(&repo), ["due", "dormant", "judgement", "due"]);
    insta::assert_snapshot!(repo.sh("steward forest coppice").snapshot());
}

#[test]
fn a_time_counts_from_the_day_of_archiving() {
    let repo = two_files();
    repo.run("steward deadwood --archive --path a.txt --revive-if 'in three months'");
    assert_eq!(statuses(&repo), ["dormant"]);

    let today = repo.forest("coppice")["suspects"][0]["archived"].take();
    let backdated = repo
        .read(ARCHIVE)
        .replace(today.as_str().unwrap(), "2020-11-30");
    repo.write(ARCHIVE, backdated);

    let suspect = &repo.forest("coppice")["suspects"][0];
    assert_eq!(suspect["status"], "due");
    assert_eq!(suspect["conditions"][0]["due"], "2021-02-28");
}

#[test]
fn only_a_reference_from_a_file_in_use_revives() {
    let repo = Repo::with_files(&[
        ("main.py", "print(1)\n"),
        ("export.py", "import ledger\n"),
        ("ledger.py", "rows = []\n"),
    ]);
    repo.run("steward deadwood --archive --path export.py --path ledger.py");
    assert_eq!(statuses(&repo), ["dormant", "dormant"]);

    repo.write("main.py", "import ledger\n");
    assert_eq!(statuses(&repo), ["dormant", "due"]);

    repo.run("steward forest coppice --promote ledger.py");
    assert_eq!(repo.state()["suspects"], json!(["export.py"]));
    assert!(repo.state()["last_coppice_run"].is_string());
    assert!(!repo.read(ARCHIVE).contains("## ledger.py"));
}

#[test]
fn a_pass_archives_its_suspects_once_and_deletes_nothing() {
    let verdict = "[[forest.verdict]]\npaths = ['a.txt']\nclass = 'suspect'\nreason = 'unsure'\n";
    let repo = Repo::with_files(&[("steward.toml", verdict), ("a.txt", ""), ("b.orig", "")]);

    repo.run("steward deadwood --archive");
    let archive = repo.read(ARCHIVE);
    assert!(archive.contains("\n## a.txt\n"), "{archive}");
    assert!(archive.contains("referenced again"), "{archive}");

    repo.run("steward deadwood --archive");
    assert_eq!(repo.read(ARCHIVE), archive);
    assert_eq!(repo.state()["suspects"], json!(["a.txt"]));
    assert_eq!(repo.state()["deadwood_proposed"], json!(["b.orig"]));
    assert!(repo.has("a.txt") && repo.has("b.orig"));
}

#[test]
fn a_suspect_written_as_an_object_is_reviewed_and_kept() {
    let repo = two_files();
    let described = json!({
        "name": "a.txt", "why_suspect": "idle", "revival_conditions": ["b.txt exists"],
    });
    let state = json!({ "suspects": [described, "lib/"] });
    repo.write(STATE, state.to_string());

    let review = repo.forest("coppice");
    assert_eq!(column(&review["suspects"], "status"), ["due"]);
    assert_eq!(review["unarchived"], json!(["a.txt", "lib/"]));

    repo.run("steward forest coppice --retire lib");
    assert_eq!(repo.state()["suspects"], json!([described]));
    assert_eq!(repo.state()["retired"], json!(["lib/"]));
}

#[test]
fn a_request_that_cannot_be_met_fails_and_changes_nothing() {
    let repo = two_files();
    repo.run("steward deadwood --archive --path a.txt");
    let is_a_pass = !repo.state()["last_deadwood_run"].is_null();
    assert!(!is_a_pass, "archiving one path counted as a pass");
    let before = [repo.read(STATE), repo.read(ARCHIVE)];

    repo.sh("steward forest coppice --promote a.txt --retire c.txt")
        .exits(2)
        .says("c.txt is not a suspect");
    repo.sh("steward forest coppice --reason idle")
        .exits(2)
        .says("--retire");
    repo.sh("steward deadwood --archive --path c.txt")
        .exits(2)
        .says("c.txt");
    repo.sh("steward deadwood --archive --path a.txt --revive-if 'c.txt exists'")
        .exits(2)
        .says("already");
    assert_eq!([repo.read(STATE), repo.read(ARCHIVE)], before);

    repo.run("steward forest coppice --retire a.txt");
    repo.sh("steward deadwood --archive --path a.txt")
        .exits(2)
        .says("already");
}
