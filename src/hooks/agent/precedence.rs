//! Decides which entry answers, when a host runs more than one of steward's for the same event.
//!
//! A project's entry always answers. A user's own leaves the lifecycle events to it, and the plugin
//! leaves everything to either. The plugin does so only while there is no sign that the host is
//! skipping that entry, as it may in a folder that is not trusted.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, iter};

use super::request::HookRequest;
use super::session::{Session, StartTimes};
use crate::fs::path::working_tree_root;
use crate::hosts::{self, EntryScope, EventKind, Host};
use crate::setup::doctor::matchers;

/// The entries for one start of a session all run within this time.
const SAME_START: Duration = Duration::from_mins(1);

/// Notes which kind of entry has heard that a session starts, if that is what `request` says.
pub fn note_start(request: &HookRequest) {
    if request.event_kind != Some(EventKind::SessionStart) {
        return;
    }

    with_start_times(request, |times| {
        let now = Some(SystemTime::now());
        match request.flags.scope {
            EntryScope::Plugin => times.plugin = now,
            EntryScope::Project | EntryScope::User => times.entry = now,
        }
    });
}

/// Returns whether `request` came through the plugin, and an entry in the host's settings answers it.
pub fn is_plugin_superseded(request: &HookRequest) -> bool {
    if request.flags.scope != EntryScope::Plugin {
        return false;
    }
    let Some(root) = working_tree_root(&request.dir) else {
        return false;
    };
    if !has_entry_for(request, &settings_folder(request.host, root)) {
        return false;
    }

    // At the start, the entry may not have run yet.
    request.event_kind == Some(EventKind::SessionStart)
        || with_start_times(request, |times| is_entry_skipped(times)) != Some(true)
}

/// Returns whether the project's own entry for the host answers the lifecycle event in `request`.
///
/// A host runs a user's entry beside the project's, and some hosts run another host's entries.
pub fn is_lifecycle_left_to_project(request: &HookRequest, root: &Path) -> bool {
    let host = request.host;
    let is_other_hosts_entry = request
        .flags
        .host
        .is_some_and(|owner| owner != host && owner.has_entries_run_by_others());
    if request.flags.scope != EntryScope::User && !is_other_hosts_entry {
        return false;
    }
    hosts::calls_steward(&settings_folder(host, root).join(host.facts().project.settings))
}

/// Returns the folder whose settings `host` has loaded, for a session in the repository at `root`.
fn settings_folder(host: Host, root: &Path) -> PathBuf {
    let variable = host.facts().settings.start_folder_variable;
    let start_folder = variable.and_then(env::var_os);
    start_folder.map_or_else(|| root.to_owned(), PathBuf::from)
}

/// Returns whether the settings in `folder`, or the user's, have an entry that `request` also reaches.
fn has_entry_for(request: &HookRequest, folder: &Path) -> bool {
    let host = request.host;

    for owner in iter::once(host).chain(host.also_runs_entries_of()) {
        // Another host's entries know the tools by other names.
        let must_match = request.is_before_tool() && owner == host;
        let mut gates = owner.gates(folder);
        gates.retain(|gate| !must_match || matchers::lets_in(host, gate, &request.tool));

        if gates.iter().any(|gate| gate.can_block) {
            return true;
        }
    }
    false
}

/// Returns whether the plugin heard the latest start of the session, and no entry did.
fn is_entry_skipped(times: &StartTimes) -> bool {
    let Some(plugin) = times.plugin else {
        return false;
    };
    times.entry.is_none_or(|entry| entry + SAME_START < plugin)
}

/// Calls `visit` with the session's start times, and stores them. Returns `None` outside a repository.
fn with_start_times<T>(
    request: &HookRequest,
    visit: impl FnOnce(&mut StartTimes) -> T,
) -> Option<T> {
    // These notes are apart from the session's others, which a compaction clears.
    let id = format!("entries of {}", request.session_id);
    let mut session = Session::new(working_tree_root(&request.dir)?, &id);

    let result = visit(&mut session.notes().ok()?.start_times);
    session.save();
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_skipped_if_it_missed_the_latest_start() {
        let at = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);

        for (entry, plugin, is_skipped) in [
            (None, None, false),
            (None, Some(900), true),
            (Some(899), Some(900), false),
            (Some(901), Some(900), false),
            (Some(100), Some(900), true),
        ] {
            let times = StartTimes {
                entry: entry.map(at),
                plugin: plugin.map(at),
            };
            assert_eq!(is_entry_skipped(&times), is_skipped, "{times:?}");
        }
    }
}
