//! Defines the JSON that `steward grove` prints.

use serde::Serialize;

use super::report::FindingJson;
use crate::forest::records::Prescription;
use crate::output::grove::next_steps;
use crate::reports::grove::GroveReport;

/// `GroveJson` is the grove report. It has no `Debug`, because the prescription is file content.
#[derive(Serialize)]
pub struct GroveJson<'a> {
    coherence: &'static str,
    findings: Vec<FindingJson<'a>>,
    notes: &'a [String],
    prescription: Option<&'a Prescription>,
    next_steps: Vec<String>,
}

impl<'a> GroveJson<'a> {
    /// Returns the JSON form of `grove`.
    pub fn new(grove: &'a GroveReport) -> Self {
        Self {
            coherence: grove.coherence.name(),
            findings: grove.report.findings.iter().map(FindingJson::new).collect(),
            notes: &grove.report.notes,
            prescription: grove.prescription.as_ref(),
            next_steps: next_steps(grove),
        }
    }
}
