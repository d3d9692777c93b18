//! Leaves a trace when the hook fails, for `steward doctor` to show.
//!
//! A host gets the same empty reply from a broken hook as from an idle one. The trace is the only
//! way to tell them apart.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::OnceLock;

use super::request::{Flags, HookRequest};
use super::worktree;
use crate::fs::path::working_tree_root;
use crate::hosts::Host;
use crate::secrets::Redactor;
use crate::setup::doctor::failures::{self, HookFailure};
use crate::{checks, config};

/// This is where in steward's source the first panic happened.
static PANIC_LOCATION: OnceLock<String> = OnceLock::new();

/// Records that the hook failed while it answered `request`.
pub fn record(request: &HookRequest, problem: &str) {
    // An unknown event's name is arbitrary text from the payload.
    let event = if request.event_kind.is_some() {
        Some(request.event.as_str())
    } else {
        None
    };
    store(&request.dir, Some(request.host), event, problem);
}

/// Records that the hook failed, where only its command line is known.
pub fn record_without_request(flags: &Flags, problem: &str) {
    let dir = std::env::current_dir().unwrap_or_default();
    store(&dir, flags.host, flags.event.as_deref(), problem);
}

/// Returns the value of `result`, or records its error. `task` completes "could not ...".
pub fn value_or_record<T>(
    request: &HookRequest,
    task: &str,
    result: anyhow::Result<T>,
) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        // Hosts call the hook in any folder. Outside a repository there is simply nothing to do.
        Err(_) if working_tree_root(&request.dir).is_none() => {
            tracing::info!("{} is not in a working tree", request.dir.display());
            None
        }
        Err(error) => {
            record(request, &format!("steward could not {task}: {error:#}"));
            None
        }
    }
}

/// Makes [`catch_panic`] say where a panic happened, which the panic's own value does not.
pub fn note_panic_locations() {
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if let Some(location) = info.location() {
            PANIC_LOCATION.get_or_init(|| location.to_string());
        }
        print_panic(info);
    }));
}

/// Runs `work`, and returns a description of the panic if there is one.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|value| {
        let message = match value.downcast_ref::<String>() {
            Some(message) => message.as_str(),
            None => value.downcast_ref::<&str>().copied().unwrap_or_default(),
        };
        match PANIC_LOCATION.get() {
            Some(location) => format!("steward crashed at {location}, which is a bug: {message}"),
            None => format!("steward crashed, which is a bug: {message}"),
        }
    })
}

fn store(dir: &Path, host: Option<Host>, event: Option<&str>, problem: &str) {
    let redactor = Redactor::for_storing(config::custom_patterns_around(dir, checks::catalog()));
    let failure = HookFailure::new(host, event, problem, &redactor);
    tracing::warn!("the hook failed: {}", failure.problem);

    let Some(root) = working_tree_root(dir) else {
        return;
    };
    let stored = worktree::state_dir(root).and_then(|state| failures::add(&state, failure));
    if let Err(error) = stored {
        tracing::warn!("the failure could not be recorded: {error:#}");
    }
}
