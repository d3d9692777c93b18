//! Finds UTF-16 text that no byte order mark announces.
//!
//! Such text is inside binaries, and at the end of a file to which PowerShell has appended.

use std::ops::Range;

use super::runs::{SHORTEST_TOKEN, skip_while};

/// A `WideText` is a stretch of UTF-16. It does not derive `Debug`, because it is file content.
pub struct WideText {
    /// These are the same characters, in one byte each.
    pub narrowed: Vec<u8>,
    /// This is the offset of its first character in the original text.
    start: usize,
    original_length: usize,
}

impl WideText {
    /// Narrows the `characters` of UTF-16 that begin at `start`.
    fn new(text: &[u8], start: usize, characters: usize) -> Self {
        // In big-endian text the last character has no zero after it, so it was not counted.
        let low_bytes = text[start..].iter().step_by(2).take(characters + 1);
        Self {
            narrowed: low_bytes.copied().filter(|&byte| byte != 0).collect(),
            start,
            original_length: text.len(),
        }
    }

    /// Returns the bytes of the original text that encode `span` of the narrowed text.
    pub fn original_span(&self, span: &Range<usize>) -> Range<usize> {
        let end = self.start + span.end * 2;
        self.start + span.start * 2..end.min(self.original_length)
    }
}

/// Returns the stretches of UTF-16 in `text` that are long enough to hold a token.
pub fn stretches(text: &[u8]) -> impl Iterator<Item = WideText> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let zero = next + memchr::memchr(0, text.get(next..)?)?;
            let start = zero.saturating_sub(1);
            let pairs = text[start..].chunks(2);
            let characters = pairs.take_while(|pair| is_wide_character(pair)).count();

            next = if characters == 0 {
                skip_while(text, zero, |byte| byte == 0)
            } else {
                start + characters * 2 + 1
            };
            if characters >= SHORTEST_TOKEN {
                return Some(WideText::new(text, start, characters));
            }
        }
    })
}

fn is_wide_character(pair: &[u8]) -> bool {
    pair[0] != 0 && pair.get(1).is_none_or(|&high| high == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wide(text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    #[test]
    fn a_stretch_is_found_between_padding_and_maps_back() {
        let text = [vec![0; 5], wide("sixteen letters or more"), vec![0; 5]].concat();

        let found: Vec<_> = stretches(&text).collect();

        assert_eq!(found.len(), 1);
        assert_eq!(found[0].narrowed, b"sixteen letters or more");
        assert_eq!(found[0].original_span(&(8..15)), 21..35);
    }

    #[test]
    fn short_stretches_and_plain_text_are_skipped() {
        assert_eq!(stretches(&wide("too short")).count(), 0);
        assert_eq!(stretches(b"plain text with no zero byte").count(), 0);
    }
}
