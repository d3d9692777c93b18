//! These tests cover kills, a full disk, many writers at once, lost output, and links that lead out.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use crate::checks::build::assert_background_process_ends;
use crate::support::{FileSnapshot, Repo, tokens};

const INSTALL: &str = "steward install --host claude,cursor";
const ALLOW: &str = "steward allow 0123456789abcdef --reason harmless";

/// This is the exit code of a process that was killed. On Unix, a signal leaves none.
const KILLED: Option<i32> = if cfg!(windows) { Some(1) } else { None };

/// Makes a repository with files of the user's own, an empty folder and an empty JSON object.
///
/// Its `steward.toml` is too large to be written under the limits that these tests set.
fn used_repo() -> Repo {
    let repo = Repo::empty();
    repo.write(".claude/settings.json", "{ \"hooks\": { } }");
    repo.write("CLAUDE.md", "Mine.\n");
    repo.write("steward.toml", "# Mine.\n".repeat(200));
    repo.script(".git/hooks/pre-push", "#!/bin/sh\necho mine\n");
    repo.run("mkdir .cursor");
    repo.commit_all("feat: a");
    repo
}

/// Returns the files of the working tree and the hooks.
fn user_files(repo: &Repo) -> Vec<FileSnapshot> {
    let git_folder = repo.path.join(".git");
    let hooks = git_folder.join("hooks");

    let mut files = repo.snapshot();
    files.retain(|(path, ..)| path.starts_with(&hooks) || !path.starts_with(&git_folder));
    files
}

/// Asserts that the user's files are `expected`. A failure names the paths, and not all the bytes.
#[track_caller]
fn assert_files(repo: &Repo, expected: &[FileSnapshot], when: &str) {
    let found = user_files(repo);

    let mut differing = Vec::new();
    for file @ (path, ..) in found.iter().chain(expected) {
        if !found.contains(file) || !expected.contains(file) {
            differing.push(path);
        }
    }
    assert!(differing.is_empty(), "{differing:#?} differ {when}");
}

/// Runs `command` so that a write past 512 bytes fails, as it does on a full disk.
#[cfg(unix)]
fn run_on_full_disk(repo: &Repo, command: &str) -> crate::support::Output {
    repo.sh(&format!("trap '' XFSZ; ulimit -f 1; exec {command}"))
}

/// Runs `command` so that its first write past 512 bytes kills it, and asserts that one did.
#[cfg(unix)]
#[track_caller]
fn kill_in_a_write(repo: &Repo, command: &str) {
    let output = repo.sh(&format!(
        "export TMPDIR=~; ulimit -c 0; ulimit -f 1; exec {command}"
    ));
    assert_eq!(output.code, None, "{command}");
}

/// Kills `command` as soon as it has changed `path`, or lets it end.
fn kill_after_change(repo: &Repo, command: &str, path: &Path) {
    let before = fs::read(path).ok();
    let mut steward = repo
        .steward(command.strip_prefix("steward ").unwrap())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();

    // The next file is written within microseconds, so this loop must not sleep.
    while fs::read(path).ok() == before && steward.try_wait().unwrap().is_none() {}
    steward.kill().unwrap();

    let status = steward.wait().unwrap();
    assert!(status.success() || status.code() == KILLED, "{status}");
}

/// Runs `command` twenty times at once, with `$n` from 10 to 29. Every run must succeed.
#[track_caller]
fn run_twenty_at_once(repo: &Repo, command: &str) {
    let script = format!("for n in $(seq 10 29); do ({command} && echo finished) & done; wait");
    repo.sh(&script).says_times("finished", 20);
}

#[test]
#[cfg(unix)] // Windows has no limit on the size of a process's files.
fn a_full_disk_or_a_kill_in_a_write_changes_no_file_and_a_rerun_leaves_no_draft() {
    let repo = used_repo();
    let long_condition = "later".repeat(200);
    let archive =
        format!("steward deadwood --archive --path CLAUDE.md --revive-if {long_condition}");

    for command in [ALLOW, "steward provider add pps", &archive, INSTALL] {
        let before = user_files(&repo);
        run_on_full_disk(&repo, command)
            .exits(2)
            .says("nothing was changed");
        assert_files(&repo, &before, &format!("after `{command}`"));

        kill_in_a_write(&repo, command);
        assert_eq!(repo.run("git status --porcelain"), "");

        repo.run(command);
        assert_eq!(repo.run("find . -name '.steward*'"), "");
        repo.commit_all("chore: keep");
    }
}

#[test]
fn a_command_that_is_refused_still_removes_old_drafts() {
    let repo = used_repo();

    for refused in [
        "steward provider remove other",
        "steward forest coppice --retire other",
    ] {
        repo.write(".steward-drafts/.gitignore", "*\n");
        repo.sh(refused).exits(2);
        assert!(!repo.has(".steward-drafts"), "{refused}");
    }
}

#[test]
#[cfg(unix)] // Windows has no limit on the size of a process's files.
fn a_kill_while_the_memory_is_created_leaves_nothing_behind() {
    let repo = used_repo();
    kill_in_a_write(&repo, "steward memory add one");

    repo.sh("steward memory add one")
        .exits(0)
        .says("stored note 1");
    assert_eq!(repo.run("find . -name '.memory*'"), "");
}

#[test]
fn after_a_kill_between_two_files_an_install_can_be_finished_or_undone() {
    let repo = used_repo();
    let original = user_files(&repo);
    repo.run(INSTALL);
    let installed = user_files(&repo);
    repo.run("steward uninstall");

    let mut written = Vec::new();
    for file @ (path, _mode, content) in &installed {
        if !content.is_empty() && !original.contains(file) {
            written.push(path);
        }
    }

    let mut random = fastrand::Rng::with_seed(tokens::seed());
    for round in 0..8 {
        let path = random.choice(&written).unwrap();
        let when = format!("in round {round}, killed after {}", path.display());
        kill_after_change(&repo, INSTALL, path);

        // Every other round finishes the install, and then interrupts the uninstall too.
        if round % 2 == 0 {
            repo.run(INSTALL);
            assert_files(&repo, &installed, &when);
            kill_after_change(&repo, "steward uninstall", path);
        }

        repo.run("steward uninstall");
        assert_files(&repo, &original, &when);
    }
}

#[test]
fn an_install_that_stops_after_the_settings_is_undone_to_the_byte() {
    let repo = used_repo();
    let original = user_files(&repo);

    // The record of what was empty must be written before anything that it describes.
    let summary = repo.sh(&format!("{INSTALL} --format json")).exits(0).json();
    assert_eq!(summary["changed"][0], ".git/steward/empties.json");

    repo.run("find .claude/skills .cursor .agents -type f -exec rm {} + && steward uninstall");
    assert_files(&repo, &original, "after the uninstall");
}

#[test]
fn twenty_writers_at_once_lose_nothing() {
    let repo = used_repo();

    // Each fingerprint is allowed by two of the writers.
    run_twenty_at_once(
        &repo,
        "steward allow 0123456789abcd$((n / 2 + 10)) --reason harmless",
    );
    assert_eq!(repo.read("steward.toml").matches("[[allow]]").count(), 10);

    run_twenty_at_once(&repo, "steward provider add own$n --run true --on start");
    assert_eq!(repo.run("steward provider list").lines().count(), 20);

    run_twenty_at_once(&repo, "steward memory add note $n");
    let stats = repo.sh("steward memory stats --format json").json();
    assert_eq!(stats["entries"], 20);

    let before = user_files(&repo);
    run_twenty_at_once(&repo, INSTALL);
    repo.sh(INSTALL).exits(0).says("nothing to change");
    run_twenty_at_once(&repo, "steward uninstall");
    assert_files(&repo, &before, "after the uninstalls");
}

#[test]
#[cfg(unix)] // Windows has no limit on the size of a process's files.
fn a_report_that_cannot_be_written_is_not_a_pass() {
    let repo = used_repo();
    // This file is already past the limit, so nothing can be added to it.
    repo.write("../report", [b'\n'; 2048]);

    for command in [
        "steward check",
        "steward memory export",
        "steward rules sync",
        "steward forest mycelium --format json",
    ] {
        repo.sh(&format!(
            "trap '' XFSZ; ulimit -f 2; exec {command} >> ../report"
        ))
        .exits(2)
        .says("report could not be written");
    }
}

#[test]
fn a_command_finishes_its_work_when_its_reader_has_left() {
    let repo = used_repo();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);

    let status = repo
        .steward("install --host claude,cursor")
        .stderr(writer.try_clone().unwrap())
        .stdout(writer)
        .status()
        .unwrap();

    assert!(status.success());
    assert!(repo.has(".cursor/hooks.json"));
}

#[test]
fn a_build_does_not_outlive_a_steward_that_is_killed() {
    // The output fills its pipe, so the kill comes only once steward is reading.
    let build = "seq 30000; sleep 600 & echo $! > $HOME/new && mv $HOME/new $HOME/pid; wait";
    let repo = Repo::with(&format!("[[build]]\nrun = \"{build}\"\n"));
    repo.commit("c.txt", "c\n", "feat: c");
    let mut steward = repo
        .steward("check")
        .env("TMPDIR", repo.sandbox.join("home"))
        .spawn()
        .unwrap();
    repo.run("until test -e $HOME/pid; do sleep 0.02; done");

    steward.kill().unwrap();
    steward.wait().unwrap();

    assert_background_process_ends(&repo);
}

#[test]
fn no_write_follows_a_link_into_gits_folder() {
    let repo = Repo::empty();
    repo.write(".git/own.toml", "# Private.\n");
    repo.run(
        "ln -s .git/own.toml CLAUDE.md &&
         ln -s .git/own.toml steward.toml &&
         ln -s .git/info .claude",
    );

    repo.sh("steward install --host claude")
        .exits(0)
        .says("CLAUDE.md is a link that leads out");
    repo.sh(ALLOW).exits(2).says("link");

    assert_eq!(repo.read(".git/own.toml"), "# Private.\n");
    assert!(!repo.has(".git/info/settings.json"));
}

#[test]
fn no_backup_or_draft_follows_a_link_out_of_the_repository() {
    let repo = Repo::empty();
    // Steward cannot add itself to a Perl script, so it would move this to `hooks.before-steward`.
    repo.script("hooks/pre-push", "#!/usr/bin/env perl\n");
    repo.run("git config core.hooksPath hooks && mkdir ../outside");

    repo.run("ln -s ../outside hooks.before-steward");
    repo.sh("steward install")
        .exits(2)
        .says("hooks.before-steward is a link that leads out");
    assert_eq!(repo.run("ls -A ../outside"), "");

    repo.write("../outside/kept", "");
    repo.run("rm hooks.before-steward && ln -s ../outside .steward-drafts && steward install");
    assert_eq!(repo.run("ls -A ../outside"), "kept");
}
