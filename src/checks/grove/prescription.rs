//! Checks that a change keeps to the files that its prescription allows.

use std::collections::HashSet;

use super::codes::{PRESCRIPTION, finding};
use crate::analysis::conventions;
use crate::analysis::record_files::is_record_file;
use crate::config::Globs;
use crate::finding::Finding;
use crate::forest::records::Prescription;
use crate::fs::path::RepoPath;
use crate::text::join_with_and;

/// Reports the `touched` files that the prescription excludes, and those that it does not list.
pub fn check(prescription: &Prescription, touched: &[RepoPath]) -> Vec<Finding> {
    let mut touched: Vec<&RepoPath> = touched.iter().collect();
    touched.retain(|path| !is_record_file(path));

    let mut findings = Vec::new();
    let mut reported = HashSet::new();
    for exclusion in &prescription.not_today {
        let globs = globs_in(exclusion);
        let mut excluded = touched.clone();
        excluded.retain(|path| globs.matches(path));

        let what = format!("what the prescription left for another day, \"{exclusion}\"");
        findings.extend(report(&excluded, &what));
        reported.extend(excluded);
    }

    // Pages may follow any change, so they need not be listed.
    if let Some(planned) = prescription.planned_files() {
        touched.retain(|path| {
            !planned.matches(path) && !reported.contains(path) && !conventions::is_markdown(path)
        });
        findings.extend(report(
            &touched,
            "files that the prescription does not list",
        ));
    }
    findings
}

/// Returns the paths and globs in an exclusion. The prose around them is for a person to check.
fn globs_in(exclusion: &str) -> Globs {
    let globs: Vec<String> = exclusion
        .split([' ', ',', '`'])
        .filter(|word| word.contains(['/', '.', '*']) || *word == exclusion)
        .map(|word| word.trim_end_matches('.').to_owned())
        .filter(|word| !word.is_empty())
        .collect();
    Globs::try_from(globs).unwrap_or_default()
}

/// Returns one finding for all of `paths`, or `None` if there are none.
fn report(paths: &[&RepoPath], what: &str) -> Option<Finding> {
    let first = paths.first()?;

    let message = format!("the change touches {what}: {}", join_with_and(paths));
    let help = "leave that for another change, or record a new prescription";
    Some(finding(PRESCRIPTION, first, message, help))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forest::records::STATE;

    #[test]
    fn prose_excludes_only_the_paths_in_it_unless_it_is_one_word() {
        let excludes = |exclusion, path| globs_in(exclusion).matches(&RepoPath::new(path));

        assert!(excludes("anything in `web/`, or setup.py.", "web/a.js"));
        assert!(excludes("anything in `web/`, or setup.py.", "setup.py"));
        assert!(excludes("Makefile", "Makefile"));
        assert!(!excludes("the web pages", "web/a.js"));
    }

    #[test]
    fn a_file_is_reported_once_and_pages_and_records_are_free() {
        let prescription = Prescription {
            not_today: vec!["web/".into()],
            files: vec!["src/**".into()],
            ..Prescription::default()
        };
        let touched = ["README.md", STATE, "setup.py", "src/a.py", "web/a.js"];

        let findings = check(&prescription, &touched.map(RepoPath::new));

        let messages: Vec<_> = findings.iter().map(|one| &one.message).collect();
        assert_eq!(
            messages,
            [
                "the change touches what the prescription left for another day, \"web/\": web/a.js",
                "the change touches files that the prescription does not list: setup.py",
            ]
        );
    }
}
