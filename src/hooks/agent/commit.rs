//! Gives the agent the warnings for a commit that it has just made, once.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;
use tracing::info;

use super::decision::Decision;
use super::request::HookRequest;
use crate::git::{Oid, Repo};
use crate::hooks::git;
use crate::hooks::shell::{self, Call};
use crate::output::brief;
use crate::scope;

/// A commit that is younger than this is taken to be the one that the command made.
const FRESH_SECONDS: i64 = 600;

/// Returns the warnings for the commit that `command` made, unless its `output` shows them already.
/// `calls` is `None` if the command cannot be parsed.
pub fn warnings(
    request: &HookRequest,
    command: &str,
    calls: Option<&[Call]>,
    output: &str,
) -> Result<Decision> {
    let Some(dir) = commit_dir(request, command, calls) else {
        return Ok(Decision::Silent);
    };
    // The command may have tried to commit outside any repository.
    let Ok(repo) = Repo::at(dir) else {
        return Ok(Decision::Silent);
    };
    let Some(head) = new_head(&repo)? else {
        return Ok(Decision::Silent);
    };
    let Some(report) = git::post_commit(&repo)? else {
        return Ok(Decision::Silent);
    };
    if report.findings.is_empty() || !claim(&repo, head) {
        return Ok(Decision::Silent);
    }

    let is_shown_already = report
        .findings
        .iter()
        .all(|finding| output.contains(&format!("warning {}", finding.code)));
    if is_shown_already {
        info!("git's hook has already shown the commit's warnings");
        return Ok(Decision::Silent);
    }

    Ok(Decision::Context(format!(
        "steward found this in the commit that was just made. \
         It is easiest to fix before the next commit.\n{}",
        brief::render(&report, |_| true)
    )))
}

/// Returns the directory in which the command last committed, or `None` if it did not commit.
fn commit_dir<'a>(
    request: &'a HookRequest,
    command: &str,
    calls: Option<&'a [Call]>,
) -> Option<&'a Path> {
    if !shell::unquoted(command).contains("git") {
        return None;
    }
    let Some(calls) = calls else {
        return command.contains("commit").then_some(&request.dir);
    };

    let commit = calls.iter().rfind(|call| call.commits())?;
    Some(commit.dir.as_deref().unwrap_or(&request.dir))
}

/// Returns `HEAD`, unless it is an old, published commit. A failed `git commit` leaves one there.
fn new_head(repo: &Repo) -> Result<Option<Oid>> {
    let Some(head) = repo.head()? else {
        return Ok(None);
    };

    let age = jiff::Timestamp::now().as_second() - repo.commit(head)?.committed;
    let is_new = age < FRESH_SECONDS || !scope::is_published(repo, head)?;
    Ok(is_new.then_some(head))
}

/// Returns whether this hook is the first to report on `commit`. Two entries may run at once, and
/// only one of them can create the file.
fn claim(repo: &Repo, commit: Oid) -> bool {
    let folder = repo.state_dir().join("told");
    fs::create_dir_all(&folder).is_ok() && File::create_new(folder.join(commit.to_string())).is_ok()
}
