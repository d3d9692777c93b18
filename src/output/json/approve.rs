//! This type is the JSON of `steward approve`.

use serde::Serialize;

/// An `ApproveJson` describes the approval that was recorded, or would have been.
#[derive(Debug, Serialize)]
pub struct ApproveJson<'a> {
    /// This is the full id of the approved commit.
    pub commit: String,
    /// This is the reviewer's name.
    pub by: &'a str,
    pub dry_run: bool,
    /// This is the record that a dry run would add, as a diff.
    pub diff: Option<&'a str>,
    /// The record was pushed to this remote.
    pub pushed_to: Option<&'a str>,
}
