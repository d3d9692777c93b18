//! These tests cover what `init` does with the files of a repository as a whole.

use crate::support::Repo;

#[test]
fn the_python_build_finds_a_syntax_error_and_leaves_no_file() {
    let repo = Repo::empty();
    repo.commit("pyproject.toml", "", "feat: project");
    repo.backdate();
    repo.run("steward init");

    repo.commit("shop/a b.py", "def broken(:\n", "feat: a");
    repo.blocks("origin master", "build/failed")
        .says("SyntaxError");

    repo.commit("shop/a b.py", "def fixed(): pass\n", "fix: a");
    repo.passes("origin master");
    assert_eq!(repo.run("git status --porcelain"), "");
}

#[test]
fn a_dry_run_writes_nothing() {
    let repo = Repo::empty();
    let original = repo.snapshot();

    repo.sh("steward init --dry-run")
        .exits(0)
        .says("+++ b/steward.toml")
        .lacks("\n+run = ");

    assert!(repo.snapshot() == original);
}

#[test]
fn an_existing_policy_is_kept_and_the_hooks_are_still_installed() {
    let repo = Repo::empty();
    repo.write("steward.toml", "# Mine.\n");

    repo.sh("steward init")
        .exits(0)
        .says("kept the steward.toml");

    assert_eq!(repo.read("steward.toml"), "# Mine.\n");
    assert!(repo.has(".git/hooks/pre-push"));
}
