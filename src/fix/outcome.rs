//! This module describes what a run of `steward fix` did, or would do.

use crate::engine::{Report, Verdict};
use crate::git::{Oid, Transaction};
use crate::secrets::Redactor;

/// A `FixOutcome` is the result of one run. Only its report is redacted already.
#[derive(Default)]
pub struct FixOutcome {
    /// These commits were changed or dropped, the oldest first.
    pub commits: Vec<FixedCommit>,
    pub transaction: Transaction,
    /// These files were changed on disk.
    pub changed_files: Vec<String>,
    /// These are the fixes to pages, as a unified diff.
    pub diff: String,
    pub notes: Vec<String>,
    /// This lists what is left to do by hand. An undo has none.
    pub report: Option<Report>,
    /// This knows the secrets that were taken out.
    pub redactor: Redactor,
}

/// A `FixedCommit` is a commit that was changed, and not merely given a new parent.
pub struct FixedCommit {
    pub old: Oid,
    /// There is none if the commit was dropped.
    pub new: Option<Oid>,
    /// This is the subject that it had.
    pub subject: String,
    pub changes: Vec<String>,
}

impl FixOutcome {
    /// Returns the verdict on what is left.
    pub fn verdict(&self) -> Verdict {
        self.report.as_ref().map_or(Verdict::Pass, Report::verdict)
    }

    /// Returns whether no ref and no file changes.
    pub fn is_empty(&self) -> bool {
        self.transaction.is_empty() && self.changed_files.is_empty()
    }
}
