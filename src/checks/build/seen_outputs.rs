//! This module remembers the ignored paths that a build in the working tree was seen to make.
//!
//! Those are outputs whatever they are called, so the private checkout must not get a copy of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::ignored;
use crate::fs::path::RepoPath;
use crate::fs::plan::{FileState, PLAIN_MODE};
use crate::git::Repo;

/// Returns the outputs that have been seen.
pub fn read(repo: &Repo) -> BTreeSet<RepoPath> {
    let list = fs::read(list_path(repo)).unwrap_or_default();
    list.split_str("\0").map(RepoPath::new).collect()
}

/// Adds those of `made` that are not known by their names. If that fails, they are copied as before.
pub fn record(repo: &Repo, root: &Path, made: &[RepoPath]) {
    // A build may seed a settings file such as `.env`, which the user then makes their own.
    let is_settings_file =
        |path: &RepoPath| path.name().starts_with('.') && root.join(path.as_path()).is_file();
    let is_unknown =
        |path: &&RepoPath| !ignored::is_output(&path.as_path()) && !is_settings_file(path);

    let unknown: Vec<RepoPath> = made.iter().filter(is_unknown).cloned().collect();
    if unknown.is_empty() {
        return;
    }
    let mut outputs = read(repo);
    outputs.extend(unknown);

    let list = bstr::join("\0", outputs.iter().map(RepoPath::bytes));
    if let Err(error) = FileState::file(list, PLAIN_MODE).write_atomically(&list_path(repo)) {
        tracing::debug!("the build's outputs were not recorded: {error:#}");
    }
}

/// Returns the file that holds the list.
pub fn list_path(repo: &Repo) -> PathBuf {
    repo.state_dir().join("outputs/seen")
}
