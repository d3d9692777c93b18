//! This module describes the changes to commits that `steward fix` makes.

/// A `Repair` is a change to unpushed commits that makes a finding go.
///
/// It does not derive `Debug`, because a subject may quote a secret.
#[derive(Clone, PartialEq, Eq)]
pub enum Repair {
    /// The lines that start with this key are dropped from the commit's message.
    DropTrailer(String),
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
    /// Returns whether the repair takes something out of the files of commits.
    pub fn removes_content(&self) -> bool {
        matches!(self, Self::RemoveSecret | Self::RemoveFile)
    }
}
