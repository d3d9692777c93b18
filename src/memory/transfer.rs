//! The export, which every later release imports.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::entries::{self, Entry, Storable};
use super::friction::{self, Block};
use super::{Memory, moment};
use crate::secrets::Redactor;
use crate::text;

/// An import is held in memory whole, several times over.
const LARGEST: usize = 64 << 20;
const MOST_ENTRIES: usize = 200_000;

#[derive(Serialize, Deserialize)]
struct ExportedEntry {
    kind: String,
    text: String,
    created: Option<String>,
    branch: Option<String>,
    source: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct ExportedBlock {
    code: String,
    at: String,
    message: String,
    occasion: String,
}

#[derive(Serialize, Deserialize)]
pub struct Export {
    #[serde(default, skip_serializing)]
    version: u64,
    entries: Vec<ExportedEntry>,
    #[serde(default)]
    blocks: Vec<ExportedBlock>,
}

/// What an import brings.
#[derive(Default)]
pub struct Load {
    pub entries: Vec<Storable>,
    blocks: Vec<Block>,
}

impl Load {
    pub fn of(entries: Vec<Entry>, redactor: &Redactor) -> Result<Self> {
        let numbered: Vec<_> = entries.into_iter().zip(1..).collect();
        let storable = |(entry, number): &(Entry, usize)| {
            Storable::new(entry.clone(), redactor).with_context(|| format!("entry {number}"))
        };
        Ok(Self {
            entries: crate::parallel::try_map(&numbered, storable)?,
            blocks: Vec::new(),
        })
    }

    pub fn of_export(json: &str, redactor: &Redactor) -> Result<Self> {
        ensure!(
            json.len() <= LARGEST && json.matches("\"kind\"").nth(MOST_ENTRIES).is_none(),
            "it is over the limit of 64 MiB or 200,000 entries; split its `entries` among several files"
        );
        let export: Export = serde_json::from_str(json)
            .context("it is neither what `steward memory export` writes nor MemStack's database")?;
        ensure!(
            export.version <= 1,
            "it is from a newer steward; upgrade steward"
        );
        let seconds = |typed: &str| {
            typed
                .parse()
                .map(Timestamp::as_second)
                .ok()
                .with_context(|| {
                    format!(
                        "`{}` is not a time like 2026-03-01T09:00:00Z",
                        text::shorten(typed, 40)
                    )
                })
        };
        let entry = |ExportedEntry {
                         kind,
                         text,
                         created,
                         branch,
                         source,
                     }| {
            Ok(Entry {
                id: None,
                kind: kind.trim().to_lowercase(),
                text,
                created: created.as_deref().map(seconds).transpose()?,
                branch,
                source,
            })
        };
        let block = |ExportedBlock {
                         code,
                         at,
                         message,
                         occasion,
                     }| {
            let [code, message, occasion] =
                [code, message, occasion].map(|field| text::shorten(&redactor.redact(&field), 201));
            Ok(Block {
                code,
                at: seconds(&at)?,
                message,
                occasion,
            })
        };
        let blocks = export
            .blocks
            .into_iter()
            .map(block)
            .collect::<Result<_>>()?;
        Ok(Self {
            blocks,
            ..Self::of(
                export
                    .entries
                    .into_iter()
                    .map(entry)
                    .collect::<Result<_>>()?,
                redactor,
            )?
        })
    }
}

impl Memory {
    pub fn export(&self) -> Result<Export> {
        let (entries, blocks) = self.read(|connection| {
            Ok((
                entries::select(connection, "ORDER BY id", [])?,
                friction::blocks_since(connection, i64::MIN)?,
            ))
        })?;
        let entry = |Entry {
                         kind,
                         text,
                         created,
                         branch,
                         source,
                         ..
                     }| ExportedEntry {
            kind,
            text,
            created: created.map(|at| moment(at).to_string()),
            branch,
            source,
        };
        let block = |Block {
                         code,
                         at,
                         message,
                         occasion,
                     }| ExportedBlock {
            code,
            at: moment(at).to_string(),
            message,
            occasion,
        };
        Ok(Export {
            version: 1,
            entries: entries.into_iter().map(entry).collect(),
            blocks: blocks.into_iter().map(block).collect(),
        })
    }

    /// All of `load` or none. Returns whether each entry was new.
    pub fn import(&self, load: &Load, is_dry_run: bool) -> Result<Vec<bool>> {
        self.write(is_dry_run, |connection| {
            load.blocks
                .iter()
                .try_for_each(|block| block.insert(connection).map(drop))?;
            load.entries
                .iter()
                .map(|entry| Ok(entry.insert(connection)?.1))
                .collect()
        })
    }
}
