//! The files that a tool call touches, and whether its host sees that.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;

use crate::fs::path;
use crate::git::Repo;
use crate::hooks::agent::request::{Action, Request};
use crate::hooks::agent::session::Session;
use crate::hooks::shell::Call;
use crate::hosts::Host;

/// File times come from a coarser clock.
const CLOCK_LAG: Duration = Duration::from_millis(15);
/// How far back to look after a command whose start was not seen.
const RECENT: Duration = Duration::from_mins(1);

pub struct Touch {
    pub path: PathBuf,
    pub is_edit: bool,
    /// The host loads the matching rules of its own formats for this.
    pub is_seen_by_host: bool,
}

/// Claude Code counts a command as a read only if each of its parts shows one named file, or echoes.
fn is_plain_read(command: &str, calls: &[Call]) -> bool {
    let shows_one = |call: &Call| matches!(&call.reads()[..], [file] if !file.to_string_lossy().contains(['*', '?']));
    let is_plain = |call: &Call| {
        call.writes.is_empty() && (shows_one(call) || matches!(call.program(), "echo" | "printf"))
    };
    calls
        .iter()
        .all(|call| is_plain(call) && call.dir == calls[0].dir)
        && !command.trim_start().starts_with("cd ")
}

pub fn of(request: &Request, calls: &[Call]) -> Vec<Touch> {
    let named = |paths: &[String], is_edit, is_seen_by_host| {
        paths
            .iter()
            .map(|path| Touch {
                path: request.dir.join(path),
                is_edit,
                is_seen_by_host,
            })
            .collect()
    };
    match &request.action {
        Action::Write { paths, .. } | Action::Wrote(paths) => {
            named(paths, true, request.host != Host::Copilot)
        }
        Action::Read(paths) => named(paths, false, true),
        Action::Run(command) | Action::Ran { command, .. } => {
            let is_seen_by_host = request.host == Host::Claude && is_plain_read(command, calls);
            let reads = calls
                .iter()
                .flat_map(Call::reads)
                .filter(|path| path.is_file());
            let edits = calls.iter().flat_map(Call::edits).flatten();
            // After a `cd` that the host has followed, a relative name may lead astray.
            let edits = edits.filter(|path| !has_moved(request, calls) || path.exists());
            (edits.map(|path| Touch {
                path,
                is_edit: true,
                is_seen_by_host: false,
            }))
            .chain(reads.map(|path| Touch {
                path,
                is_edit: false,
                is_seen_by_host,
            }))
            .collect()
        }
        Action::Start { .. } | Action::Life(_) | Action::Other => Vec::new(),
    }
}

fn has_moved(request: &Request, calls: &[Call]) -> bool {
    matches!(&request.action, Action::Ran { command, .. } if request.host == Host::Claude && command.contains("cd "))
        && calls.iter().any(|call| !call.edits().is_empty())
}

pub fn may_be_unseen(request: &Request, calls: &[Call]) -> bool {
    let is_unparsed =
        matches!(request.action, Action::Run(_) | Action::Ran { .. }) && calls.is_empty();
    is_unparsed || has_moved(request, calls) || calls.iter().any(Call::may_edit_unseen)
}

/// Before a command, notes the time. After it, gives the files that git sees as changed and that are newer.
pub fn unseen(
    request: &Request,
    calls: &[Call],
    root: &Path,
    session: &mut Session,
) -> Result<Vec<Touch>> {
    let now = SystemTime::now();
    if !request.is_after() {
        session.notes()?.command_began = Some(now - CLOCK_LAG);
        return Ok(Vec::new());
    }
    let began = session
        .notes()?
        .command_began
        .take()
        .unwrap_or(now - RECENT);
    let repo = Repo::at(root)?;
    let mut changed = repo.changed_files()?;
    if let Some(head) = repo.head()?.filter(|_| calls.iter().any(Call::commits)) {
        let commit = repo.commit(head)?;
        changed.extend(
            repo.touched_from_all(
                commit.tree,
                &commit
                    .parents
                    .iter()
                    .map(|&id| repo.tree_of(id))
                    .collect::<Result<Vec<_>>>()?,
            )?,
        );
    }
    // What is moved or copied may keep its time, so where it arrives counts too.
    let arrivals: Vec<_> = calls
        .iter()
        .filter(|call| call.moves_many())
        .flat_map(Call::edits)
        .flatten()
        .filter_map(|path| path.parent().map(path::resolved))
        .collect();
    let is_fresh = |path: &PathBuf| {
        arrivals
            .iter()
            .any(|folder| folder != root && path.starts_with(folder))
            || path
                .symlink_metadata()
                .and_then(|meta| meta.modified())
                .is_ok_and(|at| at >= began)
    };
    let fresh = changed
        .into_iter()
        .map(|path| root.join(path.as_path()))
        .filter(is_fresh);
    Ok(fresh
        .map(|path| Touch {
            path,
            is_edit: true,
            is_seen_by_host: false,
        })
        .collect())
}
