//! This module recognises a rebased or cherry-picked copy of a commit that was made on GitHub.
//!
//! A copy has another committer, but its message is still what GitHub wrote.

use anyhow::Result;

use super::generated;
use crate::git::{Commit, Repo};
use crate::scope::Update;

/// `git cherry-pick -x` ends a message with this, the original's id and a bracket.
const PICKED_FROM: &str = "(cherry picked from commit ";

/// This many of the commits that a push replaces are searched for an original.
const MAX_REPLACED: usize = 500;

/// Returns the commits that were made on GitHub, and that the branch of `update` no longer has.
pub fn replaced_by(repo: &Repo, update: &Update) -> Result<Vec<Commit>> {
    let (Some(branch), Some(tip)) = (update.branch(), update.commits.last()) else {
        return Ok(Vec::new());
    };

    let mut published = Vec::from_iter(update.known_old);
    published.extend(repo.tracking_tips(&[branch]));

    let mut replaced = Vec::new();
    for id in repo.latest_commits(&published, &[tip.id], MAX_REPLACED)? {
        replaced.extend(Some(repo.commit(id)?).filter(generated::is_made_on_github));
    }
    Ok(replaced)
}

/// Returns `commit` with its first committer, if it is a copy of one that was made on GitHub.
pub fn as_first_made(repo: &Repo, commit: &Commit, replaced: &[Commit]) -> Option<Commit> {
    let (text, picked) = match commit.message.rsplit_once(PICKED_FROM) {
        Some((text, id)) => (text, find(repo, id.trim_end().trim_end_matches(')'))),
        None => (commit.message.as_str(), None),
    };

    let mut candidates = picked.iter().chain(replaced);
    let original = candidates.find(|original| {
        generated::is_made_on_github(original)
            && original.authored == commit.authored
            && original.message.trim_end() == text.trim_end()
    })?;
    Some(Commit {
        committer_email: original.committer_email.clone(),
        ..commit.clone()
    })
}

fn find(repo: &Repo, id: &str) -> Option<Commit> {
    repo.commit(id.parse().ok()?).ok()
}
