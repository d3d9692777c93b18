//! What a repository's own files say: parsed once in a run, and shared by the checks.

pub mod conventions;
pub mod disk;
pub mod file_role;
pub mod frontmatter;
pub mod history;
pub mod hooks;
pub mod inventory;
pub mod markdown;
pub mod near_duplicates;
pub mod past;
pub mod references;
pub mod rules;
pub mod tip;
pub mod tree;
pub mod triggers;
pub mod usage;

use std::hash::Hash;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use foldhash::HashMap;

use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};
use inventory::Inventory;
use rules::RuleSet;
use tree::Tree;

/// Past this a file is data, and nothing that a person or a model reads.
pub const LARGEST_TEXT: u64 = 4 << 20;

/// How much of such a file is read for its frontmatter.
const OPENING: usize = 64 << 10;

/// Results that are worked out on first use. The lock is not held meanwhile, so two threads may both do the work.
pub struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash + Clone, V: Clone> Memo<K, V> {
    pub fn get(&self, key: &K, work: impl FnOnce() -> Result<V>) -> Result<V> {
        let known = || self.0.lock().expect("no panic holds the lock");
        if let Some(value) = known().get(key) {
            return Ok(value.clone());
        }
        let value = work()?;
        Ok(known().entry(key.clone()).or_insert(value).clone())
    }
}

pub struct Analysis<'r> {
    cache: Arc<tree::ObjectCache<'r>>,
    trees: Memo<Oid, Arc<Tree<'r>>>,
    rule_sets: Memo<Oid, Arc<RuleSet<'r>>>,
    inventories: Memo<Oid, Arc<Inventory>>,
    components: inventory::Parsed,
    has_private_rules: bool,
}

impl<'r> Analysis<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        let cache = Arc::new(tree::ObjectCache::new(repo));
        Self {
            cache,
            trees: Memo::default(),
            rule_sets: Memo::default(),
            inventories: Memo::default(),
            components: Memo::default(),
            has_private_rules: false,
        }
    }

    /// Each tree's rules are then joined by the git-ignored ones on disk.
    pub fn with_private_rules(self, has_private_rules: bool) -> Self {
        Self {
            has_private_rules,
            ..self
        }
    }

    /// Spares the checks that read pages a second unpacking of one that has been read.
    pub fn keep(&self, path: &RepoPath, blob: Oid, bytes: &[u8]) {
        if conventions::is_markdown(path) {
            self.cache.keep(blob, bytes);
        }
    }

    pub fn tree(&self, id: Oid) -> Arc<Tree<'r>> {
        self.trees
            .get(&id, || Ok(Arc::new(Tree::new(self.cache.clone(), id))))
            .expect("nothing is read yet")
    }

    pub fn inventory(&self, id: Oid) -> Result<Arc<Inventory>> {
        self.inventories.get(&id, || {
            Inventory::read(&self.tree(id), &self.rules(id), &self.components).map(Arc::new)
        })
    }

    /// The rules of all of `trees` together.
    pub fn joint_rules(&self, trees: &[Oid]) -> Arc<RuleSet<'r>> {
        match trees {
            [only] => self.rules(*only),
            _ => Arc::new(RuleSet::joined(
                trees.iter().map(|&tree| self.rules(tree)).collect(),
            )),
        }
    }

    pub fn rules(&self, id: Oid) -> Arc<RuleSet<'r>> {
        let open = || {
            Ok(Arc::new(RuleSet::of_tree(
                self.tree(id),
                self.has_private_rules,
            )))
        };
        self.rule_sets.get(&id, open).expect("nothing is read yet")
    }
}
