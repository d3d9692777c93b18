//! A cause is what several findings have in common, so that a reviewer can be told of it once.

use crate::fs::path::RepoPath;

/// A `Cause` says why a finding came about. It plays no part in the fingerprint.
///
/// It does not derive `Debug`, because its text is never redacted. Redact whatever is made from it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Cause {
    /// There is nothing at this path.
    MissingPath(RepoPath),
    /// The code no longer has this name.
    MissingName(String),
    /// A page miscounts the things that the singular `noun` names, of which there are `actual`.
    Count { noun: String, actual: usize },
    /// An index or a manifest disagrees with the components that this singular noun names.
    Listing(&'static str),
    /// The findings have one fault, and their messages differ only in detail.
    Fault {
        /// This says what is wrong, in words that hold for each of them.
        statement: String,
        /// This says what to do about them all.
        help: String,
    },
}

impl Cause {
    /// Makes a [`Cause::Fault`].
    pub fn fault(statement: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Fault {
            statement: statement.into(),
            help: help.into(),
        }
    }
}
