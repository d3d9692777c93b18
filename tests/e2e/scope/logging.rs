//! These tests cover what the log says about the commits and the policy that were chosen.

use crate::support::{CONVENTIONAL, Repo};

#[test]
fn the_log_of_a_push_explains_its_commits_its_policy_and_each_command() {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("git switch -qc x");
    repo.commit("x.txt", "1\n", "feat: one");
    let tip = repo.commit("x.txt", "2\n", "feat: two");
    let tip = &tip[..10];

    repo.sh("STEWARD_LOG=debug git push -q origin x")
        .exits(0)
        .says(&format!("x: the policy is steward.toml in commit {tip}"))
        .says("refs/heads/x is new")
        .says("ls-remote")
        .says("x: chose 2 commits")
        .says("those that the remote lacks, going by `git ls-remote`");

    repo.commit("x.txt", "3\n", "feat: three");
    repo.sh("STEWARD_LOG=info git push -q origin x")
        .exits(0)
        .says("x: chose 1 commit")
        .says("going by the old tips of the pushed refs")
        .lacks("ls-remote");
}

#[test]
fn the_log_of_a_check_says_where_a_policy_that_is_not_committed_comes_from() {
    let repo = Repo::new();
    repo.sh("steward -v check --staged")
        .says("the policy is the default one, because neither this ref nor the working tree has");

    repo.write("steward.toml", CONVENTIONAL);
    repo.sh("steward -v check master~1..master")
        .says("the policy is steward.toml in the working tree, because the tip is checked out")
        .says("those that master has and master~1 lacks");
}
