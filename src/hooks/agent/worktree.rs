//! Finds a working tree without opening its repository, which costs more than the rest of most calls.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::git::Repo;

/// Returns the top of the working tree that holds `path`.
pub fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Returns [`Repo::state_dir`] for the working tree at `root`.
pub fn state_dir(root: &Path) -> Result<PathBuf> {
    let git_dir = root.join(".git");
    let has_usual_layout = git_dir.join("objects").is_dir();
    if has_usual_layout {
        return Ok(git_dir.join("steward"));
    }
    Ok(Repo::at(root)?.state_dir())
}
