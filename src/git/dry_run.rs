//! Asks git what a push would do, and makes a temporary repository in which to try a hook.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::command::{GitCommand, NO_HOOKS, error_summary, git_in};
use super::configured_hooks::git_without_configured_hooks;
use super::scratch::ScratchFolder;
use crate::fs::plan::{EXECUTABLE_MODE, FileState};
use crate::text;

/// This pre-push hook appends its two arguments and its input to a file, each followed by a NUL.
/// Then it stops the push.
const RECORDING_HOOK: &str = r#"#!/bin/sh
{ printf '%s\0' "$1" "$2"; cat; printf '\0'; } >> "$0.calls"
exit 1
"#;

/// With these settings, a commit needs nothing from the user's configuration.
const SCRATCH_SETTINGS: [&str; 3] = [
    "user.name=steward",
    "user.email=steward@example.invalid",
    "commit.gpgSign=false",
];

/// A `HookCall` is what git would hand to the pre-push hook.
///
/// It does not derive `Debug`, because the URL may hold a password.
pub struct HookCall {
    /// This is the hook's first argument, which names the remote.
    pub remote: String,
    /// This is the hook's second argument.
    pub url: String,
    /// This is the list of refs, one on each line.
    pub input: String,
}

/// Makes a dry run of `git OPTIONS push ARGUMENTS`, and returns the hook's call for each URL.
///
/// Only git knows which refs follow from `push.default`, a remote's refspecs and `--follow-tags`.
pub fn dry_run_push(
    folder: &Path,
    options: &[String],
    arguments: &[&str],
) -> Result<Vec<HookCall>> {
    let hooks = ScratchFolder::new()?;
    FileState::file(RECORDING_HOOK, EXECUTABLE_MODE)
        .write_atomically(&hooks.path().join("pre-push"))?;

    let output = git_without_configured_hooks(folder, options)?
        .env("GIT_TERMINAL_PROMPT", "0")
        .settings(&[&format!(
            "core.hooksPath={}",
            text::with_slashes(hooks.path())
        )])
        .args(["push", "--dry-run", "--recurse-submodules=no"])
        .args(arguments)
        .run_unchecked(&[])?;

    let Ok(recording) = fs::read(hooks.path().join("pre-push.calls")) else {
        bail!(
            "a dry run of it failed; git said: {}",
            error_summary(&output)
        );
    };
    Ok(parse_calls(&String::from_utf8_lossy(&recording)))
}

/// Parses what [`RECORDING_HOOK`] wrote.
fn parse_calls(recording: &str) -> Vec<HookCall> {
    let fields: Vec<&str> = recording.split('\0').collect();
    let (calls, _) = fields.as_chunks();

    calls
        .iter()
        .map(|&[remote, url, input]| HookCall {
            remote: remote.to_owned(),
            url: url.to_owned(),
            input: input.to_owned(),
        })
        .collect()
}

/// A `ScratchRepo` is a repository on `main` with an empty `origin`. It is removed when dropped.
#[derive(Debug)]
pub struct ScratchRepo {
    folder: ScratchFolder,
}

impl ScratchRepo {
    /// Makes a repository with `content` staged in the file `sample`.
    pub fn new(content: &str) -> Result<Self> {
        let repo = Self {
            folder: ScratchFolder::new()?,
        };
        let top = repo.folder.path();
        run_git(top, &["init", "-q", "--template=", "--bare", "origin.git"])?;
        run_git(
            top,
            &["init", "-q", "--template=", "--initial-branch=main", "work"],
        )?;

        let root = repo.root();
        fs::write(root.join("sample"), content)?;
        run_git(&root, &["remote", "add", "origin", "../origin.git"])?;
        run_git(&root, &["add", "--force", "sample"])?;
        Ok(repo)
    }

    /// Commits the staged file.
    pub fn commit(&self) -> Result<()> {
        git_without_configured_hooks(&self.root(), &[])?
            .settings(&NO_HOOKS)
            .settings(&SCRATCH_SETTINGS)
            .args(["commit", "-q", "-m", "chore: try the gate"])
            .run()
    }

    /// Returns the top of the working tree.
    pub fn root(&self) -> PathBuf {
        self.folder.path().join("work")
    }

    /// Returns the line that git gives the pre-push hook for `git push origin main`.
    pub fn ref_line(&self) -> Result<String> {
        let head = git_in(&self.root()).args(["rev-parse", "HEAD"]).read_id()?;
        let absent = head.kind().null();
        Ok(format!("refs/heads/main {head} refs/heads/main {absent}\n"))
    }
}

fn run_git(folder: &Path, arguments: &[&str]) -> Result<()> {
    git_in(folder).settings(&NO_HOOKS).args(arguments).run()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_url_has_a_call_even_with_nothing_to_push() {
        let calls = parse_calls("origin\0one\0a\nb\n\0origin\0two\0\0");

        let fields: Vec<[&str; 3]> = calls
            .iter()
            .map(|call| [&call.remote, &call.url, &call.input].map(String::as_str))
            .collect();
        assert_eq!(fields, [["origin", "one", "a\nb\n"], ["origin", "two", ""]]);
    }
}
