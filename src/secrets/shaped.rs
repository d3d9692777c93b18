//! Tokens with a vendor's shape.

use std::cmp::Reverse;
use std::ops::Range;

use super::patterns::{Anchors, LIBRARY, Pattern};
use super::randomness::{is_opaque, is_placeholder, reads_as_words};
use super::runs::{self, is_base64};
use super::{Scan, Secret, jwt};

/// An anchor such as `AccountKey=` stands before the run that it marks.
const ANCHOR_REACH: usize = 12;
const LONGEST_LEAD: usize = 64;
const SHORTEST_BODY: usize = 12;
const LONGEST_BODY: usize = 4096;
const CONTEXT_REACH: usize = 160;
const NEARBY: usize = 400;

pub fn find(scan: &mut Scan<'_>, Anchors { finder, owners }: &Anchors, run: &Range<usize>) {
    let text = scan.text;
    let from = run.start.saturating_sub(ANCHOR_REACH);
    let mut anchors = Vec::new();

    for found in finder.find_overlapping_iter(&text[from..run.end]) {
        let anchor = from + found.start()..from + found.end();
        if anchor.end >= run.start && run.end - anchor.end >= SHORTEST_BODY {
            anchors.push((anchor, owners[found.pattern()]));
        }
    }
    anchors.sort_by_key(|(anchor, owner)| (anchor.start, Reverse(anchor.len()), *owner));
    // A JWT's random parts could hold an anchor by chance, and a GitHub token can hold a JWT.
    let jwt_start = jwt::start_in(text, run);
    let (before, after) = anchors.split_at(
        anchors.partition_point(|(anchor, _)| jwt_start.is_none_or(|start| anchor.start < start)),
    );
    before
        .iter()
        .for_each(|(anchor, owner)| try_anchor(scan, &LIBRARY.patterns[*owner], anchor));
    if let Some(start) = jwt_start {
        jwt::find(scan, start);
    }
    after
        .iter()
        .for_each(|(anchor, owner)| try_anchor(scan, &LIBRARY.patterns[*owner], anchor));
    find_self_checking(scan, run);
}

fn try_anchor(scan: &mut Scan<'_>, pattern: &Pattern, anchor: &Range<usize>) {
    let text = scan.text;
    let following = &text[anchor.end..text.len().min(anchor.end + LONGEST_BODY)];
    let start = match pattern.lead() {
        None => anchor.start,
        Some(lead) => {
            match lead.find(&text[anchor.start.saturating_sub(LONGEST_LEAD)..anchor.start]) {
                Some(lead) => anchor.start - lead.len(),
                None => return,
            }
        }
    };
    // A compiler packs strings with nothing between them. But its symbols end in most short anchors, as `info_` does.
    let is_no_word_tail =
        anchor.len() >= 5 || (anchor.len() == 4 && text[anchor.start].is_ascii_uppercase());
    let is_worded =
        |opening: &[u8]| opening.iter().all(u8::is_ascii_uppercase) || reads_as_words(opening, 60);
    let is_packed =
        scan.is_binary && is_no_word_tail && !is_worded(&following[..following.len().min(16)]);
    let stands_out = anchor.len() >= 7 || is_packed;
    let starts_word = stands_out || runs::starts_word(text, start);
    // Most anchors are met inside ordinary names. These tests spare compiling their patterns.
    let opening = &following[..runs::extent(&following[..following.len().min(48)], 0, |byte| {
        runs::is_base64_url(byte) || is_base64(byte)
    })];
    if (!starts_word && pattern.checksum.is_none())
        || !scan.is_free(anchor)
        || (opening.len() >= 24 && reads_as_words(opening, 75))
    {
        return;
    }
    if !pattern.context.is_empty() && !has_context(scan, pattern, start) {
        return;
    }
    let Some(groups) = pattern.body().captures(following) else {
        return;
    };
    let body = groups.get_match().as_bytes();
    let span = start..anchor.end + body.len();
    let is_signed = pattern
        .checksum
        .map(|checksum| checksum.holds(&text[span.clone()], body));
    if is_signed != Some(true) {
        let ends_word = body.len() == LONGEST_BODY
            || !text.get(span.end).is_some_and(u8::is_ascii_alphanumeric);
        let is_bare_anchor = text[anchor.clone()].iter().all(u8::is_ascii_alphanumeric);
        if !starts_word
            || !(ends_word || scan.is_binary)
            || (is_bare_anchor && is_amid_base64(text, &span))
        {
            return;
        }
        if anchor.len() <= 3 && is_file_name(text, &span) {
            return;
        }
        let random = groups.get(1).map_or(body, |group| group.as_bytes());
        if is_placeholder(random) || (random.len() >= 20 && reads_as_words(random, 75)) {
            return scan.excuse(span);
        }
    }
    if scan.mentions(start.saturating_sub(20)..start, &pattern.harmless_after)
        || scan.mentions(
            start.saturating_sub(120)..span.end + 60,
            &pattern.harmless_near,
        )
    {
        return scan.excuse(span);
    }
    let is_public = scan.mentions(
        start.saturating_sub(NEARBY)..span.end + NEARBY,
        &pattern.public_near,
    ) || scan
        .source
        .path
        .is_some_and(|path| pattern.public_in.iter().any(|name| path.ends_with(name)));
    let doubt = if is_signed == Some(false) {
        Some("its checksum fails, so it may be made up")
    } else if is_public {
        Some("it seems meant for browsers or apps, where it is public")
    } else {
        (is_signed.is_none() && body.len() < 20 && reads_as_words(body, 80))
            .then_some("it reads like a name")
    };
    scan.report(Secret::new(&pattern.kind, &pattern.name, text, span).doubted(doubt));
}

fn has_context(scan: &Scan<'_>, pattern: &Pattern, start: usize) -> bool {
    scan.mentions(start.saturating_sub(CONTEXT_REACH)..start, &pattern.context)
}

/// Encoded images and fonts hold every short anchor sooner or later.
fn is_amid_base64(text: &[u8], span: &Range<usize>) -> bool {
    let before = &text[span.start.saturating_sub(40)..span.start];
    let after = &text[span.end..text.len().min(span.end + 40)];
    let around = [
        &before[runs::extent_back(before, before.len(), is_base64)..],
        &after[..runs::extent(after, 0, is_base64)],
    ]
    .concat();
    around.len() >= 10 && around.iter().any(u8::is_ascii_uppercase) && !reads_as_words(&around, 52)
}

/// Built assets carry a hash in their names.
fn is_file_name(text: &[u8], span: &Range<usize>) -> bool {
    matches!(text[span.end..], [b'.', b'a'..=b'z', b'a'..=b'z', ..])
        || matches!(text[..span.start], [.., b'a'..=b'z' | b'0'..=b'9', b'-'])
}

fn anchorless() -> impl Iterator<Item = &'static Pattern> {
    LIBRARY
        .patterns
        .iter()
        .filter(|pattern| pattern.anchors.is_empty())
}

fn fits(pattern: &Pattern, value: &[u8]) -> bool {
    pattern
        .body()
        .find(value)
        .is_some_and(|found| found.len() == value.len())
}

/// A token with no anchor that proves itself. The only such shape has dots in it.
fn find_self_checking(scan: &mut Scan<'_>, run: &Range<usize>) {
    let text = scan.text;
    if run.len() < 56 || !text[run.clone()].contains(&b'.') {
        return;
    }
    // A diff's sign, an escape or a colour code may be joined to its front.
    let Some(start) = (run.start..run.start + 6)
        .find(|&at| text[at].is_ascii_uppercase() && runs::starts_word(text, at))
    else {
        return;
    };
    let (run, value) = (start..run.end, &text[start..run.end]);
    for pattern in anchorless().filter(|pattern| {
        pattern
            .checksum
            .is_some_and(|checksum| checksum.holds(value, value))
    }) {
        if let Some(token) = pattern
            .body()
            .find(value)
            .filter(|token| !is_placeholder(&token.as_bytes()[token.len() / 2..]))
        {
            scan.report(Secret::new(
                &pattern.kind,
                &pattern.name,
                scan.text,
                run.start..run.start + token.len(),
            ));
        }
    }
}

/// The vendor whose plain shape an assigned value has, when its name says so or stands close by.
pub fn vendor_of(scan: &Scan<'_>, value: &Range<usize>) -> Option<&'static Pattern> {
    anchorless().find(|pattern| {
        has_context(scan, pattern, value.start) && fits(pattern, &scan.text[value.clone()])
    })
}

/// The secret halves of key pairs, known only by standing beside the half that has a shape.
pub fn find_companions(scan: &mut Scan<'_>) {
    let text = scan.text;
    for index in 0..scan.secrets.len() {
        let Secret { kind, span, .. } = &scan.secrets[index];
        let Some(pattern) = anchorless().find(|pattern| pattern.beside.as_ref() == Some(kind))
        else {
            continue;
        };
        let from = span.start.saturating_sub(CONTEXT_REACH);
        for run in runs::of(
            &text[from..text.len().min(span.end + CONTEXT_REACH)],
            runs::SHORTEST_TOKEN,
        ) {
            let span = from + run.start..from + run.end;
            let value = &text[span.clone()];
            let is_whole = runs::starts_word(text, span.start)
                && !text.get(span.end).is_some_and(|&next| is_base64(next));
            if is_whole
                && fits(pattern, value)
                && is_opaque(value)
                && !value.iter().all(u8::is_ascii_hexdigit)
            {
                scan.report(Secret::new(&pattern.kind, &pattern.name, text, span));
            }
        }
    }
}
