//! What the one-page survey measures.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::analysis::history::History;
use crate::analysis::references::Language;
use crate::analysis::usage::UsageGraph;
use crate::config::{Config, Health};
use crate::git::{self, Repo};
use crate::process::{self, Ending};
use crate::secrets::Redactor;
use crate::text;

pub const TOP: usize = 8;
pub const RECENT_COMMITS: usize = 30;

/// Names, each with a number.
pub type Tally = Vec<(String, usize)>;

/// The largest few.
fn top(counts: impl IntoIterator<Item = (String, usize)>) -> Tally {
    let mut counts: Vec<_> = counts
        .into_iter()
        .filter(|(_, number)| *number > 1)
        .collect();
    counts.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts.truncate(TOP);
    counts
}

/// Each local branch, and the work branch, with its commits that the release branch lacks. Then that branch, as `origin` has it if it does.
pub fn branches(repo: &Repo, config: &Config) -> Result<(Tally, Option<String>)> {
    let tip = |name: &str| {
        [
            (format!("origin/{name}"), "remotes"),
            (name.to_owned(), "heads"),
        ]
        .into_iter()
        .find_map(|(short, kind)| {
            Some((
                repo.as_commit(repo.find_ref(&format!("refs/{kind}/{short}"))?)?,
                short,
            ))
        })
    };
    let [work, release] = config.protected_branches();
    let Some((released, release)) = [release, work].into_iter().find_map(tip) else {
        return Ok((Vec::new(), None));
    };
    let local = repo
        .refs("refs/heads/")?
        .into_iter()
        .map(|branch| (crate::scope::short_name(&branch.name).to_owned(), branch.id));
    let tips: BTreeMap<_, _> = tip(work)
        .map(|(id, _)| (work.to_owned(), id))
        .into_iter()
        .chain(local)
        .collect();
    let ahead = tips
        .into_iter()
        .map(|(name, id)| Ok((name, repo.walk(&[id], &[released])?.len())));
    Ok((ahead.collect::<Result<_>>()?, Some(release)))
}

/// Its status, and the last line that it printed.
pub fn examine(repo: &Repo, config: &Config, health: &Health) -> Result<(&'static str, String)> {
    let mut command = process::shell(&health.run);
    git::forget_repository(&mut command).current_dir(repo.require_root()?);
    let finished = process::supervise(
        command,
        health
            .timeout
            .map_or(Duration::from_secs(30), |span| span.0),
    )?;
    let status = match finished.ending {
        Ending::Exited(status) if status.success() => "passed",
        Ending::Exited(_) => "failed",
        Ending::TimedOut => "timed-out",
        Ending::Interrupted => bail!("interrupted; run this again when you are ready"),
    };
    let known = Redactor::from_environment().chain(Redactor::from_env_files(repo.require_root()?));
    let output = Redactor::new(config.secrets.pattern.clone(), known)
        .redact(&text::decode(&strip_ansi_escapes::strip(&finished.output)));
    Ok((
        status,
        text::shorten(
            output.trim_end().lines().next_back().unwrap_or_default(),
            200,
        ),
    ))
}

/// The files that recent commits wrote most often.
pub fn churn(stand: &UsageGraph, history: &History) -> Tally {
    let mut churn = BTreeMap::new();
    let written = history
        .steps
        .iter()
        .take(RECENT_COMMITS)
        .flat_map(|step| &step.written);
    for path in written.filter(|path| stand.natures.contains_key(path)) {
        *churn.entry(path.to_string()).or_default() += 1;
    }
    top(churn)
}

/// The source files that most others refer to.
pub fn load_bearing(stand: &UsageGraph) -> Tally {
    let importers = |path| {
        stand
            .graph
            .referrers(path)
            .iter()
            .filter(|referrer| Language::of(referrer).is_some())
            .count()
    };
    top(stand
        .natures
        .keys()
        .filter(|path| Language::of(path).is_some())
        .map(|path| (path.to_string(), importers(path))))
}
