//! This module gathers, from the findings, the secrets and files that must come out of the commits.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use crate::checks::outcome::RawFinding;
use crate::finding::{Repair, Severity};
use crate::fs::path::RepoPath;
use crate::git::{Blob, Change, Oid, Repo, parse_id};
use crate::scope::Update;
use crate::secrets::Eraser;

/// `Removals` are what no commit may hold.
///
/// It does not derive `Debug`, because it holds the values of secrets.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Removals {
    pub secrets: BTreeSet<Vec<u8>>,
    /// A secret was found in each of these blobs.
    pub blobs: HashSet<Oid>,
    pub files: BTreeSet<RepoPath>,
}

impl Removals {
    /// Adds what `findings`, which are about `update`, ask to remove. Returns whether any was new.
    ///
    /// A warning may be a false alarm, so it counts only if the tip's files would stay as they are.
    pub fn add(&mut self, repo: &Repo, update: &Update, findings: &[RawFinding]) -> Result<bool> {
        let before = self.clone();
        let tip = update.tree.expect("a branch has a tree");
        let changed_in_tip = repo.changes(tip, &update.baseline_trees(repo)?)?;

        for raw in findings {
            let finding = &raw.finding;
            let is_error = finding.severity == Severity::Error;

            if finding.repair == Some(Repair::RemoveFile)
                && let Some(path) = &finding.path
                && (is_error || repo.blob_at(tip, path)?.is_none())
            {
                self.files.insert(path.clone());
            }

            if finding.repair == Some(Repair::RemoveSecret)
                && (is_error || !may_hold_secret(repo, update, &changed_in_tip, raw)?)
            {
                self.secrets.insert(raw.evidence.value.clone());
                self.blobs.extend(blob_of(repo, raw)?);
            }
        }
        Ok(*self != before)
    }
}

/// Returns the blob that a finding is in, unless it is in a message.
fn blob_of(repo: &Repo, raw: &RawFinding) -> Result<Option<Oid>> {
    let commit = raw.finding.commit.as_deref().and_then(parse_id);
    let (Some(commit), Some(path)) = (commit, &raw.finding.path) else {
        return Ok(None);
    };
    repo.blob_at(repo.tree_of(commit)?, path)
}

/// Returns whether one of `changes` may hold the secret of a finding.
fn may_hold_secret(
    repo: &Repo,
    update: &Update,
    changes: &[Change],
    raw: &RawFinding,
) -> Result<bool> {
    let found_in = blob_of(repo, raw)?;
    if changes.iter().any(|change| Some(change.blob) == found_in) {
        return Ok(true);
    }

    let value = BTreeSet::from([raw.evidence.value.clone()]);
    let eraser = Eraser::new(&value, &update.config().secrets.pattern)?;
    for change in changes {
        let may_hold_it = match repo.open_blob(change.blob)? {
            Blob::Whole(bytes) => eraser.finds_any(&bytes, Some(&change.path)),
            Blob::Stream(_) => true,
        };
        if may_hold_it {
            return Ok(true);
        }
    }
    Ok(false)
}
