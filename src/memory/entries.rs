//! An entry is a note, a decision, a plan, a handoff, or a lesson that a person wrote.

use anyhow::{Result, bail, ensure};
use rusqlite::{Connection, OptionalExtension, Params, Row, params};

use super::database::{Memory, WriteMode, from_sql_integer, to_sql_integer};
use super::time::now;
use crate::secrets::Redactor;
use crate::text::{self, byte_size};

/// A note is the kind of an entry for which no other kind was given.
pub const NOTE: &str = "note";
/// A handoff says what was finished, what comes next, and what stands in the way.
pub const HANDOFF: &str = "handoff";
/// A lesson is handed to agents when they start.
pub const LESSON: &str = "lesson";
/// A section is a part of an instruction file. It is searched, but never stored.
pub const SECTION: &str = "section";

/// These are the kinds of entry that can be stored.
pub const KINDS: [&str; 5] = [NOTE, "decision", "plan", HANDOFF, LESSON];

const MAX_TEXT_BYTES: usize = 256 << 10;

/// A `MemoryEntry` is one thing that the memory holds, or that a search can find.
///
/// It does not derive `Debug`, because its text may hold a secret until it is redacted.
#[derive(Clone, Default)]
pub struct MemoryEntry {
    /// This is `None` for what is not stored: a section, or a lesson drawn from blocked pushes.
    pub id: Option<i64>,
    pub kind: String,
    pub text: String,
    /// The entry was last stored at this time, in seconds since 1970.
    pub created: Option<i64>,
    /// This branch was checked out when the entry was stored.
    pub branch: Option<String>,
    /// The entry is from this agent, project or file.
    pub source: Option<String>,
}

impl MemoryEntry {
    /// Makes an entry that has only a kind and a text.
    pub fn new(kind: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            kind: kind.into(),
            text: text.into(),
            ..Self::default()
        }
    }

    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            kind: row.get(1)?,
            text: row.get(2)?,
            created: row.get(3)?,
            branch: row.get(4)?,
            source: row.get(5)?,
        })
    }
}

/// A `RedactedEntry` is fit to store. The memory takes no other, so no caller can skip redaction.
pub struct RedactedEntry(MemoryEntry);

/// An `Insertion` says what storing an entry did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Insertion {
    pub id: i64,
    /// This is false if the memory already had an entry with the same kind and text.
    pub is_new: bool,
}

impl RedactedEntry {
    /// Validates `entry`, tidies its text, and takes the secrets out of it.
    pub fn new(entry: MemoryEntry, redactor: &Redactor) -> Result<Self> {
        ensure!(
            entry.text.len() <= MAX_TEXT_BYTES,
            "an entry holds at most {}; store a summary, and the path of the rest",
            byte_size(MAX_TEXT_BYTES as u64)
        );
        ensure!(
            KINDS.contains(&entry.kind.as_str()),
            "`{}` is not a kind of entry; the kinds are {}",
            text::shorten(&entry.kind, 40),
            KINDS.join(", ")
        );

        let tidy = entry
            .text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\0', " ");
        let text = redactor.redact(tidy.trim());
        ensure!(
            !text.is_empty(),
            "there is nothing to store; give some text"
        );

        Ok(Self(MemoryEntry {
            text,
            created: Some(entry.created.unwrap_or_else(now)),
            branch: entry.branch.map(|branch| redactor.redact(&branch)),
            source: entry.source.map(|source| redactor.redact(&source)),
            ..entry
        }))
    }

    /// Returns the text as it will be stored.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Stores the entry. If the memory has it already, only its date moves forward.
    pub(super) fn insert(&self, connection: &Connection) -> rusqlite::Result<Insertion> {
        let entry = &self.0;
        let digest = text::digest([&entry.kind, &entry.text]);

        let mut renew = connection.prepare_cached(
            "UPDATE entries SET created = max(created, ?) WHERE digest = ? RETURNING id",
        )?;
        let known = renew.query_row(params![entry.created, digest], |row| row.get(0));
        if let Some(id) = known.optional()? {
            return Ok(Insertion { id, is_new: false });
        }

        let mut add = connection.prepare_cached(
            "INSERT INTO entries (kind, text, created, branch, source, digest)
             VALUES (?, ?, ?, ?, ?, ?)",
        )?;
        let id = add.insert(params![
            entry.kind,
            entry.text,
            entry.created,
            entry.branch,
            entry.source,
            digest
        ])?;
        Ok(Insertion { id, is_new: true })
    }
}

impl Memory {
    /// Stores one entry.
    pub fn add(&self, entry: &RedactedEntry, mode: WriteMode) -> Result<Insertion> {
        self.write(mode, |connection| entry.insert(connection))
    }

    /// Returns the newest `limit` entries of one kind, the newest first.
    pub fn latest(&self, kind: &str, limit: usize) -> Result<Vec<MemoryEntry>> {
        let clause = "WHERE kind = ? ORDER BY created DESC, id DESC LIMIT ?";
        self.read(|connection| select(connection, clause, params![kind, to_sql_integer(limit)]))
    }

    /// Counts the entries of one kind.
    pub fn count(&self, kind: &str) -> Result<usize> {
        let query = "SELECT count(*) FROM entries WHERE kind = ?";
        let count =
            self.read(|connection| connection.query_row(query, [kind], |row| row.get(0)))?;
        Ok(from_sql_integer(count))
    }

    /// Erases what `names` name, and returns the text of each.
    ///
    /// A name is an entry's id, or a code whose recorded blocks are to go. If any name is unknown,
    /// nothing is erased.
    pub fn forget(&self, names: &[String], mode: WriteMode) -> Result<Vec<String>> {
        let found = self.write(WriteMode::DryRun, |connection| {
            delete_all(connection, names)
        })?;

        let mut texts = Vec::new();
        for (name, text) in names.iter().zip(found) {
            let Some(text) = text else {
                bail!(
                    "there is no entry or lesson `{name}`, so nothing was forgotten; \
                     `steward memory search` shows their ids"
                );
            };
            texts.push(text);
        }

        if mode == WriteMode::Commit {
            self.write(mode, |connection| delete_all(connection, names))?;
            // SQLite's write-ahead log would otherwise keep the text for a while.
            self.read(|connection| connection.pragma_update(None, "wal_checkpoint", "TRUNCATE"))?;
        }
        Ok(texts)
    }
}

/// Returns the entries that `clause` selects.
///
/// `clause` must be steward's own SQL. Text from a user goes in `values`.
pub(super) fn select(
    connection: &Connection,
    clause: &str,
    values: impl Params,
) -> rusqlite::Result<Vec<MemoryEntry>> {
    let sql = format!("SELECT id, kind, text, created, branch, source FROM entries {clause}");
    let mut query = connection.prepare_cached(&sql)?;
    query.query_map(values, MemoryEntry::from_row)?.collect()
}

fn delete_all(connection: &Connection, names: &[String]) -> rusqlite::Result<Vec<Option<String>>> {
    names.iter().map(|name| delete(connection, name)).collect()
}

/// Deletes an entry or a code's blocks, and describes what went. Returns `None` if nothing did.
fn delete(connection: &Connection, name: &str) -> rusqlite::Result<Option<String>> {
    if let Ok(id) = name.parse::<i64>() {
        let sql = "DELETE FROM entries WHERE id = ? RETURNING text";
        return connection.query_row(sql, [id], |row| row.get(0)).optional();
    }

    let deleted = connection.execute("DELETE FROM blocks WHERE code = ?", [name])?;
    Ok((deleted > 0).then(|| format!("the blocks by {name}")))
}

#[cfg(test)]
impl Memory {
    /// Makes a database in RAM that holds each pair of a kind and a text.
    pub(super) fn with_entries(entries: &[(&str, &str)]) -> Self {
        let memory = Self::in_ram().unwrap();
        for &(kind, text) in entries {
            let entry = RedactedEntry(MemoryEntry {
                created: Some(0),
                ..MemoryEntry::new(kind, text)
            });
            memory.add(&entry, WriteMode::Commit).unwrap();
        }
        memory
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(kind: &str, text: &str) -> Result<RedactedEntry> {
        RedactedEntry::new(MemoryEntry::new(kind, text), &Redactor::default())
    }

    #[test]
    fn text_is_tidied_before_it_is_stored() {
        let entry = redacted(NOTE, "\u{feff} one\r\ntwo\0three\n").unwrap();
        assert_eq!(entry.text(), "one\ntwo three");
    }

    #[test]
    fn an_empty_or_huge_entry_or_an_unknown_kind_is_refused() {
        let huge = "x".repeat(MAX_TEXT_BYTES + 1);

        for (kind, text, problem) in [
            (NOTE, " ", "nothing to store"),
            (NOTE, &huge, "at most 256 KiB"),
            (SECTION, "text", "`section` is not a kind of entry"),
        ] {
            let error = redacted(kind, text).err().unwrap().to_string();
            assert!(error.contains(problem), "{error}");
        }
    }

    #[test]
    fn storing_an_entry_again_makes_it_the_latest() {
        let memory = Memory::with_entries(&[(NOTE, "first"), (NOTE, "second")]);

        let again = redacted(NOTE, "first").unwrap();
        let insertion = memory.add(&again, WriteMode::Commit).unwrap();

        assert_eq!(insertion.id, 1);
        assert!(!insertion.is_new);
        assert_eq!(memory.latest(NOTE, 1).unwrap()[0].text, "first");
    }

    #[test]
    fn a_dry_run_neither_stores_nor_forgets() {
        let memory = Memory::with_entries(&[(NOTE, "first")]);

        let entry = redacted(NOTE, "second").unwrap();
        assert!(memory.add(&entry, WriteMode::DryRun).unwrap().is_new);
        let texts = memory.forget(&["1".into()], WriteMode::DryRun).unwrap();

        assert_eq!(texts, ["first"]);
        assert_eq!(memory.count(NOTE).unwrap(), 1);
    }

    #[test]
    fn one_unknown_name_keeps_every_entry() {
        let memory = Memory::with_entries(&[(NOTE, "first")]);

        let result = memory.forget(&["1".into(), "9".into()], WriteMode::Commit);

        let error = result.unwrap_err().to_string();
        assert!(error.contains("no entry or lesson `9`"), "{error}");
        assert_eq!(memory.count(NOTE).unwrap(), 1);
    }
}
