//! A source line is the line of a file that a finding points at.

use std::ops::Range;

/// A longer line was written by a program, and showing a part of it helps nobody.
const MAX_LENGTH: usize = 900;

/// The text report shows a `SourceLine` under a finding.
///
/// It does not derive `Debug`, because it may hold a secret until the engine redacts it.
#[derive(Clone)]
pub struct SourceLine {
    /// This is the whole line, without the white space around it.
    pub text: String,
    /// The finding is about these bytes of `text`, if the check knows them.
    pub marked: Option<Range<usize>>,
}

impl SourceLine {
    /// Makes the source line from the whole of `line`, or returns `None` if it is not worth showing.
    ///
    /// A line is never cut here, because the redactor would not recognize half of a secret.
    pub fn new(line: &str, marked: Option<Range<usize>>) -> Option<Self> {
        let text = line.trim();
        if text.is_empty() || text.len() > MAX_LENGTH {
            return None;
        }

        let indent = line.len() - line.trim_start().len();
        let marked = marked.and_then(|range| {
            let start = range.start.saturating_sub(indent);
            let end = range.end.saturating_sub(indent).min(text.len());
            let is_usable = text.get(start..end).is_some_and(|part| !part.is_empty());
            is_usable.then_some(start..end)
        });
        Some(Self {
            text: text.to_owned(),
            marked,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked_words(line: &SourceLine) -> Option<&str> {
        Some(&line.text[line.marked.clone()?])
    }

    #[test]
    fn the_mark_follows_its_words_when_the_line_is_trimmed() {
        let line = SourceLine::new("\t  let x = dbg!(y);\r", Some(11..15)).unwrap();

        assert_eq!(line.text, "let x = dbg!(y);");
        assert_eq!(marked_words(&line), Some("dbg!"));
    }

    #[test]
    fn a_mark_is_kept_inside_the_line_and_on_whole_characters() {
        let past_the_end = SourceLine::new("one two", Some(4..99)).unwrap();
        assert_eq!(marked_words(&past_the_end), Some("two"));

        let inside_a_character = SourceLine::new("é", Some(1..2)).unwrap();
        assert_eq!(marked_words(&inside_a_character), None);
    }

    #[test]
    fn blank_and_very_long_lines_are_not_shown() {
        assert!(SourceLine::new(" \t", None).is_none());
        assert!(SourceLine::new(&"x".repeat(MAX_LENGTH + 1), None).is_none());
    }
}
