//! The state, `forestry-state.json`, holds the sessions, the prescription and the suspects' names.
//!
//! It is edited as plain JSON, so that keys which steward does not know keep their place.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::clock::{now, today};
use super::prescription::Prescription;
use super::probe::Probe;
use super::splice;
use super::storable::storable;

/// A new state starts as this text.
pub const TEMPLATE: &str = include_str!("../../../templates/forestry-state.json");

const COUNTER_KEYS: [&str; 5] = [
    "session_count",
    "growth_sessions",
    "maintenance_sessions",
    "fire_sessions",
    "growth_since_deadwood",
];
const LIST_KEYS: [&str; 5] = [
    "suspects",
    "retired",
    "deadwood_proposed",
    "recent_sessions",
    "probes",
];

/// This parts the notes where they are one string and not a list.
const NOTE_SEPARATOR: &str = " | ";

/// `CycleStep` is a step of the cycle whose last run the state records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CycleStep {
    /// It sums up the repository.
    Canopy,
    /// It finds the unused files.
    Deadwood,
    /// It reviews the archived suspects.
    Coppice,
    /// It checks that a change is coherent.
    Grove,
}

impl CycleStep {
    /// This lists the steps in the order of the cycle.
    pub const ALL: [Self; 4] = [Self::Canopy, Self::Deadwood, Self::Coppice, Self::Grove];

    /// Returns the name of the step's command.
    pub fn name(self) -> &'static str {
        match self {
            Self::Canopy => "canopy",
            Self::Deadwood => "deadwood",
            Self::Coppice => "coppice",
            Self::Grove => "grove",
        }
    }

    fn last_run_key(self) -> String {
        format!("last_{}_run", self.name())
    }
}

/// `NameList` is one of the state's lists of paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameList {
    /// These seem unused, and wait in the archive.
    Suspects,
    /// These were suspects, and will not come back.
    Retired,
    /// A recorded pass classed these as deadwood.
    DeadwoodProposed,
}

impl NameList {
    fn key(self) -> &'static str {
        match self {
            Self::Suspects => "suspects",
            Self::Retired => "retired",
            Self::DeadwoodProposed => "deadwood_proposed",
        }
    }
}

/// `DescribedSuspect` is a suspect that the state lists as an object, with revival conditions of
/// its own.
pub struct DescribedSuspect<'s> {
    /// This is the suspect's path.
    pub name: &'s str,
    /// These are the conditions, joined by `;` as the archive has them.
    pub conditions: String,
}

/// `ForestryState` is the parsed content of `forestry-state.json`. It does not derive `Debug`, because it
/// holds file content.
#[derive(Clone, PartialEq)]
pub struct ForestryState {
    fields: Map<String, Value>,
}

impl Default for ForestryState {
    fn default() -> Self {
        Self::parse(TEMPLATE).expect("the template is a valid state")
    }
}

impl ForestryState {
    /// Parses the state. Any key may be missing or null, but a known one must have the right type.
    pub fn parse(text: &str) -> Result<Self> {
        let fields = serde_json::from_str(text).context("it is not a JSON object")?;
        let state = Self { fields };

        // These messages feed the fingerprint of `grove/records`.
        state.require(
            "version",
            "1.x, so it may need a newer steward",
            is_known_version,
        )?;
        for key in COUNTER_KEYS {
            state.require(key, "a whole number", Value::is_u64)?;
        }
        for key in LIST_KEYS {
            state.require(key, "a list", Value::is_array)?;
        }
        state.require("fire_scheduled", "true or false", Value::is_boolean)?;
        state.require("notes", "text", |notes| {
            notes.is_string() || notes.is_array()
        })?;
        state.require(
            "prescription",
            "as `steward forest prescribe` writes it",
            |value| Prescription::deserialize(value).is_ok(),
        )?;
        Ok(state)
    }

    /// Returns what can be read of a state that may be damaged. A key of the wrong type reads as null.
    pub fn salvage(text: &str) -> Self {
        Self {
            fields: serde_json::from_str(text).unwrap_or_default(),
        }
    }

    /// Returns the state as text. `source` is the text that it was parsed from.
    pub(super) fn render(&self, source: &str) -> Result<String> {
        splice::update_object(source, &self.fields)
    }

    /// Returns when `step` last ran, as it is written. It is null if the step never ran.
    pub fn last_run(&self, step: CycleStep) -> &Value {
        self.get(&step.last_run_key())
    }

    /// Records that `step` has just run.
    pub fn record_run(&mut self, step: CycleStep) {
        self.set(&step.last_run_key(), now());
    }

    /// Records that the state has just changed.
    pub(super) fn record_update(&mut self) {
        self.set("last_updated", now());
    }

    /// Returns the names in `list`.
    pub fn names(&self, list: NameList) -> Vec<String> {
        let names = self.list(list.key()).iter().filter_map(name_of);
        names.map(str::to_owned).collect()
    }

    /// Adds `name` to `list`, unless it is there.
    pub fn add_name(&mut self, list: NameList, name: &str) {
        let items = self.list(list.key());
        if items.iter().any(|item| name_of(item) == Some(name)) {
            return;
        }

        let mut items = items.to_vec();
        items.push(name.into());
        self.set(list.key(), items);
    }

    /// Returns the names of the suspects.
    pub fn suspects(&self) -> Vec<String> {
        self.names(NameList::Suspects)
    }

    /// Returns the suspects that have their revival conditions in the state.
    pub fn described_suspects(&self) -> Vec<DescribedSuspect<'_>> {
        let mut described = Vec::new();
        for suspect in self.list(NameList::Suspects.key()) {
            if let Some(name) = name_of(suspect)
                && let Some(conditions) = suspect["revival_conditions"].as_array()
            {
                let conditions: Vec<&str> = conditions.iter().filter_map(Value::as_str).collect();
                described.push(DescribedSuspect {
                    name,
                    conditions: conditions.join("; "),
                });
            }
        }
        described
    }

    /// Removes the suspects whose names `should_go` picks.
    pub fn remove_suspects(&mut self, should_go: impl Fn(&str) -> bool) {
        let key = NameList::Suspects.key();
        let mut suspects = self.list(key).to_vec();
        suspects.retain(|suspect| !name_of(suspect).is_some_and(&should_go));
        self.set(key, suspects);
    }

    /// Returns the notes, with the oldest first.
    pub fn notes(&self) -> Vec<&str> {
        let mut notes: Vec<&str> = match self.get("notes") {
            Value::String(joined) => joined.split(NOTE_SEPARATOR).collect(),
            Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
            _ => Vec::new(),
        };
        notes.retain(|note| !note.is_empty());
        notes
    }

    /// Adds a note with today's date, unless it is blank. The notes stay a string or a list.
    pub fn add_note(&mut self, words: &str) {
        let words = storable(words);
        if words.is_empty() {
            return;
        }

        let note = format!("{}: {words}", today());
        match self.fields.get_mut("notes") {
            Some(Value::Array(notes)) => notes.push(note.into()),
            Some(Value::String(notes)) if !notes.is_empty() => {
                *notes += &format!("{NOTE_SEPARATOR}{note}");
            }
            _ => self.set("notes", note),
        }
    }

    /// Returns the recorded prescription, if there is one.
    pub fn prescription(&self) -> Option<Prescription> {
        Prescription::deserialize(self.get("prescription")).ok()
    }

    /// Records `prescription` in place of any other.
    pub fn prescribe(&mut self, prescription: &Prescription) {
        self.set("prescription", json!(prescription));
    }

    /// Drops the prescription, if there is one.
    pub fn clear_prescription(&mut self) {
        if self.prescription().is_some() {
            self.set("prescription", Value::Null);
        }
    }

    /// Returns the probes that can be read, with the oldest first.
    pub fn probes(&self) -> Vec<Probe> {
        let probes = self.list("probes").iter();
        probes
            .filter_map(|probe| Probe::deserialize(probe).ok())
            .collect()
    }

    /// Adds `probe`. If its question is open already, that probe ends or starts again instead.
    pub fn record_probe(&mut self, probe: &Probe) {
        let mut probes = self.list("probes").to_vec();
        let open = probes
            .iter_mut()
            .rfind(|known| known["question"] == probe.question && known["finding"].is_null());

        match open {
            Some(open) if probe.finding.is_some() => {
                open["finished"] = json!(probe.finished);
                open["finding"] = json!(probe.finding);
            }
            Some(open) => {
                open["time_box"] = json!(probe.time_box);
                open["started"] = json!(probe.started);
            }
            None => probes.push(json!(probe)),
        }
        self.set("probes", probes);
    }

    /// Returns the value of `key`, which is null if the key is missing.
    pub(super) fn get(&self, key: &str) -> &Value {
        self.fields.get(key).unwrap_or(&Value::Null)
    }

    /// Returns the items of the list at `key`. A missing list is empty.
    pub(super) fn list(&self, key: &str) -> &[Value] {
        self.get(key).as_array().map_or(&[], Vec::as_slice)
    }

    /// Sets `key`. A new key goes last, so the order of the calls shows in the file.
    pub(super) fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.to_owned(), value.into());
    }

    fn require(&self, key: &str, expected: &str, is_valid: fn(&Value) -> bool) -> Result<()> {
        let value = self.get(key);
        ensure!(
            value.is_null() || is_valid(value),
            "its `{key}` is not {expected}"
        );
        Ok(())
    }
}

/// Returns whether the major version is 1. The version may be a string or a number.
fn is_known_version(version: &Value) -> bool {
    version.to_string().trim_matches('"').split('.').next() == Some("1")
}

/// Returns the name of a list's item, which is a string or an object with a `name`.
fn name_of(item: &Value) -> Option<&str> {
    item.as_str().or(item["name"].as_str())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_damaged_state_names_its_cause() {
        let cases = [
            ("", "not a JSON object"),
            ("[]", "not a JSON object"),
            ("{\n<<<<<<< ours\n}", "line 2"),
            (
                r#"{"session_count": "6"}"#,
                "`session_count` is not a whole number",
            ),
            (r#"{"suspects": "a.txt"}"#, "`suspects` is not a list"),
            (r#"{"fire_scheduled": 1}"#, "is not true or false"),
            (r#"{"notes": {"march": "tidy"}}"#, "`notes` is not text"),
            (r#"{"prescription": "tidy"}"#, "`prescription` is not"),
            (r#"{"version": "2.0"}"#, "newer steward"),
        ];
        for (text, cause) in cases {
            let error = format!("{:#}", ForestryState::parse(text).err().unwrap());
            assert!(error.contains(cause), "{text}: {error}");
        }
    }

    #[test]
    fn a_null_and_any_version_one_are_valid() {
        assert!(ForestryState::parse(r#"{"version": 1.5, "suspects": null}"#).is_ok());
    }

    #[test]
    fn notes_stay_a_string_or_a_list() {
        for text in [r#"{"notes": "a | b"}"#, r#"{"notes": ["a", "b"]}"#] {
            let mut state = ForestryState::parse(text).unwrap();
            let was_a_list = state.get("notes").is_array();

            state.add_note("c");
            state.add_note(" ");

            assert_eq!(state.get("notes").is_array(), was_a_list);
            assert!(matches!(state.notes()[..], ["a", "b", last] if last.ends_with(": c")));
        }
    }

    #[test]
    fn a_name_is_listed_once_whether_it_is_a_string_or_an_object() {
        let mut state = ForestryState::parse(r#"{"suspects": ["a", {"name": "b"}]}"#).unwrap();

        for name in ["a", "b", "c"] {
            state.add_name(NameList::Suspects, name);
        }

        assert_eq!(state.suspects(), ["a", "b", "c"]);
    }

    #[test]
    fn an_open_probe_starts_again_and_an_answered_one_is_asked_anew() {
        let mut state = ForestryState::default();
        let steps = [(1, None), (2, None), (3, Some("no")), (4, None)];

        for (hours, finding) in steps {
            state
                .record_probe(&Probe::new("Cache?", Duration::from_hours(hours), finding).unwrap());
        }

        let probes = state.probes();
        let time_boxes: Vec<_> = probes.iter().map(|probe| &probe.time_box).collect();
        assert_eq!(time_boxes, ["2h", "4h"]);
        assert_eq!(probes[0].finding.as_deref(), Some("no"));
    }
}
