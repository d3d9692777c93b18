//! This module finds the leaks that a push would take for published on a tracking ref's word.
//!
//! A leak is a commit that adds a secret, or a file such as `.env`. Its usual cure is to purge it from
//! the server, after which a stale tracking ref would let it be sent again unchecked. So the history
//! that a push builds on is read once, and its leaks are recorded. A push that builds on none needs no
//! second connection.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tracing::{debug, info};

use super::options::Options;
use super::run::Run;
use crate::checks::leak;
use crate::config::Policy;
use crate::finding::{Finding, Severity};
use crate::fs::plan::{FileState, PLAIN_MODE};
use crate::git::{Oid, Repo, parse_id};
use crate::scope::{Push, RemoteCommits, local, reached_among};
use crate::secrets::CustomPattern;
use crate::text;

/// One push reads at most this many of the latest commits that it builds on.
const MAX_COMMITS_READ: usize = 1000;

/// A record keeps this many of the tips from which the history has been read.
const MAX_READ_TIPS: usize = 50;

/// Returns the leaks that `push` builds on, and that only the presumed `remote_commits` reach.
pub fn unconfirmed(
    repo: &Repo,
    push: &Push<'_>,
    remote_commits: &RemoteCommits,
) -> Result<Vec<Oid>> {
    let bases = push.presumed_bases(remote_commits)?;
    if bases.is_empty() {
        return Ok(Vec::new());
    }
    let Some(policy) = push.leading_policy() else {
        return Ok(Vec::new());
    };

    // Damage in published history is no fault of this push, which git could send all the same.
    let known = known_leaks(repo, policy, &bases).unwrap_or_else(|error| {
        info!("the published history cannot be read, so its tracking refs are trusted: {error:#}");
        Vec::new()
    });

    let mut leaks = reached_among(repo, &known, &bases)?;
    let confirmed = reached_among(repo, &leaks, &remote_commits.confirmed)?;
    leaks.retain(|leak| !confirmed.contains(leak));

    // The policy may have come to allow some of them since they were recorded.
    find_leaks(repo, policy, &leaks)
}

/// Returns every recorded leak, once the history behind `bases` has been read.
fn known_leaks(repo: &Repo, policy: &Arc<Policy>, bases: &[Oid]) -> Result<Vec<Oid>> {
    let path = record_path(repo, policy);
    let stored = fs::read(&path)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut record: LeakRecord = stored.unwrap_or_default();

    let unread =
        repo.latest_commits(bases, &existing(repo, &record.read_tips), MAX_COMMITS_READ)?;
    if !unread.is_empty() {
        let found = find_leaks(repo, policy, &unread)?;
        record.leaks.extend(found.iter().map(Oid::to_string));
        record.leaks.sort();
        record.leaks.dedup();

        record
            .read_tips
            .splice(..0, bases.iter().map(Oid::to_string));
        record.read_tips.truncate(MAX_READ_TIPS);

        // If the repository cannot be written to, the history is read again next time.
        let file = FileState::file(serde_json::to_string(&record)? + "\n", PLAIN_MODE);
        if let Err(error) = file.write_atomically(&path) {
            debug!("the record of leaks was not stored: {error:#}");
        }
    }
    Ok(existing(repo, &record.leaks))
}

/// A `LeakRecord` is what has been found under one policy. Losing it costs one more reading.
#[derive(Debug, Default, Serialize, Deserialize)]
struct LeakRecord {
    /// The history behind these commits has been read. The latest comes first.
    read_tips: Vec<String>,
    leaks: Vec<String>,
}

/// The file is named by what could make more commits leaks.
fn record_path(repo: &Repo, policy: &Policy) -> PathBuf {
    let config = &policy.config;
    let patterns = config.secrets.pattern.iter().map(CustomPattern::regex);
    let denied = config.files.deny.written.iter().map(String::as_str);

    let parts = patterns.chain(denied).chain([env!("CARGO_PKG_VERSION")]);
    repo.state_dir().join("leaks").join(text::digest(parts))
}

fn existing(repo: &Repo, ids: &[String]) -> Vec<Oid> {
    ids.iter()
        .filter_map(|id| repo.as_commit(parse_id(id)?))
        .collect()
}

/// Returns those of `commits` that are leaks under `policy`.
fn find_leaks(repo: &Repo, policy: &Arc<Policy>, commits: &[Oid]) -> Result<Vec<Oid>> {
    if commits.is_empty() {
        return Ok(Vec::new());
    }

    // What a partial clone never fetched is not worth a download.
    let offline;
    let repo = if repo.is_partial() {
        offline = Repo::at(repo.common_dir())?.offline();
        &offline
    } else {
        repo
    };

    let scope = local::published_commits(repo, policy, commits)?;
    let options = Options::only_checks(&leak::CHECKS);
    let run = Run::start(repo, &scope, &options)?;

    let standing = run.standing();
    let errors = standing.iter().map(|raw| &raw.finding).filter(|finding| {
        finding.severity == Severity::Error && leak::is_leak(finding, &policy.config)
    });
    let leaks: BTreeSet<Oid> = errors.filter_map(Finding::commit_id).collect();
    Ok(Vec::from_iter(leaks))
}
