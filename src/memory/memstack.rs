//! MemStack's database, as entries.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rusqlite::Connection;

use super::entries::Entry;
use crate::text;

/// Each with its label.
type Columns = &'static [(&'static str, &'static str)];

/// For each table: the SQL for an entry's kind and time, and its text's columns.
const TABLES: [(&str, &str, &str, Columns); 4] = [
    (
        "sessions",
        "'handoff'",
        "coalesce(unixepoch(date), unixepoch(created_at))",
        &[
            ("accomplished", "Done: "),
            ("next_steps", "Next: "),
            ("problems", "Blockers: "),
            ("decisions", "Decisions: "),
            ("files_changed", "Files: "),
            ("commits", "Commits: "),
            ("duration", "Duration: "),
            ("raw_markdown", "\n"),
        ],
    ),
    (
        "insights",
        "iif(type IN ('decision', 'architecture'), 'decision', iif(type = 'lesson', 'lesson', 'note'))",
        "unixepoch(created_at)",
        &[
            ("content", ""),
            ("context", "Context: "),
            ("tags", "Tags: "),
        ],
    ),
    (
        "plans",
        "'plan'",
        "unixepoch(updated_at)",
        &[
            ("description", ""),
            ("task_number", "Task: "),
            ("status", "Status: "),
            ("blocked_reason", "Blockers: "),
        ],
    ),
    (
        "project_context",
        "'note'",
        "unixepoch(updated_at)",
        &[
            ("architecture_decisions", "Architecture: "),
            ("known_issues", "Known issues: "),
            ("backlog", "Backlog: "),
        ],
    ),
];

pub fn is_database(start: &[u8]) -> bool {
    start.starts_with(b"SQLite format 3\0")
}

/// Each with its project, which a global insight lacks.
fn rows(connection: &Connection) -> rusqlite::Result<Vec<(Option<String>, Entry)>> {
    let mut rows = Vec::new();
    for (table, kind, time, parts) in TABLES {
        if table != "sessions" && !connection.table_exists(None, table)? {
            continue;
        }
        let columns: Vec<_> = parts
            .iter()
            .map(|(column, _)| format!("CAST({column} AS BLOB)"))
            .collect();
        let mut query = connection.prepare(&format!(
            "SELECT project, {kind}, {time}, {} FROM {table} ORDER BY id",
            columns.join(", ")
        ))?;
        let entry = |row: &rusqlite::Row<'_>| {
            let mut lines = Vec::new();
            for (index, (_, label)) in parts.iter().enumerate() {
                let value = row
                    .get::<_, Option<Vec<u8>>>(index + 3)?
                    .unwrap_or_default();
                lines.extend(
                    Some(text::decode(&value))
                        .filter(|value| !value.trim().is_empty())
                        .map(|value| format!("{label}{}", value.trim())),
                );
            }
            let project: Option<String> = row.get(0)?;
            let source = Some(
                format!("MemStack {}", project.as_deref().unwrap_or_default())
                    .trim()
                    .to_owned(),
            );
            Ok((
                project,
                Entry {
                    kind: row.get(1)?,
                    text: lines.join("\n"),
                    created: row.get(2)?,
                    source,
                    ..Entry::default()
                },
            ))
        };
        rows.extend(
            query
                .query_map([], entry)?
                .collect::<rusqlite::Result<Vec<_>>>()?,
        );
    }
    rows.retain(|(_, entry)| !entry.text.is_empty());
    Ok(rows)
}

/// One database holds many projects. Returns the entries of `wanted`, or else of `own`, and the projects that were left out.
pub fn read(file: &Path, wanted: Option<&str>, own: &str) -> Result<(Vec<Entry>, Vec<String>)> {
    // Reading it in place would make files beside it.
    let folder = tempfile::tempdir()?;
    let copy = folder.path().join("db");
    std::fs::copy(file, &copy)?;
    let _ = std::fs::copy(
        format!("{}-wal", file.display()),
        folder.path().join("db-wal"),
    );
    let rows = Connection::open(copy)
        .and_then(|connection| rows(&connection))
        .context("it is not MemStack's database, or is damaged")?;
    let projects: BTreeSet<_> = rows
        .iter()
        .filter_map(|(project, _)| project.clone())
        .collect();
    let name = wanted.unwrap_or(own);
    let takes_all = wanted == Some("all");
    let (taken, left): (Vec<_>, Vec<_>) = projects
        .into_iter()
        .partition(|project| takes_all || project.eq_ignore_ascii_case(name));
    if taken.is_empty() && !left.is_empty() {
        bail!(
            "it has no project `{name}`; give --project with `all`, or with one of {}",
            text::listed(&left)
        );
    }
    let entries = rows.into_iter().filter(|(project, _)| {
        project
            .as_ref()
            .is_none_or(|project| taken.contains(project))
    });
    Ok((entries.map(|(_, entry)| entry).collect(), left))
}
