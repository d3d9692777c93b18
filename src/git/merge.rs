//! Merging with no working tree.

use std::process::Command;

use anyhow::{Result, bail};

use super::command::{Git, complaint, entries};
use super::snapshot::{borrow_objects, scratch_folder};
use super::{DEEPEN, Oid, Repo, parse_id, short};
use crate::fs::path::RepoPath;

/// What git makes of two commits by itself.
pub struct Merge<'a> {
    /// Conflicted files hold git's markers.
    pub tree: Oid,
    pub conflicts: Vec<RepoPath>,
    repo: &'a Repo,
    scratch: Option<tempfile::TempDir>,
}

impl Repo {
    /// Writes the merged tree into the repository.
    pub fn merge(&self, ours: Oid, theirs: Oid) -> Result<Merge<'_>> {
        Merge {
            tree: self.empty_tree(),
            conflicts: Vec::new(),
            repo: self,
            scratch: None,
        }
        .of(ours, theirs)
    }

    /// Leaves nothing in the repository, so the tree can be read only through the result.
    pub fn trial_merge(&self, ours: Oid, theirs: Oid) -> Result<Merge<'_>> {
        let scratch = scratch_folder()?;
        borrow_objects(scratch.path(), &self.objects_dir()?)?;
        Merge {
            tree: self.empty_tree(),
            conflicts: Vec::new(),
            repo: self,
            scratch: Some(scratch),
        }
        .of(ours, theirs)
    }
}

impl Merge<'_> {
    fn git(&self) -> Command {
        let mut git = self.repo.git();
        git.envs(
            self.scratch
                .iter()
                .map(|scratch| ("GIT_OBJECT_DIRECTORY", scratch.path())),
        );
        git
    }

    fn of(self, ours: Oid, theirs: Oid) -> Result<Self> {
        let merge = [
            "-c",
            "merge.conflictStyle=merge",
            "merge-tree",
            "--write-tree",
            "-z",
            "--name-only",
            "--no-messages",
            "--allow-unrelated-histories",
        ];
        // Histories that a shallow clone cuts short only look unrelated, and merging them would bring back deleted files.
        let is_shallow = self.repo.shallow_boundary().next().is_some();
        if is_shallow
            && self
                .git()
                .args(["merge-base", &ours.to_string(), &theirs.to_string()])
                .id()
                .is_err()
        {
            bail!(
                "this shallow clone has no common ancestor of {} and {}; {DEEPEN}",
                short(ours),
                short(theirs)
            );
        }
        let output = self
            .git()
            .args(merge)
            .args([ours.to_string(), theirs.to_string()])
            .attempt(&[])?;
        let mut names = entries(&output.stdout);
        let tree = names
            .next()
            .and_then(|tree| parse_id(str::from_utf8(tree).ok()?));
        let conflicts: Vec<_> = names.map(RepoPath::new).collect();
        // Git exits 1 for a conflict, and some conflicts name no file.
        match (tree, output.status.code()) {
            (Some(tree), Some(1)) if conflicts.is_empty() => Ok(Self {
                tree,
                conflicts: vec![RepoPath::new(".")],
                ..self
            }),
            (Some(tree), Some(0 | 1)) => Ok(Self {
                tree,
                conflicts,
                ..self
            }),
            _ => bail!(
                "cannot try a merge, which needs git 2.38 or later; git said: {}",
                complaint(&output)
            ),
        }
    }

    /// The paths at which `tree` departs from this merge.
    pub fn departures(&self, tree: Oid) -> Result<Vec<RepoPath>> {
        let trees = [self.tree.to_string(), tree.to_string()];
        let listing = self
            .git()
            .args([
                "diff-tree",
                "-r",
                "-z",
                "--name-only",
                "--no-renames",
                "--ignore-submodules=none",
            ])
            .args(trees)
            .bytes()?;
        Ok(entries(&listing).map(RepoPath::new).collect())
    }

    pub fn file(&self, path: &RepoPath) -> Option<Vec<u8>> {
        let mut name = std::ffi::OsString::from(format!("{}:", self.tree));
        name.push(path.as_path().as_os_str());
        self.git().args(["cat-file", "blob"]).arg(name).bytes().ok()
    }
}
