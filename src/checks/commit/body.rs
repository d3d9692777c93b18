//! This module measures and wraps the lines below a commit's subject.

use textwrap::{Options, WordSeparator, WordSplitter};

/// Returns whether `line` is over `limit`, and wrapping it would help.
///
/// A link, a single word and a trailer that names a person all have to stay on one line.
pub fn is_too_long(line: &str, limit: usize) -> bool {
    let is_link = line.contains("://");
    let is_one_word = !line.trim().contains(' ');
    let names_a_person = line.contains("-by: ") || line.contains("-By: ");

    line.chars().count() > limit && !is_link && !is_one_word && !names_a_person
}

/// Returns `line` broken between its words, so that each part fits `limit`.
pub fn wrap(line: &str, limit: usize) -> String {
    // The rest of a list's item is indented, to stay a part of that item.
    let words = line.trim_start_matches([' ', '-', '*']);
    let indent = " ".repeat(line.len() - words.len());

    let options = Options::new(limit)
        .subsequent_indent(&indent)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(line, options)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_that_can_be_wrapped_is_too_long() {
        assert!(is_too_long("one two three", 12));
        for line in [
            "один два три",
            "see https://example.com/a",
            "  src/a/very/long/path.rs",
            "Signed-off-by: A <a@example.invalid>",
        ] {
            assert!(!is_too_long(line, 12), "{line}");
        }
    }

    #[test]
    fn a_wrapped_item_stays_indented_and_no_word_is_split() {
        assert_eq!(wrap("- one two well-known", 10), "- one two\n  well-known");
    }
}
