//! Renders the prescription.

use crate::forest::records::Prescription;
use crate::output::sheet::Sheet;

/// Returns the report of `steward forest prescribe`.
pub fn sheet(prescription: Option<&Prescription>) -> Sheet {
    let mut sheet = Sheet::new("Prescribe");
    if let Some(prescription) = prescription {
        sheet.section("Prescription", lines(prescription));
    } else {
        let hint = "none; record one with `steward forest prescribe TEXT --done-when TEXT`";
        sheet.section("Prescription", [hint]);
    }
    sheet
}

/// Returns a line for each field that is not empty.
pub(super) fn lines(prescription: &Prescription) -> Vec<String> {
    let fields = [
        ("What", &prescription.what),
        ("Done when", &prescription.done_when),
        ("Not today", &prescription.not_today.join("; ")),
        ("Files", &prescription.files.join(", ")),
        ("Recorded", &prescription.date),
    ];
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(label, value)| format!("{label}: {value}"))
        .collect()
}
