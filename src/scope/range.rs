//! Finds the commits that a tip adds to others, and notices when a shallow clone hides some.

use anyhow::Result;

use super::graph::{find_bases, read_commits};
use super::update::Update;
use crate::git::{CommitNode, Oid, Repo, UNSHALLOW_HINT, short_id};

/// Fills `update` with the commits that its tip adds to `starts`, which messages call `start_name`.
///
/// Returns the gap, if a shallow clone hides part of that range.
pub(super) fn add_range(
    repo: &Repo,
    update: &mut Update,
    starts: &[Oid],
    start_name: &str,
) -> Result<Option<String>> {
    let tips = update.new.as_slice();
    let nodes = repo.walk(tips, starts)?;
    update.bases = find_bases(&nodes, tips).concat();
    update.commits = read_commits(repo, &nodes)?;
    update
        .commits
        .retain(|commit| !repo.is_shallow_boundary(commit.id));

    let mut gap = find_cut_inside(repo, &nodes);
    // If a start's history is cut off, commits that it has would look like the tip's own.
    if gap.is_none() && update.bases.is_empty() && has_cut_history(repo, starts) {
        gap = Some(format!(
            "this shallow clone has no common ancestor of {start_name} and the range's end; \
             {UNSHALLOW_HINT}"
        ));
    }

    // With no base to compare the tip with, every old file would look newly added.
    if gap.is_some() {
        update.tree = None;
    }
    Ok(gap)
}

fn find_cut_inside(repo: &Repo, nodes: &[CommitNode]) -> Option<String> {
    let cut = nodes
        .iter()
        .find(|node| repo.is_shallow_boundary(node.id))?;
    let cut = short_id(cut.id);
    Some(format!(
        "this shallow clone ends at {cut}, inside the range; {UNSHALLOW_HINT}"
    ))
}

/// Returns whether one of `commits` may reach the boundary of a shallow clone.
fn has_cut_history(repo: &Repo, commits: &[Oid]) -> bool {
    for &commit in commits {
        for cut in repo.shallow_boundary() {
            if repo.is_ancestor(cut, commit).unwrap_or(true) {
                return true;
            }
        }
    }
    false
}
