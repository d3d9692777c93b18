//! Notes, decisions, plans, handoffs and people's own lessons.

use anyhow::{Result, ensure};
use rusqlite::{Connection, OptionalExtension, Params, params};

use super::Memory;
use crate::secrets::Redactor;
use crate::text;

pub const KINDS: [&str; 5] = ["note", "decision", "plan", "handoff", "lesson"];
const LONGEST: usize = 256 << 10;

#[derive(Clone, Default)]
pub struct Entry {
    /// None for what is not stored: a section of a page, or a lesson that a gate taught.
    pub id: Option<i64>,
    pub kind: String,
    pub text: String,
    pub created: Option<i64>,
    pub branch: Option<String>,
    /// The agent, project or page that it is from.
    pub source: Option<String>,
}

/// An entry that is fit to store. Redacting is the only way to make one.
pub struct Storable(Entry);

impl Storable {
    pub fn new(entry: Entry, redactor: &Redactor) -> Result<Self> {
        ensure!(
            entry.text.len() <= LONGEST,
            "an entry holds at most 256 KiB; store a summary, and the path of the rest"
        );
        ensure!(
            KINDS.contains(&&*entry.kind),
            "`{}` is not a kind of entry; the kinds are {}",
            text::shorten(&entry.kind, 40),
            KINDS.join(", ")
        );
        let text = redactor.redact(
            entry
                .text
                .trim_start_matches('\u{feff}')
                .replace("\r\n", "\n")
                .replace('\0', " ")
                .trim(),
        );
        ensure!(
            !text.is_empty(),
            "there is nothing to store; give some text"
        );
        let [branch, source] =
            [entry.branch, entry.source].map(|field| field.map(|field| redactor.redact(&field)));
        Ok(Self(Entry {
            text,
            branch,
            source,
            created: entry.created.or_else(|| Some(super::now())),
            ..entry
        }))
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Returns its id, and whether it is new. Saying the same again only makes it the latest.
    pub(super) fn insert(&self, connection: &Connection) -> rusqlite::Result<(i64, bool)> {
        let Entry {
            kind,
            text,
            created,
            branch,
            source,
            ..
        } = &self.0;
        let digest = text::digest([kind, text]);
        let mut renew = connection.prepare_cached(
            "UPDATE entries SET created = max(created, ?) WHERE digest = ? RETURNING id",
        )?;
        if let Some(known) = renew
            .query_row(params![created, digest], |row| row.get(0))
            .optional()?
        {
            return Ok((known, false));
        }
        let mut add = connection.prepare_cached(
            "INSERT INTO entries (kind, text, created, branch, source, digest) VALUES (?, ?, ?, ?, ?, ?)",
        )?;
        Ok((
            add.insert(params![kind, text, created, branch, source, digest])?,
            true,
        ))
    }
}

/// `clause` is steward's own SQL. Users' text goes in `values`.
pub(super) fn select(
    connection: &Connection,
    clause: &str,
    values: impl Params,
) -> rusqlite::Result<Vec<Entry>> {
    let mut query = connection.prepare_cached(&format!(
        "SELECT id, kind, text, created, branch, source FROM entries {clause}"
    ))?;
    let entry = |row: &rusqlite::Row<'_>| {
        Ok(Entry {
            id: row.get(0)?,
            kind: row.get(1)?,
            text: row.get(2)?,
            created: row.get(3)?,
            branch: row.get(4)?,
            source: row.get(5)?,
        })
    };
    query.query_map(values, entry)?.collect()
}

impl Memory {
    pub fn add(&self, entry: &Storable, is_dry_run: bool) -> Result<(i64, bool)> {
        self.write(is_dry_run, |connection| entry.insert(connection))
    }

    pub fn latest(&self, kind: &str, most: usize) -> Result<Vec<Entry>> {
        self.read(|connection| {
            select(
                connection,
                "WHERE kind = ? ORDER BY created DESC, id DESC LIMIT ?",
                params![kind, most as i64],
            )
        })
    }

    pub fn count(&self, kind: &str) -> Result<usize> {
        self.read(|connection| {
            connection
                .query_row(
                    "SELECT count(*) FROM entries WHERE kind = ?",
                    [kind],
                    |row| row.get::<_, i64>(0),
                )
                .map(|count| count as usize)
        })
    }

    /// Each name is an entry's id, or a code whose blocks are to go. Returns the text of each, and forgets none if one is unknown.
    pub fn forget(&self, names: &[String], is_dry_run: bool) -> Result<Vec<String>> {
        let forget = |connection: &Connection, name: &String| match name.parse::<i64>() {
            Ok(id) => connection
                .query_row(
                    "DELETE FROM entries WHERE id = ? RETURNING text",
                    [id],
                    |row| row.get(0),
                )
                .optional(),
            Err(_) => connection
                .execute("DELETE FROM blocks WHERE code = ?", [name])
                .map(|rows| (rows > 0).then(|| format!("the blocks by {name}"))),
        };
        let all = |is_dry_run| {
            self.write(is_dry_run, |connection| {
                names
                    .iter()
                    .map(|name| forget(connection, name))
                    .collect::<rusqlite::Result<Vec<_>>>()
            })
        };
        let found = all(true)?;
        if let Some((unknown, _)) = names.iter().zip(&found).find(|(_, found)| found.is_none()) {
            anyhow::bail!(
                "there is no entry or lesson `{unknown}`, so nothing was forgotten; `steward memory search` shows their ids"
            );
        }
        if !is_dry_run {
            all(false)?;
            // The log would otherwise keep the text for a while.
            self.read(|connection| connection.pragma_update(None, "wal_checkpoint", "TRUNCATE"))?;
        }
        Ok(found.into_iter().flatten().collect())
    }
}
