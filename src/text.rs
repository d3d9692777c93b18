//! Turning bytes into text, and text into something safe to show.

use std::borrow::Cow;
use std::fmt::Write;

use sha2::{Digest, Sha256};

/// A longer line is data, and work on each thing in it must not read all of it.
pub const LONGEST_LINE: usize = 16 << 10;

/// Text as an editor would show it: a byte order mark picks UTF-8 or UTF-16.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// `text` in the encoding that `original` was saved in, with its byte order mark.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) =
        encoding_rs::Encoding::for_bom(original).unwrap_or((encoding_rs::UTF_8, 0));
    let mut bytes = original[..mark].to_vec();
    if encoding == encoding_rs::UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == encoding_rs::UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.as_bytes());
    }
    bytes
}

/// How `text` was saved, if that hides its lines from a reader.
pub fn illegibility(text: &str) -> Option<&'static str> {
    let start = &text.as_bytes()[..text.len().min(8)];
    if start.iter().filter(|byte| **byte == 0).count() > 1 {
        Some("it is UTF-16 with no byte order mark; save it as UTF-8")
    } else {
        let body = text.trim_end();
        (!body.contains('\n') && body.contains('\r'))
            .then_some("its lines end in carriage returns alone; save it with line feeds")
    }
}

pub fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// One line that cannot move a terminal's cursor or reorder what it shows.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (c.is_control() && c != '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// At most `limit` characters. Redact first: half a secret is no longer recognised.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// One shell word, for a command that a person will paste.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(&text.replace('\0', ""))
        .map(Cow::into_owned)
        .unwrap_or_default()
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b and c". A long list ends with how many more there are.
pub fn listed<T: AsRef<str>>(items: &[T]) -> String {
    const MOST: usize = 8;
    let mut shown: Vec<_> = items
        .iter()
        .take(MOST)
        .map(|item| item.as_ref().to_owned())
        .collect();
    shown.extend((items.len() > MOST).then(|| format!("{} more", items.len() - MOST)));
    match shown.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// A path as part of a URL, in which nothing is left that any markup could read.
pub fn url_path(path: &str) -> String {
    const UNSAFE: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_');
    percent_encoding::utf8_percent_encode(path, UNSAFE).to_string()
}

/// A path as a Markdown link's target.
pub fn link_target(path: &str) -> String {
    const UNSAFE: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS
        .add(b' ')
        .add(b'%')
        .add(b'(')
        .add(b')')
        .add(b'<')
        .add(b'>')
        .add(b'#')
        .add(b'?')
        .add(b'|')
        .add(b'"');
    percent_encoding::utf8_percent_encode(path, UNSAFE).to_string()
}

/// Sixteen hex digits that identify `parts`. Users store these, so the recipe is fixed.
pub fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
        hasher.update([0]);
    }
    hasher.finalize()[..8]
        .iter()
        .fold(String::new(), |mut hex, byte| {
            let _ = write!(hex, "{byte:02x}");
            hex
        })
}

/// The candidate that `typed` most likely meant.
pub fn nearest<T: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    // Comparing takes the product of the lengths.
    let opening = |text: &str| shorten(text, 200).to_lowercase();
    let typed = opening(typed);
    let scored = candidates
        .into_iter()
        .map(|one| (strsim::jaro_winkler(&typed, &opening(one.as_ref())), one));
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, nearest)| nearest)
}

/// The line, counted from 1, that holds byte `offset`.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count()
}

/// The line that holds byte `offset`, less its ending, and no more than `LONGEST_LINE` to either side.
pub fn span_around(text: &str, offset: usize) -> std::ops::Range<usize> {
    let floor = text.floor_char_boundary(offset.saturating_sub(LONGEST_LINE));
    let start =
        memchr::memrchr(b'\n', &text.as_bytes()[floor..offset]).map_or(floor, |at| floor + at + 1);
    start
        ..start
            + text[start..text.ceil_char_boundary(offset + LONGEST_LINE)]
                .lines()
                .next()
                .map_or(0, str::len)
}

pub fn line_around(text: &str, offset: usize) -> &str {
    &text[span_around(text, offset)]
}

/// Each line that holds `words`, with where it first does.
pub fn lines_with<'t>(text: &'t str, words: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
    let mut end = 0;
    memchr::memmem::find_iter(text.as_bytes(), words).filter_map(move |at| {
        let span = (at >= end && text.is_char_boundary(at)).then(|| span_around(text, at))?;
        end = span.end;
        Some((at, &text[span]))
    })
}

/// A subject without the ` (#12)` that GitHub adds when it squashes.
pub fn without_number(subject: &str) -> &str {
    let numbered = subject
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once(" (#"));
    numbered
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(subject, |(text, _)| text)
}

fn is_path_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'/' | b'-' | b'_') || !byte.is_ascii()
}

/// The runs of path characters in `text` that hold a dot or a slash, each with its offset.
pub fn path_runs(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let mark = end + memchr::memchr2(b'.', b'/', &bytes[end..])?;
        let start = end
            + bytes[end..mark]
                .iter()
                .rposition(|&byte| !is_path_byte(byte))
                .map_or(0, |at| at + 1);
        end = mark
            + bytes[mark..]
                .iter()
                .position(|&byte| !is_path_byte(byte))
                .unwrap_or(bytes.len() - mark);
        Some((start, text[start..end].trim_end_matches('.')))
    })
}
