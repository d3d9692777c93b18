//! These tests cover how steward finds out which commits the destination has.

use super::GITHUB;
use crate::support::{Repo, tokens};

/// This pushes the commits of `x` under a name that the destination does not have.
const X_UNDER_A_NEW_NAME: &str = "origin x:refs/heads/y";

/// Makes a repository whose branch `x` holds a secret and is on `origin`.
///
/// Steward has compared the tracking refs with `origin`, and so trusts them. The sandbox also has
/// an empty `public.git`.
fn with_published_secret(config: &str) -> Repo {
    let repo = Repo::with(config);
    repo.run("git init -q --bare ../public.git && git switch -qc x");
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.publish("origin x");

    repo.passes("origin x:refs/heads/copy");
    repo.publish("origin :copy");
    repo
}

/// Removes the branch `x` and its commits from `origin`, which leaves its tracking ref stale.
fn delete_on_server(repo: &Repo) {
    repo.at("origin.git")
        .run("git update-ref -d refs/heads/x && git prune");
}

#[test]
fn a_remote_whose_url_changed_is_asked_what_it_has() {
    let repo = with_published_secret("");
    repo.run("git remote set-url origin ../public.git");

    repo.blocks(X_UNDER_A_NEW_NAME, GITHUB);
    repo.passes("origin master");
    repo.blocks(X_UNDER_A_NEW_NAME, GITHUB);
}

#[test]
fn a_remote_whose_url_changed_before_the_install_is_asked_too() {
    let repo = with_published_secret("");
    repo.run("steward uninstall && git remote set-url origin ../public.git && steward install");

    repo.blocks(X_UNDER_A_NEW_NAME, GITHUB);
}

#[test]
fn the_tracking_refs_do_not_count_for_a_separate_push_url() {
    let repo = with_published_secret("");
    repo.run("git remote set-url --push origin ../public.git");

    repo.passes("origin master");
    repo.blocks(X_UNDER_A_NEW_NAME, GITHUB);
}

#[test]
fn a_remote_can_be_named_by_path_or_url() {
    let repo = with_published_secret("");

    repo.blocks("../public.git x", GITHUB);
    repo.passes("../origin.git x:refs/heads/y");
    repo.passes("\"file://$PWD/../origin.git\" x:refs/heads/z");
}

#[test]
fn a_leak_that_was_deleted_on_the_server_is_not_sent_again_under_any_name() {
    let repo = with_published_secret("");
    repo.passes(&format!("--dry-run {X_UNDER_A_NEW_NAME}"));

    delete_on_server(&repo);

    repo.blocks(X_UNDER_A_NEW_NAME, GITHUB);
    repo.blocks("origin x", GITHUB);
}

#[test]
fn a_leak_is_checked_again_if_the_server_rewrote_it_and_not_if_the_server_only_moved_on() {
    let repo = with_published_secret("");
    repo.commit("more.txt", "more\n", "feat: more");
    let other = repo.teammate("other");
    let objects = repo.run("git count-objects");

    other.run("git switch -q x");
    other.commit("theirs.txt", "theirs\n", "feat: theirs");
    other.publish("origin x");
    repo.passes(&format!("--dry-run {X_UNDER_A_NEW_NAME}"));

    other.run("git reset -q --hard origin/master");
    other.commit("x.txt", "purged\n", "feat: x");
    other.publish("--force origin x");
    repo.blocks(X_UNDER_A_NEW_NAME, GITHUB);
    repo.blocks("--force origin x", GITHUB);

    assert_eq!(repo.run("git count-objects"), objects);
}

#[test]
fn a_private_file_that_was_deleted_on_the_server_is_not_sent_again() {
    let repo = Repo::new();
    repo.passes("origin master:refs/heads/compared");
    repo.run("git switch -qc x");
    repo.commit(".env", "A=1\n", "feat: settings");
    repo.publish("origin x");
    repo.passes(&format!("--dry-run {X_UNDER_A_NEW_NAME}"));

    delete_on_server(&repo);

    repo.blocks(X_UNDER_A_NEW_NAME, "files/private");
}

#[test]
fn an_allowed_secret_costs_no_second_connection() {
    let repo = with_published_secret(
        "[[allow]]\ncode = 'secrets'\npaths = ['x.txt']\nreason = 'made up'\n",
    );

    repo.sh(&format!("STEWARD_LOG=info git push {X_UNDER_A_NEW_NAME}"))
        .exits(0)
        .lacks("ls-remote");
}

#[test]
fn with_ask_remote_every_new_branch_costs_a_second_connection() {
    let repo = with_published_secret("[push]\nask-remote = true\n");

    repo.sh("STEWARD_LOG=info git push origin master:refs/heads/y")
        .exits(0)
        .says("ls-remote");
}

#[test]
fn a_usual_push_starts_no_git_and_opens_no_second_connection() {
    let repo = with_published_secret("");
    repo.run("git switch -qc y master");

    for content in ["a new branch", "one more commit"] {
        repo.commit("y.txt", content, "feat: y");

        repo.sh("STEWARD_LOG=info git push origin y")
            .exits(0)
            .says("steward: ok")
            .lacks("ran `git");
    }
}

#[test]
fn a_password_in_the_url_is_not_shown_logged_or_stored() {
    let repo = Repo::new();
    let head = repo.commit("c.txt", "c\n", "feat: c");
    let ref_line = format!("refs/heads/x {head} refs/heads/x {}", "0".repeat(40));
    let password = tokens::make("{an:20}");
    let url = format!("file://user:{password}@/nowhere");

    repo.sh(&format!(
        "echo {ref_line} | STEWARD_LOG=debug steward hook pre-push origin {url}"
    ))
    .exits(0)
    .says("did not say what it has")
    .lacks(&password);

    repo.sh(&format!("grep -r {password} .git/steward"))
        .exits(1);
}
