//! These tests hold commit messages to `[commit]`, through real pushes.
//!
//! The forms of a subject, and the suggestions, have unit tests in `src/checks/commit`.

use crate::support::{CONVENTIONAL, Repo, tokens};

const FORMAT: &str = "error commit/format";

/// Asserts that a new commit with `message` is blocked with `code`, and then drops the commit.
#[track_caller]
fn assert_blocked(repo: &Repo, message: &str, code: &str) {
    repo.commit_all(message);
    repo.blocks("", code);
    repo.run("git reset -q --hard origin/master");
}

/// Asserts that new commits with these messages are pushed without a warning.
#[track_caller]
fn assert_pushed(repo: &Repo, messages: &[&str]) {
    for message in messages {
        repo.commit_all(message);
    }
    repo.passes("").lacks("warning");
}

#[test]
fn a_subject_must_have_one_of_the_listed_forms() {
    let repo = Repo::with(CONVENTIONAL);

    assert_blocked(&repo, "Add it", FORMAT);
    assert_blocked(&repo, "Merge stuff", FORMAT);
    assert_pushed(&repo, &["fix(a/b, c)!: x", "\u{feff}docs: x\n\nBody"]);
}

#[test]
fn a_pattern_of_ones_own_replaces_the_usual_forms() {
    let repo = Repo::with("[commit]\npattern = '^[A-Z]+-\\d+ '\n");

    assert_blocked(&repo, "feat: x", FORMAT);
    assert_pushed(&repo, &["SHOP-12 Add it"]);
}

#[test]
fn the_suggested_subject_is_one_that_passes() {
    let repo = Repo::with("[commit]\nmax-subject = 30\n");
    repo.commit_all("[Shop]Tidy up all of the many small things");

    insta::assert_snapshot!(repo.blocks("", FORMAT).snapshot());

    repo.run("git commit -q --amend --allow-empty -m '[origin] Tidy up all of the'");
    repo.passes("");
}

#[test]
fn gits_own_reverts_and_real_merges_pass() {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("git revert --no-edit HEAD && git revert --no-edit HEAD && git switch -qc x master~2");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.run("git switch -q master && git merge -q -m 'Merge 1 into 2' x");

    repo.passes("").says("4 commits");
}

#[test]
fn an_unfinished_commit_warns_on_a_topic_and_blocks_when_master_gains_it() {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("git switch -qc topic");
    repo.commit("b.txt", "bb\n", "fixup! feat: b");

    repo.blocks("origin topic topic:master", "error commit/unfinished")
        .lacks("warning");
    repo.passes("origin topic")
        .says("warning commit/unfinished")
        .lacks("commit/format");
    repo.blocks("origin topic:master", "error commit/unfinished");
}

#[test]
fn a_forbidden_trailer_blocks_and_another_does_not() {
    let repo = Repo::with("[commit]\nforbid-trailers = [\"Co-Authored-By\"]\n");

    let message = "fix: a\r\n\r\nCo-authored-by: A <a@example.invalid>\r\n";
    assert_blocked(&repo, message, "error commit/trailer");
    assert_pushed(&repo, &["fix: a\r\n\r\nSigned-off-by: A\r\n"]);
}

#[test]
fn length_is_in_characters_without_githubs_number() {
    let repo = Repo::with("[commit]\nmax-subject = 72\n");
    let longest = format!("fix: {}", "x".repeat(67));

    assert_blocked(&repo, &format!("{longest}x"), "error commit/length");
    assert_pushed(
        &repo,
        &[
            &format!("fix: {}", "ж".repeat(40)),
            &format!("{longest} (#12)"),
            &format!("{longest}\r\n"),
        ],
    );
}

#[test]
fn a_bot_skips_the_format_and_never_the_scan() {
    let repo = Repo::with(&format!("bots = [\"updater[bot]\"]\n{CONVENTIONAL}"));
    repo.run("git config user.name 'updater[bot]'");

    assert_blocked(&repo, &tokens::github(), "error secrets/github");
    assert_pushed(&repo, &[&"Bump ".repeat(22)]);
}

#[test]
fn since_exempts_by_author_date_and_never_a_secret() {
    let repo = Repo::with("[commit]\nsince = 2020-06-01T12:00:00Z\n");
    let commit = |date: &str, message: &str| {
        repo.run(&format!(
            "git commit -q --allow-empty --date={date} -m {message}"
        ))
    };

    commit("2020-06-01T12:00:00Z", "Old");
    repo.passes("");

    commit("2020-06-01T12:00:01Z", "New");
    repo.blocks("", FORMAT);

    commit("2019-01-01T00:00:00Z", &tokens::github());
    repo.blocks("", "error secrets/github")
        .says_times(FORMAT, 1);
}
