//! A breadcrumb says where the last session in a worktree left off.

use std::path::Path;

use anyhow::Result;
use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::database::{Memory, WriteMode};
use super::time::{DAY, now};

const KEPT_FOR: i64 = 90 * DAY;

/// A `Breadcrumb` sums up one session. Its text is already redacted, and it is stored as JSON.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Breadcrumb {
    pub branch: Option<String>,
    /// This is the short id of the commit that was checked out.
    pub head: Option<String>,
    /// These are the newest few of the session's commits, each as its id and subject.
    pub commits: Vec<String>,
    pub commit_count: usize,
    /// These are the most severe few of the open findings, each as its code and place.
    pub findings: Vec<String>,
    /// This is `None` if the checks did not run, or did not finish.
    pub finding_count: Option<usize>,
}

/// A `DatedBreadcrumb` is a stored breadcrumb, with the time at which it was left.
pub struct DatedBreadcrumb {
    /// The breadcrumb was left at this time, in seconds since 1970.
    pub left_at: i64,
    pub breadcrumb: Breadcrumb,
}

impl Memory {
    /// Replaces the breadcrumb of `worktree`, and drops those of worktrees that are long unused.
    pub fn leave_breadcrumb(&self, worktree: &Path, breadcrumb: &Breadcrumb) -> Result<()> {
        let json = serde_json::to_string(breadcrumb)?;
        let now = now();

        self.write(WriteMode::Commit, |connection| {
            connection.execute("DELETE FROM breadcrumbs WHERE at < ?", [now - KEPT_FOR])?;
            connection.execute(
                "REPLACE INTO breadcrumbs (worktree, at, trail) VALUES (?, ?, ?)",
                params![worktree.to_string_lossy(), now, json],
            )?;
            Ok(())
        })
    }

    /// Returns the breadcrumb of `worktree`, or `None` if it has none that can be read.
    pub fn last_breadcrumb(&self, worktree: &Path) -> Result<Option<DatedBreadcrumb>> {
        let query = "SELECT at, trail FROM breadcrumbs WHERE worktree = ?";
        let row: Option<(i64, String)> = self.read(|connection| {
            connection
                .query_row(query, [worktree.to_string_lossy()], |row| row.try_into())
                .optional()
        })?;

        let Some((left_at, json)) = row else {
            return Ok(None);
        };
        let Ok(breadcrumb) = serde_json::from_str(&json) else {
            return Ok(None);
        };
        Ok(Some(DatedBreadcrumb {
            left_at,
            breadcrumb,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_worktree_keeps_only_its_own_last_breadcrumb() {
        let memory = Memory::in_ram().unwrap();
        let worktree = Path::new("one");

        for commit_count in [1, 2] {
            let breadcrumb = Breadcrumb {
                commit_count,
                ..Breadcrumb::default()
            };
            memory.leave_breadcrumb(worktree, &breadcrumb).unwrap();
        }

        let last = memory.last_breadcrumb(worktree).unwrap().unwrap();
        assert_eq!(last.breadcrumb.commit_count, 2);
        assert!(memory.last_breadcrumb(Path::new("two")).unwrap().is_none());
    }
}
