//! Makes the scratch repositories of trials, in which a gate finds steward just as it would in the clone.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::fs::path::parent_folder;
use crate::git::{Repo, ScratchRepo};
use crate::setup::{binary, markers};

/// Makes a repository that has `content` staged, with the record and the copies of steward that `repo` has.
pub fn of(repo: &Repo, content: &str) -> Result<ScratchRepo> {
    let scratch = ScratchRepo::new(content)?;
    let replica = Repo::at(&scratch.root())?;

    put_copy(
        &markers::binary_marker(repo),
        &markers::binary_marker(&replica),
    )?;
    if binary::is_executable(&markers::installed_binary(repo)) {
        return Ok(scratch);
    }

    put_copy(&binary::spare_path(repo), &binary::spare_path(&replica))?;
    if let Some(own) = binary::projects_copy(repo) {
        put_copy(&own, &binary::path_in_environment(&scratch.root()))?;
    }
    Ok(scratch)
}

/// Makes `copy` the same file as `original`, if that exists.
fn put_copy(original: &Path, copy: &Path) -> Result<()> {
    if !original.is_file() {
        return Ok(());
    }

    fs::create_dir_all(parent_folder(copy))?;
    // A link is much quicker, but cannot lead to another disk.
    if fs::hard_link(original, copy).is_err() {
        fs::copy(original, copy)?;
    }
    Ok(())
}
