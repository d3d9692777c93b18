//! This module makes the summary that a reviewer of a change sees.
//!
//! To the findings of a run it adds three pieces of advice: the rules for the changed paths, the
//! grove report and the deadwood report. The last two take a second run of the engine.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::grove::{coherence, question};
use super::review_summary::{ReviewItem, ReviewSection, ReviewSummary};
use crate::analysis::record_files::is_record_file;
use crate::analysis::tip::Tip;
use crate::analysis::{Analysis, usage};
use crate::checks::spec::CheckSpec;
use crate::checks::{deadwood, grove, spec_of};
use crate::engine::{self, NOT_IN_ONLY, Options, Report, Status, Verdict};
use crate::finding::{Finding, Severity};
use crate::fs::path::RepoPath;
use crate::git::Repo;
use crate::scope::{Scope, ScopeKind, Update};
use crate::text;

/// Returns the summary of `report`, which is the result of checking `scope` with `options`.
pub fn summarize(repo: &Repo, scope: &Scope, options: &Options, report: &Report) -> ReviewSummary {
    let head = scope.updates.first().and_then(Update::tip_commit);
    let mut summary = ReviewSummary {
        is_failed: report.verdict() == Verdict::Fail,
        subject: report.subject.clone(),
        head: head.map(|id| id.to_string()),
        gaps: report.gaps().into_iter().cloned().collect(),
        errors: findings_of_severity(report, Severity::Error),
        warnings: findings_of_severity(report, Severity::Warning),
        remarks: findings_of_severity(report, Severity::Note),
        lists_everything: options.all,
        is_deadwood_skipped: options.skip_source(deadwood_check()).is_some(),
        notes: report.notes.clone(),
        accepted: report.accepted,
        pre_existing: report.pre_existing.unwrap_or(0),
        ..ReviewSummary::default()
    };
    add_skipped_checks(&mut summary, options, report);
    summary.notes.extend(report.describe_unchecked());

    if !summary.gaps.is_empty() || scope.kind == ScopeKind::History {
        return summary;
    }

    // The rest is only advice, so an error in it does not change the verdict.
    if let Err(error) = add_advice(&mut summary, repo, scope, options, report) {
        let note = format!("skipped the grove and deadwood reports: {error:#}");
        summary.notes.push(report.redactor.redact(&note));
    }
    summary
}

fn grove_check() -> &'static CheckSpec {
    spec_of(&grove::RECORDS)
}

fn deadwood_check() -> &'static CheckSpec {
    spec_of(&deadwood::SUSPECT)
}

fn findings_of_severity(report: &Report, severity: Severity) -> ReviewSection {
    report
        .findings
        .iter()
        .filter(|finding| finding.severity == severity)
        .map(ReviewItem::from)
        .collect()
}

fn add_skipped_checks(summary: &mut ReviewSummary, options: &Options, report: &Report) {
    let mut outside_only = Vec::new();
    for check in &report.checks {
        let Status::Skipped(skip) = &check.status else {
            continue;
        };
        if is_left_to_second_run(check.name, options) {
            continue;
        }

        if skip.is_notable {
            let note = format!("skipped {}: {}", check.name, skip.reason);
            summary.notes.push(note);
        } else if skip.reason == NOT_IN_ONLY {
            outside_only.push(check.name);
        } else {
            summary.idle.push(check.name.to_owned());
        }
    }

    if !outside_only.is_empty() {
        let names = text::join_with_and(&outside_only);
        summary
            .notes
            .push(format!("skipped {names}: {NOT_IN_ONLY}"));
    }
}

fn is_left_to_second_run(name: &str, options: &Options) -> bool {
    [grove_check(), deadwood_check()]
        .into_iter()
        .any(|check| check.name() == name && options.skip_source(check).is_none())
}

fn add_advice(
    summary: &mut ReviewSummary,
    repo: &Repo,
    scope: &Scope,
    options: &Options,
    report: &Report,
) -> Result<()> {
    let analysis = Analysis::new(repo);
    let tips = Tip::all(&analysis, scope)?;
    let Some(tip) = tips.first() else {
        return Ok(());
    };
    let advisor = Advisor {
        analysis: &analysis,
        tip,
        report,
    };
    summary.rules = advisor.rules_for_changed_paths()?;

    let Some(second_options) = options.for_extra_report(&[grove_check(), deadwood_check()]) else {
        tracing::info!("the summary has no grove or deadwood report, as both checks are left out");
        return Ok(());
    };
    let second_run = engine::check(repo, scope, &second_options)?;
    if let Some(gap) = second_run.gaps().first() {
        bail!("{gap}");
    }

    let dead = findings_of_check(&second_run, deadwood_check());
    if options.skip_source(grove_check()).is_none() {
        advisor.add_grove(summary, &second_run, &dead)?;
    }
    if !summary.is_deadwood_skipped {
        summary.deadwood = advisor.section(&dead);
        summary.cleared = advisor.cleared_deadwood()?;
    }
    Ok(())
}

fn findings_of_check<'a>(report: &'a Report, check: &CheckSpec) -> Vec<&'a Finding> {
    report
        .findings
        .iter()
        .filter(|finding| finding.check() == check.name())
        .collect()
}

/// An `Advisor` makes the advisory sections for one tip.
struct Advisor<'a, 'r> {
    analysis: &'a Analysis<'r>,
    tip: &'a Tip<'r>,
    /// This is the report of the first run. Only its redactor knows the secrets that were found.
    report: &'a Report,
}

impl Advisor<'_, '_> {
    /// Returns the rules that load for, or are enforced on, a path that the change touches.
    fn rules_for_changed_paths(&self) -> Result<ReviewSection> {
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

    /// Adds the grove report. It does not list again a file that is listed as `dead`.
    fn add_grove(
        &self,
        summary: &mut ReviewSummary,
        second_run: &Report,
        dead: &[&Finding],
    ) -> Result<()> {
        let mut own = findings_of_check(second_run, grove_check());
        if !summary.lists_everything && !self.changes_forestry_records()? {
            own.retain(|finding| finding.code != grove::RECORDS);
        }

        // Some findings of the other checks answer the grove report's questions too.
        let mut counted = own.clone();
        for finding in &self.report.findings {
            if finding.check() != grove_check().name() && question(finding).is_some() {
                counted.push(finding);
            }
        }
        summary.coherence = Some(coherence(&counted).to_string());

        own.retain(|finding| dead.iter().all(|dead| dead.path != finding.path));
        summary.grove = self.section(&own);
        summary.grove_elsewhere = counted.len() - own.len();
        Ok(())
    }

    fn changes_forestry_records(&self) -> Result<bool> {
        Ok(self.tip.touched()?.iter().any(is_record_file))
    }

    fn cleared_deadwood(&self) -> Result<ReviewSection> {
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

    /// Returns a section that lists `findings` of the second run, redacted.
    fn section(&self, findings: &[&Finding]) -> ReviewSection {
        findings
            .iter()
            .map(|finding| ReviewItem::from(&engine::redacted(finding, &self.report.redactor)))
            .collect()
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
