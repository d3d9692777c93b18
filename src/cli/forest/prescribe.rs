//! Parses and runs `steward forest prescribe`.

use anyhow::Result;

use super::output_args::OutputArgs;
use crate::engine::Verdict;
use crate::forest::records::{Event, Prescription, RecordAccess};
use crate::git::Repo;
use crate::output::forest::prescribe::sheet;
use crate::output::json::forest::PrescribeJson;

/// These are the arguments of `steward forest prescribe`.
#[derive(clap::Args)]
pub struct Args {
    /// The intention, in a sentence
    #[arg(value_name = "TEXT", requires = "done_when")]
    what: Option<String>,

    /// How anyone could tell that it is finished
    #[arg(long, value_name = "TEXT", requires = "what")]
    done_when: Option<String>,

    /// What is left for another day. `grove` holds the change to any path or glob in it
    #[arg(long, value_name = "TEXT", requires = "what")]
    not_today: Vec<String>,

    /// A file or glob, from the repository's root, that the work should keep to
    #[arg(long, value_name = "GLOB", requires = "what")]
    file: Vec<String>,

    /// Drop the recorded prescription
    #[arg(long, conflicts_with = "what")]
    clear: bool,
}

/// Records, clears or shows the prescription.
pub fn run(repo: &Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let access = RecordAccess::write_if(args.what.is_some() || args.clear);
    let mut records = output.open(repo, access)?;

    let in_force = records.state().prescription().map(|it| it.what);
    if let (Some(what), Some(done_when)) = (&args.what, &args.done_when) {
        let prescription = Prescription::new(what, done_when, &args.not_today, &args.file)?;
        records.record(&Event::Prescribe {
            prescription,
            replaces: in_force,
        })?;
    } else if args.clear
        && let Some(what) = in_force
    {
        records.record(&Event::ClearPrescription { what })?;
    }

    let prescription = records.state().prescription();
    let changes = output.save(repo, records)?;
    output.print(
        sheet(prescription.as_ref()),
        PrescribeJson { prescription },
        &changes,
    )
}
