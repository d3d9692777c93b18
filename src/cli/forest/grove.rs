//! Parses and runs `steward grove`.

use anyhow::Result;

use super::output_args::OutputArgs;
use super::revisions::scope_of;
use crate::engine::Verdict;
use crate::forest::records::{CycleStep, Event, RecordAccess, Records};
use crate::git::Repo;
use crate::output::grove;
use crate::output::json::grove::GroveJson;
use crate::reports::grove::GroveReport;

/// These are the arguments of `steward grove`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The change that B adds to A. By default: the whole repository, with unpushed work as the change
    #[arg(value_name = "A..B")]
    range: Option<String>,

    /// Record this run, with its verdict
    #[arg(long)]
    record: bool,

    #[command(flatten)]
    pub output: OutputArgs,
}

/// Reports whether the repository, or a change to it, is coherent.
pub fn run(args: &Args) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    let scope = scope_of(&mut repo, args.range.as_deref())?;
    let report = GroveReport::run(&repo, &scope)?;

    let changes = if args.record {
        let mut records = args.output.open(&repo, RecordAccess::Write)?;
        records.record(&Event::Run {
            step: CycleStep::Grove,
        })?;
        let text = format!("grove: {}", report.coherence);
        records.record(&Event::Note { text })?;
        args.output.save(&repo, records)?
    } else {
        args.output.no_changes()
    };

    let mut sheet = grove::sheet(&report);
    if report.prescription.is_none() && has_prescription_on_disk(&repo) {
        grove::add_unread_prescription_note(&mut sheet);
    }
    args.output.print(sheet, GroveJson::new(&report), &changes)
}

fn has_prescription_on_disk(repo: &Repo) -> bool {
    Records::open(repo, RecordAccess::Read)
        .is_ok_and(|records| records.state().prescription().is_some())
}
