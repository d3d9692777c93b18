//! Splits a line into words and punctuation, and passes over its markup.

use std::ops::Range;

use crate::analysis::spelled_numbers::parse_spelled_number;

/// A count has at most this many characters, as `99,999` does.
const MAX_NUMBER_LENGTH: usize = 6;

/// An escape in a URL, such as `%20`, has this many bytes.
const ESCAPE_LENGTH: usize = 3;

/// Returns the count that `word` writes. `1,200` and `six` are counts; `1,2` and `007` are not.
pub fn parse_number(word: &str) -> Option<usize> {
    if !word.starts_with(|c: char| c.is_ascii_digit()) {
        return parse_spelled_number(word.as_bytes());
    }

    let is_grouped_in_threes = word.split(',').skip(1).all(|group| group.len() == 3);
    if !is_grouped_in_threes || word.len() > MAX_NUMBER_LENGTH || word.starts_with('0') {
        return None;
    }
    word.replace(',', "").parse().ok()
}

/// A `Token` is a word, or one character of punctuation.
pub struct Token {
    /// This is the token in lower case.
    pub text: String,
    /// This is where it is written in the line.
    pub span: Range<usize>,
}

impl Token {
    /// Returns whether it is a word or a number, and not punctuation.
    pub fn is_word(&self) -> bool {
        self.text.starts_with(char::is_alphanumeric)
    }

    /// Returns the count that it writes.
    pub fn number(&self) -> Option<usize> {
        parse_number(&self.text)
    }
}

/// A `TokenLine` is a line together with its tokens.
pub struct TokenLine<'a> {
    /// This is the line as it is written.
    pub text: &'a str,
    /// These are its tokens, from left to right.
    pub tokens: Vec<Token>,
}

impl<'a> TokenLine<'a> {
    /// Splits `text` into tokens. Comments, plain tags and emphasis make none.
    pub fn new(text: &'a str) -> Self {
        let backticks: Vec<usize> = memchr::memchr_iter(b'`', text.as_bytes()).collect();
        let mut tokens = Vec::new();
        let mut at = 0;

        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            if first == '`' && is_around_number(text, at, &backticks) {
                at += 1;
            } else if let Some(length) = ignored_length(first, rest) {
                at += length;
            } else {
                let token = read_token(first, rest, at);
                at = token.span.end;
                tokens.push(token);
            }
        }
        Self { text, tokens }
    }

    /// Returns the text of the token at `index`, or an empty string past the end.
    pub fn word(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &token.text)
    }

    /// Returns the text of the token `distance` before `index`, or an empty string if there is none.
    pub fn word_before(&self, index: usize, distance: usize) -> &str {
        match index.checked_sub(distance) {
            Some(earlier) => self.word(earlier),
            None => "",
        }
    }

    /// Returns whether nothing separates the token at `index` from the one before it.
    pub fn touches_previous(&self, index: usize) -> bool {
        index > 0 && self.tokens[index - 1].span.end == self.tokens[index].span.start
    }
}

/// Returns the length of the space or markup that `rest` starts with, if it starts with any.
fn ignored_length(first: char, rest: &str) -> Option<usize> {
    match first {
        '<' if rest.starts_with("<!--") => match rest.find("-->") {
            Some(end) => Some(end + "-->".len()),
            None => Some(rest.len()),
        },
        '<' => plain_tag_length(rest),
        '&' if rest.starts_with("&nbsp;") => Some("&nbsp;".len()),
        // The text of a badge is in its URL, where a space is escaped.
        '%' if rest.starts_with("%20") => Some(ESCAPE_LENGTH),
        '*' | '_' | '™' | '®' => Some(first.len_utf8()),
        _ if first.is_whitespace() => Some(first.len_utf8()),
        _ => None,
    }
}

/// Returns the length of a tag such as `<b>` or `</b>`. A tag with attributes may hold a count.
fn plain_tag_length(rest: &str) -> Option<usize> {
    let after_tag = rest
        .strip_prefix('<')?
        .trim_start_matches('/')
        .trim_start_matches(char::is_alphanumeric)
        .strip_prefix('>')?;
    Some(rest.len() - after_tag.len())
}

/// Reads the token at the start of `rest`, which is at `offset` in its line.
fn read_token(first: char, rest: &str, offset: usize) -> Token {
    if first == '%'
        && let Some(punctuation) = escaped_punctuation(rest)
    {
        return Token {
            text: punctuation.to_owned(),
            span: offset..offset + ESCAPE_LENGTH,
        };
    }

    let length = if first.is_alphanumeric() {
        word_length(rest)
    } else {
        first.len_utf8()
    };
    Token {
        text: rest[..length].to_lowercase(),
        span: offset..offset + length,
    }
}

/// Returns what stands for a URL's escape. Only a plus sign matters, so all others are a separator.
fn escaped_punctuation(rest: &str) -> Option<&'static str> {
    let code = rest.get(1..ESCAPE_LENGTH)?;
    if code == "2B" {
        return Some("+");
    }
    u8::from_str_radix(code, 16).is_ok().then_some("·")
}

/// Returns the length of the word that `rest` starts with. `built-in` and `1,200` are one word.
fn word_length(rest: &str) -> usize {
    for (at, c) in rest.char_indices() {
        if c.is_alphanumeric() {
            continue;
        }

        let after = &rest[at + c.len_utf8()..];
        let joins_words = "-'./–".contains(c) && after.starts_with(char::is_alphanumeric);
        let groups_digits = c == ',' && after.starts_with(|next: char| next.is_ascii_digit());
        if !joins_words && !groups_digits {
            return at;
        }
    }
    rest.len()
}

/// Returns whether the backtick at `at` opens or closes code that is only a number.
fn is_around_number(line: &str, at: usize, backticks: &[usize]) -> bool {
    let backticks_before = backticks.partition_point(|backtick| *backtick < at);
    let code = if backticks_before.is_multiple_of(2) {
        line[at + 1..].split('`').next()
    } else {
        line[..at].rsplit('`').next()
    };
    code.is_some_and(|code| code.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spaced(line: &str) -> String {
        let tokens = TokenLine::new(line).tokens;
        let texts: Vec<String> = tokens.into_iter().map(|token| token.text).collect();
        texts.join(" ")
    }

    #[test]
    fn markup_makes_no_token() {
        for line in [
            "**12** _Skills_™",
            "<b>12</b>&nbsp;skills",
            "12<!-- note --> skills<!-- unclosed",
            "`12` skills",
            "12%20Skills",
        ] {
            assert_eq!(spaced(line), "12 skills", "{line}");
        }
    }

    #[test]
    fn other_punctuation_is_a_token() {
        assert_eq!(spaced("`12 skills`"), "` 12 skills `");
        assert_eq!(spaced("<a b>"), "< a b >");
        assert_eq!(spaced("12%2B%7Cx 5%"), "12 + · x 5 %");
    }

    #[test]
    fn inner_punctuation_does_not_split_a_word() {
        assert_eq!(spaced("built-in, 1,200 v1.2."), "built-in , 1,200 v1.2 .");
    }

    #[test]
    fn only_a_plausible_count_is_a_number() {
        for (text, expected) in [
            ("12", Some(12)),
            ("1,200", Some(1200)),
            ("Two", Some(2)),
            ("twenty", Some(20)),
            ("one", None),
            ("1,2", None),
            ("007", None),
            ("1234567", None),
            ("2-6", None),
        ] {
            assert_eq!(TokenLine::new(text).tokens[0].number(), expected, "{text}");
        }
    }
}
