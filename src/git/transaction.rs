//! Moves several refs at once, and keeps the working trees that have them checked out in step.
//!
//! A branch that moves under a working tree would leave its index behind, and the next commit there
//! would undo the move. So each move says how such a working tree follows.
//!
//! Git needs one command for the refs, and more for each working tree. They all run in one shell
//! that outlives steward, so a kill leaves either the old state or the new.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::command::{GitCommand, clear_repository_variables, error_summary};
use super::id::{Oid, as_hex};
use super::repo::Repo;
use super::worktrees::Head;
use crate::fs::path::RepoPath;
use crate::process;
use crate::text::{self, shell_quote};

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

fn reverse_steps(steps: &mut [TreeStep]) {
    steps.reverse();
    for step in steps {
        std::mem::swap(&mut step.from, &mut step.to);
    }
}

/// A `PreparedTransaction` has been checked against the working trees, and can be committed.
#[derive(Debug)]
pub struct PreparedTransaction {
    /// This is the input of `git update-ref --stdin`.
    ref_updates: String,
    move_refs: String,
    update_worktrees: Vec<String>,
}

impl Repo {
    /// Works out the commands of `transaction`, and fails if a working tree cannot follow it.
    ///
    /// `reason` goes into the reflogs.
    pub fn prepare(&self, transaction: &Transaction, reason: &str) -> Result<PreparedTransaction> {
        let reason = shell_quote(reason);

        let mut update_worktrees = Vec::new();
        for worktree in self.worktrees()? {
            let git = worktree.git_in_shell();
            let mut own_head = transaction.head.iter();
            let mut moved_refs = transaction.refs.iter();

            if let Some(moved) = own_head.find(|moved| worktree.root() == Some(&moved.root)) {
                update_worktrees.push(match &moved.new {
                    Head::Branch(name) => {
                        format!("{git} symbolic-ref -m {reason} HEAD {}", shell_quote(name))
                    }
                    Head::Detached(id) => {
                        format!("{git} update-ref -m {reason} --no-deref HEAD {id}")
                    }
                });
                update_worktrees.extend(self.commands_to_follow(&worktree, &moved.steps)?);
            } else if let Some(moved) = moved_refs.find(|moved| worktree.holds_branch(&moved.name))
            {
                ensure!(
                    !moved.new.is_null(),
                    "{} would be deleted while it is checked out; switch to another branch first",
                    moved.name
                );
                update_worktrees.extend(self.commands_to_follow(&worktree, &moved.steps)?);
            }
        }

        let mut ref_updates = String::new();
        for RefMove { name, old, new, .. } in &transaction.refs {
            ref_updates += &format!("update {name} {new} {old}\n");
        }
        Ok(PreparedTransaction {
            ref_updates,
            move_refs: format!("{} update-ref -m {reason} --stdin", self.git_in_shell()),
            update_worktrees,
        })
    }

    /// Returns the commands that take `worktree` through `steps`.
    fn commands_to_follow(&self, worktree: &Self, steps: &[TreeStep]) -> Result<Vec<String>> {
        worktree.require_idle()?;
        if steps.iter().all(|step| step.from == step.to) {
            return Ok(Vec::new());
        }
        worktree.require_writable_index()?;
        if steps.iter().any(TreeStep::changes_files) {
            self.require_nothing_in_the_way(worktree, steps)?;
        }

        let git = worktree.git_in_shell();
        let staged = worktree.staged_files()?;
        let mut commands = Vec::new();
        for step in steps.iter().filter(|step| step.from != step.to) {
            let TreeStep { from, to, .. } = *step;

            if step.writes_files {
                // Git takes a file whose time has changed for an edited one, until it has looked.
                commands.push(format!("{{ {git} update-index -q --refresh || true; }}"));
                commands.push(format!(
                    "{git} read-tree -m -u --no-recurse-submodules {from} {to}"
                ));
            } else {
                let mut edits = self.edits_between(from, to)?;
                for path in &staged {
                    edits.remove(path);
                }
                let to = self.edit_tree(from, &edits)?;
                commands.push(format!("{git} read-tree -m -i {from} {to}"));
            }
        }
        Ok(commands)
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

        let names: Vec<String> = in_the_way.iter().map(RepoPath::to_string).collect();
        ensure!(
            names.is_empty(),
            "{} has its own uncommitted version of {}, so nothing was changed; commit that or move \
             it aside, and try again",
            root.display(),
            text::join_with_and(&names)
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
    fn git_in_shell(&self) -> String {
        let git_dir = quote_path(&self.git_dir);
        match self.root().map(quote_path) {
            Some(root) => format!("git -C {root} --git-dir {git_dir} --work-tree {root}"),
            None => format!("git --git-dir {git_dir}"),
        }
    }
}

/// Returns whether something on disk is at `path`, or is a file where `path` needs a folder.
fn is_occupied(root: &Path, path: &RepoPath) -> bool {
    match root.join(path.as_path()).symlink_metadata() {
        Ok(_) => true,
        Err(error) => error.kind() == std::io::ErrorKind::NotADirectory,
    }
}

/// Returns whether `added` takes the place of a tracked folder or file among the `touched` paths.
fn is_replaced(added: &RepoPath, touched: &[RepoPath]) -> bool {
    touched
        .iter()
        .any(|other| other.is_below(added) || added.is_below(other))
}

fn quote_path(path: &Path) -> String {
    shell_quote(&path.to_string_lossy())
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
