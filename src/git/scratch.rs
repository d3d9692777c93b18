//! Makes temporary object stores, so that git can write objects without changing the repository.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// Makes a folder that is removed when the value is dropped.
pub(super) fn scratch_folder() -> Result<TempDir> {
    tempfile::Builder::new()
        .prefix("steward")
        .tempdir()
        .context("cannot make a temporary folder; check TMPDIR")
}

/// Makes `objects` an object store that has the store at `source` as its alternate.
pub(super) fn borrow_objects(objects: &Path, source: &Path) -> io::Result<()> {
    fs::create_dir_all(objects.join("info"))?;
    fs::create_dir_all(objects.join("pack"))?;

    let line = [source.as_os_str().as_encoded_bytes(), b"\n"].concat();
    fs::write(objects.join("info/alternates"), line)
}
