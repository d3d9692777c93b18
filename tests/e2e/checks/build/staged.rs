//! These tests cover the builds that run at a commit.

use super::{FAILED, runs, with_build};
use crate::support::Repo;

const AT_COMMIT: &str = "at = ['commit']";

#[test]
fn the_staged_content_decides_and_the_disk_is_left_alone() {
    let repo = with_build("grep -q good {files} && touch litter", AT_COMMIT);

    repo.run("echo bad > state && git add state && echo good > state");
    repo.sh("git commit -m 'feat: state'")
        .exits(1)
        .says(FAILED)
        .says("Only staged files");
    repo.check("--staged").finds(&[FAILED]);
    assert_eq!(repo.run("git status --porcelain"), "AM state");

    repo.run("git add state && echo bad > state && git commit -m 'feat: state'");
    assert_eq!(
        repo.run("git status --porcelain && cat state"),
        "M state\nbad"
    );

    // These forms of the command have an index of their own.
    repo.sh("git commit -am 'feat: bad'").exits(1).says(FAILED);
    repo.sh("git commit -m 'feat: bad' state")
        .exits(1)
        .says(FAILED);
}

#[test]
fn each_build_runs_only_at_its_own_moments() {
    let others = "[[build]]\nrun = 'echo push >> $HOME/runs'\n\
                  [[build]]\nrun = 'git diff --cached --name-only >> $HOME/runs; echo both >> $HOME/runs'\n\
                  at = ['commit', 'push']\n";
    let repo = with_build(
        "echo commit >> $HOME/runs",
        &format!("{AT_COMMIT}\n{others}"),
    );

    repo.run("echo c > c.txt && git add c.txt && git commit -m 'feat: c'");
    assert_eq!(runs(&repo), ["commit", "c.txt", "both"]);

    repo.run("rm $HOME/runs");
    repo.passes("");
    assert_eq!(runs(&repo), ["push", "both"]);
}

#[test]
fn the_first_commit_of_a_repository_is_built() {
    let repo = Repo::empty();
    repo.write(
        "steward.toml",
        format!("[[build]]\nrun = 'test -e a.txt'\n{AT_COMMIT}"),
    );
    repo.run("steward install && git add -A && touch a.txt");

    repo.sh("git commit -m 'feat: start'").exits(1).says(FAILED);
    repo.run("git add a.txt && git commit -m 'feat: start'");
}

#[test]
fn install_adds_the_hook_once_a_build_needs_it_and_check_says_so_until_then() {
    let repo = with_build("true", "");
    assert!(!repo.has(".git/hooks/pre-commit"));

    repo.write(
        "steward.toml",
        repo.read("steward.toml") + "at = ['commit', 'push']\n",
    );
    repo.sh("steward check")
        .says("no hook runs the builds that are set for a commit");
    repo.sh("steward doctor").exits(1).says("pre-commit");

    repo.run("steward install");
    assert!(repo.has(".git/hooks/pre-commit"));
    repo.sh("steward check").lacks("no hook");
}
