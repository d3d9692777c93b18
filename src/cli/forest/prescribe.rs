//! `steward forest prescribe`.

use anyhow::{Result, anyhow, ensure};
use serde_json::json;

use super::{OutputArgs, storable};
use crate::config::Globs;
use crate::engine::Verdict;
use crate::forest::records::{Prescription, today};
use crate::git::Repo;
use crate::output::sheet::Sheet;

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

pub(super) fn lines(prescription: &Prescription) -> Vec<String> {
    let Prescription {
        what,
        done_when,
        not_today,
        files,
        date,
    } = prescription;
    let fields = [
        ("What", what.clone()),
        ("Done when", done_when.clone()),
        ("Not today", not_today.join("; ")),
        ("Files", files.join(", ")),
        ("Recorded", date.clone()),
    ];
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(label, value)| format!("{label}: {value}"))
        .collect()
}

pub fn run(repo: &Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let mut records = output.open(repo, args.what.is_some() || args.clear)?;
    if let (Some(what), Some(done_when)) = (&args.what, &args.done_when) {
        ensure!(
            !what.trim().is_empty() && !done_when.trim().is_empty(),
            "TEXT or --done-when is empty; say what the work is, and how it ends"
        );
        Globs::try_from(args.file.clone()).map_err(|reason| anyhow!("--file: {reason}"))?;
        let [not_today, files] = [&args.not_today, &args.file].map(|list| {
            list.iter()
                .map(|words| storable(words))
                .filter(|words| !words.is_empty())
                .collect()
        });
        records.state.prescribe(Some(Prescription {
            what: storable(what),
            done_when: storable(done_when),
            not_today,
            files,
            date: today(),
        }));
    } else if args.clear && records.state.prescription().is_some() {
        records.state.prescribe(None);
    }
    let prescription = records.state.prescription();
    let mut sheet = Sheet::new("Prescribe");
    let none = || {
        vec!["none; record one with `steward forest prescribe TEXT --done-when TEXT`".to_owned()]
    };
    sheet.section(
        "Prescription",
        prescription.as_ref().map_or_else(none, lines),
    );
    output.finish(
        repo,
        Some(records),
        sheet,
        json!({ "prescription": prescription }),
    )
}
