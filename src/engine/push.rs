//! Judging a push with no more knowledge of the destination than its verdict needs.

use anyhow::{Context, Result};

use super::{Options, Report, Run};
use crate::checks;
use crate::finding::Severity;
use crate::git::Repo;
use crate::scope::{Destination, Push, RefLine, RemoteLookup, Scope};

/// `remote` is the name or URL that the push was given, and `url` is where it goes.
pub fn check_push(
    repo: &Repo,
    remote: &str,
    url: &str,
    lines: &[RefLine],
    options: &Options,
) -> Result<Report> {
    let destination = Destination::new(repo, remote, url, lines);
    let push = Push::new(repo, checks::catalog(), &destination, lines)?;
    let learn = |lookup| {
        destination
            .remote_commits(lookup)?
            .map(|remote_commits| push.scope(remote_commits))
            .transpose()
    };

    // With the old tips alone, a pass is sure. A finding may yet be in a commit that is published.
    if let Some(scope) = learn(RemoteLookup::OldTips)? {
        let run = Run::start(repo, &scope, options)?;
        if run.sorted().findings.is_empty() {
            return Ok(run.finish());
        }
    }
    let mut asked = None;
    if let Some(scope) = learn(RemoteLookup::TrackingRefs)?.filter(|_| !push.always_asks()) {
        let run = Run::start(repo, &scope, options)?;
        // Tracking refs miss what only a tag or an unfetched branch holds, so the remote is asked before anyone is blocked.
        if run
            .sorted()
            .findings
            .iter()
            .any(|finding| finding.severity == Severity::Error && finding.check() != "branch")
        {
            asked = learn(RemoteLookup::Remote)?
                .filter(|exact| exact.notes.is_empty() && size(exact) != size(&scope));
        }
        if asked.is_none() {
            return Ok(run.finish());
        }
    }
    let scope = asked.map_or_else(
        || learn(RemoteLookup::Remote)?.context("the remote was not asked"),
        Ok,
    )?;
    Ok(Run::start(repo, &scope, options)?.finish())
}

fn size(scope: &Scope) -> Vec<usize> {
    scope
        .updates
        .iter()
        .map(|update| update.commits.len())
        .collect()
}
