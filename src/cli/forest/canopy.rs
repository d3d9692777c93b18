//! `steward forest canopy`.

use anyhow::Result;
use serde_json::{Value, json};

use super::{OutputArgs, prescribe, scope_of, tip_of};
use crate::analysis::Analysis;
use crate::analysis::history::History;
use crate::analysis::usage::{self, UsageGraph};
use crate::config::Class;
use crate::engine::Verdict;
use crate::forest::canopy::{self, RECENT_COMMITS, TOP};
use crate::git::Repo;
use crate::hosts::Host;
use crate::output::sheet::Sheet;
use crate::setup::{self, Hook};
use crate::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// Record this survey in forestry-state.json
    #[arg(long)]
    record: bool,
}

pub fn run(repo: &mut Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let scope = scope_of(repo, None)?;
    let (repo, root) = (&*repo, repo.require_root()?);
    let analysis = Analysis::new(repo);
    let tip = tip_of(&analysis, &scope)?;
    let config = tip.update.config();
    let (stand, history) = (
        UsageGraph::read(&analysis, &tip.tree, &config.forest)?,
        History::read(&tip.tree, &tip.heads())?,
    );
    let mut suspects = usage::full_scan(&analysis, &tip, &stand, &history)?;
    suspects.retain(|one| one.class >= Class::Suspect && one.kind != "folder");
    let (churn, load_bearing) = (
        canopy::churn(&stand, &history),
        canopy::load_bearing(&stand),
    );
    let (branches, release) = canopy::branches(repo, config)?;
    let hosts = Host::ALL
        .into_iter()
        .filter(|host| !host.gates(root).is_empty())
        .map(Host::name);
    let gates: Vec<_> = setup::is_live(repo, Hook::PrePush)
        .then_some("pre-push")
        .into_iter()
        .chain(hosts)
        .collect();
    let examine = |one| {
        let untrusted = || {
            Ok((
                "skipped",
                "this clone is not trusted to run commands; run `steward install`".into(),
            ))
        };
        if setup::is_installed(repo) {
            canopy::examine(repo, config, one)
        } else {
            untrusted()
        }
    };
    let health = config
        .forest
        .health
        .iter()
        .map(|one| Ok((&one.name, examine(one)?)))
        .collect::<Result<Vec<_>>>()?;

    let mut records = output.open(repo, args.record)?;
    if args.record {
        records.state.stamp("last_canopy_run");
    }
    let ((season, why), prescription, archived) = (
        records.state.season(),
        records.state.prescription(),
        records.state.suspects(),
    );
    let mut sheet = Sheet::new(format!("Canopy: {} season, as {why}", season.name()));
    sheet.section(
        "Prescription",
        prescription.iter().flat_map(prescribe::lines),
    );
    let here = format!(
        "on {}, with {}",
        tip.update.branch().unwrap_or("no branch"),
        count(scope.commit_count(), "unpushed commit")
    );
    let ahead = |(name, commits): &(String, usize)| {
        format!(
            "{name}: {} not on {}",
            count(*commits, "commit"),
            release.as_deref().unwrap_or_default()
        )
    };
    sheet.section(
        "Branches",
        [here].into_iter().chain(
            branches
                .iter()
                .filter(|(_, commits)| *commits > 0)
                .map(ahead),
        ),
    );
    sheet.section(
        "Gates",
        [if gates.is_empty() {
            "none; run `steward install`".into()
        } else {
            format!("{}; `steward doctor` proves them", gates.join(", "))
        }],
    );
    sheet.section(
        "Health",
        health.iter().map(|(name, (status, said))| {
            format!(
                "{name}: {status}{}{said}",
                if said.is_empty() { "" } else { "; " }
            )
        }),
    );
    sheet.section(
        format!("Most changed in the last {RECENT_COMMITS} commits"),
        churn
            .iter()
            .map(|(path, commits)| format!("{path}: {commits}")),
    );
    sheet.section(
        "Load-bearing",
        load_bearing
            .iter()
            .map(|(path, files)| format!("{path}: {files} source files refer to it")),
    );
    let totals = format!(
        "{} flagged by `steward deadwood`; {} archived",
        suspects.len(),
        archived.len()
    );
    sheet.section(
        "Suspects",
        [totals]
            .into_iter()
            .chain(suspects.iter().take(TOP).map(|one| one.path.to_string())),
    );
    let counted = |list: &[(String, usize)], [name, number]: [&str; 2]| {
        list.iter()
            .map(|(one, many)| json!({ name: one, number: many }))
            .collect::<Value>()
    };
    let fields = json!({
        "season": season.name(), "prescription": prescription, "branch": tip.update.branch(), "unpushed": scope.commit_count(),
        "release_branch": release, "branches": counted(&branches, ["name", "unpromoted"]), "gates": gates,
        "health": health.iter().map(|(name, (status, said))| json!({ "name": name, "status": status, "output": said })).collect::<Value>(),
        "churn": counted(&churn, ["path", "commits"]), "load_bearing": counted(&load_bearing, ["path", "referrers"]),
        "suspects": suspects.iter().map(|one| one.path.to_string()).collect::<Value>(), "archived": archived,
    });
    output.finish(repo, Some(records), sheet, fields)
}
