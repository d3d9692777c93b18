//! Counts the sessions of work in the state, and works out the season from them.

use std::fmt;

use super::state::{CycleStep, ForestryState};
use crate::text::count;

/// After this many growth sessions, a deadwood pass is due.
const FIRE_AFTER_GROWTH_SESSIONS: u64 = 15;
/// The season follows this many of the latest sessions.
const RECENT_SESSIONS: usize = 10;

const GROWTH_SEASON_PERCENT: f64 = 70.0;
const MAINTENANCE_SEASON_PERCENT: f64 = 60.0;
/// This keeps a share that is computed as 69.999…% from being rounded down to 69%.
const ROUNDING_SLACK: f64 = 1e-9;

/// `SessionKind` says what a session of work was mostly spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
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

/// `Season` is the kind of work that a repository has had lately, or needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Season {
    /// A deadwood pass is due before anything new is added.
    Fire,
    /// Most of the latest sessions added something.
    Growth,
    /// Most of the latest sessions were upkeep.
    Maintenance,
    /// Neither kind of session prevails.
    Balanced,
}

impl Season {
    /// Returns the word that reports and the state use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fire => "fire",
            Self::Growth => "growth",
            Self::Maintenance => "maintenance",
            Self::Balanced => "balanced",
        }
    }
}

/// `CurrentSeason` holds the season that it is, and why. It displays as "fire season, as a fire is
/// scheduled".
#[derive(Debug)]
pub struct CurrentSeason {
    /// The season follows from the recorded sessions.
    pub season: Season,
    /// The reason is worded to follow "as".
    pub reason: String,
}

impl CurrentSeason {
    fn new(season: Season, reason: impl Into<String>) -> Self {
        Self {
            season,
            reason: reason.into(),
        }
    }

    /// Returns the name of the season.
    pub fn name(&self) -> &'static str {
        self.season.name()
    }
}

impl fmt::Display for CurrentSeason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} season, as {}", self.name(), self.reason)
    }
}

impl ForestryState {
    /// Works out the season from the sessions. The stored `current_season` is only for readers.
    pub fn current_season(&self) -> CurrentSeason {
        let since = self.growth_since_deadwood();
        if since >= FIRE_AFTER_GROWTH_SESSIONS {
            let reason =
                format!("{since} growth sessions have passed since the last deadwood pass");
            return CurrentSeason::new(Season::Fire, reason);
        }
        if self.get("fire_scheduled").as_bool() == Some(true) {
            return CurrentSeason::new(Season::Fire, "a fire is scheduled");
        }

        let sessions = usize::try_from(self.session_count()).unwrap_or(usize::MAX);
        if sessions == 0 {
            return CurrentSeason::new(Season::Balanced, "no session is recorded");
        }

        let growth = self.recent_percent(SessionKind::Growth);
        let maintenance = self.recent_percent(SessionKind::Maintenance);
        let season = if growth >= GROWTH_SEASON_PERCENT {
            Season::Growth
        } else if maintenance >= MAINTENANCE_SEASON_PERCENT {
            Season::Maintenance
        } else {
            Season::Balanced
        };

        let latest = count(sessions.min(RECENT_SESSIONS), "session");
        let reason =
            format!("growth was {growth}% of the last {latest}, and maintenance {maintenance}%");
        CurrentSeason::new(season, reason)
    }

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

    /// Returns the number of growth sessions since the last deadwood pass.
    pub fn growth_since_deadwood(&self) -> u64 {
        if let Some(recorded) = self.get("growth_since_deadwood").as_u64() {
            return recorded;
        }

        // A state without that key has only the total, which is right until the first pass.
        if self.last_run(CycleStep::Deadwood).is_null() {
            self.sessions_of(SessionKind::Growth)
        } else {
            0
        }
    }

    /// Records a finished session.
    pub fn record_session(&mut self, kind: SessionKind) {
        // These two may be derived from the totals, so they are set before a total changes.
        let growth = u64::from(kind == SessionKind::Growth);
        self.set(
            "growth_since_deadwood",
            self.growth_since_deadwood().saturating_add(growth),
        );
        self.set("session_count", self.session_count().saturating_add(1));

        if kind != SessionKind::Mixed {
            self.set(&kind.total_key(), self.sessions_of(kind).saturating_add(1));
        }

        let mut sessions = self.list("recent_sessions").to_vec();
        sessions.push(kind.name().into());
        self.set("recent_sessions", latest(&sessions));
        self.store_season();
    }

    /// Records a deadwood pass, which ends a fire season.
    pub fn record_deadwood_pass(&mut self) {
        self.record_run(CycleStep::Deadwood);
        self.set("growth_since_deadwood", 0);
        self.set("fire_scheduled", false);
        self.store_season();
    }

    fn store_season(&mut self) {
        self.set("current_season", self.current_season().name());
    }

    /// Returns how many percent of the latest sessions were of `kind`, rounded down.
    #[expect(
        clippy::cast_precision_loss,
        reason = "the result is a whole percentage"
    )]
    fn recent_percent(&self, kind: SessionKind) -> f64 {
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::SessionKind::{Fire, Growth, Maintenance, Mixed};
    use super::*;

    /// Records `times` sessions of `kind`, and returns the season after them.
    fn record(state: &mut ForestryState, kind: SessionKind, times: usize) -> Season {
        for _ in 0..times {
            state.record_session(kind);
        }
        state.current_season().season
    }

    #[test]
    fn a_season_is_a_share_of_the_last_ten_sessions_or_of_all() {
        let mut state = ForestryState::default();
        let steps = [
            (Growth, 0, Season::Balanced, "none"),
            (Growth, 2, Season::Growth, "2 of 2"),
            (Mixed, 1, Season::Balanced, "2 of 3"),
            (Fire, 2, Season::Balanced, "2 of 5"),
            (Growth, 4, Season::Balanced, "6 of 9"),
            (Growth, 1, Season::Growth, "7 of 10"),
            (Maintenance, 1, Season::Balanced, "6 of the last 10"),
            (Maintenance, 4, Season::Balanced, "5 of the last 10"),
            (Maintenance, 1, Season::Maintenance, "6 of the last 10"),
        ];

        for (kind, times, season, share) in steps {
            assert_eq!(record(&mut state, kind, times), season, "{share}");
        }

        let totals = [Growth, Maintenance, Fire].map(|kind| state.sessions_of(kind));
        assert_eq!(totals, [7, 6, 2]);
        assert_eq!(state.get("session_count"), 16);
        assert_eq!(state.list("recent_sessions").len(), 10);
        assert_eq!(state.get("current_season"), "maintenance");
    }

    #[test]
    fn fire_comes_first_and_only_a_pass_ends_it() {
        let mut state = ForestryState::default();

        assert_eq!(record(&mut state, Growth, 14), Season::Growth);
        assert_eq!(record(&mut state, Growth, 1), Season::Fire);
        assert_eq!(record(&mut state, Maintenance, 6), Season::Fire);
        assert_eq!(record(&mut state, Fire, 1), Season::Fire);

        state.record_deadwood_pass();

        assert_eq!(state.current_season().season, Season::Maintenance);
        assert_eq!(state.growth_since_deadwood(), 0);
    }

    #[test]
    fn a_state_with_totals_alone_has_a_season() {
        let cases = [
            (json!({}), Season::Balanced),
            (
                json!({
                    "session_count": 6, "growth_sessions": 3, "maintenance_sessions": 3,
                    "current_season": "growth",
                }),
                Season::Balanced,
            ),
            (
                json!({ "session_count": 5, "maintenance_sessions": 3 }),
                Season::Maintenance,
            ),
            (
                json!({ "session_count": 20, "growth_sessions": 15 }),
                Season::Fire,
            ),
            (
                json!({
                    "session_count": 20, "growth_sessions": 15,
                    "last_deadwood_run": "2026-03-01T09:00:00Z",
                }),
                Season::Growth,
            ),
            (json!({ "fire_scheduled": true }), Season::Fire),
        ];
        for (fields, season) in cases {
            let mut state = ForestryState::parse(&fields.to_string()).unwrap();
            assert_eq!(state.current_season().season, season, "{fields}");

            state.record_session(Mixed);
            let count_before = fields["session_count"].as_u64().unwrap_or(0);
            assert_eq!(state.get("session_count"), count_before + 1);
        }
    }

    #[test]
    fn a_missing_session_count_is_the_sum_of_the_totals() {
        let mut state =
            ForestryState::parse(r#"{"growth_sessions": 3, "maintenance_sessions": 3}"#).unwrap();

        assert_eq!(record(&mut state, Growth, 1), Season::Balanced);
        assert_eq!(state.get("session_count"), 7);
    }
}
