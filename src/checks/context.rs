//! A context is what the engine gives a check to work on.

use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::finding::Catalog;
use crate::git::Repo;
use crate::scope::{DiffStep, Scope, Update};
use crate::secrets::Redactor;

/// A `Context` is one check's view of a run. Its methods leave out the refs that the check skips.
#[derive(Clone, Copy)]
pub struct Context<'a, 'r> {
    pub repo: &'a Repo,
    pub catalog: &'static Catalog,
    pub analysis: &'a Analysis<'r>,
    pub scope: &'a Scope,
    /// These are the tips of all updates, including those that the check skips.
    pub all_tips: &'a [Tip<'r>],
    /// These are the steps of all updates, including those that the check skips.
    pub steps: &'a [DiffStep],
    /// This says, for each of the scope's updates, whether the check applies to it.
    pub active: &'a [bool],
    /// This redacts text that a check is about to cut or reword, which would hide a secret from the
    /// engine's own redaction.
    pub redactor: &'a Redactor,
}

impl<'r> Context<'_, 'r> {
    /// Returns the tips that the check applies to.
    pub fn tips(&self) -> impl Iterator<Item = &Tip<'r>> {
        self.all_tips.iter().filter(|tip| self.active[tip.index])
    }

    /// Returns the updates that the check applies to, each with its index in the scope.
    pub fn updates(&self) -> impl Iterator<Item = (usize, &Update)> {
        let updates = self.scope.updates.iter().enumerate();
        updates.filter(|(index, _)| self.active[*index])
    }

    /// Returns the steps that the check applies to.
    pub fn steps(&self) -> impl Iterator<Item = &DiffStep> {
        self.steps.iter().filter(|step| self.active[step.update])
    }
}
