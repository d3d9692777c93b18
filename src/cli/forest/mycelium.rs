//! Parses and runs `steward forest mycelium`.

use anyhow::Result;

use super::output_args::OutputArgs;
use crate::engine::Verdict;
use crate::forest::records::{RecordAccess, SessionKind};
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
}

/// Records a session if one is given, and shows the state.
pub fn run(repo: &Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let mut records = output.open(repo, RecordAccess::write_if(args.command.is_some()))?;

    let mut maybe_done = None;
    if let Some(Command::Record { session, note }) = &args.command {
        records.state.record_session(*session);
        if let Some(note) = note {
            records.state.add_note(note);
        }
        maybe_done = records.state.prescription();
    }

    let state = records.state.clone();
    let changes = output.save(repo, records)?;
    output.print(
        sheet(&state, maybe_done.as_ref()),
        MyceliumJson::new(&state),
        &changes,
    )
}
