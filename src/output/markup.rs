//! Users' text in Markdown, where it must stay text.

use crate::text::printable;

/// Invisible, and enough to keep a forge from making a mention, a reference, a link or an emoji of what it parts.
pub const BREAK: &str = "&#8203;";

pub fn plain(text: &str) -> String {
    let text = printable(text);
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let is_joined =
            text[at + c.len_utf8()..].starts_with(|next: char| next.is_alphabetic() || next == '/');
        let ends = |word: &str| {
            at >= word.len()
                && text.as_bytes()[at - word.len()..at].eq_ignore_ascii_case(word.as_bytes())
        };
        safe.extend("\\`*_[]<>#|~&$".contains(c).then_some('\\'));
        safe.push(c);
        let may_link = "@#[".contains(c)
            || (c == ':' && is_joined)
            || (c == '.' && ends("www"))
            || (c == '-' && ends("gh"));
        safe.push_str(if may_link { BREAK } else { "" });
    }
    safe
}

fn longest_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

pub fn code(text: &str) -> String {
    let (text, ticks) = (printable(text), "`".repeat(longest_run(text) + 1));
    let pad = if ticks.len() > 1 || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// The same as `plain`, but that what is between backticks is kept as code.
pub fn prose(line: &str) -> String {
    if !line.matches('`').count().is_multiple_of(2) || line.contains("``") {
        return plain(line);
    }
    line.split('`')
        .enumerate()
        .map(|(index, part)| {
            if index % 2 == 1 {
                code(part)
            } else {
                plain(part)
            }
        })
        .collect()
}

/// A block that no line of `text` can close, each line after `indent`.
pub fn fenced(text: &str, indent: &str) -> String {
    let fence = "`".repeat(longest_run(text).max(2) + 1);
    let lines = [fence.clone()]
        .into_iter()
        .chain(text.lines().map(printable))
        .chain([fence]);
    lines.map(|line| format!("{indent}{line}\n")).collect()
}
