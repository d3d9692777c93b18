//! This module holds the commits that are being repaired, before they are written again.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::target::Target;
use crate::git::{BRANCHES, Commit, CommitText, Oid, Repo};

/// A `Draft` is an unpushed commit, with the changes that have been made to it so far.
#[derive(Clone)]
pub struct Draft {
    pub original: Commit,
    pub text: CommitText,
    pub tree: Oid,
    /// This says whether the branch has the commit. If not, only another branch or a tag has it.
    pub is_own: bool,
    pub state: DraftState,
    /// Each of these says in a few words what was changed.
    pub changes: Vec<String>,
}

/// A `DraftState` says what becomes of a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DraftState {
    /// It is written again if it has changed, or if a parent has.
    Kept,
    /// It has been folded into another commit, so its parent takes its place.
    Folded,
    /// It belongs to another branch, and conflicts with a change below it. It stays as it is.
    LeftBehind,
}

/// A `History` holds the branch's unpushed commits, and those that other refs build on them.
#[derive(Clone)]
pub struct History {
    /// Parents come before their children.
    pub drafts: Vec<Draft>,
    positions: HashMap<Oid, usize>,
}

impl History {
    /// Reads the branch's `own` commits, which come parents first, and their unpushed descendants.
    pub fn read(repo: &Repo, target: &Target, own: &[Commit]) -> Result<Self> {
        let mut history = Self {
            drafts: Vec::new(),
            positions: HashMap::new(),
        };
        for commit in own {
            history.add(repo, commit.clone(), true)?;
        }

        let branches = repo.refs(BRANCHES)?;
        let refs = branches.iter().chain(&target.published.unpushed_tags);
        let tips: Vec<Oid> = refs.filter_map(|one| repo.as_commit(one.id)).collect();
        let hidden = [&target.published.tips[..], &[target.tip]].concat();

        for node in repo.walk(&tips, &hidden)? {
            if node.parents.iter().any(|&id| history.get(id).is_some()) {
                history.add(repo, repo.commit(node.id)?, false)?;
            }
        }
        Ok(history)
    }

    /// Returns the position of the commit `id` among the drafts.
    pub fn position(&self, id: Oid) -> Option<usize> {
        self.positions.get(&id).copied()
    }

    /// Returns the draft of the commit `id`, if it has one.
    pub fn get(&self, id: Oid) -> Option<&Draft> {
        Some(&self.drafts[self.position(id)?])
    }

    /// Returns the draft of the commit `id`, to change it.
    pub fn get_mut(&mut self, id: Oid) -> Option<&mut Draft> {
        let position = self.position(id)?;
        Some(&mut self.drafts[position])
    }

    /// Returns the tree that the commit `id` has so far, whether or not it has a draft.
    pub fn tree_of(&self, repo: &Repo, id: Oid) -> Result<Oid> {
        match self.get(id) {
            Some(draft) => Ok(draft.tree),
            None => repo.tree_of(id),
        }
    }

    /// Returns the commits that some merge has as a parent.
    pub fn merged_commits(&self) -> HashSet<Oid> {
        let commits = self.drafts.iter().map(|draft| &draft.original);
        let merges = commits.filter(|commit| commit.is_merge());
        merges
            .flat_map(|merge| merge.parents.iter().copied())
            .collect()
    }

    fn add(&mut self, repo: &Repo, original: Commit, is_own: bool) -> Result<()> {
        self.positions.insert(original.id, self.drafts.len());
        self.drafts.push(Draft {
            text: repo.commit_text(original.id)?,
            tree: original.tree,
            original,
            is_own,
            state: DraftState::Kept,
            changes: Vec::new(),
        });
        Ok(())
    }
}
