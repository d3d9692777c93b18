//! A private checkout is steward's own copy of a commit, in the user's cache folder.
//!
//! Each repository has one. It is reused, so that a build's outputs are still there next time.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

use super::dependencies;
use super::path_map::PathMap;
use super::recursion::repository_id;
use crate::config::Build;
use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};

/// A `PrivateCheckout` holds a lock, so no other run can use the folder until it is dropped.
#[derive(Debug)]
pub struct PrivateCheckout {
    pub root: PathBuf,
    /// This maps paths from the working tree to `root`. A bare repository has none.
    pub path_map: Option<PathMap>,
    /// This committed symbolic link leads back to the working tree.
    pub link_to_disk: Option<RepoPath>,
    _lock: File,
}

impl PrivateCheckout {
    /// Checks `commit` out, once any other run is done with the folder.
    pub fn check_out(repo: &Repo, commit: Oid) -> Result<Self> {
        let home = checkouts_folder()?.join(repository_id(repo.common_dir()));
        let trees = home.join("trees");
        let lock = create_and_lock(&trees, &home.join("lock")).with_context(|| {
            format!(
                "cannot make a private checkout in {}; set XDG_CACHE_HOME to a folder you can write",
                home.display()
            )
        })?;

        // Some tools take the project's name from its folder, so the checkout has the same name.
        let name = repo.root().and_then(Path::file_name);
        let root = dunce::canonicalize(trees)?.join(name.unwrap_or(OsStr::new("checkout")));

        // An earlier run may have linked a sibling folder of this name.
        if root.is_symlink() {
            fs::remove_file(&root)?;
        }
        repo.check_out(commit, &root).with_context(|| {
            format!(
                "cannot check out the commit to build it; delete {} to start afresh",
                home.display()
            )
        })?;

        Ok(Self {
            path_map: repo.root().map(|disk| PathMap::new(disk, &root)),
            root,
            link_to_disk: None,
            _lock: lock,
        })
    }

    /// Gives the checkout of `tree` what `builds` may need of the working tree's ignored files.
    pub fn link_dependencies(&mut self, repo: &Repo, tree: Oid, builds: &[Build]) -> Result<()> {
        if let Some(path_map) = &self.path_map {
            self.link_to_disk = dependencies::link_all(repo, tree, builds, path_map)?;
        }
        Ok(())
    }

    /// Gives the checkout the Node packages of `outer_worktree`.
    pub fn link_packages_from(&self, outer_worktree: &Path) -> Result<()> {
        dependencies::link_packages(&PathMap::new(outer_worktree, &self.root))
    }
}

fn checkouts_folder() -> Result<PathBuf> {
    let folders = etcetera::choose_base_strategy()
        .context("there is no cache folder for a private checkout; set XDG_CACHE_HOME")?;
    Ok(folders.cache_dir().join("steward/checkouts"))
}

/// Creates `folder`, and waits for the lock on `lock_file`.
fn create_and_lock(folder: &Path, lock_file: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;

    let lock = File::create(lock_file)?;
    lock.lock()?;
    Ok(lock)
}
