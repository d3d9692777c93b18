//! This module checks a push, while learning no more about the destination than the verdict needs.
//!
//! Steward skips the commits that the destination already has. It can learn which those are from
//! three sources, each slower and more exact than the one before. Knowing too little only means
//! checking too much, so a pass is final, and only a finding is a reason to try the next source.

use anyhow::{Context, Result};
use tracing::info;

use super::options::Options;
use super::report::Report;
use super::run::Run;
use crate::checks::spec::Input;
use crate::checks::{self, spec_of};
use crate::finding::{Finding, Severity};
use crate::git::Repo;
use crate::scope::{Push, PushDestination, RefLine, RemoteLookup, Scope};

/// Checks a push. `remote` is the name or URL that `git push` was given, and `url` is where it goes.
pub fn check_push(
    repo: &Repo,
    remote: &str,
    url: &str,
    lines: &[RefLine],
    options: &Options,
) -> Result<Report> {
    let destination = PushDestination::new(repo, remote, url, lines);
    let push = Push::new(repo, checks::catalog(), &destination, lines)?;
    let scope_from = |lookup| -> Result<Option<Scope>> {
        match destination.remote_commits(lookup)? {
            Some(commits) => Ok(Some(push.scope(commits)?)),
            None => Ok(None),
        }
    };

    if let Some(scope) = scope_from(RemoteLookup::OldTips)? {
        let run = Run::start(repo, &scope, options)?;
        if run.triage().findings.is_empty() {
            return Ok(run.finish());
        }
        info!("a finding may be in a commit that is already published, so steward checks again");
    }

    if let Some(scope) = scope_from(RemoteLookup::TrackingRefs)?
        && !push.must_ask_remote()
    {
        let run = Run::start(repo, &scope, options)?;
        if !run.triage().findings.iter().any(blocks_a_commit) {
            return Ok(run.finish());
        }

        // Tracking refs miss what only a tag or an unfetched branch holds.
        info!("before blocking the push, steward asks the remote which commits it has");
        return match scope_from(RemoteLookup::Remote)? {
            Some(exact) if is_worth_checking(&exact, &scope) => {
                Ok(Run::start(repo, &exact, options)?.finish())
            }
            _ => Ok(run.finish()),
        };
    }

    let scope = scope_from(RemoteLookup::Remote)?.context("the remote was not asked")?;
    Ok(Run::start(repo, &scope, options)?.finish())
}

/// Returns whether a finding blocks the push, and would not if its commit were already published.
fn blocks_a_commit(finding: &Finding) -> bool {
    finding.severity == Severity::Error && spec_of(&finding.code).input != Input::RefMoves
}

/// Returns whether the remote's answer can be trusted, and changes which commits are new.
fn is_worth_checking(exact: &Scope, estimate: &Scope) -> bool {
    let commit_counts = |scope: &Scope| -> Vec<usize> {
        let updates = scope.updates.iter();
        updates.map(|update| update.commits.len()).collect()
    };

    // The scope has a note if the remote did not answer.
    exact.notes.is_empty() && commit_counts(exact) != commit_counts(estimate)
}
