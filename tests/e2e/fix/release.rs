//! These tests cover moving commits from the release branch to the work branch.

use super::fixture::{POLICY, WITH_TRAILER};
use crate::support::Repo;

/// Makes a repository that is on `master`, whose `dev` is at the same published commit.
fn with_branches(extra_policy: &str) -> Repo {
    let repo = Repo::with(&format!("{POLICY}[branch]\n{extra_policy}"));
    repo.run("git branch dev");
    repo.publish("origin dev");
    repo
}

fn commit_on_dev(repo: &Repo, path: &str, content: &str) {
    repo.run("git switch -q dev");
    repo.commit(path, content, "feat: on dev");
    repo.run("git switch -q master");
}

#[test]
fn the_commits_and_the_working_tree_go_to_the_work_branch() {
    let repo = with_branches("");
    repo.commit("direct.txt", "d\n", WITH_TRAILER);
    repo.run("echo staged > a.txt && git add a.txt && echo edited > a.txt");
    let before = repo.git_state();

    let command = repo.blocks("origin master", "branch/direct").commands();
    insta::assert_snapshot!(repo.sh(&command).snapshot());

    assert_eq!(repo.run("git branch --show-current"), "dev");
    assert_eq!(repo.id("master"), repo.id("origin/master"));
    assert_eq!(repo.run("git status --porcelain"), "MM a.txt");

    repo.fixes("--undo");
    assert_eq!(repo.git_state(), before);

    repo.fixes("");
    repo.passes("origin dev");
}

#[test]
fn a_work_branch_that_is_ahead_gets_a_merge_and_no_file_changes() {
    let repo = with_branches("");
    commit_on_dev(&repo, "dev.txt", "dev\n");
    let direct = repo.commit("direct.txt", "d\n", "feat: direct");

    repo.fixes("").says("`git switch dev`");

    assert!(repo.has("direct.txt") && !repo.has("dev.txt"));
    assert_eq!(repo.run("git status --porcelain"), "");
    assert_eq!(repo.id("dev^2"), direct);
    assert_eq!(repo.id("master"), repo.id("origin/master"));

    // Undoing after that switch must leave the files in step with dev.
    repo.run("git switch -q dev");
    repo.fixes("--undo");
    assert_eq!(repo.id("master"), direct);
    assert_eq!(repo.run("git status --porcelain"), "");

    repo.fixes("--branch master");
    assert!(repo.has("direct.txt") && repo.has("dev.txt"));
    repo.passes("origin dev");
}

#[test]
fn a_work_branch_in_another_worktree_gets_the_files_and_keeps_its_edits() {
    let repo = with_branches("");
    repo.run("git worktree add -q ../dev dev");
    let dev = repo.at("dev");
    dev.commit("dev.txt", "dev\n", "feat: on dev");
    dev.run("echo staged > a.txt && git add a.txt && echo edited > a.txt && touch b.txt");
    repo.write("b.txt", "changed\n");
    repo.commit("direct.txt", "d\n", "feat: direct");
    let before = dev.git_state();

    repo.fixes("");

    assert_eq!(dev.read("direct.txt"), "d\n");
    assert_eq!(dev.run("git status --porcelain"), "MM a.txt");

    repo.fixes("--undo");
    assert_eq!(dev.git_state(), before);

    repo.fixes("");
    dev.passes("origin dev");
}

#[test]
fn nothing_uncommitted_in_that_worktree_is_written_over() {
    let repo = with_branches("");
    repo.run("git worktree add -q ../dev dev");
    let dev = repo.at("dev");
    repo.write("a.txt", "changed\n");
    repo.commit("local.cfg", "theirs\n", "feat: direct");

    dev.write("a.txt", "mine\n");
    repo.refuses_fix("", "uncommitted version of a.txt");

    dev.run("git restore a.txt && echo local.cfg > .gitignore && echo mine > local.cfg");
    repo.refuses_fix("", "uncommitted version of local.cfg");
    assert_eq!(dev.read("local.cfg"), "mine\n");
}

#[test]
fn a_missing_work_branch_starts_from_the_remotes() {
    let repo = with_branches("");
    commit_on_dev(&repo, "dev.txt", "dev\n");
    repo.publish("origin dev");
    repo.run("git branch -D dev");
    repo.commit("direct.txt", "d\n", "feat: direct");
    let before = repo.git_state();

    repo.fixes("").says("dev was created");
    repo.fixes("--undo");
    assert_eq!(repo.git_state(), before);

    repo.fixes("");
    repo.passes("origin dev");
}

#[test]
fn a_conflict_with_the_work_branch_is_refused() {
    let repo = with_branches("");
    commit_on_dev(&repo, "a.txt", "dev\n");
    repo.commit("a.txt", "direct\n", "feat: direct");

    repo.refuses_fix("", "conflict with dev in a.txt");
}

#[test]
fn an_earlier_squash_is_no_conflict() {
    let repo = with_branches("squash = true\n");
    commit_on_dev(&repo, "a.txt", "first\n");
    repo.run("git merge -q --squash dev && git commit -qm 'merge: first dev->master'");
    repo.publish("origin master dev");
    commit_on_dev(&repo, "a.txt", "second\n");
    repo.commit("direct.txt", "d\n", "feat: direct");

    repo.fixes("");

    assert_eq!(repo.run("git show dev:a.txt dev:direct.txt"), "second\nd");
    repo.passes("origin dev");
}

#[test]
fn a_promotion_stays_on_the_release_branch_when_its_commits_are_repaired() {
    let repo = with_branches("");
    repo.run("git switch -q dev");
    repo.commit("dev.txt", "dev\n", WITH_TRAILER);
    repo.run("git switch -q master && git merge -q --no-ff -m 'merge: two dev->master' dev");

    repo.fixes("--dry-run");
    repo.fixes("");

    assert_eq!(repo.id("master^2"), repo.id("dev"));
    repo.passes("origin master dev");
}
