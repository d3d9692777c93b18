//! Asks git about the files on disk: which are there, which have changed and which are ignored.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, bail};
use bstr::ByteSlice;

use super::command::{GitCommand, nul_separated};
use super::diff::TreeEdits;
use super::repo::Repo;
use super::trees::TreeEntry;
use crate::fs::path::RepoPath;
use crate::fs::platform::canonicalize;

/// This prints `XY PATH` for each file, where `XY` is its status.
const STATUS: [&str; 4] = ["status", "--porcelain", "-z", "--no-renames"];

/// A changed executable bit counts wherever there is one, whatever the user has set.
const FILE_MODE_SETTING: &str = if cfg!(unix) {
    "core.fileMode=true"
} else {
    "core.fileMode=false"
};

/// A `DiskStatus` says how the files on disk differ from `HEAD`.
#[derive(Debug, Default)]
pub struct DiskStatus {
    /// These are git's records of the tracked files that differ, in the index or on disk.
    changed: Vec<Vec<u8>>,
    /// These are the outermost files and folders that are neither tracked nor ignored.
    pub untracked: Vec<RepoPath>,
    /// These are the outermost ignored files and folders.
    pub ignored: Vec<RepoPath>,
}

impl DiskStatus {
    /// Returns whether the index or a tracked file differs from `HEAD`.
    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    /// Returns whether the index lists exactly the files on disk that are not ignored.
    pub fn is_every_file_listed(&self) -> bool {
        // The second letter of a record compares the disk with the index.
        let is_deleted = |record: &Vec<u8>| record.get(1) == Some(&b'D');
        self.untracked.is_empty() && !self.changed.iter().any(is_deleted)
    }

    /// Returns whether `other` is the same, apart from its ignored files.
    pub fn is_like(&self, other: &Self) -> bool {
        self.changed == other.changed && self.untracked == other.untracked
    }
}

/// An `IndexListing` holds the files of an index, with those of its submodules.
#[derive(Debug)]
pub struct IndexListing {
    pub files: Vec<RepoPath>,
    /// Git does not look at a file that is marked assume-unchanged or skip-worktree, as those
    /// outside a sparse checkout are. This is true if there is none.
    pub sees_every_file: bool,
}

impl Repo {
    /// Returns whether the index and the files on disk are exactly those of `HEAD`.
    pub fn is_clean(&self) -> Result<bool> {
        let status = self.disk_status()?;
        if status.has_changes() || !status.untracked.is_empty() {
            return Ok(false);
        }
        Ok(self.index_listing()?.sees_every_file)
    }

    /// Compares the index and the files on disk with `HEAD`.
    pub fn disk_status(&self) -> Result<DiskStatus> {
        let listing = self
            .git()
            .settings(&[FILE_MODE_SETTING])
            .args(STATUS)
            .args(["--untracked-files=normal", "--ignored=matching"])
            .arg("--ignore-submodules=none")
            .read_bytes()?;
        let path_of = |path: &[u8]| RepoPath::new(path.strip_suffix(b"/").unwrap_or(path));

        let mut status = DiskStatus::default();
        for record in nul_separated(&listing) {
            match record {
                [b'?', b'?', b' ', path @ ..] => status.untracked.push(path_of(path)),
                [b'!', b'!', b' ', path @ ..] => status.ignored.push(path_of(path)),
                _ => status.changed.push(record.to_vec()),
            }
        }
        Ok(status)
    }

    /// Lists the files of the index.
    pub fn index_listing(&self) -> Result<IndexListing> {
        list_index(self.git())
    }

    /// Returns the top of each of the repository's other working trees.
    pub fn other_worktrees(&self) -> Result<Vec<PathBuf>> {
        // Most repositories have none, and that needs no process to tell.
        if !self.common_dir().join("worktrees").exists() {
            return Ok(Vec::new());
        }

        let listing = self
            .git()
            .args(["worktree", "list", "--porcelain", "-z"])
            .read_bytes()?;

        let mut roots = Vec::new();
        for record in nul_separated(&listing) {
            // A bare repository lists its own git folder as a worktree.
            if let Some(path) = record.strip_prefix(b"worktree ")
                && let Ok(root) = canonicalize(path.to_path_lossy())
                && self.root() != Some(&root)
                && self.common_dir() != root
            {
                roots.push(root);
            }
        }
        Ok(roots)
    }

    /// Returns the files on disk that git tracks or would add.
    ///
    /// The files that a sparse checkout leaves out are listed too.
    pub fn working_files(&self) -> Result<Vec<RepoPath>> {
        let root = self.require_root()?;
        let listing = self
            .git()
            .args(["ls-files", "-z", "-t", "--cached", "--others"])
            .arg("--exclude-standard")
            .read_bytes()?;

        let mut files = Vec::new();
        for record in nul_separated(&listing) {
            let [tag, b' ', name @ ..] = record else {
                continue;
            };
            // A name that ends in a slash is another repository.
            if name.ends_with(b"/") {
                continue;
            }

            let file = RepoPath::new(name);
            let is_left_out = *tag == b'S';
            if is_left_out || root.join(file.as_path()).symlink_metadata().is_ok() {
                files.push(file);
            }
        }

        // A conflicted file is listed once for each side.
        files.dedup();
        Ok(files)
    }

    /// Returns the files that differ from `HEAD`, or are not in it.
    pub fn changed_files(&self) -> Result<Vec<RepoPath>> {
        let status = self
            .git()
            .args(STATUS)
            .args(["--untracked-files=all", "--ignore-submodules"])
            .read_bytes()?;

        let paths = nul_separated(&status).filter_map(|record| record.get("XY ".len()..));
        Ok(paths.map(RepoPath::new).collect())
    }

    /// Returns the staged version of each file in which the index differs from `HEAD`.
    pub(super) fn staged_edits(&self) -> Result<TreeEdits> {
        let listing = self
            .git()
            .args(["diff-index", "--cached", "-z", "HEAD", "--"])
            .read_bytes()?;
        let records: Vec<&[u8]> = nul_separated(&listing).collect();

        // Each path comes after `:OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS`.
        let mut edits = TreeEdits::new();
        for [change, path] in records.as_chunks().0 {
            let fields: Vec<&[u8]> = change.fields().collect();
            let [_, mode, _, id, _] = fields[..] else {
                bail!("git listed the staged changes in a form that steward does not know");
            };
            edits.insert(RepoPath::new(path), TreeEntry::parse(mode, id));
        }
        Ok(edits)
    }

    /// Returns those of `paths` that git ignores and does not track.
    pub fn ignored_among<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p RepoPath>,
    ) -> Result<Vec<RepoPath>> {
        let mut input = Vec::new();
        for path in paths {
            // The prefix keeps git from reading a leading colon as pathspec magic.
            input.extend([b"./", path.bytes(), b"\0"].concat());
        }
        if input.is_empty() {
            return Ok(Vec::new());
        }

        // Git fails if none of the paths is ignored.
        let output = self
            .git()
            .args(["check-ignore", "-z", "--stdin"])
            .run_unchecked(&input)?;
        Ok(nul_separated(&output.stdout)
            .map(|path| RepoPath::new(path.strip_prefix(b"./").unwrap_or(path)))
            .collect())
    }
}

/// Lists the index that `git` reads.
pub(super) fn list_index(mut git: Command) -> Result<IndexListing> {
    let listing = git
        .args(["ls-files", "-z", "-v", "--sparse", "--recurse-submodules"])
        .read_bytes()?;

    // `H` is the tag of an ordinary tracked file.
    let paths = nul_separated(&listing).filter_map(|record| record.get("H ".len()..));
    Ok(IndexListing {
        files: paths.map(RepoPath::new).collect(),
        sees_every_file: nul_separated(&listing).all(|record| record.starts_with(b"H ")),
    })
}
