//! Parses and runs `steward forest coppice`.

use anyhow::Result;

use super::output_args::OutputArgs;
use crate::analysis::Analysis;
use crate::checks;
use crate::config::{Policy, Strictness};
use crate::engine::Verdict;
use crate::forest::coppice::{CoppiceReview, record_decisions};
use crate::forest::records::{RecordAccess, Review};
use crate::git::Repo;
use crate::output::forest::coppice::sheet;
use crate::output::json::forest::CoppiceJson;

/// These are the arguments of `steward forest coppice`.
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("recording").args(["promote", "retire", "record"]).multiple(true)))]
pub struct Args {
    /// Take this suspect out of the archive and the state, as it is in use again
    #[arg(long, value_name = "PATH")]
    promote: Vec<String>,

    /// Mark this suspect as retired. Its files stay, for you to remove
    #[arg(long, value_name = "PATH")]
    retire: Vec<String>,

    /// Why, for the archive
    #[arg(long, value_name = "TEXT", requires = "recording")]
    reason: Option<String>,

    /// Record this review, even if nothing is promoted or retired
    #[arg(long)]
    record: bool,
}

/// Promotes and retires the named suspects, and reviews the others.
pub fn run(repo: &mut Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let tree_id = repo.working_tree()?;
    let policy = Policy::on_disk(repo, checks::catalog(), Strictness::Lenient)?;
    let extended = &policy.config.forest.extended;
    let references = Analysis::new(repo).references(tree_id)?;

    let is_recording = args.record || !args.promote.is_empty() || !args.retire.is_empty();
    let mut records = output.open(repo, RecordAccess::write_if(is_recording))?;
    records.require_archive()?;

    let decisions = Review {
        promote: args.promote.clone(),
        retire: args.retire.clone(),
        reason: args.reason.clone(),
    };
    if is_recording {
        record_decisions(&decisions, &mut records)?;
    }

    let root = repo.require_root()?;
    let review = CoppiceReview::new(
        root,
        &references,
        extended,
        records.state(),
        records.archive(),
    );
    let changes = output.save(repo, records)?;
    output.print(
        sheet(&review, &decisions),
        CoppiceJson::new(&review),
        &changes,
    )
}
