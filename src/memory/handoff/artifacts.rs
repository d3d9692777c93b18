//! This module finds the path that a line in a list of artifacts names.
//!
//! Agents write these lists freely. A line that names no clear path is passed over, since a path
//! that is wrongly taken for missing would make the whole handoff invalid.

use super::lists::{item_text, says_nothing};
use crate::analysis::conventions::slug;

/// Returns the path that a list item names, unless the item says that the file was removed.
pub fn find_path(line: &str) -> Option<&str> {
    let item = item_text(line)?.trim_start_matches("**");
    if says_nothing(line) {
        return None;
    }

    let path = leading_path(item)
        .or_else(|| leading_path(after_label(item)?))
        .or_else(|| absolute_path(item))?;

    let (before, after) = item.split_once(path)?;
    let remark = after.split([',', ';', ')']).next()?;
    if says_removed(before) || says_removed(remark) {
        return None;
    }
    Some(path)
}

/// Returns the path that `text` starts with, whether it is a link, in backticks, or bare.
fn leading_path(text: &str) -> Option<&str> {
    let word = link_target(text)
        .or_else(|| code_span(text))
        .or_else(|| text.split_whitespace().next())?;
    Some(strip_decoration(word)).filter(|path| looks_like_path(path))
}

fn link_target(text: &str) -> Option<&str> {
    let (_, rest) = text.strip_prefix('[')?.split_once("](")?;
    rest.split(')').next()
}

fn code_span(text: &str) -> Option<&str> {
    text.strip_prefix('`')?.split('`').next()
}

/// Returns what follows a label such as `Created:`.
fn after_label(item: &str) -> Option<&str> {
    let (label, rest) = item.split_once(": ")?;
    if label.contains(['/', '.']) {
        return None;
    }
    Some(rest.trim_start())
}

/// Returns the first absolute path anywhere in `item`. A route such as `/health` is not one.
fn absolute_path(item: &str) -> Option<&str> {
    item.split_whitespace()
        .map(strip_decoration)
        .find(|word| (word.starts_with('/') && word[1..].contains('/')) || has_drive(word))
        .filter(|word| looks_like_path(word))
}

/// Returns whether `word` starts as an absolute path does on Windows.
fn has_drive(word: &str) -> bool {
    matches!(word.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic())
}

/// Strips emphasis, trailing punctuation, an `#anchor` and a `:line` from a path.
fn strip_decoration(word: &str) -> &str {
    let word = word
        .trim_matches(['`', '*'])
        .trim_end_matches([',', ':', ';', '.', '*', '`']);
    let path = word.split_once('#').map_or(word, |(path, _)| path);

    match path.rsplit_once(':') {
        Some((file, line)) if line.starts_with(|c: char| c.is_ascii_digit()) => file,
        _ => path,
    }
}

fn looks_like_path(word: &str) -> bool {
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_extension =
        extension.starts_with(char::is_alphabetic) && !extension.contains([' ', '(']);
    let is_url_or_glob = word.contains("://") || word.contains('*');

    (has_extension || word.contains('/')) && word.contains(char::is_alphabetic) && !is_url_or_glob
}

fn says_removed(words: &str) -> bool {
    matches!(slug(words).as_str(), "deleted" | "removed")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_found_however_it_is_dressed() {
        for line in [
            "- src/a.rs",
            "- `src/a.rs`: new",
            "- **src/a.rs**, edited",
            "- [the parser](src/a.rs#L3)",
            "- src/a.rs:3 (edited)",
            "1. Created: src/a.rs",
            "- `src/a.rs` removed the old import",
            "- src/a.rs: adds the /health route",
        ] {
            assert_eq!(find_path(line), Some("src/a.rs"), "{line}");
        }
    }

    #[test]
    fn an_absolute_path_is_found_anywhere_in_the_item() {
        assert_eq!(find_path("- Saved to /tmp/plan.md."), Some("/tmp/plan.md"));
    }

    #[test]
    fn other_lines_name_no_path() {
        for line in [
            "src/a.rs",
            "- N/A",
            "- Notes in this message",
            "- 12/12 tests pass",
            "- Adds the /health route",
            "- https://example.invalid/a",
            "- src/*.rs",
            "- old.txt (deleted)",
            "- Removed: old.txt",
        ] {
            assert_eq!(find_path(line), None, "{line}");
        }
    }
}
