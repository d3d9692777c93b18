//! Asks git about the files on disk: which are there, which have changed and which are ignored.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use bstr::ByteSlice;

use super::command::{GitCommand, nul_separated};
use super::id::Oid;
use super::repo::Repo;
use crate::fs::path::RepoPath;

/// This prints `XY PATH` for each file, where `XY` is its status.
const STATUS: [&str; 4] = ["status", "--porcelain", "-z", "--no-renames"];

/// A changed executable bit counts wherever there is one, whatever the user has set.
const FILE_MODE_SETTING: &str = if cfg!(unix) {
    "core.fileMode=true"
} else {
    "core.fileMode=false"
};

impl Repo {
    /// Returns whether `tree` is checked out, and the files on disk are exactly those of that tree.
    ///
    /// Ignored files do not count, nor do the untracked ones that `is_harmless` accepts.
    pub fn disk_matches(&self, tree: Oid, is_harmless: impl Fn(&RepoPath) -> bool) -> Result<bool> {
        if self.root().is_none() {
            return Ok(false);
        }
        let Some(head) = self.head()? else {
            return Ok(false);
        };
        if self.tree_of(head)? != tree {
            return Ok(false);
        }

        let status = self
            .git()
            .settings(&[FILE_MODE_SETTING])
            .args(STATUS)
            .args(["--untracked-files=normal", "--ignore-submodules=none"])
            .read_bytes()?;
        for record in nul_separated(&status) {
            match record.strip_prefix(b"?? ") {
                Some(untracked) if is_harmless(&RepoPath::new(untracked)) => {}
                _ => return Ok(false),
            }
        }
        sees_every_file(self.git())
    }

    /// Returns the top of each of the repository's other working trees.
    pub fn other_worktrees(&self) -> Result<Vec<PathBuf>> {
        let listing = self
            .git()
            .args(["worktree", "list", "--porcelain", "-z"])
            .read_bytes()?;

        let mut roots = Vec::new();
        for record in nul_separated(&listing) {
            // A bare repository lists its own git folder as a worktree.
            if let Some(path) = record.strip_prefix(b"worktree ")
                && let Ok(root) = dunce::canonicalize(path.to_path_lossy())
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

    /// Returns the outermost ignored files and folders of the working tree.
    pub fn ignored(&self) -> Result<Vec<RepoPath>> {
        let status = self
            .git()
            .args(STATUS)
            .args(["--ignored=matching", "--untracked-files=normal"])
            .read_bytes()?;

        Ok(nul_separated(&status)
            .filter_map(|record| record.strip_prefix(b"!! "))
            .map(|path| RepoPath::new(path.strip_suffix(b"/").unwrap_or(path)))
            .collect())
    }
}

/// Returns whether `git` would notice a change to any file in its index.
///
/// It does not look at a file that is marked assume-unchanged or skip-worktree, as those outside a
/// sparse checkout are.
pub(super) fn sees_every_file(mut git: Command) -> Result<bool> {
    let listing = git
        .args(["ls-files", "-z", "-v", "--sparse"])
        .read_bytes()?;

    // `H` is the tag of an ordinary tracked file.
    Ok(nul_separated(&listing).all(|record| record.starts_with(b"H ")))
}
