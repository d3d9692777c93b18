//! Renders the season and the state.

use crate::forest::records::{
    CurrentSeason, CycleStep, ForestryState, HOW_TO_END_A_FIRE, Prescription, Season, SeasonSource,
    SessionKind,
};
use crate::output::sheet::Sheet;

const MAX_NOTES: usize = 3;

/// Returns the report of `steward forest mycelium`.
///
/// `maybe_done` is the prescription that a session which has just ended may have finished.
pub fn sheet(
    state: &ForestryState,
    current: &CurrentSeason,
    maybe_done: Option<&Prescription>,
) -> Sheet {
    let mut sheet = Sheet::new(format!("Mycelium: {current}"));

    sheet.section("Sessions", session_lines(state, current));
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

/// Adds to the report of a deadwood pass that the fire season goes on, if it does.
pub fn add_lasting_fire(sheet: &mut Sheet, current: &CurrentSeason) {
    if current.season == Season::Fire {
        let next = "to end it, archive something with `--archive`, or remove it and commit that";
        sheet.section("Season", [format!("it is still {current}; {next}")]);
    }
}

fn session_lines(state: &ForestryState, current: &CurrentSeason) -> Vec<String> {
    let all = state.session_count();
    let growth = state.sessions_of(SessionKind::Growth);
    let maintenance = state.sessions_of(SessionKind::Maintenance);
    let fire = state.sessions_of(SessionKind::Fire);

    let source = match current.source {
        SeasonSource::Sessions => "the season follows these, which were recorded by hand",
        SeasonSource::Commits if all == 0 => "the season follows the commits, as none is recorded",
        SeasonSource::Commits => "the season follows the commits, as these are out of date",
    };
    let mut lines = vec![
        format!("{all} in all: {growth} growth, {maintenance} maintenance, {fire} fire"),
        source.to_owned(),
    ];
    if current.growth() > 0 {
        lines.push(format!(
            "growth sessions or commits with nothing cleared: {}",
            current.growth()
        ));
    }
    lines
}

fn last_run_line(state: &ForestryState, step: CycleStep) -> String {
    let time = state.last_run(step).as_str().unwrap_or("never");
    format!("{}: {time}", step.name())
}

fn next_steps(season: Season, maybe_done: Option<&Prescription>) -> Vec<String> {
    let mut steps = Vec::new();
    if season == Season::Fire {
        steps.push(HOW_TO_END_A_FIRE.to_owned());
    }
    if let Some(Prescription { what, .. }) = maybe_done {
        steps.push(format!(
            "if \"{what}\" is done, run `steward forest prescribe --clear`"
        ));
    }
    steps
}
