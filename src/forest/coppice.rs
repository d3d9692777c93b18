//! The coppice step reviews the archived suspects, and promotes or retires those that a user names.

use std::path::Path;

use anyhow::{Result, bail};

use super::records::{
    Archive, ArchiveEntry, CycleStep, ForestryState, LoggedReview, NameList, SuspectIndex,
};
use super::revival::{Revival, RevivalTester};
use crate::analysis::references::ReferenceGraph;

const DEFAULT_RETIREMENT_REASON: &str = "It is not coming back.";

/// `CoppiceDecisions` holds what a user has decided in a review. It holds unredacted words, so it
/// has no `Debug`.
pub struct CoppiceDecisions<'a> {
    /// These suspects are in use again.
    pub promote: &'a [String],
    /// These suspects will not come back.
    pub retire: &'a [String],
    /// The reason goes into the log, and into each retired entry.
    pub reason: Option<&'a str>,
}

impl CoppiceDecisions<'_> {
    /// Applies the decisions to both records, and logs the review. It fails on an unknown name.
    pub fn record(&self, state: &mut ForestryState, archive: &mut Archive) -> Result<()> {
        let evaluated = archive
            .entries()
            .iter()
            .filter(|entry| !entry.is_retired)
            .count();

        for name in self.promote {
            if let Some(entry) = take_suspect(state, archive, name)?.entry {
                archive.remove(&entry);
            }
        }
        for name in self.retire {
            let suspect = take_suspect(state, archive, name)?;
            if let Some(entry) = &suspect.entry {
                archive.retire(entry, self.reason.unwrap_or(DEFAULT_RETIREMENT_REASON));
            }
            state.add_name(NameList::Retired, &suspect.name);
        }

        archive.log(&LoggedReview {
            evaluated,
            promoted: self.promote,
            retired: self.retire,
            reason: self.reason,
        });
        state.record_run(CycleStep::Coppice);
        Ok(())
    }
}

/// `FormerSuspect` is a suspect that has left the state's list.
struct FormerSuspect {
    /// This is the name as the state had it, or else as it was typed.
    name: String,
    entry: Option<ArchiveEntry>,
}

/// Removes the suspect called `typed` from the state, with the other paths of its entry.
fn take_suspect(
    state: &mut ForestryState,
    archive: &Archive,
    typed: &str,
) -> Result<FormerSuspect> {
    let typed = typed.trim_start_matches("./");
    let mut entries = archive.entries().into_iter();
    let entry = entries.find(|entry| entry.is_for(typed) && !entry.is_retired);

    let is_meant = |suspect: &str| {
        suspect.trim_end_matches('/') == typed.trim_end_matches('/')
            || entry.as_ref().is_some_and(|entry| entry.is_for(suspect))
    };
    let listed_name = state.suspects().into_iter().find(|name| is_meant(name));
    if entry.is_none() && listed_name.is_none() {
        bail!(
            "{typed} is not a suspect, so nothing was changed; `steward forest coppice` lists them"
        );
    }

    state.remove_suspects(is_meant);
    Ok(FormerSuspect {
        name: listed_name.unwrap_or_else(|| typed.to_owned()),
        entry,
    })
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
    pub fn new(
        root: &Path,
        references: &ReferenceGraph<'_>,
        state: &ForestryState,
        archive: &Archive,
    ) -> Self {
        let entries = archive.entries();
        let tester = RevivalTester::new(root, references, state, &entries);
        let index = SuspectIndex::new(&entries, &[]);

        let mut unarchived = state.suspects();
        unarchived.retain(|name| index.entry_for(name).is_none());
        let only_in_state: Vec<ArchiveEntry> = state
            .described_suspects()
            .into_iter()
            .filter(|suspect| index.entry_for(suspect.name).is_none())
            .map(|suspect| ArchiveEntry::unlisted(suspect.name, suspect.conditions))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retiring_one_path_of_an_entry_takes_the_others_along() {
        let mut state = ForestryState::parse(r#"{"suspects": ["a.py", "a.md", "b.py"]}"#).unwrap();
        let mut archive = Archive::new("## Archive\n\n## a.py + a.md\n");
        let decisions = CoppiceDecisions {
            promote: &[],
            retire: &["./a.md".into()],
            reason: None,
        };

        decisions.record(&mut state, &mut archive).unwrap();

        assert_eq!(state.suspects(), ["b.py"]);
        assert_eq!(state.names(NameList::Retired), ["a.py"]);
        assert!(archive.text().contains(DEFAULT_RETIREMENT_REASON));
        assert!(decisions.record(&mut state, &mut archive).is_err());
    }
}
