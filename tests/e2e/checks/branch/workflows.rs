//! These tests cover the policies for trunk-based work and git-flow, and a release bot's commits.

use super::fixture::{DELETE, DIRECT, MERGE_MESSAGE, RESET_MASTER, REWRITE, on_master};
use crate::support::Repo;

const GIT_FLOW: &str = "hotfix = [\"release/**\", \"hotfix/**\"]\nmerge-message = false\n";

/// Returns the commands that merge a new `branch` into `master` with git's subject, and delete it.
fn finish(branch: &str) -> String {
    format!(
        "git switch -qc {branch} dev && git commit -q --allow-empty -m 'chore: prepare' &&
         git switch -q master && git merge -q --no-ff --no-edit {branch} && git branch -qd {branch}"
    )
}

#[test]
fn a_trunk_takes_any_commit_but_is_never_rewritten_or_deleted() {
    let repo = Repo::with("[branch]\ntrunk = \"master\"\n");
    repo.commit_all("Straight onto the trunk");
    repo.passes("origin master master:topic");

    repo.run("git commit -q --amend --allow-empty -m Reworded");
    repo.blocks("--force origin master", REWRITE)
        .says("git rebase");
    repo.blocks("origin :master", DELETE);
    repo.passes("--force origin master:topic");
    repo.passes("origin :topic");

    repo.sh("steward promote -m text")
        .exits(2)
        .says("steward init --branch-policy");
}

#[test]
fn git_flow_merges_releases_and_hotfixes_with_gits_own_subjects() {
    let repo = on_master(GIT_FLOW);

    repo.run(&finish("feature/cart"));
    repo.blocks("origin master", DIRECT);
    repo.run(RESET_MASTER);

    repo.run(&finish("release/1.0"));
    repo.run(&finish("hotfix/1.0.1"));
    repo.passes("origin master");
}

#[test]
fn gits_own_subject_needs_merge_message_to_be_off() {
    let merge = "git merge -q --no-ff --no-edit dev";

    let strict = on_master("");
    strict.run(merge);
    strict.blocks("origin master", MERGE_MESSAGE);

    let free = on_master("merge-message = false\n");
    free.run(merge);
    free.passes("origin master");
}

#[test]
fn where_reviews_are_required_a_bot_needs_one_for_anything_but_a_release() {
    let repo = on_master("review = true\n");
    let listed = format!("bots = [\"*[bot]\"]\n{}", repo.read("steward.toml"));
    repo.commit("steward.toml", listed, "chore: list the bots");
    repo.publish("origin master");
    let by_bot = "git commit -q --allow-empty --author 'shipper[bot] <bot@example.invalid>' -m";

    repo.run(&format!("{by_bot} 'chore(release): 1.0.1 [skip ci]'"));
    repo.passes("origin master");

    repo.run(&format!("{by_bot} 'feat: new billing'"));
    repo.blocks("origin master", "branch/unreviewed");
}

#[test]
fn a_listed_bot_may_commit_to_the_release_branch_but_cannot_list_itself() {
    let repo = on_master("");
    let by_bot =
        "git commit -qam 1.0.1 --allow-empty --author 'shipper[bot] <bot@example.invalid>'";
    repo.run(by_bot);
    repo.blocks("origin master", DIRECT);
    repo.run(RESET_MASTER);

    let listed = format!("bots = [\"*[bot]\"]\n{}", repo.read("steward.toml"));
    repo.write("steward.toml", listed);
    repo.run(by_bot);
    repo.blocks("origin master", DIRECT);
    repo.publish("origin master");

    repo.run(by_bot);
    repo.passes("origin master");
    repo.commit_all("fix: by a person");
    repo.blocks("origin master", DIRECT);
}
