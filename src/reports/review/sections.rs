//! This module sorts a run's findings into the sections of a summary.

use std::collections::HashSet;

use super::advice::deadwood_check;
use super::deeds::Tracer;
use super::groups::{self, Group};
use super::items;
use crate::checks::policy;
use crate::engine::{FOR_PUSHED_COMMIT, Report};
use crate::finding::{Cause, Finding, Severity};
use crate::reports::grove::coherence;
use crate::reports::review_summary::{ReviewItem, ReviewSummary};

/// Makes one item of each cause, and puts it in the section of its weightiest finding.
pub fn add_findings(
    summary: &mut ReviewSummary,
    report: &Report,
    loose_ends: &[Finding],
    tracer: Option<&Tracer<'_, '_>>,
) {
    let trace = |cause: &Cause| tracer?.trace(cause).ok()?;
    let group = |findings: &[&Finding]| groups::merge_crowded_codes(groups::group(findings, trace));
    let word = |group: &Group| items::word(group, &report.redactor);

    let mut weighty = Vec::new();
    let mut loosenings = Vec::new();
    let mut hints = Vec::new();
    for finding in &report.findings {
        match finding.severity {
            Severity::Error | Severity::Warning => weighty.push(finding),
            Severity::Note if finding.code == policy::WEAKENED => loosenings.push(finding),
            Severity::Note => hints.push(finding),
        }
    }
    let first_run: HashSet<&str> = weighty.iter().map(|finding| finding.check()).collect();

    // A loose end joins the item of an error or a warning that has the same cause.
    weighty.extend(loose_ends);
    let mut errors = Vec::new();
    let mut warnings = Vec::new();
    let mut deadwood = Vec::new();
    let mut grove = Vec::new();
    for mut group in group(&weighty) {
        let check = group.first().check();
        if first_run.contains(check) {
            drop_repeated_files(&mut group, &first_run);
            match group.severity() {
                Severity::Error => errors.push(word(&group)),
                Severity::Warning | Severity::Note => warnings.push(word(&group)),
            }
        } else if check == deadwood_check().name() {
            deadwood.push(group);
        } else {
            grove.push(group);
        }
    }
    explain_rewriting_once(errors.iter_mut().chain(&mut warnings));

    summary.errors = errors.into_iter().collect();
    summary.warnings = warnings.into_iter().collect();
    summary.grove = grove.iter().map(word).collect();
    summary.deadwood = deadwood.iter().map(word).collect();
    summary.hints = group(&hints).iter().map(word).collect();
    // Each loosening is a decision of its own, so none is folded away with others.
    summary.remarks = groups::group(&loosenings, trace).iter().map(word).collect();

    if let Some(result) = &mut summary.coherence {
        let mut counted: Vec<&Finding> = grove.iter().flat_map(|group| &group.findings).collect();
        counted.retain(|finding| finding.severity != Severity::Note);
        *result = coherence(&counted).to_string();
    }
}

/// Drops each loose end of `group` whose file one of the checks of `first_run` already points at.
fn drop_repeated_files(group: &mut Group, first_run: &HashSet<&str>) {
    let is_of_first_run = |finding: &Finding| first_run.contains(finding.check());
    let listed = group.findings.iter().filter(|one| is_of_first_run(one));
    let files: HashSet<_> = listed.map(|one| one.path.clone()).collect();

    group
        .findings
        .retain(|one| is_of_first_run(one) || !files.contains(&one.path));
}

/// Keeps the advice on replacing pushed commits in the first item that has it, since it covers all.
fn explain_rewriting_once<'a>(items: impl Iterator<Item = &'a mut ReviewItem>) {
    let advice = format!(". {FOR_PUSHED_COMMIT}");
    for item in items.filter(|item| item.help.contains(&advice)).skip(1) {
        item.help = item.help.replace(&advice, "");
    }
}
