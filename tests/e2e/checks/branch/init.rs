//! These tests cover the `[branch]` table that `steward init` writes.

use crate::support::Repo;

/// Runs `setup` and then `steward init` in a new repository, and returns the policy that it writes.
fn policy_from_init(setup: &str, flags: &str) -> String {
    let repo = Repo::empty();
    repo.commit_all("feat: a");
    repo.backdate();
    repo.run(&format!(
        "{setup} && steward init {flags} && steward check --only branch"
    ));
    repo.read("steward.toml")
}

#[test]
fn init_writes_the_branch_table_only_if_it_finds_a_work_branch() {
    let with_develop = "git branch -m main && git update-ref refs/remotes/origin/develop HEAD";

    assert!(!policy_from_init("true", "").contains("[branch]"));
    assert!(
        policy_from_init("git branch dev", "")
            .contains("work = \"dev\"\nrelease = \"master\"\nreview = false")
    );
    assert!(policy_from_init(with_develop, "").contains("work = \"develop\"\nrelease = \"main\""));
}

#[test]
fn init_writes_the_branch_table_when_asked() {
    let on_trunk = policy_from_init("git branch -m trunk", "--branch-policy");
    assert!(on_trunk.contains("work = \"dev\"\nrelease = \"trunk\""));

    let appended = policy_from_init("printf '# Mine.' > steward.toml", "--work next --review");
    assert!(appended.contains("work = \"next\"\nrelease = \"master\"\nreview = true"));

    Repo::empty()
        .sh("steward init --work master --release master")
        .exits(2)
        .says("two different branches");
}
