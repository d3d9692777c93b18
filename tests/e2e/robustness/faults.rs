//! Kills, a full disk, many writers at once, lost output, and links that lead out.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::support::{Repo, tokens};

const INSTALL: &str = "steward install --host claude,cursor";
/// No file may pass 512 bytes. The write that would, kills steward on the spot.
const KILLED: &str = "export TMPDIR=~; ulimit -c 0; ulimit -f 1; exec";
/// The same, but the write fails, as on a full disk.
const FULL: &str = "trap '' XFSZ; ulimit -f 1; exec";

/// With files of the user's own, and containers that are there but empty.
fn lived_in() -> Repo {
    let repo = Repo::empty();
    repo.write(".claude/settings.json", "{ \"hooks\": { } }");
    repo.write("CLAUDE.md", "Mine.\n");
    repo.write("steward.toml", "# Mine.\n".repeat(200));
    repo.script(".git/hooks/pre-push", "#!/bin/sh\necho mine\n");
    repo.run("mkdir .cursor");
    repo.commit_all("feat: a");
    repo
}

/// The working tree and the hooks.
fn files(repo: &Repo) -> Vec<(PathBuf, u32, Vec<u8>)> {
    let is_seen = |path: &Path| {
        !path.starts_with(repo.path.join(".git")) || path.starts_with(repo.path.join(".git/hooks"))
    };
    repo.snapshot()
        .into_iter()
        .filter(|(path, ..)| is_seen(path))
        .collect()
}

#[test]
fn a_full_disk_or_a_kill_in_a_write_changes_no_file_and_a_rerun_leaves_nothing_stray() {
    let repo = lived_in();
    let archive = format!(
        "steward deadwood --archive --path CLAUDE.md --revive-if {}",
        "later".repeat(200)
    );
    for command in [
        "steward allow 0123456789abcdef --reason harmless",
        "steward provider add pps",
        &archive,
        INSTALL,
    ] {
        let before = files(&repo);
        repo.sh(&format!("{FULL} {command}"))
            .exits(2)
            .says("nothing was changed");
        assert!(files(&repo) == before, "{command}");
        assert_eq!(repo.sh(&format!("{KILLED} {command}")).code, None);
        assert_eq!(repo.run("git status --porcelain"), "");
        repo.run(command);
        assert_eq!(repo.run("find . -name '.steward*'"), "");
        repo.commit_all("chore: keep");
    }
    for refused in [
        "steward provider remove other",
        "steward forest coppice --retire other",
    ] {
        repo.write(".steward-drafts/.gitignore", "*\n");
        repo.sh(refused).exits(2);
        assert!(!repo.has(".steward-drafts"));
    }
    assert_eq!(
        repo.sh(&format!("{KILLED} steward memory add one")).code,
        None
    );
    repo.sh("steward memory add one")
        .exits(0)
        .says("stored note 1");
    assert_eq!(repo.run("find . -name '.memory*'"), "");
}

/// Kills `command` as soon as it has changed `path`, or lets it end.
fn kill_after(repo: &Repo, command: &str, path: &Path) {
    let found = std::fs::read(path).ok();
    let mut steward = repo
        .command(&format!("exec {command}"))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while std::fs::read(path).ok() == found && steward.try_wait().unwrap().is_none() {}
    steward.kill().unwrap();
    let status = steward.wait().unwrap();
    assert!(status.success() || status.signal() == Some(9), "{status}");
}

#[test]
fn after_a_kill_between_two_files_an_install_can_be_finished_or_undone() {
    let repo = lived_in();
    let before = files(&repo);
    repo.run(INSTALL);
    let after = files(&repo);
    repo.run("steward uninstall");
    let written: Vec<_> = after
        .iter()
        .filter(|file| !file.2.is_empty() && !before.contains(file))
        .collect();
    let mut random = fastrand::Rng::with_seed(tokens::seed());
    for round in 0..8 {
        let (path, ..) = written[random.usize(..written.len())];
        kill_after(&repo, INSTALL, path);
        if round % 2 == 0 {
            repo.run(INSTALL);
            assert!(
                files(&repo) == after,
                "the install was killed after {path:?}"
            );
            kill_after(&repo, "steward uninstall", path);
        }
        repo.run("steward uninstall");
        assert!(
            files(&repo) == before,
            "round {round} was killed after {path:?}"
        );
    }
}

#[test]
fn an_install_that_stops_after_the_settings_is_undone_to_the_byte() {
    let repo = lived_in();
    let before = files(&repo);
    let changed = repo.sh(&format!("{INSTALL} --format json")).exits(0).json()["changed"].clone();
    assert_eq!(changed[0], ".git/steward/empties.json");
    repo.run("find .claude/skills .cursor .agents -type f -delete && steward uninstall");
    assert!(files(&repo) == before);
}

#[test]
fn twenty_writers_at_once_lose_nothing() {
    let repo = lived_in();
    let twenty = |command: &str| {
        repo.sh(&format!(
            "for n in $(seq 10 29); do ({command} && echo finished) & done; wait"
        ))
        .says_times("finished", 20);
    };
    twenty("steward allow 0123456789abcd$((n / 2 + 10)) --reason harmless");
    assert_eq!(
        repo.read("steward.toml").matches("[[allow]]").count(),
        10,
        "each is asked for twice"
    );
    twenty("steward provider add own$n --run true --on start");
    assert_eq!(repo.run("steward provider list").lines().count(), 20);
    twenty("steward memory add note $n");
    assert_eq!(
        repo.sh("steward memory stats --format json").json()["entries"],
        20
    );
    let before = files(&repo);
    twenty(INSTALL);
    repo.sh(INSTALL).exits(0).says("nothing to change");
    twenty("steward uninstall");
    assert!(files(&repo) == before);
}

#[test]
fn a_report_that_is_lost_is_no_pass_unless_its_reader_left() {
    let repo = lived_in();
    repo.write("../report", [b'\n'; 2048]);
    for command in [
        "steward check",
        "steward memory export",
        "steward rules sync",
        "steward forest mycelium --format json",
    ] {
        let command = format!("{command} >> ../report");
        repo.sh(&format!("trap '' XFSZ; ulimit -f 2; exec {command}"))
            .exits(2)
            .says("report could not be written");
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = repo
        .command(INSTALL)
        .stderr(writer.try_clone().unwrap())
        .stdout(writer)
        .status()
        .unwrap();
    assert!(status.success() && repo.has(".cursor/hooks.json"));
}

#[test]
fn a_build_does_not_outlive_a_steward_that_is_killed() {
    // The output fills its pipe, so the kill comes once steward is watching.
    let repo = Repo::with(
        "[[build]]\nrun = \"exec 3> $HOME/held; seq 30000; kill -KILL $PPID; sleep 600\"\n",
    );
    repo.commit("c.txt", "c\n", "feat: c");
    // Reading ends when the last process that holds the other end does.
    repo.sh("mkfifo ~/held; cat ~/held & TMPDIR=~ steward check; echo code $?; wait")
        .says("code 137");
}

#[test]
fn no_write_follows_a_link_into_gits_folder_or_out_beside_the_hooks() {
    let repo = Repo::empty();
    repo.write(".git/own.toml", "# Private.\n");
    repo.run("ln -s .git/own.toml CLAUDE.md && ln -s .git/own.toml steward.toml && ln -s .git/info .claude");
    repo.sh("steward install --host claude")
        .exits(0)
        .says("CLAUDE.md is a link that leads out");
    repo.sh("steward allow 0123456789abcdef --reason harmless")
        .exits(2)
        .says("link");
    assert!(repo.read(".git/own.toml") == "# Private.\n" && !repo.has(".git/info/settings.json"));

    repo.script("hooks/pre-push", "#!/usr/bin/env perl\n");
    repo.run("rm steward.toml && mkdir ../outside && ln -s ../outside hooks.before-steward && git config core.hooksPath hooks");
    repo.sh("steward install")
        .exits(2)
        .says("hooks.before-steward is a link that leads out");
    assert_eq!(repo.run("ls -A ../outside"), "");
    repo.run("rm hooks.before-steward && ln -s ../outside .steward-drafts && touch ../outside/kept && steward install");
    assert_eq!(repo.run("ls -A ../outside"), "kept");
}
