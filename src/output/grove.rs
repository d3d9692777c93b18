//! Renders the grove report.

use std::collections::HashMap;

use super::sheet::Sheet;
use crate::finding::{Cause, Finding, format_place};
use crate::reports::grove::{GroveReport, Question, question};
use crate::text::join_with_and;

/// The JSON suggests a next step for this many findings.
const MAX_NEXT_STEPS: usize = 5;

/// In a message, this comes before the other places that have the same problem.
const LIKEWISE: &str = "; likewise ";

/// Returns the report, with a section for each question that has an answer.
pub fn sheet(grove: &GroveReport) -> Sheet {
    let findings = grove.report.findings.iter();
    let (old, new): (Vec<_>, Vec<_>) = findings.partition(|finding| finding.is_pre_existing);

    let mut sheet = Sheet::new(format!("Grove: {}", grove.coherence));
    for asked in Question::ALL {
        let mut answers = new.clone();
        answers.retain(|finding| question(finding) == Some(asked));
        let mut lines = items(&answers);

        if asked == Question::Prescription
            && let Some(prescription) = &grove.prescription
        {
            lines.push(format!(
                "for you to decide: \"{}\" is done when {}",
                prescription.what, prescription.done_when
            ));
        }
        sheet.section(asked.text(), lines);
    }
    sheet.section("Older than this change", items(&old));
    sheet.section("Notes", &grove.report.notes);
    sheet
}

/// Adds that the working tree has a prescription which the checked revision lacks.
pub fn add_unread_prescription_note(sheet: &mut Sheet) {
    let note = "the prescription in the working tree, which the checked revision does not have";
    sheet.section("Not read", [note]);
}

/// Returns what to do about the most serious findings, and then how to end the session.
pub fn next_steps(grove: &GroveReport) -> Vec<String> {
    let mut steps = Vec::new();
    for finding in grove.report.findings.iter().take(MAX_NEXT_STEPS) {
        steps.push(format!(
            "{}: {}",
            finding.place().unwrap_or_default(),
            finding.help
        ));
    }
    steps.dedup();

    steps.push("log the session with `steward forest mycelium record TYPE`".to_owned());
    steps
}

/// Returns one line for each cause among `findings`.
fn items(findings: &[&Finding]) -> Vec<String> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    let mut positions = HashMap::new();
    for &finding in findings {
        let position = *positions.entry(bond_of(finding)).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(finding);
    }
    groups.iter().map(|group| item(group)).collect()
}

/// A `Bond` is what the findings of one item have in common.
#[derive(PartialEq, Eq, Hash)]
enum Bond<'a> {
    Cause(&'a Cause),
    Statement(&'a str),
}

fn bond_of(finding: &Finding) -> Bond<'_> {
    match &finding.cause {
        Some(cause) => Bond::Cause(cause),
        None => Bond::Statement(statement(finding)),
    }
}

/// Returns the message of `finding` without the other places that it names.
fn statement(finding: &Finding) -> &str {
    match finding.message.rsplit_once(LIKEWISE) {
        Some((statement, _)) if !finding.also.is_empty() => statement,
        _ => &finding.message,
    }
}

/// Describes the first finding of `group`, names the other places, and says what to do.
fn item(group: &[&Finding]) -> String {
    let mut places = Vec::new();
    for finding in group {
        places.push(finding.place().unwrap_or_default());
        places.extend(
            finding
                .also
                .iter()
                .map(|(path, line)| format_place(path, *line)),
        );
    }
    places.dedup();

    let first = group[0];
    let mut line = format!("{}: {}", places[0], statement(first));
    if places.len() > 1 {
        line += LIKEWISE;
        line += &join_with_and(&places[1..]);
    }
    format!("{line}. To fix: {}", first.help)
}
