//! `steward forest mycelium`.

use anyhow::Result;
use serde_json::json;

use super::{OutputArgs, storable};
use crate::engine::Verdict;
use crate::forest::records::{Season, Session};
use crate::git::Repo;
use crate::output::sheet::Sheet;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Record a finished session of work
    Record {
        /// What the session was mostly spent on
        #[arg(value_name = "TYPE", value_enum, ignore_case = true)]
        session: Session,

        /// A line for the state's notes
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
}

pub fn run(repo: &Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let mut records = output.open(repo, args.command.is_some())?;
    if let Some(Command::Record { session, note }) = &args.command {
        records.state.record(*session);
        note.iter()
            .map(|note| storable(note))
            .filter(|note| !note.is_empty())
            .for_each(|note| records.state.note(&note));
    }
    let state = &records.state;
    let (season, why) = state.season();
    let all = state.sessions();
    let [growth, maintenance, fire] =
        ["growth_sessions", "maintenance_sessions", "fire_sessions"].map(|key| state.number(key));
    let runs = ["canopy", "deadwood", "coppice", "grove"].map(|step| {
        (
            step.to_owned(),
            state.get(&format!("last_{step}_run")).clone(),
        )
    });
    let mut sheet = Sheet::new(format!("Mycelium: {} season, as {why}", season.name()));
    sheet.section(
        "Sessions",
        [
            format!("{all} in all: {growth} growth, {maintenance} maintenance, {fire} fire"),
            format!(
                "{} growth since the last deadwood pass",
                state.growth_since_deadwood()
            ),
        ],
    );
    sheet.section(
        "Last runs",
        runs.iter()
            .map(|(step, when)| format!("{step}: {}", when.as_str().unwrap_or("never"))),
    );
    sheet.section("Suspects", state.suspects());
    sheet.section(
        "Latest notes",
        state.notes().into_iter().rev().take(3).map(str::to_owned),
    );
    let fire = (season == Season::Fire)
        .then(|| "make a deadwood pass: `steward deadwood --record`".to_owned());
    let approval = state.prescription().filter(|_| args.command.is_some());
    let approval = approval.map(|one| {
        format!(
            "if \"{}\" is done, run `steward forest prescribe --clear`",
            one.what
        )
    });
    sheet.section("Next", fire.into_iter().chain(approval));
    let fields = json!({
        "season": season.name(), "why": why, "sessions": all, "growth_since_deadwood": state.growth_since_deadwood(),
        "last_runs": serde_json::Map::from_iter(runs), "suspects": state.suspects(), "notes": state.notes(),
    });
    output.finish(repo, Some(records), sheet, fields)
}
