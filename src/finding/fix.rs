//! The mechanical fixes that `steward check --fix` applies.

use crate::fs::path::RepoPath;

/// A mechanical fix. It is applied only where the working tree still holds `before`.
#[derive(Clone, Debug)]
pub enum Fix {
    /// Replaces part of a text file.
    Text {
        path: RepoPath,
        /// The line on which `before` starts, counted from 1.
        line: usize,
        /// The text that stands in front of `before` on that line.
        lead: String,
        before: String,
        after: String,
    },
    /// Creates, replaces or removes a whole file. `None` means that there is no file.
    File {
        path: RepoPath,
        before: Option<String>,
        after: Option<String>,
    },
    /// Points a symbolic link at another target.
    Link {
        path: RepoPath,
        before: String,
        after: String,
    },
}

impl Fix {
    /// Returns the path that the fix changes.
    pub fn path(&self) -> &RepoPath {
        match self {
            Self::Text { path, .. } | Self::File { path, .. } | Self::Link { path, .. } => path,
        }
    }
}
