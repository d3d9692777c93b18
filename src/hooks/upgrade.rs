//! Hands a git hook's call to a newer steward on `PATH`.
//!
//! A hook names the binary that installed it. A package manager that keeps each version in a folder
//! of its own leaves that binary in place when it upgrades.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use semver::Version;
use tracing::info;

use super::call::{GitHookCall, verdict_of};
use super::record;
use crate::engine::Verdict;
use crate::fs::platform::canonicalize;
use crate::git::Repo;
use crate::setup::binary;
use crate::setup::configured::GIT_PID_VARIABLE;
use crate::{checks, process, text};

/// This record describes a file on `PATH` that was found to be no newer.
const RECORD: &str = "not-newer";
/// A version manager's shim can run another version without changing, so the record expires.
const RECORD_LIFE: Duration = Duration::from_hours(24);
const QUESTION_TIMEOUT: Duration = Duration::from_secs(5);

/// A `Lookup` says whether an earlier answer about the same file will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    Remembered,
    Fresh,
}

/// Returns the steward on `PATH`, if its version is higher than this one's.
///
/// This starts no process in the usual case, in which that steward is the one that is running.
pub fn find_newer(repo: &Repo, lookup: Lookup) -> Option<PathBuf> {
    let candidate = binary::on_path()?;
    let real = canonicalize(&candidate).ok()?;
    if real == binary::running().ok()? {
        return None;
    }

    // A project pins its version. The command on PATH for npm's package is the same one, behind Node.
    if binary::is_projects_own(repo) || binary::is_node_package() {
        return None;
    }

    let ours = Version::parse(env!("CARGO_PKG_VERSION")).ok()?;
    let metadata = fs::metadata(&real).ok()?;
    let modified = metadata.modified().ok()?;
    let identity = format!("{ours} {} {} {modified:?}", real.display(), metadata.len());

    let path = record::path(repo, RECORD);
    let is_known = record::read(&path, RECORD_LIFE).is_some_and(|it| it == identity.as_bytes());
    if is_known && lookup == Lookup::Remembered {
        return None;
    }

    if version_of(&candidate).is_some_and(|theirs| theirs > ours) && is_steward(&candidate) {
        return Some(candidate);
    }
    record::write(&path, identity);
    None
}

/// Has `binary` answer `call`, and returns its verdict.
pub fn hand_over(binary: &Path, call: &GitHookCall) -> Result<Verdict> {
    let shown = binary.display();
    info!("{shown} is newer, and answers this hook; `steward install` makes that permanent");

    let mut child = Command::new(binary)
        .args(["hook", call.hook.name()])
        .args(&call.arguments)
        .env_remove(GIT_PID_VARIABLE)
        .stdin(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot run {shown}; run `steward install`"))?;

    // A steward that stops reading says why through its exit status.
    if let Some(mut stdin) = child.stdin.take() {
        let _ = stdin.write_all(&call.input);
    }
    Ok(verdict_of(child.wait()?.code()))
}

/// Another program may have the same name, and would pass every push without checking it.
fn is_steward(binary: &Path) -> bool {
    let code = checks::policy::WEAKENED;
    output_of(binary, "explain").is_some_and(|codes| codes.contains(code.as_str()))
}

fn output_of(binary: &Path, argument: &str) -> Option<String> {
    let mut command = Command::new(binary);
    command.arg(argument);

    let finished = process::supervise(command, QUESTION_TIMEOUT).ok()?;
    Some(text::decode(&finished.output).into_owned())
}

fn version_of(binary: &Path) -> Option<Version> {
    let output = output_of(binary, "--version")?;
    let version = output
        .lines()
        .find_map(|line| line.strip_prefix("steward "))?;
    Version::parse(version.trim()).ok()
}
