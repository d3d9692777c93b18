//! Where the last session in a worktree left off.

use std::path::Path;

use anyhow::Result;
use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::Memory;

const KEPT_FOR: i64 = 90 * 24 * 60 * 60;

/// Its text is redacted already.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trail {
    pub branch: Option<String>,
    pub head: Option<String>,
    /// The newest few, each as its id and subject.
    pub commits: Vec<String>,
    pub commit_count: usize,
    /// The gravest few, each as its code and place.
    pub findings: Vec<String>,
    /// None where they were not looked for.
    pub finding_count: Option<usize>,
}

impl Memory {
    pub fn leave(&self, worktree: &Path, trail: &Trail) -> Result<()> {
        let (trail, now) = (serde_json::to_string(trail)?, super::now());
        self.write(false, |connection| {
            connection.execute("DELETE FROM breadcrumbs WHERE at < ?", [now - KEPT_FOR])?;
            connection
                .execute(
                    "REPLACE INTO breadcrumbs (worktree, at, trail) VALUES (?, ?, ?)",
                    params![worktree.to_string_lossy(), now, trail],
                )
                .map(drop)
        })
    }

    /// With when it was left.
    pub fn trail(&self, worktree: &Path) -> Result<Option<(i64, Trail)>> {
        let query = "SELECT at, trail FROM breadcrumbs WHERE worktree = ?";
        let found: Option<(i64, String)> = self.read(|connection| {
            connection
                .query_row(query, [worktree.to_string_lossy()], |row| row.try_into())
                .optional()
        })?;
        Ok(found.and_then(|(at, trail)| Some((at, serde_json::from_str(&trail).ok()?))))
    }
}
