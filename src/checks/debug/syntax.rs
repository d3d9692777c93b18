//! This module knows just enough of a language's syntax to tell its code from its comments and
//! strings.

use std::ops::Range;

use serde::Deserialize;

/// A `Syntax` lists the marks that open and close a language's comments and strings.
#[derive(Debug, Deserialize)]
pub struct Syntax {
    /// These open a comment that runs to the end of its line.
    comments: Vec<String>,
    /// These open and close a string, which ends with its line at the latest.
    quotes: Vec<String>,
    /// These pairs open and close the comments and strings that may span lines.
    blocks: Vec<[String; 2]>,
}

/// `Delimiters` are the marks around one comment or string.
#[derive(Debug)]
struct Delimiters<'a> {
    opening: &'a str,
    closing: &'a str,
    may_span_lines: bool,
}

impl Syntax {
    /// Returns the spans of the comments and strings in `text`, in order.
    pub fn comments_and_strings(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        let mut offset = 0;
        while offset < text.len() {
            let Some(delimiters) = self.opened_by(&text[offset..]) else {
                offset += 1;
                continue;
            };

            let end = delimiters.find_end(text, offset);
            spans.push(offset..end);
            offset = end + delimiters.closing.len();
        }
        spans
    }

    /// Returns the delimiters of the comment or string that `text` starts with, if it does.
    fn opened_by(&self, text: &[u8]) -> Option<Delimiters<'_>> {
        let opens = |mark: &str| text.starts_with(mark.as_bytes());

        // Blocks come first, because Python's `"""` starts with a quote.
        if let Some([opening, closing]) = self.blocks.iter().find(|[opening, _]| opens(opening)) {
            return Some(Delimiters {
                opening,
                closing,
                may_span_lines: true,
            });
        }
        if let Some(opening) = self.comments.iter().find(|mark| opens(mark)) {
            return Some(Delimiters {
                opening,
                closing: "\n",
                may_span_lines: false,
            });
        }

        let quote = self.quotes.iter().find(|mark| opens(mark))?;
        Some(Delimiters {
            opening: quote,
            closing: quote,
            may_span_lines: false,
        })
    }
}

impl Delimiters<'_> {
    /// Returns where the comment or string that opens at `start` ends, before its closing mark.
    fn find_end(&self, text: &[u8], start: usize) -> usize {
        let is_line_comment = self.closing == "\n";

        let mut end = start + self.opening.len();
        while let Some(&byte) = text.get(end) {
            let is_closed = text[end..].starts_with(self.closing.as_bytes());
            if is_closed || (byte == b'\n' && !self.may_span_lines) {
                break;
            }

            let escapes_next_byte = byte == b'\\' && !is_line_comment;
            end += if escapes_next_byte { 2 } else { 1 };
        }
        end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(text: &str) -> Vec<&str> {
        let syntax = Syntax {
            comments: vec!["//".into()],
            quotes: vec!["'".into()],
            blocks: vec![["/*".into(), "*/".into()]],
        };

        let spans = syntax.comments_and_strings(text.as_bytes());
        spans.into_iter().map(|span| &text[span]).collect()
    }

    #[test]
    fn a_mark_inside_a_comment_or_string_opens_nothing() {
        assert_eq!(spans("a '//' b // it's\nc"), ["'//", "// it's"]);
    }

    #[test]
    fn only_a_block_spans_lines() {
        assert_eq!(spans("'open\nb /* c\nd */ e"), ["'open", "/* c\nd "]);
    }

    #[test]
    fn a_backslash_escapes_a_quote_but_not_the_end_of_a_comment() {
        assert_eq!(spans(r"'a\'b' c"), [r"'a\'b"]);
        assert_eq!(spans("// a\\\nb"), ["// a\\"]);
    }
}
