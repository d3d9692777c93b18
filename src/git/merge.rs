//! Merges two commits without a working tree.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Result, bail};

use super::command::{GitCommand, error_summary, nul_separated};
use super::history::UNSHALLOW_HINT;
use super::id::{Oid, parse_id_bytes, short_id};
use super::repo::Repo;
use super::scratch::{ScratchFolder, borrow_objects};
use crate::fs::path::RepoPath;

/// `git merge-tree` exits with this if the merge has conflicts.
const EXIT_CONFLICT: i32 = 1;

/// A `Merge` is what git makes of two commits with no help from a person.
#[derive(Debug)]
pub struct Merge<'a> {
    /// This is the merged tree, in which conflicted files hold git's markers.
    pub tree: Oid,
    /// These are the paths that could not be merged.
    pub conflicts: Vec<RepoPath>,
    store: MergeStore<'a>,
}

/// A `MergeStore` is where the objects of a merge are written.
#[derive(Debug)]
struct MergeStore<'a> {
    repo: &'a Repo,
    /// A trial merge writes to this object store instead of the repository's.
    scratch: Option<ScratchFolder>,
}

impl Repo {
    /// Merges two commits, and writes the merged tree into the repository.
    pub fn merge(&self, ours: Oid, theirs: Oid) -> Result<Merge<'_>> {
        let store = MergeStore {
            repo: self,
            scratch: None,
        };
        store.merge(ours, theirs)
    }

    /// Applies to the tree `onto` the change from the tree `from` to the tree `to`.
    ///
    /// The merged tree is written into the repository.
    pub fn apply_change(&self, from: Oid, to: Oid, onto: Oid) -> Result<Merge<'_>> {
        // Git 2.38 merges only commits, and finds their base by itself.
        let base = self.make_trial_commit(from, &[])?;
        let ours = self.make_trial_commit(onto, &[base])?;
        let theirs = self.make_trial_commit(to, &[base])?;
        self.merge(ours, theirs)
    }

    /// Merges two commits, and leaves nothing in the repository.
    ///
    /// The merged tree can be read only through the methods of the result.
    pub fn trial_merge(&self, ours: Oid, theirs: Oid) -> Result<Merge<'_>> {
        let scratch = ScratchFolder::new()?;
        borrow_objects(scratch.path(), &self.objects_dir()?)?;

        let store = MergeStore {
            repo: self,
            scratch: Some(scratch),
        };
        store.merge(ours, theirs)
    }
}

impl Merge<'_> {
    /// Returns the paths at which `tree` differs from this merge.
    pub fn paths_differing_in(&self, tree: Oid) -> Result<Vec<RepoPath>> {
        let listing = self
            .store
            .git()
            .args(["diff-tree", "-r", "-z", "--name-only", "--no-renames"])
            .arg("--ignore-submodules=none")
            .args([self.tree.to_string(), tree.to_string()])
            .read_bytes()?;
        Ok(nul_separated(&listing).map(RepoPath::new).collect())
    }

    /// Returns the content of the merged file at `path`, if there is one.
    pub fn file(&self, path: &RepoPath) -> Option<Vec<u8>> {
        let mut object = OsString::from(format!("{}:", self.tree));
        object.push(path.as_path().as_os_str());

        let mut git = self.store.git();
        git.args(["cat-file", "blob"]).arg(object).read_bytes().ok()
    }
}

impl<'a> MergeStore<'a> {
    fn git(&self) -> Command {
        let mut git = self.repo.git();
        if let Some(scratch) = &self.scratch {
            git.env("GIT_OBJECT_DIRECTORY", scratch.path());
        }
        git
    }

    fn merge(self, ours: Oid, theirs: Oid) -> Result<Merge<'a>> {
        // Histories that a shallow clone cuts short only look unrelated. Merging them would bring
        // deleted files back.
        if self.repo.is_shallow() && !self.has_merge_base(ours, theirs) {
            bail!(
                "this shallow clone has no common ancestor of {} and {}; {UNSHALLOW_HINT}",
                short_id(ours),
                short_id(theirs)
            );
        }

        let output = self
            .git()
            .settings(&["merge.conflictStyle=merge"])
            .args(["merge-tree", "--write-tree", "-z", "--name-only"])
            .args(["--no-messages", "--allow-unrelated-histories"])
            .args([ours.to_string(), theirs.to_string()])
            .run_unchecked(&[])?;

        // Git prints the tree, and then each conflicted path.
        let mut records = nul_separated(&output.stdout);
        let tree = records.next().and_then(parse_id_bytes);
        let exit_code = output.status.code();
        let (Some(tree), Some(0 | EXIT_CONFLICT)) = (tree, exit_code) else {
            bail!(
                "cannot try a merge, which needs git 2.38 or later; git said: {}",
                error_summary(&output)
            );
        };

        let mut conflicts: Vec<RepoPath> = records.map(RepoPath::new).collect();
        // Some conflicts name no file.
        if exit_code == Some(EXIT_CONFLICT) && conflicts.is_empty() {
            conflicts.push(RepoPath::new("."));
        }
        Ok(Merge {
            tree,
            conflicts,
            store: self,
        })
    }

    fn has_merge_base(&self, ours: Oid, theirs: Oid) -> bool {
        self.git()
            .args(["merge-base", &ours.to_string(), &theirs.to_string()])
            .read_id()
            .is_ok()
    }
}
