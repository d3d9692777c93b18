//! Git 2.54 and later run steward from their configuration.
//!
//! These tests need such a git on PATH, as `git` or as `new-git`. `.ci/run` provides it.

use crate::support::{BINARY, Repo, quoted, tokens};

const GITHUB_TOKEN: &str = "error secrets/github";

/// Makes a repository without hooks, in which `git` is the new one.
fn with_new_git() -> Repo {
    let repo = Repo::without_hooks();
    let has_another = repo.sh("command -v new-git").code == Some(0);
    repo.alias("../bin/git", if has_another { "new-git" } else { "git" });
    repo
}

/// Asserts that steward runs once to block a secret, and once to pass its clean twin.
#[track_caller]
fn assert_checked_once(repo: &Repo) {
    let name = repo.run("git rev-parse --short HEAD");
    repo.commit(&name, tokens::github(), "feat: x");
    repo.blocks("origin HEAD", GITHUB_TOKEN)
        .says_times("push blocked", 1);

    repo.run(&format!(
        "echo clean > {name} && git commit -qa --amend --no-edit"
    ));
    repo.passes("origin HEAD").says_times("steward: ok", 1);
}

#[test]
#[ignore = "needs git 2.54; .ci/run runs it"]
fn steward_runs_once_whatever_becomes_of_the_hook_file() {
    let repo = with_new_git();
    repo.run("steward install");
    assert_checked_once(&repo);

    for displacement in [
        "mv .git/hooks ../hooks && git config core.hooksPath ../hooks",
        "rm ../hooks/pre-push ../hooks/post-commit",
        "git config core.hooksPath /dev/null",
    ] {
        repo.run(displacement);
        assert_checked_once(&repo);
    }

    repo.sh("steward check").lacks("no hook checks");
    repo.decides("pass", "", &["git commit -am x && git push"]);
    repo.sh("steward doctor")
        .exits(0)
        .says("fires pre-push: hook.steward-pre-push")
        .says("a git older than 2.54 would skip steward");

    repo.run("git worktree add -q ../linked");
    assert_checked_once(&repo.at("linked"));
}

#[test]
#[ignore = "needs git 2.54; .ci/run runs it"]
fn the_users_own_hook_runs_only_after_steward_has_passed() {
    let repo = with_new_git();
    repo.script(".git/hooks/pre-push", "#!/bin/sh\necho theirs ran\n");
    repo.run("steward install --pre-commit --commit-msg");

    repo.write("key.txt", tokens::github());
    repo.sh("git add key.txt && git commit -m 'feat: key'")
        .exits(1)
        .says_times(GITHUB_TOKEN, 1);
    repo.sh("git commit --no-verify -m 'feat: key'")
        .says_times("secrets/github", 1);
    repo.blocks("", GITHUB_TOKEN).lacks("theirs ran");

    repo.run("echo clean > key.txt && git commit -qa --amend --no-edit");
    repo.passes("").says("theirs ran");
    repo.passes("").says_times("nothing to push", 1);
}

#[test]
#[ignore = "needs git 2.54; .ci/run runs it"]
fn a_git_that_runs_only_the_file_is_not_given_an_earlier_verdict() {
    let repo = with_new_git();
    repo.run("steward install --pre-commit");

    // With the file out of the way, the verdict on this clean commit is left lying.
    repo.run("git -c core.hooksPath=/dev/null commit -q --allow-empty -m 'feat: clean'");
    assert!(repo.has(".git/steward/hook-runs/pre-commit"));
    repo.run("rm ../bin/git*");
    repo.rely_on_hook_files();

    repo.write("key.txt", tokens::github());
    repo.sh("git add key.txt && git commit -m 'feat: key'")
        .exits(1)
        .says(GITHUB_TOKEN);
    repo.run("git rm -qf key.txt");
    assert_checked_once(&repo);
}

#[test]
#[ignore = "needs git 2.54; .ci/run runs it"]
fn an_uninstall_restores_the_configuration_and_a_dry_run_shows_none_of_it() {
    let repo = with_new_git();
    repo.run("git config http.extraHeader 'X-Private: mine'");
    let original = repo.snapshot();

    repo.sh("steward install --dry-run")
        .says("+[hook \"steward-pre-push\"]")
        .lacks("X-Private");
    repo.run("steward install --commit-msg");
    repo.sh("steward install").says("nothing to change");
    repo.run("git push -q --dry-run && steward uninstall");

    assert!(repo.snapshot() == original);
}

#[test]
#[ignore = "needs git 2.54; .ci/run runs it"]
fn a_binary_with_an_odd_path_runs_and_one_that_is_gone_blocks() {
    let repo = with_new_git();
    repo.run("git config --global core.hooksPath $HOME/hooks");
    // Windows allows no quotation mark and no backslash in a name.
    let folder = if cfg!(windows) {
        r#""$HOME/it's #1; n""#
    } else {
        r#""$HOME/it's \" #1; \\n""#
    };
    let binary = quoted(BINARY);
    repo.sh(&format!(
        "mkdir {folder} && cp {binary} {folder} && {folder}/steward install"
    ))
    .exits(0)
    .lacks("warning");
    repo.commit("c.txt", "c\n", "feat: c");
    let push = "PATH=$HOME/../bin git push --dry-run";

    repo.sh(push).exits(0).says("steward: ok");

    repo.run(&format!("rm -r {folder}"));
    let refusal = repo.sh(push).exits(1).says("binary is gone").stderr;
    let way_out = refusal.lines().find_map(|line| line.split_once("run: "));
    repo.run(way_out.unwrap().1);
    repo.sh(push).exits(0);
}

#[test]
#[ignore = "needs git 2.54; .ci/run runs it"]
fn doctor_proves_a_hook_that_the_user_configured() {
    let repo = with_new_git();
    repo.run(
        "for hook in pre-push post-commit; do
             git config hook.my-$hook.event $hook &&
             git config hook.my-$hook.command \"steward hook $hook\"
         done",
    );
    repo.sh("steward doctor")
        .exits(0)
        .says("fires pre-push: hook.my-pre-push");

    repo.run("git config hook.my-pre-push.enabled false");
    repo.sh("steward doctor")
        .exits(1)
        .says("does not fire pre-push");
}

#[test]
#[ignore = "needs git 2.54; .ci/run runs it"]
fn neither_the_agent_gate_nor_doctor_runs_the_users_configured_hooks() {
    let repo = with_new_git();
    repo.run("steward install");
    repo.commit("key.txt", tokens::github(), "feat: key");
    repo.run(
        "git config --global hook.a=b.command 'touch $HOME/ran; :' &&
         git config --global --add hook.a=b.event pre-push &&
         git config --global --add hook.a=b.event pre-commit",
    );

    repo.decides("deny", "secrets/github", &["git push"]);
    repo.sh("steward doctor").exits(0);
    assert!(!repo.has("../home/ran"));

    repo.blocks("", GITHUB_TOKEN);
    assert!(repo.has("../home/ran"));
}

#[test]
#[ignore = "needs git 2.54; .ci/run runs it"]
fn an_agent_cannot_rely_on_a_disabled_hook_or_replace_the_only_one() {
    let repo = with_new_git();
    repo.run("steward install && rm .git/hooks/pre-push");
    let late_push = ["git commit -am x && git push"];

    repo.decides("pass", "", &late_push);
    repo.decides(
        "deny",
        "switch the push gate off",
        &["cp ../old .git/config"],
    );

    repo.run("git config hook.steward-pre-push.enabled false");
    repo.decides("deny", "a call of its own", &late_push);
}
