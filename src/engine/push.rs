//! This module checks a push, while learning no more about the destination than the verdict needs.
//!
//! Steward skips the commits that the destination already has. It can learn which those are from
//! three sources, each slower and more exact than the one before. Knowing too little only means
//! checking too much, so a pass is final, and a finding is a reason to try the next source. The only
//! other reason is that a tracking ref alone vouches for one of the [`leaks`].

use anyhow::{Context, Result};
use tracing::info;

use super::leaks;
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
        let Some(mut commits) = destination.remote_commits(lookup)? else {
            return Ok(None);
        };

        let leaks = leaks::unconfirmed(repo, &push, &commits)?;
        if !leaks.is_empty() {
            info!(
                "only tracking refs vouch for a commit that holds a secret, so the remote is asked"
            );
            if lookup != RemoteLookup::Remote {
                return Ok(None);
            }
            destination.confirm(&mut commits, &leaks)?;
        }
        push.scope(commits).map(Some)
    };

    if let Some(scope) = scope_from(RemoteLookup::OldTips)? {
        let run = Run::start(repo, &scope, options)?;
        if run.triage().findings.is_empty() {
            return Ok(run.finish());
        }
        info!("a finding may be in a commit that is already published, so steward checks again");
    }

    if !push.must_ask_remote()
        && let Some(scope) = scope_from(RemoteLookup::TrackingRefs)?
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
