//! Reads what stands around a word, and never further than a line that a person would write.

use super::exclusions::is_excluded;
use crate::analysis::file_set::FileId;
use crate::analysis::language;
use crate::analysis::link::{Link, LinkKind};
use crate::fs::path::RepoPath;

/// No more than this many bytes of a line are read on either side of a word.
const REACH_BYTES: usize = 200;

/// A line that starts with one of these is a comment in most languages.
const COMMENT_STARTS: [&str; 6] = ["//", "/*", "* ", "# ", "<!--", "-- "];
/// One of these starts a comment after some code.
const TRAILING_COMMENT_STARTS: [&str; 2] = [" // ", "  # "];

/// Python has one of these if it can load or run the modules of a folder.
const PYTHON_LOADING: [&str; 9] = [
    "importlib",
    "__import__",
    "runpy",
    "pkgutil",
    "exec(",
    "import subprocess",
    "glob(",
    "iterdir",
    "listdir",
];

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// A `Referrer` is a file whose text is being searched for references.
///
/// It has no `Debug`, because it holds file content.
pub struct Referrer<'t> {
    pub id: FileId,
    pub path: &'t RepoPath,
    pub text: &'t str,
    pub is_page: bool,
    pub is_source: bool,
    /// This is false for Python that neither lists a folder nor runs code by its path.
    pub may_load_modules: bool,
}

impl<'t> Referrer<'t> {
    /// Describes the file `id`, which is at `path` and holds `text`.
    pub fn new(id: FileId, path: &'t RepoPath, text: &'t str) -> Self {
        Self {
            id,
            path,
            text,
            is_page: language::is_page(path),
            is_source: language::is_source(path),
            may_load_modules: path.lower_extension() != "py"
                || PYTHON_LOADING.iter().any(|word| text.contains(word)),
        }
    }

    /// Returns a link for the word at `offset`. In a comment or an exclusion, it is of that kind.
    pub fn link(&self, to: FileId, kind: LinkKind, offset: usize) -> Link {
        let kind = self.aside_at(offset).unwrap_or(kind);
        Link {
            from: self.id,
            to,
            kind,
            offset: Some(offset),
        }
    }

    /// Returns whether the text from `start` to `end` is all that a pair of quotes holds.
    pub fn is_quoted(&self, start: usize, end: usize) -> bool {
        self.text[..start].ends_with(QUOTES) && self.text[end..].starts_with(QUOTES)
    }

    /// Returns whether a quote opens before `offset` on its line.
    pub fn follows_quote(&self, offset: usize) -> bool {
        line_before(self.text, offset).contains(QUOTES)
    }

    /// Returns the kind of link that the word at `offset` makes, if it is in a comment or an exclusion.
    pub fn aside_at(&self, offset: usize) -> Option<LinkKind> {
        if self.is_page {
            None
        } else if self.is_in_comment(offset) {
            Some(LinkKind::Comment)
        } else if is_excluded(self.text, offset) {
            Some(LinkKind::Exclusion)
        } else {
            None
        }
    }

    fn is_in_comment(&self, offset: usize) -> bool {
        let before = line_before(self.text, offset);
        let code = before.trim_start();
        COMMENT_STARTS.iter().any(|start| code.starts_with(start))
            || TRAILING_COMMENT_STARTS
                .iter()
                .any(|mark| code.contains(mark))
    }
}

/// Returns the line of `text` that holds `offset`, or the nearest part of a very long one.
pub fn line_at(text: &str, offset: usize) -> &str {
    let offset = text.floor_char_boundary(offset);
    let start = offset - line_before(text, offset).len();

    let after = &text[offset..text.floor_char_boundary(offset + REACH_BYTES)];
    let end = offset + after.find('\n').unwrap_or(after.len());
    text[start..end].trim_end()
}

fn line_before(text: &str, offset: usize) -> &str {
    let before = &text[text.floor_char_boundary(offset.saturating_sub(REACH_BYTES))..offset];
    before.rsplit('\n').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_near_part_of_a_long_line_is_read() {
        let text = format!("one\r\n{}\ntwo", "é".repeat(1000));

        assert_eq!(line_at(&text, 1), "one");
        assert_eq!(line_at(&text, 1000).len(), 2 * REACH_BYTES);
        assert_eq!(line_at(&text, text.len()), "two");
    }
}
