//! Removes temporary files however the run ends: normally, out of time, or killed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use walkdir::WalkDir;

use super::group::Watchdog;

/// These are the paths of every [`Cleanup`] that has not been dropped yet.
static PENDING: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A `Cleanup` removes its paths when it is dropped, or when steward ends without dropping it.
#[derive(Debug)]
pub struct Cleanup {
    paths: Vec<PathBuf>,
    _watchdog: Option<Watchdog>,
}

impl Cleanup {
    /// Takes charge of `paths`, which need not exist yet.
    ///
    /// If a `lock` guards them, it stays held until they are gone.
    pub fn new(paths: Vec<PathBuf>, lock: Option<File>) -> Self {
        pending().extend(paths.iter().cloned());

        let mut watchdog = None;
        if !paths.is_empty() {
            watchdog = Watchdog::removing(&paths, lock);
        }
        Self {
            paths,
            _watchdog: watchdog,
        }
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        for path in &self.paths {
            remove_or_log(path);
            pending().remove(path);
        }
    }
}

/// Removes the paths of every [`Cleanup`], for a run that gives up on the thread that has them.
pub fn clean_up_now() {
    for path in pending().iter() {
        remove_or_log(path);
    }
}

/// Removes the file, link or folder at `path`, if there is one. It follows no link.
pub fn remove_all(path: &Path) -> io::Result<()> {
    let Ok(metadata) = fs::symlink_metadata(path) else {
        return Ok(());
    };
    // To Windows, a link to a folder is itself a folder.
    if metadata.is_symlink() {
        return fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    }
    if !metadata.is_dir() {
        return fs::remove_file(path);
    }

    // Some tools, such as Go, leave folders that their owner may not write to.
    fs::remove_dir_all(path).or_else(|_| {
        make_folders_writable(path);
        fs::remove_dir_all(path)
    })
}

#[expect(
    clippy::permissions_set_readonly_false,
    reason = "the folders are about to be removed"
)]
fn make_folders_writable(top: &Path) {
    for entry in WalkDir::new(top).into_iter().flatten() {
        if entry.file_type().is_dir()
            && let Ok(metadata) = fs::metadata(entry.path())
        {
            let mut permissions = metadata.permissions();
            permissions.set_readonly(false);
            let _ = fs::set_permissions(entry.path(), permissions);
        }
    }
}

fn remove_or_log(path: &Path) {
    if let Err(error) = remove_all(path) {
        tracing::info!("cannot remove {}: {error}", path.display());
    }
}

fn pending() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    PENDING.lock().expect("no panic holds the lock")
}
