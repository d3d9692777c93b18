//! Tells what a file can say about a name, and reads it.

use anyhow::Result;

use crate::analysis::limits::MAX_TEXT_BYTES;
use crate::analysis::{conventions, language};
use crate::fs::path::RepoPath;
use crate::git::{Blob, Oid, Repo};
use crate::text;

/// A file with one of these extensions holds settings or data. Any other is taken for source code.
#[rustfmt::skip]
const DATA_EXTENSIONS: [&str; 24] = [
    "json", "jsonc", "json5", "yaml", "yml", "toml", "ini", "cfg", "conf", "properties", "env", "example", "lock", "sum", "txt",
    "csv", "tsv", "xml", "html", "css", "snap", "map", "ipynb", "sql",
];

/// A block of code in one of these languages is source code, as is one in a [`language`].
#[rustfmt::skip]
const PROGRAMMING_LANGUAGES: [&str; 15] = [
    "javascript", "typescript", "python", "pycon", "rust", "golang", "ruby", "java", "kotlin", "swift", "csharp", "php", "c", "cpp",
    "lua",
];

/// A file with one of these extensions is text for people, or a record of a program's output.
const PROSE_EXTENSIONS: [&str; 6] = ["rst", "adoc", "log", "jsonl", "patch", "diff"];

/// A `FileKind` says how far a file speaks for the project's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    /// It is source code, which declares names.
    Source,
    /// It is a test or a sample. It keeps a name alive, but most of its own names are made up.
    Test,
    /// It is settings or data. It keeps a name alive, and declares only environment variables.
    Data,
}

impl FileKind {
    /// Returns the kind of the file at `path`, or `None` if it is a page or a picture.
    pub fn of(path: &RepoPath) -> Option<Self> {
        let extension = path.lower_extension();
        let is_prose = conventions::is_markdown(path)
            || path.lower_name().contains(".md.")
            || PROSE_EXTENSIONS.contains(&&*extension);
        let is_changelog = path.lower_stem() == "changelog" && !language::is_source(path);
        if is_prose || is_changelog || language::is_media(path) {
            return None;
        }

        // A shell's completions repeat a program's flags, and go stale with its docs.
        if path.parent().lower_text().contains("completion") && !language::is_source(path) {
            return Some(Self::Data);
        }
        if is_test(path) {
            return Some(Self::Test);
        }

        if path.name().starts_with('.') || DATA_EXTENSIONS.contains(&&*extension) {
            return Some(Self::Data);
        }
        Some(Self::Source)
    }
}

/// Returns whether a block of code in `language` is source code.
pub fn is_programming_language(language: &str) -> bool {
    let as_file = RepoPath::new(format!("a.{language}"));
    PROGRAMMING_LANGUAGES.contains(&language) || language::is_source(&as_file)
}

/// Calls `read` with the text of `blob`, which is not kept in memory afterwards.
///
/// Returns `None` for a binary or huge file, and for one that this clone lacks. Nothing is fetched.
pub fn with_text<T>(repo: &Repo, blob: Oid, read: impl FnOnce(&str) -> T) -> Result<Option<T>> {
    if !repo.has(blob) || repo.blob_size(blob)? > MAX_TEXT_BYTES {
        return Ok(None);
    }
    let Blob::Whole(bytes) = repo.open_blob(blob)? else {
        return Ok(None);
    };

    let text = text::decode(&bytes);
    Ok((!text.contains('\0')).then(|| read(&text)))
}

fn is_test(path: &RepoPath) -> bool {
    let stem = path.lower_stem();
    let mut words = conventions::words(&stem);
    words.any(|word| matches!(&*word, "test" | "tests" | "spec" | "conftest"))
        || conventions::holds_samples(&path.parent())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_told_by_its_path() {
        for (path, expected) in [
            ("src/app.TS", Some(FileKind::Source)),
            ("hooks/session-start", Some(FileKind::Source)),
            ("src/__tests__/app.ts", Some(FileKind::Test)),
            ("store_test.go", Some(FileKind::Test)),
            (".env.example", Some(FileKind::Data)),
            ("CHANGELOG", None),
            ("docs/index.rst", None),
        ] {
            assert_eq!(FileKind::of(&RepoPath::new(path)), expected, "{path}");
        }
    }
}
