//! Keeps a working tree in step with a branch that moves under it.
//!
//! The index would otherwise stay behind, and the next commit there would undo the move.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::command::GitCommand;
use super::diff::TreeEdits;
use super::id::{Oid, as_hex};
use super::repo::Repo;
use crate::fs::path::RepoPath;
use crate::text::{self, quote_path};

/// A `TreeStep` takes a working tree from one tree to another. Staged changes stay as they are.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TreeStep {
    #[serde(with = "as_hex")]
    from: Oid,
    #[serde(with = "as_hex")]
    to: Oid,
    writes_files: bool,
}

impl TreeStep {
    /// Returns a step of the index alone, after which the difference is an uncommitted edit.
    pub fn index_only(from: Oid, to: Oid) -> Self {
        Self {
            from,
            to,
            writes_files: false,
        }
    }

    /// Returns a step that also updates the files, as a fast-forward does.
    pub fn with_files(from: Oid, to: Oid) -> Self {
        Self {
            from,
            to,
            writes_files: true,
        }
    }

    /// Returns whether the step changes any file on disk.
    pub fn changes_files(&self) -> bool {
        self.writes_files && self.from != self.to
    }
}

/// Makes `steps` lead back to where they started.
pub(super) fn reverse_steps(steps: &mut [TreeStep]) {
    steps.reverse();
    for step in steps {
        std::mem::swap(&mut step.from, &mut step.to);
    }
}

/// `Following` gathers how the working trees take their steps.
#[derive(Debug, Default)]
pub(super) struct Following {
    /// These are shell commands.
    pub commands: Vec<String>,
    /// The staged version of each of these files conflicts with a step, so it stays as it is.
    pub still_staged: Vec<RepoPath>,
}

impl Repo {
    /// Adds to `following` what takes `worktree` through `steps`, or fails if it cannot take them.
    pub(super) fn follow(
        &self,
        worktree: &Self,
        steps: &[TreeStep],
        following: &mut Following,
    ) -> Result<()> {
        worktree.require_idle()?;
        if steps.iter().all(|step| step.from == step.to) {
            return Ok(());
        }
        worktree.require_writable_index()?;
        if steps.iter().any(TreeStep::changes_files) {
            self.require_nothing_in_the_way(worktree, steps)?;
        }

        let git = worktree.git_in_shell();
        let staged = worktree.staged_edits()?;
        for &step in steps.iter().filter(|step| step.from != step.to) {
            if step.writes_files {
                // Git takes a file whose time has changed for an edited one, until it has looked.
                let TreeStep { from, to, .. } = step;
                following.commands.extend([
                    format!("{{ {git} update-index -q --refresh || true; }}"),
                    format!("{git} read-tree -m -u --no-recurse-submodules {from} {to}"),
                ]);
            } else {
                let TreeStep { from, to, .. } =
                    self.with_staged(step, &staged, &mut following.still_staged)?;
                following
                    .commands
                    .push(format!("{git} read-tree -m -i {from} {to}"));
            }
        }
        Ok(())
    }

    /// Returns `step` as an index with `staged` changes takes it, so that those changes stay the same.
    fn with_staged(
        &self,
        step: TreeStep,
        staged: &TreeEdits,
        conflicts: &mut Vec<RepoPath>,
    ) -> Result<TreeStep> {
        let edits = self.edits_between(step.from, step.to)?;
        let mut overlap = staged.clone();
        overlap.retain(|path, _| edits.contains_key(path));
        if overlap.is_empty() {
            return Ok(step);
        }

        let index = self.edit_tree(step.from, &overlap)?;
        let merge = self.apply_change(step.from, step.to, index)?;

        // A conflict can have side effects on other paths, so each path is taken by itself.
        let mut wanted = TreeEdits::new();
        for (path, staged_entry) in overlap {
            if merge.conflicts.contains(&path) {
                conflicts.push(path.clone());
                wanted.insert(path, staged_entry);
            } else {
                let merged = self.entry_at(merge.tree, &path)?;
                wanted.insert(path, merged);
            }
        }
        Ok(TreeStep::index_only(
            index,
            self.edit_tree(step.to, &wanted)?,
        ))
    }

    /// Fails if `steps` would write over anything in `worktree` that is not committed.
    fn require_nothing_in_the_way(&self, worktree: &Self, steps: &[TreeStep]) -> Result<()> {
        let root = worktree.require_root()?;
        let mut uncommitted: HashSet<RepoPath> = worktree.changed_files()?.into_iter().collect();

        let mut in_the_way = Vec::new();
        for step in steps {
            let touched = self.touched(step.from, step.to)?;
            if !step.writes_files {
                uncommitted.extend(touched);
                continue;
            }

            // Git would write over an ignored file without a word.
            for added in self.removed(step.to, step.from)? {
                if is_occupied(root, &added.path) && !is_replaced(&added.path, &touched) {
                    uncommitted.insert(added.path);
                }
            }
            in_the_way.extend(
                touched
                    .into_iter()
                    .filter(|path| uncommitted.contains(path)),
            );
        }

        ensure!(
            in_the_way.is_empty(),
            "{} has its own uncommitted version of {}, so nothing was changed; commit that or move \
             it aside, and try again",
            root.display(),
            text::join_with_and(&in_the_way)
        );
        Ok(())
    }

    fn require_writable_index(&self) -> Result<()> {
        let lock = self.git_dir.join("index.lock");
        ensure!(
            !lock.exists(),
            "another git command holds {}, so nothing was changed; try again when it has ended",
            lock.display()
        );

        let conflicts = self.git().args(["ls-files", "--unmerged"]).read_bytes()?;
        ensure!(
            conflicts.is_empty(),
            "{} has unresolved conflicts, so nothing was changed; resolve them, and try again",
            self.require_root()?.display()
        );
        Ok(())
    }

    /// Returns the start of a shell command that runs git in this working tree.
    pub(super) fn git_in_shell(&self) -> String {
        let git_dir = quote_path(&self.git_dir);
        match self.root().map(quote_path) {
            Some(root) => format!("git -C {root} --git-dir {git_dir} --work-tree {root}"),
            None => format!("git --git-dir {git_dir}"),
        }
    }
}

/// Returns whether something on disk is at `path`, or is a file where `path` needs a folder.
fn is_occupied(root: &Path, path: &RepoPath) -> bool {
    let is_file = |folder: RepoPath| root.join(folder.as_path()).is_file();
    root.join(path.as_path()).symlink_metadata().is_ok() || path.ancestors().any(is_file)
}

/// Returns whether `added` takes the place of a tracked folder or file among the `touched` paths.
fn is_replaced(added: &RepoPath, touched: &[RepoPath]) -> bool {
    touched
        .iter()
        .any(|other| other.is_below(added) || added.is_below(other))
}
