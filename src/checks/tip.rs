//! A ref's new tip, for the checks that judge a tree as a whole and not line by line.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::{Outcome, Raised};
use crate::finding::Finding;
use crate::knowledge::past::{Move, Past};
use crate::knowledge::tree::Tree;
use crate::knowledge::{Knowledge, Memo};
use crate::path::RepoPath;
use crate::repo::Oid;
use crate::scope::{Scope, Update};

/// How many published commits are searched for a path's removal: in a survey, and in a run that must be quick.
const LONG_MEMORY: usize = 5000;
const SHORT_MEMORY: usize = 100;

pub struct Tip<'a> {
    pub index: usize,
    pub update: &'a Update,
    pub tree: Arc<Tree<'a>>,
    /// What is published. A finding that any of these has is old.
    pub bases: Vec<Arc<Tree<'a>>>,
    pub is_survey: bool,
    touched: Memo<(), Arc<[RepoPath]>>,
    past: Memo<(), Arc<Past<'a>>>,
}

impl<'a> Tip<'a> {
    pub fn all(knowledge: &Knowledge<'a>, scope: &'a Scope) -> Result<Vec<Self>> {
        let tip = |(index, update): (usize, &'a Update)| {
            let tree = knowledge.tree(update.tree?);
            let bases = update.baselines().into_iter().map(|base| Ok(knowledge.tree(tree.repo().tree_of(base)?)));
            let (touched, past) = (Memo::default(), Memo::default());
            let bases = bases.collect::<Result<_>>();
            Some(bases.map(|bases| Self { index, update, tree, bases, is_survey: scope.survey, touched, past }))
        };
        scope.updates.iter().enumerate().filter_map(tip).collect()
    }

    /// The commits that the judged tree is, or would follow.
    pub fn heads(&self) -> Vec<Oid> {
        self.update.pending_on.clone().unwrap_or_else(|| Vec::from_iter(self.update.new))
    }

    /// The paths that differ from any base. Two sound sides can merge into a faulty whole.
    pub fn touched(&self) -> Result<Arc<[RepoPath]>> {
        self.touched.get(&(), || {
            let repo = self.tree.repo();
            let mut touched = BTreeSet::new();
            for base in self.bases.iter().map(|base| base.id).chain(self.bases.is_empty().then(|| repo.empty_tree())) {
                touched.extend(repo.touched(base, self.tree.id)?);
            }
            Ok(touched.into_iter().collect())
        })
    }

    /// All of the tree's paths in a survey, and otherwise the touched ones.
    pub fn paths_in_view(&self) -> Result<Arc<[RepoPath]>> {
        if self.is_survey {
            Ok(self.tree.files()?.iter().map(|file| file.path.clone()).collect())
        } else {
            self.touched()
        }
    }

    /// The touched paths that lead nowhere now.
    pub fn lost(&self) -> Result<Vec<RepoPath>> {
        let mut lost = Vec::new();
        for path in self.touched()?.iter() {
            lost.extend((!self.tree.has(path.bytes())?).then(|| path.clone()));
        }
        Ok(lost)
    }

    pub fn past(&self) -> Result<Arc<Past<'a>>> {
        self.past.get(&(), || {
            let (repo, heads) = (self.tree.repo(), self.heads());
            let to_tip = |old| Move { commit: self.update.tip_commit(), old, new: self.tree.id };
            let mut moves = Vec::new();
            for &parent in self.update.pending_on.iter().flatten() {
                moves.push(to_tip(repo.tree_of(parent)?));
            }
            let limit = self.update.commits.len() + if self.is_survey { LONG_MEMORY } else { SHORT_MEMORY };
            let edits = repo.latest_edits(&heads, limit)?;
            moves.extend(edits.into_iter().map(|(commit, old, new)| Move { commit: Some(commit), old, new }));
            // A rewrite or a merge can drop a file that no plain commit removes.
            moves.extend(self.bases.iter().map(|base| to_tip(base.id)));
            Past::new(self.tree.clone(), &moves).map(Arc::new)
        })
    }

    /// Raises what `look` sees in the tip and in no base. A survey raises the rest too, as old debt.
    pub fn raise(&self, outcome: &mut Outcome, look: impl Fn(&Arc<Tree<'a>>) -> Result<Vec<Finding>>) -> Result<()> {
        let findings = look(&self.tree)?;
        let mut old = HashSet::new();
        for base in &self.bases {
            if findings.iter().any(|finding| !old.contains(&finding.fingerprint)) {
                let seen = if base.id == self.tree.id { findings.clone() } else { look(base)? };
                old.extend(seen.into_iter().map(|finding| finding.fingerprint));
            }
        }
        for finding in findings {
            let is_old = old.contains(&finding.fingerprint);
            self.raise_one(outcome, finding, is_old)?;
        }
        Ok(())
    }

    pub fn raise_one(&self, outcome: &mut Outcome, finding: Finding, is_old: bool) -> Result<()> {
        if is_old && !self.is_survey {
            return Ok(());
        }
        let text = finding.path.as_ref().filter(|_| finding.line.is_some()).map(|path| self.tree.text_at(path));
        let text = text.transpose()?.flatten().unwrap_or_default();
        let line = finding.line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
        let mut raised = Raised::new(self.index, finding.in_commit(self.update.tip_commit().filter(|_| !is_old)));
        (raised.is_old, raised.is_waived) = (is_old, line.to_ascii_lowercase().contains("steward:allow"));
        raised.evidence.line = line.into();
        outcome.raised.push(raised);
        Ok(())
    }
}
