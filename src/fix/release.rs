//! This module moves the commits that were made on the release branch to the work branch.

use anyhow::{Result, bail};

use super::target::Target;
use crate::checks::branch::sources;
use crate::config::BranchRules;
use crate::fs::path::RepoPath;
use crate::git::{
    BRANCHES, Head, HeadMove, Oid, RefMove, Repo, Signing, Transaction, TreeStep, short_id,
};
use crate::text::{self, shell_quote};

/// A `BranchMove` takes the release branch back to where the remote has it.
pub struct BranchMove<'a> {
    pub repo: &'a Repo,
    pub target: &'a Target,
    pub rules: &'a BranchRules,
    /// This is the release branch's tip on the remote.
    pub published: Oid,
    /// This is the last of the commits that move, as it is once it has been repaired.
    pub tip: Oid,
    pub signing: Signing,
}

impl BranchMove<'_> {
    /// Adds the move to `transaction`, which has the moves of the rewrite so far.
    ///
    /// Returns the work branch's new tip, and adds to `notes` what becomes of the working trees.
    pub fn add_to(&self, transaction: &mut Transaction, notes: &mut Vec<String>) -> Result<Oid> {
        let repo = self.repo;
        let work = self.take_move(transaction, &self.rules.work);
        let release = self.take_move(transaction, &self.rules.release);

        let work_tip = self.merge_into_work(work.new)?;
        let on_work = repo.worktree_holding(&work.name)?;
        if let Some(worktree) = &self.target.worktree {
            let is_work_in_use = on_work.is_some();
            transaction.head =
                Some(self.leave_release(worktree, is_work_in_use, work_tip, notes)?);
        }
        if let Some(worktree) = on_work {
            let root = worktree.require_root()?.display();
            notes.push(format!(
                "{} is checked out in {root}, whose files follow it as they would a fast-forward",
                self.rules.work
            ));
        }

        for (mut moved, new) in [(work, work_tip), (release, self.published)] {
            if !moved.new.is_null() {
                let step = TreeStep::with_files(repo.tree_of(moved.new)?, repo.tree_of(new)?);
                moved.steps.push(step);
            }
            moved.new = new;
            transaction.refs.push(moved);
        }
        Ok(work_tip)
    }

    /// Takes the move of `branch` out of `transaction`, or returns one that leaves it where it is.
    fn take_move(&self, transaction: &mut Transaction, branch: &str) -> RefMove {
        let name = format!("{BRANCHES}{branch}");
        if let Some(position) = transaction.refs.iter().position(|one| one.name == name) {
            return transaction.refs.remove(position);
        }

        let tip = self.repo.find_ref(&name).unwrap_or(self.tip.kind().null());
        RefMove {
            name,
            old: tip,
            new: tip,
            steps: Vec::new(),
        }
    }

    /// Returns a commit that has both the work branch and the commits that move.
    fn merge_into_work(&self, local_tip: Oid) -> Result<Oid> {
        let repo = self.repo;

        // The local work branch may be missing, or be behind the remote's.
        let mut work = local_tip;
        for known in sources::work_tips(repo, self.rules, Some(&self.target.remote)) {
            if work.is_null() || repo.is_ancestor(work, known)? {
                work = known;
            }
        }
        if work.is_null() || repo.is_ancestor(work, self.tip)? {
            return Ok(self.tip);
        }

        // Earlier squashes make the branches conflict, so then only the commits' own change counts.
        let merge = match repo.merge_base(self.published, self.tip)? {
            Some(base) if self.rules.squash && self.is_squash_of_work(base, work)? => repo
                .apply_change(
                    repo.tree_of(base)?,
                    repo.tree_of(self.tip)?,
                    repo.tree_of(work)?,
                )?,
            _ => repo.merge(work, self.tip)?,
        };
        if !merge.conflicts.is_empty() {
            return self.refuse(&merge.conflicts);
        }

        let parents = [work, self.tip];
        if self.signing == Signing::Skip {
            return repo.make_trial_commit(merge.tree, &parents);
        }
        let BranchRules { work, release, .. } = self.rules;
        let message = format!("Merge branch '{release}' into {work}\n");
        repo.make_commit(merge.tree, &parents, &message)
    }

    /// Returns whether some commit that the `work` branch has beyond `commit` has the same tree.
    fn is_squash_of_work(&self, commit: Oid, work: Oid) -> Result<bool> {
        let tree = self.repo.tree_of(commit)?;
        for node in self.repo.walk(&[work], &[commit])?.iter().rev() {
            if self.repo.tree_of(node.id)? == tree {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn refuse(&self, conflicts: &[RepoPath]) -> Result<Oid> {
        let BranchRules { work, release, .. } = self.rules;
        bail!(
            "the commits on {release} conflict with {work} in {}, so nothing was changed. On \
             {work}, run `git merge {}` and resolve that; then run `git branch -f {} {}`",
            text::join_with_and(conflicts),
            short_id(self.target.tip),
            shell_quote(release),
            short_id(self.published)
        )
    }

    /// Takes `worktree` off the release branch, to a place that has the files which are on disk.
    fn leave_release(
        &self,
        worktree: &Repo,
        is_work_in_use: bool,
        work_tip: Oid,
        notes: &mut Vec<String>,
    ) -> Result<HeadMove> {
        let repo = self.repo;
        let BranchRules { work, release, .. } = self.rules;
        let tree = repo.tree_of(self.tip)?;

        let new = if !is_work_in_use && repo.tree_of(work_tip)? == tree {
            notes.push(format!("the working tree is now on {work}"));
            Head::Branch(format!("{BRANCHES}{work}"))
        } else {
            let next = if is_work_in_use { release } else { work };
            notes.push(format!(
                "no free branch has the files that are on disk, so HEAD is detached; once no \
                 uncommitted edit is in the way, go on with `git switch {}`",
                shell_quote(next)
            ));
            Head::Detached(self.tip)
        };

        Ok(HeadMove {
            root: worktree.require_root()?.to_owned(),
            old: Head::Branch(format!("{BRANCHES}{release}")),
            new,
            steps: vec![TreeStep::index_only(repo.tree_of(self.target.tip)?, tree)],
        })
    }
}
