//! Describes what is wrong with `steward.toml`, and shows the line that it is on.

use std::fmt;
use std::ops::Range;

use toml_edit::Item;

use crate::finding::SourceLine;
use crate::secrets::Redactor;
use crate::{snippet, text};

/// A `Mistake` is a problem in the file's text. It becomes a [`ConfigError`] if it is reported.
#[derive(Debug)]
pub(super) struct Mistake {
    /// These are the bytes at fault. A problem with the whole file has none.
    span: Option<Range<usize>>,
    message: String,
}

impl Mistake {
    /// Makes a mistake in the bytes `span`, if the parser knows them.
    pub fn at(span: Option<Range<usize>>, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
        }
    }

    /// Makes a mistake that is about the file as a whole.
    pub fn in_file(message: &str) -> Self {
        Self::at(None, message)
    }

    /// Returns the offset at which the mistake starts, if it is known.
    pub fn start(&self) -> Option<usize> {
        self.span.as_ref().map(|span| span.start)
    }

    /// Returns the same mistake in the text that is left after its first `offset` bytes.
    pub fn counted_from(&self, offset: usize) -> Self {
        let moved = |at: usize| at.saturating_sub(offset);
        let span = self.span.as_ref().map(|it| moved(it.start)..moved(it.end));
        Self::at(span, &self.message)
    }

    /// Returns what is wrong, without its place.
    pub fn into_message(self) -> String {
        self.message
    }

    /// Returns the number of the line of `source` on which the mistake starts.
    pub fn line(&self, source: &str) -> usize {
        text::line_number_at(source.as_bytes(), self.start().unwrap_or(0))
    }
}

/// Returns the span of `item`. A table that has none of its own gets that of its first value.
pub(super) fn span_of(item: &Item) -> Option<Range<usize>> {
    if let Some(span) = item.span() {
        return Some(span);
    }
    let mut values = item.as_table_like()?.iter();
    values.find_map(|(_, value)| span_of(value))
}

/// A `ConfigError` says why `steward.toml` cannot be used.
///
/// It displays as one line, so that it fits into JSON and into other messages.
#[derive(Debug)]
pub struct ConfigError {
    line: usize,
    message: String,
    snippet: Option<String>,
}

impl ConfigError {
    /// Makes the error for a `mistake` in `source`.
    pub(super) fn new(mistake: &Mistake, source: &str) -> Self {
        let line = mistake.line(source);
        let span = mistake.span.as_ref();
        Self {
            line,
            message: mistake.message.trim().replace('\n', "; "),
            snippet: span.and_then(|span| render_line(source, line, span)),
        }
    }

    /// Returns the line at fault with carets under the mistake, redacted and safe for a terminal.
    pub fn snippet(&self) -> Option<&str> {
        self.snippet.as_deref()
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ConfigError {}

/// Renders the line of `source` on which `span` starts, unless it is not worth showing.
fn render_line(source: &str, number: usize, span: &Range<usize>) -> Option<String> {
    let start = source.floor_char_boundary(span.start);
    let line_start = source[..start].rfind('\n').map_or(0, |at| at + 1);
    let line = source[line_start..].lines().next()?;

    // The redactor cannot be relied on for text that was decoded wrongly, which NUL bytes betray.
    if line.trim().is_empty() || line.len() > text::MAX_LINE_LENGTH || line.contains('\0') {
        return None;
    }

    let in_line = |offset: usize| offset.saturating_sub(line_start).min(line.len());
    let redacted = Redactor::default().redact_source_line(&SourceLine {
        text: line.to_owned(),
        marked: Some(in_line(start)..in_line(span.end)),
    });
    Some(snippet::render(number, &redacted.text, redacted.marked))
}

/// Adds to a `message` about an unknown key or value that a later release may know it.
pub(super) fn or_upgrade(message: &str) -> String {
    let stop = if message.ends_with('?') { "" } else { "." };
    format!("{message}{stop} If it is from a newer version, upgrade steward")
}

/// Turns an error from reading the policy's keys and values into a mistake.
pub(super) fn mistake_of(error: &toml_edit::de::Error) -> Mistake {
    let original = error.message();
    let mut message = reword(original);
    if original.starts_with("unknown field") || original.starts_with("unknown variant") {
        message = or_upgrade(&message);
    }
    Mistake::at(error.span(), message)
}

/// Rewords one of serde's messages for someone who edits a TOML file.
pub fn reword(message: &str) -> String {
    if let Some(suggestion) = reword_unknown_field(message) {
        return suggestion;
    }

    let message = match message.split_once("expected struct ") {
        Some((start, _)) => format!("{start}expected a table, written [name] on a line of its own"),
        None => message.replace(
            "map, expected a sequence",
            "a single table; write its name in double brackets, like [[build]]",
        ),
    };
    message
        .replace("missing field", "this table needs the key")
        .replace("a sequence", "a list in square brackets")
        .replace("usize", "a whole number")
}

/// Turns ``unknown field `a`, expected one of `b`, `c` `` into a suggestion of the nearest key.
fn reword_unknown_field(message: &str) -> Option<String> {
    let (_, rest) = message.split_once("unknown field `")?;
    let (typed, expected) = rest.split_once("`, expected")?;

    let keys = expected.split('`').skip(1).step_by(2);
    let nearest = text::closest_match(&typed.replace('_', "-"), keys).unwrap_or_default();
    Some(format!("unknown key `{typed}`; did you mean `{nearest}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::samples::{github, make};

    /// Returns the snippet for a mistake in `words` of `source`.
    fn snippet_at(source: &str, words: &str) -> Option<String> {
        let start = source.find(words).unwrap();
        let mistake = Mistake::at(Some(start..start + words.len()), "wrong");
        ConfigError::new(&mistake, source).snippet
    }

    #[test]
    fn only_the_first_line_of_a_mistake_is_shown() {
        let snippet = snippet_at("# é\r\nbots = [\r\n  1,\r\n]\r\n", "[\r\n  1,\r\n]");

        assert_eq!(snippet.unwrap(), "  |\n2 | bots = [\n  |        ^");
    }

    #[test]
    fn the_line_is_redacted_and_the_carets_follow() {
        for secret in [github(), make("x7Q{an:29}")] {
            let snippet = snippet_at(&format!("a = ['{secret}', oops]"), "oops");

            assert_eq!(
                snippet.unwrap(),
                "  |\n1 | a = ['[redacted]', oops]\n  |                    ^^^^"
            );
        }
    }

    #[test]
    fn a_blank_huge_or_wrongly_decoded_line_is_not_shown() {
        assert_eq!(snippet_at("\n\n", "\n"), None);
        assert_eq!(snippet_at(&"a ".repeat(text::MAX_LINE_LENGTH), "a"), None);
        assert_eq!(snippet_at("a\0=\0", "\0"), None);
    }

    #[test]
    fn a_mistake_in_the_whole_file_shows_no_line() {
        let error = ConfigError::new(&Mistake::in_file("too\nlarge"), "a = 1");

        assert_eq!(error.to_string(), "line 1: too; large");
        assert_eq!(error.snippet(), None);
    }
}
