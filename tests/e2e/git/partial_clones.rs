//! These tests cover clones that lack some objects, and checkouts that lack some files.

use serde_json::json;

use super::project::{SPARSE_AND_BLOBLESS, assert_blocks_only_a_secret, clone_with, project};
use crate::support::{Repo, tokens, utf16};

/// Runs `script`, which must succeed, and returns how many times it ran `git fetch`.
#[track_caller]
fn count_fetches(repo: &Repo, script: &str) -> usize {
    repo.write("../trace", "");
    repo.run(&format!("export GIT_TRACE=\"$HOME/../trace\"; {script}"));
    repo.read("../trace").matches("built-in: git fetch").count()
}

/// Returns how many times the agent hook fetches while it answers `event`.
#[track_caller]
fn count_fetches_at_event(repo: &Repo, event: &str) -> usize {
    let payload = json!({
        "session_id": "one",
        "cwd": repo.path,
        "hook_event_name": event,
        "prompt": "tidy",
    });
    repo.write("../payload", payload.to_string());
    count_fetches(repo, "steward hook agent --host claude < ../payload")
}

#[test]
fn a_partial_clone_fetches_in_bulk_and_only_what_a_verdict_needs() {
    let project = project();
    let secret = format!("\u{feff}{}", tokens::github());
    project.commit("lib/notes.txt", utf16(&secret, u16::to_le_bytes), "a");
    project.run("git rm -q lib/notes.txt");
    project.settle();

    let clone = clone_with(&project, "--filter=tree:0");
    let finds_the_secret = "steward check --history | grep lib/notes.txt:1";
    assert_eq!(count_fetches(&clone, finds_the_secret), 2);

    let clone = clone_with(&project, SPARSE_AND_BLOBLESS);
    assert!(count_fetches(&clone, "steward deadwood") <= 7);

    let clone = clone_with(&project, SPARSE_AND_BLOBLESS);
    clone
        .sh("steward check")
        .exits(0)
        .says("pre-existing findings were not counted");
    assert_eq!(count_fetches(&clone, "steward check --all"), 1);
    assert_eq!(count_fetches(&clone, "steward check --all"), 0);
}

#[test]
fn an_agents_lifecycle_events_fetch_nothing() {
    let clone = clone_with(&project(), "--filter=tree:0 --sparse");

    for event in [
        "SessionStart",
        "UserPromptSubmit",
        "SubagentStop",
        "Stop",
        "SessionEnd",
    ] {
        assert_eq!(count_fetches_at_event(&clone, event), 0, "{event}");
    }
    assert!(clone.readiness().contains("Last session"));
}

#[test]
fn a_partial_clone_that_cannot_fetch_says_so_once_and_still_checks_what_it_has() {
    let project = project();

    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        let clone = clone_with(&project, filter);
        clone.run(
            "git config remote.origin.pushurl ../origin.git &&
             git config remote.origin.url ../gone.git",
        );

        clone
            .sh("steward check --history")
            .exits(2)
            .says_times("this partial clone lacks", 1);
        assert_blocks_only_a_secret(&clone);
    }
}

#[test]
fn a_build_that_passed_without_some_files_runs_again_for_the_commit() {
    for hide_the_file in [
        "git sparse-checkout set app",
        "git update-index --assume-unchanged lib/broken && rm lib/broken",
    ] {
        let repo = Repo::with("[[build]]\nrun = \"test ! -e lib/broken\"\n");
        repo.commit("lib/broken", "", "feat: break it");
        repo.run(hide_the_file);

        repo.check("").exits(0);
        repo.blocks("", "build/failed");
    }
}

#[test]
fn a_file_that_is_not_on_disk_still_counts_and_is_never_overwritten() {
    let project = project();
    project.write(
        "steward.toml",
        "[[allow]]\npaths = [\"key.txt\"]\ncode = \"secrets\"\nreason = \"A sample\"\n",
    );
    project.write("key.txt", tokens::github());
    project.write(".claude/settings.json", "{}\n");
    project.run("steward deadwood --archive");
    project.settle();

    // Neither of these clones has `steward.toml` on disk, but its exception applies.
    clone_with(&project, "--bare").check("--history").exits(0);
    let clone = clone_with(&project, "--filter=blob:none --no-checkout");
    // As an argument, git's shell on Windows would take such a pattern for a path and rewrite it.
    clone.run("echo /app/ | git sparse-checkout set --no-cone --stdin && git checkout -q");
    assert_eq!(count_fetches_at_event(&clone, "SessionStart"), 0);
    clone.check("--history").exits(0);

    for command in [
        "steward install --host claude",
        "steward deadwood --archive",
    ] {
        clone.sh(command).exits(2).says("git sparse-checkout add");
    }
    assert_eq!(clone.run("git status --porcelain"), "");

    clone.run("printf '%s\\n' /forestry-state.json /docs/ | git sparse-checkout add --stdin");
    clone
        .sh("steward forest greenwood lib/used.py")
        .exits(1)
        .says("is there already");
}
