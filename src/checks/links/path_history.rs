//! What became of a path that is not there.

use std::fmt;

use anyhow::Result;

use crate::analysis::past::Move;
use crate::analysis::tip::Tip;
use crate::fs::path::RepoPath;
use crate::git::short;

#[derive(Default)]
pub struct PathHistory {
    /// None for a path that was never tracked.
    pub by: Option<Move>,
    pub now: Option<RepoPath>,
}

impl PathHistory {
    pub fn of(tip: &Tip<'_>, gone: &RepoPath) -> Result<Self> {
        let past = tip.past()?;
        Ok(Self {
            by: past.removal(gone).map(|removal| removal.by),
            now: past.successor(gone)?,
        })
    }

    /// Equal for the paths that one commit moved, and for those that it removed.
    pub fn cause(&self) -> Option<String> {
        self.by
            .map(|by| format!("{} {}", by.old, self.now.is_some()))
    }
}

/// The end of a sentence about the path.
impl fmt::Display for PathHistory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(by) = self.by else {
            return f.write_str("does not exist");
        };
        let when = by.commit.map_or("in this change".to_owned(), |commit| {
            format!("in {}", short(commit))
        });
        match &self.now {
            Some(now) => write!(f, "became {now} {when}"),
            None => write!(f, "was removed {when}"),
        }
    }
}
