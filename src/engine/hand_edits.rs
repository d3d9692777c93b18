//! This module keeps a command from overwriting what a person typed into a text of steward's.
//!
//! Steward rewrites a rule's copies and its own blocks. An edit to one of those that is committed
//! can be had back from git. Any other edit is kept, and shown.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use anyhow::Result;
use similar::{ChangeTag, TextDiff};

use crate::finding::SourceLine;
use crate::fs::path::{RepoPath, parent_folder};
use crate::git::Repo;
use crate::secrets::Redactor;
use crate::{checks, config, text};

/// No more lines of one edit are shown.
const MAX_SHOWN_LINES: usize = 60;

/// A longer line of an edit is cut.
const MAX_SHOWN_CHARS: usize = 300;

/// This many unchanged lines are shown to either side of a changed one.
const CONTEXT_LINES: usize = 1;

/// `UncommittedEdits` is the error that a command would have discarded somebody's work.
#[derive(Debug)]
pub struct UncommittedEdits {
    /// The message names the files, and gives the next step.
    message: String,
    diff: String,
}

impl UncommittedEdits {
    /// Makes the error. `diff` must come from [`show`].
    pub fn new(message: String, diff: String) -> Self {
        Self { message, diff }
    }

    /// Returns the edits as a diff that is redacted and printable.
    pub fn diff(&self) -> &str {
        &self.diff
    }
}

impl fmt::Display for UncommittedEdits {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for UncommittedEdits {}

/// Returns the text that `HEAD` has for `file`, if that is a committed file of some repository.
pub fn committed_text(file: &Path) -> Result<Option<String>> {
    let Ok(repo) = Repo::at(parent_folder(file)) else {
        return Ok(None);
    };
    let (Some(root), Some(head)) = (repo.root(), repo.head()?) else {
        return Ok(None);
    };
    let Some(path) = RepoPath::from_disk_path(root, file) else {
        return Ok(None);
    };
    let Some(blob) = repo.blob_at(repo.tree_of(head)?, &path)? else {
        return Ok(None);
    };
    Ok(Some(text::decode(&repo.blob(blob)?).into_owned()))
}

/// Returns the one of `originals` from which `edited` differs in the fewest lines.
pub fn nearest<'t>(originals: &'t [String], edited: &str) -> Option<&'t str> {
    let edited = normalised(edited);
    let distance = |original: &&str| {
        let original = normalised(original);
        let diff = TextDiff::from_lines(&original, &edited);
        let changes = diff.iter_all_changes();
        changes
            .filter(|change| change.tag() != ChangeTag::Equal)
            .count()
    };
    originals.iter().map(String::as_str).min_by_key(distance)
}

/// Returns whether writing `replacement` would undo any of the edit from `original` to `edited`.
///
/// It would not if it has each line that the edit adds as often as `edited` does, and each line that
/// the edit removes no more often.
pub fn is_undone(original: &str, edited: &str, replacement: &str) -> bool {
    let original = normalised(original);
    let edited = normalised(edited);
    let replacement = normalised(replacement);
    if replacement == edited {
        return false;
    }

    let counts = [&original, &edited, &replacement].map(|text| count_lines(text));
    for change in TextDiff::from_lines(&original, &edited).iter_all_changes() {
        let line = change.value().trim_end();
        if change.tag() == ChangeTag::Equal || line.is_empty() {
            continue;
        }

        let [before, now, afterwards] = counts
            .each_ref()
            .map(|of| of.get(line).copied().unwrap_or(0));
        let is_undone = match now.cmp(&before) {
            Ordering::Greater => afterwards < now,
            Ordering::Less => afterwards > now,
            // The line was moved, and no count shows whether the replacement moves it too.
            Ordering::Equal => true,
        };
        if is_undone {
            return true;
        }
    }
    false
}

/// Returns how often `text` has each line.
fn count_lines(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for line in text.lines() {
        *counts.entry(line).or_default() += 1;
    }
    counts
}

/// Returns the edit from `original` to `edited` in `file`, which is called `name`, for a terminal.
pub fn show(file: &Path, name: &str, original: &str, edited: &str) -> String {
    let patterns = config::custom_patterns_around(parent_folder(file), checks::catalog());
    let redactor = Redactor::for_storing(patterns);

    // Each side is redacted whole, because a diff would cut up a secret of several lines.
    let original = redactor.redact(&normalised(original));
    let edited = redactor.redact(&normalised(edited));
    let diff = TextDiff::from_lines(&original, &edited);

    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        lines.push("@@".to_owned());
        for change in hunk.iter().flat_map(|step| diff.iter_changes(step)) {
            lines.push(format!("{}{}", change.tag(), change.value().trim_end()));
        }
    }

    let mut shown = format!("--- {}\n", text::printable(&redactor.redact(name)));
    for line in lines.iter().take(MAX_SHOWN_LINES) {
        shown += &shown_line(line, &redactor);
        shown.push('\n');
    }
    if lines.len() > MAX_SHOWN_LINES {
        let more = text::count(lines.len() - MAX_SHOWN_LINES, "more line");
        shown += &format!("… and {more}\n");
    }
    shown
}

/// Returns `text` without the differences that git or an editor makes unasked.
pub fn normalised(text: &str) -> String {
    let mut normalised = String::with_capacity(text.len());
    for line in text.trim_end().lines() {
        normalised += line.trim_end();
        normalised.push('\n');
    }
    normalised
}

fn shown_line(line: &str, redactor: &Redactor) -> String {
    let line = redactor.redact_source_line(&SourceLine {
        text: line.to_owned(),
        marked: None,
    });
    text::printable(&text::shorten(&line.text, MAX_SHOWN_CHARS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_is_undone_unless_the_replacement_has_it_too() {
        for (edited, replacement, expected) in [
            ("a\nb\nmine\n", "a\nb\n", true),
            ("a\nb\nmine\n", "a\nmine\nnew\n", false),
            ("a\nb\na\n", "a\nb\nnew\n", true),
            ("a\nb\na\n", "a\nb\na\nnew\n", false),
            ("a\n", "a\nb\n", true),
            ("a\n", "a\nnew\n", false),
            ("b\na\n", "a\nb\n", true),
            ("a \r\n\r\nb", "new\n", false),
        ] {
            let is_undone = is_undone("a\nb\n", edited, replacement);

            assert_eq!(is_undone, expected, "{edited:?}");
        }
    }

    #[test]
    fn the_nearest_original_is_the_one_that_was_edited() {
        let originals = ["a\nb\n".to_owned(), "c\nd\n".to_owned()];

        assert_eq!(nearest(&originals, "c\r\nd\r\ne"), Some("c\nd\n"));
    }

    #[test]
    fn a_long_edit_is_cut_and_cannot_move_the_cursor() {
        let edited = "\u{1b}[2J\n".repeat(MAX_SHOWN_LINES + 1);

        let shown = show(Path::new("/a.md"), "a.md", "", &edited);

        assert!(!shown.contains('\u{1b}'));
        assert!(shown.ends_with("… and 2 more lines\n"), "{shown}");
    }
}
