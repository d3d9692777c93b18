//! This module reads the rules of a tree or of the working tree, one folder at a time.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::format::RuleFormat;
use super::rule::Rule;
use crate::analysis::disk::{Disk, DiskFile};
use crate::analysis::memo::Memo;
use crate::analysis::tree::{ReachedFile, Tree};
use crate::fs::path::RepoPath;

/// A `RuleSet` finds a repository's rules. For one path, it reads only the folders above that path.
pub struct RuleSet<'r> {
    source: RuleSource<'r>,
    by_base: Memo<RepoPath, Arc<[Arc<Rule>]>>,
}

enum RuleSource<'r> {
    Tree {
        tree: Arc<Tree<'r>>,
        /// This is the working tree, if the rules there that git ignores count too.
        private: Option<Disk>,
    },
    Disk(Disk),
    /// Where these have two versions of one rule, both versions hold.
    Joined(Vec<Arc<RuleSet<'r>>>),
}

impl<'r> RuleSet<'r> {
    /// Makes the set of the rules in the working tree, ignored ones included.
    pub fn on_disk(disk: Disk) -> Self {
        Self::new(RuleSource::Disk(disk))
    }

    /// Makes the set of the rules in `tree`, together with the git-ignored rules in `private`.
    pub(in crate::analysis) fn of_tree(tree: Arc<Tree<'r>>, private: Option<Disk>) -> Self {
        Self::new(RuleSource::Tree { tree, private })
    }

    /// Makes the set of the rules that are in any of `rule_sets`.
    pub(in crate::analysis) fn joined(rule_sets: Vec<Arc<Self>>) -> Self {
        Self::new(RuleSource::Joined(rule_sets))
    }

    /// Returns the rules that the folder `base` has for itself and what is below it.
    pub fn at(&self, base: &RepoPath) -> Result<Arc<[Arc<Rule>]>> {
        self.by_base.get(base, || {
            let mut rules = Vec::new();
            for format in RuleFormat::all() {
                if base.is_root() || format.facts().nests {
                    rules.extend(self.read_folder(&base.join(format.folder().as_bytes()))?);
                }
            }
            Ok(rules.into_iter().map(Arc::new).collect())
        })
    }

    /// Returns the rules of the root and of each folder above `path`, whether or not they match it.
    pub fn above(&self, path: &RepoPath) -> Result<Vec<Arc<Rule>>> {
        let mut rules = self.at(&RepoPath::default())?.to_vec();
        for folder in path.folders() {
            rules.extend_from_slice(&self.at(&RepoPath::new(folder))?);
        }
        Ok(rules)
    }

    /// Returns the rules that ask for something to be enforced in `path`.
    pub fn governing(&self, path: &RepoPath) -> Result<Vec<Arc<Rule>>> {
        let mut rules = self.above(path)?;
        rules.retain(|rule| {
            (rule.enforcement.is_some() || rule.is_unenforceable) && rule.governs(path)
        });
        Ok(rules)
    }

    /// Returns the rules of the root, and the nested rules in the hosts' folders among `paths`.
    pub fn all<'p>(&self, paths: impl IntoIterator<Item = &'p RepoPath>) -> Result<Vec<Arc<Rule>>> {
        let mut bases = BTreeSet::from([RepoPath::default()]);
        bases.extend(paths.into_iter().filter_map(RuleFormat::nested_base));

        let mut rules = Vec::new();
        for base in &bases {
            rules.extend_from_slice(&self.at(base)?);
        }
        Ok(rules)
    }

    /// Returns whether a rule of the root is stored at `path`, where a link may lead.
    pub fn has_root_rule_stored_at(&self, path: &RepoPath) -> Result<bool> {
        let rules = self.at(&RepoPath::default())?;
        Ok(rules.iter().any(|rule| rule.real == *path))
    }

    fn new(source: RuleSource<'r>) -> Self {
        Self {
            source,
            by_base: Memo::default(),
        }
    }

    /// Reads the rules in one host's folder of rules.
    fn read_folder(&self, folder: &RepoPath) -> Result<Vec<Rule>> {
        match &self.source {
            RuleSource::Disk(disk) => Ok(read_from_disk(disk, &disk.files_below(folder))),
            RuleSource::Tree { tree, private } => {
                let tracked = tree.files_below(folder)?;
                let mut rules = read_from_tree(tree, &tracked)?;
                if let Some(disk) = private {
                    rules.extend(read_private(tree, disk, folder, &tracked)?);
                }
                Ok(rules)
            }
            RuleSource::Joined(rule_sets) => {
                let mut rules = Vec::new();
                for rule_set in rule_sets {
                    rules.extend(rule_set.read_folder(folder)?);
                }
                let mut seen = BTreeSet::new();
                rules.retain(|rule| seen.insert((rule.path.clone(), rule.text.clone())));
                Ok(rules)
            }
        }
    }
}

fn read_from_tree(tree: &Tree<'_>, files: &[ReachedFile]) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    for ReachedFile { path, stored } in files.iter().filter(|file| may_be_rule(&file.path)) {
        let rule = match tree.text(stored.blob)? {
            Some(text) => Rule::parse(path, &stored.path, text),
            None => Rule::parse_oversized(path, &stored.path, &tree.opening(stored.blob)?),
        };
        rules.extend(rule);
    }
    Ok(rules)
}

fn read_from_disk(disk: &Disk, files: &[DiskFile]) -> Vec<Rule> {
    files
        .iter()
        .filter(|file| may_be_rule(&file.path))
        .filter_map(|DiskFile { path, real }| match disk.text(real) {
            Some(text) => Rule::parse(path, real, text.into()),
            None => Rule::parse_oversized(path, real, &disk.opening(real)?),
        })
        .collect()
}

/// Reads the rules in `folder` of the working tree that are not `tracked`, and that git ignores.
fn read_private(
    tree: &Tree<'_>,
    disk: &Disk,
    folder: &RepoPath,
    tracked: &[ReachedFile],
) -> Result<Vec<Rule>> {
    let mut untracked = disk.files_below(folder);
    untracked.retain(|file| {
        tracked
            .binary_search_by(|known| known.path.cmp(&file.path))
            .is_err()
    });

    let mut rules = read_from_disk(disk, &untracked);
    let ignored = tree
        .repo()
        .ignored_among(rules.iter().map(|rule| &rule.real))?;
    rules.retain(|rule| ignored.contains(&rule.real));
    for rule in &mut rules {
        rule.is_private = true;
    }
    Ok(rules)
}

/// Returns whether `path` has the extension that the rules of any format have.
fn may_be_rule(path: &RepoPath) -> bool {
    let extension = path.lower_extension();
    RuleFormat::all().any(|format| format.suffix().rsplit('.').next() == Some(&extension))
}
