//! Finds base64 values in text and decodes them.

use std::ops::Range;

use ::base64::engine::general_purpose::NO_PAD_INDIFFERENT;
use ::base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use ::base64::{Engine, alphabet};

use super::randomness::reads_as_words;
use super::runs::{is_any_base64, is_base64, skip_while, tail};

/// The shortest token has this length when it is encoded.
const SHORTEST_VALUE: usize = 22;
/// A value of this length is decoded even if it does not look like text: it may be a whole file.
const LONG_VALUE: usize = 128;
/// No encoder wraps its lines at fewer characters than this.
const NARROWEST_WRAP: usize = 60;
/// This many characters are decoded to see whether a value holds text.
const PROBE_LENGTH: usize = 16;
/// Base64 encodes three bytes as a group of four characters.
const GROUP: usize = 4;

const LENIENT: GeneralPurposeConfig = NO_PAD_INDIFFERENT.with_decode_allow_trailing_bits(true);
static STANDARD: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, LENIENT);
static URL_SAFE: GeneralPurpose = GeneralPurpose::new(&alphabet::URL_SAFE, LENIENT);

/// Decodes base64 in either alphabet. Returns nothing for anything else.
pub fn decode(mut encoded: &[u8]) -> Vec<u8> {
    // One character alone encodes no whole byte.
    if encoded.len() % GROUP == 1 {
        encoded = &encoded[..encoded.len() - 1];
    }
    STANDARD
        .decode(encoded)
        .or_else(|_| URL_SAFE.decode(encoded))
        .unwrap_or_default()
}

/// Returns whether `bytes` are printable ASCII, and not empty.
pub fn is_text(bytes: &[u8]) -> bool {
    let is_printable = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    !bytes.is_empty() && bytes.iter().all(is_printable)
}

/// Returns whether `run` may be base64. This is a cheap first test.
pub fn is_worth_decoding(run: &[u8]) -> bool {
    const SAMPLE_LENGTH: usize = 64;
    const FEWEST_CAPITALS: usize = 4;

    if run.len() >= LONG_VALUE {
        return true;
    }
    if run.len() < SHORTEST_VALUE {
        return false;
    }

    // Encoded text has a fair share of capitals, which names and hashes lack.
    let sample = tail(run, SAMPLE_LENGTH);
    let capitals = sample.iter().filter(|byte| byte.is_ascii_uppercase());
    capitals.count() >= FEWEST_CAPITALS && !reads_as_words(sample, 60)
}

/// An `EncodedValue` is one base64 value. It does not derive `Debug`, because it is file content.
pub struct EncodedValue {
    /// The span says where it is in the text, with all of its lines and its padding.
    pub span: Range<usize>,
    /// These are its characters, without line breaks and padding.
    characters: Vec<u8>,
}

impl EncodedValue {
    /// Returns each plausible decoding of the value.
    ///
    /// A path or a prefix that is joined to the value shifts it, so its end is tried at all four
    /// alignments.
    pub fn decodings(&self) -> Vec<Vec<u8>> {
        let length = self.characters.len();
        let last_probe = (length - PROBE_LENGTH - GROUP) / GROUP * GROUP;
        let mut shifts: Vec<usize> = (0..GROUP)
            .filter(|shift| self.holds_text_at(last_probe + shift))
            .collect();
        if !shifts.contains(&0) && (length >= LONG_VALUE || self.holds_text_at(0)) {
            shifts.push(0);
        }

        shifts
            .into_iter()
            .map(|shift| decode(&to_standard_alphabet(&self.characters[shift..])))
            .collect()
    }

    fn holds_text_at(&self, offset: usize) -> bool {
        is_text(&decode(&self.characters[offset..offset + PROBE_LENGTH]))
    }
}

/// Rewrites `encoded` in the standard alphabet, because a prefix may have brought in the other.
fn to_standard_alphabet(encoded: &[u8]) -> Vec<u8> {
    let to_standard = |&byte: &u8| match byte {
        b'-' => b'+',
        b'_' => b'/',
        _ => byte,
    };
    encoded.iter().map(to_standard).collect()
}

/// Returns the base64 values that start in `runs`. A wrapped value goes on past its run.
pub fn values(text: &[u8], mut runs: &[Range<usize>]) -> impl Iterator<Item = EncodedValue> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let run = runs.first()?;
            let start = next.max(run.start);
            if start >= run.end {
                runs = &runs[1..];
                continue;
            }

            let mut line = start..skip_while(&text[..run.end], start, is_any_base64);
            if line.len() < SHORTEST_VALUE {
                next = line.end + 1;
                continue;
            }

            let mut characters = text[line.clone()].to_vec();
            while let Some(following) = continuation(text, &line) {
                characters.extend(&text[following.clone()]);
                line = following;
            }
            next = line.end + 1;
            let span = start..skip_while(text, line.end, |byte| byte == b'=');
            return Some(EncodedValue { span, characters });
        }
    })
}

/// Returns the next line of a wrapped value, if `line` is not its last.
fn continuation(text: &[u8], line: &Range<usize>) -> Option<Range<usize>> {
    if line.len() < NARROWEST_WRAP || !line.len().is_multiple_of(GROUP) {
        return None;
    }

    let line_break = ["\r\n", "\n", "\\r\\n", "\\n"]
        .into_iter()
        .find(|line_break| text[line.end..].starts_with(line_break.as_bytes()))?;
    let indent = line.end + line_break.len();
    let start = skip_while(text, indent, |byte| matches!(byte, b' ' | b'\t'));
    let next = start..skip_while(text, start, is_base64);

    let fills_its_line = matches!(
        text.get(next.end),
        None | Some(b'\r' | b'\n' | b'\\' | b'=' | b'"' | b'\'' | b'<')
    );
    (fills_its_line && !next.is_empty() && next.len() <= line.len()).then_some(next)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::runs;

    fn spans(text: &str) -> Vec<Range<usize>> {
        let runs: Vec<_> = runs::of(text.as_bytes(), SHORTEST_VALUE).collect();
        values(text.as_bytes(), &runs)
            .map(|value| value.span)
            .collect()
    }

    #[test]
    fn either_alphabet_is_decoded_with_or_without_padding() {
        for encoded in ["Pz8/Pg==", "Pz8/Pg", "Pz8_Pg"] {
            assert_eq!(decode(encoded.as_bytes()), b"???>");
        }
        assert!(decode(b"not base64!").is_empty());
    }

    #[test]
    fn a_wrapped_value_is_one_value_with_its_padding() {
        let line = "QUJD".repeat(16);
        let text = format!("{line}\n  {line}\n  QQ==\nnext: 1");

        assert_eq!(spans(&text), vec![Range { start: 0, end: 138 }]);
    }

    #[test]
    fn a_line_of_prose_does_not_continue_a_value() {
        let text = format!("{}\nsome words", "QUJD".repeat(16));

        assert_eq!(spans(&text), vec![Range { start: 0, end: 64 }]);
    }
}
