//! Splits Python code into tokens.
//!
//! It accepts any text, so code for Python 2 and templates of code are read too. A word includes
//! its dots, as in `os.path`, and the end of a line is the mark `\n`.

use crate::analysis::imports::parsing::{Token, TokenKind, line_end};

/// Returns the tokens of `text`.
pub fn tokenize(text: &str) -> Vec<Token<'_>> {
    let bytes = text.as_bytes();
    let mut tokens = Vec::with_capacity(text.len() / 8);
    let mut push = |kind, offset: usize, end: usize| {
        let text = &text[offset..end];
        tokens.push(Token { kind, text, offset });
    };

    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        at = match byte {
            b' ' | b'\t' | b'\r' => at + 1,
            b'#' => line_end(text, at),
            // A backslash joins its line to the next.
            b'\\' => line_end(text, at) + 1,
            b'"' | b'\'' => {
                let is_triple = bytes[at..].starts_with(&[byte; 3]);
                let quote = &bytes[at..at + if is_triple { 3 } else { 1 }];
                let start = at + quote.len();
                let end = string_end(bytes, start, quote);
                push(TokenKind::String, start, end);
                if bytes[end..].starts_with(quote) {
                    end + quote.len()
                } else {
                    end
                }
            }
            _ if is_name_byte(byte) => {
                let end = word_end(text, at);
                let is_string_prefix = end - at <= 2
                    && matches!(bytes.get(end), Some(b'"' | b'\''))
                    && bytes[at..end]
                        .iter()
                        .all(|byte| b"bfrtuBFRTU".contains(byte));
                if !is_string_prefix {
                    push(TokenKind::Word, at, end);
                }
                end
            }
            _ => {
                push(TokenKind::Mark, at, at + 1);
                at + 1
            }
        };
    }
    tokens
}

/// Returns whether `byte` can be part of a dotted name.
pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.' || !byte.is_ascii()
}

/// Returns the dotted name that `text` starts with, which may be empty.
pub fn leading_name(text: &str) -> &str {
    let length = text.bytes().position(|byte| !is_name_byte(byte));
    &text[..length.unwrap_or(text.len())]
}

fn word_end(text: &str, start: usize) -> usize {
    let word = leading_name(&text[start..]);

    // `from .import a` needs no space.
    if word.starts_with('.') && word.trim_start_matches('.') == "import" {
        return start + word.len() - "import".len();
    }
    start + word.len()
}

/// Returns where the string that starts at `at` ends. One in single quotes ends with its line.
fn string_end(bytes: &[u8], mut at: usize, quote: &[u8]) -> usize {
    while let Some(rest) = bytes.get(at..)
        && let Some(length) = memchr::memchr3(quote[0], b'\\', b'\n', rest)
    {
        at += length;
        match bytes[at] {
            b'\\' if bytes[at..].starts_with(b"\\\r\n") => at += 3,
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return at,
            _ if bytes[at..].starts_with(quote) => return at,
            _ => at += 1,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(code: &str) -> Vec<&str> {
        tokenize(code).iter().map(|token| token.text).collect()
    }

    #[test]
    fn a_string_is_one_token_and_a_comment_is_none() {
        assert_eq!(texts("a.b(rb'#\\'') # c"), ["a.b", "(", "#\\'", ")"]);
        assert_eq!(texts("'''a\n'b''' ''"), ["a\n'b", ""]);
    }

    #[test]
    fn broken_code_ends_with_its_line_or_its_file() {
        assert_eq!(texts("'é\nx"), ["é", "\n", "x"]);
        assert_eq!(texts("\"\"\"a\\"), ["a\\"]);
        assert_eq!(texts("'\\é' \\"), ["\\é"]);
    }
}
