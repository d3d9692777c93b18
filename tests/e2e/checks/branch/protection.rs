//! These tests cover rewriting or deleting a protected branch, and dropping its policy.

use super::fixture::{
    AMEND, DELETE, DIRECT, RESET_MASTER, REWRITE, assert_fix_leads_to_promotion, on_dev, on_master,
};

#[test]
fn a_topic_may_be_rewritten_but_the_work_branch_may_not() {
    let repo = on_dev("");
    repo.run(&format!("echo x > x.txt && {AMEND}"));
    repo.publish("origin dev:refs/heads/topic");

    repo.passes("-f origin dev~1:topic");
    let blocked = repo.blocks("-f origin dev", REWRITE);

    repo.run(&blocked.commands());
    repo.passes("origin dev");
}

#[test]
fn the_release_branch_may_not_be_rewritten() {
    let repo = on_master("");
    repo.run(&format!("echo y > y.txt && {AMEND}"));

    let blocked = repo.blocks("-f origin master", REWRITE);

    assert_fix_leads_to_promotion(&repo, &blocked.commands(), "y.txt");
}

#[test]
fn forcing_over_a_teammates_unfetched_commit_is_a_rewrite() {
    let repo = on_dev("");
    let teammate = repo.teammate("teammate");
    teammate.run("git switch -q dev");
    teammate.commit("t.txt", "t\n", "feat: t");
    teammate.publish("");
    repo.commit("x.txt", "x\n", "feat: x");

    let blocked = repo.blocks("-f origin dev", REWRITE);
    repo.run(&blocked.commands());

    repo.passes("origin dev");
    assert!(repo.has("t.txt") && repo.has("x.txt"));
}

#[test]
fn neither_branch_may_be_deleted() {
    let repo = on_master("");
    repo.publish("origin master:refs/heads/old");

    repo.blocks("origin :master", DELETE);

    let prune = "--prune origin 'refs/heads/*:refs/heads/*'";
    repo.run("git branch -qD dev && rm steward.toml");
    let blocked = repo.blocks(prune, DELETE);
    repo.run(&blocked.commands());
    repo.passes(prune).says("deleting old");
}

#[test]
fn one_commit_cannot_both_break_the_policy_and_drop_it() {
    let repo = on_master("");

    for policy in [
        "",
        "[branch]\nrelease = \"other\"\n",
        "[branch]\n[severity]\nbranch = \"off\"\n",
        "[branch]\n[[allow]]\ncode = \"branch\"\nreason = \"r\"\n",
    ] {
        repo.run(RESET_MASTER);
        repo.commit("steward.toml", policy, "chore: drop");

        repo.blocks("origin master", DIRECT);
    }
}

#[test]
fn the_old_policy_holds_even_if_it_has_keys_from_a_newer_steward() {
    let repo = on_master("");
    repo.commit(
        "steward.toml",
        "[branch]\nnewer-key = 1\n[unknown]\na = 1\n",
        "chore: upgrade",
    );
    repo.publish("origin master");

    repo.commit("steward.toml", "", "chore: drop");

    repo.blocks("origin master", DIRECT);
}
