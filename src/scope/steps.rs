//! Turns a scope into a list of trees to compare, which all checks share.

use std::collections::HashMap;

use anyhow::Result;

use super::model::{Scope, ScopeKind};
use super::refs::short_name;
use super::update::Update;
use crate::fs::path::RepoPath;
use crate::git::{Change, Oid, Repo, Submodule};
use crate::parallel;

/// A `Reach` says what a step's tree is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// One commit is compared with its parents. This sees what a later commit removes again, which
    /// a push sends all the same.
    Commit,
    /// A ref's new tip is compared with what is published. This does not see what a later commit
    /// fixes.
    Tip,
    /// All of a tip is read, for its pre-existing findings.
    FullScan,
}

/// A `DiffStep` is one tree of a scope, with the files in which it differs from earlier trees.
#[derive(Debug)]
pub struct DiffStep {
    /// This is the index of this step's update in the scope.
    pub update: usize,
    /// This says how much of the history the step sees.
    pub reach: Reach,
    /// This is `None` for a tree that is not committed, and for a full scan.
    pub commit: Option<Oid>,
    /// This is the tree whose files are read.
    pub tree: Oid,
    /// These are the trees that `tree` is compared with.
    pub against: Vec<Oid>,
    /// This is the tree of the ref's old tip, which is published whether or not it is a parent.
    pub old_tree: Option<Oid>,
    /// These are the files of `tree` that the comparison found to be new or changed.
    pub changes: Vec<Change>,
    /// These are the submodules of `tree` that are new, or are at another commit.
    pub submodules: Vec<Submodule>,
}

impl DiffStep {
    /// Yields every tree in which a finding counts as pre-existing.
    pub fn known_trees(&self) -> impl Iterator<Item = Oid> {
        let old_tree = self.old_tree.filter(|old| !self.against.contains(old));
        self.against.iter().copied().chain(old_tree)
    }
}

impl Scope {
    /// Returns the steps of the scope. Commits come parents first, and before their update's tip.
    pub fn steps(&self, repo: &Repo) -> Result<Vec<DiffStep>> {
        let trees = CommitTrees::new(repo, self);
        let mut steps = Vec::new();
        for (index, update) in self.updates.iter().enumerate() {
            let mut builder = StepBuilder {
                trees: &trees,
                update,
                index,
                old_tree: update.known_old.map(|old| repo.tree_of(old)).transpose()?,
                steps: &mut steps,
            };
            builder.add_commits()?;
            builder.add_bare_objects();
            builder.add_tip(self)?;
        }

        let trees_to_read = steps
            .iter()
            .flat_map(|step| step.known_trees().chain([step.tree]));
        repo.prefetch(trees_to_read);

        let diffs = parallel::try_map(&steps, |step| repo.diff(step.tree, &step.against))?;
        for (step, diff) in steps.iter_mut().zip(diffs) {
            step.changes.extend(diff.files);
            step.submodules = diff.submodules;
        }
        Ok(steps)
    }
}

/// `CommitTrees` finds the tree of a commit, and reads no commit that the scope holds already.
#[derive(Debug)]
struct CommitTrees<'a> {
    repo: &'a Repo,
    in_scope: HashMap<Oid, Oid>,
}

impl<'a> CommitTrees<'a> {
    fn new(repo: &'a Repo, scope: &Scope) -> Self {
        let commits = scope.updates.iter().flat_map(|update| &update.commits);
        Self {
            repo,
            in_scope: commits.map(|commit| (commit.id, commit.tree)).collect(),
        }
    }

    fn of(&self, commits: &[Oid]) -> Result<Vec<Oid>> {
        let mut trees = Vec::with_capacity(commits.len());
        for &commit in commits {
            match self.in_scope.get(&commit) {
                Some(&tree) => trees.push(tree),
                None => trees.push(self.repo.tree_of(commit)?),
            }
        }
        Ok(trees)
    }
}

/// A `StepBuilder` adds the steps of one update, whose trees have yet to be compared.
struct StepBuilder<'a> {
    trees: &'a CommitTrees<'a>,
    update: &'a Update,
    index: usize,
    old_tree: Option<Oid>,
    steps: &'a mut Vec<DiffStep>,
}

impl StepBuilder<'_> {
    fn add_commits(&mut self) -> Result<()> {
        for commit in &self.update.commits {
            // A commit that is still being made has only a message.
            let Some(id) = commit.stored_id() else {
                continue;
            };

            let mut step = self.step(Reach::Commit, commit.tree);
            step.commit = Some(id);
            if !self.trees.repo.is_shallow_boundary(id) {
                step.against = self.trees.of(&commit.parents)?;
            }
            self.steps.push(step);
        }
        Ok(())
    }

    fn add_bare_objects(&mut self) {
        if let Some(tree) = self.update.bare_tree {
            self.steps.push(self.step(Reach::Commit, tree));
        }

        // A blob has no path, so it is checked as a file that is named after its ref.
        if let Some(blob) = self.update.bare_blob
            && let Some(name) = &self.update.name
        {
            let mut step = self.step(Reach::Commit, self.trees.repo.empty_tree());
            step.changes.push(Change {
                path: RepoPath::new(short_name(name)),
                blob,
                is_link: false,
                before: Vec::new(),
            });
            self.steps.push(step);
        }
    }

    fn add_tip(&mut self, scope: &Scope) -> Result<()> {
        let Some(tree) = self.update.tree else {
            return Ok(());
        };

        // Uncommitted changes are checked as the commit that they would become.
        if let Some(parents) = &self.update.pending_on {
            let mut step = self.step(Reach::Commit, tree);
            step.against = self.trees.of(parents)?;
            self.steps.push(step);
        }

        // The whole history has nothing published to compare its tip with.
        if scope.kind != ScopeKind::History {
            let mut step = self.step(Reach::Tip, tree);
            step.commit = self.update.tip_commit();
            step.against = self.trees.of(&self.update.baselines())?;
            self.steps.push(step);
        }

        if scope.full_scan {
            let mut step = self.step(Reach::FullScan, tree);
            step.old_tree = None;
            self.steps.push(step);
        }
        Ok(())
    }

    /// Returns a step that has no commit, and is compared with nothing.
    fn step(&self, reach: Reach, tree: Oid) -> DiffStep {
        DiffStep {
            update: self.index,
            reach,
            commit: None,
            tree,
            against: Vec::new(),
            old_tree: self.old_tree,
            changes: Vec::new(),
            submodules: Vec::new(),
        }
    }
}
