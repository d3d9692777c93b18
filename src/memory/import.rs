//! An import adds the entries of an export, or of MemStack's database, to the memory.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::database::{Memory, WriteMode};
use super::entries::{MemoryEntry, RedactedEntry};
use super::export::{EXPORT_VERSION, Export, ExportedBlock, ExportedEntry};
use super::friction::{Block, MAX_MESSAGE_CHARS};
use super::memstack;
pub use super::memstack::ProjectChoice;
use super::time::parse_time;
use crate::secrets::Redactor;
use crate::text::byte_size;
use crate::{parallel, text};

const MAX_FILE_BYTES: u64 = 256 << 20;

/// An export is held in RAM whole, several times over, so its limits are tighter.
const MAX_EXPORT_BYTES: usize = 64 << 20;
const MAX_EXPORT_ENTRIES: usize = 200_000;

/// An `Import` is the content of a file, validated, redacted and ready to store.
pub struct Import {
    pub entries: Vec<RedactedEntry>,
    blocks: Vec<Block>,
    /// These are the projects in MemStack's database that were not chosen.
    pub other_projects: Vec<String>,
}

impl Import {
    /// Reads `file`, which is an export or MemStack's database. `project` applies to the latter.
    pub fn read(file: &Path, project: ProjectChoice<'_>, redactor: &Redactor) -> Result<Self> {
        ensure!(
            fs::metadata(file)?.len() <= MAX_FILE_BYTES,
            "it is over {}; split it",
            byte_size(MAX_FILE_BYTES)
        );

        let bytes = fs::read(file)?;
        if memstack::is_database(&bytes) {
            tracing::info!("reading {} as MemStack's database", file.display());
            Self::from_memstack(file, project, redactor)
        } else {
            tracing::info!("reading {} as an export", file.display());
            Self::from_export(&text::decode(&bytes), redactor)
        }
    }

    fn from_memstack(file: &Path, project: ProjectChoice<'_>, redactor: &Redactor) -> Result<Self> {
        let selection = memstack::read(file, project)?;
        let other_projects = selection.other_projects.iter();

        Ok(Self {
            entries: redact_entries(selection.entries, redactor)?,
            blocks: Vec::new(),
            other_projects: other_projects.map(|name| redactor.redact(name)).collect(),
        })
    }

    fn from_export(json: &str, redactor: &Redactor) -> Result<Self> {
        // Each entry has one `kind`, so the entries can be counted before they are parsed.
        ensure!(
            json.len() <= MAX_EXPORT_BYTES
                && json.matches("\"kind\"").nth(MAX_EXPORT_ENTRIES).is_none(),
            "it is over the limit of {} or 200,000 entries; \
             split its `entries` among several files",
            byte_size(MAX_EXPORT_BYTES as u64)
        );
        let export: Export = serde_json::from_str(json)
            .context("it is neither what `steward memory export` writes nor MemStack's database")?;
        ensure!(
            export.version <= EXPORT_VERSION,
            "it is from a newer steward; upgrade steward"
        );

        let mut blocks = Vec::new();
        for block in &export.blocks {
            blocks.push(import_block(block, redactor)?);
        }
        let entries = export.entries.into_iter().map(import_entry);

        Ok(Self {
            entries: redact_entries(entries.collect::<Result<_>>()?, redactor)?,
            blocks,
            other_projects: Vec::new(),
        })
    }
}

impl Memory {
    /// Stores all of `import` or none of it, and returns the entries that were new.
    pub fn import<'a>(
        &self,
        import: &'a Import,
        mode: WriteMode,
    ) -> Result<Vec<&'a RedactedEntry>> {
        self.write(mode, |connection| {
            for block in &import.blocks {
                block.insert(connection)?;
            }

            let mut new_entries = Vec::new();
            for entry in &import.entries {
                if entry.insert(connection)?.is_new {
                    new_entries.push(entry);
                }
            }
            Ok(new_entries)
        })
    }
}

/// Redacts `entries` on all cores. An error names the entry by its number.
fn redact_entries(entries: Vec<MemoryEntry>, redactor: &Redactor) -> Result<Vec<RedactedEntry>> {
    let numbered: Vec<(usize, MemoryEntry)> = (1..).zip(entries).collect();
    parallel::try_map(&numbered, |(number, entry)| {
        RedactedEntry::new(entry.clone(), redactor).with_context(|| format!("entry {number}"))
    })
}

fn import_entry(entry: ExportedEntry) -> Result<MemoryEntry> {
    Ok(MemoryEntry {
        id: None,
        kind: entry.kind.trim().to_lowercase(),
        text: entry.text,
        created: entry.created.as_deref().map(parse_time).transpose()?,
        branch: entry.branch,
        source: entry.source,
    })
}

fn import_block(block: &ExportedBlock, redactor: &Redactor) -> Result<Block> {
    // A message that was cut when it was recorded has one more character: its ellipsis.
    let clean = |field| text::shorten(&redactor.redact(field), MAX_MESSAGE_CHARS + 1);

    Ok(Block {
        code: clean(&block.code),
        at: parse_time(&block.at)?,
        message: clean(&block.message),
        occasion: clean(&block.occasion),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn parse(export: &Value) -> Result<Import> {
        Import::from_export(&export.to_string(), &Redactor::default())
    }

    #[test]
    fn an_export_is_imported_unchanged_and_only_once() {
        let at = "2026-03-01T09:00:00Z";
        let cut_message = format!("{}…", "x ".repeat(MAX_MESSAGE_CHARS / 2));
        let export = json!({
            "entries": [
                { "kind": "plan", "text": "Étape", "created": at, "branch": "dev", "source": null }
            ],
            "blocks": [{ "code": "a/b", "at": at, "message": cut_message, "occasion": "1" }],
        });
        let import = parse(&export).unwrap();
        let memory = Memory::in_ram().unwrap();

        assert_eq!(memory.import(&import, WriteMode::Commit).unwrap().len(), 1);
        assert_eq!(memory.import(&import, WriteMode::Commit).unwrap().len(), 0);
        assert_eq!(json!(memory.export().unwrap()), export);
    }

    #[test]
    fn an_entry_needs_only_a_text_and_a_kind_in_any_letter_case() {
        let export = json!({ "entries": [{ "kind": " Note ", "text": "new" }] });
        assert_eq!(parse(&export).unwrap().entries.len(), 1);
    }

    #[test]
    fn a_file_with_any_mistake_is_refused_whole() {
        let note = json!({ "kind": "note", "text": "new" });
        let odd_kind = json!({ "kind": "x", "text": "y" });
        let odd_time = json!({ "kind": "note", "text": "y", "created": "today" });

        for (export, problem) in [
            (json!([]), "neither"),
            (json!({ "version": 2, "entries": [] }), "newer steward"),
            (json!({ "entries": [note, odd_kind] }), "entry 2"),
            (json!({ "entries": [odd_time] }), "`today` is not a time"),
        ] {
            let error = parse(&export).err().unwrap().to_string();
            assert!(error.contains(problem), "{error}");
        }
    }
}
