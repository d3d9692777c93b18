//! Describes the refs of a push, and reads ref names.

use anyhow::Result;

use crate::git::{BRANCHES, Oid, Ref, Repo, TAGS, TRACKING_REFS};

/// A `RefLine` is one ref of a push, as git describes it to the pre-push hook.
#[derive(Debug)]
pub struct RefLine {
    /// This is the ref's full name at the destination.
    pub destination: String,
    /// This is `None` for a deletion. It may name a tag, a tree or a blob, as well as a commit.
    pub new: Option<Oid>,
    /// This is `None` for a new ref.
    pub old: Option<Oid>,
}

/// Returns the name of a branch, tag or tracking ref without its folder.
pub fn short_name(reference: &str) -> &str {
    [BRANCHES, TAGS, TRACKING_REFS]
        .iter()
        .find_map(|folder| reference.strip_prefix(folder))
        .unwrap_or(reference)
}

/// Returns whether `reference` is the full name of a branch or a tag.
pub(super) fn is_branch_or_tag(reference: &str) -> bool {
    reference.starts_with(BRANCHES) || reference.starts_with(TAGS)
}

/// Returns the commit at which this clone last saw `branch` on `remote`.
pub(super) fn tracking_tip(repo: &Repo, remote: &str, branch: &str) -> Option<Oid> {
    let id = repo.find_ref(&format!("{TRACKING_REFS}{remote}/{branch}"))?;
    repo.as_commit(id)
}

/// Returns the tracking refs of `remote`, under the names that the remote gives them.
pub(super) fn tracking_refs(repo: &Repo, remote: &str) -> Result<Vec<Ref>> {
    let folder = format!("{TRACKING_REFS}{remote}/");
    let mut refs = repo.refs(&folder)?;

    // The refs of a remote called `origin/mirror` are in the folder of `origin`.
    for other in repo.remotes() {
        if other.len() > remote.len() {
            let nested_folder = format!("{TRACKING_REFS}{other}/");
            refs.retain(|tracking| !tracking.name.starts_with(&nested_folder));
        }
    }

    for tracking in &mut refs {
        tracking.name = tracking.name.replacen(&folder, BRANCHES, 1);
    }
    Ok(refs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_name_loses_one_well_known_folder() {
        assert_eq!(short_name("refs/heads/refs/tags/a"), "refs/tags/a");
        assert_eq!(short_name("refs/tags/v1"), "v1");
        assert_eq!(short_name("refs/remotes/origin/a"), "origin/a");
        assert_eq!(short_name("refs/notes/commits"), "refs/notes/commits");
    }
}
