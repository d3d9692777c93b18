//! This module describes the changes to commits that `steward fix` makes.

use crate::git::{Oid, short_id};

/// A `Repair` is a change to unpushed commits that makes a finding go.
///
/// It does not derive `Debug`, because a subject may quote a secret.
#[derive(Clone, PartialEq, Eq)]
pub enum Repair {
    /// The lines that start with this key are dropped from the commit's message.
    DropTrailer(String),
    /// The author's `Signed-off-by` line is added to the commit's message.
    SignOff,
    /// The body of the commit's message is set apart from the subject, and its lines are wrapped.
    Reflow,
    /// The commit is folded into the one that its subject names.
    Fold,
    /// The commit gets a subject, which only the user can choose.
    Reword { suggestion: Option<String> },
    /// The value is taken out of every file and message.
    RemoveSecret,
    /// The finding's file is taken out of every commit.
    RemoveFile,
    /// The commits go from the release branch to the work branch.
    MoveToWorkBranch,
}

impl Repair {
    /// Returns the help for a secret or a file that must come out of `commit`.
    pub fn removal_help(commit: Oid) -> String {
        format!(
            "take it out of commit {} and any later one, since a new commit is not enough",
            short_id(commit)
        )
    }

    /// Returns whether the repair takes something out of the files of commits.
    pub fn removes_content(&self) -> bool {
        matches!(self, Self::RemoveSecret | Self::RemoveFile)
    }
}
