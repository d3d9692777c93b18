//! Finds commits in the clone that a CI job runs in.

use anyhow::{Context, Result};

use crate::git::{Oid, Repo, UNSHALLOW_HINT, short_id};
use crate::scope::refs::tracking_tip;

/// Returns the tip of `branch` on `origin`, as it was last fetched.
pub fn published_tip(repo: &Repo, branch: &str) -> Option<Oid> {
    tracking_tip(repo, "origin", branch)
}

/// Returns the commit that `id` is or tags. It is an error if the checkout lacks it.
pub fn require_commit(repo: &Repo, id: Oid) -> Result<Oid> {
    repo.as_commit(id).with_context(|| {
        format!(
            "this checkout lacks commit {}; {UNSHALLOW_HINT}",
            short_id(id)
        )
    })
}
