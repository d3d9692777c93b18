//! Parses and runs `steward forest mycelium`.

use anyhow::Result;

use super::output_args::OutputArgs;
use crate::engine::Verdict;
use crate::forest::records::{Event, RecordAccess, SessionKind};
use crate::git::Repo;
use crate::output::forest::mycelium::sheet;
use crate::output::json::forest::MyceliumJson;

/// These are the arguments of `steward forest mycelium`.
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
        session: SessionKind,

        /// A line for the state's notes
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    /// Fold the pending records into the state and the archive, and keep those on this branch
    Fold,
}

/// Records a session or folds the pending records, if it is asked to, and shows the state.
pub fn run(repo: &Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let mut records = output.open(repo, RecordAccess::write_if(args.command.is_some()))?;

    let mut maybe_done = None;
    match &args.command {
        Some(Command::Record { session, note }) => {
            records.record(&Event::Session { kind: *session })?;
            if let Some(text) = note.clone() {
                records.record(&Event::Note { text })?;
            }
            maybe_done = records.state().prescription();
        }
        Some(Command::Fold) => records.request_fold(),
        None => {}
    }

    let state = records.state().clone();
    let season = records.season()?;
    let changes = output.save(repo, records)?;
    output.print(
        sheet(&state, &season, maybe_done.as_ref()),
        MyceliumJson::new(&state, &season),
        &changes,
    )
}
