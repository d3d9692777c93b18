//! This module words the first line of a report, which is all that many reviewers read.

use super::links::Linker;
use crate::engine::Verdict;
use crate::output::markup::escape;
use crate::reports::review_summary::{CarriedSecrets, ReviewSummary};
use crate::text::{count, shorten};

const MAX_SUBJECT_CHARS: usize = 200;

/// Returns a line such as "❌ **Steward failed**: 1 error in 2 commits to dev, at `1a2b3c4d5e`."
pub fn line(summary: &ReviewSummary, linker: Linker<'_>) -> String {
    let warning = summary.carried.as_ref().and_then(CarriedSecrets::warning);
    let mut line = match summary.verdict() {
        // A green mark would tell the reviewer to read no further.
        Verdict::Pass if warning.is_some() => "⚠️ **Steward passed",
        Verdict::Pass => "✅ **Steward passed",
        Verdict::Fail => "❌ **Steward failed",
        Verdict::Incomplete => "⚠️ **Steward could not check",
    }
    .to_owned();

    if let Some(warning) = warning {
        let word = if summary.verdict() == Verdict::Pass {
            "but"
        } else {
            "and"
        };
        line += &format!(", {word} {}", escape(&shorten(&warning, MAX_SUBJECT_CHARS)));
    }
    line += "**: ";

    if let Some(totals) = totals(summary) {
        line += &format!("{totals} in ");
    }
    line += &escape(&shorten(&subject(summary), MAX_SUBJECT_CHARS));
    if let Some(head) = linker.head() {
        line += &format!(", at {head}");
    }
    line + "."
}

/// Counts the findings as the log does. One item may list many of them.
fn totals(summary: &ReviewSummary) -> Option<String> {
    let counts = summary.finding_counts();
    let mut totals = Vec::new();
    if counts.errors > 0 {
        totals.push(count(counts.errors, "error"));
    }
    if counts.warnings > 0 {
        totals.push(count(counts.warnings, "warning"));
    }
    if totals.is_empty() {
        return None;
    }

    Some(totals.join(" and "))
}

fn subject(summary: &ReviewSummary) -> String {
    match &summary.promotion {
        Some(promotion) => format!("the promotion of {} to {}", promotion.from, promotion.to),
        None if summary.subject.is_empty() => "this change".to_owned(),
        None => summary.subject.clone(),
    }
}
