//! Secrets under one layer of base64 or UTF-16.

use std::ops::Range;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig, general_purpose::NO_PAD_INDIFFERENT};

use super::randomness::reads_as_words;
use super::runs::{SHORTEST_TOKEN, extent, is_base64, is_base64_url};
use super::{Scan, Secret, Source, scan_layer};

/// The shortest token, encoded.
const SHORTEST: usize = 22;
/// From this length a value is opened even if it does not look like encoded text.
const WHOLE_FILE: usize = 128;
const NARROWEST_WRAP: usize = 60;

const LENIENT: GeneralPurposeConfig = NO_PAD_INDIFFERENT.with_decode_allow_trailing_bits(true);
static BASE64: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, LENIENT);
static BASE64_URL: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::URL_SAFE, LENIENT);

/// Empty for anything that is not base64, in either alphabet.
pub fn decode(encoded: &[u8]) -> Vec<u8> {
    let whole = &encoded[..encoded.len() - usize::from(encoded.len() % 4 == 1)];
    BASE64
        .decode(whole)
        .or_else(|_| BASE64_URL.decode(whole))
        .unwrap_or_default()
}

pub fn is_text(bytes: &[u8]) -> bool {
    !bytes.is_empty()
        && bytes
            .iter()
            .all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

/// A cheap first test: a fair share of encoded text is capitals, which names and hashes lack.
pub fn may_be_base64(run: &[u8]) -> bool {
    let sample = &run[run.len().saturating_sub(64)..];
    run.len() >= WHOLE_FILE
        || (run.len() >= SHORTEST
            && sample
                .iter()
                .filter(|byte| byte.is_ascii_uppercase())
                .count()
                >= 4
            && !reads_as_words(sample, 60))
}

pub fn find_in_base64(scan: &mut Scan<'_>, runs: &[Range<usize>]) {
    let text = scan.text;
    let mut next = 0;
    for run in runs {
        next = next.max(run.start);
        while next < run.end {
            let start = next;
            let end = extent(&text[..run.end], start, |byte| {
                is_base64(byte) || is_base64_url(byte)
            });
            if end - start < SHORTEST {
                next = end + 1;
                continue;
            }
            let (encoded, end) = unwrap_lines(text, start..end);
            next = end + 1;
            let span = start..extent(text, end, |byte| byte == b'=');
            if !scan.is_free(&span) {
                continue;
            }
            let inner: Vec<_> = readings(&encoded)
                .iter()
                .flat_map(|decoded| scan_layer(decoded, scan.source, false))
                .collect();
            if !inner.is_empty() {
                scan.excuse(span.clone());
                scan.secrets.extend(inner.into_iter().map(|secret| Secret {
                    span: span.clone(),
                    inside: Some("base64"),
                    ..secret
                }));
            }
        }
    }
}

/// Joins the lines of a wrapped value, and says where the last one ends.
fn unwrap_lines(text: &[u8], first: Range<usize>) -> (Vec<u8>, usize) {
    let mut joined = text[first.clone()].to_vec();
    let mut line = first;
    while line.len() >= NARROWEST_WRAP && line.len().is_multiple_of(4) {
        let Some(newline) = ["\r\n", "\n", "\\r\\n", "\\n"]
            .iter()
            .find(|newline| text[line.end..].starts_with(newline.as_bytes()))
        else {
            break;
        };
        let start = extent(text, line.end + newline.len(), |byte| {
            matches!(byte, b' ' | b'\t')
        });
        let next = start..extent(text, start, is_base64);
        if next.is_empty()
            || next.len() > line.len()
            || !matches!(
                text.get(next.end),
                None | Some(b'\r' | b'\n' | b'\\' | b'=' | b'"' | b'\'' | b'<')
            )
        {
            break;
        }
        joined.extend(&text[next.clone()]);
        line = next;
    }
    (joined, line.end)
}

/// A path or prefix joined to the value shifts it, so its end is tried at all four alignments.
fn readings(encoded: &[u8]) -> Vec<Vec<u8>> {
    let probe = (encoded.len() - 20) / 4 * 4;
    let mut shifts: Vec<usize> = (0..4)
        .filter(|shift| is_text(&decode(&encoded[probe + shift..probe + shift + 16])))
        .collect();
    if !shifts.contains(&0) && (encoded.len() >= WHOLE_FILE || is_text(&decode(&encoded[..16]))) {
        shifts.push(0);
    }
    let standard = |&byte: &u8| match byte {
        b'-' => b'+',
        b'_' => b'/',
        _ => byte,
    };
    shifts
        .into_iter()
        .map(|shift| decode(&encoded[shift..].iter().map(standard).collect::<Vec<_>>()))
        .collect()
}

/// UTF-16 with no mark to announce it: inside a binary, or appended to another file by PowerShell.
pub fn in_wide_text(text: &[u8], source: Source<'_>) -> Vec<Secret> {
    let is_wide = |pair: &[u8]| pair[0] != 0 && pair.get(1).is_none_or(|&high| high == 0);
    let mut secrets = Vec::new();
    let mut next = 0;
    while let Some(zero) = text.get(next..).and_then(|rest| memchr::memchr(0, rest)) {
        let start = (next + zero).saturating_sub(1);
        let length = text[start..]
            .chunks(2)
            .take_while(|pair| is_wide(pair))
            .count();
        next = extent(
            text,
            (start + length * 2 + 1)
                .max(next + zero + 1)
                .min(text.len()),
            |byte| byte == 0 && length == 0,
        );
        if length >= SHORTEST_TOKEN {
            // In big-endian text the last character has no zero after it.
            let narrow: Vec<u8> = text[start..]
                .iter()
                .step_by(2)
                .take(length + 1)
                .copied()
                .filter(|&byte| byte != 0)
                .collect();
            let widen =
                |span: &Range<usize>| start + span.start * 2..text.len().min(start + span.end * 2);
            let found = scan_layer(&narrow, source, true).into_iter();
            secrets.extend(found.map(|secret| Secret {
                span: widen(&secret.span),
                inside: Some("UTF-16"),
                ..secret
            }));
        }
    }
    secrets
}
