//! This module presents a ref's new tip to the checks that read a tree as a whole, and not line by
//! line.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::Result;
use tracing::debug;

use super::cache::Analysis;
use super::generated::Generators;
use super::inventory::{places, plugins};
use super::memo::Memo;
use super::removal_history::{RemovalHistory, TreeChange};
use super::rules::RuleFormat;
use super::timeline::Timeline;
use super::tree::Tree;
use super::{conventions, frontmatter, hooks};
use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};
use crate::scope::{Scope, Update};

/// A full scan searches this many published commits for what made a line false.
const FULL_SCAN_HISTORY: usize = 5000;

/// Any other run must be quick, and searches this many.
const QUICK_HISTORY: usize = 100;

/// Each pair of bases takes a walk of the history, so more than this many are all kept.
const MAX_COMPARED_BASES: usize = 8;

/// A `Tip` is the tree that an update ends at, with the published trees that it builds on.
pub struct Tip<'a> {
    /// This is the index of the update in the scope.
    pub index: usize,
    /// This is the change to one ref, or the pending commit, that leads here.
    pub update: &'a Update,
    /// This tree is checked.
    pub tree: Arc<Tree<'a>>,
    /// These trees are published already. A finding that any of these has is pre-existing.
    pub bases: Vec<Arc<Tree<'a>>>,
    /// This says whether all of the tree is checked, and not only what has changed.
    pub is_full_scan: bool,
    /// This knows which text of the tree is generated.
    pub generators: Generators<'a>,
    touched: Memo<(), Arc<[RepoPath]>>,
    removal_history: Memo<(), Arc<RemovalHistory<'a>>>,
    timeline: Memo<usize, Arc<Timeline<'a>>>,
    edited_pages: Memo<(), Arc<[FileEdit]>>,
    changes_inventory: Memo<(), bool>,
}

/// A `FileEdit` holds the lines that a change adds to a file and removes from it, in no order.
pub struct FileEdit {
    /// The change is to this file.
    pub path: RepoPath,
    /// Only the new text has these lines.
    pub added: Vec<String>,
    /// Only an old text has these lines.
    pub removed: Vec<String>,
}

impl<'a> Tip<'a> {
    /// Returns a tip for each update of `scope` that has a tree. A deletion has none.
    pub fn all(analysis: &Analysis<'a>, scope: &'a Scope) -> Result<Vec<Self>> {
        let mut tips = Vec::new();
        for (index, update) in scope.updates.iter().enumerate() {
            let Some(id) = update.tree else {
                continue;
            };
            let tree = analysis.tree(id);
            let repo = tree.repo();

            let mut bases = Vec::new();
            for commit in latest_of(repo, update.baselines()) {
                bases.push(analysis.tree(repo.tree_of(commit)?));
            }
            repo.expect_reads_from(bases.iter().map(|base| base.id).chain([id]));

            tips.push(Self {
                index,
                update,
                generators: Generators::new(tree.clone()),
                tree,
                bases,
                is_full_scan: scope.full_scan,
                touched: Memo::default(),
                removal_history: Memo::default(),
                timeline: Memo::default(),
                edited_pages: Memo::default(),
                changes_inventory: Memo::default(),
            });
        }
        Ok(tips)
    }

    /// Returns whether this very tree is published already, so that nothing in it is new.
    pub fn is_unchanged(&self) -> bool {
        self.bases.iter().any(|base| base.id == self.tree.id)
    }

    /// Returns the commit that has the tree, or for an uncommitted tree its future parents.
    pub fn heads(&self) -> Vec<Oid> {
        match &self.update.pending_on {
            Some(parents) => parents.clone(),
            None => self.update.new.into_iter().collect(),
        }
    }

    /// Returns the paths that differ from any base, sorted.
    ///
    /// One base is enough, because two sound branches can merge into a faulty whole.
    pub fn touched(&self) -> Result<Arc<[RepoPath]>> {
        self.touched.get(&(), || {
            let repo = self.tree.repo();
            let mut touched = BTreeSet::new();
            if self.bases.is_empty() {
                touched.extend(repo.touched(repo.empty_tree(), self.tree.id)?);
            }
            for base in &self.bases {
                touched.extend(repo.touched(base.id, self.tree.id)?);
            }
            Ok(touched.into_iter().collect())
        })
    }

    /// Returns all of the tree's paths in a full scan, and the touched ones otherwise.
    pub fn paths_to_check(&self) -> Result<Arc<[RepoPath]>> {
        if self.is_full_scan {
            Ok(self.tree.paths()?.into())
        } else {
            self.touched()
        }
    }

    /// Returns the touched paths that lead nowhere now.
    pub fn lost_paths(&self) -> Result<Vec<RepoPath>> {
        let mut lost = Vec::new();
        for path in self.touched()?.iter() {
            if !self.tree.has(path.bytes())? {
                lost.push(path.clone());
            }
        }
        Ok(lost)
    }

    /// Returns what the new commits, and a limited number of published ones, have removed.
    pub fn removal_history(&self) -> Result<Arc<RemovalHistory<'a>>> {
        self.removal_history.get(&(), || {
            let changes = self.list_tree_changes()?;
            debug!(
                "searching {} changes of the tree for removed files",
                changes.len()
            );
            Ok(Arc::new(RemovalHistory::new(self.tree.clone(), &changes)?))
        })
    }

    /// Returns the new commits and a limited number of published ones, in which to trace a line.
    pub fn timeline(&self) -> Result<Arc<Timeline<'a>>> {
        self.timeline_of(self.history_depth())
    }

    /// Returns the timeline of a full scan, in any run. It is for rare changes, such as a release.
    pub fn full_timeline(&self) -> Result<Arc<Timeline<'a>>> {
        self.timeline_of(self.update.commits.len() + FULL_SCAN_HISTORY)
    }

    fn timeline_of(&self, depth: usize) -> Result<Arc<Timeline<'a>>> {
        self.timeline.get(&depth, || {
            let timeline = Timeline::new(
                self.tree.clone(),
                self.bases.clone(),
                &self.heads(),
                self.update.pending_on.is_some(),
                depth,
            );
            timeline.map(Arc::new)
        })
    }

    /// Returns the lines that the change adds to a text file and removes from it, against any base.
    pub fn edit(&self, path: &RepoPath) -> Result<FileEdit> {
        let new_text = self.tree.text_at(path)?.unwrap_or_default();
        let mut edit = FileEdit {
            path: path.clone(),
            added: Vec::new(),
            removed: Vec::new(),
        };

        if self.bases.is_empty() {
            edit.add_difference("", &new_text);
        }
        for base in &self.bases {
            let old_text = base.text_at(path)?.unwrap_or_default();
            edit.add_difference(&old_text, &new_text);
        }
        Ok(edit)
    }

    /// Returns the edit to each touched Markdown file.
    pub fn edited_pages(&self) -> Result<Arc<[FileEdit]>> {
        self.edited_pages.get(&(), || {
            let touched = self.touched()?;
            let pages = touched.iter().filter(|path| conventions::is_markdown(path));
            pages.map(|path| self.edit(path)).collect()
        })
    }

    /// Returns whether a component may have come, gone, or changed what it says of itself.
    pub fn changes_inventory(&self) -> Result<bool> {
        self.changes_inventory.get(&(), || {
            for path in self.touched()?.iter() {
                if self.may_change_component(path)? {
                    debug!("the change to {path} may affect the inventory");
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// Returns how many commits a search of history reads.
    fn history_depth(&self) -> usize {
        let published = if self.is_full_scan {
            FULL_SCAN_HISTORY
        } else {
            QUICK_HISTORY
        };
        self.update.commits.len() + published
    }

    /// Returns the changes that lead to the tip, the latest first.
    fn list_tree_changes(&self) -> Result<Vec<TreeChange>> {
        let repo = self.tree.repo();
        let mut changes = Vec::new();
        for &parent in self.update.pending_on.iter().flatten() {
            changes.push(self.change_from(repo.tree_of(parent)?));
        }

        for edit in repo.latest_edits(&self.heads(), self.history_depth())? {
            changes.push(TreeChange {
                commit: Some(edit.commit),
                old: edit.old,
                new: edit.new,
            });
        }

        // A rewrite or a merge can drop a file that no plain commit removes.
        changes.extend(self.bases.iter().map(|base| self.change_from(base.id)));
        Ok(changes)
    }

    /// Returns the change from the tree `old` straight to the tip.
    fn change_from(&self, old: Oid) -> TreeChange {
        TreeChange {
            commit: self.update.tip_commit(),
            old,
            new: self.tree.id,
        }
    }

    /// Returns whether the change to a touched path may alter the inventory.
    fn may_change_component(&self, path: &RepoPath) -> Result<bool> {
        if plugins::root_of(path).is_some() || hooks::home_of(path).is_some() {
            return Ok(true);
        }

        let is_in_collection = places::may_be_listed(path) || RuleFormat::locate(path).is_some();
        let is_document =
            conventions::is_markdown(path) || matches!(&*path.lower_extension(), "" | "toml");
        if !is_in_collection || !is_document {
            return Ok(false);
        }
        if self.bases.is_empty() {
            return Ok(true);
        }

        // An edit to the body alone changes nothing that the inventory lists.
        let Some(new_text) = self.tree.text_at(path)? else {
            return Ok(true);
        };
        let new_header = frontmatter::header(&new_text);
        for base in &self.bases {
            let old_text = base.text_at(path)?;
            if old_text.as_deref().map(frontmatter::header) != Some(new_header) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl FileEdit {
    fn add_difference(&mut self, old_text: &str, new_text: &str) {
        let old: HashSet<&str> = old_text.lines().collect();
        let new: HashSet<&str> = new_text.lines().collect();
        self.added
            .extend(new.difference(&old).map(|&line| line.to_owned()));
        self.removed
            .extend(old.difference(&new).map(|&line| line.to_owned()));
    }
}

/// Returns those of `commits` that no other has in its history.
///
/// A merged branch starts from an old commit, and what happened since is not the branch's doing.
fn latest_of(repo: &Repo, commits: Vec<Oid>) -> Vec<Oid> {
    if commits.len() > MAX_COMPARED_BASES {
        return commits;
    }

    // A history that cannot be walked, as in a shallow clone, leaves both commits in.
    let is_behind = |&old: &Oid| {
        let mut others = commits.iter().filter(|&&other| other != old);
        others.any(|&other| repo.is_ancestor(old, other).unwrap_or(false))
    };
    commits
        .iter()
        .filter(|commit| !is_behind(commit))
        .copied()
        .collect()
}
