//! Reads the records of a git tree, as the checks and the reports need them.

use std::sync::Arc;

use anyhow::Result;

use super::archive::Archive;
use super::pending::{self, PendingRecord};
use super::state::ForestryState;
use crate::analysis::record_files::{ARCHIVE, PENDING, STATE, is_pending_record};
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;

/// `CommittedRecords` holds what can be read of a tree's records. It has no `Debug`, because it
/// holds file content.
pub struct CommittedRecords {
    /// The state is empty if the tree has none.
    pub state: ForestryState,
    /// The archive is empty if the tree has none.
    pub archive: Archive,
    /// These have been applied to the state and the archive.
    pub pending: Vec<PendingRecord>,
    /// These are the state and the pending records that are damaged, each with the cause.
    pub damaged: Vec<(RepoPath, anyhow::Error)>,
}

impl CommittedRecords {
    /// Reads the records of `tree`.
    pub fn read(tree: &Tree<'_>) -> Result<Self> {
        let mut damaged = Vec::new();

        let mut archive = Archive::new(&text_at(tree, ARCHIVE)?.unwrap_or_default());
        let mut state = match text_at(tree, STATE)? {
            None => ForestryState::default(),
            Some(text) => ForestryState::parse(&text).unwrap_or_else(|error| {
                damaged.push((RepoPath::new(STATE), error));
                ForestryState::salvage(&text)
            }),
        };

        let mut pending = Vec::new();
        for file in tree.files_below(&RepoPath::new(PENDING))? {
            if !is_pending_record(&file.path) {
                continue;
            }
            let text = tree.text(file.stored.blob)?.unwrap_or_default();
            match PendingRecord::parse(file.path.clone(), &text) {
                Ok(record) => pending.push(record),
                Err(error) => damaged.push((file.path, error)),
            }
        }

        pending::overlay(&pending, &mut state, &mut archive);
        Ok(Self {
            state,
            archive,
            pending,
            damaged,
        })
    }
}

fn text_at(tree: &Tree<'_>, name: &str) -> Result<Option<Arc<str>>> {
    tree.text_at(&RepoPath::new(name))
}
