//! Adds, promotes and retires suspects, in the state and in the archive together.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::archive::{Archive, ArchiveEntry, LoggedReview, NewEntry, SuspectIndex};
use super::clock::day_of;
use super::state::{CycleStep, ForestryState, NameList};

const DEFAULT_RETIREMENT_REASON: &str = "It is not coming back.";

/// Archives `new_entries`, and lists them and the `relisted` names as suspects.
pub(super) fn add(
    state: &mut ForestryState,
    archive: &mut Archive,
    new_entries: &[NewEntry],
    relisted: &[String],
    day: Date,
) {
    let entries = archive.entries();
    let index = SuspectIndex::new(&entries, &[]);

    let mut added = Vec::new();
    for new in new_entries {
        match index.entry_for(&new.name) {
            None => added.push(new),
            Some(entry) if entry.conditions == new.conditions => {}
            Some(_) => {
                let note = format!(
                    "{} was archived on another branch too, to be revived if: {}",
                    new.name, new.conditions
                );
                state.add_note(&note, day);
            }
        }
    }

    let names = added.iter().map(|new| &new.name).chain(relisted);
    state.add_names(NameList::Suspects, names);
    archive.add(&added, day);
}

/// A `Review` holds what a user has decided about the suspects. It may hold unredacted words, so it
/// has no `Debug`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Review {
    /// These suspects are in use again.
    pub promote: Vec<String>,
    /// These suspects will not come back.
    pub retire: Vec<String>,
    /// The reason goes into the log, and into each retired entry.
    pub reason: Option<String>,
}

impl Review {
    /// Returns the first name that is no suspect when its turn comes, if there is one.
    pub fn unknown_name(&self, state: &ForestryState, archive: &Archive) -> Option<&str> {
        self.decide(&mut state.clone(), &mut archive.clone(), Date::ZERO)
    }

    /// Applies the decisions to both records, and logs the review.
    pub(super) fn apply(&self, state: &mut ForestryState, archive: &mut Archive, at: Timestamp) {
        let entries = archive.entries();
        let logged = LoggedReview {
            evaluated: entries.iter().filter(|entry| !entry.is_retired).count(),
            promoted: &self.promote,
            retired: &self.retire,
            reason: self.reason.as_deref(),
        };

        // If another branch has decided on a suspect first, only the log shows this decision.
        self.decide(state, archive, day_of(at));
        archive.log(&logged, day_of(at));
        state.record_run(CycleStep::Coppice, at);
    }

    /// Promotes and retires the suspects, and returns the first name that is none.
    fn decide(&self, state: &mut ForestryState, archive: &mut Archive, day: Date) -> Option<&str> {
        let mut unknown = Vec::new();

        for name in &self.promote {
            let Some(suspect) = take_suspect(state, archive, name) else {
                unknown.push(name.as_str());
                continue;
            };
            if let Some(entry) = &suspect.entry {
                archive.remove(entry);
            }
        }

        let reason = self.reason.as_deref().unwrap_or(DEFAULT_RETIREMENT_REASON);
        for name in &self.retire {
            let Some(suspect) = take_suspect(state, archive, name) else {
                unknown.push(name.as_str());
                continue;
            };
            if let Some(entry) = &suspect.entry {
                archive.retire(entry, reason, day);
            }
            state.add_names(NameList::Retired, [&suspect.name]);
        }
        unknown.first().copied()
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
) -> Option<FormerSuspect> {
    let typed = typed.trim_start_matches("./");
    let mut entries = archive.entries().into_iter();
    let entry = entries.find(|entry| entry.is_for(typed) && !entry.is_retired);

    let is_meant = |suspect: &str| {
        suspect.trim_end_matches('/') == typed.trim_end_matches('/')
            || entry.as_ref().is_some_and(|entry| entry.is_for(suspect))
    };
    let listed_name = state.suspects().into_iter().find(|name| is_meant(name));
    if entry.is_none() && listed_name.is_none() {
        return None;
    }

    state.remove_suspects(is_meant);
    Some(FormerSuspect {
        name: listed_name.unwrap_or_else(|| typed.to_owned()),
        entry,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retiring_one_path_of_an_entry_takes_the_others_along() {
        let mut state = ForestryState::parse(r#"{"suspects": ["a.py", "a.md", "b.py"]}"#).unwrap();
        let mut archive = Archive::new("## Archive\n\n## a.py + a.md\n");
        let review = Review {
            promote: Vec::new(),
            retire: vec!["./a.md".into()],
            reason: None,
        };
        assert_eq!(review.unknown_name(&state, &archive), None);

        review.apply(&mut state, &mut archive, Timestamp::UNIX_EPOCH);

        assert_eq!(state.suspects(), ["b.py"]);
        assert_eq!(state.names(NameList::Retired), ["a.py"]);
        assert!(archive.text().contains(DEFAULT_RETIREMENT_REASON));
        assert_eq!(review.unknown_name(&state, &archive), Some("./a.md"));
    }
}
