//! Parses and runs `steward forest undergrowth`.

use std::time::Duration;

use anyhow::Result;

use super::output_args::OutputArgs;
use crate::analysis::Analysis;
use crate::engine::Verdict;
use crate::forest::records::{Event, Probe, RecordAccess};
use crate::forest::undergrowth::Undergrowth;
use crate::git::Repo;
use crate::output::forest::undergrowth::{probes_sheet, wild_sheet};
use crate::output::json::forest::{ProbesJson, UndergrowthJson};

/// These are the arguments of `steward forest undergrowth`.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    mode: Option<Mode>,
}

#[derive(clap::Subcommand)]
enum Mode {
    /// Find near copies and look-alike work. This is the default
    Wild,
    /// Record a time-boxed question, and later its finding; with no question, list the probes
    Probe {
        /// What you want to find out
        question: Option<String>,

        /// How long it may take
        #[arg(long, value_name = "TIME", default_value = "30m", value_parser = humantime::parse_duration)]
        time_box: Duration,

        /// The answer: yes, no or conditional, and the evidence
        #[arg(long, value_name = "TEXT", requires = "question")]
        finding: Option<String>,
    },
}

/// Looks for work that was done twice, or records and lists the probes.
pub fn run(repo: &mut Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let Some(Mode::Probe {
        question,
        time_box,
        finding,
    }) = &args.mode
    else {
        return run_wild(repo, output);
    };

    let mut records = output.open(repo, RecordAccess::write_if(question.is_some()))?;
    if let Some(question) = question {
        let probe = Probe::new(question, *time_box, finding.as_deref())?;
        records.record(&Event::Probe { probe })?;
    }

    let probes = records.state().probes();
    let changes = output.save(repo, records)?;
    output.print(probes_sheet(&probes), ProbesJson::new(&probes), &changes)
}

fn run_wild(repo: &mut Repo, output: &OutputArgs) -> Result<Verdict> {
    let tree_id = repo.working_tree()?;
    let undergrowth = Undergrowth::find(&Analysis::new(repo).tree(tree_id))?;

    let json = UndergrowthJson::new(&undergrowth);
    output.print(wild_sheet(&undergrowth), json, &output.no_changes())
}
