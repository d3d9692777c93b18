//! This module writes the repaired commits and tags, and moves no ref.

use std::collections::HashMap;

use anyhow::Result;

use super::history::{Draft, DraftState, History};
use crate::git::{Oid, Repo, Signing};
use crate::secrets::Eraser;

/// A `Rewrite` is a history that has been written, with what became of each commit.
pub struct Rewrite {
    pub history: History,
    /// These commits have a copy that takes their place.
    pub copies: HashMap<Oid, Oid>,
    /// These commits have gone, and another commit of the new history takes their place.
    dropped: HashMap<Oid, Oid>,
    signing: Signing,
}

impl Rewrite {
    /// Writes a copy of each commit that has changed, or whose parent has. The others keep their ids.
    pub fn write(repo: &Repo, history: History, signing: Signing) -> Result<Self> {
        let merged_commits = history.merged_commits();
        let mut rewrite = Self {
            history,
            copies: HashMap::new(),
            dropped: HashMap::new(),
            signing,
        };

        for position in 0..rewrite.history.drafts.len() {
            let draft = &rewrite.history.drafts[position];
            let commit = &draft.original;
            let id = commit.id;
            if draft.state == DraftState::LeftBehind {
                continue;
            }

            let mut parents: Vec<Oid> = commit
                .parents
                .iter()
                .map(|&id| rewrite.new_id(id))
                .collect();
            // Both sides of a merge come to the same commit if one held only fixups.
            parents.dedup();

            // A merge keeps its shape, so its parents stay even if they are empty.
            if draft.state == DraftState::Folded {
                rewrite.dropped.insert(id, parents[0]);
            } else if !merged_commits.contains(&id) && has_become_empty(repo, draft, &parents)? {
                rewrite.dropped.insert(id, parents[0]);
                let changes = &mut rewrite.history.drafts[position].changes;
                changes.push("dropped the commit, as nothing was left in it".to_owned());
            } else if parents != commit.parents
                || draft.tree != commit.tree
                || draft.text != repo.commit_text(id)?
            {
                let copy = repo.write_commit(draft.tree, &parents, &draft.text, signing)?;
                rewrite.copies.insert(id, copy);
            }
        }
        Ok(rewrite)
    }

    /// Returns the commit that takes the place of `id`, which may be `id` itself.
    pub fn new_id(&self, id: Oid) -> Oid {
        let replacement = self.copies.get(&id).or_else(|| self.dropped.get(&id));
        replacement.copied().unwrap_or(id)
    }

    /// Returns the object that takes the place of `id`, which is a commit or an annotated tag.
    pub fn new_object(&self, repo: &Repo, id: Oid, eraser: &Eraser<'_>) -> Result<Oid> {
        let Some(commit) = repo.as_commit(id) else {
            return Ok(id);
        };

        let mut target = self.new_id(commit);
        for &tag in repo.peel(id)?.tags.iter().rev() {
            target =
                repo.rewrite_tag(tag, target, |text| eraser.erase_message(text), self.signing)?;
        }
        Ok(target)
    }
}

/// Returns whether a commit that made a change would make none on top of its new `parents`.
fn has_become_empty(repo: &Repo, draft: &Draft, parents: &[Oid]) -> Result<bool> {
    let &[parent] = parents else {
        return Ok(false);
    };
    if draft.tree != repo.tree_of(parent)? {
        return Ok(false);
    }

    let commit = &draft.original;
    Ok(commit.is_merge() || commit.tree != repo.tree_of(commit.parents[0])?)
}
