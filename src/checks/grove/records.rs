//! Checks that the state and the archive list the same suspects.

use anyhow::Result;

use super::codes::{RECORDS, finding};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::finding::Finding;
use crate::forest::records::{
    ARCHIVE, Archive, CommittedRecords, Prescription, STATE, SuspectIndex,
};
use crate::fs::path::RepoPath;

/// Returns the prescription in the tip's tree, or `None` if it has none that can be read.
pub fn recorded_prescription(tip: &Tip<'_>) -> Result<Option<Prescription>> {
    Ok(CommittedRecords::read(&tip.tree)?.state.prescription())
}

/// Reports each damaged record, or else each suspect that only the state or only the archive has.
pub fn check(tree: &Tree<'_>) -> Result<Vec<Finding>> {
    let records = CommittedRecords::read(tree)?;
    if records.damaged.is_empty() {
        return Ok(disagreements(&records.state.suspects(), &records.archive));
    }

    let help = "fix it, or restore it from git";
    let damaged = records.damaged.iter();
    Ok(damaged
        .map(|(path, error)| finding(RECORDS, path, format!("{error:#}"), help))
        .collect())
}

fn disagreements(suspects: &[String], archive: &Archive) -> Vec<Finding> {
    let entries = archive.entries();
    let index = SuspectIndex::new(&entries, suspects);

    let mut findings = Vec::new();
    for suspect in suspects {
        findings.extend(check_suspect(suspect, &index));
    }

    for entry in &entries {
        if entry.is_retired || index.is_suspect(entry) {
            continue;
        }

        let message = format!(
            "{} is archived here, and is no suspect in {STATE}",
            entry.name
        );
        let help = "add it with `steward deadwood --archive --path PATH`, or promote it";
        let mut unlisted = finding(RECORDS, &RepoPath::new(ARCHIVE), message, help);
        unlisted.line = Some(entry.line);
        findings.push(unlisted);
    }
    findings
}

/// Reports a suspect of the state whose entry is missing or retired.
fn check_suspect(suspect: &str, index: &SuspectIndex<'_>) -> Option<Finding> {
    let (problem, help) = match index.entry_for(suspect) {
        None => (
            "has no entry",
            "add one with `steward deadwood --archive --path PATH`",
        ),
        Some(entry) if entry.is_retired => {
            ("is retired", "run `steward forest coppice --retire PATH`")
        }
        Some(_) => return None,
    };

    let message = format!("{suspect} is a suspect here, and {problem} in {ARCHIVE}");
    Some(finding(RECORDS, &RepoPath::new(STATE), message, help))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_record_is_held_to_the_other() {
        let suspects = ["both", "missing", "retired"].map(String::from);
        let archive = Archive::new("## Archive\n## both\n## ~~retired~~\n## ~~gone~~\n## extra\n");

        let findings = disagreements(&suspects, &archive);

        let messages: Vec<_> = findings.iter().map(|one| &one.message).collect();
        assert_eq!(
            messages,
            [
                "missing is a suspect here, and has no entry in docs/SUSPECT_ARCHIVE.md",
                "retired is a suspect here, and is retired in docs/SUSPECT_ARCHIVE.md",
                "extra is archived here, and is no suspect in forestry-state.json",
            ]
        );
    }
}
