//! Counts in the state the sessions of work that were recorded by hand, and the growth since
//! something was last cleared.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::state::{CycleStep, ForestryState, NameList};

/// The season follows this many of the latest sessions, or commits.
pub(super) const RECENT_SESSIONS: usize = 10;

/// This keeps a share that is computed as 69.999…% from being rounded down to 69%.
const ROUNDING_SLACK: f64 = 1e-9;

const LAST_SESSION: &str = "last_session";
const GROWTH: &str = "growth_since_deadwood";
const GROWTH_COUNTED_AT: &str = "growth_counted_at";
const FIRE_SCHEDULED: &str = "fire_scheduled";

/// `SessionKind` says what a session of work was mostly spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionKind {
    // Doc comments on these variants would turn into text in `--help`.
    Growth,
    Maintenance,
    Fire,
    Mixed,
}

impl SessionKind {
    fn name(self) -> &'static str {
        match self {
            Self::Growth => "growth",
            Self::Maintenance => "maintenance",
            Self::Fire => "fire",
            Self::Mixed => "mixed",
        }
    }

    fn total_key(self) -> String {
        format!("{}_sessions", self.name())
    }
}

impl ForestryState {
    /// Returns the number of all sessions. Without a total, it is what the other keys account for.
    pub fn session_count(&self) -> u64 {
        if let Some(total) = self.get("session_count").as_u64() {
            return total;
        }

        let counted = [
            SessionKind::Growth,
            SessionKind::Maintenance,
            SessionKind::Fire,
        ]
        .into_iter()
        .map(|kind| self.sessions_of(kind))
        .fold(0, u64::saturating_add);
        counted.max(self.list("recent_sessions").len() as u64)
    }

    /// Returns the number of all sessions of one kind. No total is kept for mixed sessions.
    pub fn sessions_of(&self, kind: SessionKind) -> u64 {
        self.get(&kind.total_key()).as_u64().unwrap_or(0)
    }

    /// Returns the growth that the state has counted since something was last cleared.
    pub fn growth_since_deadwood(&self) -> u64 {
        if let Some(recorded) = self.get(GROWTH).as_u64() {
            return recorded;
        }

        // A state without that key has only the total, which is right until the first pass.
        if self.last_run(CycleStep::Deadwood).is_null() {
            self.sessions_of(SessionKind::Growth)
        } else {
            0
        }
    }

    /// Returns whether someone has scheduled a fire.
    pub(super) fn is_fire_scheduled(&self) -> bool {
        self.get(FIRE_SCHEDULED).as_bool() == Some(true)
    }

    /// Returns when the last session was recorded. An older state only says when it last changed.
    pub(super) fn last_session(&self) -> Option<Timestamp> {
        if self.session_count() == 0 {
            return None;
        }
        self.time(LAST_SESSION)
            .or_else(|| self.time("last_updated"))
    }

    /// Returns the time up to which growth is counted. There is none before a session or a pass.
    pub(super) fn growth_counted_at(&self) -> Option<Timestamp> {
        let last_pass = self.time(&CycleStep::Deadwood.last_run_key());
        self.time(GROWTH_COUNTED_AT)
            .or_else(|| self.last_session().max(last_pass))
    }

    /// Stores the two times that an older state only implies, before a change `at` a later time
    /// would move them.
    pub(super) fn pin_times(&mut self, at: Timestamp) {
        if self.session_count() > 0 {
            self.advance_time(LAST_SESSION, self.last_session().unwrap_or(at));
        }
        if let Some(time) = self.growth_counted_at() {
            self.advance_time(GROWTH_COUNTED_AT, time);
        }
    }

    /// Records a session that finished `at` that time.
    pub(super) fn record_session(&mut self, kind: SessionKind, at: Timestamp) {
        // These two may be derived from the totals, so they are set before a total changes.
        let growth = u64::from(kind == SessionKind::Growth);
        self.set_growth(self.growth_since_deadwood().saturating_add(growth), at);
        self.set("session_count", self.session_count().saturating_add(1));

        if kind != SessionKind::Mixed {
            self.set(&kind.total_key(), self.sessions_of(kind).saturating_add(1));
        }

        let mut sessions = self.list("recent_sessions").to_vec();
        sessions.push(kind.name().into());
        self.set("recent_sessions", latest(&sessions));
        self.advance_time(LAST_SESSION, at);
    }

    /// Records a deadwood pass, and the paths that it proposes for removal. It clears nothing.
    pub(super) fn record_deadwood_pass(&mut self, proposed: &[String], at: Timestamp) {
        // The count may be derived from there having been no pass, so it is stored first.
        let counted_at = self.growth_counted_at().unwrap_or(at);
        self.set_growth(self.growth_since_deadwood(), counted_at);

        self.add_names(NameList::DeadwoodProposed, proposed);
        self.record_run(CycleStep::Deadwood, at);
    }

    /// Records a clearing that makes up for `growth`. What other branches have grown stays counted.
    pub(super) fn record_clearing(&mut self, growth: u64, was_scheduled: bool, at: Timestamp) {
        self.set_growth(self.growth_since_deadwood().saturating_sub(growth), at);
        if was_scheduled {
            self.set(FIRE_SCHEDULED, false);
        }
    }

    /// Raises the growth to `total`. Two branches may have counted the same commits.
    pub(super) fn record_growth(&mut self, total: u64, at: Timestamp) {
        // A later count has seen those commits too, or has followed a clearing.
        if self.growth_counted_at().is_none_or(|counted| counted <= at) {
            self.set_growth(self.growth_since_deadwood().max(total), at);
        }
    }

    fn set_growth(&mut self, growth: u64, at: Timestamp) {
        self.set(GROWTH, growth);
        self.advance_time(GROWTH_COUNTED_AT, at);
    }

    /// Returns how many percent of the latest sessions were of `kind`, rounded down.
    #[expect(
        clippy::cast_precision_loss,
        reason = "the result is a whole percentage"
    )]
    pub(super) fn recent_percent(&self, kind: SessionKind) -> f64 {
        let listed = latest(self.list("recent_sessions"));
        let listed_of_kind = listed.iter().filter(|name| *name == kind.name()).count() as f64;

        // Sessions that only the totals count fill up a short list, in the totals' proportions.
        let unlisted = self.session_count().saturating_sub(listed.len() as u64) as f64;
        let unlisted_of_kind = (self.sessions_of(kind) as f64 - listed_of_kind).max(0.0);
        let filled = unlisted.min((RECENT_SESSIONS - listed.len()) as f64);
        let filled_of_kind = unlisted_of_kind * filled / unlisted.max(1.0);

        let share = (listed_of_kind + filled_of_kind) / (listed.len() as f64 + filled).max(1.0);
        (share * 100.0 + ROUNDING_SLACK).floor()
    }
}

/// Returns those of `sessions` that count for the season.
fn latest<T>(sessions: &[T]) -> &[T] {
    &sessions[sessions.len().saturating_sub(RECENT_SESSIONS)..]
}
