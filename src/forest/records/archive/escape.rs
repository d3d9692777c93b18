//! Keeps names and users' words from being read as Markdown in the archive.

use crate::analysis::formatting::markdown::is_inside_word;
use crate::text::printable;

/// These start an escape, a tag, a link and emphasis.
const MARKUP: [char; 5] = ['\\', '<', '[', '*', '_'];

/// Returns `value` as one line with no tag, link or emphasis.
pub fn escape(value: &str) -> String {
    let words: Vec<&str> = value.split(' ').filter(|word| !word.is_empty()).collect();
    let line = printable(&words.join(" "));

    let mut escaped = String::new();
    for (at, letter) in line.char_indices() {
        if is_markup(&line, at) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// Takes out the backslashes that [`escape`] adds, and those that a formatter may.
pub fn unescape(value: &str) -> String {
    let mut plain = String::new();
    let mut letters = value.chars().peekable();
    while let Some(letter) = letters.next() {
        let escaped =
            letters.next_if(|next| letter == '\\' && (MARKUP.contains(next) || *next == ']'));
        plain.push(escaped.unwrap_or(letter));
    }
    plain
}

/// Returns whether Markdown would take part of `name` for markup in a heading.
pub fn has_heading_markup(name: &str) -> bool {
    name.contains(['~', '#'])
        || name.contains("  ")
        || name.char_indices().any(|(at, _)| is_markup(name, at))
}

fn is_markup(text: &str, at: usize) -> bool {
    let is_plain_underscore = text[at..].starts_with('_') && is_inside_word(text, at);
    text[at..].starts_with(MARKUP) && !is_plain_underscore
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_survives_a_round_trip() {
        let value = r"<b> [a](b) *.py a\b __c__ d_e";

        assert_eq!(escape(value), r"\<b> \[a](b) \*.py a\\b \_\_c\_\_ d_e");
        assert_eq!(unescape(&escape(value)), value);
    }
}
