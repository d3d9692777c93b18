//! A scope as a list of trees to compare, which all checks share.

use std::collections::HashMap;

use anyhow::Result;

use super::{Kind, Scope, short_name};
use crate::fs::path::RepoPath;
use crate::git::{Change, Oid, Repo};
use crate::parallel;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// One commit against its parents. What a later commit removes is sent all the same.
    Commit,
    /// A ref's new tip against what is published. What a later commit mends is gone.
    Tip,
    /// All of a tip, against nothing: its old debt.
    FullScan,
}

pub struct Step {
    /// An index into the scope's updates.
    pub update: usize,
    pub reach: Reach,
    /// None for a tree that is not committed, and for a survey.
    pub commit: Option<Oid>,
    pub tree: Oid,
    pub against: Vec<Oid>,
    /// The tree of the ref's old tip, which has been published whether or not it is a parent.
    pub old_tree: Option<Oid>,
    pub changes: Vec<Change>,
}

impl Step {
    /// Every tree in which a finding counts as known already.
    pub fn known_trees(&self) -> impl Iterator<Item = Oid> {
        self.against
            .iter()
            .copied()
            .chain(self.old_tree.filter(|old| !self.against.contains(old)))
    }
}

impl Scope {
    /// Commits come parents first, and before their update's tip.
    pub fn steps(&self, repo: &Repo) -> Result<Vec<Step>> {
        let trees: HashMap<Oid, Oid> = self
            .updates
            .iter()
            .flat_map(|update| &update.commits)
            .map(|commit| (commit.id, commit.tree))
            .collect();
        let trees_of = |commits: &[Oid]| -> Result<Vec<Oid>> {
            commits
                .iter()
                .map(|id| trees.get(id).copied().map_or_else(|| repo.tree_of(*id), Ok))
                .collect()
        };
        let mut steps = Vec::new();
        for (index, update) in self.updates.iter().enumerate() {
            let old_tree = update.known_old.map(|old| repo.tree_of(old)).transpose()?;
            let step = |reach, commit, tree, against| Step {
                update: index,
                reach,
                commit,
                tree,
                against,
                old_tree,
                changes: Vec::new(),
            };
            for commit in update
                .commits
                .iter()
                .filter(|commit| commit.stored_id().is_some())
            {
                let parents = if repo.is_cut_at(commit.id) {
                    &[]
                } else {
                    &commit.parents[..]
                };
                steps.push(step(
                    Reach::Commit,
                    Some(commit.id),
                    commit.tree,
                    trees_of(parents)?,
                ));
            }
            steps.extend(
                update
                    .bare_tree
                    .map(|tree| step(Reach::Commit, None, tree, Vec::new())),
            );
            if let (Some(blob), Some(name)) = (update.bare_blob, &update.name) {
                let change = Change {
                    path: RepoPath::new(short_name(name)),
                    blob,
                    is_link: false,
                    before: Vec::new(),
                };
                steps.push(Step {
                    changes: vec![change],
                    ..step(Reach::Commit, None, repo.empty_tree(), Vec::new())
                });
            }
            let Some(tree) = update.tree else { continue };
            if let Some(parents) = &update.pending_on {
                steps.push(step(Reach::Commit, None, tree, trees_of(parents)?));
            }
            if self.kind != Kind::History {
                steps.push(step(
                    Reach::Tip,
                    update.tip_commit(),
                    tree,
                    trees_of(&update.baselines())?,
                ));
            }
            if self.full_scan {
                steps.push(Step {
                    old_tree: None,
                    ..step(Reach::FullScan, None, tree, Vec::new())
                });
            }
        }
        repo.prefetch(
            steps
                .iter()
                .flat_map(|step| step.known_trees().chain([step.tree])),
        );
        let changes = parallel::try_map(&steps, |step| repo.changes(step.tree, &step.against))?;
        steps
            .iter_mut()
            .zip(changes)
            .for_each(|(step, changes)| step.changes.extend(changes));
        Ok(steps)
    }
}
