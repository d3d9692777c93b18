//! This module defines the JSON of a command that writes files.

use serde::Serialize;

/// A `ChangesJson` says what a command changed, or would change in a dry run.
#[derive(Debug, Serialize)]
pub struct ChangesJson<T> {
    pub dry_run: bool,
    /// These are the paths of the files that change.
    pub changed: Vec<String>,
    /// A dry run gives the changes as a unified diff.
    pub diff: Option<String>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// These are the command's own fields. It is `()` for a command that has none.
    #[serde(flatten)]
    pub extra: T,
}
