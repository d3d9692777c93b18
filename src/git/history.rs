//! Walking commits.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use anyhow::{Context, Result};

use super::{Oid, Repo};

const UNWALKABLE: &str = "cannot walk the history; run `git fsck`";

pub struct Node {
    pub id: Oid,
    /// None at a shallow clone's boundary.
    pub parents: Vec<Oid>,
}

/// A commit with one parent, as the move from that parent's tree to its own.
pub struct Edit {
    pub commit: Oid,
    pub time: i64,
    pub old: Oid,
    pub new: Oid,
}

impl Repo {
    /// The commits that `tips` reach and `hidden` do not, parents before children.
    pub fn walk(&self, tips: &[Oid], hidden: &[Oid]) -> Result<Vec<Node>> {
        let mut found = HashMap::new();
        if !tips.is_empty() {
            let walk = self
                .gix()
                .rev_walk(tips.iter().copied())
                .with_hidden(hidden.iter().copied());
            for info in walk.all().context(UNWALKABLE)? {
                let info = info.context(UNWALKABLE)?;
                found.insert(info.id, info.parent_ids.to_vec());
            }
        }
        let mut ordered = Vec::with_capacity(found.len());
        let mut pending: Vec<(Oid, Option<Vec<Oid>>)> =
            tips.iter().rev().map(|&tip| (tip, None)).collect();
        while let Some((id, entered)) = pending.pop() {
            if let Some(parents) = entered {
                ordered.push(Node { id, parents });
            } else if let Some(parents) = found.remove(&id) {
                pending.push((id, Some(parents.clone())));
                pending.extend(parents.into_iter().rev().map(|parent| (parent, None)));
            }
        }
        Ok(ordered)
    }

    /// The latest `limit` commits that `tips` reach, less roots and merges.
    pub fn latest_edits(&self, tips: &[Oid], limit: usize) -> Result<Vec<Edit>> {
        let mut seen = HashMap::new();
        let mut pending = BinaryHeap::new();
        let mut visit = |id: Oid, pending: &mut BinaryHeap<_>| -> Result<Oid> {
            if let Some(tree) = seen.get(&id) {
                return Ok(*tree);
            }
            let (tree, committed, parents) = self.outline(id)?;
            // Among commits of one second, those found first are the later ones.
            pending.push((committed, Reverse(seen.len()), id, tree, parents));
            seen.insert(id, tree);
            Ok(tree)
        };
        tips.iter()
            .try_for_each(|&tip| visit(tip, &mut pending).map(drop))?;
        let mut edits = Vec::new();
        for _ in 0..limit {
            let Some((time, _, id, tree, parents)) = pending.pop() else {
                break;
            };
            for &parent in parents.iter().filter(|_| !self.shallow.contains(&id)) {
                let old = visit(parent, &mut pending)?;
                edits.extend((parents.len() == 1).then_some(Edit {
                    commit: id,
                    time,
                    old,
                    new: tree,
                }));
            }
        }
        Ok(edits)
    }

    /// A commit counts as its own ancestor.
    pub fn is_ancestor(&self, ancestor: Oid, descendant: Oid) -> Result<bool> {
        Ok(ancestor == descendant
            || self
                .gix()
                .is_ancestor(ancestor, descendant)
                .context(UNWALKABLE)?)
    }

    /// Whether a shallow clone's history ends at `commit`, though the project's does not.
    pub fn is_cut_at(&self, commit: Oid) -> bool {
        self.shallow.contains(&commit)
            && self
                .commit(commit)
                .is_ok_and(|commit| !commit.parents.is_empty())
    }

    /// Whether the graft file gives a commit parents of its own choosing. gix does not follow them, and a push does.
    pub fn has_grafted_parents(&self) -> bool {
        let file = std::env::var_os("GIT_GRAFT_FILE")
            .map_or_else(|| self.common_dir.join("info/grafts"), Into::into);
        let grafts = std::fs::read_to_string(file).unwrap_or_default();
        grafts
            .lines()
            .any(|line| !line.starts_with('#') && line.split_whitespace().count() > 1)
    }

    pub fn shallow_boundary(&self) -> impl Iterator<Item = Oid> {
        self.shallow
            .iter()
            .copied()
            .filter(|&commit| self.is_cut_at(commit))
    }
}
