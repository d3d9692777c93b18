//! Lets one writer at a time into a working tree, and keeps the folder that holds its drafts.
//!
//! A draft is a file that is written in full under a temporary name, and then renamed into place.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::platform::{canonicalize, lock_folder};

/// The folder has a fixed name and place, so that the next writer finds what a killed one left.
const DRAFTS_FOLDER: &str = ".steward-drafts";

/// This file hides the drafts from git, so that none is ever committed or checked.
const IGNORE_FILE: &str = ".gitignore";

/// Removes the drafts that a killed run left in the current working tree.
///
/// Applying a plan does this too. A command calls it if it may refuse to do its work twice, and so
/// apply no plan.
pub fn remove_stale_drafts() {
    drop(WriteLock::acquire(&BTreeSet::new()));
}

/// Returns the folder whose lock guards writes to `folder`.
///
/// That is the working tree or home folder that `folder` is in, or else as much of it as exists.
pub(super) fn lock_root(folder: &Path) -> PathBuf {
    let existing = folder.ancestors().find_map(canonical).unwrap_or_default();
    let home = env::home_dir().as_deref().and_then(canonical);

    for ancestor in existing.ancestors() {
        if ancestor.join(".git").exists() || Some(ancestor) == home.as_deref() {
            return ancestor.to_owned();
        }
    }
    existing
}

/// A `WriteLock` keeps other writers out of some folders, and removes their drafts when dropped.
#[derive(Debug)]
pub(super) struct WriteLock {
    /// This holds each root that could be locked, with the handle that keeps its lock.
    locks: BTreeMap<PathBuf, File>,
}

impl WriteLock {
    /// Locks each of `roots`, and removes any drafts that were left there.
    pub(super) fn acquire(roots: &BTreeSet<PathBuf>) -> Self {
        let mut roots = roots.clone();
        // A run that was killed after its last rename leaves the next one nothing to plan.
        roots.extend(current_root_with_drafts());

        // The set is in order of name, so two writers never wait for each other.
        let mut locks = BTreeMap::new();
        for root in roots {
            if let Some(handle) = lock_folder(&root) {
                locks.insert(root, handle);
            }
        }

        let write_lock = Self { locks };
        write_lock.remove_drafts();
        write_lock
    }

    /// Returns where to draft a file of `folder`, or `None` if that must be `folder` itself.
    pub(super) fn drafts_folder(&self, folder: &Path) -> io::Result<Option<PathBuf>> {
        let root = lock_root(folder);
        if !self.locks.contains_key(&root) {
            return Ok(None);
        }

        let drafts = root.join(DRAFTS_FOLDER);
        let Err(error) = fs::create_dir(&drafts) else {
            fs::write(drafts.join(IGNORE_FILE), "*\n")?;
            return Ok(Some(drafts));
        };
        match error.kind() {
            // A clone can bring a link of this name, which must not be followed.
            ErrorKind::AlreadyExists => Ok(drafts.symlink_metadata()?.is_dir().then_some(drafts)),
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Ok(None),
            _ => Err(error),
        }
    }

    fn remove_drafts(&self) {
        for root in self.locks.keys() {
            let drafts = root.join(DRAFTS_FOLDER);
            if drafts.is_dir() && !drafts.is_symlink() {
                remove_drafts_folder(&drafts);
            }
        }
    }
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        self.remove_drafts();
    }
}

fn canonical(folder: &Path) -> Option<PathBuf> {
    canonicalize(folder).ok()
}

/// Returns the lock root of the current directory, if drafts were left there.
fn current_root_with_drafts() -> Option<PathBuf> {
    let root = lock_root(&env::current_dir().ok()?);
    root.join(DRAFTS_FOLDER).exists().then_some(root)
}

/// Removes as much as it can. The next writer tries the rest again.
fn remove_drafts_folder(drafts: &Path) {
    // The drafts go before the file that hides them from git.
    if let Ok(entries) = fs::read_dir(drafts) {
        for entry in entries.flatten() {
            if entry.file_name() != IGNORE_FILE {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
    let _ = fs::remove_file(drafts.join(IGNORE_FILE));
    let _ = fs::remove_dir(drafts);
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn writers_that_hold_the_lock_lose_no_update() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("marks");
        fs::write(&file, "").unwrap();
        let add_marks = || {
            for _ in 0..20 {
                let _lock = lock_folder(folder.path()).unwrap();
                let marks = fs::read_to_string(&file).unwrap();
                fs::write(&file, marks + "x").unwrap();
            }
        };

        thread::scope(|threads| {
            threads.spawn(add_marks);
            threads.spawn(add_marks);
        });

        assert_eq!(fs::read_to_string(&file).unwrap().len(), 40);
    }
}
