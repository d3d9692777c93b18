//! `steward deadwood`.

use anyhow::{Result, ensure};
use serde_json::json;

use super::{OutputArgs, scope_of, storable, tip_of};
use crate::analysis::Analysis;
use crate::analysis::history::History;
use crate::analysis::usage::{self, Component, UsageGraph};
use crate::config::Class;
use crate::engine::Verdict;
use crate::forest::records::{ARCHIVE, Archived, Pairing, Records};
use crate::forest::revival::REFERENCED_AGAIN;
use crate::fs::path::RepoPath;
use crate::git::Repo;
use crate::output::deadwood::{outermost, sheet};
use crate::scope::Kind;
use crate::text::listed;

#[derive(clap::Args)]
pub struct Args {
    /// A revision in place of the working tree, or a range, for what it orphaned
    #[arg(value_name = "REV | A..B")]
    revision: Option<String>,

    /// Record this pass in forestry-state.json, which ends a fire season
    #[arg(long)]
    record: bool,

    /// Add the suspects to docs/SUSPECT_ARCHIVE.md, and record the pass
    #[arg(long)]
    archive: bool,

    /// Archive this file or folder, whatever its class, and no other. That alone records no pass
    #[arg(long, value_name = "PATH", requires = "archive")]
    path: Vec<String>,

    /// What would bring it back: "referenced again", "PATH exists", "after 2027-01-01", or prose
    #[arg(long, value_name = "CONDITION", requires = "archive")]
    revive_if: Vec<String>,

    #[command(flatten)]
    pub output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    let scope = scope_of(&mut repo, args.revision.as_deref())?;
    let analysis = Analysis::new(&repo);
    let tip = tip_of(&analysis, &scope)?;
    let (stand, components) = if scope.kind == Kind::Range {
        let (stand, bases) = usage::usage_graphs(&analysis, &tip)?;
        let components = if tip.is_unchanged() {
            Vec::new()
        } else {
            usage::orphaned(&tip, &stand, &bases)?
        };
        (stand, components)
    } else {
        let stand = UsageGraph::read(&analysis, &tip.tree, &tip.update.config().forest)?;
        let components = usage::full_scan(
            &analysis,
            &tip,
            &stand,
            &History::read(&tip.tree, &tip.heads())?,
        )?;
        (stand, components)
    };
    let mut records = (args.record || args.archive)
        .then(|| args.output.open(&repo, true))
        .transpose()?;
    if let Some(records) = &mut records {
        if args.archive {
            archive(args, &stand, &components, records)?;
        }
        if args.record || args.path.is_empty() {
            outermost(&components, Class::Deadwood).for_each(|dead| {
                records
                    .state
                    .add_to("deadwood_proposed", &storable(&dead.path.text()))
            });
            records.state.record_deadwood_pass();
        }
    }

    let mut sheet = sheet(&components);
    let is_cut = repo.shallow_boundary().next().is_some();
    sheet.section(
        "Not read",
        is_cut.then(|| {
            "the history that this shallow clone lacks, which may hold more evidence".to_owned()
        }),
    );
    let next = "Nothing is deleted. Remove what is done with, `steward deadwood --archive` what may return, or give a [[forest.verdict]] in steward.toml.";
    sheet.section(
        "Next",
        (components.iter().any(|one| one.class >= Class::Suspect) && !args.archive)
            .then(|| next.to_owned()),
    );
    let entry = |one: &Component| json!({ "path": one.path.to_string(), "kind": one.kind, "class": one.class.name(), "evidence": one.evidence });
    args.output.finish(
        &repo,
        records,
        sheet,
        json!({ "components": components.iter().map(entry).collect::<Vec<_>>() }),
    )
}

fn archive(
    args: &Args,
    stand: &UsageGraph<'_>,
    components: &[Component],
    records: &mut Records,
) -> Result<()> {
    let mut names: Vec<_> = outermost(components, Class::Suspect)
        .filter(|_| args.path.is_empty())
        .map(|one| one.path.to_string())
        .collect();
    for typed in &args.path {
        let path = RepoPath::new(typed).normalised().unwrap_or_default();
        let is_folder = !path.is_root() && !stand.graph.index.below(&path).is_empty();
        let is_known = is_folder
            || stand.natures.contains_key(&path)
            || records.state.suspects().contains(typed);
        ensure!(
            is_known,
            "there is no {typed} to archive; give a path from the repository's root"
        );
        names.push(if is_folder || typed.ends_with('/') {
            format!("{path}/")
        } else {
            path.to_string()
        });
    }
    let conditions = if args.revive_if.is_empty() {
        REFERENCED_AGAIN.into()
    } else {
        args.revive_if.join("; ")
    };
    let is_as_asked =
        |entry: &Archived| args.revive_if.is_empty() || entry.conditions == storable(&conditions);
    let (known, mut entries) = (records.archive.entries(), Vec::new());
    let pairing = Pairing::of(&known, &records.state.suspects());
    for name in names.iter().map(|name| storable(name)) {
        let entry = pairing.entry_for(&name);
        ensure!(
            args.path.is_empty()
                || entry.is_none_or(|entry| !entry.is_retired && is_as_asked(entry)),
            "{name} has an entry in {ARCHIVE} already, so nothing was changed; edit it there"
        );
        match entry {
            Some(entry) if entry.is_retired => continue,
            Some(entry) if pairing.is_suspect(entry) => continue,
            Some(_) => {}
            None => {
                let path = RepoPath::new(&name);
                let context_hash: Vec<_> = stand
                    .graph
                    .referrers(&path)
                    .iter()
                    .chain(stand.graph.referents(&path))
                    .map(ToString::to_string)
                    .collect();
                let evidence = components
                    .iter()
                    .find(|one| one.path == path)
                    .map(|one| one.evidence.join("; "));
                let connected = if context_hash.is_empty() {
                    "nothing that is still here".into()
                } else {
                    listed(&context_hash)
                };
                entries.push(
                    [
                        name.clone(),
                        connected,
                        evidence.unwrap_or("archived on request".into()),
                        conditions.clone(),
                    ]
                    .map(|field| storable(&field)),
                );
            }
        }
        records.state.add_to("suspects", &name);
    }
    entries.dedup();
    if !entries.is_empty() {
        records.archive.add(&entries);
    }
    Ok(())
}
