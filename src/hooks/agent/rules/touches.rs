//! Finds the files that a tool call touches, and whether its host notices that.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;

use crate::fs::path::{self, RepoPath};
use crate::git::Repo;
use crate::hooks::agent::request::{Action, HookRequest};
use crate::hooks::agent::session::Session;
use crate::hooks::shell::{Call, PROGRAMS, native_path};
use crate::hosts::ShellKind;

/// File times come from a coarser clock, which can be this far behind.
const CLOCK_LAG: Duration = Duration::from_millis(15);
/// A command whose start was not seen is taken to have run this long.
const ASSUMED_RUN_TIME: Duration = Duration::from_mins(1);

/// A `Touch` is an access to a file, which may be in any working tree or in none.
#[derive(Debug)]
pub struct Touch {
    pub path: PathBuf,
    pub access: Access,
}

/// A `TouchedFile` is an access to a file of a known working tree.
#[derive(Debug)]
pub struct TouchedFile {
    pub path: RepoPath,
    pub access: Access,
}

/// An `Access` says how a file is touched.
#[derive(Clone, Copy, Debug, Default)]
pub struct Access {
    pub is_edit: bool,
    /// This says whether it makes the host load the file's rules that are in the host's own
    /// formats.
    pub is_seen_by_host: bool,
}

impl Access {
    /// No host notices which files a shell command edits.
    const SHELL_EDIT: Self = Self {
        is_edit: true,
        is_seen_by_host: false,
    };

    fn to(self, path: PathBuf) -> Touch {
        Touch { path, access: self }
    }
}

/// Returns the files that the tool's input, or its shell command, names.
pub fn named(request: &HookRequest, calls: &[Call]) -> Vec<Touch> {
    if let Some(command) = request.action.command() {
        return named_in_command(request, command, calls);
    }

    let is_edit = !matches!(request.action, Action::Read(_));
    let access = Access {
        is_edit,
        is_seen_by_host: !is_edit || request.host.facts().behaviour.loads_rules_on_edit,
    };
    let paths = request.action.paths().iter();
    paths
        .map(|path| access.to(request.dir.join(native_path(path))))
        .collect()
}

/// Returns whether a shell command may edit files that [`named`] does not find.
pub fn may_edit_unnamed(request: &HookRequest, calls: &[Call]) -> bool {
    let is_unparsed = request.action.command().is_some() && calls.is_empty();
    is_unparsed
        || edits_after_followed_cd(request, calls)
        || calls.iter().any(Call::may_edit_unseen)
}

/// Notes the time before a command runs, for [`unnamed`] to use afterwards.
pub fn note_command_start(session: &mut Session) -> Result<()> {
    let began = SystemTime::now() - CLOCK_LAG;
    session.notes()?.command_began = Some(began);
    Ok(())
}

/// Returns the files that git sees as changed, and that were written while the command ran.
pub fn unnamed(calls: &[Call], root: &Path, session: &mut Session) -> Result<Vec<Touch>> {
    let assumed_start = SystemTime::now() - ASSUMED_RUN_TIME;
    let began = session
        .notes()?
        .command_began
        .take()
        .unwrap_or(assumed_start);

    // A file that is moved or copied may keep its time, so the folder where it arrives counts too.
    let mut destinations = destination_folders(calls);
    destinations.retain(|folder| folder != root);

    let mut touches = Vec::new();
    for changed in changed_files(calls, root)? {
        let path = root.join(changed.as_path());
        let has_arrived = destinations.iter().any(|folder| path.starts_with(folder));
        if has_arrived || is_modified_since(&path, began) {
            touches.push(Access::SHELL_EDIT.to(path));
        }
    }
    Ok(touches)
}

fn named_in_command(request: &HookRequest, command: &str, calls: &[Call]) -> Vec<Touch> {
    let mut touches = Vec::new();

    let names_may_be_wrong = edits_after_followed_cd(request, calls);
    for path in calls.iter().flat_map(Call::edits).flatten() {
        if !names_may_be_wrong || path.exists() {
            touches.push(Access::SHELL_EDIT.to(path));
        }
    }

    let read = Access {
        is_edit: false,
        is_seen_by_host: request.host.facts().behaviour.loads_rules_on_shell_read
            && request.shell == ShellKind::Posix
            && is_plain_read(command, calls),
    };
    for path in calls.iter().flat_map(Call::reads) {
        if path.is_file() {
            touches.push(read.to(path));
        }
    }
    touches
}

/// A host counts a command as a read only if each of its parts shows one named file, or echoes.
fn is_plain_read(command: &str, calls: &[Call]) -> bool {
    let changes_dir = command.trim_start().starts_with("cd ")
        || calls.iter().any(|call| call.dir != calls[0].dir);
    !changes_dir && calls.iter().all(only_shows_text)
}

fn only_shows_text(call: &Call) -> bool {
    let is_plain = PROGRAMS.is_plain_reader(call.program()) && call.input_files.is_empty();
    let shows_one_file = match call.reads().as_slice() {
        [file] if is_plain => !file.to_string_lossy().contains(['*', '?']),
        _ => false,
    };
    call.writes.is_empty() && (shows_one_file || matches!(call.program(), "echo" | "printf"))
}

/// Returns whether the command edited files and the host has followed its `cd`. Relative names then
/// start from the wrong directory.
fn edits_after_followed_cd(request: &HookRequest, calls: &[Call]) -> bool {
    let Action::Ran { command, .. } = &request.action else {
        return false;
    };
    request.host.facts().behaviour.follows_cd
        && command.contains("cd ")
        && calls.iter().any(|call| !call.edits().is_empty())
}

/// Returns the uncommitted files, and those of the last commit if the command made one.
fn changed_files(calls: &[Call], root: &Path) -> Result<Vec<RepoPath>> {
    let repo = Repo::at(root)?;
    let mut changed = repo.changed_files()?;

    if let Some(head) = repo.head()?
        && calls.iter().any(Call::commits)
    {
        let commit = repo.commit(head)?;
        let parent_trees = commit.parents.iter().map(|&parent| repo.tree_of(parent));
        let parent_trees = parent_trees.collect::<Result<Vec<_>>>()?;
        changed.extend(repo.touched_from_all(commit.tree, &parent_trees)?);
    }
    Ok(changed.into_iter().collect())
}

/// Returns the folders into which the command moves or copies many files at once.
fn destination_folders(calls: &[Call]) -> Vec<PathBuf> {
    calls
        .iter()
        .filter(|call| call.moves_many())
        .flat_map(Call::edits)
        .flatten()
        .filter_map(|path| path.parent().map(path::resolve_folders))
        .collect()
}

fn is_modified_since(path: &Path, since: SystemTime) -> bool {
    let modified = path
        .symlink_metadata()
        .and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time >= since)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hooks::shell;

    fn is_plain(command: &str) -> bool {
        is_plain_read(
            command,
            &shell::calls(command, ShellKind::Posix, Path::new("/nonexistent")).unwrap(),
        )
    }

    #[test]
    fn a_plain_read_shows_one_named_file_at_a_time() {
        for command in ["cat a", "head -n 3 a; echo; cat b"] {
            assert!(is_plain(command), "{command}");
        }
        for command in [
            "cat a b",
            "cat *.rs",
            "cat a > b",
            "cat a | wc -l",
            "cd x && cat a",
        ] {
            assert!(!is_plain(command), "{command}");
        }
    }
}
