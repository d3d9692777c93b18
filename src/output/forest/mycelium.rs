//! Renders the season and the state.

use crate::forest::records::{CycleStep, ForestryState, Prescription, Season, SessionKind};
use crate::output::sheet::Sheet;

const MAX_NOTES: usize = 3;

/// Returns the report of `steward forest mycelium`.
///
/// `maybe_done` is the prescription that a session which has just ended may have finished.
pub fn sheet(state: &ForestryState, maybe_done: Option<&Prescription>) -> Sheet {
    let current = state.current_season();
    let mut sheet = Sheet::new(format!("Mycelium: {current}"));

    sheet.section("Sessions", session_lines(state));
    sheet.section(
        "Last runs",
        CycleStep::ALL.map(|step| last_run_line(state, step)),
    );
    sheet.section("Suspects", state.suspects());
    sheet.section(
        "Latest notes",
        state.notes().into_iter().rev().take(MAX_NOTES),
    );
    sheet.section("Next", next_steps(current.season, maybe_done));
    sheet
}

fn session_lines(state: &ForestryState) -> [String; 2] {
    let all = state.session_count();
    let growth = state.sessions_of(SessionKind::Growth);
    let maintenance = state.sessions_of(SessionKind::Maintenance);
    let fire = state.sessions_of(SessionKind::Fire);
    let since = state.growth_since_deadwood();

    [
        format!("{all} in all: {growth} growth, {maintenance} maintenance, {fire} fire"),
        format!("{since} growth since the last deadwood pass"),
    ]
}

fn last_run_line(state: &ForestryState, step: CycleStep) -> String {
    let time = state.last_run(step).as_str().unwrap_or("never");
    format!("{}: {time}", step.name())
}

fn next_steps(season: Season, maybe_done: Option<&Prescription>) -> Vec<String> {
    let mut steps = Vec::new();
    if season == Season::Fire {
        steps.push("make a deadwood pass: `steward deadwood --record`".to_owned());
    }
    if let Some(Prescription { what, .. }) = maybe_done {
        steps.push(format!(
            "if \"{what}\" is done, run `steward forest prescribe --clear`"
        ));
    }
    steps
}
