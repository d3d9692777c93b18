//! Describes the refs of a push, and reads ref names.

use crate::git::{BRANCHES, Oid, Repo, TAGS, TRACKING_REFS};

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
