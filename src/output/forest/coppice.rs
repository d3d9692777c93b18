//! Renders a review of the archived suspects.

use crate::forest::coppice::{CoppiceReview, ReviewedSuspect};
use crate::forest::records::{ARCHIVE, Review, today};
use crate::forest::revival::{Revival, RevivalCondition, RevivalStatus};
use crate::output::sheet::Sheet;
use crate::text::count;

/// Each status has a section with this heading.
const SECTIONS: [(RevivalStatus, &str); 3] = [
    (
        RevivalStatus::Due,
        "Due to be revived, with `--promote PATH`",
    ),
    (
        RevivalStatus::Undecided,
        "For you to decide, then `--promote PATH` or `--retire PATH`",
    ),
    (RevivalStatus::Dormant, "Still dormant"),
];

/// Returns the report of `steward forest coppice`.
pub fn sheet(review: &CoppiceReview, decisions: &Review) -> Sheet {
    let suspects = count(review.suspects.len(), "suspect");
    let mut sheet = Sheet::new(format!(
        "Coppice: {suspects}, {} retired",
        review.retired.len()
    ));

    for (status, heading) in SECTIONS {
        let suspects = review
            .suspects
            .iter()
            .filter(|suspect| suspect.revival.status() == status);
        sheet.section(heading, suspects.map(suspect_line));
    }
    sheet.section(
        format!("Not in {ARCHIVE}; add each with `steward deadwood --archive --path PATH`"),
        &review.unarchived,
    );
    sheet.section("Promoted", &decisions.promote);
    sheet.section("Retired, and yours to remove", &decisions.retire);
    sheet
}

fn suspect_line(suspect: &ReviewedSuspect) -> String {
    let name = &suspect.entry.name;
    let conditions = describe_revival(&suspect.revival);

    if suspect.is_tracked {
        format!("{name}: {conditions}")
    } else {
        format!("{name} (no tracked file): {conditions}")
    }
}

fn describe_revival(revival: &Revival) -> String {
    if revival.alternatives.is_empty() {
        return "no condition is recorded".to_owned();
    }

    let mut alternatives = Vec::new();
    for conditions in &revival.alternatives {
        let conditions: Vec<String> = conditions.iter().map(describe_condition).collect();
        alternatives.push(conditions.join(" AND "));
    }
    alternatives.join(" OR ")
}

fn describe_condition(condition: &RevivalCondition) -> String {
    let text = &condition.text;
    match (condition.is_met, condition.due) {
        (Some(true), None) => format!("{text} (met)"),
        (Some(true), Some(day)) => format!("{text} (met since {day})"),
        (Some(false), Some(day)) if today() < day => format!("{text} (not before {day})"),
        (Some(false), _) => format!("{text} (not met)"),
        (None, Some(day)) => format!("{text} (that time came on {day})"),
        (None, None) => text.clone(),
    }
}
