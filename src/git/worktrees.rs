//! Says what each working tree has checked out, and what git is in the middle of there.

use std::fs;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::id::{Oid, as_hex};
use super::repo::Repo;

/// Git keeps each of these files or folders while the command beside it is under way.
const OPERATIONS: [(&str, &str); 7] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply/applying", "am"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("sequencer", "cherry-pick"),
];

/// A rebase detaches `HEAD`, and keeps the name of its branch in one of these files.
const REBASED_BRANCH_FILES: [&str; 2] = ["rebase-merge/head-name", "rebase-apply/head-name"];

/// A `Head` is what a working tree has checked out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Head {
    /// It is on the branch with this full name.
    Branch(String),
    /// It is at this commit, and on no branch.
    Detached(#[serde(with = "as_hex")] Oid),
}

impl Repo {
    /// Returns what this working tree has checked out.
    pub fn checked_out(&self) -> Result<Option<Head>> {
        match self.head_branch() {
            Some(branch) => Ok(Some(Head::Branch(branch))),
            None => Ok(self.head()?.map(Head::Detached)),
        }
    }

    /// Opens each working tree of the repository, this one first.
    pub fn worktrees(&self) -> Result<Vec<Self>> {
        let mut worktrees = Vec::new();
        if self.root().is_some() {
            worktrees.push(self.reopen()?);
        }
        for root in self.other_worktrees()? {
            worktrees.push(Self::at(&root)?);
        }
        Ok(worktrees)
    }

    /// Opens the working tree that [holds](Self::holds_branch) `branch`, if one does.
    pub fn worktree_holding(&self, branch: &str) -> Result<Option<Self>> {
        let mut worktrees = self.worktrees()?.into_iter();
        Ok(worktrees.find(|worktree| worktree.holds_branch(branch)))
    }

    /// Returns whether this working tree has `branch` checked out, or is rebasing it.
    pub fn holds_branch(&self, branch: &str) -> bool {
        let names_branch = |file: &&str| {
            fs::read_to_string(self.git_dir.join(file)).is_ok_and(|name| name.trim() == branch)
        };
        self.head_branch().as_deref() == Some(branch)
            || REBASED_BRANCH_FILES.iter().any(names_branch)
    }

    /// Returns the git command that has stopped half way in this working tree, such as `rebase`.
    pub fn operation_under_way(&self) -> Option<&'static str> {
        let (_, command) = OPERATIONS
            .iter()
            .find(|(file, _)| self.git_dir.join(file).exists())?;
        Some(command)
    }

    /// Fails with a next step if a git command has stopped half way in this working tree.
    pub fn require_idle(&self) -> Result<()> {
        let Some(command) = self.operation_under_way() else {
            return Ok(());
        };
        anyhow::bail!(
            "a {command} is under way in {}, so nothing was changed; end it with \
             `git {command} --continue` or `git {command} --abort`, and try again",
            self.require_root()?.display()
        )
    }

    /// Opens this working tree again, with the repository's own object store.
    pub fn reopen(&self) -> Result<Self> {
        Self::at(self.root().unwrap_or(&self.git_dir))
    }
}
