//! Reads steward's own files, so that tests can hold the manual to what steward does.

use std::fs;
use std::path::{Path, PathBuf};

/// Returns the absolute path of a file of this project.
pub fn project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Returns the text of a file of this project.
pub fn project_file(path: &str) -> String {
    fs::read_to_string(project_path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// Returns the text of each fenced block of `page` whose language starts with `language`.
pub fn code_in(page: &str, language: &str) -> Vec<String> {
    let text = project_file(page);

    // Splitting at the fences gives prose and code in turn.
    let mut blocks = Vec::new();
    for block in text.split("\n```").skip(1).step_by(2) {
        let (label, code) = block.split_once('\n').unwrap();
        if label.starts_with(language) {
            blocks.push(format!("{code}\n"));
        }
    }
    blocks
}
