//! An export is the whole memory as JSON.
//!
//! Every later release must import it, so the types here are a stored format.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::database::Memory;
use super::entries::{self, MemoryEntry};
use super::friction::{self, Block};
use super::time::format_time;

/// This release writes this version of the format.
pub const EXPORT_VERSION: u64 = 1;

/// An `Export` is the document that `steward memory export` prints.
#[derive(Serialize, Deserialize)]
pub struct Export {
    /// This is only read here. On output, the version is added as it is to all of steward's JSON.
    #[serde(default, skip_serializing)]
    pub version: u64,
    pub entries: Vec<ExportedEntry>,
    #[serde(default)]
    pub blocks: Vec<ExportedBlock>,
}

/// An `ExportedEntry` is a [`MemoryEntry`] without its id, and with its time as text.
#[derive(Serialize, Deserialize)]
pub struct ExportedEntry {
    pub kind: String,
    pub text: String,
    pub created: Option<String>,
    pub branch: Option<String>,
    pub source: Option<String>,
}

/// An `ExportedBlock` is a [`Block`] with its time as text.
#[derive(Serialize, Deserialize)]
pub struct ExportedBlock {
    pub code: String,
    pub at: String,
    pub message: String,
    pub occasion: String,
}

impl Memory {
    /// Returns every entry and every recorded block. Breadcrumbs belong to one clone, and stay.
    pub fn export(&self) -> Result<Export> {
        let entries = self.read(|connection| entries::select(connection, "ORDER BY id", []))?;
        let blocks = self.read(|connection| friction::blocks_since(connection, i64::MIN))?;

        Ok(Export {
            version: EXPORT_VERSION,
            entries: entries.into_iter().map(export_entry).collect(),
            blocks: blocks.into_iter().map(export_block).collect(),
        })
    }
}

fn export_entry(entry: MemoryEntry) -> ExportedEntry {
    ExportedEntry {
        kind: entry.kind,
        text: entry.text,
        created: entry.created.map(format_time),
        branch: entry.branch,
        source: entry.source,
    }
}

fn export_block(block: Block) -> ExportedBlock {
    ExportedBlock {
        code: block.code,
        at: format_time(block.at),
        message: block.message,
        occasion: block.occasion,
    }
}
