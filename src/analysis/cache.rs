//! This module caches the trees, rules and inventories that a run has read, for all checks to
//! share.

use std::sync::Arc;

use anyhow::Result;

use super::conventions;
use super::disk::Disk;
use super::file_set::FileSet;
use super::imports::ImportReader;
use super::inventory::{ComponentCache, Inventory};
use super::memo::Memo;
use super::references::ReferenceGraph;
use super::rules::RuleSet;
use super::tree::{ObjectCache, Tree};
use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};

/// An `Analysis` reads each of a repository's trees at most once in a run.
pub struct Analysis<'r> {
    objects: Arc<ObjectCache<'r>>,
    trees: Memo<Oid, Arc<Tree<'r>>>,
    rule_sets: Memo<Oid, Arc<RuleSet<'r>>>,
    inventories: Memo<Oid, Arc<Inventory>>,
    components: ComponentCache,
    imports: ImportReader,
    references: Memo<Oid, Arc<ReferenceGraph<'r>>>,
    has_private_rules: bool,
}

impl<'r> Analysis<'r> {
    /// Makes an analysis of `repo` that has read nothing yet.
    pub fn new(repo: &'r Repo) -> Self {
        Self {
            objects: Arc::new(ObjectCache::new(repo)),
            trees: Memo::default(),
            rule_sets: Memo::default(),
            inventories: Memo::default(),
            components: Memo::default(),
            imports: ImportReader::default(),
            references: Memo::default(),
            has_private_rules: false,
        }
    }

    /// Makes the git-ignored rules in the working tree count as rules of every tree.
    pub fn with_private_rules(self) -> Self {
        Self {
            has_private_rules: true,
            ..self
        }
    }

    /// Keeps the text of a Markdown file that has been read, so that no check unpacks it again.
    pub fn cache_if_markdown(&self, path: &RepoPath, blob: Oid, bytes: &[u8]) {
        if conventions::is_markdown(path) {
            self.objects.keep(blob, bytes);
        }
    }

    /// Returns the tree with this id. Nothing is read until the tree is asked for something.
    pub fn tree(&self, id: Oid) -> Arc<Tree<'r>> {
        self.trees
            .get_or_init(&id, || Arc::new(Tree::new(self.objects.clone(), id)))
    }

    /// Returns the skills, agents and other components in the tree with this id.
    pub fn inventory(&self, id: Oid) -> Result<Arc<Inventory>> {
        self.inventories.get(&id, || {
            let inventory = Inventory::read(&self.tree(id), &self.rules(id), &self.components)?;
            Ok(Arc::new(inventory))
        })
    }

    /// Returns the references between the files of the tree with this id. This reads every file.
    pub fn references(&self, id: Oid) -> Result<Arc<ReferenceGraph<'r>>> {
        self.references.get(&id, || {
            let files = FileSet::read(self.tree(id))?;
            Ok(Arc::new(ReferenceGraph::read(files, &self.imports)?))
        })
    }

    /// Returns the rules in the tree with this id.
    pub fn rules(&self, id: Oid) -> Arc<RuleSet<'r>> {
        self.rule_sets.get_or_init(&id, || {
            let tree = self.tree(id);
            let private = match tree.repo().root() {
                Some(root) if self.has_private_rules => Some(Disk::new(root)),
                _ => None,
            };
            Arc::new(RuleSet::of_tree(tree, private))
        })
    }

    /// Returns the rules of all of `trees` together.
    pub fn joint_rules(&self, trees: &[Oid]) -> Arc<RuleSet<'r>> {
        if let [only] = trees {
            return self.rules(*only);
        }
        let rule_sets = trees.iter().map(|&tree| self.rules(tree)).collect();
        Arc::new(RuleSet::joined(rule_sets))
    }
}
