//! Lists what one file imports, for a caller that has no tree in which to resolve the names.

use super::{go, python, ruby, rust};
use crate::analysis::language::Language;
use crate::fs::path::RepoPath;

/// Returns what `text`, which is the source file at `path`, imports.
///
/// Each import is a path, perhaps with no extension. One that starts with `./` is from the file's
/// folder. JavaScript gives `None`, as does a language that steward does not read.
pub fn written_imports(path: &RepoPath, text: &str) -> Option<Vec<String>> {
    match Language::detect(path)? {
        Language::Python => Some(python::imported_paths(text)),
        Language::Rust => Some(rust::declared_paths(path, text)),
        Language::Go => Some(go::imported_paths(text)),
        Language::Ruby => Some(ruby::required_paths(text)),
        Language::JavaScript => None,
    }
}
