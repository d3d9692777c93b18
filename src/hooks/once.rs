//! Keeps steward from checking the same thing twice for one git command.
//!
//! A git that runs steward from its configuration runs the hook file next, which is there for older
//! gits. The first run therefore leaves its verdict for the second. A verdict counts once, for the
//! same call, and only while the git that asked for it is running. In any doubt, steward checks again.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use tracing::{debug, info};

use super::call::{GitHookCall, verdict_of};
use super::record;
use crate::engine::Verdict;
use crate::git::Repo;
use crate::setup::configured::GIT_PID_VARIABLE;
use crate::{process, text};

/// After this long, another process may have been given the id that git had.
const MAX_AGE: Duration = Duration::from_mins(10);

/// A `Receipt` is what the configured hook leaves for the hook file.
#[derive(Debug, Serialize, Deserialize)]
struct Receipt {
    git_pid: u32,
    /// This is a digest of the call, since a remote's URL may hold a password.
    call: String,
    exit_code: u8,
}

/// Returns whether git started this process from its configuration, and not from a hook file.
pub fn is_configured_run() -> bool {
    git_pid().is_some()
}

/// Returns the verdict that the configured hook gave on `call`, if the hook file is now repeating it.
pub fn take_earlier_verdict(repo: &Repo, call: &GitHookCall) -> Option<Verdict> {
    if is_configured_run() {
        return None;
    }

    let path = receipt_path(repo, call);
    let receipt: Receipt = serde_json::from_slice(&record::read(&path, MAX_AGE)?).ok()?;
    if receipt.call != digest(repo, call) || !process::is_running(receipt.git_pid) {
        debug!("the configured hook's verdict is that of another git command");
        return None;
    }

    fs::remove_file(path).ok()?;
    info!("the hook in git's configuration has already checked this");
    Some(verdict_of(Some(receipt.exit_code.into())))
}

/// Leaves `verdict` for the hook file, if this is the configured hook.
pub fn leave_verdict(repo: &Repo, call: &GitHookCall, verdict: Verdict) {
    let Some(git_pid) = git_pid() else {
        return;
    };
    let receipt = Receipt {
        git_pid,
        call: digest(repo, call),
        exit_code: verdict.exit_code(),
    };
    let bytes = serde_json::to_vec(&receipt).unwrap_or_default();
    record::write(&receipt_path(repo, call), bytes);
}

fn git_pid() -> Option<u32> {
    env::var(GIT_PID_VARIABLE).ok()?.parse().ok()
}

fn receipt_path(repo: &Repo, call: &GitHookCall) -> PathBuf {
    record::path(repo, call.hook.name())
}

fn digest(repo: &Repo, call: &GitHookCall) -> String {
    let worktree = repo.worktree_state_dir();
    let skipped = env::var_os("STEWARD_SKIP").unwrap_or_default();

    let mut parts = vec![
        worktree.as_os_str().as_encoded_bytes(),
        skipped.as_encoded_bytes(),
        // A hook file hands on an empty list as one blank line.
        call.input.trim_ascii(),
    ];
    parts.extend(call.arguments.iter().map(|it| it.as_encoded_bytes()));
    text::digest(parts)
}
