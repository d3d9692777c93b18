//! This module works out which refs follow the rewritten commits.

use anyhow::{Result, bail};

use super::history::{DraftState, History};
use super::rewrite::Rewrite;
use super::target::Target;
use crate::git::{BRANCHES, Head, HeadMove, Oid, RefMove, Repo, Transaction, TreeStep};
use crate::scope::short_name;
use crate::secrets::Eraser;

const CONFLICTS: &str = "its own commits conflict with the change";

/// `Followers` plans the moves of the branch, and of the other refs on its commits.
pub struct Followers<'a> {
    pub repo: &'a Repo,
    pub target: &'a Target,
    /// This is the history once its fixups are folded, and before it is scrubbed.
    pub folded: &'a History,
    pub rewrite: &'a Rewrite,
    pub eraser: &'a Eraser<'a>,
}

impl Followers<'_> {
    /// Returns the moves, and adds to `notes` each ref that has to stay behind.
    pub fn plan(&self, notes: &mut Vec<String>) -> Result<Transaction> {
        let mut transaction = self.move_target()?;
        transaction.refs.extend(self.move_branches(notes)?);
        transaction.refs.extend(self.move_tags(notes)?);
        Ok(transaction)
    }

    /// Moves the branch that is being fixed. Its files stay, so only the index follows.
    fn move_target(&self) -> Result<Transaction> {
        let old = self.target.tip;
        let new = self.rewrite.new_id(old);
        let mut transaction = Transaction::default();
        if new == old {
            return Ok(transaction);
        }

        let repo = self.repo;
        let steps = vec![TreeStep::index_only(repo.tree_of(old)?, repo.tree_of(new)?)];
        if let Some(name) = self.target.branch.clone() {
            transaction.refs.push(RefMove {
                name,
                old,
                new,
                steps,
            });
        } else {
            transaction.head = Some(HeadMove {
                root: self.repo.require_root()?.to_owned(),
                old: Head::Detached(old),
                new: Head::Detached(new),
                steps,
            });
        }
        Ok(transaction)
    }

    fn move_branches(&self, notes: &mut Vec<String>) -> Result<Vec<RefMove>> {
        let repo = self.repo;
        let worktrees = repo.worktrees()?;

        let mut moves = Vec::new();
        for branch in repo.refs(BRANCHES)? {
            let Some(draft) = self.folded.get(branch.id) else {
                continue;
            };
            let new = self.rewrite.new_id(branch.id);
            if Some(&branch.name) == self.target.branch.as_ref() {
                continue;
            }
            if draft.state == DraftState::LeftBehind {
                notes.push(stays(&branch.name, CONFLICTS));
            }
            if new == branch.id {
                continue;
            }

            // What was scrubbed stays on disk, but a working tree would need a fixup's change.
            let take_fixups = TreeStep::with_files(draft.original.tree, draft.tree);
            let scrub = TreeStep::index_only(draft.tree, repo.tree_of(new)?);

            let worktree = worktrees.iter().find(|one| one.holds_branch(&branch.name));
            if let Some(worktree) = worktree
                && (take_fixups.changes_files() || worktree.operation_under_way().is_some())
            {
                let reason = format!("it is in use in {}", worktree.require_root()?.display());
                notes.push(stays(&branch.name, &reason));
                continue;
            }

            moves.push(RefMove {
                name: branch.name,
                old: branch.id,
                new,
                steps: vec![take_fixups, scrub],
            });
        }
        Ok(moves)
    }

    fn move_tags(&self, notes: &mut Vec<String>) -> Result<Vec<RefMove>> {
        let target = self.target;

        let mut moves = Vec::new();
        for tag in &target.published.unpushed_tags {
            if self.is_left_behind(tag.id) {
                notes.push(stays(&tag.name, CONFLICTS));
                continue;
            }
            let new = self.rewrite.new_object(self.repo, tag.id, self.eraser)?;
            if new == tag.id {
                continue;
            }

            // No tracking ref records that a tag was pushed.
            if target.published.silent_remotes.contains(&target.remote) {
                bail!(
                    "{} did not say whether it has the tag {}, so nothing was changed; try again \
                     when it can be reached",
                    target.remote,
                    short_name(&tag.name)
                );
            }
            moves.push(RefMove {
                name: tag.name.clone(),
                old: tag.id,
                new,
                steps: Vec::new(),
            });
        }
        Ok(moves)
    }

    fn is_left_behind(&self, object: Oid) -> bool {
        let commit = self.repo.as_commit(object);
        let draft = commit.and_then(|commit| self.folded.get(commit));
        draft.is_some_and(|draft| draft.state == DraftState::LeftBehind)
    }
}

fn stays(reference: &str, reason: &str) -> String {
    format!(
        "{} stays on the old commits, as {reason}",
        short_name(reference)
    )
}
