//! These tests show that a database that cannot be used is reported, is kept, and changes no verdict.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use super::fixture::DATABASE;
use crate::support::agent::assert_has_and_lacks;
use crate::support::{CONVENTIONAL, Repo};

fn repo_with_memory() -> Repo {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("steward memory add first");
    repo
}

fn database_bytes(repo: &Repo) -> Vec<u8> {
    fs::read(repo.path.join(DATABASE)).unwrap()
}

/// Asserts that `doctor` reports `problem`, and that pushes and a session's end go as usual.
#[track_caller]
fn assert_verdicts_are_unchanged(repo: &Repo, problem: &str) {
    repo.sh("steward doctor").exits(0).says(problem);

    repo.commit_all("sloppy");
    repo.blocks("origin master", "commit/format")
        .lacks("memory");

    repo.run("git commit -q --amend --allow-empty -m 'feat: fixed'");
    repo.passes("origin master");

    assert_eq!(repo.event("SessionEnd", json!({})), json!({}));
}

/// Replaces the database with `bytes`, and asserts that steward works on without touching it.
#[track_caller]
fn assert_is_reported_and_kept(repo: &Repo, bytes: &[u8], problem: &str) {
    repo.write(DATABASE, bytes);

    assert_verdicts_are_unchanged(repo, problem);
    repo.sh("steward memory add more").exits(2).says(problem);
    assert_has_and_lacks(
        &repo.readiness(),
        &["Branch: master", "Left out: the memory"],
        &[],
    );
    assert_eq!(repo.on_prompt("first"), "");

    assert!(database_bytes(repo) == bytes, "the database changed");
}

#[test]
fn a_file_that_is_no_database_is_reported_and_kept() {
    let repo = repo_with_memory();
    repo.sh("steward doctor").exits(0).lacks("memory.db");

    assert_is_reported_and_kept(&repo, &b"garbage".repeat(99), "is damaged");

    // SQLite itself would take an empty file for a new database.
    assert_is_reported_and_kept(&repo, b"", "is damaged");
}

#[test]
fn a_database_with_damaged_pages_is_reported_and_kept() {
    let repo = repo_with_memory();
    // The first page, of 4 KiB, is left whole, so that the file still opens.
    let mut bytes = database_bytes(&repo);
    bytes[4096..].fill(7);

    assert_is_reported_and_kept(&repo, &bytes, "is damaged");
}

#[test]
fn a_newer_stewards_database_is_reported_and_kept() {
    let repo = repo_with_memory();
    // SQLite's header keeps `user_version` in bytes 60 to 63.
    let mut bytes = database_bytes(&repo);
    bytes[63] = 9;

    assert_is_reported_and_kept(&repo, &bytes, "newer steward");
}

#[test]
fn a_locked_database_changes_no_verdict() {
    let repo = repo_with_memory();
    let other_writer = Connection::open(repo.path.join(DATABASE)).unwrap();
    other_writer.execute_batch("BEGIN EXCLUSIVE").unwrap();

    assert_verdicts_are_unchanged(&repo, "is locked");
}
