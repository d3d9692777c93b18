//! The gate checks a push at once, leaves it to git's hook, or asks for it in a separate call.

use super::{COMMIT_AND_PUSH, PUSH_APART};
use crate::support::agent::payload;
use crate::support::{Repo, tokens};

/// In each of these, the refs may move before the push runs.
const LATE_PUSHES: [&str; 6] = [
    COMMIT_AND_PUSH,
    "mkdir out && cd out && cd .. && git push",
    "gh repo create x --source . --push",
    "make && git push",
    "git push & git commit -am x",
    "git commit -am x && git push origin \"$(cat name)\"",
];

#[test]
fn a_push_after_a_commit_is_left_to_gits_hook_which_blocks_it() {
    let repo = Repo::new();
    repo.write("x.txt", tokens::github());

    repo.decides("pass", "", &LATE_PUSHES);
    repo.sh(COMMIT_AND_PUSH)
        .exits(1)
        .says("error secrets/github");
}

#[test]
fn a_push_is_not_left_to_a_hook_that_the_command_or_the_host_may_get_around() {
    let repo = Repo::new();

    let commands = [
        "git commit -am x && git push $FLAGS",
        "git commit -am x && GIT_CONFIG_GLOBAL=other git push",
        "rm -rf .git && git init && git push",
        "ls .git/hooks/* | xargs rm; git push",
        "echo '[severity]' >> steward.toml && git commit -am x && git push",
        "sed -i 's/$/ # steward:allow/' x.txt && git commit -am x && git push",
        "echo 'x # STEWARD:ALLOW' >> x.txt && git commit -am x && git push",
    ];
    repo.decides("deny", PUSH_APART, &commands);

    // Gemini's shell never runs git's hooks.
    repo.host_runs("gemini", COMMIT_AND_PUSH)
        .says("\"deny\"")
        .says("nothing ran")
        .says(PUSH_APART);
}

#[test]
fn a_push_is_not_left_to_a_hook_that_is_broken() {
    let repo = Repo::new();
    repo.rely_on_hook_files();
    repo.run("cp -p .git/hooks/pre-push ../pre-push");

    for breakage in [
        #[cfg(unix)] // Windows has no executable bit.
        "chmod -x .git/hooks/pre-push",
        "sed -i.old '1a\\\nexit 0\n' .git/hooks/pre-push",
        "git config core.hooksPath .husky/_",
        "git config --unset core.hooksPath && steward uninstall",
    ] {
        repo.run(&format!("cp -p ../pre-push .git/hooks && {breakage}"));
        repo.decides("deny", PUSH_APART, &LATE_PUSHES);
    }
}

#[test]
fn a_hook_in_the_working_tree_is_not_trusted_past_a_checkout() {
    let repo = Repo::new();
    repo.run("git config core.hooksPath .githooks && steward install");

    let new_branch = "git switch -c topic && git commit -am x && git push";
    repo.decides("pass", "", &[COMMIT_AND_PUSH, new_branch]);

    let checkouts = ["git switch old && git push", "git stash -u; git push"];
    repo.decides("deny", PUSH_APART, &checkouts);
}

#[test]
fn a_push_that_would_send_submodules_is_asked_to_send_them_apart() {
    let repo = Repo::new();
    repo.commit(".gitmodules", "", "chore: submodules");

    let sends_them = "git push --recurse-submodules=on-demand";
    repo.decides("deny", "submodules", &[sends_them]);
    repo.decides("pass", "", &["git push --recurse-submodules=check"]);
}

#[test]
fn nothing_is_built_twice() {
    let repo = Repo::with("[[build]]\nrun = \"echo ran >> $HOME/runs\"\n");
    repo.commit("c.txt", "c\n", "feat: c");

    repo.decides("pass", "", &["git push", "git push"]);
    repo.passes("");

    assert_eq!(repo.read("../home/runs"), "ran\n");
}

#[test]
fn a_user_wide_entry_builds_only_where_steward_is_installed() {
    let repo = Repo::with("[[build]]\nrun = \"false\"\n");
    repo.run("git switch -qc dev");
    repo.commit("c.txt", "c\n", "feat: c");
    let push = payload(&repo, "claude/pre-push");

    repo.hook("--user", &push).says("build/failed");

    repo.run("steward uninstall");
    repo.hook("--user", &push).lacks("deny");
}
