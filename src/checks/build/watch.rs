//! A watch notices any write to a tree's files while a build runs, even one that is undone again.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use crate::fs::path::RepoPath;
use crate::fs::platform::change_stamp;
use crate::parallel;

/// A `Watch` holds what the file system said of each file when the watch began.
#[derive(Debug)]
pub struct Watch {
    files: Vec<PathBuf>,
    hasher: RandomState,
    stamps: Vec<Option<u64>>,
}

impl Watch {
    /// Starts to watch `files` in the folder `root`.
    pub fn start<'f>(root: &Path, files: impl IntoIterator<Item = &'f RepoPath>) -> Self {
        let mut watch = Self {
            files: files
                .into_iter()
                .map(|file| root.join(file.as_path()))
                .collect(),
            hasher: RandomState::new(),
            stamps: Vec::new(),
        };
        watch.stamps = watch.current_stamps();
        watch
    }

    /// Returns whether any of the files has been written, replaced or removed.
    pub fn saw_a_write(&self) -> bool {
        self.current_stamps() != self.stamps
    }

    fn current_stamps(&self) -> Vec<Option<u64>> {
        parallel::map(&self.files, |file| {
            let metadata = fs::symlink_metadata(file).ok()?;
            // A folder is a submodule that is not checked out, or is left out of a sparse checkout.
            (!metadata.is_dir()).then(|| self.hasher.hash_one(change_stamp(&metadata)))
        })
    }
}
