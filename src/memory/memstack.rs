//! This module reads MemStack's database, and turns its rows into entries.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rusqlite::{Connection, Row};

use super::entries::MemoryEntry;
use crate::text;

/// A `ProjectChoice` says which of the many projects in one database to take.
#[derive(Clone, Copy, Debug)]
pub enum ProjectChoice<'a> {
    /// Every project is taken.
    All,
    /// The project with this name, in any letter case, is taken.
    Named(&'a str),
}

impl ProjectChoice<'_> {
    fn includes(self, project: &str) -> bool {
        match self {
            Self::All => true,
            Self::Named(name) => project.eq_ignore_ascii_case(name),
        }
    }
}

/// A `ProjectSelection` holds the entries of the chosen projects, and the names of the other projects.
pub struct ProjectSelection {
    pub entries: Vec<MemoryEntry>,
    pub other_projects: Vec<String>,
}

/// Returns whether a file that starts with `bytes` is an SQLite database.
pub fn is_database(bytes: &[u8]) -> bool {
    bytes.starts_with(b"SQLite format 3\0")
}

/// Reads the entries of the chosen projects from the database in `file`.
pub fn read(file: &Path, choice: ProjectChoice<'_>) -> Result<ProjectSelection> {
    // SQLite would create files beside the original, so a copy is read.
    let folder = tempfile::tempdir()?;
    let copy = folder.path().join("db");
    fs::copy(file, &copy)?;
    // The latest rows may still be in the write-ahead log, if there is one.
    let log = format!("{}-wal", file.display());
    let _ = fs::copy(log, folder.path().join("db-wal"));

    let rows = Connection::open(copy)
        .and_then(|connection| read_tables(&connection))
        .context("it is not MemStack's database, or is damaged")?;
    select(rows, choice)
}

/// A `SourceTable` says how the rows of one of MemStack's tables become entries.
#[derive(Debug)]
struct SourceTable {
    name: &'static str,
    /// A database that lacks a required table cannot be MemStack's.
    is_required: bool,
    /// This SQL expression gives the entry's kind.
    kind: &'static str,
    /// This SQL expression gives the entry's time.
    created: &'static str,
    /// Each of these columns becomes one line of the entry's text.
    columns: &'static [TextColumn],
}

#[derive(Debug)]
struct TextColumn {
    name: &'static str,
    /// This stands in front of the column's value.
    label: &'static str,
}

const fn column(name: &'static str, label: &'static str) -> TextColumn {
    TextColumn { name, label }
}

const TABLES: [SourceTable; 4] = [
    SourceTable {
        name: "sessions",
        is_required: true,
        kind: "'handoff'",
        created: "coalesce(unixepoch(date), unixepoch(created_at))",
        columns: &[
            column("accomplished", "Done: "),
            column("next_steps", "Next: "),
            column("problems", "Blockers: "),
            column("decisions", "Decisions: "),
            column("files_changed", "Files: "),
            column("commits", "Commits: "),
            column("duration", "Duration: "),
            column("raw_markdown", "\n"),
        ],
    },
    SourceTable {
        name: "insights",
        is_required: false,
        kind: "iif(type IN ('decision', 'architecture'), 'decision',
                   iif(type = 'lesson', 'lesson', 'note'))",
        created: "unixepoch(created_at)",
        columns: &[
            column("content", ""),
            column("context", "Context: "),
            column("tags", "Tags: "),
        ],
    },
    SourceTable {
        name: "plans",
        is_required: false,
        kind: "'plan'",
        created: "unixepoch(updated_at)",
        columns: &[
            column("description", ""),
            column("task_number", "Task: "),
            column("status", "Status: "),
            column("blocked_reason", "Blockers: "),
        ],
    },
    SourceTable {
        name: "project_context",
        is_required: false,
        kind: "'note'",
        created: "unixepoch(updated_at)",
        columns: &[
            column("architecture_decisions", "Architecture: "),
            column("known_issues", "Known issues: "),
            column("backlog", "Backlog: "),
        ],
    },
];

/// In a query's row, the text columns follow the project, the kind and the time.
const FIRST_TEXT_COLUMN: usize = 3;

struct ProjectEntry {
    /// This is `None` for a global insight, which every project takes.
    project: Option<String>,
    entry: MemoryEntry,
}

impl SourceTable {
    fn read(&self, connection: &Connection) -> rusqlite::Result<Vec<ProjectEntry>> {
        // A column may hold a number, or text that is not UTF-8, so each is read as bytes.
        let columns: Vec<String> = self
            .columns
            .iter()
            .map(|column| format!("CAST({} AS BLOB)", column.name))
            .collect();

        let mut query = connection.prepare(&format!(
            "SELECT project, {}, {}, {} FROM {} ORDER BY id",
            self.kind,
            self.created,
            columns.join(", "),
            self.name
        ))?;
        query.query_map([], |row| self.convert(row))?.collect()
    }

    fn convert(&self, row: &Row<'_>) -> rusqlite::Result<ProjectEntry> {
        let mut lines = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            let bytes: Option<Vec<u8>> = row.get(FIRST_TEXT_COLUMN + index)?;
            let value = text::decode(bytes.as_deref().unwrap_or_default());
            if !value.trim().is_empty() {
                lines.push(format!("{}{}", column.label, value.trim()));
            }
        }

        let project: Option<String> = row.get(0)?;
        let source = format!("MemStack {}", project.as_deref().unwrap_or_default());
        let entry = MemoryEntry {
            kind: row.get(1)?,
            text: lines.join("\n"),
            created: row.get(2)?,
            source: Some(source.trim().to_owned()),
            ..MemoryEntry::default()
        };
        Ok(ProjectEntry { project, entry })
    }
}

fn read_tables(connection: &Connection) -> rusqlite::Result<Vec<ProjectEntry>> {
    let mut rows = Vec::new();
    for table in &TABLES {
        if table.is_required || connection.table_exists(None, table.name)? {
            rows.extend(table.read(connection)?);
        }
    }

    rows.retain(|row| !row.entry.text.is_empty());
    Ok(rows)
}

/// Keeps the rows of the chosen projects. It is an error if there are projects, and none is chosen.
fn select(rows: Vec<ProjectEntry>, choice: ProjectChoice<'_>) -> Result<ProjectSelection> {
    let mut entries = Vec::new();
    let mut other_projects = BTreeSet::new();
    let mut has_chosen_project = false;

    for row in rows {
        match row.project {
            Some(project) if !choice.includes(&project) => {
                other_projects.insert(project);
            }
            project => {
                has_chosen_project |= project.is_some();
                entries.push(row.entry);
            }
        }
    }

    let other_projects = Vec::from_iter(other_projects);
    if let ProjectChoice::Named(name) = choice
        && !has_chosen_project
        && !other_projects.is_empty()
    {
        bail!(
            "it has no project `{name}`; give --project with `all`, or with one of {}",
            text::join_with_and(&other_projects)
        );
    }
    Ok(ProjectSelection {
        entries,
        other_projects,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "
        CREATE TABLE sessions (id INTEGER PRIMARY KEY, project, date, accomplished, files_changed,
            commits, decisions, problems, next_steps, duration, raw_markdown, created_at);
        CREATE TABLE insights (id INTEGER PRIMARY KEY, project, type, content, context, tags,
            created_at);
        INSERT INTO sessions (project, accomplished, duration) VALUES
            ('Shop', ' the cart ', 45), ('blog', 'the feed', NULL), ('empty', ' ', NULL);
        INSERT INTO insights (type, content) VALUES ('architecture', 'Plain files');";

    fn select_from_sample(choice: ProjectChoice<'_>) -> Result<ProjectSelection> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(SAMPLE)?;
        select(read_tables(&connection)?, choice)
    }

    #[test]
    fn a_project_gets_its_own_rows_and_the_global_ones() {
        let selection = select_from_sample(ProjectChoice::Named("shop")).unwrap();

        let [session, insight] = &selection.entries[..] else {
            panic!("there should be two entries");
        };
        assert_eq!(session.text, "Done: the cart\nDuration: 45");
        assert_eq!(session.source.as_deref(), Some("MemStack Shop"));
        assert_eq!(insight.kind, "decision");
        assert_eq!(insight.source.as_deref(), Some("MemStack"));
        assert_eq!(selection.other_projects, ["blog"]);
    }

    #[test]
    fn all_projects_can_be_taken() {
        let selection = select_from_sample(ProjectChoice::All).unwrap();

        assert_eq!(selection.entries.len(), 3);
        assert!(selection.other_projects.is_empty());
    }

    #[test]
    fn an_unknown_project_is_refused_with_the_known_ones() {
        let error = select_from_sample(ProjectChoice::Named("x")).err().unwrap();
        assert!(error.to_string().ends_with("one of Shop and blog"));
    }

    #[test]
    fn a_database_without_sessions_is_not_memstacks() {
        assert!(read_tables(&Connection::open_in_memory().unwrap()).is_err());
    }
}
