//! This type is the JSON of `steward approve`.

use serde::Serialize;

/// An `ApproveJson` describes the approval that was recorded, or would have been.
#[derive(Debug, Serialize)]
pub struct ApproveJson<'a> {
    /// The full id of the approved commit.
    pub commit: String,
    /// The reviewer's name.
    pub by: &'a str,
    pub dry_run: bool,
    /// The record that a dry run would add, as a diff.
    pub diff: Option<&'a str>,
    /// The remote that the record was pushed to.
    pub pushed_to: Option<&'a str>,
}
