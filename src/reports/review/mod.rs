//! This module makes the summary that a reviewer of a change sees.
//!
//! It makes one item of the findings that share a cause. To those it adds advice that never blocks,
//! and for a promotion what it ships.

mod advice;
mod carried;
mod components;
mod deeds;
mod groups;
mod items;
mod release;
mod sections;
mod shipment;
mod version_changes;

use anyhow::Result;

use self::advice::{Advisor, deadwood_check, grove_check};
use self::deeds::Tracer;
use super::grove::Coherence;
use super::review_summary::{FindingCounts, ReviewSummary};
use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::engine::{NOT_IN_ONLY, Options, Report, Status, Verdict};
use crate::finding::{Finding, Severity};
use crate::git::Repo;
use crate::scope::{Scope, ScopeKind, Update};
use crate::text;

/// Returns the summary of `report`, which is the result of checking `scope` with `options`.
pub fn summarize(repo: &Repo, scope: &Scope, options: &Options, report: &Report) -> ReviewSummary {
    let head = scope.updates.first().and_then(Update::tip_commit);
    let count = |severity| {
        report
            .findings
            .iter()
            .filter(|one| one.severity == severity)
            .count()
    };
    let mut summary = ReviewSummary {
        is_failed: report.verdict() == Verdict::Fail,
        subject: report.subject.clone(),
        head: head.map(|id| id.to_string()),
        gaps: report.gaps().into_iter().cloned().collect(),
        counts: Some(FindingCounts {
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
        }),
        lists_everything: options.all,
        is_deadwood_skipped: options.skip_source(deadwood_check()).is_some(),
        notes: report.notes.clone(),
        accepted: report.accepted,
        pre_existing: report.pre_existing.unwrap_or(0),
        ..ReviewSummary::default()
    };
    add_skipped_checks(&mut summary, options, report);
    summary.notes.extend(report.describe_unchecked());

    let analysis = Analysis::new(repo);
    let mut tips = Vec::new();
    if summary.gaps.is_empty() && scope.kind != ScopeKind::History {
        // The run has read these very tips, so this fails only if the repository is damaged since.
        tips = Tip::all(&analysis, scope).unwrap_or_default();
    }

    let mut loose_ends = Vec::new();
    if let Some(tip) = tips.first() {
        let advisor = Advisor {
            analysis: &analysis,
            tip,
            report,
        };
        // This is only advice, so an error in it does not change the verdict.
        match add_advice(&mut summary, &advisor, repo, scope, options) {
            Ok(findings) => loose_ends = findings,
            Err(error) => {
                let note = format!("skipped the grove and deadwood reports: {error:#}");
                summary.notes.push(report.redactor.redact(&note));
            }
        }
    }

    // Without a tracer the findings are all still listed, only in more items.
    let mut tracer = None;
    if !options.all
        && report
            .findings
            .iter()
            .chain(&loose_ends)
            .any(|one| one.cause.is_some())
    {
        tracer = tips
            .first()
            .and_then(|tip| Tracer::new(&analysis, tip).ok());
    }
    sections::add_findings(&mut summary, report, &loose_ends, tracer.as_ref());

    if let Some(update) = scope.updates.first()
        && scope.kind == ScopeKind::PullRequest
    {
        release::add_release(&mut summary, repo, update, options, report);
    }
    summary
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

/// Adds the rules and the cleared deadwood, and returns the findings of grove and deadwood.
fn add_advice(
    summary: &mut ReviewSummary,
    advisor: &Advisor<'_, '_>,
    repo: &Repo,
    scope: &Scope,
    options: &Options,
) -> Result<Vec<Finding>> {
    summary.rules = advisor.rules_for_changed_paths()?;
    let loose_ends = advisor.loose_ends(repo, scope, options)?;
    if !summary.is_deadwood_skipped {
        summary.cleared = advisor.cleared_deadwood()?;
    }

    if options.skip_source(grove_check()).is_none() {
        summary.coherence = Some(Coherence::Coherent.to_string());
    }
    Ok(loose_ends)
}
