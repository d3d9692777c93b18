//! The checks. Each says what it sees; the engine decides what is new, accepted and severe.

pub mod branch;
pub mod build;
pub mod commit;
pub mod conflict_markers;
pub mod deadwood;
pub mod debug;
pub mod drift;
pub mod files;
pub mod grove;
pub mod links;
pub mod policy;
pub mod reading;
mod rewrite;
pub mod rules;
pub mod secrets;
pub mod skills;

use anyhow::Result;

use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::config::{Allow, Evidence};
use crate::finding::Finding;
use crate::git::Repo;
use crate::scope::{Scope, Step, Update};
use crate::secrets::Redactor;
use reading::Reader;

pub trait Check: Sync {
    fn name(&self) -> &'static str;

    /// Why there is nothing to do for this update.
    fn idle(&self, update: &Update) -> Option<Skip> {
        unless_on(self.name(), update)
    }

    /// Set by a check that reads files, which it then shares one pass over with the others.
    fn reader(&self) -> Option<&dyn Reader> {
        None
    }

    /// Work that a survey will need, to be done while the files are being read.
    fn prepare(&self, _knowledge: &Analysis<'_>, _tip: &Tip<'_>) {}

    /// Judges what is not in any one file's content.
    fn check(&self, _context: &Context<'_, '_>, _outcome: &mut Outcome) -> Result<()> {
        Ok(())
    }

    /// Judges how the other checks' findings were accepted.
    fn review(
        &self,
        _context: &Context<'_, '_>,
        _ledger: &Ledger<'_>,
        _outcome: &mut Outcome,
    ) -> Result<()> {
        Ok(())
    }

    /// A check that reads the whole repository runs only in its own report, or when `--only` names it.
    fn is_on_request(&self) -> bool {
        false
    }

    /// A check that runs the repository's own commands goes last, and only where they are trusted.
    fn runs_commands(&self) -> bool {
        false
    }
}

#[derive(Clone)]
pub struct Skip {
    pub reason: String,
    /// The repository asks for this check, and would expect it to have run.
    pub is_notable: bool,
}

impl Skip {
    pub fn routine(reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            is_notable: false,
        }
    }

    pub fn notable(reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            is_notable: true,
        }
    }
}

fn unless_on(check: &str, update: &Update) -> Option<Skip> {
    if update.config().is_off(check) {
        Some(Skip::notable("off in steward.toml"))
    } else {
        (!update.holds_project() && !matches!(check, "secrets" | "files"))
            .then(|| Skip::routine("the ref is neither a branch nor a tag"))
    }
}

pub struct Context<'a, 'r> {
    pub repo: &'a Repo,
    pub analysis: &'a Analysis<'r>,
    pub all_tips: &'a [Tip<'r>],
    pub scope: &'a Scope,
    /// For each update, whether the check is to judge it.
    pub active: &'a [bool],
    pub steps: &'a [Step],
    pub redactor: &'a Redactor,
}

impl<'r> Context<'_, 'r> {
    pub fn tips(&self) -> impl Iterator<Item = &Tip<'r>> {
        self.all_tips.iter().filter(|tip| self.active[tip.index])
    }

    pub fn updates(&self) -> impl Iterator<Item = (usize, &Update)> {
        self.scope
            .updates
            .iter()
            .enumerate()
            .filter(|(index, _)| self.active[*index])
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| self.active[step.update])
    }
}

#[derive(Default)]
pub struct Outcome {
    pub raised: Vec<RawFinding>,
    pub notes: Vec<String>,
    /// Set by a check that found nothing to do once it looked.
    pub skip: Option<Skip>,
}

impl Outcome {
    /// Several refs may have the same to say.
    pub fn note(&mut self, note: String) {
        self.notes
            .extend((!self.notes.contains(&note)).then_some(note));
    }

    pub fn emit(&mut self, update: usize, finding: Finding) {
        self.raised.push(RawFinding::new(update, finding));
    }
}

/// A finding, before severity and allowances are applied.
#[derive(Clone)]
pub struct RawFinding {
    pub finding: Finding,
    /// The update whose policy governs it.
    pub update: usize,
    /// Found by a survey of the whole tip.
    pub is_pre_existing: bool,
    /// Its line carries an allow comment.
    pub is_waived: bool,
    /// That line is new.
    pub is_freshly_waived: bool,
    /// It is about the policy, which therefore has no say in it.
    pub is_final: bool,
    pub evidence: Evidence,
}

impl RawFinding {
    pub fn new(update: usize, finding: Finding) -> Self {
        Self {
            finding,
            update,
            is_pre_existing: false,
            is_waived: false,
            is_freshly_waived: false,
            is_final: false,
            evidence: Evidence::default(),
        }
    }
}

/// What became of the allowances in one run.
#[derive(Default)]
pub struct Ledger<'a> {
    /// New findings that a comment or `.gitleaksignore` accepted.
    pub waived: Vec<&'a RawFinding>,
    /// Entries that accept nothing any more, each with its update.
    pub unused: Vec<(usize, &'a Allow)>,
}
