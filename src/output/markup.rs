//! This module puts users' text into Markdown, in such a way that it stays text.

use crate::text::printable;

/// This invisible character keeps a forge from seeing a mention, a link or an emoji across it.
pub const ZERO_WIDTH_SPACE: &str = "&#8203;";

/// These characters mean something to Markdown, to HTML or to GitHub's mathematics.
const SPECIAL_CHARACTERS: &str = "\\`*_[]<>#|~&$";

const MIN_FENCE_LENGTH: usize = 3;

/// Returns `text` escaped, so that it shows as it is, and mentions and links nothing.
pub fn escape(text: &str) -> String {
    let text = printable(text);
    let mut escaped = String::with_capacity(text.len());

    for (offset, character) in text.char_indices() {
        if SPECIAL_CHARACTERS.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);

        let before = &text[..offset];
        let after = &text[offset + character.len_utf8()..];
        if may_autolink(before, character, after) {
            escaped.push_str(ZERO_WIDTH_SPACE);
        }
    }
    escaped
}

/// Works like [`escape`], but keeps what is between a pair of backticks as code.
pub fn escape_prose(line: &str) -> String {
    let has_clear_pairs = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    if !has_clear_pairs {
        return escape(line);
    }

    let mut escaped = String::new();
    let mut is_code = false;
    for part in line.split('`') {
        escaped += &if is_code {
            code_span(part)
        } else {
            escape(part)
        };
        is_code = !is_code;
    }
    escaped
}

/// Returns `text` as inline code, which no backtick in it can close.
pub fn code_span(text: &str) -> String {
    let backticks = "`".repeat(longest_backtick_run(text) + 1);

    // Markdown strips one space from each end. Without it, the backticks could run together.
    let needs_padding = backticks.len() > 1 || text.is_empty();
    let padding = if needs_padding { " " } else { "" };

    format!(
        "{backticks}{padding}{}{padding}{backticks}",
        printable(text)
    )
}

/// Returns `text` as a fenced block, which no line of it can close. Each line starts with `indent`.
pub fn code_block(text: &str, indent: &str) -> String {
    let fence = "`".repeat(MIN_FENCE_LENGTH.max(longest_backtick_run(text) + 1));

    let mut block = format!("{indent}{fence}\n");
    for line in text.lines() {
        block += &format!("{indent}{}\n", printable(line));
    }
    block + &format!("{indent}{fence}\n")
}

/// Returns whether GitHub could make something of the text around `character`, escaped or not.
fn may_autolink(before: &str, character: char, after: &str) -> bool {
    match character {
        // These start a mention, a reference to an issue, and a link.
        '@' | '#' | '[' => true,
        // This is part of an emoji's name, or of a URL.
        ':' => after.starts_with(|next: char| next.is_alphabetic() || next == '/'),
        '.' => ends_with_word(before, "www"),
        // `GH-12` refers to an issue too.
        '-' => ends_with_word(before, "gh"),
        _ => false,
    }
}

/// Returns whether `text` ends with `word`, in any letter case.
fn ends_with_word(text: &str, word: &str) -> bool {
    let Some(start) = text.len().checked_sub(word.len()) else {
        return false;
    };
    text.as_bytes()[start..].eq_ignore_ascii_case(word.as_bytes())
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped_and_stays_on_one_line() {
        assert_eq!(escape("**a** <b> |\n"), r"\*\*a\*\* \<b\> \|\\n");
    }

    #[test]
    fn whatever_a_forge_would_link_is_broken_up() {
        for (text, expected) in [
            ("@team", "@^team"),
            ("#12", r"\#^12"),
            ("GH-12", "GH-^12"),
            ("WWW.a.b", "WWW.^a.b"),
            ("https://a", "https:^//a"),
            (":smile:", ":^smile:"),
            ("é.a-b: 1:2", "é.a-b: 1:2"),
        ] {
            assert_eq!(escape(text).replace(ZERO_WIDTH_SPACE, "^"), expected);
        }
    }

    #[test]
    fn prose_keeps_only_clear_pairs_of_backticks() {
        assert_eq!(escape_prose("run `a_b` c_d"), r"run `a_b` c\_d");
        assert_eq!(escape_prose("one ` a_b"), r"one \` a\_b");
        assert_eq!(escape_prose("``a``"), r"\`\`a\`\`");
    }

    #[test]
    fn code_cannot_close_its_own_span_or_block() {
        assert_eq!(code_span("a"), "`a`");
        assert_eq!(code_span(""), "`  `");
        assert_eq!(code_span("`a``"), "``` `a`` ```");
        assert_eq!(code_block("a", "  "), "  ```\n  a\n  ```\n");
        assert_eq!(code_block("```", ""), "````\n```\n````\n");
    }
}
