//! The coppice step reviews the archived suspects, and promotes or retires those that a user names.

use std::path::Path;

use anyhow::{Result, bail};

use super::records::{Archive, ArchiveEntry, Event, ForestryState, Records, Review, SuspectIndex};
use super::revival::{Revival, RevivalTester};
use crate::analysis::references::ReferenceGraph;
use crate::fs::path::RepoPath;

/// Records what the user has decided in a review. It fails on a name that is no suspect.
pub fn record_decisions(decisions: &Review, records: &mut Records<'_>) -> Result<()> {
    if let Some(name) = decisions.unknown_name(records.state(), records.archive()) {
        bail!(
            "{name} is not a suspect, so nothing was changed; `steward forest coppice` lists them"
        );
    }

    records.record(&Event::Review(decisions.clone()))?;
    if !decisions.retire.is_empty() {
        records.record_clearing()?;
    }
    Ok(())
}

/// `CoppiceReview` says where each suspect stands. It does not derive `Debug`, because it holds
/// file content.
pub struct CoppiceReview {
    /// These suspects have an entry or conditions, and are not retired.
    pub suspects: Vec<ReviewedSuspect>,
    /// These are the names of the archive's retired entries.
    pub retired: Vec<String>,
    /// These are the suspects that the state lists and the archive does not.
    pub unarchived: Vec<String>,
}

/// `ReviewedSuspect` is a suspect with its tested conditions.
pub struct ReviewedSuspect {
    /// This is its entry in the archive, or a stand-in if only the state describes it.
    pub entry: ArchiveEntry,
    /// This says whether the working tree has any of its files.
    pub is_tracked: bool,
    /// This says which of its conditions are met.
    pub revival: Revival,
}

impl CoppiceReview {
    /// Tests the conditions of every suspect against the working tree at `root`.
    ///
    /// The policy extends `policy_files`, which name files without using them.
    pub fn new(
        root: &Path,
        references: &ReferenceGraph<'_>,
        policy_files: &[RepoPath],
        state: &ForestryState,
        archive: &Archive,
    ) -> Self {
        let entries = archive.entries();
        let tester = RevivalTester::new(root, references, state, &entries).ignoring(policy_files);
        let index = SuspectIndex::new(&entries, &[]);

        let mut unarchived = state.suspects();
        unarchived.retain(|name| index.entry_for(name).is_none());
        let only_in_state: Vec<ArchiveEntry> = state
            .described_suspects()
            .into_iter()
            .filter(|suspect| index.entry_for(suspect.name).is_none())
            .map(|suspect| {
                ArchiveEntry::unlisted(suspect.name, suspect.conditions)
                    .archived_on(suspect.archived)
            })
            .collect();

        let mut suspects = Vec::new();
        let mut retired = Vec::new();
        for entry in entries.into_iter().chain(only_in_state) {
            if entry.is_retired {
                retired.push(entry.name);
            } else {
                suspects.push(ReviewedSuspect {
                    is_tracked: !tester.files_of(&entry).is_empty(),
                    revival: tester.test(&entry),
                    entry,
                });
            }
        }

        Self {
            suspects,
            retired,
            unarchived,
        }
    }
}
