//! Parses and runs `steward deadwood`.

use std::slice;

use anyhow::Result;

use super::output_args::OutputArgs;
use super::revisions::{scope_of, tip_of};
use crate::analysis::Analysis;
use crate::engine::Verdict;
use crate::forest::deadwood::{ArchiveRequest, DeadwoodScan};
use crate::forest::records::{RecordAccess, Records};
use crate::git::Repo;
use crate::output::deadwood;
use crate::output::forest::mycelium;
use crate::output::json::deadwood::DeadwoodJson;
use crate::scope::ScopeKind;

/// These are the arguments of `steward deadwood`.
#[derive(clap::Args)]
pub struct Args {
    /// A revision in place of the working tree, or a range, for what it orphaned
    #[arg(value_name = "REV | A..B")]
    revision: Option<String>,

    /// Explain one file's class, with each step by which it is reached
    #[arg(long, value_name = "PATH", conflicts_with_all = ["record", "archive"])]
    why: Option<String>,

    /// Record this pass. If it finds nothing to clear, that ends a fire season
    #[arg(long)]
    record: bool,

    /// Add the suspects to docs/SUSPECT_ARCHIVE.md, and record the pass
    #[arg(long)]
    archive: bool,

    /// Archive this file or folder, whatever its class, and no other. That alone records no pass
    #[arg(long, value_name = "PATH", requires = "archive")]
    path: Vec<String>,

    /// What would bring it back: "referenced again", "PATH exists", "in three months", or prose
    #[arg(long, value_name = "CONDITION", requires = "archive")]
    revive_if: Vec<String>,

    #[command(flatten)]
    pub output: OutputArgs,
}

/// Reports the files that nothing uses, and records or archives them on request.
pub fn run(args: &Args) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    let scope = scope_of(&mut repo, args.revision.as_deref())?;
    let analysis = Analysis::new(&repo);
    let tip = tip_of(&analysis, &scope)?;

    let scan = if scope.kind == ScopeKind::Range && args.why.is_none() {
        DeadwoodScan::of_change(&analysis, &tip)?
    } else {
        DeadwoodScan::of_tree(&analysis, &tip)?
    };

    if let Some(typed) = &args.why {
        let (component, steps) = scan.explain(typed)?;
        let json = DeadwoodJson::new(slice::from_ref(component));
        let sheet = deadwood::explanation(component, steps);
        return args.output.print(sheet, json, &args.output.no_changes());
    }

    let mut sheet = deadwood::sheet(&scan.components);
    let is_shallow = repo.shallow_boundary().next().is_some();
    deadwood::add_unread(&mut sheet, &scan.unread(), is_shallow);
    if !args.archive {
        deadwood::add_next_step(&mut sheet, &scan.components);
    }

    let mut changes = args.output.no_changes();
    if args.record || args.archive {
        let mut records = args.output.open(&repo, RecordAccess::Write)?;
        update_records(&mut records, args, &scan, scope.kind)?;
        mycelium::add_lasting_fire(&mut sheet, &records.season()?);
        changes = args.output.save(&repo, records)?;
    }
    args.output
        .print(sheet, DeadwoodJson::new(&scan.components), &changes)
}

fn update_records(
    records: &mut Records<'_>,
    args: &Args,
    scan: &DeadwoodScan<'_>,
    scope: ScopeKind,
) -> Result<()> {
    if args.archive {
        let request = ArchiveRequest {
            paths: &args.path,
            conditions: &args.revive_if,
        };
        scan.archive(&request, records)?;
    }

    // Archiving a few named paths is no pass over the repository.
    if !args.record && !args.path.is_empty() {
        return Ok(());
    }
    scan.record_pass(records)?;

    // With nothing to clear, a fire season could never end. A range shows too little to tell.
    if scope != ScopeKind::Range && !scan.has_anything_to_clear(records) {
        records.record_clearing()?;
    }
    Ok(())
}
