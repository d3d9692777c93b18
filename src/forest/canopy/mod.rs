//! The canopy step sums up a repository on one page.

mod branches;
mod health;
mod hot_spots;

use anyhow::Result;

pub use branches::Branches;
pub use health::HealthResult;
pub use hot_spots::{MAX_LISTED_FILES, RECENT_COMMITS, RankedFile};

use super::set_aside;
use crate::analysis::Analysis;
use crate::analysis::history::History;
use crate::analysis::tip::Tip;
use crate::analysis::usage::{self, UsageGraph};
use crate::config::Class;
use crate::hosts::Host;
use crate::scope::Scope;

/// `CloneSetup` says what `steward install` has done in this clone.
#[derive(Clone, Copy, Debug)]
pub struct CloneSetup {
    /// This says whether a push runs steward.
    pub has_pre_push_hook: bool,
    /// This says whether the commands in `steward.toml` may run here.
    pub is_trusted: bool,
}

/// `Canopy` holds all that the canopy measures. The season and the prescription come from the
/// records.
#[derive(Debug)]
pub struct Canopy {
    /// This is the checked-out branch.
    pub branch: Option<String>,
    /// This counts the commits that lead to `HEAD` and are not published.
    pub unpushed_commits: usize,
    /// This says how far each branch is ahead of the release branch.
    pub branches: Branches,
    /// These are the names of the installed gates: `pre-push`, and each host that calls steward.
    pub gates: Vec<&'static str>,
    /// There is one result for each `[[forest.health]]`.
    pub health: Vec<HealthResult>,
    /// These are the files that recent commits wrote most often.
    pub churn: Vec<RankedFile>,
    /// These are the source files that most other source files refer to.
    pub load_bearing: Vec<RankedFile>,
    /// These are the files that `steward deadwood` classes as suspect or worse.
    pub suspects: Vec<String>,
}

impl Canopy {
    /// Measures the working tree, which is `tip`, and runs its health commands.
    pub fn measure<'a>(
        analysis: &Analysis<'a>,
        scope: &Scope,
        tip: &Tip<'a>,
        setup: CloneSetup,
    ) -> Result<Self> {
        let repo = tip.tree.repo();
        let root = repo.require_root()?;
        let config = tip.update.config();

        let usage = UsageGraph::read(analysis, &tip.tree, &config.forest)?;
        let history = History::read(&tip.tree, &tip.heads())?;
        let set_aside = set_aside::read(&tip.tree)?;
        let suspects = usage::full_scan(analysis, &tip.tree, &usage, &history, &set_aside)?
            .iter()
            .filter(|one| one.class >= Class::Suspect && !one.is_folder())
            .map(|one| one.path.to_string())
            .collect();
        let branches = Branches::compare(repo, config)?;

        let mut gates = Vec::new();
        if setup.has_pre_push_hook {
            gates.push("pre-push");
        }
        for host in Host::ALL {
            if !host.gates(root).is_empty() {
                gates.push(host.name());
            }
        }

        let mut health = Vec::new();
        for command in &config.forest.health {
            if setup.is_trusted {
                health.push(HealthResult::run(root, config, command)?);
            } else {
                health.push(HealthResult::untrusted(command));
            }
        }

        Ok(Self {
            branch: tip.update.branch().map(str::to_owned),
            unpushed_commits: scope.commit_count(),
            branches,
            gates,
            health,
            churn: hot_spots::most_changed(&usage, &history),
            load_bearing: hot_spots::most_referenced(&usage),
            suspects,
        })
    }
}
