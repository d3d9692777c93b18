//! This module edits commit messages. It works on bytes, so that the rest of a message stays as it is.

use bstr::ByteSlice;

use crate::checks::commit::body::{is_too_long, wrap};
use crate::checks::commit::trailer::is_trailer;

/// Returns `message` without the trailers that have `key`, or `None` if nothing else would be left.
pub fn without_trailer(message: &[u8], key: &str) -> Option<Vec<u8>> {
    let mut kept: Vec<&[u8]> = Vec::new();
    // While a trailer is being dropped, this is how far it was indented.
    let mut dropped_indent = None;

    for line in message.lines_with_terminator() {
        if is_trailer(&line.to_str_lossy(), key) {
            dropped_indent = Some(indent(line));
            continue;
        }

        if let Some(trailer_indent) = dropped_indent {
            // A trailer's value may go on in lines that are indented further.
            if !is_blank(line) && indent(line) > trailer_indent {
                continue;
            }
            dropped_indent = None;

            // A paragraph that held nothing else goes with its blank line.
            if is_blank(line) && kept.last().is_none_or(|last| is_blank(last)) {
                continue;
            }
        }
        kept.push(line);
    }

    while is_blank(kept.last()?) {
        kept.pop();
    }
    Some(kept.concat())
}

/// Returns `message` with another subject. A subject that is only cut short moves into the body.
pub fn with_subject(message: &[u8], subject: &str) -> Vec<u8> {
    let (old_subject, rest) = split_subject(message);

    let mut edited = format!("{subject}\n").into_bytes();
    if is_cut_short(&old_subject.to_str_lossy(), subject) {
        edited.extend([b"\n", old_subject, b"\n"].concat());
    } else if rest.lines().next().is_some_and(|line| !is_blank(line)) {
        // Git would take a line that follows directly for part of the new subject.
        edited.push(b'\n');
    }
    edited.extend(rest);
    edited
}

/// Returns `message` with the paragraphs of `body` after it, but ahead of its closing trailers.
pub fn with_body_added(message: &[u8], body: &[u8]) -> Vec<u8> {
    let message = message.trim_end();
    let body = body.trim_end();

    // Git finds trailers only in the last paragraph.
    let (prose, trailers) = split_trailers(message);
    let (more_prose, more_trailers) = split_trailers_of_body(body);

    let mut all_trailers: Vec<&[u8]> = trailers.lines().collect();
    for trailer in more_trailers.lines() {
        if !all_trailers.contains(&trailer) {
            all_trailers.push(trailer);
        }
    }
    let all_trailers = bstr::join("\n", all_trailers);

    let mut paragraphs = vec![prose, more_prose, &all_trailers];
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    [bstr::join("\n\n", paragraphs).as_slice(), b"\n"].concat()
}

/// Returns `message` with a blank line below its subject, and no line of its body over `limit`.
pub fn reflowed(message: &[u8], limit: Option<usize>) -> Vec<u8> {
    let (subject, _) = split_subject(message);
    let body = body(message);
    if body.is_empty() {
        return message.to_vec();
    }

    let mut edited = [subject, b"\n\n"].concat();
    for line in body.lines_with_terminator() {
        match (line.trim_end().to_str(), limit) {
            (Ok(text), Some(limit)) if is_too_long(text, limit) => {
                edited.extend(wrap(text, limit).bytes().chain([b'\n']));
            }
            _ => edited.extend(line),
        }
    }
    edited
}

/// Returns what follows the subject and the blank lines after it.
pub fn body(message: &[u8]) -> &[u8] {
    let (_, rest) = split_subject(message);
    skip_blank_lines(rest)
}

/// Returns the subject without its line ending, and all the lines after it.
fn split_subject(message: &[u8]) -> (&[u8], &[u8]) {
    let message = message
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(message);
    let message = skip_blank_lines(message);

    let (subject, rest) = message.split_once_str("\n").unwrap_or((message, b""));
    (subject.trim_end(), rest)
}

/// Splits off the last paragraph, if it is not the first and holds only trailers.
fn split_trailers(message: &[u8]) -> (&[u8], &[u8]) {
    match message.rsplit_once_str("\n\n") {
        Some((prose, last)) if are_trailers(last) => (prose, last),
        _ => (message, b""),
    }
}

/// Works like [`split_trailers`], but a body may consist of trailers alone.
fn split_trailers_of_body(body: &[u8]) -> (&[u8], &[u8]) {
    if are_trailers(body) {
        return (b"", body);
    }
    split_trailers(body)
}

fn are_trailers(paragraph: &[u8]) -> bool {
    let is_key = |key: &[u8]| {
        key.iter()
            .all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-')
    };
    paragraph.lines().all(|line| {
        line.split_once_str(": ")
            .is_some_and(|(key, _)| is_key(key))
    })
}

/// Returns whether `new` has only the start of the words of `old`, whatever prefix it adds.
fn is_cut_short(old: &str, new: &str) -> bool {
    let old = old.to_lowercase();
    let new = new.to_lowercase();

    let after_prefix = new.split_once(' ').map_or("", |(_, words)| words);
    let is_start_of_old =
        |words: &str| !words.is_empty() && words.len() < old.len() && old.starts_with(words);
    is_start_of_old(&new) || is_start_of_old(after_prefix)
}

fn skip_blank_lines(text: &[u8]) -> &[u8] {
    let blank_lines = text
        .lines_with_terminator()
        .take_while(|line| is_blank(line));
    &text[blank_lines.map(<[u8]>::len).sum()..]
}

fn is_blank(line: &[u8]) -> bool {
    line.trim().is_empty()
}

fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_drops(message: &str, expected: &str) {
        let edited = without_trailer(message.as_bytes(), "Co-Authored-By").unwrap();
        assert_eq!(edited.to_str_lossy(), expected);
    }

    fn reworded(message: &str, subject: &str) -> String {
        String::from_utf8(with_subject(message.as_bytes(), subject)).unwrap()
    }

    #[test]
    fn a_trailer_goes_with_its_paragraph_or_leaves_the_others() {
        assert_drops("a\n\nCo-Authored-By: X\n", "a\n");
        assert_drops("a\r\n\r\nco-authored-by: X\r\n", "a\r\n");
        assert_drops(
            "a\n\nRefs: 1\nCO-AUTHORED-BY: X\nAcked-by: Y",
            "a\n\nRefs: 1\nAcked-by: Y",
        );
        assert_drops(
            "a\n\nCo-Authored-By: X\nCo-Authored-By: Y\n\nb\n",
            "a\n\nb\n",
        );
    }

    #[test]
    fn a_folded_trailer_goes_whole_and_its_indented_neighbours_stay() {
        assert_drops("a\n\nCo-Authored-By: X\n  <x>\nRefs: 1\n", "a\n\nRefs: 1\n");
        assert_drops("a\n\n    Co-Authored-By: X\n    b\n", "a\n\n    b\n");
    }

    #[test]
    fn a_message_is_never_emptied() {
        assert_eq!(
            without_trailer(b"Co-Authored-By: X\n", "Co-Authored-By"),
            None
        );
    }

    #[test]
    fn bytes_that_are_not_utf8_stay() {
        let edited = without_trailer(b"caf\xe9\n\nCo-Authored-By: X\n", "Co-Authored-By");
        assert_eq!(edited.unwrap(), b"caf\xe9\n");
    }

    #[test]
    fn a_new_subject_keeps_the_body() {
        assert_eq!(reworded("stuff\n\nWhy.\n", "fix: a"), "fix: a\n\nWhy.\n");
        assert_eq!(reworded("\u{feff}\nstuff", "fix: a"), "fix: a\n");
        assert_eq!(reworded("stuff\nWhy.\n", "fix: a"), "fix: a\n\nWhy.\n");
        assert_eq!(reworded("", "fix: a"), "fix: a\n");
        assert_eq!(reworded("Add it\n", "feat: add it"), "feat: add it\n");
    }

    #[test]
    fn a_subject_that_is_cut_short_loses_no_word() {
        assert_eq!(
            reworded("fix: a b c\n\nWhy.\n", "fix: a b"),
            "fix: a b\n\nfix: a b c\n\nWhy.\n"
        );
        assert_eq!(
            reworded("Add a b\n", "feat: add a"),
            "feat: add a\n\nAdd a b\n"
        );
    }

    #[test]
    fn a_squashed_body_leaves_all_trailers_at_the_end() {
        let joined = with_body_added(
            b"fix: a\n\nOne.\n\nAcked-by: X\n",
            b"Two.\n\nAcked-by: X\nRefs: 1\n",
        );
        assert_eq!(
            joined.to_str_lossy(),
            "fix: a\n\nOne.\n\nTwo.\n\nAcked-by: X\nRefs: 1\n"
        );

        assert_eq!(with_body_added(b"fix: a\n", b"Two.\n"), b"fix: a\n\nTwo.\n");
    }
}
