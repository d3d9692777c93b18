//! Follows the imports of source files, and the entry points of manifests, to the files they mean.
//!
//! Each language has its own reader, which resolves a name as that language's tools do.

mod found;
mod go;
mod javascript;
mod parsing;
mod python;
mod ruby;
mod rust;
mod written;

use anyhow::Result;

pub use found::Imports;
pub use written::written_imports;

use super::file_set::FileSet;

/// An `ImportReader` parses each version of a source file once, however many trees hold it.
#[derive(Default)]
pub struct ImportReader {
    javascript: javascript::Reader,
    python: python::Reader,
    rust: rust::Reader,
    go: go::Reader,
    ruby: ruby::Reader,
}

impl ImportReader {
    /// Reads the imports and the entry points of all of `files`.
    pub fn read(&self, files: &FileSet<'_>) -> Result<Imports> {
        let mut imports = self.javascript.read(files)?;
        imports.merge(self.python.read(files)?);
        imports.merge(self.rust.read(files)?);
        imports.merge(self.go.read(files)?);
        imports.merge(self.ruby.read(files)?);
        Ok(imports)
    }
}
