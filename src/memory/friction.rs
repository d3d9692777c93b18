//! The memory records what the gates block, and turns a code that keeps blocking into a lesson.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use rusqlite::{Connection, Row, params};

use super::database::{Memory, WriteMode};
use super::entries::{LESSON, MemoryEntry};
use super::time::{DAY, now};
use crate::finding::{Finding, Severity, check_of};
use crate::text;

/// A block's message is cut to this many characters.
pub const MAX_MESSAGE_CHARS: usize = 200;

/// Only the blocks within this time count towards a lesson.
const COUNTED_FOR: i64 = 30 * DAY;
/// A lesson is dropped once its last block is this old.
const FADES_AFTER: i64 = 14 * DAY;

/// A `Block` records that one code stopped one push or commit.
pub struct Block {
    pub code: String,
    /// The block happened at this time, in seconds since 1970.
    pub at: i64,
    pub message: String,
    /// This is equal for a block that two hooks see, so that the block counts once.
    pub occasion: String,
}

impl Block {
    /// Stores the block, unless its code is already recorded for its occasion.
    pub fn insert(&self, connection: &Connection) -> rusqlite::Result<()> {
        let mut add = connection.prepare_cached(
            "INSERT OR IGNORE INTO blocks (code, at, message, occasion) VALUES (?, ?, ?, ?)",
        )?;
        add.execute(params![self.code, self.at, self.message, self.occasion])?;
        Ok(())
    }

    fn from_finding(finding: &Finding, at: i64, occasion: &str) -> Self {
        let message = match &finding.path {
            Some(path) => format!("{} in {path}", finding.message),
            None => finding.message.clone(),
        };
        Self {
            code: finding.code.to_string(),
            at,
            message: text::shorten(&message, MAX_MESSAGE_CHARS),
            occasion: occasion.to_owned(),
        }
    }

    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            code: row.get(0)?,
            at: row.get(1)?,
            message: row.get(2)?,
            occasion: row.get(3)?,
        })
    }
}

impl Memory {
    /// Records one block for each code among the errors in `findings`, which are already redacted.
    pub fn record_block(&self, findings: &[Finding], occasion: &str) -> Result<()> {
        let now = now();
        self.write(WriteMode::Commit, |connection| {
            for finding in findings {
                if finding.severity == Severity::Error {
                    Block::from_finding(finding, now, occasion).insert(connection)?;
                }
            }

            connection.execute("DELETE FROM blocks WHERE at < ?", [now - COUNTED_FOR])?;
            Ok(())
        })
    }

    /// Returns a lesson for each code that has lately blocked more than once, most frequent first.
    pub fn friction_lessons(&self) -> Result<Vec<MemoryEntry>> {
        let now = now();
        let blocks = self.read(|connection| blocks_since(connection, now - COUNTED_FOR))?;

        let mut counts = count_by_code(blocks);
        counts.retain(|count| count.times > 1 && count.last.at >= now - FADES_AFTER);
        counts.sort_by_key(|count| Reverse((count.times, count.last.at)));
        Ok(counts.into_iter().map(BlockCount::into_lesson).collect())
    }
}

/// Returns the blocks from the time `since` on, the oldest first.
pub fn blocks_since(connection: &Connection, since: i64) -> rusqlite::Result<Vec<Block>> {
    let mut query = connection.prepare(
        "SELECT code, at, message, occasion FROM blocks WHERE at >= ? ORDER BY at, rowid",
    )?;
    query.query_map([since], Block::from_row)?.collect()
}

/// A `BlockCount` says how often one code has blocked.
struct BlockCount {
    times: usize,
    last: Block,
}

impl BlockCount {
    fn into_lesson(self) -> MemoryEntry {
        let Self { times, last } = self;
        let text = format!(
            "{} has blocked {times} times lately. Fix: {} Last time: {}",
            last.code,
            advice_for(&last.code),
            last.message
        );
        MemoryEntry {
            created: Some(last.at),
            source: Some(last.code),
            ..MemoryEntry::new(LESSON, text)
        }
    }
}

/// Counts `blocks`, which come oldest first.
fn count_by_code(blocks: Vec<Block>) -> Vec<BlockCount> {
    let mut counts: BTreeMap<String, BlockCount> = BTreeMap::new();
    for last in blocks {
        let times = counts.get(&last.code).map_or(0, |count| count.times) + 1;
        counts.insert(last.code.clone(), BlockCount { times, last });
    }
    counts.into_values().collect()
}

/// Returns the sentence that `rules/lessons.toml` has for `code`, or else for its check.
fn advice_for(code: &str) -> String {
    let advice = load_advice();
    match advice.get(code).or_else(|| advice.get(check_of(code))) {
        Some(sentence) => sentence.clone(),
        None => format!("`steward explain {code}` says how."),
    }
}

fn load_advice() -> HashMap<String, String> {
    toml_edit::de::from_str(include_str!("../../rules/lessons.toml"))
        .expect("a test loads the file")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks;

    /// Returns the lessons from blocks that are each given as a code and an age in days.
    fn lessons_from(blocks: &[(&str, i64)]) -> Vec<MemoryEntry> {
        let memory = Memory::in_ram().unwrap();
        for &(code, days) in blocks {
            let block = Block {
                code: code.to_owned(),
                at: now() - days * DAY,
                message: format!("{days} days ago"),
                occasion: days.to_string(),
            };
            memory.read(|connection| block.insert(connection)).unwrap();
        }
        memory.friction_lessons().unwrap()
    }

    #[test]
    fn a_code_that_blocked_twice_lately_is_a_lesson() {
        let lessons = lessons_from(&[("build/failed", 10), ("build/failed", 20)]);

        assert_eq!(lessons.len(), 1);
        let text = &lessons[0].text;
        assert!(text.starts_with("build/failed has blocked 2 times lately. Fix: Run"));
        assert!(text.ends_with("Last time: 10 days ago"));
    }

    #[test]
    fn a_lesson_fades_and_old_or_repeated_blocks_do_not_count() {
        assert!(lessons_from(&[("files/private", 16), ("files/private", 17)]).is_empty());
        assert!(lessons_from(&[("rules/coupling", 1), ("rules/coupling", 40)]).is_empty());
        assert!(lessons_from(&[("rules/coupling", 1), ("rules/coupling", 1)]).is_empty());
    }

    #[test]
    fn the_most_frequent_code_comes_first() {
        let lessons = lessons_from(&[("a/a", 1), ("a/a", 2), ("b/b", 3), ("b/b", 4), ("b/b", 5)]);
        assert_eq!(lessons[0].source.as_deref(), Some("b/b"));
    }

    #[test]
    fn advice_is_for_the_code_or_else_for_its_check() {
        assert!(advice_for("commit/length").starts_with("Keep the subject short"));
        assert!(advice_for("commit/format").starts_with("Write the subject"));
        assert_eq!(advice_for("a/b"), "`steward explain a/b` says how.");
    }

    #[test]
    fn all_advice_is_for_a_real_check_or_code() {
        for name in load_advice().keys() {
            assert_eq!(checks::catalog().validate(name, &[]), Ok(()));
        }
    }
}
