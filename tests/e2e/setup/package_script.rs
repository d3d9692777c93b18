//! `steward install` is fit for a package's `prepare` script.

use crate::support::{BINARY, Repo, quoted, tokens};

/// Package managers name the script that they run in this variable.
const PREPARE: &str = "npm_lifecycle_event=prepare steward install";

#[test]
fn it_guards_the_clone_from_any_folder_and_says_one_line() {
    let repo = Repo::without_hooks();
    repo.write("CLAUDE.md", "# Notes\n");
    repo.write("web/package.json", "{}");

    let first = repo.sh(&format!("cd web && {PREPARE}")).exits(0);
    assert_eq!(first.text(), "steward: installed\n");
    let second = repo.sh("steward install").exits(0);
    assert_eq!(second.text(), "steward: nothing to change\n");

    repo.commit("key.txt", tokens::github(), "feat: key");
    repo.blocks("", "secrets/github");
}

#[test]
fn a_warning_still_shows() {
    let repo = Repo::without_hooks();
    repo.write("steward.toml", "[install]\nrequire = true\n");

    repo.sh(PREPARE).exits(0).says("warning");
}

#[test]
fn it_succeeds_and_writes_nothing_where_there_is_no_clone_to_guard() {
    let repo = Repo::without_hooks();
    repo.write(".gitignore", "unpacked\n");
    repo.write("vendored/steward.toml", "");
    repo.write("../copied/.git", "gitdir: /nowhere\n");
    repo.run("mkdir -p node_modules/tool unpacked/tool");
    let sandbox = repo.at("");
    let before = sandbox.snapshot();

    for (command, reason) in [
        (
            "cd $HOME && steward install".to_owned(),
            "not in a git repository",
        ),
        (
            format!("PATH= {} install", quoted(BINARY)),
            "git is not on PATH",
        ),
        (format!("CI=true {PREPARE}"), "running in CI"),
        (
            format!("cd node_modules/tool && {PREPARE}"),
            "another project",
        ),
        (format!("cd unpacked/tool && {PREPARE}"), "another project"),
        (format!("cd vendored && {PREPARE}"), "another project"),
        (format!("cd ../copied && {PREPARE}"), "cannot open"),
    ] {
        repo.sh(&command).exits(0).says(reason);
        let json = repo.sh(&format!("{command} --format json")).exits(0).json();
        assert_eq!(json["active"], false, "{command}");
    }
    assert!(sandbox.snapshot() == before);

    // Someone who types the command in CI means it.
    repo.run("CI=true steward install");
    assert!(repo.has(".git/hooks/pre-push"));
}
