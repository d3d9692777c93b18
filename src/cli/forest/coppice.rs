//! `steward forest coppice`.

use anyhow::{Result, bail};
use serde_json::json;

use super::{OutputArgs, storable};
use crate::analysis::Analysis;
use crate::analysis::references::Graph;
use crate::engine::Verdict;
use crate::forest::records::{ARCHIVE, Archived, Pairing, Records};
use crate::forest::revival::{Condition, Review, Reviewer};
use crate::git::Repo;
use crate::output::sheet::Sheet;
use crate::text::count;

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

fn settle(records: &mut Records, name: &str, retired_for: Option<&str>) -> Result<()> {
    let name = name.trim_start_matches("./");
    let entry = records
        .archive
        .entries()
        .into_iter()
        .find(|entry| entry.is_for(name) && !entry.is_retired);
    let is_it = |suspect: &str| {
        suspect.trim_end_matches('/') == name.trim_end_matches('/')
            || entry.as_ref().is_some_and(|entry| entry.is_for(suspect))
    };
    let suspect = records
        .state
        .suspects()
        .into_iter()
        .find(|suspect| is_it(suspect));
    if entry.is_none() && suspect.is_none() {
        bail!(
            "{name} is not a suspect, so nothing was changed; `steward forest coppice` lists them"
        );
    }
    records.state.drop_suspects(is_it);
    match (&entry, retired_for) {
        (Some(entry), Some(reason)) => records.archive.retire(entry, reason),
        (Some(entry), None) => records.archive.remove(entry),
        (None, _) => {}
    }
    retired_for.iter().for_each(|_| {
        records
            .state
            .add_to("retired", suspect.as_deref().unwrap_or(name))
    });
    Ok(())
}

fn described(review: &Review) -> String {
    let one = |Condition { text, is_met }: &Condition| {
        format!(
            "{text}{}",
            is_met.map_or("", |is_met| if is_met { " (met)" } else { " (not met)" })
        )
    };
    let alternatives: Vec<_> = review
        .0
        .iter()
        .map(|all| all.iter().map(one).collect::<Vec<_>>().join(" AND "))
        .collect();
    if alternatives.is_empty() {
        "no condition is recorded".into()
    } else {
        alternatives.join(" OR ")
    }
}

pub fn run(repo: &mut Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let id = repo.working_tree()?;
    let tree = Analysis::new(repo).tree(id);
    let graph = Graph::read(&tree)?;
    let is_recording = args.record || !args.promote.is_empty() || !args.retire.is_empty();
    let mut records = output.open(repo, is_recording)?;
    records.require_archive()?;
    let evaluated = records
        .archive
        .entries()
        .iter()
        .filter(|entry| !entry.is_retired)
        .count();
    let reason = args.reason.as_deref().map(storable);
    args.promote
        .iter()
        .try_for_each(|name| settle(&mut records, name, None))?;
    args.retire.iter().try_for_each(|name| {
        settle(
            &mut records,
            name,
            Some(reason.as_deref().unwrap_or("It is not coming back.")),
        )
    })?;
    if is_recording {
        let named = |names: &[String]| {
            if names.is_empty() {
                "0".into()
            } else {
                format!("{} — {}", names.len(), storable(&names.join(", ")))
            }
        };
        let fields = [
            ("Evaluated", count(evaluated, "item")),
            ("Promoted", named(&args.promote)),
            ("Retired", named(&args.retire)),
        ];
        records.archive.log(
            &fields
                .into_iter()
                .chain(reason.map(|reason| ("Reason", reason)))
                .collect::<Vec<_>>(),
        );
        records.state.stamp("last_coppice_run");
    }

    let (entries, mut suspects) = (records.archive.entries(), Vec::new());
    let pairing = Pairing::of(&entries, &[]);
    let unarchived: Vec<_> = records
        .state
        .suspects()
        .into_iter()
        .filter(|name| pairing.entry_for(name).is_none())
        .collect();
    let described_in_state = records
        .state
        .conditions()
        .filter(|(name, _)| pairing.entry_for(name).is_none());
    let unlisted: Vec<_> = described_in_state
        .map(|(name, conditions)| Archived::unlisted(name.into(), conditions))
        .collect();
    let reviewer = Reviewer::new(repo.require_root()?, &graph, &records);
    let (mut due, mut open, mut dormant) = (Vec::new(), Vec::new(), Vec::new());
    for entry in entries
        .iter()
        .filter(|entry| !entry.is_retired)
        .chain(&unlisted)
    {
        let (review, is_tracked) = (reviewer.review(entry), !reviewer.files_of(entry).is_empty());
        let (status, list) = match review.is_due() {
            Some(true) => ("due", &mut due),
            Some(false) => ("dormant", &mut dormant),
            None => ("judgement", &mut open),
        };
        list.push(format!(
            "{}{}: {}",
            entry.name,
            if is_tracked { "" } else { " (no tracked file)" },
            described(&review)
        ));
        let conditions: Vec<_> = review
            .0
            .iter()
            .flatten()
            .map(|one| json!({ "text": one.text, "met": one.is_met }))
            .collect();
        suspects.push(json!({
            "name": entry.name, "status": status, "archived": (!entry.archived.is_empty()).then_some(&entry.archived),
            "tracked": is_tracked, "revive_if": entry.conditions, "conditions": conditions,
        }));
    }
    let retired: Vec<_> = entries
        .iter()
        .filter(|entry| entry.is_retired)
        .map(|entry| &entry.name)
        .collect();
    let mut sheet = Sheet::new(format!(
        "Coppice: {}, {} retired",
        count(suspects.len(), "suspect"),
        retired.len()
    ));
    sheet.section("Due to be revived, with `--promote PATH`", due);
    sheet.section(
        "For you to judge, then `--promote PATH` or `--retire PATH`",
        open,
    );
    sheet.section("Still dormant", dormant);
    sheet.section(
        format!("Not in {ARCHIVE}; add each with `steward deadwood --archive --path PATH`"),
        unarchived.clone(),
    );
    sheet.section("Promoted", args.promote.clone());
    sheet.section("Retired, and yours to remove", args.retire.clone());
    let fields = json!({ "suspects": suspects, "retired": retired, "unarchived": unarchived });
    output.finish(repo, Some(records), sheet, fields)
}
