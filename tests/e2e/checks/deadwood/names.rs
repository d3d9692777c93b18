//! These tests cover the signals that come from a file's name, place and content.

use super::scan::{age, scan};
use crate::support::{Repo, as_saved};

#[test]
fn names_copies_and_leftovers_are_signals() {
    let imports = "import feed, store_old, store, wire, wire_v2\n";
    let body = "first = compute(1)\nsecond = compute(2)\nthird = compute(3)\n";
    let repo = Repo::with_files(&[
        ("src/main.py", imports),
        ("src/feed.py", body),
        ("src/feed_old.py", body),
        ("src/intake.py", body),
        ("src/store.py", ""),
        ("src/store_old.py", ""),
        ("src/wire.py", ""),
        ("src/wire_v2.py", ""),
        ("src/feed.py.orig", ""),
        ("tests/fixtures/merge.orig", ""),
        ("=0.4.0", ""),
        ("old/a.py", ""),
        ("old/b.py", ""),
    ]);

    scan(&repo)
        .flags(&[
            "DEADWOOD =0.4.0",
            "SUSPECT old/",
            "SUSPECT old/a.py",
            "SUSPECT old/b.py",
            "DEADWOOD src/feed.py.orig",
            "SUSPECT src/feed_old.py",
            "SUSPECT src/intake.py",
        ])
        .explains("SUSPECT file src/intake.py", "100% the same as src/feed.py")
        .explains("PIONEER file src/store_old.py", "successor is src/store.py")
        .explains("PIONEER file src/wire.py", "successor is src/wire_v2.py");

    age(&repo, 10);
    scan(&repo).explains("DEADWOOD file src/feed_old.py", "its name says `old`");
}

#[test]
fn a_name_for_one_occasion_counts_once_the_file_has_settled() {
    let unused = [
        "AUTH_FIX_SUMMARY.md",
        "docs/login-progress.md",
        "lint-report.txt",
        "ops/deploy_fixed.sh",
        "ops/run.log",
    ];
    let named_in_readme = [
        "DB_FIX_SUMMARY.md",
        "size-report.txt",
        "ops/deploy_simple.sh",
        "ops/kept.log",
    ];
    let lasting = [
        "docs/progress-bars.md",
        "docs/reports/login-summary.md",
        "ops/deploy.sh",
        "ops/start_simple.sh",
        "ops/debug_login.sh",
        "tests/fixtures/run.log",
        "tests/test_login.py",
    ];
    let repo = Repo::with_files(&[("README.md", &named_in_readme.join(" "))]);
    repo.write_empty(&unused);
    repo.write_empty(&named_in_readme);
    repo.write_empty(&lasting);
    repo.commit_all("feat: more");
    scan(&repo).flags(&[]);

    age(&repo, 10);

    let expected = unused.map(|path| format!("SUSPECT {path}"));
    scan(&repo)
        .flags(&expected.each_ref().map(String::as_str))
        .explains("SUSPECT script ops/deploy_fixed.sh", "deploy.sh is beside");
}

#[test]
fn caches_and_numbered_backups_are_leftovers_and_a_backup_job_is_not() {
    let repo = Repo::with_files(&[
        ("README.md", "![](.playwright-mcp/shown.png)"),
        ("backups/nightly.sh", ""),
    ]);

    repo.write_empty(&[
        ".playwright-mcp/page.png",
        ".playwright-mcp/shown.png",
        "scripts/backup/nightly.sh",
        "src/db.backup.sql",
        "src/feed.py.backup",
        "src/feed.py.bak.2",
        "tests/fixtures/htmlcov/a.html",
        "tsconfig.tsbuildinfo",
    ]);

    scan(&repo).flags(&[
        "DEADWOOD .playwright-mcp/page.png",
        "SUSPECT backups/nightly.sh",
        "DEADWOOD src/feed.py.backup",
        "DEADWOOD src/feed.py.bak.2",
        "DEADWOOD tsconfig.tsbuildinfo",
    ]);
}

#[test]
fn a_tracked_file_that_is_ignored_is_suspect_unless_it_is_named_or_let_back_in() {
    let repo = Repo::with_files(&[
        ("README.md", "out/b.csv"),
        ("out/a.csv", ""),
        ("out/b.csv", ""),
        ("out/c.csv", ""),
    ]);
    scan(&repo).flags(&[]);

    repo.commit(".gitignore", "out/*\n!out/c.csv\n", "chore: ignore");

    scan(&repo)
        .flags(&["SUSPECT out/a.csv"])
        .explains("SUSPECT file out/a.csv", "a .gitignore excludes it");
}

#[test]
fn the_records_keep_nothing_in_use_and_a_page_does_however_it_is_saved() {
    let repo = Repo::with_files(&[
        ("src/a_old.py", ""),
        ("src/b_old.py", ""),
        ("forestry-state.json", r#"{"suspects": ["src/a_old.py"]}"#),
        ("docs/SUSPECT_ARCHIVE.md", "## Archive\n\n## src/a_old.py\n"),
        ("CHANGELOG.md", "Added src/b_old.py"),
    ]);

    // Each way of saving gets a folder, with a page that names the file beside it.
    for (index, (_, page)) in as_saved("Run feed_old.sh\n").into_iter().enumerate() {
        repo.write(&format!("kit{index}/usage.md"), page);
        repo.write(&format!("kit{index}/feed_old.sh"), "");
    }

    scan(&repo).flags(&[
        "SUSPECT src/",
        "SUSPECT src/a_old.py",
        "SUSPECT src/b_old.py",
    ]);
}
