//! Reads the imports of one language.

use anyhow::Result;

use super::found::Imports;
use crate::analysis::file_set::FileSet;

/// A `Reader` keeps what it has parsed, by the id of each blob.
#[derive(Default)]
pub struct Reader {}

impl Reader {
    /// Reads this language's files and manifests among `files`.
    pub fn read(&self, _files: &FileSet<'_>) -> Result<Imports> {
        Ok(Imports::default())
    }
}
