//! Asking git what a push would do, and making a throw-away repository to try a gate in.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::command::{Git, complaint, git_in};
use super::snapshot::scratch_folder;
use crate::fs::plan::{EXECUTABLE, Entry};

/// What a read-only git command prints in `dir`, if it succeeds.
pub fn ask_git(dir: &Path, arguments: &[&str]) -> Option<String> {
    git_in(dir).args(arguments).text().ok()
}

/// What git would hand to the pre-push hook.
pub struct HookCall {
    pub remote: String,
    pub url: String,
    pub input: String,
}

/// A dry run of `git OPTIONS push ARGUMENTS`, with a hook that only notes its input. There is one call for each URL.
///
/// Git alone knows what `push.default`, a remote's refspecs and `--follow-tags` come to.
pub fn rehearse_push(dir: &Path, options: &[String], arguments: &[&str]) -> Result<Vec<HookCall>> {
    let hooks = scratch_folder()?;
    let script =
        "#!/bin/sh\n{ printf '%s\\0' \"$1\" \"$2\"; cat; printf '\\0'; } >> \"$0.calls\"\nexit 1\n";
    Entry::file(script, EXECUTABLE).put(&hooks.path().join("pre-push"))?;
    let mut git = git_in(dir);
    git.env("GIT_TERMINAL_PROMPT", "0")
        .args(options)
        .arg("-c")
        .arg(format!("core.hooksPath={}", hooks.path().display()));
    let output = git
        .args(["push", "--dry-run", "--recurse-submodules=no"])
        .args(arguments)
        .attempt(&[])?;
    let Ok(noted) = fs::read(hooks.path().join("pre-push.calls")) else {
        bail!("a dry run of it failed; git said: {}", complaint(&output))
    };
    let noted = String::from_utf8_lossy(&noted);
    let fields: Vec<_> = noted.split('\0').collect();
    Ok(fields
        .chunks_exact(3)
        .map(|call| HookCall {
            remote: call[0].into(),
            url: call[1].into(),
            input: call[2].into(),
        })
        .collect())
}

/// A repository on `main` with an empty `origin`, which is gone when this is dropped.
pub struct ScratchRepo(tempfile::TempDir);

impl ScratchRepo {
    /// `content` is staged in the file `sample`. With `is_committed`, it is the only commit.
    pub fn new(content: &str, is_committed: bool) -> Result<Self> {
        let practice = Self(scratch_folder()?);
        let git = |dir: &Path, arguments: &[&str]| {
            let plain = [
                "user.name=steward",
                "user.email=steward@example.invalid",
                "core.hooksPath=/dev/null",
                "commit.gpgSign=false",
            ];
            git_in(dir)
                .args(plain.iter().flat_map(|setting| ["-c", setting]))
                .args(arguments)
                .bytes()
                .map(drop)
        };
        git(
            practice.0.path(),
            &["init", "-q", "--template=", "--bare", "origin.git"],
        )?;
        git(
            practice.0.path(),
            &["init", "-q", "--template=", "--initial-branch=main", "work"],
        )?;
        let root = practice.root();
        fs::write(root.join("sample"), content)?;
        git(&root, &["remote", "add", "origin", "../origin.git"])?;
        git(&root, &["add", "--force", "sample"])?;
        if is_committed {
            git(&root, &["commit", "-q", "-m", "chore: try the gate"])?;
        }
        Ok(practice)
    }

    pub fn root(&self) -> PathBuf {
        self.0.path().join("work")
    }

    /// The line that git gives the pre-push hook for `git push origin main`.
    pub fn ref_line(&self) -> Result<String> {
        let head = git_in(&self.root()).args(["rev-parse", "HEAD"]).id()?;
        Ok(format!(
            "refs/heads/main {head} refs/heads/main {}\n",
            head.kind().null()
        ))
    }
}
