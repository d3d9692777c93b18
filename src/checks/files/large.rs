//! This module finds the files that grow past `[files] max-size`.

use std::collections::HashSet;

use anyhow::Result;
use bytesize::ByteSize;

use super::codes::LARGE;
use crate::config::Config;
use crate::finding::Finding;
use crate::git::{Change, Oid, Repo};
use crate::parallel;
use crate::scope::DiffStep;

const HELP: &str =
    "every clone will carry it for good; keep it in Git LFS or outside the repository";
const ALTERNATIVE: &str = "if it belongs here, raise `[files] max-size`";

/// Returns a finding for each file that `step` makes too large. One that already was is left alone.
pub fn find(repo: &Repo, config: &Config, step: &DiffStep) -> Result<Vec<Finding>> {
    let limit = config.files.max_size.0;
    let sizes = parallel::try_map(&step.changes, |change| repo.blob_size(change.blob))?;

    let mut grown = Vec::new();
    for (change, size) in step.changes.iter().zip(sizes) {
        if size > limit && !was_too_large(repo, change, limit) {
            grown.push((change, size));
        }
    }
    if grown.is_empty() {
        return Ok(Vec::new());
    }

    let moved = blobs_that_left_their_path(repo, step)?;
    let mut findings = Vec::new();
    for (change, size) in grown {
        if moved.contains(&change.blob) {
            continue;
        }

        let message = format!(
            "{}, over the limit of {}",
            ByteSize(size).display().si(),
            ByteSize(limit).display().si()
        );
        let mut finding = Finding::new(LARGE, change.path.bytes(), message, HELP.to_owned());
        finding.alternative = Some(ALTERNATIVE.to_owned());
        findings.push(finding.at(&change.path, None).in_commit(step.commit));
    }
    Ok(findings)
}

fn was_too_large(repo: &Repo, change: &Change, limit: u64) -> bool {
    let mut earlier_versions = change.before.iter();
    earlier_versions.any(|&blob| repo.blob_size(blob).is_ok_and(|size| size > limit))
}

/// Returns the contents that `step` takes away from some path. Adding one elsewhere is a move.
fn blobs_that_left_their_path(repo: &Repo, step: &DiffStep) -> Result<HashSet<Oid>> {
    let mut blobs = HashSet::new();
    for &base in &step.against {
        // Comparing backwards lists what the base has and the new tree lacks.
        let removed = repo.changes(base, &[step.tree])?;
        blobs.extend(removed.iter().map(|change| change.blob));
    }
    Ok(blobs)
}
