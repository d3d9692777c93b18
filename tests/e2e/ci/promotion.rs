//! These tests cover the comment on a pull request that brings the work branch to the release branch.

use crate::support::github::{MAINTAINER, MockGitHub};
use crate::support::tokens;

const GREEN_MARK: &str = "✅";

/// Starts with `settings` in `[branch]`, and with `dev` checked out.
fn on_dev(settings: &str) -> MockGitHub {
    let github = MockGitHub::new(&format!("[branch]\nhotfix = [\"hotfix/*\"]\n{settings}\n"));
    github.repo.run("git switch -qc dev");
    github
}

/// Pushes `dev`, and returns the comment on its promotion, which must pass.
#[track_caller]
fn promote(github: &MockGitHub, flags: &str) -> String {
    github.repo.publish("origin dev");
    github.open_pull_request("master");
    github.ci(flags).exits(0);
    github.comment_for_snapshot()
}

#[test]
fn a_promotion_says_what_ships() {
    let github = on_dev("");
    let repo = &github.repo;
    repo.skill("skills/triage");
    repo.skill("skills/review");
    repo.commit("package.json", r#"{ "version": "1.2.0" }"#, "feat: start");
    repo.run("git push -q origin dev dev:master");

    repo.skill("skills/release");
    repo.commit_all("feat: release");
    repo.run("git rm -qr skills/triage && git commit -qm 'feat!: drop triage'");
    repo.commit("a.txt", "fixed\n", "fix(a): correct it");
    repo.commit("package.json", r#"{ "version": "2.0.0" }"#, "Bump");
    let head = repo.run("git rev-parse HEAD");
    github.api().add_review(MAINTAINER, "APPROVED", &head);
    github.api().add_review("passer-by", "APPROVED", &head);

    insta::assert_snapshot!(promote(&github, ""));

    repo.commit("a.txt", "later\n", "fix: later");
    assert!(promote(&github, "").contains("approved an earlier commit"));
}

#[test]
fn a_secret_on_the_work_branch_leads_the_comment_and_is_in_the_log() {
    let github = on_dev("");
    let secret = tokens::github();
    github.repo.commit("client.txt", &secret, "feat: a client");

    insta::assert_snapshot!(promote(&github, ""));

    github
        .rerun_ci("")
        .says("::warning title=steward::this carries 1 secret to master")
        .lacks(&secret);
    assert!(!github.step_summary().contains(&secret));
}

#[test]
fn a_secret_that_was_taken_out_again_or_is_in_a_message_is_carried_too() {
    let github = on_dev("");
    let repo = &github.repo;
    repo.commit("client.txt", tokens::github(), "feat: a client");
    repo.run("git rm -q client.txt && git commit -qm 'fix: no client'");
    repo.commit("a.txt", "x\n", &format!("feat!: use {}", tokens::github()));

    let comment = promote(&github, "");

    for part in ["carries 2 secrets", "client.txt:1", "the history keeps it"] {
        assert!(comment.contains(part), "{part} in {comment}");
    }
    assert!(
        !comment.contains(GREEN_MARK) && !comment.contains("ghp"),
        "{comment}"
    );
}

#[test]
fn an_allowance_does_not_hide_a_secret_from_the_reviewer() {
    let github = on_dev("");
    let line = format!("{} # steward:allow\n", tokens::github());
    github.repo.commit("client.txt", line, "feat: a client");

    let comment = promote(&github, "");

    assert!(comment.contains("An allowance accepts it"), "{comment}");
    assert!(!comment.contains(GREEN_MARK), "{comment}");
}

#[test]
fn a_promotion_that_was_not_searched_is_not_green() {
    let github = on_dev("");
    github
        .repo
        .commit("client.txt", tokens::github(), "feat: a client");

    let skipped = promote(&github, "--skip secrets");
    let policy = github.repo.read("steward.toml") + "[severity]\nsecrets = \"off\"\n";
    github.repo.commit("steward.toml", policy, "chore: no scan");
    let turned_off = promote(&github, "");

    for comment in [skipped, turned_off] {
        assert!(comment.contains("not fully searched"), "{comment}");
        assert!(!comment.contains(GREEN_MARK), "{comment}");
    }
}

#[test]
fn what_an_earlier_promotion_shipped_is_not_told_again() {
    for (settings, merge) in [("", "--no-ff --no-commit"), ("squash = true", "--squash")] {
        let github = on_dev(settings);
        let repo = &github.repo;
        repo.commit("client.txt", tokens::github(), "feat: a client");
        repo.run(&format!(
            "git switch -q master && git merge -q {merge} dev && git commit -qm Release &&
             git push -q origin master && git switch -q dev"
        ));
        repo.commit("a.txt", "later\n", "fix: later");

        let comment = promote(&github, "");

        assert!(comment.contains(GREEN_MARK), "{comment}");
        assert!(comment.contains("**Commits**: 1 (1 fix)"), "{comment}");
    }
}

#[test]
fn a_hotfix_that_was_cut_from_the_work_branch_carries_its_secret() {
    let github = on_dev("");
    let repo = &github.repo;
    repo.commit("client.txt", tokens::github(), "feat: a client");
    repo.run("git push -q origin dev && git switch -qc hotfix/a");
    repo.commit("a.txt", "fixed\n", "fix: a");
    github.open_pull_request("master");

    github.ci("");

    assert!(github.comment().contains("carries 1 secret to master"));
}
