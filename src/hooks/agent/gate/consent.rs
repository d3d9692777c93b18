//! Asks the person about a push that loosens the policy. Git's hook only warns of that.

use anyhow::Result;
use tracing::debug;

use crate::checks::{self, policy};
use crate::engine::{self, Options, Report};
use crate::finding::Finding;
use crate::git::{BRANCHES, Repo};
use crate::hooks::agent::decision::Decision;
use crate::output::brief;
use crate::promote;
use crate::scope::{Scope, local};

/// Asks for consent if `report` found a loosened policy.
pub fn for_report(report: &Report) -> Decision {
    let is_weakening = |finding: &Finding| finding.code == policy::WEAKENED;
    if !report.findings.iter().any(is_weakening) {
        return Decision::Silent;
    }

    let findings = brief::render(report, is_weakening);
    Decision::Ask(format!("this push loosens the gate.\n{findings}"))
}

/// Asks for consent if the unpushed commits, or the files on disk, loosen the policy.
pub fn for_unpushed_work(repo: &mut Repo) -> Decision {
    let scope = local::working_tree(repo, checks::catalog());
    for_scope(repo, scope)
}

/// Asks for consent if the work branch, which `steward promote` would push, loosens the policy.
pub fn for_promotion(repo: &Repo) -> Decision {
    let scope = promote::load_branch_rules(repo).and_then(|rules| {
        let work_branch = format!("{BRANCHES}{}", rules.work);
        local::revision(repo, checks::catalog(), &work_branch)
    });
    for_scope(repo, scope)
}

fn for_scope(repo: &Repo, scope: Result<Scope>) -> Decision {
    let report = scope.and_then(|mut scope| {
        scope.full_scan = false;
        engine::check(repo, &scope, &Options::default())
    });

    match report {
        Ok(report) => for_report(&report),
        // The same error will stop the push, unless the command has fixed it by then.
        Err(error) => {
            debug!("steward could not look for a loosened policy: {error:#}");
            Decision::Silent
        }
    }
}
