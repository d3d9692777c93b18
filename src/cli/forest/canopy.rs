//! Parses and runs `steward forest canopy`.

use anyhow::Result;

use super::output_args::OutputArgs;
use super::revisions::{scope_of, tip_of};
use crate::analysis::Analysis;
use crate::config::GitHook;
use crate::engine::Verdict;
use crate::forest::canopy::{Canopy, CloneSetup};
use crate::forest::records::{CycleStep, Event, RecordAccess};
use crate::git::Repo;
use crate::output::forest::canopy::sheet;
use crate::output::json::forest::CanopyJson;
use crate::setup;

/// These are the arguments of `steward forest canopy`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Record this run
    #[arg(long)]
    record: bool,
}

/// Sums up the repository on one page.
pub fn run(repo: &mut Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let scope = scope_of(repo, None)?;
    let analysis = Analysis::new(repo);
    let tip = tip_of(&analysis, &scope)?;
    let setup = CloneSetup {
        has_pre_push_hook: setup::is_live(repo, GitHook::PrePush),
        is_trusted: setup::is_installed(repo),
    };
    let canopy = Canopy::measure(&analysis, &scope, &tip, setup)?;

    // The records are locked only now, because the health commands may take long.
    let mut records = output.open(repo, RecordAccess::write_if(args.record))?;
    if args.record {
        records.record(&Event::Run {
            step: CycleStep::Canopy,
        })?;
    }

    let season = records.season()?;
    let sheet = sheet(&canopy, records.state(), &season);
    let json = CanopyJson::new(&canopy, records.state(), &season);
    output.print(sheet, json, &output.save(repo, records)?)
}
