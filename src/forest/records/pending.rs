//! A pending record is a small file that holds the events of one command.
//!
//! Each has a name of its own, so any two branches can add some and still merge. Every reader
//! applies them on top of the state and the archive, until they are folded into those files.

use std::collections::HashSet;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, json};

use super::archive::Archive;
use super::clock::{parse_time, time_text};
use super::event::Event;
use super::splice;
use super::state::ForestryState;
use crate::analysis::record_files::PENDING;
use crate::fs::path::RepoPath;
use crate::text;

/// A `PendingRecord` is the content of one such file. It has no `Debug`, as it holds file content.
pub struct PendingRecord {
    /// The file's name starts with its time, so that the names sort in the order of the events.
    pub path: RepoPath,
    at: Timestamp,
    events: Vec<Event>,
}

#[derive(Deserialize)]
struct StoredRecord {
    at: String,
    events: Vec<Event>,
}

impl PendingRecord {
    /// Parses `text`, which is the content of the file at `path`.
    pub fn parse(path: RepoPath, text: &str) -> Result<Self> {
        let stored: StoredRecord = serde_json::from_str(text)
            .context("it is damaged, or it comes from a newer steward")?;
        Ok(Self {
            path,
            at: parse_time(&stored.at).context("its `at` is not a time")?,
            events: stored.events,
        })
    }

    /// Returns the path and the content of a new file for `events`.
    pub fn render(events: &[Event], at: Timestamp) -> Result<(RepoPath, String)> {
        let mut fields = Map::new();
        fields.insert("at".to_owned(), json!(time_text(at)));
        fields.insert("events".to_owned(), serde_json::to_value(events)?);
        let content = splice::update_object("{}\n", &fields)?;

        let time = at.strftime("%Y%m%dT%H%M%S%6fZ");
        let digest = text::digest([&content]);
        let path = RepoPath::new(format!("{PENDING}/{time}-{}.json", &digest[..8]));
        Ok((path, content))
    }

    /// Returns the events, in the order in which they happened.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Returns the name under which the state lists this record once it is folded.
    pub fn id(&self) -> String {
        self.path.stem()
    }
}

/// Applies the events of `pending`, which is sorted by path, to the state and the archive.
pub fn overlay(pending: &[PendingRecord], state: &mut ForestryState, archive: &mut Archive) {
    // A squash or a cherry-pick can bring back a file that was folded and removed.
    let folded: HashSet<String> = state.folded_ids().into_iter().collect();

    for record in pending {
        if folded.contains(&record.id()) {
            continue;
        }
        for event in &record.events {
            event.apply(record.at, state, archive);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Users commit these files, so this text must stay readable.
    const STORED: &str = r#"{"at": "2027-01-02T03:04:05Z", "events": [
        {"type": "session", "kind": "growth"},
        {"type": "grew", "total": 4},
        {"type": "cleared", "growth": 1, "was_scheduled": false},
        {"type": "run", "step": "grove"},
        {"type": "note", "text": "cart"},
        {"type": "prescribe", "prescription": {"what": "Tax"}, "replaces": null},
        {"type": "clear_prescription", "what": "Cart"},
        {"type": "probe", "probe": {"question": "Fast?"}},
        {"type": "pass", "proposed": ["c.orig"]},
        {"type": "archive", "relisted": ["b"], "entries": [
            {"name": "a", "connected_to": "b", "evidence": "idle", "conditions": "in a year"}]},
        {"type": "review", "promote": [], "retire": ["b"], "reason": null}
    ]}"#;

    fn stored() -> PendingRecord {
        PendingRecord::parse(RepoPath::new("forestry-pending/1.json"), STORED).unwrap()
    }

    #[test]
    fn events_are_applied_with_their_own_time() {
        let mut state = ForestryState::default();
        let mut archive = Archive::default();

        overlay(&[stored()], &mut state, &mut archive);

        assert_eq!(state.growth_since_deadwood(), 3);
        assert_eq!(state.notes(), ["2027-01-02: cart"]);
        assert_eq!(state.suspects(), ["a"]);
        assert_eq!(archive.entries()[0].archived, "2027-01-02");
    }

    #[test]
    fn a_record_that_was_folded_counts_no_more() {
        let mut state = ForestryState::parse(r#"{"folded": ["1"]}"#).unwrap();

        overlay(&[stored()], &mut state, &mut Archive::default());

        assert_eq!(state.session_count(), 0);
    }
}
