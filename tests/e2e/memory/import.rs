//! These tests import steward's own exports, and the databases of `MemStack`.

use rusqlite::Connection;

use super::fixture::{DATABASE, search};
use crate::support::{CONVENTIONAL, Repo, as_saved, tokens};

/// This database has rows of two projects, and one global row. `Origin` matches the name of the
/// test's remote. A test puts a token in place of `SECRET`.
const MEMSTACK_DATABASE: &str = "
    PRAGMA journal_mode = WAL;

    CREATE TABLE sessions (id INTEGER PRIMARY KEY, project, date, accomplished, files_changed,
        commits, decisions, problems, next_steps, duration, raw_markdown, created_at);
    CREATE TABLE insights (id INTEGER PRIMARY KEY, project, type, content, context, tags,
        created_at);
    CREATE TABLE plans (id INTEGER PRIMARY KEY, project, task_number, description, status,
        blocked_reason, updated_at);

    INSERT INTO sessions (project, date, accomplished, next_steps) VALUES
        ('Origin', '2026-03-01', 'the parser', 'use SECRET'),
        ('shop', '2026-03-02', 'the cart', NULL);
    INSERT INTO insights (type, content) VALUES ('decision', 'Prefer plain files');
    INSERT INTO plans (project, task_number, description, status) VALUES
        ('Origin', 1, 'Ship it', 'pending');
";

#[test]
fn an_export_is_imported_whole_and_only_once() {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("steward memory add --kind plan 'Étape one'");
    repo.run("steward memory add --kind lesson 'Lock first'");
    // An export also holds the record of each blocked push.
    repo.commit_all("sloppy");
    repo.blocks("origin master", "commit/format");
    let export = repo.run("steward memory export");

    let clone = repo.teammate("clone");
    clone.write("../export", &export);
    clone
        .sh("steward memory import ../export --dry-run")
        .says("+Étape one");
    assert!(!clone.has(DATABASE));

    for (how, bytes) in as_saved(&export) {
        clone.write("../export", bytes);
        clone
            .sh("rm -rf .git/steward && steward memory import ../export")
            .says("imported 2, and had 0");
        assert_eq!(clone.run("steward memory export"), export, "{how}");
    }

    clone
        .sh("steward memory import ../export")
        .says("imported 0, and had 2");
    assert_eq!(clone.run("steward memory export"), export);
}

#[test]
fn an_export_with_a_mistake_changes_nothing() {
    let repo = Repo::empty();
    repo.run("steward memory add first");
    let original = repo.run("steward memory export");

    let second_is_wrong =
        r#"{"entries": [{"kind": "note", "text": "new"}, {"kind": "x", "text": "y"}]}"#;
    for (export, problem) in [
        ("[]", "neither"),
        (r#"{"version": 2, "entries": []}"#, "newer steward"),
        (second_is_wrong, "entry 2"),
    ] {
        repo.write("../export", export);
        repo.sh("steward memory import ../export")
            .exits(2)
            .says("nothing was imported")
            .says(problem);
    }

    assert_eq!(repo.run("steward memory export"), original);
}

#[test]
fn a_memstack_database_gives_this_projects_entries() {
    let repo = Repo::empty();
    let statements = MEMSTACK_DATABASE.replace("SECRET", &tokens::github());
    let database = Connection::open(repo.path.join("old.db")).unwrap();
    database.execute_batch(&statements).unwrap();
    database.close().unwrap();

    repo.sh("steward memory import old.db --project nothing")
        .exits(2)
        .says("one of Origin and shop");

    repo.sh("steward memory import old.db")
        .exits(0)
        .says("imported 3")
        .says("left out shop");
    // Reading the database leaves no journal beside it.
    assert_eq!(repo.run("git status --short"), "?? old.db");

    repo.sh("steward memory search parser")
        .says("handoff")
        .says("2026-03-01")
        .says("Next: use [redacted]");
    assert_eq!(search(&repo, "--kind decision"), ["Prefer plain files"]);

    repo.sh("steward memory import old.db --project all")
        .says("imported 1, and had 3");
}
