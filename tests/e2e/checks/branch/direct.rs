//! These tests cover which pushes to the release branch count as direct commits.

use super::fixture::{
    DIRECT, FAST_FORWARD, MERGE, RESET_MASTER, assert_fix_leads_to_promotion, on_dev, on_master,
    with_policy,
};
use crate::support::Repo;

#[test]
fn a_fast_forward_or_a_well_named_merge_passes() {
    let repo = on_dev("");

    for promotion in [FAST_FORWARD, MERGE] {
        repo.run(&format!("{RESET_MASTER} && {promotion}"));

        repo.check("").exits(0);
        repo.passes("--dry-run origin master").says("branch");
    }
}

#[test]
fn the_work_branch_may_be_remote_local_or_in_the_same_push() {
    let repo = on_master("");

    repo.run("git branch -qD dev");
    repo.passes("origin origin/dev:master");

    repo.run("git switch -q dev");
    repo.commit("c.txt", "c\n", "feat: local only");
    repo.passes("origin dev:master");

    repo.run("git switch -q --detach");
    repo.commit("d.txt", "d\n", "feat: detached");
    repo.blocks("origin HEAD:master", DIRECT);
    repo.passes("origin HEAD:master HEAD:dev");
}

#[test]
fn a_forks_branch_of_the_same_name_is_not_the_work_branch() {
    let repo = on_dev("");
    repo.run(
        "git init -q --bare ../fork.git && git remote add fork ../fork.git && git switch -qc topic",
    );
    repo.commit("x.txt", "x\n", "feat: x");

    repo.passes("fork topic:refs/heads/dev");
    repo.blocks("origin topic:master", DIRECT);
}

#[test]
fn the_destination_of_a_push_counts_and_not_what_is_checked_out() {
    let repo = on_master("");
    repo.run("git switch -qc x");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.run("git switch -q master");

    repo.passes("origin x x:refs/heads/fix/master-docs x:refs/tags/master-1");
    let blocked = repo.blocks("origin x:master", DIRECT).says("0 commits");

    assert_fix_leads_to_promotion(&repo, &blocked.commands(), "x.txt");
}

#[test]
fn a_commit_on_the_release_branch_fails_a_check_and_is_blocked() {
    let repo = on_master("");
    repo.commit("x.txt", "x\n", "fix: x");

    repo.check("").finds(&[DIRECT]);
    repo.check("origin/master..master").finds(&[DIRECT]);
    let blocked = repo.blocks("origin master", DIRECT);

    assert_fix_leads_to_promotion(&repo, &blocked.commands(), "x.txt");
}

#[test]
fn a_commit_on_the_release_branch_gets_a_warning_whose_commands_move_it() {
    let repo = with_policy("");
    repo.run("steward install && git switch -q master");

    let warning = repo
        .sh("echo x > x.txt && git add -A && git commit -qm 'fix: x'")
        .exits(0)
        .says("warning branch/direct");
    repo.run(&warning.commands());

    repo.run("git switch -q dev");
    assert_eq!(repo.run("git diff --name-only master"), "basket.txt\nx.txt");
    repo.sh("git commit -q --allow-empty -m 'fix: on dev'")
        .exits(0)
        .lacks("branch/");
}

#[test]
fn the_branches_may_have_other_names_and_the_first_push_passes() {
    let repo = Repo::empty();
    repo.run("git switch -qc stable && steward install");
    repo.write(
        "steward.toml",
        "[branch]\nwork = \"team/next\"\nrelease = \"stable\"\n",
    );
    repo.sh("git add -A && git commit -qm one").lacks("branch/");
    repo.commit_all("two");
    repo.passes("origin stable stable:refs/heads/master");

    repo.commit("x.txt", "x\n", "three");
    repo.passes("origin stable:master");
    let blocked = repo.blocks("origin stable", DIRECT);

    repo.run(&blocked.commands());
    repo.run(
        "git switch -q stable && git merge -q --no-ff -m 'merge: x team/next->stable' team/next",
    );
    repo.passes("origin stable");
}
