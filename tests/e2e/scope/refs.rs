//! These tests cover pushes of several refs, deletions, tags and notes.

use super::GITHUB;
use crate::support::{CONVENTIONAL, Repo, tokens};

#[test]
fn every_ref_is_checked_in_either_order_and_a_shared_commit_once() {
    let repo = Repo::new();
    repo.run("git switch -qc x");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.run("git switch -qc y master");
    repo.commit("y.txt", tokens::github(), "feat: y");
    repo.run("git branch z && git switch -q master");

    repo.blocks("origin x y", GITHUB).says("on y");
    repo.blocks("origin y x", GITHUB).says("on y");
    repo.blocks("origin x y z", GITHUB).says_times(GITHUB, 1);
    repo.passes("origin x");
}

#[test]
fn a_deletion_is_not_built_and_does_not_hide_the_other_refs() {
    let repo = Repo::with("[[build]]\nrun = \"echo ran >> $HOME/builds\"\n");
    repo.publish("origin master:refs/heads/old master:refs/heads/older");

    repo.passes("origin :older").says("deleting older");
    repo.passes("origin :refs/heads/nope");
    assert!(!repo.has("../home/builds"));

    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.blocks("origin :old master", GITHUB);
}

#[test]
fn a_tag_is_checked_with_whatever_it_names() {
    let repo = Repo::new();
    let token = tokens::github();
    let blob = repo.run(&format!("echo {token} | git hash-object -w --stdin"));
    let tree = repo.run(&format!("printf '100644 blob {blob}\\tf\\n' | git mktree"));
    let commit = repo.run(&format!("git commit-tree -p HEAD -m 'feat: loose' {tree}"));

    for make_tag in [
        format!("git tag -a t -m 'release {token}'"),
        format!("git tag t {commit}"),
        format!("git tag t {blob}"),
        format!("git tag -a t -m clean {tree}"),
        format!("git tag -a inner -m {token} && git tag -a t -m clean inner && git tag -d inner"),
    ] {
        repo.run(&make_tag);
        repo.blocks("--tags", GITHUB).lacks(&token);
        repo.run("git tag -d t");
    }

    repo.run(
        "git tag -a v1 -m clean &&
         git tag blob $(echo clean | git hash-object -w --stdin) &&
         git tag tree HEAD^{tree}",
    );
    repo.passes("--tags").says("0 commits to 3 refs");
}

#[test]
fn a_commit_that_only_a_tag_published_is_not_reported_again() {
    let repo = Repo::new();
    // After this push steward trusts the tracking refs, and no tracking ref holds a tag.
    repo.passes("origin master:refs/heads/first");

    repo.run("git switch -qc x");
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.run("git tag v2");
    repo.publish("origin v2");

    repo.passes("origin x");
}

#[test]
fn notes_are_searched_only_for_secrets_and_private_files() {
    let repo = Repo::with(CONVENTIONAL);

    repo.run("git notes add -m 'a plain note'");
    repo.passes("origin refs/notes/commits")
        .says("(secrets, files)");

    repo.run(&format!("git notes append -m {}", tokens::github()));
    repo.blocks("origin refs/notes/commits", GITHUB);
}
