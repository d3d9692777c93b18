//! Stores the small records that one run of a git hook leaves for the next. Each only saves work.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tracing::debug;

use crate::fs::plan::{FileState, PLAIN_MODE};
use crate::git::Repo;
use crate::setup;

/// Returns the path of the record called `name`.
pub fn path(repo: &Repo, name: &str) -> PathBuf {
    repo.state_dir().join(setup::HOOK_RECORDS).join(name)
}

/// Returns the record at `path`, unless it is missing or older than `max_age`.
pub fn read(path: &Path, max_age: Duration) -> Option<Vec<u8>> {
    let age = fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()?;
    if age > max_age {
        return None;
    }
    fs::read(path).ok()
}

/// Writes the record at `path`, if that can be done.
pub fn write(path: &Path, bytes: impl Into<Vec<u8>>) {
    if let Err(error) = FileState::file(bytes, PLAIN_MODE).write_atomically(path) {
        debug!("{error:#}");
    }
}
