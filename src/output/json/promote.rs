//! These types are the JSON of `steward promote`.

use serde::Serialize;

use super::report::ReportJson;

/// A `PromoteJson` says how a promotion ended.
#[derive(Debug, Serialize)]
pub struct PromoteJson<'a> {
    /// One fixed word for the outcome, such as `promoted` or `conflict`.
    pub result: &'static str,
    /// The outcome in a sentence.
    pub message: String,
    /// The shell commands to run next.
    pub commands: Vec<String>,
    pub dry_run: bool,
    /// The new tip of the release branch, if it moved.
    pub commit: Option<String>,
    /// The commits that were promoted, or would have been, oldest first.
    pub commits: Vec<PromotedCommit>,
    /// The people who approved the newest of those commits.
    pub reviewers: Vec<String>,
    /// The paths in which the two branches conflict.
    pub conflicts: Vec<String>,
    /// The report of the checks on the merge, if they ran.
    pub seal: Option<ReportJson<'a>>,
    /// What git printed, if the push was refused.
    pub output: Option<String>,
    pub notes: Vec<String>,
}

/// A `PromotedCommit` is one commit that a promotion brings to the release branch.
#[derive(Debug, Serialize)]
pub struct PromotedCommit {
    /// The full id.
    pub commit: String,
    pub subject: String,
}
