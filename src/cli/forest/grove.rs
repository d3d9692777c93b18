//! `steward grove`.

use anyhow::Result;
use serde_json::json;

use super::{OutputArgs, scope_of};
use crate::engine::Verdict;
use crate::forest::records::Records;
use crate::git::Repo;
use crate::output::grove;
use crate::output::json;
use crate::reports::grove::GroveReport;

#[derive(clap::Args)]
pub struct Args {
    /// The change that B adds to A. By default: the whole repository, with unpushed work as the change
    #[arg(value_name = "A..B")]
    range: Option<String>,

    /// Record this report in forestry-state.json
    #[arg(long)]
    record: bool,

    #[command(flatten)]
    pub output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    let scope = scope_of(&mut repo, args.range.as_deref())?;
    let grove = GroveReport::run(&repo, &scope)?;
    let mut records = args
        .record
        .then(|| args.output.open(&repo, true))
        .transpose()?;
    let mut sheet = grove::sheet(&grove);
    let next_steps = grove::next_steps(&grove);
    let recorded = Records::open(&repo, false)
        .ok()
        .and_then(|records| records.state.prescription());
    let unheld = "the prescription in the working tree, which the judged revision does not have";
    sheet.section(
        "Not read",
        (recorded.is_some() && grove.prescription.is_none()).then(|| unheld.to_owned()),
    );
    let GroveReport {
        coherence,
        report,
        prescription,
    } = grove;
    if let Some(records) = &mut records {
        records.state.stamp("last_grove_run");
        records.state.note(&format!("grove: {coherence}"));
    }
    let fields = json!({ "coherence": coherence.name(), "findings": json!(json::value(&report))["findings"], "notes": report.notes, "prescription": prescription, "next_steps": next_steps });
    args.output.finish(&repo, records, sheet, fields)
}
