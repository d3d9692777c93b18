//! This module describes the mechanical fixes that `steward check --fix` applies.

use crate::fs::path::RepoPath;

/// A `Fix` is a change to a file that needs no human judgement. It is applied only where the
/// working tree still holds `before`.
#[derive(Clone, Debug)]
pub enum Fix {
    /// The fix replaces part of a text file.
    Text {
        path: RepoPath,
        /// `before` starts on this line, counted from 1.
        line: usize,
        /// This text stands in front of `before` on that line.
        lead: String,
        before: String,
        after: String,
    },
    /// The fix creates, replaces or removes a whole file. `None` means that there is no file.
    File {
        path: RepoPath,
        before: Option<String>,
        after: Option<String>,
    },
    /// The fix points a symbolic link at another target.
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
