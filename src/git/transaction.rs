//! Moves several refs at once, and keeps the working trees that have them checked out in step.
//!
//! Git needs one command for the refs, and more for each working tree. They all run in one shell
//! that outlives steward, so a kill leaves either the old state or the new.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::command::{clear_repository_variables, error_summary};
use super::following::{Following, TreeStep, reverse_steps};
use super::id::{Oid, as_hex};
use super::repo::Repo;
use super::worktrees::Head;
use crate::fs::path::RepoPath;
use crate::process;
use crate::text::{quote_path, shell_quote};

/// The script exits with this if git would not move the refs, so that nothing has changed.
const EXIT_REFS_REFUSED: i32 = 3;

/// A `Transaction` is a set of moves that are made together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transaction {
    pub refs: Vec<RefMove>,
    /// One working tree may leave its branch, or move its detached `HEAD`.
    pub head: Option<HeadMove>,
}

/// A `RefMove` changes one ref. As in git, an id of all zeros stands for a ref that does not exist.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RefMove {
    pub name: String,
    #[serde(with = "as_hex")]
    pub old: Oid,
    #[serde(with = "as_hex")]
    pub new: Oid,
    /// A working tree that has the ref checked out takes these steps.
    pub steps: Vec<TreeStep>,
}

/// A `HeadMove` changes what one working tree has checked out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeadMove {
    /// This is the top of the working tree.
    pub root: PathBuf,
    pub old: Head,
    pub new: Head,
    /// The working tree takes these steps, and not those of its branch.
    pub steps: Vec<TreeStep>,
}

impl Transaction {
    /// Returns whether nothing moves.
    pub fn is_empty(&self) -> bool {
        self.refs.is_empty() && self.head.is_none()
    }

    /// Returns the transaction that takes this one back.
    pub fn reversed(mut self) -> Self {
        for moved in &mut self.refs {
            std::mem::swap(&mut moved.old, &mut moved.new);
            reverse_steps(&mut moved.steps);
        }
        if let Some(moved) = &mut self.head {
            std::mem::swap(&mut moved.old, &mut moved.new);
            reverse_steps(&mut moved.steps);
        }
        self
    }
}

/// A `PreparedTransaction` has been checked against the working trees, and can be committed.
#[derive(Debug)]
pub struct PreparedTransaction {
    /// This is the input of `git update-ref --stdin`.
    ref_updates: String,
    move_refs: String,
    update_worktrees: Vec<String>,
    /// The staged version of each of these files conflicts with the move, so it stays as it is.
    pub still_staged: Vec<RepoPath>,
}

impl Repo {
    /// Works out the commands of `transaction`, and fails if a working tree cannot follow it.
    ///
    /// `reason` goes into the reflogs.
    pub fn prepare(&self, transaction: &Transaction, reason: &str) -> Result<PreparedTransaction> {
        let reason = shell_quote(reason);

        let mut following = Following::default();
        for worktree in self.worktrees()? {
            let git = worktree.git_in_shell();
            let mut own_head = transaction.head.iter();
            let mut moved_refs = transaction.refs.iter();

            if let Some(moved) = own_head.find(|moved| worktree.root() == Some(&moved.root)) {
                following.commands.push(match &moved.new {
                    Head::Branch(name) => {
                        format!("{git} symbolic-ref -m {reason} HEAD {}", shell_quote(name))
                    }
                    Head::Detached(id) => {
                        format!("{git} update-ref -m {reason} --no-deref HEAD {id}")
                    }
                });
                self.follow(&worktree, &moved.steps, &mut following)?;
            } else if let Some(moved) = moved_refs.find(|moved| worktree.holds_branch(&moved.name))
            {
                ensure!(
                    !moved.new.is_null(),
                    "{} would be deleted while it is checked out; switch to another branch first",
                    moved.name
                );
                self.follow(&worktree, &moved.steps, &mut following)?;
            }
        }

        let mut ref_updates = String::new();
        for RefMove { name, old, new, .. } in &transaction.refs {
            ref_updates += &format!("update {name} {new} {old}\n");
        }
        Ok(PreparedTransaction {
            ref_updates,
            move_refs: format!("{} update-ref -m {reason} --stdin", self.git_in_shell()),
            update_worktrees: following.commands,
            still_staged: following.still_staged,
        })
    }
}

impl PreparedTransaction {
    /// Makes the moves. Once the refs have moved, the file `draft` is renamed to `record`.
    pub fn commit(&self, draft: &Path, record: &Path) -> Result<()> {
        let mut lines = vec![
            "set -e".to_owned(),
            format!("{} || exit {EXIT_REFS_REFUSED}", self.move_refs),
            format!("mv -f {} {}", quote_path(draft), quote_path(record)),
        ];
        lines.extend_from_slice(&self.update_worktrees);

        let mut shell = process::shell(&lines.join("\n"));
        clear_repository_variables(&mut shell);
        let output = process::run_to_the_end(shell, self.ref_updates.as_bytes())?;

        match output.status.code() {
            Some(0) => Ok(()),
            Some(EXIT_REFS_REFUSED) => bail!(
                "cannot move the refs, so they are as they were; git said: {}",
                error_summary(&output)
            ),
            _ => bail!(
                "the refs have moved, but a working tree could not follow; see what `git status` \
                 says. Git said: {}",
                error_summary(&output)
            ),
        }
    }
}
