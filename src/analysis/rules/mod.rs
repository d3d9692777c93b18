//! Path-triggered rules, in every host's format.

pub mod copies;
mod enforcement;
mod format;
mod patterns;
mod rule;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use bstr::ByteSlice;

pub use enforcement::Enforcement;
pub use format::Format;
pub use patterns::{Listing, Patterns};
pub use rule::{Fault, Rule, Trigger};

use super::Memo;
use super::disk::Disk;
use super::tree::Tree;
use crate::fs::path::RepoPath;

enum Source<'r> {
    /// With the working tree, where the git-ignored rules there count too.
    Tree(Arc<Tree<'r>>, Option<Disk>),
    Disk(Disk),
    /// Where they have two versions of a rule, both hold.
    Joined(Vec<Arc<RuleSet<'r>>>),
}

/// A repository's rules. Only the folders above a path are read to learn what applies to it.
pub struct RuleSet<'r> {
    source: Source<'r>,
    by_base: Memo<RepoPath, Arc<[Arc<Rule>]>>,
}

impl<'r> RuleSet<'r> {
    pub(super) fn of_tree(tree: Arc<Tree<'r>>, has_private_rules: bool) -> Self {
        let disk = tree
            .repo()
            .root()
            .filter(|_| has_private_rules)
            .map(Disk::new);
        Self {
            source: Source::Tree(tree, disk),
            by_base: Memo::default(),
        }
    }

    pub(super) fn joined(rule_sets: Vec<Arc<Self>>) -> Self {
        Self {
            source: Source::Joined(rule_sets),
            by_base: Memo::default(),
        }
    }

    pub fn on_disk(disk: Disk) -> Self {
        Self {
            source: Source::Disk(disk),
            by_base: Memo::default(),
        }
    }

    /// The rules that are for `base` and what is below it.
    pub fn at(&self, base: &RepoPath) -> Result<Arc<[Arc<Rule>]>> {
        self.by_base.get(base, || {
            let mut rules = Vec::new();
            for format in Format::ALL
                .into_iter()
                .filter(|format| base.is_root() || format.nests())
            {
                rules.extend(self.read(&base.join(format.folder().as_bytes()))?);
            }
            Ok(rules.into_iter().map(Arc::new).collect())
        })
    }

    fn read(&self, folder: &RepoPath) -> Result<Vec<Rule>> {
        let is_markdown = |path: &RepoPath| matches!(&*path.lower_extension(), "md" | "mdc");
        let from_disk = |disk: &Disk, is_wanted: &dyn Fn(&RepoPath) -> bool| -> Vec<Rule> {
            let files = disk
                .below(folder)
                .into_iter()
                .filter(|(path, _)| is_markdown(path) && is_wanted(path));
            let read = |(path, real): (RepoPath, RepoPath)| match disk.text(&real) {
                Some(text) => Rule::parse(&path, &real, text.into()),
                None => Rule::oversized(&path, &real, &disk.opening(&real)?),
            };
            files.filter_map(read).collect()
        };
        let (tree, disk) = match &self.source {
            Source::Disk(disk) => return Ok(from_disk(disk, &|_| true)),
            Source::Joined(rule_sets) => {
                let mut rules = rule_sets
                    .iter()
                    .map(|rule_set| rule_set.read(folder))
                    .collect::<Result<Vec<_>>>()?
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>();
                let mut paths = BTreeSet::new();
                rules.retain(|rule| paths.insert((rule.path.clone(), rule.text.clone())));
                return Ok(rules);
            }
            Source::Tree(tree, disk) => (tree, disk),
        };
        let files = tree.below(folder)?;
        let mut rules = Vec::new();
        for (path, file) in files.iter().filter(|(path, _)| is_markdown(path)) {
            rules.extend(match tree.text(file.blob)? {
                Some(text) => Rule::parse(path, &file.path, text),
                None => Rule::oversized(path, &file.path, &tree.opening(file.blob)?),
            });
        }
        if let Some(disk) = disk {
            let untracked = from_disk(disk, &|path| {
                files
                    .binary_search_by(|(known, _)| known.cmp(path))
                    .is_err()
            });
            let ignored = tree
                .repo()
                .ignored_among(untracked.iter().map(|rule| &rule.real))?;
            let private = untracked
                .into_iter()
                .filter(|rule| ignored.contains(&rule.real));
            rules.extend(private.map(|rule| Rule {
                is_private: true,
                ..rule
            }));
        }
        Ok(rules)
    }

    /// The rules of the root and of each folder above `path`, whether or not they match it.
    pub fn above(&self, path: &RepoPath) -> Result<Vec<Arc<Rule>>> {
        let mut rules = self.at(&RepoPath::default())?.to_vec();
        for folder in path.folders() {
            rules.extend_from_slice(&self.at(&RepoPath::new(folder))?);
        }
        Ok(rules)
    }

    /// The rules whose enforcement is for `path`.
    pub fn governing(&self, path: &RepoPath) -> Result<Vec<Arc<Rule>>> {
        let mut rules = self.above(path)?;
        rules.retain(|rule| {
            (rule.enforcement.is_some() || rule.is_unenforceable) && rule.governs(path)
        });
        Ok(rules)
    }

    /// Every rule of a repository that has the files at `paths`.
    pub fn all<'p>(&self, paths: impl IntoIterator<Item = &'p RepoPath>) -> Result<Vec<Arc<Rule>>> {
        let base = |path: &RepoPath| {
            let nested = path.bytes().find("/.c").filter(|&at| {
                ["/.claude", "/.cursor"]
                    .iter()
                    .any(|folder| path.bytes()[at..].starts_with(folder.as_bytes()))
            });
            nested.map(|at| RepoPath::new(&path.bytes()[..at]))
        };
        let bases: BTreeSet<_> = paths
            .into_iter()
            .filter_map(base)
            .chain([RepoPath::default()])
            .collect();
        Ok(bases
            .iter()
            .map(|base| self.at(base))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }
}
