//! These tests cover the policy that `init` drafts. How it chooses formats and builds has unit tests
//! in `src/setup/init`.

use crate::support::agent::assert_has_and_lacks;
use crate::support::{Repo, tokens};

/// Makes a repository whose root commit is followed by `subjects`, and runs `init` in it.
fn init_after(subjects: &[&str]) -> Repo {
    let repo = Repo::empty();
    for subject in ["Initial commit"].iter().chain(subjects) {
        repo.commit_all(subject);
        repo.backdate();
    }

    repo.run("steward init");
    repo
}

#[test]
fn the_next_push_is_checked_and_earlier_commits_are_not_blamed() {
    let repo = Repo::empty();
    repo.write("Makefile", "build:\n\ttest ! -e broken\n");
    repo.commit_all("Made before steward\n\nSigned-off-by: A");

    repo.sh("steward init")
        .exits(0)
        .says("`make build`")
        .says("Co-Authored-By: forbidden");
    let both_formats = r#"formats = ["conventional", "bracketed"]"#;
    assert_has_and_lacks(&repo.read("steward.toml"), &[both_formats], &[]);

    repo.run("git commit -q --allow-empty -m 'Made after'");
    repo.blocks("origin master", "commit/format")
        .says_times("error commit/format", 1)
        .says("Made after");

    repo.run("git commit -q --allow-empty --amend -m '[Shop] Made after'");
    repo.passes("origin master").says("build");

    let co_authored = "feat: x\n\nCo-Authored-By: A <a@example.invalid>";
    repo.commit("broken", tokens::github(), co_authored);
    repo.blocks("origin master", "build/failed")
        .says("secrets/github")
        .says("commit/trailer");
}

#[test]
fn the_format_and_the_types_come_from_history() {
    let repo = init_after(&[
        "feat: a", "fix: b", "docs: c", "ci: c", "deps: d", "deps: e", "oops: f",
    ]);

    assert_has_and_lacks(
        &repo.read("steward.toml"),
        &[r#"formats = ["conventional"]"#, r#""revert", "deps"]"#],
        &[],
    );
}

#[test]
fn a_history_of_areas_accepts_any_area() {
    let repo = init_after(&["cli: a", "core/io: b", "walk: c", "cli: d", "doc: e"]);

    repo.commit_all("printer: f");
    repo.passes("origin master");

    repo.commit_all("Whatever");
    repo.blocks("origin master", "commit/format");
}

#[test]
fn a_trailer_in_use_is_not_forbidden_and_bots_are_listed() {
    let repo = Repo::empty();
    repo.commit_all("feat: a\n\nCo-authored-by: A <a@example.invalid>");
    repo.run(
        "git commit -q --allow-empty --author='updater[bot] <bot@example.invalid>' -m 'Bump a'",
    );
    repo.backdate();

    repo.sh("steward init")
        .exits(0)
        .says("Co-Authored-By: allowed");

    assert_has_and_lacks(
        &repo.read("steward.toml"),
        &[r#"bots = ["updater[bot]"]"#],
        &["forbid-trailers"],
    );
}

#[test]
fn the_python_build_finds_a_syntax_error_and_leaves_no_file() {
    let repo = Repo::empty();
    repo.commit("pyproject.toml", "", "feat: project");
    repo.backdate();
    repo.run("steward init");

    repo.commit("shop/a b.py", "def broken(:\n", "feat: a");
    repo.blocks("origin master", "build/failed")
        .says("SyntaxError");

    repo.commit("shop/a b.py", "def fixed(): pass\n", "fix: a");
    repo.passes("origin master");
    assert_eq!(repo.run("git status --porcelain"), "");
}

#[test]
fn a_dry_run_writes_nothing() {
    let repo = Repo::empty();
    let original = repo.snapshot();

    repo.sh("steward init --dry-run")
        .exits(0)
        .says("+++ b/steward.toml")
        .lacks("\n+run = ");

    assert!(repo.snapshot() == original);
}

#[test]
fn an_existing_policy_is_kept_and_the_hooks_are_still_installed() {
    let repo = Repo::empty();
    repo.write("steward.toml", "# Mine.\n");

    repo.sh("steward init")
        .exits(0)
        .says("kept the steward.toml");

    assert_eq!(repo.read("steward.toml"), "# Mine.\n");
    assert!(repo.has(".git/hooks/pre-push"));
}
