//! Says what became of a path that is not there.

use std::fmt;

use anyhow::Result;

use crate::analysis::removal_history::TreeChange;
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;
use crate::git::short_id;

/// A `PathHistory` says when a path went, and where to. The default is for one that never existed.
///
/// It displays as the end of a sentence about the path, such as "was removed in this change".
#[derive(Default)]
pub struct PathHistory {
    /// This is the step of history that took it away.
    pub removed_by: Option<TreeChange>,
    /// This is where the file is now, if it was renamed.
    pub successor: Option<RepoPath>,
    /// This says whether no other file could be the successor.
    is_sure: bool,
}

impl PathHistory {
    /// Looks for `gone` in the history of `tip`.
    pub fn of(tip: &Tip<'_>, gone: &RepoPath) -> Result<Self> {
        let history = tip.removal_history()?;
        Ok(Self {
            removed_by: history.removal(gone).map(|removal| removal.by),
            successor: history.successor(gone)?,
            is_sure: history.is_sure_of_successor(gone)?,
        })
    }

    /// Returns the successor, if it is certain enough for a fix to write it.
    pub fn sure_successor(&self) -> Option<&RepoPath> {
        if !self.is_sure {
            return None;
        }
        self.successor.as_ref()
    }

    /// Works like [`Self::of`] if `tree` is the tip's. A base's findings are only compared by
    /// fingerprint, so they need no history.
    pub fn if_at_tip(tip: &Tip<'_>, tree: &Tree<'_>, gone: &RepoPath) -> Result<Self> {
        if tree.id == tip.tree.id {
            Self::of(tip, gone)
        } else {
            Ok(Self::default())
        }
    }

    /// Returns a key that is equal for the paths that one commit moved, and for those it removed.
    ///
    /// The key is hashed into a group's fingerprint, so its form must not change.
    pub fn cause(&self) -> Option<String> {
        let removal = self.removed_by?;
        Some(format!("{} {}", removal.old, self.successor.is_some()))
    }
}

impl fmt::Display for PathHistory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(removal) = self.removed_by else {
            return f.write_str("does not exist");
        };

        match &self.successor {
            Some(successor) => write!(f, "became {successor}")?,
            None => f.write_str("was removed")?,
        }
        match removal.commit {
            Some(commit) => write!(f, " in {}", short_id(commit)),
            None => f.write_str(" in this change"),
        }
    }
}
