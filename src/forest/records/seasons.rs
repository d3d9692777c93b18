//! Works out the season from the latest commits, or from the sessions that were recorded by hand.

use std::fmt;

use super::commit_work::CommitWork;
use super::event::Event;
use super::sessions::{RECENT_SESSIONS, SessionKind};
use super::state::ForestryState;
use crate::text::count;

/// After this many sessions or commits of growth, it is time to clear something.
const FIRE_AFTER_GROWTH: u64 = 15;
/// Fewer commits than this say nothing of a season.
const MIN_COMMITS: usize = 5;

const GROWTH_SEASON_PERCENT: f64 = 70.0;
const MAINTENANCE_SEASON_PERCENT: f64 = 60.0;

/// This says what ends a fire season.
pub const HOW_TO_END_A_FIRE: &str =
    "run `steward deadwood --record`, and remove or archive something that it finds";

/// `Season` is the kind of work that a repository has had lately, or needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Season {
    /// Something should be cleared before anything new is added.
    Fire,
    /// Most of the latest work added something.
    Growth,
    /// Most of the latest work was upkeep.
    Maintenance,
    /// Neither kind of work prevails.
    Balanced,
}

impl Season {
    fn of_shares(growth_percent: f64, maintenance_percent: f64) -> Self {
        if growth_percent >= GROWTH_SEASON_PERCENT {
            Self::Growth
        } else if maintenance_percent >= MAINTENANCE_SEASON_PERCENT {
            Self::Maintenance
        } else {
            Self::Balanced
        }
    }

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

/// `SeasonSource` says what the season follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeasonSource {
    /// No session was recorded by hand, or the last one is out of date.
    Commits,
    /// A session was recorded by hand within the last few commits.
    Sessions,
}

impl SeasonSource {
    fn of(state: &ForestryState, commits: &[CommitWork]) -> Self {
        if state.session_count() == 0 {
            return Self::Commits;
        }
        let Some(last_session) = state.last_session() else {
            return Self::Sessions;
        };

        let later = commits
            .iter()
            .filter(|commit| commit.authored > last_session.as_second());
        if later.count() >= RECENT_SESSIONS {
            Self::Commits
        } else {
            Self::Sessions
        }
    }

    /// Returns the word that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Commits => "commits",
            Self::Sessions => "sessions",
        }
    }
}

/// `Fuel` holds what calls for a fire, once the commits are added to what the state says.
#[derive(Debug)]
struct Fuel {
    /// This counts the growth since something was last cleared.
    growth: u64,
    is_scheduled: bool,
    /// This says whether a commit has cleared something since the state counted its growth.
    is_cleared_by_commit: bool,
}

impl Fuel {
    fn measure(state: &ForestryState, commits: &[CommitWork], source: SeasonSource) -> Self {
        let mut fuel = Self {
            growth: state.growth_since_deadwood(),
            is_scheduled: state.is_fire_scheduled(),
            is_cleared_by_commit: false,
        };
        if commits.iter().any(|commit| commit.ends_scheduled_fire) {
            fuel.is_scheduled = false;
        }

        // A repository that has never recorded a session or a pass has not asked for fires.
        let Some(counted_at) = state.growth_counted_at() else {
            return fuel;
        };
        for commit in commits.iter().rev() {
            let is_uncounted =
                source == SeasonSource::Commits && commit.authored > counted_at.as_second();

            if commit.clears && commit.authored >= counted_at.as_second() {
                fuel.growth = 0;
                fuel.is_cleared_by_commit = true;
            } else if is_uncounted && commit.kind == SessionKind::Growth {
                fuel.growth = fuel.growth.saturating_add(1);
            }
        }
        fuel
    }

    /// Returns why it is a fire season, if it is.
    fn fire_reason(&self) -> Option<String> {
        let growth = self.growth;
        if growth >= FIRE_AFTER_GROWTH {
            return Some(format!(
                "{growth} growth sessions or commits have passed with nothing cleared"
            ));
        }
        self.is_scheduled.then(|| "a fire is scheduled".to_owned())
    }
}

/// `CurrentSeason` holds the season that it is, and why. It displays as "fire season, as a fire is
/// scheduled".
#[derive(Debug)]
pub struct CurrentSeason {
    /// This is the season.
    pub season: Season,
    /// This is what the season follows.
    pub source: SeasonSource,
    /// The reason is worded to follow "as".
    pub reason: String,
    fuel: Fuel,
}

impl CurrentSeason {
    /// Works out the season. `commits` has the latest first.
    pub(super) fn new(state: &ForestryState, commits: &[CommitWork]) -> Self {
        let source = SeasonSource::of(state, commits);
        let fuel = Fuel::measure(state, commits, source);

        let (season, reason) = match (fuel.fire_reason(), source) {
            (Some(reason), _) => (Season::Fire, reason),
            (None, SeasonSource::Sessions) => from_sessions(state),
            (None, SeasonSource::Commits) => from_commits(commits),
        };
        Self {
            season,
            source,
            reason,
            fuel,
        }
    }

    /// Returns the name of the season.
    pub fn name(&self) -> &'static str {
        self.season.name()
    }

    /// Returns the number of growth sessions and commits since something was last cleared.
    pub fn growth(&self) -> u64 {
        self.fuel.growth
    }

    /// Returns the events that put into `state` what only the commits have shown so far.
    pub(super) fn events_from_commits(&self, state: &ForestryState) -> Vec<Event> {
        let mut events = Vec::new();

        let mut counted = state.growth_since_deadwood();
        let was_scheduled = state.is_fire_scheduled() && !self.fuel.is_scheduled;
        if was_scheduled || (self.fuel.is_cleared_by_commit && counted > 0) {
            events.push(Event::Cleared {
                growth: counted,
                was_scheduled,
            });
            counted = 0;
        }

        if self.fuel.growth > counted {
            events.push(Event::Grew {
                total: self.fuel.growth,
            });
        }
        events
    }
}

impl fmt::Display for CurrentSeason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} season, as {}", self.name(), self.reason)
    }
}

fn from_sessions(state: &ForestryState) -> (Season, String) {
    let sessions = usize::try_from(state.session_count()).unwrap_or(usize::MAX);
    from_shares(
        state.recent_percent(SessionKind::Growth),
        state.recent_percent(SessionKind::Maintenance),
        &count(sessions.min(RECENT_SESSIONS), "recorded session"),
    )
}

fn from_commits(commits: &[CommitWork]) -> (Season, String) {
    if commits.len() < MIN_COMMITS {
        let reason = "there are too few commits to tell, and no session is recorded";
        return (Season::Balanced, reason.to_owned());
    }

    let latest = &commits[..commits.len().min(RECENT_SESSIONS)];
    let percent = |kind| {
        let of_kind = latest.iter().filter(|commit| commit.kind == kind).count();
        f64::from(u8::try_from(of_kind * 100 / latest.len()).expect("a share is at most 100%"))
    };
    from_shares(
        percent(SessionKind::Growth),
        percent(SessionKind::Maintenance),
        &count(latest.len(), "commit"),
    )
}

fn from_shares(growth: f64, maintenance: f64, latest: &str) -> (Season, String) {
    let reason =
        format!("growth was {growth}% of the last {latest}, and maintenance {maintenance}%");
    (Season::of_shares(growth, maintenance), reason)
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use serde_json::json;

    use super::*;
    use SessionKind::{Fire, Growth, Maintenance, Mixed};

    fn season_of(state: &ForestryState) -> Season {
        CurrentSeason::new(state, &[]).season
    }

    /// Returns commits that were made in 2001, with the latest first.
    fn commits(runs: &[(SessionKind, usize)]) -> Vec<CommitWork> {
        let kinds = runs.iter().flat_map(|&(kind, times)| vec![kind; times]);
        let commits = kinds.map(|kind| CommitWork {
            kind,
            authored: 1_000_000_000,
            clears: kind == Fire,
            ends_scheduled_fire: false,
        });
        commits.collect()
    }

    #[test]
    fn commits_decide_unless_the_sessions_are_current() {
        let session_in = |year| json!({"maintenance_sessions": 1, "last_updated": year});
        let cases = [
            (json!({}), vec![(Growth, 4)], Season::Balanced),
            (json!({}), vec![(Growth, 5)], Season::Growth),
            (json!({}), vec![(Growth, 99)], Season::Growth),
            (
                json!({}),
                vec![(Maintenance, 6), (Growth, 20)],
                Season::Maintenance,
            ),
            (
                session_in("2002-01-01"),
                vec![(Growth, 20)],
                Season::Maintenance,
            ),
            (
                session_in("2000-01-01"),
                vec![(Growth, 9)],
                Season::Maintenance,
            ),
            (session_in("2000-01-01"), vec![(Growth, 10)], Season::Growth),
            (session_in("2000-01-01"), vec![(Growth, 15)], Season::Fire),
            (
                session_in("2000-01-01"),
                vec![(Growth, 14), (Fire, 1), (Growth, 20)],
                Season::Growth,
            ),
        ];
        for (fields, runs, season) in cases {
            let state = ForestryState::parse(&fields.to_string()).unwrap();

            let current = CurrentSeason::new(&state, &commits(&runs));

            assert_eq!(current.season, season, "{fields} {runs:?}");
        }
    }

    /// Records `times` sessions of `kind`, and returns the season after them.
    fn record(state: &mut ForestryState, kind: SessionKind, times: usize) -> Season {
        for _ in 0..times {
            state.record_session(kind, Timestamp::UNIX_EPOCH);
        }
        season_of(state)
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
    }

    #[test]
    fn fire_comes_first_and_only_a_clearing_ends_it() {
        let mut state = ForestryState::default();

        assert_eq!(record(&mut state, Growth, 14), Season::Growth);
        assert_eq!(record(&mut state, Growth, 1), Season::Fire);
        assert_eq!(record(&mut state, Maintenance, 6), Season::Fire);
        assert_eq!(record(&mut state, Fire, 1), Season::Fire);

        state.record_deadwood_pass(&[], Timestamp::UNIX_EPOCH);
        assert_eq!(season_of(&state), Season::Fire);

        state.record_clearing(15, false, Timestamp::UNIX_EPOCH);

        assert_eq!(season_of(&state), Season::Maintenance);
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
            assert_eq!(season_of(&state), season, "{fields}");

            state.record_session(Mixed, Timestamp::UNIX_EPOCH);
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
