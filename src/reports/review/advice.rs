//! This module makes the parts of a summary that never block.
//!
//! They are the rules for the changed paths, and the grove and deadwood reports. Those two take a
//! second run of the engine.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail};

use crate::analysis::tip::Tip;
use crate::analysis::{Analysis, usage};
use crate::checks::spec::CheckSpec;
use crate::checks::{deadwood, grove, spec_of};
use crate::engine::{self, Options, Report};
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::git::Repo;
use crate::reports::grove::drop_repeated_hints;
use crate::reports::review_summary::{ReviewItem, ReviewSection};
use crate::scope::Scope;

/// Returns the spec of the `grove` check.
pub fn grove_check() -> &'static CheckSpec {
    spec_of(&grove::RECORDS)
}

/// Returns the spec of the `deadwood` check.
pub fn deadwood_check() -> &'static CheckSpec {
    spec_of(&deadwood::SUSPECT)
}

/// An `Advisor` gathers the advice for one tip.
pub struct Advisor<'a, 'r> {
    pub analysis: &'a Analysis<'r>,
    pub tip: &'a Tip<'r>,
    /// This is the report of the first run. Only its redactor knows the secrets that were found.
    pub report: &'a Report,
}

impl Advisor<'_, '_> {
    /// Returns the findings of the grove and deadwood checks, redacted, with nothing said twice.
    pub fn loose_ends(
        &self,
        repo: &Repo,
        scope: &Scope,
        options: &Options,
    ) -> Result<Vec<Finding>> {
        let Some(options) = options.for_extra_report(&[grove_check(), deadwood_check()]) else {
            tracing::info!(
                "the summary has no grove or deadwood report, as both checks are left out"
            );
            return Ok(Vec::new());
        };
        let second_run = engine::check(repo, scope, &options)?;
        if let Some(gap) = second_run.gaps().first() {
            bail!("{gap}");
        }

        let mut dead = HashSet::new();
        for finding in &second_run.findings {
            if finding.code == deadwood::SUSPECT || finding.code == deadwood::DEADWOOD {
                dead.extend(finding.paths());
            }
        }
        // With `--only grove`, the first run has listed them.
        let listed: HashSet<_> = self
            .report
            .findings
            .iter()
            .map(|one| &one.fingerprint)
            .collect();

        let mut findings = Vec::new();
        for finding in &second_run.findings {
            let says_unused = finding.code == grove::ORPHAN || finding.code == grove::UNCONNECTED;
            let is_repeat = listed.contains(&finding.fingerprint)
                || (says_unused && finding.paths().all(|path| dead.contains(path)));

            if !is_repeat {
                findings.push(engine::redacted(finding, &self.report.redactor));
            }
        }

        drop_repeated_hints(&mut findings, &self.report.findings);
        Ok(findings)
    }

    /// Returns the rules that load for, or are enforced on, a path that the change touches.
    pub fn rules_for_changed_paths(&self) -> Result<ReviewSection> {
        let mut by_rule = BTreeMap::new();

        for path in self.tip.touched()?.iter() {
            for rule in self.analysis.rules(self.tip.tree.id).above(path)? {
                let is_loaded_for_path = rule.loads_for(path).is_some()
                    && !rule.is_always_loaded()
                    && rule.copy_of.is_none();
                let is_enforced = rule.enforcement.is_some() && rule.governs(path);

                if is_loaded_for_path || is_enforced {
                    by_rule
                        .entry(rule.path.clone())
                        .and_modify(|paths: &mut MatchedPaths| paths.others += 1)
                        .or_insert_with(|| MatchedPaths::new(path));
                }
            }
        }

        Ok(by_rule
            .iter()
            .map(|(rule, paths)| self.remark(rule, &paths.describe()))
            .collect())
    }

    /// Returns the deadwood that the change removes, or puts to use.
    pub fn cleared_deadwood(&self) -> Result<ReviewSection> {
        // A file that was removed can be shown only as it was before the change.
        let base = self.tip.update.baselines().first().map(ToString::to_string);

        let cleared = usage::cleared(self.analysis, self.tip)?;
        Ok(cleared
            .iter()
            .map(|(path, how)| ReviewItem {
                commit: base.clone(),
                ..self.remark(path, how)
            })
            .collect())
    }

    /// Returns an item that says `message` about the file at `path`, redacted.
    fn remark(&self, path: &RepoPath, message: &str) -> ReviewItem {
        let redactor = &self.report.redactor;
        ReviewItem {
            path: Some(redactor.redact(&path.to_string())),
            message: redactor.redact(message),
            ..ReviewItem::default()
        }
    }
}

/// `MatchedPaths` holds the first changed path that a rule applies to, and counts the others.
#[derive(Debug)]
struct MatchedPaths {
    first: RepoPath,
    others: usize,
}

impl MatchedPaths {
    fn new(first: &RepoPath) -> Self {
        Self {
            first: first.clone(),
            others: 0,
        }
    }

    fn describe(&self) -> String {
        match self.others {
            0 => format!("for `{}`", self.first),
            others => format!("for `{}` and {others} more", self.first),
        }
    }
}
