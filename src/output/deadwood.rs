//! Renders what `steward deadwood` found.

use super::sheet::Sheet;
use crate::analysis::usage::{self, UsageComponent};
use crate::config::Class;

/// The files of these classes are listed. The others are only counted.
const LISTED_CLASSES: [Class; 4] = [
    Class::Deadwood,
    Class::Suspect,
    Class::Divergent,
    Class::Pioneer,
];

/// Returns the report, with a section for each class that needs a look.
pub fn sheet(components: &[UsageComponent]) -> Sheet {
    let mut sheet = Sheet::new(format!("Deadwood: {}", totals(components)));
    for class in LISTED_CLASSES {
        let lines = usage::outermost(components, class)
            .into_iter()
            .map(|one| format!("{}: {}", one.path, one.evidence_line()));
        sheet.section(class.name(), lines);
    }
    sheet
}

/// Adds that the clone is shallow.
pub fn add_shallow_note(sheet: &mut Sheet) {
    let note = "the history that this shallow clone lacks, which may hold more evidence";
    sheet.section("Not read", [note]);
}

/// Adds what to do with the suspects, if there are any.
pub fn add_next_step(sheet: &mut Sheet, components: &[UsageComponent]) {
    if components.iter().any(|one| one.class >= Class::Suspect) {
        let next = "Nothing is deleted. Remove what is done with, `steward deadwood --archive` \
                    what may return, or give a [[forest.verdict]] in steward.toml.";
        sheet.section("Next", [next]);
    }
}

/// Counts the files of each class, with the worst class first.
fn totals(components: &[UsageComponent]) -> String {
    let mut totals = Vec::new();
    for class in Class::ALL.into_iter().rev() {
        let files = components
            .iter()
            .filter(|one| one.class == class && !one.is_folder())
            .count();
        if files > 0 {
            totals.push(format!("{files} {}", class.name()));
        }
    }

    if totals.is_empty() {
        return "nothing was orphaned".to_owned();
    }
    totals.join(", ")
}
