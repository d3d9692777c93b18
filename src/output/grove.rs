//! Renders the grove report.

use super::sheet::Sheet;
use crate::reports::grove::{GroveReport, Question, question};

/// The report suggests a next step for this many findings.
const MAX_NEXT_STEPS: usize = 5;

/// Returns the report, with a section for each question.
pub fn sheet(grove: &GroveReport) -> Sheet {
    let mut sheet = Sheet::new(format!("Grove: {}", grove.coherence));
    for asked in Question::ALL {
        sheet.section(asked.text(), answers(grove, asked));
    }
    sheet.section("Notes", &grove.report.notes);
    sheet.section("Next steps", next_steps(grove));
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

/// Returns the lines that answer one question. With no lines, the question is left out.
fn answers(grove: &GroveReport, asked: Question) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in &grove.report.findings {
        if question(finding) == Some(asked) {
            lines.push(format!(
                "{}: {}",
                finding.place().unwrap_or_default(),
                finding.message
            ));
        }
    }

    let is_about_prescription = asked == Question::Prescription;
    if is_about_prescription && grove.prescription.is_none() {
        return lines;
    }

    if lines.is_empty() {
        lines.push("nothing found".to_owned());
    }
    if is_about_prescription && let Some(prescription) = &grove.prescription {
        lines.push(format!(
            "for you to decide: \"{}\" is done when {}",
            prescription.what, prescription.done_when
        ));
    }
    lines
}
