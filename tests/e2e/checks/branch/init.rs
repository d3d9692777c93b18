//! These tests cover the `[branch]` table that `steward init` writes.

use super::fixture::{DIRECT, REWRITE};
use crate::support::Repo;

/// This defines `c`, which makes a commit that changes a file.
const COMMIT: &str = "c() { echo \"$1\" > \"$1.txt\" && git add -A && git commit -qm \"Add $1\"; }";

/// Runs `history` in a new repository, and then `steward init` in a fresh clone of that.
fn init_in_clone(history: &str) -> Repo {
    let repo = Repo::empty();
    repo.run(&format!(
        "{COMMIT}; c start && {history} && git push -q origin --all"
    ));

    let clone = repo.teammate("clone");
    clone.run("steward init --host none");
    clone
}

/// Returns the commands that do `cycle` three times, with `$n` counting them.
fn thrice(cycle: &str) -> String {
    format!("for n in 1 2 3; do {cycle} || exit; done")
}

/// Returns the keys of `[branch]` on one line, without their comments.
fn branch_keys(repo: &Repo) -> String {
    let policy = repo.read("steward.toml");
    let table = policy.split("[branch]\n").nth(1).unwrap();

    let lines = table.lines().take_while(|line| !line.is_empty());
    let keys: Vec<&str> = lines.map(|line| line.split(" #").next().unwrap()).collect();
    keys.join(", ")
}

const TRUNK: &str = r#"trunk = "master""#;
const DEV_TO_MASTER: &str = r#"work = "dev", release = "master", review = false"#;

#[test]
fn a_default_branch_that_takes_commits_itself_is_a_trunk_whatever_else_exists() {
    let direct = thrice("c direct$n");
    let merged_back = thrice(
        "git switch -q dev && c work$n && git switch -q master && c direct$n && \
                              git switch -q dev && git merge -q --no-edit master",
    );

    for history in [
        direct.clone(),
        format!("git branch dev && {direct}"),
        format!("git branch dev && {merged_back}"),
    ] {
        assert_eq!(branch_keys(&init_in_clone(&history)), TRUNK, "{history}");
    }
}

#[test]
fn the_default_branch_is_guarded_from_the_first_push() {
    let repo = init_in_clone("c one");
    repo.commit_all("Adopt steward");
    repo.passes("origin master");

    repo.run("git commit -q --amend -m Reworded");
    repo.blocks("--force origin master", REWRITE);
}

#[test]
fn a_work_branch_that_was_just_cut_from_a_trunk_changes_nothing() {
    let repo = Repo::empty();
    repo.run(&format!(
        "{COMMIT}; c start && {} && git branch dev",
        thrice("c direct$n")
    ));

    repo.sh("steward init").says("steward init --branch-policy");

    assert_eq!(branch_keys(&repo), TRUNK);
}

#[test]
fn each_way_to_promote_is_kept() {
    for (promotion, keys) in [
        ("git merge -q dev", ", merge-message = false"),
        (
            "git merge -q --no-ff --no-edit dev",
            ", merge-message = false",
        ),
        ("git merge -q --no-ff -m 'merge: work dev->master' dev", ""),
        (
            "git merge -q --squash dev && git commit -qm Release",
            ", squash = true, merge-message = false",
        ),
    ] {
        let cycle = format!("git switch -q dev && c work$n && git switch -q master && {promotion}");
        let repo = init_in_clone(&format!("git branch dev && {}", thrice(&cycle)));

        assert_eq!(
            branch_keys(&repo),
            format!("{DEV_TO_MASTER}{keys}"),
            "{promotion}"
        );
    }
}

#[test]
fn git_flow_goes_on_as_before_and_a_direct_commit_is_blocked() {
    let release = "git switch -q develop && c work$n && git switch -qc release/$n && c version$n && \
                   git switch -q master && git merge -q --no-ff --no-edit release/$n && \
                   git switch -q develop && git merge -q --no-ff --no-edit release/$n && \
                   git branch -qd release/$n";
    let repo = init_in_clone(&format!("git branch develop && {}", thrice(release)));
    assert_eq!(
        branch_keys(&repo),
        r#"work = "develop", release = "master", review = false, hotfix = ["hotfix/**", "release/**"], merge-message = false"#
    );

    repo.run(&format!("{COMMIT}; n=4; {release}"));
    repo.passes("origin develop master").lacks("warning");

    repo.run("git switch -q master");
    repo.commit_all("Direct");
    repo.blocks("origin master", DIRECT);
}

#[test]
fn a_release_bot_is_listed_and_is_no_sign_of_a_trunk() {
    let cycle = "git switch -q dev && c work$n && git switch -q master && git merge -q --no-ff --no-edit dev && \
                 GIT_AUTHOR_NAME=release-bot c changelog$n";
    let repo = init_in_clone(&format!("git branch dev && {}", thrice(cycle)));

    assert!(branch_keys(&repo).starts_with(DEV_TO_MASTER));
    assert!(
        repo.read("steward.toml")
            .contains(r#"bots = ["release-bot"]"#)
    );
}

/// Runs `setup` and then `steward init` in a repository of one commit, and returns `[branch]`.
fn keys_in_new_project(setup: &str, flags: &str) -> String {
    let repo = Repo::empty();
    repo.commit_all("feat: a");
    repo.run(&format!(
        "{setup} && steward init {flags} && steward check --only branch"
    ));
    branch_keys(&repo)
}

#[test]
fn a_new_project_with_a_work_branch_promotes_from_it() {
    let with_develop = "git branch -m main && git update-ref refs/remotes/origin/develop HEAD";

    assert_eq!(keys_in_new_project("true", ""), TRUNK);
    assert!(keys_in_new_project("git branch dev", "").starts_with(DEV_TO_MASTER));
    assert!(
        keys_in_new_project(with_develop, "").starts_with(r#"work = "develop", release = "main""#)
    );
}

#[test]
fn promotions_are_set_up_when_asked_for_even_in_an_existing_policy() {
    assert_eq!(
        keys_in_new_project("git branch -m trunk", "--branch-policy"),
        r#"work = "dev", release = "trunk", review = false"#
    );
    assert_eq!(
        keys_in_new_project("printf '# Mine.' > steward.toml", "--work next --review"),
        r#"work = "next", release = "master", review = true"#
    );
    assert_eq!(
        keys_in_new_project("steward init", "--branch-policy"),
        DEV_TO_MASTER
    );
    assert_eq!(
        keys_in_new_project("true", "--release stable"),
        r#"work = "dev", release = "stable", review = false, trunk = "master""#
    );

    Repo::empty()
        .sh("steward init --work master --release master")
        .exits(2)
        .says("two different branches");
}
