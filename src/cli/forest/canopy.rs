//! `steward forest canopy`.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::{Telling, prescribe, scope_of, tip_of};
use crate::config::{Class, Config, Health};
use crate::engine::Verdict;
use crate::forestry::deadwood::{self, Stand};
use crate::forestry::history::History;
use crate::forestry::references::Language;
use crate::hosts::Host;
use crate::install::{self, Hook};
use crate::knowledge::Knowledge;
use crate::process::{self, Ending};
use crate::repo::{self, Repo};
use crate::report::sheet::Sheet;
use crate::scanner::Redactor;
use crate::text::{self, count};

const TOP: usize = 8;
const RECENT_COMMITS: usize = 30;

#[derive(clap::Args)]
pub struct Args {
    /// Record this survey in forestry-state.json
    #[arg(long)]
    record: bool,
}

/// Names, each with a number.
type Tally = Vec<(String, usize)>;

/// The largest few.
fn top(counts: impl IntoIterator<Item = (String, usize)>) -> Tally {
    let mut counts: Vec<_> = counts.into_iter().filter(|(_, number)| *number > 1).collect();
    counts.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts.truncate(TOP);
    counts
}

/// Each local branch, and the work branch, with its commits that the release branch lacks. Then that branch, as `origin` has it if it does.
fn branches(repo: &Repo, config: &Config) -> Result<(Tally, Option<String>)> {
    let tip = |name: &str| {
        [(format!("origin/{name}"), "remotes"), (name.to_owned(), "heads")]
            .into_iter()
            .find_map(|(short, kind)| Some((repo.as_commit(repo.find_ref(&format!("refs/{kind}/{short}"))?)?, short)))
    };
    let [work, release] = config.protected_branches();
    let Some((released, release)) = [release, work].into_iter().find_map(tip) else { return Ok((Vec::new(), None)) };
    let local = repo
        .refs("refs/heads/")?
        .into_iter()
        .map(|branch| (crate::scope::short_name(&branch.name).to_owned(), branch.id));
    let tips: BTreeMap<_, _> = tip(work).map(|(id, _)| (work.to_owned(), id)).into_iter().chain(local).collect();
    let ahead = tips.into_iter().map(|(name, id)| Ok((name, repo.walk(&[id], &[released])?.len())));
    Ok((ahead.collect::<Result<_>>()?, Some(release)))
}

/// Its status, and the last line that it printed.
fn examine(repo: &Repo, config: &Config, health: &Health) -> Result<(&'static str, String)> {
    if !install::is_installed(repo) {
        return Ok(("skipped", "this clone is not trusted to run commands; run `steward install`".into()));
    }
    let mut command = process::shell(&health.run);
    repo::forget_repository(&mut command).current_dir(repo.require_root()?);
    let finished = process::supervise(command, health.timeout.map_or(Duration::from_secs(30), |span| span.0))?;
    let status = match finished.ending {
        Ending::Exited(status) if status.success() => "passed",
        Ending::Exited(_) => "failed",
        Ending::TimedOut => "timed-out",
        Ending::Interrupted => bail!("interrupted; run this again when you are ready"),
    };
    let known = Redactor::from_environment().chain(Redactor::from_env_files(repo.require_root()?));
    let output = Redactor::new(config.secrets.pattern.clone(), known)
        .redact(&text::decode(&strip_ansi_escapes::strip(&finished.output)));
    Ok((status, text::shorten(output.trim_end().lines().next_back().unwrap_or_default(), 200)))
}

pub fn run(repo: &mut Repo, args: &Args, telling: &Telling) -> Result<Verdict> {
    let scope = scope_of(repo, None)?;
    let (repo, root) = (&*repo, repo.require_root()?);
    let knowledge = Knowledge::new(repo);
    let tip = tip_of(&knowledge, &scope)?;
    let config = tip.update.config();
    let (stand, history) =
        (Stand::read(&knowledge, &tip.tree, &config.forest)?, History::read(&tip.tree, &tip.heads())?);
    let mut suspects = deadwood::survey(&knowledge, &tip, &stand, &history)?;
    suspects.retain(|one| one.class >= Class::Suspect && one.kind != "folder");
    let mut churn = BTreeMap::new();
    for path in history
        .steps
        .iter()
        .take(RECENT_COMMITS)
        .flat_map(|step| &step.written)
        .filter(|path| stand.natures.contains_key(path))
    {
        *churn.entry(path.to_string()).or_default() += 1;
    }
    let importers =
        |path| stand.graph.referrers(path).iter().filter(|referrer| Language::of(referrer).is_some()).count();
    let load_bearing = top(stand
        .natures
        .keys()
        .filter(|path| Language::of(path).is_some())
        .map(|path| (path.to_string(), importers(path))));
    let (churn, (branches, release)) = (top(churn), branches(repo, config)?);
    let hosts = Host::ALL.into_iter().filter(|host| !host.gates(root).is_empty()).map(Host::name);
    let gates: Vec<_> = install::is_live(repo, Hook::PrePush).then_some("pre-push").into_iter().chain(hosts).collect();
    let health = config
        .forest
        .health
        .iter()
        .map(|one| Ok((&one.name, examine(repo, config, one)?)))
        .collect::<Result<Vec<_>>>()?;

    let mut records = telling.open(repo, args.record)?;
    if args.record {
        records.state.stamp("last_canopy_run");
    }
    let ((season, why), prescription, archived) =
        (records.state.season(), records.state.prescription(), records.state.suspects());
    let mut sheet = Sheet::new(format!("Canopy: {} season, as {why}", season.name()));
    sheet.section("Prescription", prescription.iter().flat_map(prescribe::lines));
    let here = format!(
        "on {}, with {}",
        tip.update.branch().unwrap_or("no branch"),
        count(scope.commit_count(), "unpushed commit")
    );
    let ahead = |(name, commits): &(String, usize)| {
        format!("{name}: {} not on {}", count(*commits, "commit"), release.as_deref().unwrap_or_default())
    };
    sheet.section("Branches", [here].into_iter().chain(branches.iter().filter(|(_, commits)| *commits > 0).map(ahead)));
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
        health
            .iter()
            .map(|(name, (status, said))| format!("{name}: {status}{}{said}", if said.is_empty() { "" } else { "; " })),
    );
    sheet.section(
        format!("Most changed in the last {RECENT_COMMITS} commits"),
        churn.iter().map(|(path, commits)| format!("{path}: {commits}")),
    );
    sheet.section(
        "Load-bearing",
        load_bearing.iter().map(|(path, files)| format!("{path}: {files} source files refer to it")),
    );
    let totals = format!("{} flagged by `steward deadwood`; {} archived", suspects.len(), archived.len());
    sheet.section("Suspects", [totals].into_iter().chain(suspects.iter().take(TOP).map(|one| one.path.to_string())));
    let counted = |list: &[(String, usize)], [name, number]: [&str; 2]| {
        list.iter().map(|(one, many)| json!({ name: one, number: many })).collect::<Value>()
    };
    let fields = json!({
        "season": season.name(), "prescription": prescription, "branch": tip.update.branch(), "unpushed": scope.commit_count(),
        "release_branch": release, "branches": counted(&branches, ["name", "unpromoted"]), "gates": gates,
        "health": health.iter().map(|(name, (status, said))| json!({ "name": name, "status": status, "output": said })).collect::<Value>(),
        "churn": counted(&churn, ["path", "commits"]), "load_bearing": counted(&load_bearing, ["path", "referrers"]),
        "suspects": suspects.iter().map(|one| one.path.to_string()).collect::<Value>(), "archived": archived,
    });
    telling.finish(repo, Some(records), sheet, fields)
}
