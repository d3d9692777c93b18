//! What the gates blocked, and the lessons in it.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use rusqlite::{Connection, params};

use super::Memory;
use super::entries::Entry;
use crate::finding::{Finding, Severity, check_of};
use crate::text;

const DAY: i64 = 24 * 60 * 60;
/// Blocks within this time make a lesson.
const WINDOW: i64 = 30 * DAY;
/// It has faded when the last of them is this old.
const FADES: i64 = 14 * DAY;

pub struct Block {
    pub code: String,
    pub at: i64,
    pub message: String,
    pub occasion: String,
}

impl Block {
    pub(super) fn insert(&self, connection: &Connection) -> rusqlite::Result<usize> {
        let mut add = connection.prepare_cached(
            "INSERT OR IGNORE INTO blocks (code, at, message, occasion) VALUES (?, ?, ?, ?)",
        )?;
        add.execute(params![self.code, self.at, self.message, self.occasion])
    }
}

pub(super) fn blocks_since(connection: &Connection, since: i64) -> rusqlite::Result<Vec<Block>> {
    let mut query = connection.prepare(
        "SELECT code, at, message, occasion FROM blocks WHERE at >= ? ORDER BY at, rowid",
    )?;
    let block = |row: &rusqlite::Row<'_>| {
        Ok(Block {
            code: row.get(0)?,
            at: row.get(1)?,
            message: row.get(2)?,
            occasion: row.get(3)?,
        })
    };
    query.query_map([since], block)?.collect()
}

fn advice(code: &str) -> String {
    let mut all: HashMap<String, String> =
        toml_edit::de::from_str(include_str!("../../rules/lessons.toml"))
            .expect("the tests load it");
    all.remove(code)
        .or_else(|| all.remove(check_of(code)))
        .unwrap_or_else(|| format!("`steward explain {code}` says how."))
}

impl Memory {
    /// One block for each code among the errors, which are redacted already.
    pub fn record_block(&self, findings: &[Finding], occasion: &str) -> Result<()> {
        let now = super::now();
        self.write(false, |connection| {
            for finding in findings
                .iter()
                .filter(|finding| finding.severity == Severity::Error)
            {
                let place = finding
                    .path
                    .as_ref()
                    .map(|path| format!(" in {path}"))
                    .unwrap_or_default();
                let message = text::shorten(&format!("{}{place}", finding.message), 200);
                Block {
                    code: finding.code.to_string(),
                    at: now,
                    message,
                    occasion: occasion.into(),
                }
                .insert(connection)?;
            }
            connection
                .execute("DELETE FROM blocks WHERE at < ?", [now - WINDOW])
                .map(drop)
        })
    }

    /// The codes that recur, the most often first.
    pub fn friction_lessons(&self) -> Result<Vec<Entry>> {
        let now = super::now();
        let mut by_code: BTreeMap<String, Vec<Block>> = BTreeMap::new();
        for block in self.read(|connection| blocks_since(connection, now - WINDOW))? {
            by_code.entry(block.code.clone()).or_default().push(block);
        }
        let mut recurring: Vec<_> = by_code
            .into_values()
            .filter_map(|mut blocks| Some((blocks.len(), blocks.pop()?)))
            .collect();
        recurring.retain(|(times, last)| *times > 1 && last.at >= now - FADES);
        recurring.sort_by_key(|(times, last)| std::cmp::Reverse((*times, last.at)));
        let lesson = |(
            times,
            Block {
                code, at, message, ..
            },
        ): (usize, Block)| Entry {
            kind: "lesson".into(),
            text: format!(
                "{code} has blocked {times} times lately. Fix: {} Last time: {message}",
                advice(&code)
            ),
            created: Some(at),
            source: Some(code),
            ..Entry::default()
        };
        Ok(recurring.into_iter().map(lesson).collect())
    }
}
