//! The state, `forestry-state.json`, holds the sessions, the prescription and the suspects' names.
//!
//! It is edited as plain JSON, so that keys which steward does not know keep their place.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::clock::{now, parse_time, time_text};
use super::prescription::Prescription;
use super::probe::Probe;
use super::splice;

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

/// The state remembers this many of the pending records that were folded into it.
const MAX_FOLDED_IDS: usize = 100;

/// This parts the notes where they are one string and not a list.
const NOTE_SEPARATOR: &str = " | ";

/// `CycleStep` is a step of the cycle whose last run the state records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

    pub(super) fn last_run_key(self) -> String {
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
    /// This has each of the lists.
    pub const ALL: [Self; 3] = [Self::Suspects, Self::Retired, Self::DeadwoodProposed];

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
    /// This is the date on which it was archived. It is empty if the object gives none.
    pub archived: &'s str,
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
    pub(super) fn salvage(text: &str) -> Self {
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

    /// Records that `step` ran `at` that time.
    pub(super) fn record_run(&mut self, step: CycleStep, at: Timestamp) {
        self.advance_time(&step.last_run_key(), at);
    }

    /// Records that the state has just changed. The `season` is stored only for other readers.
    pub(super) fn record_update(&mut self, season: &str) {
        self.set("current_season", season);
        self.set("last_updated", now());
    }

    /// Returns the side branch that keeps the state and the archive, if one does.
    pub(super) fn kept_on(&self) -> Option<&str> {
        self.get("kept_on").as_str()
    }

    /// Records which side branch keeps the state and the archive, or that none does.
    pub(super) fn keep_on(&mut self, side_branch: Option<&str>) {
        if self.kept_on() != side_branch {
            self.set("kept_on", side_branch);
        }
    }

    /// Returns the ids of the pending records that were folded last.
    pub(super) fn folded_ids(&self) -> Vec<String> {
        let ids = self.list("folded").iter().filter_map(Value::as_str);
        ids.map(str::to_owned).collect()
    }

    /// Records that the pending records with these `ids` are folded, and forgets the oldest others.
    pub(super) fn record_folded(&mut self, ids: &[String]) {
        if ids.is_empty() {
            return;
        }

        let mut folded = self.folded_ids();
        folded.retain(|id| !ids.contains(id));
        let room = MAX_FOLDED_IDS.saturating_sub(ids.len());
        folded.drain(..folded.len().saturating_sub(room));
        folded.extend_from_slice(ids);
        self.set("folded", folded);
    }

    /// Returns the names in `list`.
    pub fn names(&self, list: NameList) -> Vec<String> {
        let names = self.list(list.key()).iter().filter_map(name_of);
        names.map(str::to_owned).collect()
    }

    /// Adds to `list` each of `names` that it lacks.
    pub(super) fn add_names<'n>(
        &mut self,
        list: NameList,
        names: impl IntoIterator<Item = &'n String>,
    ) {
        let mut known: HashSet<String> = self.names(list).into_iter().collect();
        let new_names = names
            .into_iter()
            .filter(|name| known.insert((*name).clone()));
        let added: Vec<Value> = new_names.map(|name| json!(name)).collect();

        if !added.is_empty() {
            self.set(list.key(), [self.list(list.key()), &added].concat());
        }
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
                    archived: suspect["archived_date"].as_str().unwrap_or_default(),
                });
            }
        }
        described
    }

    /// Removes the suspects whose names `should_go` picks.
    pub(super) fn remove_suspects(&mut self, should_go: impl Fn(&str) -> bool) {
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

    /// Adds a note of that `day`, unless it is blank. The notes stay a string or a list.
    pub(super) fn add_note(&mut self, words: &str, day: Date) {
        if words.trim().is_empty() {
            return;
        }

        let note = format!("{day}: {words}");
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
    pub(super) fn prescribe(&mut self, prescription: &Prescription) {
        self.set("prescription", json!(prescription));
    }

    /// Drops the prescription, if there is one.
    pub(super) fn clear_prescription(&mut self) {
        self.set("prescription", Value::Null);
    }

    /// Returns the probes that can be read, with the oldest first.
    pub fn probes(&self) -> Vec<Probe> {
        let probes = self.list("probes").iter();
        probes
            .filter_map(|probe| Probe::deserialize(probe).ok())
            .collect()
    }

    /// Adds `probe`. If its question is open already, that probe ends or starts again instead.
    pub(super) fn record_probe(&mut self, probe: &Probe) {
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

    /// Returns the time at `key`, if it holds one.
    pub(super) fn time(&self, key: &str) -> Option<Timestamp> {
        parse_time(self.get(key).as_str()?)
    }

    /// Sets `key` to `time`, unless it holds a later one, as it may when an event is from elsewhere.
    pub(super) fn advance_time(&mut self, key: &str, time: Timestamp) {
        if self.time(key).is_none_or(|known| known < time) {
            self.set(key, time_text(time));
        }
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

            state.add_note("c", Date::ZERO);
            state.add_note(" ", Date::ZERO);

            assert_eq!(state.get("notes").is_array(), was_a_list);
            assert!(matches!(state.notes()[..], ["a", "b", last] if last.ends_with(": c")));
        }
    }

    #[test]
    fn a_name_is_listed_once_whether_it_is_a_string_or_an_object() {
        let mut state = ForestryState::parse(r#"{"suspects": ["a", {"name": "b"}]}"#).unwrap();

        state.add_names(NameList::Suspects, &["a", "b", "c", "c"].map(String::from));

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
