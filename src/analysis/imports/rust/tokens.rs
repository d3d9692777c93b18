//! Splits Rust code into tokens.
//!
//! The compiler's own lexer is published, but each release builds only with the compilers that have
//! its version of Unicode. This one accepts any text, and leaves out characters and lifetimes.

use crate::analysis::imports::parsing::{Token, TokenKind, line_end};

/// Returns the tokens of `text`.
pub fn tokenize(text: &str) -> Vec<Token<'_>> {
    let bytes = text.as_bytes();
    let mut tokens = Vec::with_capacity(text.len() / 6);
    let mut push = |kind, offset: usize, end: usize| {
        let text = &text[offset..end];
        tokens.push(Token { kind, text, offset });
    };

    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        at = match byte {
            b' ' | b'\t' | b'\r' | b'\n' => at + 1,
            b'/' if bytes.get(at + 1) == Some(&b'/') => line_end(text, at),
            b'/' if bytes.get(at + 1) == Some(&b'*') => comment_end(bytes, at),
            b'\'' => at + character_length(&text[at..]),
            b'"' => {
                let end = string_end(bytes, at + 1);
                push(TokenKind::String, at + 1, end);
                end + 1
            }
            _ if is_word_byte(byte) => {
                let mut end = at + 1;
                while end < bytes.len() && is_word_byte(bytes[end]) {
                    end += 1;
                }

                if !matches!(bytes.get(end), Some(b'"' | b'#'))
                    || !["r", "br", "cr"].contains(&&text[at..end])
                {
                    push(TokenKind::Word, at, end);
                    end
                } else if let Some((start, closing)) = raw_string_opening(text, end) {
                    let end = text[start..]
                        .find(&closing)
                        .map_or(text.len(), |length| start + length);
                    push(TokenKind::String, start, end);
                    end + closing.len()
                } else {
                    // This is the `r#` of a name such as `r#type`.
                    end + 1
                }
            }
            _ => {
                push(TokenKind::Mark, at, at + 1);
                at + 1
            }
        };
    }
    tokens
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Returns where the text of a raw string starts and what closes it, if `at` follows its `r`.
fn raw_string_opening(text: &str, at: usize) -> Option<(usize, String)> {
    let inside = text[at..].trim_start_matches('#').strip_prefix('"')?;
    let start = text.len() - inside.len();
    Some((start, format!("\"{}", &text[at..start - 1])))
}

/// Returns the offset of the quote that ends the string which starts at `at`.
fn string_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(rest) = bytes.get(at..)
        && let Some(length) = memchr::memchr2(b'"', b'\\', rest)
    {
        if rest[length] == b'"' {
            return at + length;
        }
        at += length + 2;
    }
    bytes.len()
}

/// Returns the offset after the block comment that starts at `at`. Such comments nest.
fn comment_end(bytes: &[u8], mut at: usize) -> usize {
    let mut depth = 0;
    while let Some(pair) = bytes.get(at..at + 2) {
        match pair {
            b"/*" => depth += 1,
            b"*/" => depth -= 1,
            _ => {
                at += 1;
                continue;
            }
        }
        at += 2;
        if depth == 0 {
            return at;
        }
    }
    bytes.len()
}

/// Returns the length of the character that `text` starts with, or 1 for the quote of a lifetime.
fn character_length(text: &str) -> usize {
    const LONGEST_ESCAPE: usize = r"'\u{10ffff}'".len();

    let mut characters = text.char_indices().skip(1);
    let closing = match characters.next() {
        Some((_, '\\')) => characters
            .skip(1)
            .take(LONGEST_ESCAPE)
            .find(|(_, c)| *c == '\''),
        _ => characters.next().filter(|(_, c)| *c == '\''),
    };
    closing.map_or(1, |(at, _)| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(code: &str) -> Vec<&str> {
        tokenize(code).iter().map(|token| token.text).collect()
    }

    #[test]
    fn quotes_in_characters_raw_strings_and_comments_open_nothing() {
        assert_eq!(texts(r#"'"' '\'' 'é' &'a r#fn"#), ["&", "a", "fn"]);
        assert_eq!(texts(r###"br##"a"#\"## "\"" x"###), ["a\"#\\", "\\\"", "x"]);
        assert_eq!(texts("/* \" /* é */ */ a // \"\nb"), ["a", "b"]);
    }

    #[test]
    fn broken_code_ends_with_its_file() {
        for code in ["\"é\\", "r#\"é", "/* é", "'\\", "r#"] {
            assert!(texts(code).len() <= 1, "{code}");
        }
    }
}
