//! `forestry-state.json`. It is edited as plain JSON, so that keys which are not known keep their place.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::text::count;

pub const TEMPLATE: &str = include_str!("../../../templates/forestry-state.json");
const FIRE_AFTER: u64 = 15;
const WINDOW: usize = 10;
const COUNTERS: [&str; 5] = [
    "session_count",
    "growth_sessions",
    "maintenance_sessions",
    "fire_sessions",
    "growth_since_deadwood",
];
const LISTS: [&str; 5] = [
    "suspects",
    "retired",
    "deadwood_proposed",
    "recent_sessions",
    "probes",
];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Session {
    Growth,
    Maintenance,
    Fire,
    Mixed,
}

impl Session {
    fn name(self) -> &'static str {
        ["growth", "maintenance", "fire", "mixed"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Season {
    Fire,
    Growth,
    Maintenance,
    Balanced,
}

impl Season {
    pub fn name(self) -> &'static str {
        ["fire", "growth", "maintenance", "balanced"][self as usize]
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Prescription {
    pub what: String,
    pub done_when: String,
    pub not_today: Vec<String>,
    /// Globs for the files that the work is expected to touch.
    pub files: Vec<String>,
    pub date: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Probe {
    pub question: String,
    pub time_box: String,
    pub started: String,
    pub finished: Option<String>,
    pub finding: Option<String>,
}

impl Probe {
    /// Whether it has taken, or took, longer than its time box.
    pub fn is_overrun(&self) -> bool {
        let second = |time: &str| {
            time.parse::<jiff::Timestamp>()
                .ok()
                .map(jiff::Timestamp::as_second)
        };
        let end = self
            .finished
            .clone()
            .or_else(|| self.finding.is_none().then(super::now));
        let taken = || u64::try_from(second(end.as_deref()?)? - second(&self.started)?).ok();
        taken()
            .zip(humantime::parse_duration(&self.time_box).ok())
            .is_some_and(|(taken, most)| taken > most.as_secs())
    }
}

#[derive(Clone, PartialEq)]
pub struct State(Map<String, Value>);

impl Default for State {
    fn default() -> Self {
        Self::parse(TEMPLATE).expect("the tests load the template")
    }
}

fn name_of(suspect: &Value) -> Option<&str> {
    suspect.as_str().or(suspect["name"].as_str())
}

impl State {
    pub fn parse(text: &str) -> Result<Self> {
        let fields: Map<_, _> = serde_json::from_str(text).context("it is not a JSON object")?;
        let expect = |keys: &[&str], kind: &str, is_right: fn(&Value) -> bool| {
            keys.iter().try_for_each(|key| {
                let value = fields.get(*key).unwrap_or(&Value::Null);
                ensure!(
                    value.is_null() || is_right(value),
                    "its `{key}` is not {kind}"
                );
                Ok(())
            })
        };
        expect(
            &["version"],
            "1.x, so it may need a newer steward",
            |version| version.to_string().trim_matches('"').split('.').next() == Some("1"),
        )?;
        expect(&COUNTERS, "a whole number", Value::is_u64)?;
        expect(&LISTS, "a list", Value::is_array)?;
        expect(&["fire_scheduled"], "true or false", Value::is_boolean)?;
        expect(&["notes"], "text", |notes| {
            notes.is_string() || notes.is_array()
        })?;
        expect(
            &["prescription"],
            "as `steward forest prescribe` writes it",
            |one| Prescription::deserialize(one).is_ok(),
        )?;
        Ok(Self(fields))
    }

    /// `source` is the text that it was read from.
    pub fn render(&self, source: &str) -> Result<String> {
        super::splice::object(source, &self.0)
    }

    pub fn get(&self, key: &str) -> &Value {
        self.0.get(key).unwrap_or(&Value::Null)
    }

    pub fn number(&self, key: &str) -> u64 {
        self.get(key).as_u64().unwrap_or(0)
    }

    fn list(&self, key: &str) -> &[Value] {
        self.get(key).as_array().map_or(&[], Vec::as_slice)
    }

    fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.into(), value.into());
    }

    pub fn stamp(&mut self, key: &str) {
        self.set(key, super::now());
    }

    pub fn add_to(&mut self, key: &str, name: &str) {
        if !self
            .list(key)
            .iter()
            .any(|known| name_of(known) == Some(name))
        {
            self.set(key, [self.list(key), &[name.into()]].concat());
        }
    }

    pub fn names(&self, key: &str) -> Vec<String> {
        self.list(key)
            .iter()
            .filter_map(name_of)
            .map(str::to_owned)
            .collect()
    }

    pub fn suspects(&self) -> Vec<String> {
        self.names("suspects")
    }

    /// The revival conditions of a suspect that is written as an object.
    pub fn conditions(&self) -> impl Iterator<Item = (&str, String)> {
        self.list("suspects").iter().filter_map(|suspect| {
            let conditions = suspect["revival_conditions"]
                .as_array()?
                .iter()
                .filter_map(Value::as_str);
            Some((name_of(suspect)?, conditions.collect::<Vec<_>>().join("; ")))
        })
    }

    pub fn drop_suspects(&mut self, is_gone: impl Fn(&str) -> bool) {
        self.set(
            "suspects",
            self.list("suspects")
                .iter()
                .filter(|one| !name_of(one).is_some_and(&is_gone))
                .cloned()
                .collect::<Vec<_>>(),
        );
    }

    /// The oldest first.
    pub fn notes(&self) -> Vec<&str> {
        let joined = self
            .get("notes")
            .as_str()
            .into_iter()
            .flat_map(|notes| notes.split(" | "));
        joined
            .chain(self.list("notes").iter().filter_map(Value::as_str))
            .filter(|note| !note.is_empty())
            .collect()
    }

    pub fn note(&mut self, note: &str) {
        let note = format!("{}: {note}", super::today());
        let notes = match self.get("notes") {
            Value::Array(notes) => [&notes[..], &[note.into()]].concat().into(),
            Value::String(notes) if !notes.is_empty() => format!("{notes} | {note}").into(),
            _ => Value::from(note),
        };
        self.set("notes", notes);
    }

    /// A file from before this key has the lifetime total to go by, unless there has been a pass.
    pub fn growth_since_deadwood(&self) -> u64 {
        let unrecorded = || {
            if self.get("last_deadwood_run").is_null() {
                self.number("growth_sessions")
            } else {
                0
            }
        };
        self.get("growth_since_deadwood")
            .as_u64()
            .unwrap_or_else(unrecorded)
    }

    /// Where the total is missing, as many as the other keys account for.
    pub fn sessions(&self) -> u64 {
        let typed = ["growth_sessions", "maintenance_sessions", "fire_sessions"]
            .map(|key| self.number(key));
        let known = typed
            .into_iter()
            .fold(0, u64::saturating_add)
            .max(self.list("recent_sessions").len() as u64);
        self.get("session_count").as_u64().unwrap_or(known)
    }

    /// The share of the last ten sessions. Where only totals were kept, those sessions are taken to be like all others.
    fn share(&self, session: Session) -> f64 {
        let recent = self.list("recent_sessions");
        let recent = &recent[recent.len().saturating_sub(WINDOW)..];
        let known = recent.iter().filter(|one| *one == session.name()).count() as f64;
        let earlier = self.sessions().saturating_sub(recent.len() as u64) as f64;
        let taken = earlier.min((WINDOW - recent.len()) as f64);
        let of_earlier =
            (self.number(&format!("{}_sessions", session.name())) as f64 - known).max(0.0) * taken
                / earlier.max(1.0);
        (known + of_earlier) / (recent.len() as f64 + taken).max(1.0)
    }

    /// With the reason.
    pub fn season(&self) -> (Season, String) {
        let percent = |session| (self.share(session) * 100.0 + 1e-9).floor();
        let (growth, maintenance) = (percent(Session::Growth), percent(Session::Maintenance));
        let sessions = self.sessions().min(WINDOW as u64);
        let latest = count(sessions as usize, "session");
        let shares =
            format!("growth was {growth}% of the last {latest}, and maintenance {maintenance}%");
        match self.growth_since_deadwood() {
            since @ FIRE_AFTER.. => (
                Season::Fire,
                format!("{since} growth sessions have passed since the last deadwood pass"),
            ),
            _ if *self.get("fire_scheduled") == true => {
                (Season::Fire, "a fire is scheduled".into())
            }
            _ if sessions == 0 => (Season::Balanced, "no session is recorded".into()),
            _ if growth >= 70.0 => (Season::Growth, shares),
            _ if maintenance >= 60.0 => (Season::Maintenance, shares),
            _ => (Season::Balanced, shares),
        }
    }

    pub fn record(&mut self, session: Session) {
        self.set(
            "growth_since_deadwood",
            self.growth_since_deadwood()
                .saturating_add(u64::from(session == Session::Growth)),
        );
        self.set("session_count", self.sessions().saturating_add(1));
        if session != Session::Mixed {
            let key = format!("{}_sessions", session.name());
            self.set(&key, self.number(&key).saturating_add(1));
        }
        let recent = [self.list("recent_sessions"), &[session.name().into()]].concat();
        self.set(
            "recent_sessions",
            &recent[recent.len().saturating_sub(WINDOW)..],
        );
        self.set("current_season", self.season().0.name());
    }

    pub fn record_deadwood_pass(&mut self) {
        self.stamp("last_deadwood_run");
        self.set("growth_since_deadwood", 0);
        self.set("fire_scheduled", false);
        self.set("current_season", self.season().0.name());
    }

    pub fn prescription(&self) -> Option<Prescription> {
        Prescription::deserialize(self.get("prescription")).ok()
    }

    pub fn prescribe(&mut self, prescription: Option<Prescription>) {
        self.set("prescription", json!(prescription));
    }

    pub fn probes(&self) -> Vec<Probe> {
        self.list("probes")
            .iter()
            .filter_map(|probe| Probe::deserialize(probe).ok())
            .collect()
    }

    /// Adds `probe`. An open one with its question takes its finding instead, or with none starts again.
    pub fn probe(&mut self, probe: Probe) {
        let mut probes = self.list("probes").to_vec();
        match probes
            .iter_mut()
            .rfind(|known| known["question"] == probe.question && known["finding"].is_null())
        {
            Some(open) => {
                let keys = if probe.finding.is_some() {
                    ["finished", "finding"]
                } else {
                    ["time_box", "started"]
                };
                keys.into_iter()
                    .for_each(|key| open[key] = json!(probe)[key].take());
            }
            None => probes.push(json!(probe)),
        }
        self.set("probes", probes);
    }
}
