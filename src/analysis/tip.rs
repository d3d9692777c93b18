//! A ref's new tip, for the checks that judge a tree as a whole and not line by line.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::Result;

use crate::analysis::frontmatter::Document;
use crate::analysis::inventory::{places, plugins};
use crate::analysis::past::{Move, Past};
use crate::analysis::rules::Format;
use crate::analysis::tree::Tree;
use crate::analysis::{Analysis, Memo, conventions, hooks};
use crate::fs::path::RepoPath;
use crate::git::Oid;
use crate::scope::{Scope, Update};

/// How many published commits are searched for a path's removal: in a survey, and in a run that must be quick.
const LONG_MEMORY: usize = 5000;
const SHORT_MEMORY: usize = 100;

pub struct Edit {
    pub path: RepoPath,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

pub struct Tip<'a> {
    pub index: usize,
    pub update: &'a Update,
    pub tree: Arc<Tree<'a>>,
    /// What is published. A finding that any of these has is old.
    pub bases: Vec<Arc<Tree<'a>>>,
    pub is_full_scan: bool,
    touched: Memo<(), Arc<[RepoPath]>>,
    past: Memo<(), Arc<Past<'a>>>,
    edits: Memo<(), Arc<[Edit]>>,
    changes_inventory: Memo<(), bool>,
}

impl<'a> Tip<'a> {
    pub fn all(analysis: &Analysis<'a>, scope: &'a Scope) -> Result<Vec<Self>> {
        let tip = |(index, update): (usize, &'a Update)| {
            let tree = analysis.tree(update.tree?);
            let bases = update
                .baselines()
                .into_iter()
                .map(|base| Ok(analysis.tree(tree.repo().tree_of(base)?)));
            let (touched, past, edits, changes_inventory) = Default::default();
            let bases = bases.collect::<Result<Vec<_>>>();
            tree.repo()
                .keep_in_view(bases.iter().flatten().chain([&tree]).map(|tree| tree.id));
            Some(bases.map(|bases| Self {
                index,
                update,
                tree,
                bases,
                is_full_scan: scope.full_scan,
                touched,
                past,
                edits,
                changes_inventory,
            }))
        };
        scope.updates.iter().enumerate().filter_map(tip).collect()
    }

    /// Whether it is published as it is, so that all that it has is old.
    pub fn is_unchanged(&self) -> bool {
        self.bases.iter().any(|base| base.id == self.tree.id)
    }

    /// The commits that the judged tree is, or would follow.
    pub fn heads(&self) -> Vec<Oid> {
        self.update
            .pending_on
            .clone()
            .unwrap_or_else(|| Vec::from_iter(self.update.new))
    }

    /// The paths that differ from any base. Two sound sides can merge into a faulty whole.
    pub fn touched(&self) -> Result<Arc<[RepoPath]>> {
        self.touched.get(&(), || {
            let repo = self.tree.repo();
            let mut touched = BTreeSet::new();
            for base in self
                .bases
                .iter()
                .map(|base| base.id)
                .chain(self.bases.is_empty().then(|| repo.empty_tree()))
            {
                touched.extend(repo.touched(base, self.tree.id)?);
            }
            Ok(touched.into_iter().collect())
        })
    }

    /// All of the tree's paths in a survey, and otherwise the touched ones.
    pub fn paths_in_view(&self) -> Result<Arc<[RepoPath]>> {
        if self.is_full_scan {
            Ok(self.tree.paths()?.into())
        } else {
            self.touched()
        }
    }

    /// The touched paths that lead nowhere now.
    pub fn lost(&self) -> Result<Vec<RepoPath>> {
        let mut lost = Vec::new();
        for path in self.touched()?.iter() {
            lost.extend((!self.tree.has(path.bytes())?).then(|| path.clone()));
        }
        Ok(lost)
    }

    pub fn past(&self) -> Result<Arc<Past<'a>>> {
        self.past.get(&(), || {
            let (repo, heads) = (self.tree.repo(), self.heads());
            let to_tip = |old| Move {
                commit: self.update.tip_commit(),
                old,
                new: self.tree.id,
            };
            let mut moves = Vec::new();
            for &parent in self.update.pending_on.iter().flatten() {
                moves.push(to_tip(repo.tree_of(parent)?));
            }
            let limit = self.update.commits.len()
                + if self.is_full_scan {
                    LONG_MEMORY
                } else {
                    SHORT_MEMORY
                };
            let edits = repo.latest_edits(&heads, limit)?;
            moves.extend(edits.into_iter().map(|edit| Move {
                commit: Some(edit.commit),
                old: edit.old,
                new: edit.new,
            }));
            // A rewrite or a merge can drop a file that no plain commit removes.
            moves.extend(self.bases.iter().map(|base| to_tip(base.id)));
            Past::new(self.tree.clone(), &moves).map(Arc::new)
        })
    }

    /// The lines that the change adds to a text file and takes from it, against any base.
    pub fn edit(&self, path: &RepoPath) -> Result<Edit> {
        let now = self.tree.text_at(path)?.unwrap_or_default();
        let mut edit = Edit {
            path: path.clone(),
            added: Vec::new(),
            removed: Vec::new(),
        };
        let befores = self
            .bases
            .iter()
            .map(|base| base.text_at(path))
            .chain(self.bases.is_empty().then_some(Ok(None)));
        for before in befores {
            let before = before?.unwrap_or_default();
            let [old, new] = [&before, &now].map(|text| text.lines().collect::<HashSet<_>>());
            edit.added
                .extend(new.difference(&old).map(|line| (*line).to_owned()));
            edit.removed
                .extend(old.difference(&new).map(|line| (*line).to_owned()));
        }
        Ok(edit)
    }

    pub fn edited_pages(&self) -> Result<Arc<[Edit]>> {
        self.edits.get(&(), || {
            self.touched()?
                .iter()
                .filter(|path| conventions::is_markdown(path))
                .map(|path| self.edit(path))
                .collect()
        })
    }

    /// Whether a skill, agent, command, rule, hook or plugin may have come, gone or changed what it says of itself.
    pub fn changes_inventory(&self) -> Result<bool> {
        self.changes_inventory.get(&(), || {
            for path in self.touched()?.iter() {
                if plugins::root_of(path).is_some() || hooks::home_of(path).is_some() {
                    return Ok(true);
                }
                let is_listed = places::may_be_listed(path) || Format::locate(path).is_some();
                let is_document = conventions::is_markdown(path)
                    || matches!(&*path.lower_extension(), "" | "toml");
                let front = |tree: &Tree<'_>| {
                    Ok(tree.text_at(path)?.map(|text| {
                        text[..text.len() - Document::new(&text).body.len()].to_owned()
                    }))
                };
                let fronts = || {
                    self.bases
                        .iter()
                        .chain([&self.tree])
                        .map(|tree| front(tree))
                        .collect::<Result<HashSet<_>>>()
                };
                if is_listed
                    && is_document
                    && (self.bases.is_empty()
                        || fronts()?.len() > 1
                        || front(&self.tree)?.is_none())
                {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }
}
