//! Classed components, as a page.

use super::sheet::Sheet;
use crate::analysis::usage::Component;
use crate::config::Class;

/// Those of `class`, with a folder in place of its files.
pub fn outermost(components: &[Component], class: Class) -> impl Iterator<Item = &Component> {
    let folders: Vec<_> = components
        .iter()
        .filter(|one| one.kind == "folder")
        .collect();
    let is_covered = move |one: &Component| {
        one.kind != "folder"
            && folders
                .iter()
                .any(|folder| one.path.bytes().starts_with(folder.path.bytes()))
    };
    components
        .iter()
        .filter(move |one| one.class == class && !is_covered(one))
}

pub fn sheet(components: &[Component]) -> Sheet {
    let tally = |class: Class| {
        components
            .iter()
            .filter(|one| one.class == class && one.kind != "folder")
            .count()
    };
    let tallies: Vec<_> = Class::ALL
        .into_iter()
        .rev()
        .filter(|class| tally(*class) > 0)
        .map(|class| format!("{} {}", tally(class), class.name()))
        .collect();
    let mut sheet = Sheet::new(format!(
        "Deadwood: {}",
        if tallies.is_empty() {
            "nothing was orphaned".into()
        } else {
            tallies.join(", ")
        }
    ));
    for class in [
        Class::Deadwood,
        Class::Suspect,
        Class::Divergent,
        Class::Pioneer,
    ] {
        sheet.section(
            class.name(),
            outermost(components, class)
                .map(|one| format!("{}: {}", one.path, one.evidence.join("; "))),
        );
    }
    sheet
}
