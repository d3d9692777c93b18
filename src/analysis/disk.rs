//! This module reads the working tree as an agent host sees it, ignored files included.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::limits::{MAX_TEXT_BYTES, OPENING_BYTES};
use crate::fs::path::RepoPath;
use crate::fs::platform::canonicalize;
use crate::text;

/// A `Disk` reads the files of a working tree, and follows no link out of it.
#[derive(Clone, Debug)]
pub struct Disk {
    root: PathBuf,
}

/// A `DiskFile` is a file in the working tree, which may have been reached through links.
#[derive(Debug, PartialEq, Eq)]
pub struct DiskFile {
    /// The file was reached by this path.
    pub path: RepoPath,
    /// This is the path with its links followed.
    pub real: RepoPath,
}

impl Disk {
    /// Makes a reader for the working tree at `root`, a path that must have no link in it.
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
        }
    }

    /// Returns the root of the working tree.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Returns `path` with its links followed.
    ///
    /// Returns `None` if it leads nowhere, out of the working tree, or into git's own files.
    pub fn real_path(&self, path: &RepoPath) -> Option<RepoPath> {
        let resolved = canonicalize(self.absolute(path)).ok()?;
        RepoPath::from_disk_path(&self.root, &resolved)
    }

    /// Returns the files below `folder`, through links, sorted by name within each folder.
    pub fn files_below(&self, folder: &RepoPath) -> Vec<DiskFile> {
        let start = self.absolute(folder);
        if !start.is_dir() {
            return Vec::new();
        }
        let Some(real_start) = self.real_path(folder) else {
            return Vec::new();
        };

        WalkDir::new(&start)
            .follow_links(true)
            .sort_by_file_name()
            .min_depth(1)
            .into_iter()
            .filter_entry(|entry| {
                !entry.path_is_symlink() || self.locate(entry, &real_start).is_some()
            })
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .filter_map(|entry| self.locate(&entry, &real_start))
            .collect()
    }

    /// Returns a file's text, or `None` if it is gone, unreadable or over [`MAX_TEXT_BYTES`].
    pub fn text(&self, real: &RepoPath) -> Option<String> {
        let path = self.absolute(real);
        let metadata = fs::metadata(&path).ok()?;
        if !metadata.is_file() || metadata.len() > MAX_TEXT_BYTES {
            return None;
        }

        let bytes = fs::read(path).ok()?;
        Some(text::decode(&bytes).into_owned())
    }

    /// Returns the start of a file that is too large for [`Self::text`].
    pub fn opening(&self, real: &RepoPath) -> Option<String> {
        let file = fs::File::open(self.absolute(real)).ok()?;
        let mut bytes = Vec::new();
        file.take(OPENING_BYTES as u64)
            .read_to_end(&mut bytes)
            .ok()?;
        Some(text::decode(&bytes).into_owned())
    }

    fn absolute(&self, path: &RepoPath) -> PathBuf {
        self.root.join(path.as_path())
    }

    /// Returns both paths of an entry of a walk that started in the folder at `real_start`.
    fn locate(&self, entry: &DirEntry, real_start: &RepoPath) -> Option<DiskFile> {
        let path = RepoPath::from_disk_path(&self.root, entry.path())?;

        // A plain file directly in the folder needs no system call to find where it really is.
        let real = if entry.depth() == 1 && !entry.path_is_symlink() {
            real_start.join(entry.file_name().as_encoded_bytes())
        } else {
            self.real_path(&path)?
        };
        Some(DiskFile { path, real })
    }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_followed_only_inside_the_working_tree() {
        let sandbox = tempfile::tempdir().unwrap();
        let root = canonicalize(sandbox.path()).unwrap().join("work");
        fs::create_dir_all(root.join("rules")).unwrap();
        for file in ["rules/own.md", "shared.md", "../outside.md"] {
            fs::write(root.join(file), "Text.").unwrap();
        }
        symlink("../shared.md", root.join("rules/linked.md")).unwrap();
        symlink("../../outside.md", root.join("rules/outside.md")).unwrap();

        let files = Disk::new(&root).files_below(&RepoPath::new("rules"));

        let file = |path, real| DiskFile {
            path: RepoPath::new(path),
            real: RepoPath::new(real),
        };
        let expected = [
            file("rules/linked.md", "shared.md"),
            file("rules/own.md", "rules/own.md"),
        ];
        assert_eq!(files, expected);
    }
}
