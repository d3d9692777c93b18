//! Keeps names and users' words from being read as Markdown in the archive.

use crate::text::printable;

/// These start an escape, a tag, a link and emphasis. The backslash has to be escaped first.
const MARKUP: [char; 4] = ['\\', '<', '[', '*'];

/// Returns `value` as one line with no tag, link or emphasis.
pub fn escape(value: &str) -> String {
    let mut escaped = printable(value);
    for mark in MARKUP {
        escaped = escaped.replace(mark, &format!("\\{mark}"));
    }
    escaped
}

/// Takes out the backslashes that [`escape`] adds.
pub fn unescape(value: &str) -> String {
    let mut plain = value.to_owned();
    for mark in MARKUP.into_iter().rev() {
        plain = plain.replace(&format!("\\{mark}"), &mark.to_string());
    }
    plain
}

/// Returns whether Markdown would take part of `name` for markup in a heading.
pub fn has_heading_markup(name: &str) -> bool {
    name.contains(MARKUP) || name.contains(['~', '#']) || name.contains("__")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_survives_a_round_trip() {
        let value = r"<b> [a](b) *.py a\b";

        assert_eq!(escape(value), r"\<b> \[a](b) \*.py a\\b");
        assert_eq!(unescape(&escape(value)), value);
    }
}
