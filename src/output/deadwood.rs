//! Renders what `steward deadwood` found.

use super::sheet::Sheet;
use crate::analysis::usage::{self, Cluster, UsageComponent};
use crate::config::Class;
use crate::fs::path::RepoPath;

/// The files of these classes are flagged, and are listed by cluster.
const FLAGGED_CLASSES: [Class; 3] = [Class::Deadwood, Class::Suspect, Class::Divergent];

/// Returns the report, with a section for each class that needs a look.
pub fn sheet(components: &[UsageComponent]) -> Sheet {
    let mut sheet = Sheet::new(format!("Deadwood: {}", totals(components)));

    let clusters = usage::clusters(components).into_iter();
    let (set_aside, found): (Vec<_>, Vec<_>) = clusters.partition(|one| one.head.is_set_aside);
    for class in FLAGGED_CLASSES {
        let of_class = found.iter().filter(|one| one.head.class == class);
        sheet.section(class.name(), of_class.map(cluster_line));
    }
    sheet.section("Set aside", set_aside.iter().map(cluster_line));

    let pioneers = components.iter().filter(|one| one.class == Class::Pioneer);
    sheet.section(Class::Pioneer.name(), pioneers.map(component_line));

    let unknown = components.iter().filter(|one| one.class == Class::Unknown);
    let unknown: Vec<&RepoPath> = unknown.map(|one| &one.path).collect();
    if !unknown.is_empty() {
        let files = usage::list_files(&unknown);
        let note =
            format!("Steward cannot tell whether anything uses {files}. `--why PATH` says why.");
        sheet.section(Class::Unknown.name(), [note]);
    }
    sheet
}

/// Returns the report on one file, with the `steps` by which it is reached.
pub fn explanation(component: &UsageComponent, steps: Vec<String>) -> Sheet {
    let mut sheet = Sheet::new(format!("{}: {}", component.path, component.class.name()));
    sheet.section("Evidence", &component.evidence);
    if steps.len() > 1 {
        sheet.section("Chain", steps);
    }
    sheet
}

/// Adds what was not read: the `files` whose references are unknown, and a shallow clone's history.
pub fn add_unread(sheet: &mut Sheet, files: &[&RepoPath], is_shallow: bool) {
    let mut notes = Vec::new();
    if !files.is_empty() {
        let files = usage::list_files(files);
        notes.push(format!(
            "the imports of {files}, which could not be read or parsed"
        ));
    }
    if is_shallow {
        notes
            .push("the history that this shallow clone lacks, which may hold more evidence".into());
    }
    sheet.section("Not read", notes);
}

/// Adds what to do with the suspects, if there are any.
pub fn add_next_step(sheet: &mut Sheet, components: &[UsageComponent]) {
    if components
        .iter()
        .any(|one| one.class >= Class::Suspect && !one.is_set_aside)
    {
        let next = "Nothing is deleted. Remove what is done with, `steward deadwood --archive` \
                    what may return, or give a [[forest.verdict]] in steward.toml.";
        sheet.section("Next", [next]);
    }
}

fn component_line(component: &UsageComponent) -> String {
    format!("{}: {}", component.path, component.evidence_line())
}

fn cluster_line(cluster: &Cluster<'_>) -> String {
    let line = component_line(cluster.head);
    let Some(first) = cluster.rest.first() else {
        return line;
    };

    if cluster.head.is_folder() {
        return format!("{line}. For example, {}", component_line(first));
    }
    let rest: Vec<&RepoPath> = cluster.rest.iter().map(|one| &one.path).collect();
    format!("{line}. With it: {}", usage::list_files(&rest))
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
