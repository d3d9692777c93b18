//! These tests show that a commit is not published just because another clone on this machine has it.

use crate::support::{CONVENTIONAL, Repo};

const BUILD: &str = "[[build]]\nrun = 'test ! -e broken'\n";

/// Returns a repository, and a clone of it whose `master` has a broken and badly titled commit.
fn with_careless_clone() -> (Repo, Repo) {
    let repo = Repo::with(&format!("{CONVENTIONAL}{BUILD}"));
    repo.run("git clone -q . ../agent");

    let agent = repo.at("agent");
    agent.commit("broken", "", "Badly titled");
    (repo, agent)
}

#[track_caller]
fn assert_judged_in_full(repo: &Repo, push_arguments: &str) {
    repo.blocks(push_arguments, "commit/format")
        .says("build/failed");
}

#[test]
fn commits_that_were_fetched_from_a_clone_are_judged_even_when_it_is_gone() {
    let (repo, _agent) = with_careless_clone();
    repo.run(
        "git remote add agent ../agent && git fetch -q agent && git switch -qc task agent/master",
    );

    assert_judged_in_full(&repo, "origin task");
    repo.sh("steward check").exits(1).says("commit/format");

    repo.run("rm -rf ../agent");
    assert_judged_in_full(&repo, "origin task");
}

#[test]
fn tracking_refs_of_no_remote_vouch_for_nothing() {
    let (repo, _agent) = with_careless_clone();
    repo.run("git fetch -q ../agent master:refs/remotes/agent/master");

    assert_judged_in_full(&repo, "origin agent/master:refs/heads/task");
}

#[test]
fn a_clone_of_a_clone_judges_what_the_first_had_not_pushed() {
    let (_repo, agent) = with_careless_clone();

    for (folder, remote, command) in [("one", "server", "add"), ("two", "origin", "set-url")] {
        agent.run(&format!("git clone -q . ../{folder}"));
        let clone = agent.at(folder);
        clone.run(&format!(
            "git remote {command} {remote} ../origin.git && steward install"
        ));

        assert_judged_in_full(&clone, &format!("{remote} master:refs/heads/task"));
    }
}

#[test]
fn what_the_other_clone_got_from_a_server_is_published() {
    let (repo, agent) = with_careless_clone();
    agent.run("git init -q --bare ../upstream.git && git remote add up ../upstream.git && git push -q up master");
    repo.run("git remote add agent ../agent && git fetch -q agent");

    repo.passes("origin agent/master:refs/heads/task");
}

#[test]
fn a_clone_with_no_server_checks_only_what_it_would_push() {
    let (_repo, agent) = with_careless_clone();
    agent.run("git clone -q . ../inner");

    let inner = agent.at("inner");

    inner
        .sh("steward check")
        .exits(0)
        .says("0 unpushed commits");

    // Git's bridges to other systems keep tracking refs with no remote.
    inner.run("git config --remove-section remote.origin");
    inner
        .sh("steward check")
        .exits(0)
        .says("0 unpushed commits");
}
