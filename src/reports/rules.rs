//! This module works out what `steward rules list` and `steward rules for` report.
//!
//! These types have no `Debug`, because a rule holds its file's text.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::analysis::Analysis;
use crate::analysis::disk::Disk;
use crate::analysis::rules::{PathIndex, Rule, RuleSet, Trigger};
use crate::engine::Options;
use crate::fs::path::RepoPath;
use crate::git::Repo;
use crate::scope::Scope;

/// A `RuleList` holds the rules that hosts load from the working tree, except the copies.
pub struct RuleList {
    /// The rules of the root come first, and then the nested ones.
    pub rules: Vec<ListedRule>,
}

/// A `ListedRule` is a rule, with how far it reaches.
pub struct ListedRule {
    /// This is the rule that is listed.
    pub rule: Arc<Rule>,
    /// This says whether git ignores the rule's file.
    pub is_private: bool,
    /// The rule is loaded for this many files of the working tree.
    pub file_count: usize,
    /// These are the paths of its copies for other hosts.
    pub copies: Vec<RepoPath>,
}

/// An `AlwaysLoaded` sums up the rules that are in every session.
#[derive(Debug, Default)]
pub struct AlwaysLoaded {
    /// There are this many such rules.
    pub rules: usize,
    /// Their bodies have this many lines.
    pub lines: usize,
    /// Their bodies have this many bytes.
    pub bytes: usize,
}

/// An `ApplyingRule` is a rule that a host loads for some of the files that were asked about.
pub struct ApplyingRule {
    /// This rule applies.
    pub rule: Arc<Rule>,
    /// This says whether git ignores the rule's file.
    pub is_private: bool,
    /// The rule is loaded for these files. There is at least one.
    pub files: Vec<RepoPath>,
    /// This glob matches the first of those files, unless the rule needs none.
    pub glob: Option<String>,
}

impl RuleList {
    /// Lists the rules in the working tree. In CI, it leaves out the private ones.
    pub fn read(repo: &Repo) -> Result<Self> {
        let rule_set = RuleSet::on_disk(Disk::new(repo.require_root()?));
        let files = repo.working_files()?;
        let mut all = rule_set.all(files.iter().chain(&repo.disk_status()?.ignored))?;

        let ignored = repo.ignored_among(all.iter().map(|rule| &rule.real))?;
        if Options::is_in_ci() {
            all.retain(|rule| !ignored.contains(&rule.real));
        }

        let index = PathIndex::new(files);
        let mut rules = Vec::new();
        for rule in all
            .iter()
            .filter(|rule| rule.is_loaded && rule.copy_of.is_none())
        {
            let copies = all
                .iter()
                .filter(|copy| copy.copy_of.as_ref() == Some(&rule.path));
            rules.push(ListedRule {
                rule: rule.clone(),
                is_private: ignored.contains(&rule.real),
                file_count: count_files(rule, &index),
                copies: copies.map(|copy| copy.path.clone()).collect(),
            });
        }
        Ok(Self { rules })
    }

    /// Returns the number and the size of the rules that are in every session.
    pub fn always_loaded(&self) -> AlwaysLoaded {
        let mut total = AlwaysLoaded::default();
        for ListedRule { rule, .. } in &self.rules {
            if rule.is_always_loaded() {
                total.rules += 1;
                total.lines += rule.body().lines().count();
                total.bytes += rule.body().len();
            }
        }
        total
    }
}

impl ListedRule {
    /// Returns the globs by which the host loads the rule, as they are written.
    pub fn globs(&self) -> &[String] {
        match &self.rule.patterns {
            Some(patterns) if self.rule.trigger == Trigger::Paths => &patterns.written,
            _ => &[],
        }
    }
}

/// Returns the rules in the working tree that apply to `files`, sorted by path.
pub fn for_files(repo: &Repo, files: &[RepoPath]) -> Result<Vec<ApplyingRule>> {
    let rule_set = RuleSet::on_disk(Disk::new(repo.require_root()?));
    find_applying(repo, &rule_set, files)
}

/// Returns the rules that apply to the files that the one update in `scope` touches.
pub fn for_change(repo: &Repo, scope: &Scope) -> Result<Vec<ApplyingRule>> {
    let update = &scope.updates[0];
    let Some(tree) = update.tree else {
        bail!("{}", scope.gaps.join("; "));
    };

    let base_trees = update.baseline_trees(repo)?;
    let files = Vec::from_iter(repo.touched_from_all(tree, &base_trees)?);

    let analysis = Analysis::new(repo).with_private_rules();
    find_applying(repo, &analysis.rules(tree), &files)
}

fn count_files(rule: &Rule, index: &PathIndex) -> usize {
    match &rule.patterns {
        Some(patterns) if rule.trigger == Trigger::Paths => patterns.among(index).count(),
        _ => index
            .paths()
            .iter()
            .filter(|file| rule.loads_for(file).is_some())
            .count(),
    }
}

/// Returns the rules of `rule_set` that apply to `files`. In CI, it leaves out the private ones.
fn find_applying(
    repo: &Repo,
    rule_set: &RuleSet<'_>,
    files: &[RepoPath],
) -> Result<Vec<ApplyingRule>> {
    let mut by_path = BTreeMap::new();
    for file in files {
        for rule in rule_set
            .above(file)?
            .iter()
            .filter(|rule| rule.copy_of.is_none())
        {
            let Some(glob) = rule.loads_for(file) else {
                continue;
            };
            let applying = by_path
                .entry(rule.path.clone())
                .or_insert_with(|| ApplyingRule {
                    rule: rule.clone(),
                    is_private: false,
                    files: Vec::new(),
                    glob: glob.map(str::to_owned),
                });
            applying.files.push(file.clone());
        }
    }
    let mut rules: Vec<ApplyingRule> = by_path.into_values().collect();

    // A bare repository has no ignored files.
    if repo.root().is_some() {
        let ignored = repo.ignored_among(rules.iter().map(|applying| &applying.rule.real))?;
        for applying in &mut rules {
            applying.is_private = ignored.contains(&applying.rule.real);
        }
    }
    if Options::is_in_ci() {
        rules.retain(|applying| !applying.is_private);
    }
    Ok(rules)
}
