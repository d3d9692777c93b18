//! `steward forest coppice`.

use anyhow::{Result, bail};
use serde_json::json;

use super::{Telling, storable};
use crate::engine::Verdict;
use crate::forestry::records::{ARCHIVE, Records};
use crate::forestry::references::Graph;
use crate::forestry::revival;
use crate::knowledge::Knowledge;
use crate::repo::Repo;
use crate::report::sheet::Sheet;
use crate::text::{count, listed};

#[derive(clap::Args)]
pub struct Args {
    /// Take this suspect out of the archive and the state, as it is in use again
    #[arg(long, value_name = "PATH")]
    promote: Vec<String>,

    /// Mark this suspect as retired. Its files stay, for you to remove
    #[arg(long, value_name = "PATH")]
    retire: Vec<String>,

    /// Why, for the archive
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,

    /// Log this review, even if nothing is promoted or retired
    #[arg(long)]
    record: bool,
}

fn settle(records: &mut Records, name: &str, retired_for: Option<&str>) -> Result<()> {
    let entry = records.archive.entries().into_iter().find(|entry| entry.is_for(name) && !entry.is_retired);
    let is_it = |suspect: &str| {
        suspect.trim_end_matches('/') == name.trim_end_matches('/')
            || entry.as_ref().is_some_and(|entry| entry.is_for(suspect))
    };
    let suspect = records.state.suspects().into_iter().find(|suspect| is_it(suspect));
    if entry.is_none() && suspect.is_none() {
        bail!("{name} is not a suspect, so nothing was changed; `steward forest coppice` lists them");
    }
    records.state.drop_suspects(is_it);
    match (&entry, retired_for) {
        (Some(entry), Some(reason)) => records.archive.retire(entry, reason),
        (Some(entry), None) => records.archive.remove(entry),
        (None, _) => {}
    }
    retired_for.iter().for_each(|_| records.state.add_to("retired", suspect.as_deref().unwrap_or(name)));
    Ok(())
}

pub fn run(repo: &mut Repo, args: &Args, telling: &Telling) -> Result<Verdict> {
    let id = repo.working_tree()?;
    let tree = Knowledge::new(repo).tree(id);
    let graph = Graph::read(&tree)?;
    let is_recording = args.record || !args.promote.is_empty() || !args.retire.is_empty();
    let mut records = telling.open(repo, is_recording)?;
    let evaluated = records.archive.entries().iter().filter(|entry| !entry.is_retired).count();
    let reason = args.reason.as_deref().map(storable);
    args.promote.iter().try_for_each(|name| settle(&mut records, name, None))?;
    args.retire
        .iter()
        .try_for_each(|name| settle(&mut records, name, Some(reason.as_deref().unwrap_or("It is not coming back."))))?;
    if is_recording {
        let named = |names: &[String]| {
            if names.is_empty() { "0".into() } else { format!("{} — {}", names.len(), storable(&names.join(", "))) }
        };
        let fields = [
            ("Evaluated", count(evaluated, "item")),
            ("Promoted", named(&args.promote)),
            ("Retired", named(&args.retire)),
        ];
        records.archive.log(&fields.into_iter().chain(reason.map(|reason| ("Reason", reason))).collect::<Vec<_>>());
        records.state.stamp("last_coppice_run");
    }

    let (entries, mut suspects) = (records.archive.entries(), Vec::new());
    let (mut due, mut open, mut dormant) = (Vec::new(), Vec::new(), Vec::new());
    for entry in entries.iter().filter(|entry| !entry.is_retired) {
        let (review, is_tracked) =
            (revival::review(entry, &tree, &graph)?, !revival::files_of(entry, &graph).is_empty());
        let (status, list) = match review.is_due {
            Some(true) => ("due", &mut due),
            Some(false) => ("dormant", &mut dormant),
            None => ("judgement", &mut open),
        };
        let state = |is_met: Option<bool>| is_met.map_or("", |is_met| if is_met { " (met)" } else { " (not met)" });
        let said: Vec<_> = review.conditions.iter().map(|one| format!("{}{}", one.text, state(one.is_met))).collect();
        list.push(format!("{}{}: {}", entry.name, if is_tracked { "" } else { " (no tracked file)" }, said.join("; ")));
        let conditions: Vec<_> =
            review.conditions.iter().map(|one| json!({ "text": one.text, "met": one.is_met })).collect();
        suspects.push(json!({ "name": entry.name, "status": status, "archived": entry.archived, "tracked": is_tracked, "conditions": conditions }));
    }
    let unarchived: Vec<_> =
        records.state.suspects().into_iter().filter(|name| !entries.iter().any(|entry| entry.is_for(name))).collect();
    let retired: Vec<_> = entries.iter().filter(|entry| entry.is_retired).map(|entry| &entry.name).collect();
    let mut sheet = Sheet::new(format!("Coppice: {}, {} retired", count(suspects.len(), "suspect"), retired.len()));
    sheet.section("Due to be revived, with `--promote PATH`", due);
    sheet.section("For you to judge", open);
    sheet.section("Still dormant", dormant);
    sheet.section(format!("With no entry in {ARCHIVE}"), (!unarchived.is_empty()).then(|| listed(&unarchived)));
    let fields = json!({ "suspects": suspects, "retired": retired, "unarchived": unarchived });
    telling.finish(repo, Some(records), sheet, fields)
}
