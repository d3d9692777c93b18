//! This module is the `steward fix` command.

use anyhow::Result;

use super::print::{self, OutputFormat, WriteArgs};
use crate::engine::Verdict;
use crate::fix::{self, FixReport, FixRequest};
use crate::git::Repo;

/// These are the arguments of `steward fix`.
#[derive(clap::Args)]
pub struct Args {
    /// Give the unpushed commit REV the subject TEXT, and keep its body. Repeat it for more commits
    #[arg(long, num_args = 2, value_names = ["REV", "TEXT"], allow_hyphen_values = true)]
    subject: Vec<String>,

    /// Repair this local branch, and not the one that is checked out
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,

    /// Put the refs back where they were before the last fix
    #[arg(long, conflicts_with_all = ["subject", "branch"])]
    undo: bool,

    #[command(flatten)]
    pub write: WriteArgs,
}

/// Runs `steward fix`.
pub fn run(args: &Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let is_dry_run = args.write.dry_run;

    let outcome = if args.undo {
        fix::undo(repo, is_dry_run)?
    } else {
        let (subjects, _) = args.subject.as_chunks();
        let request = FixRequest {
            branch: args.branch.as_deref(),
            subjects,
            is_dry_run,
        };
        fix::fix(repo, request)?
    };

    let report = FixReport {
        outcome: &outcome,
        is_dry_run,
        is_undo: args.undo,
    };
    match args.write.format {
        OutputFormat::Text => print::to_stdout(&report.to_text()),
        OutputFormat::Json => print::to_stdout(&report.to_json()),
    }
    Ok(outcome.verdict())
}
