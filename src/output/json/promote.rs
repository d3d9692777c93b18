//! These types are the JSON of `steward promote`.

use serde::Serialize;

use super::report::ReportJson;

/// A `PromoteJson` says how a promotion ended.
#[derive(Debug, Serialize)]
pub struct PromoteJson<'a> {
    /// This is one fixed word for the outcome, such as `promoted` or `conflict`.
    pub result: &'static str,
    /// The message gives the outcome in a sentence.
    pub message: String,
    /// These are the shell commands to run next.
    pub commands: Vec<String>,
    pub dry_run: bool,
    /// This is the new tip of the release branch, if it moved.
    pub commit: Option<String>,
    /// These are the commits that were promoted, or would have been, oldest first.
    pub commits: Vec<PromotedCommit>,
    /// These people approved the newest of those commits.
    pub reviewers: Vec<String>,
    /// The two branches conflict in these paths.
    pub conflicts: Vec<String>,
    /// This is the report of the checks on the merge, if they ran.
    pub seal: Option<ReportJson<'a>>,
    /// Git printed this, if the push was refused.
    pub output: Option<String>,
    pub notes: Vec<String>,
}

/// A `PromotedCommit` is one commit that a promotion brings to the release branch.
#[derive(Debug, Serialize)]
pub struct PromotedCommit {
    /// This is the commit's full id.
    pub commit: String,
    pub subject: String,
}
