//! An event is one thing that a step records. Every change to the state and the archive is one.
//!
//! An event from another branch meets records that have moved on since. So applying one never
//! fails, and what it cannot put in place goes into the notes.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::archive::{Archive, NewEntry};
use super::clock::day_of;
use super::prescription::Prescription;
use super::probe::Probe;
use super::sessions::SessionKind;
use super::state::{CycleStep, ForestryState};
use super::storable::storable;
use super::suspects::{self, Review};

/// An `Event` has the fields that a pending record stores. It may hold unredacted words, so it has
/// no `Debug`.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// A session of work has ended.
    Session { kind: SessionKind },
    /// A step has run.
    Run { step: CycleStep },
    /// A line is added to the notes.
    Note { text: String },
    /// A prescription takes the place of the one whose text is `replaces`.
    Prescribe {
        prescription: Prescription,
        replaces: Option<String>,
    },
    /// The prescription whose text is `what` is dropped.
    ClearPrescription { what: String },
    /// A probe starts, or gets its finding.
    Probe { probe: Probe },
    /// A deadwood pass was made, and proposes these paths for removal.
    Pass { proposed: Vec<String> },
    /// Suspects are archived. Those in `relisted` have an entry already, but the state lacks them.
    Archive {
        entries: Vec<NewEntry>,
        relisted: Vec<String>,
    },
    /// The archived suspects were reviewed.
    Review(Review),
    /// Something was cleared, which makes up for this much growth and may end a scheduled fire.
    Cleared { growth: u64, was_scheduled: bool },
    /// The commits show that the growth since the last clearing has reached `total`.
    Grew { total: u64 },
}

impl Event {
    /// Returns the event with each of its texts on one line, and with every secret redacted.
    pub(super) fn storable(&self) -> Result<Self> {
        let mut value = serde_json::to_value(self)?;
        make_storable(&mut value);
        Ok(serde_json::from_value(value)?)
    }

    /// Changes the records as this event, which happened `at` that time, calls for.
    pub(super) fn apply(&self, at: Timestamp, state: &mut ForestryState, archive: &mut Archive) {
        state.pin_times(at);

        match self {
            Self::Session { kind } => state.record_session(*kind, at),
            Self::Run { step } => state.record_run(*step, at),
            Self::Note { text } => state.add_note(text, day_of(at)),
            Self::Prescribe {
                prescription,
                replaces,
            } => prescribe(state, prescription, replaces.as_deref(), at),
            Self::ClearPrescription { what } => {
                if state.prescription().is_some_and(|it| it.what == *what) {
                    state.clear_prescription();
                }
            }
            Self::Probe { probe } => state.record_probe(probe),
            Self::Pass { proposed } => state.record_deadwood_pass(proposed, at),
            Self::Archive { entries, relisted } => {
                suspects::add(state, archive, entries, relisted, day_of(at));
            }
            Self::Review(review) => review.apply(state, archive, at),
            Self::Cleared {
                growth,
                was_scheduled,
            } => state.record_clearing(*growth, *was_scheduled, at),
            Self::Grew { total } => state.record_growth(*total, at),
        }
    }
}

fn prescribe(state: &mut ForestryState, new: &Prescription, replaces: Option<&str>, at: Timestamp) {
    // Only one can be in force, and nobody chose to drop the one that another branch recorded.
    if let Some(old) = state.prescription()
        && Some(old.what.as_str()) != replaces
        && old != *new
    {
        let note = format!("prescribed on another branch: {}", old.summary());
        state.add_note(&note, day_of(at));
    }
    state.prescribe(new);
}

fn make_storable(value: &mut Value) {
    match value {
        Value::String(text) => *text = storable(text),
        Value::Array(items) => items.iter_mut().for_each(make_storable),
        Value::Object(fields) => fields.values_mut().for_each(make_storable),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(events: &[Event]) -> ForestryState {
        let mut state = ForestryState::default();
        for event in events {
            event.apply(Timestamp::UNIX_EPOCH, &mut state, &mut Archive::default());
        }
        state
    }

    fn prescribed(what: &str, replaces: Option<&str>) -> Event {
        Event::Prescribe {
            prescription: Prescription::new(what, "it works", &[], &[]).unwrap(),
            replaces: replaces.map(str::to_owned),
        }
    }

    #[test]
    fn only_a_prescription_that_is_replaced_unseen_becomes_a_note() {
        let in_turn = applied(&[prescribed("Cart", None), prescribed("Tax", Some("Cart"))]);
        let side_by_side = applied(&[prescribed("Cart", None), prescribed("Tax", None)]);

        assert!(in_turn.notes().is_empty());
        assert_eq!(
            side_by_side.notes(),
            ["1970-01-01: prescribed on another branch: Cart. Done when: it works"]
        );
    }

    #[test]
    fn clearing_one_prescription_leaves_another() {
        let clear = Event::ClearPrescription {
            what: "Cart".into(),
        };

        let state = applied(&[prescribed("Tax", None), clear]);

        assert_eq!(state.prescription().unwrap().what, "Tax");
    }
}
