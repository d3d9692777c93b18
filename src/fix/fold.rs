//! This module folds `fixup!`, `squash!` and `amend!` commits into the commits that they name.
//!
//! A fixup's change is applied to its target, and then carried up through each later commit. Once
//! it has reached the fixup's own place, the trees are again what they were.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::history::{DraftState, History};
use super::message;
use crate::checks::commit::autosquash::{self, FoldKind};
use crate::fs::path::RepoPath;
use crate::git::{Commit, Oid, Repo, short_id};
use crate::secrets::Redactor;
use crate::text::{self, shell_quote};

/// `Folds` lists the fixups that go into each commit, oldest first.
#[derive(Default)]
pub struct Folds(HashMap<Oid, Vec<Commit>>);

/// A `TreeChange` is the difference between two trees.
#[derive(Clone, Copy, Debug)]
struct TreeChange {
    from: Oid,
    to: Oid,
}

/// An `Applied` is what came of applying changes to a tree.
#[derive(Debug)]
enum Applied {
    Tree(Oid),
    Conflicts(Vec<RepoPath>),
}

impl Folds {
    /// Finds the fixups among the branch's `own` commits, but for those that `is_exempt`.
    pub fn find(repo: &Repo, own: &[Commit], is_exempt: impl Fn(Oid) -> bool) -> Result<Self> {
        let mut folds = Self::default();
        let mut targets: HashMap<Oid, Oid> = HashMap::new();

        for fixup in own.iter().filter(|commit| !is_exempt(commit.id)) {
            if let Some(named) = autosquash::find_target(repo, fixup, own)? {
                // The commit that is named may itself be folded into another.
                let target = targets.get(&named).copied().unwrap_or(named);
                targets.insert(fixup.id, target);
                folds.0.entry(target).or_default().push(fixup.clone());
            }
        }
        Ok(folds)
    }

    /// Marks each fixup as folded, and gives its target whatever it keeps of the fixup's message.
    pub fn fold_messages(&self, history: &mut History) {
        for (&target, fixups) in &self.0 {
            for fixup in fixups {
                let draft = history.get_mut(fixup.id).expect("a fixup is unpushed");
                draft.state = DraftState::Folded;
                draft.changes = vec![format!("folded it into {}", short_id(target))];

                let body = message::body(&draft.text.message).to_vec();
                if body.is_empty() {
                    continue;
                }

                let text = &mut history.get_mut(target).expect("a target is unpushed").text;
                match autosquash::parse(fixup.subject()) {
                    Some((FoldKind::Amend, _)) => text.message = body,
                    Some((FoldKind::Squash, _)) => {
                        text.message = message::with_body_added(&text.message, &body);
                    }
                    Some((FoldKind::Fixup, _)) | None => {}
                }
            }
        }
    }

    /// Gives each draft the tree that it has once the fixups are folded.
    ///
    /// The last commit that the branch keeps gets `final_tree`, which is the tree of the `tip`
    /// with any fixes to its pages.
    pub fn fold_trees(
        &self,
        repo: &Repo,
        history: &mut History,
        tip: &Commit,
        final_tree: Oid,
        redactor: &Redactor,
    ) -> Result<()> {
        let last_kept = last_kept(history, tip.id);

        for position in 0..history.drafts.len() {
            let draft = &history.drafts[position];
            let commit = &draft.original;
            if draft.state == DraftState::Folded {
                history.drafts[position].tree = history.tree_of(repo, commit.parents[0])?;
                continue;
            }

            let mut parents = commit.parents.iter().filter_map(|&id| history.get(id));
            if parents.any(|parent| parent.state == DraftState::LeftBehind) {
                history.drafts[position].state = DraftState::LeftBehind;
                continue;
            }

            match apply(repo, commit.tree, &self.changes_for(repo, history, commit)?)? {
                Applied::Tree(tree) if commit.id != last_kept => {
                    history.drafts[position].tree = tree;
                }
                Applied::Tree(tree) if tree == tip.tree => {
                    history.drafts[position].tree = final_tree;
                }
                Applied::Tree(tree) => {
                    return self.refuse(repo, commit, &repo.touched(tip.tree, tree)?, redactor);
                }
                Applied::Conflicts(paths) if draft.is_own => {
                    return self.refuse(repo, commit, &paths, redactor);
                }
                Applied::Conflicts(_) => history.drafts[position].state = DraftState::LeftBehind,
            }
        }
        Ok(())
    }

    /// Returns what `commit` must take on: the changes to its parents, and then its own fixups.
    fn changes_for(
        &self,
        repo: &Repo,
        history: &History,
        commit: &Commit,
    ) -> Result<Vec<TreeChange>> {
        let mut changes = Vec::new();
        for parent in commit.parents.iter().filter_map(|&id| history.get(id)) {
            changes.push(TreeChange {
                from: parent.original.tree,
                to: parent.tree,
            });
        }

        for fixup in self.0.get(&commit.id).into_iter().flatten() {
            changes.push(TreeChange {
                from: repo.tree_of(fixup.parents[0])?,
                to: fixup.tree,
            });
        }
        Ok(changes)
    }

    /// Fails with the fixups that cannot be folded, because they conflict with `commit` in `paths`.
    fn refuse(
        &self,
        repo: &Repo,
        commit: &Commit,
        paths: &[RepoPath],
        redactor: &Redactor,
    ) -> Result<()> {
        let mut all: Vec<&Commit> = self.0.values().flatten().collect();
        all.sort_by_key(|fixup| (fixup.committed, fixup.id));

        let mut suspects = Vec::new();
        for &fixup in &all {
            let touched = repo.touched(repo.tree_of(fixup.parents[0])?, fixup.tree)?;
            if paths.iter().any(|path| touched.contains(path)) {
                suspects.push(fixup);
            }
        }
        // After a rename, no fixup has the path under that name.
        if suspects.is_empty() {
            suspects = all;
        }

        let mut ids = Vec::new();
        let mut command = "steward fix".to_owned();
        for fixup in suspects {
            let id = short_id(fixup.id);
            let named = autosquash::parse(fixup.subject()).map_or("", |(_, named)| named);
            command += &format!(" --subject {id} {}", shell_quote(&redactor.redact(named)));
            ids.push(id);
        }

        bail!(
            "folding {} conflicts with commit {} in {}, so nothing was changed. To keep a fixup as \
             a commit of its own, give it a subject, as in `{command}`",
            text::join_with_and(&ids),
            short_id(commit.id),
            text::join_with_and(paths),
        )
    }
}

/// Returns the commit that is the branch's tip once the fixups at its end have gone.
pub fn last_kept(history: &History, tip: Oid) -> Oid {
    let mut last = tip;
    while let Some(draft) = history.get(last)
        && draft.state == DraftState::Folded
    {
        last = draft.original.parents[0];
    }
    last
}

fn apply(repo: &Repo, mut tree: Oid, changes: &[TreeChange]) -> Result<Applied> {
    for &TreeChange { from, to } in changes {
        if from == to {
            continue;
        }
        if from == tree {
            tree = to;
            continue;
        }

        let merge = repo.apply_change(from, to, tree)?;
        if !merge.conflicts.is_empty() {
            return Ok(Applied::Conflicts(merge.conflicts));
        }
        tree = merge.tree;
    }
    Ok(Applied::Tree(tree))
}
