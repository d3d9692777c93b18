//! These types are the JSON of `steward fix`.

use serde::Serialize;

use super::report::ReportJson;

/// A `FixJson` says what a run changed, or would change.
#[derive(Debug, Serialize)]
pub struct FixJson<'a> {
    pub dry_run: bool,
    /// These are the commits that were changed or dropped, oldest first.
    pub commits: Vec<FixedCommitJson>,
    pub refs: Vec<MovedRefJson>,
    /// These are the paths of the files that were fixed on disk.
    pub changed: Vec<String>,
    /// This gives the fixes to pages as a unified diff, if there are any.
    pub diff: Option<String>,
    pub notes: Vec<String>,
    /// This is the report of what is left. An undo has none.
    pub check: Option<ReportJson<'a>>,
}

/// A `FixedCommitJson` is one commit that was changed or dropped.
#[derive(Debug, Serialize)]
pub struct FixedCommitJson {
    pub old: String,
    /// There is none for a dropped commit, and none in a dry run.
    pub new: Option<String>,
    /// This is the subject that it had.
    pub subject: String,
    /// Each of these says in a few words what was changed.
    pub changes: Vec<String>,
}

/// A `MovedRefJson` is one ref that was moved.
#[derive(Debug, Serialize)]
pub struct MovedRefJson {
    /// This is the full name.
    pub name: String,
    /// There is none for a ref that is created.
    pub old: Option<String>,
    /// There is none for a ref that is deleted, and none in a dry run.
    pub new: Option<String>,
}
