//! This module finds the secrets that a pull request carries from the work branch to the release branch.
//!
//! The checks pass over commits that the work branch already has: it is too late to block them, and
//! nobody could repair them. But a secret may have got there past a hook, or by an allowance that
//! no reviewer saw. So those commits are searched again for the reviewer, and the verdict stays.

use std::collections::HashSet;

use anyhow::Result;

use super::{groups, items};
use crate::checks::leak;
use crate::checks::secrets::codes;
use crate::engine::{self, Options, Report, Status};
use crate::finding::{Finding, Severity};
use crate::git::{Oid, Repo};
use crate::reports::review_summary::CarriedSecrets;
use crate::scope::{Update, local};
use crate::secrets::Redactor;

const FOR_SECRET_AT_HEAD: &str =
    "revoke it, as anyone with a clone can read it; then take it out on the work branch";
const FOR_SECRET_IN_HISTORY: &str =
    "revoke it, unless that has been done, as anyone with a clone can read it";
const FOR_ALLOWED_SECRET: &str =
    "nothing, if it is harmless; otherwise revoke it, and remove the allowance";

/// Searches `commits`, which `update` brings to the release branch `to` and which no check has read.
///
/// It also returns a redactor that knows the secrets of those commits, if they were read.
pub fn search(
    repo: &Repo,
    update: &Update,
    commits: &[Oid],
    to: &str,
    options: &Options,
    redactor: &Redactor,
) -> (CarriedSecrets, Option<Redactor>) {
    let mut carried = CarriedSecrets {
        to: redactor.redact(to),
        ..CarriedSecrets::default()
    };
    match add_secrets(&mut carried, repo, update, commits, options) {
        Ok(own_redactor) => (carried, own_redactor),
        Err(error) => {
            carried.gap = Some(redactor.redact(&format!("{error:#}")));
            (carried, None)
        }
    }
}

fn add_secrets(
    carried: &mut CarriedSecrets,
    repo: &Repo,
    update: &Update,
    commits: &[Oid],
    options: &Options,
) -> Result<Option<Redactor>> {
    carried.gap = options.skip_source(&codes::SPEC).map(str::to_owned);
    let Some(mut options) = options.for_extra_report(&leak::CHECKS) else {
        return Ok(None);
    };
    options.lists_accepted = true;

    let scope = local::published_commits(repo, &update.policy, commits)?;
    if scope.commit_count() < commits.len() {
        carried.gap = Some("this partial clone lacks the files of some commits".to_owned());
    }
    let report = engine::check(repo, &scope, &options)?;
    if let Some(gap) = gap_of(&report) {
        carried.gap = Some(gap);
    }

    let mut leaks = Vec::new();
    let standing = report.findings.iter().map(|finding| (finding, false));
    let allowed = report
        .accepted_findings
        .iter()
        .map(|finding| (finding, true));
    for (finding, is_allowed) in standing.chain(allowed) {
        if leak::is_leak(finding, update.config()) {
            leaks.push((finding, is_allowed));
        }
    }
    if leaks.is_empty() {
        return Ok(Some(report.redactor));
    }

    let at_head = leaks_at_head(repo, update, &options)?;
    let findings: Vec<Finding> = leaks
        .into_iter()
        .map(|(finding, is_allowed)| {
            reword(finding, is_allowed, at_head.contains(&finding.fingerprint))
        })
        .collect();

    let different: HashSet<_> = findings.iter().map(|one| &one.fingerprint).collect();
    carried.count = different.len();
    let groups = groups::group(&Vec::from_iter(&findings), |_| None);
    carried.items = groups
        .iter()
        .map(|group| items::word(group, &report.redactor))
        .collect();
    Ok(Some(report.redactor))
}

/// Returns the first reason why `report` does not cover all of its commits.
fn gap_of(report: &Report) -> Option<String> {
    for check in &report.checks {
        match &check.status {
            Status::Incomplete(gaps) => return gaps.first().cloned(),
            Status::Skipped(skip) if skip.is_notable && check.name == codes::SPEC.name() => {
                return Some(skip.reason.clone());
            }
            _ => {}
        }
    }

    let mut findings = report.findings.iter();
    let archive = findings.find(|one| one.code == codes::ARCHIVE_LIMIT)?;
    Some(format!("{}: {}", archive.place()?, archive.message))
}

/// Returns the fingerprints of what the files of the head still have, and those of the base do not.
fn leaks_at_head(repo: &Repo, update: &Update, options: &Options) -> Result<HashSet<String>> {
    let mut scope = local::published_commits(repo, &update.policy, update.new.as_slice())?;
    for head in &mut scope.updates[0].commits {
        // Read as one commit on top of the base, the head shows what the whole change leaves.
        head.parents.clone_from(&update.bases);
    }

    let report = engine::check(repo, &scope, options)?;
    let findings = report.findings.into_iter().chain(report.accepted_findings);
    Ok(findings.map(|finding| finding.fingerprint).collect())
}

/// Returns `finding` with advice for a commit that is published, and can no longer be rewritten.
fn reword(finding: &Finding, is_allowed: bool, is_at_head: bool) -> Finding {
    let mut finding = Finding {
        severity: if is_allowed {
            Severity::Note
        } else {
            Severity::Error
        },
        alternative: None,
        commands: Vec::new(),
        ..finding.clone()
    };

    let mut help = FOR_SECRET_AT_HEAD;
    if finding.path.is_none() {
        help = FOR_SECRET_IN_HISTORY;
    } else if !is_at_head {
        finding.message += ". A later commit took it out, but the history keeps it";
        help = FOR_SECRET_IN_HISTORY;
    }
    if is_allowed {
        finding.message += ". An allowance accepts it";
        help = FOR_ALLOWED_SECRET;
    }

    help.clone_into(&mut finding.help);
    finding
}
