//! Finds steward's state folder without opening the repository, wherever the layout allows that.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::git::Repo;

/// Returns [`Repo::state_dir`] for the working tree at `root`.
pub fn state_dir(root: &Path) -> Result<PathBuf> {
    let git_dir = root.join(".git");
    let has_usual_layout = git_dir.join("objects").is_dir();
    if has_usual_layout {
        return Ok(git_dir.join("steward"));
    }
    Ok(Repo::at(root)?.state_dir())
}
