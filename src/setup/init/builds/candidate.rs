//! This module defines a command that could be a project's build, and ranks it among others.

use std::cmp::Reverse;
use std::sync::Arc;

use tracing::info;

use super::effects::Effects;
use super::recipes::{RECIPES, Role};
use crate::fs::path::RepoPath;
use crate::secrets::{self, ScanSource};

/// An `Origin` is the evidence for a candidate. The stronger comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// CI runs the command.
    Ci,
    /// The manifest has such a script, or its tool such a command.
    Manifest,
    /// A Makefile or a justfile has such a target.
    Target,
    /// The command is steward's own check of syntax.
    Syntax,
}

/// A `Candidate` is a command that checks something, can fail, and does no harm.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub run: String,
    pub dir: RepoPath,
    pub origin: Origin,
    /// This file showed the command.
    pub file: RepoPath,
    pub effects: Arc<Effects>,
    /// This says why the command may block a sound push. It completes the sentence "It ...".
    pub doubt: Option<&'static str>,
}

impl Candidate {
    /// Returns the candidate with any doubt that its effects raise, or `None` if it is not fit.
    pub fn vetted(mut self) -> Option<Self> {
        let effects = &self.effects;
        let can_fail = effects.checks().next().is_some();
        if !can_fail {
            return None;
        }
        if let Some(hazard) = effects.hazard {
            info!(
                "`{}` of {} is no build, because it {hazard}",
                self.run, self.file
            );
            return None;
        }
        if !secrets::scan(self.run.as_bytes(), ScanSource::default()).is_empty() {
            return None;
        }

        if effects.has_role(Role::Tests) {
            self.doubt = Some("runs tests, which may be slow or need services");
        }
        self.doubt = self.doubt.or(effects.doubt);
        Some(self)
    }

    /// Returns a key by which the better candidate sorts first.
    pub fn rank(&self) -> impl Ord + use<> {
        let effects = &self.effects;

        // A script such as `build:storybook` is for a part of the project.
        let entry = effects.entry.as_deref();
        let is_for_a_part = entry.is_some_and(|name| RECIPES.role_of_name(name).is_none());
        let named_role = entry.and_then(|name| RECIPES.role_of_name(name));
        let role = effects.checks().map(|work| work.role).min();

        (
            self.doubt.is_some(),
            self.origin == Origin::Syntax,
            effects.has_role(Role::Tests),
            self.origin,
            is_for_a_part,
            role,
            named_role.or(role),
            Reverse(effects.checks().count()),
            self.run.len(),
        )
    }
}
