//! These tests cover dry runs, undoing, refusals, and being killed.

use super::fixture::{WITH_TRAILER, three_commits};
use crate::support::{Repo, tokens};

/// Makes a repository whose repair changes a message, the tip's files, a tag and another branch.
fn with_much_to_fix() -> Repo {
    let (repo, _) = three_commits(WITH_TRAILER);
    repo.write(".env", "A=1\n");
    repo.commit(
        "key.py",
        format!("key = '{}'\nrun()\n", tokens::github()),
        "feat: key",
    );
    repo.commit("one.txt", "better\n", "fixup! feat: one");
    repo.run("git tag -a v1 -m Notes && git branch other && echo staged > a.txt && git add a.txt");
    repo
}

#[test]
fn a_dry_run_shows_each_change_and_writes_nothing() {
    let repo = with_much_to_fix();
    repo.commit_all("stuff");
    let before = repo.snapshot();

    insta::assert_snapshot!(repo.sh("steward fix --dry-run").snapshot());

    assert!(repo.snapshot() == before, "a file changed");
}

#[test]
fn undo_restores_each_fix_in_turn() {
    let repo = with_much_to_fix();
    let original = repo.git_state();
    repo.fixes("");
    let fixed = repo.git_state();
    repo.fixes("--subject HEAD 'feat: reworded'");

    repo.fixes("--undo --dry-run");
    repo.fixes("--undo");
    assert_eq!(repo.git_state(), fixed);
    repo.fixes("--undo");
    assert_eq!(repo.git_state(), original);

    repo.refuses_fix("--undo", "nothing to undo");
}

#[test]
fn undo_loses_no_later_commit_and_takes_back_no_push() {
    let (repo, _) = three_commits(WITH_TRAILER);
    repo.fixes("");

    repo.commit("four.txt", "4\n", "feat: four");
    repo.refuses_fix("--undo", "master has moved since the fix");

    repo.run("git reset -q --hard HEAD^");
    repo.passes("origin HEAD^:refs/tags/v1");
    repo.refuses_fix("--undo", "has been pushed");
}

#[test]
fn a_merge_or_a_rebase_that_is_under_way_is_refused() {
    let (repo, _) = three_commits(WITH_TRAILER);
    repo.run("git switch -qc other origin/master");
    repo.commit("one.txt", "other\n", "feat: other");
    repo.run("git switch -q master");

    for command in ["merge", "rebase", "cherry-pick"] {
        repo.sh(&format!("git {command} other")).exits(1);
        repo.refuses_fix("", &format!("`git {command} --abort`"));
        repo.refuses_fix("--branch master", "under way");
        repo.run(&format!("git {command} --abort"));
    }
    repo.fixes("");
}

#[test]
fn one_locked_ref_or_a_locked_index_stops_every_move() {
    let repo = with_much_to_fix();

    for lock in [".git/refs/tags/v1.lock", ".git/index.lock"] {
        repo.write(lock, "");
        repo.refuses_fix("", lock);
        repo.run(&format!("rm {lock}"));
    }
    repo.refuses_fix("--undo", "nothing to undo");
}

#[test]
fn a_damaged_journal_is_named() {
    let (repo, _) = three_commits(WITH_TRAILER);
    repo.write(".git/steward/fixes.json", "{");

    repo.refuses_fix("--undo", "fixes.json; delete it");
}

#[test]
fn a_kill_at_any_command_leaves_the_old_state_or_the_new() {
    let repo = with_much_to_fix();
    let old = repo.git_state();
    repo.fixes("");
    let new = repo.git_state();
    repo.fixes("--undo");

    // This git kills steward once it has been called as often as the file `limit` says.
    let git = repo.run("command -v git");
    repo.program(
        "../bin/git",
        &format!(
            "#!/bin/sh\necho >> ~/calls\n\
             [ $(wc -l < ~/calls) -ge $(cat ~/limit) ] && kill -s KILL $(cat ~/pid)\nexec {git} \"$@\"\n"
        ),
    );

    let mut kills_that_moved_refs = 0;
    for calls in 1.. {
        repo.write("../home/limit", calls.to_string());
        repo.write("../home/calls", "");

        // Whatever outlives steward holds the pipe open, so `cat` waits for it.
        let run = repo.sh(
            "(PATH=$HOME/../bin:$PATH sh -c 'echo $$ > ~/pid; exec steward fix' 3>&1; echo \"exit $?\") | cat",
        );
        if run.stdout.contains("exit 0") {
            break;
        }

        if repo.git_state() != old {
            assert_eq!(repo.git_state(), new, "killed at command {calls}");
            kills_that_moved_refs += 1;
            repo.fixes("--undo");
        }
    }
    assert!(kills_that_moved_refs > 1);
}
