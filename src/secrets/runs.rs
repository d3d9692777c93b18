//! Skipping through text to the unbroken runs that could be tokens.

use std::ops::Range;

pub const SHORTEST_TOKEN: usize = 16;

/// Printable ASCII, less the quotes, brackets and separators that stand around a value.
static IN_RUN: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = b'!';
    while byte <= b'~' {
        table[byte as usize] = !matches!(
            byte,
            b'"' | b'\''
                | b'`'
                | b'\\'
                | b'('
                | b')'
                | b'['
                | b']'
                | b'{'
                | b'}'
                | b'<'
                | b'>'
                | b'='
                | b':'
                | b','
                | b';'
                | b'|'
        );
        byte += 1;
    }
    table
};

pub fn of(text: &[u8], shortest: usize) -> impl Iterator<Item = Range<usize>> {
    let breaks = |byte: &u8| !IN_RUN[usize::from(*byte)];
    let mut start = 0;
    std::iter::from_fn(move || {
        // Reading each window from its end skips all of it that lies before a break.
        while let Some(last_break) = text.get(start..start + shortest)?.iter().rposition(breaks) {
            start += last_break + 1;
        }
        let rest = &text[start + shortest..];
        let run = start..start + shortest + rest.iter().position(breaks).unwrap_or(rest.len());
        start = run.end + 1;
        let is_escape = run.start > 0
            && text[run.start - 1] == b'\\'
            && matches!(text[run.start], b'n' | b'r' | b't');
        let is_shell_default = run.start > 0 && text[run.start - 1..].starts_with(b":-");
        Some(run.start + usize::from(is_escape || is_shell_default)..run.end)
    })
}

/// Whether a word can start at `at`: after a separator, or after an escape that stands for one.
pub fn starts_word(text: &[u8], at: usize) -> bool {
    match &text[at.saturating_sub(6)..at] {
        [.., b'\\', b'n' | b'r' | b't']
        | [.., b'%', b'0'..=b'7', _]
        | [.., b'\\', b'x', _, _]
        | [b'\\', b'u', ..] => true,
        // The end of a colour code, as in a saved log.
        [.., b'[' | b';', b'0'..=b'9', b'm']
        | [.., b'[' | b';', b'0'..=b'9', b'0'..=b'9', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// How far from `start` the bytes go on satisfying `holds`.
pub fn extent(text: &[u8], start: usize, holds: impl Fn(u8) -> bool) -> usize {
    start
        + text[start..]
            .iter()
            .take_while(|&&byte| holds(byte))
            .count()
}

/// The same, backwards from `end`.
pub fn extent_back(text: &[u8], end: usize, holds: impl Fn(u8) -> bool) -> usize {
    end - text[..end]
        .iter()
        .rev()
        .take_while(|&&byte| holds(byte))
        .count()
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}

pub fn is_base64_url(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}
