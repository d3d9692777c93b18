//! This module hands one version of one file to the readers, whatever its encoding and size.

use std::collections::HashMap;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use crate::analysis::rules::Rule;
use crate::checks::outcome::Waiver;
use crate::checks::reading::{self, ContentReader, FileContent, LocatedHit};
use crate::config::Config;
use crate::fs::path::RepoPath;
use crate::text;

/// This many bytes of a huge file are in memory at once.
const WINDOW: usize = 4 << 20;

/// A window reaches this far beyond the bytes that it is responsible for, on each side.
///
/// This is longer than any secret with the words that mark it, so each is whole in some window.
const OVERLAP: usize = 64 << 10;

/// This range of offsets holds every hit.
const EVERYWHERE: Range<usize> = 0..usize::MAX;

/// `FileScan` holds one file, and the readers that are to see it.
pub struct FileScan<'a> {
    pub path: &'a RepoPath,
    pub readers: &'a [&'static dyn ContentReader],
    pub config: &'a Config,
    /// These are the enforced rules that apply to `path`.
    pub rules: &'a [Arc<Rule>],
}

impl FileScan<'_> {
    /// Reads a file that is in memory. One that starts with a byte order mark is decoded first.
    pub fn read_whole(&self, bytes: &[u8]) -> Arc<[LocatedHit]> {
        let hits = match Encoding::for_bom(bytes) {
            None => self.read(&self.file(bytes), 1, &EVERYWHERE),
            Some((encoding, mark_length)) if encoding == UTF_8 => {
                self.read(&self.file(&bytes[mark_length..]), 1, &EVERYWHERE)
            }
            Some(_) => {
                let decoded = text::decode(bytes);
                let mut file = self.file(decoded.as_bytes());
                file.undecoded = Some(bytes);
                self.read(&file, 1, &EVERYWHERE)
            }
        };
        merge_repeated_secrets(hits)
    }

    /// Reads a huge file in overlapping windows.
    pub fn read_stream(&self, mut stream: impl Read) -> io::Result<Arc<[LocatedHit]>> {
        let mut hits = Vec::new();
        let mut window = Vec::with_capacity(WINDOW);
        let mut first_line = 1;
        let mut owned_from = 0;

        loop {
            let room = (WINDOW - window.len()) as u64;
            stream.by_ref().take(room).read_to_end(&mut window)?;
            let is_last = window.len() < WINDOW;

            // A hit in the overlap is seen in two windows, and only one of them reports it.
            let owned_to = if is_last {
                usize::MAX
            } else {
                WINDOW - OVERLAP
            };
            hits.extend(self.read(&self.file(&window), first_line, &(owned_from..owned_to)));
            if is_last {
                return Ok(merge_repeated_secrets(hits));
            }

            let finished = WINDOW - 2 * OVERLAP;
            first_line += text::line_number_at(&window, finished) - 1;
            window.drain(..finished);
            owned_from = OVERLAP;
        }
    }

    fn file<'t>(&'t self, text: &'t [u8]) -> FileContent<'t> {
        FileContent {
            path: Some(self.path),
            text,
            undecoded: None,
            rules: self.rules,
        }
    }

    /// Returns every reader's hits that start within `owned`.
    fn read(
        &self,
        file: &FileContent<'_>,
        first_line: usize,
        owned: &Range<usize>,
    ) -> Vec<LocatedHit> {
        let mut located = Vec::new();
        for (index, reader) in self.readers.iter().enumerate() {
            let mut hits = reader.read(file, self.config);
            hits.retain(|hit| owned.contains(&hit.span.start));
            located.extend(reading::locate(file, index, hits, first_line));
        }
        located
    }
}

/// Keeps one hit for a secret that a file repeats: the first of the most severe that are not waived.
fn merge_repeated_secrets(hits: Vec<LocatedHit>) -> Arc<[LocatedHit]> {
    // Most files have no hits, and the default `Arc` does not allocate.
    if hits.is_empty() {
        return Arc::default();
    }

    let rank = |hit: &LocatedHit| (hit.waiver == Waiver::None, hit.finding.severity);
    let mut kept: Vec<LocatedHit> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for hit in hits {
        let is_secret = !hit.evidence.value.is_empty();
        if !is_secret {
            kept.push(hit);
        } else if let Some(&position) = positions.get(&hit.content_hash) {
            if rank(&hit) > rank(&kept[position]) {
                kept[position] = hit;
            }
        } else {
            positions.insert(hit.content_hash.clone(), kept.len());
            kept.push(hit);
        }
    }
    kept.into()
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::*;
    use crate::checks::context::Context;
    use crate::checks::reading::Hit;
    use crate::finding::{Code, Finding, Severity};
    use crate::scope::{DiffStep, Reach};

    /// This reader finds `KEY` and the character after it, and calls that a secret.
    struct KeyReader;

    impl ContentReader for KeyReader {
        fn reach(&self) -> Reach {
            Reach::Commit
        }

        fn read(&self, file: &FileContent<'_>, _: &Config) -> Vec<Hit> {
            let hit = |start: usize| {
                Some(Hit {
                    code: Code::error("test/key"),
                    severity: Severity::Error,
                    message: String::new(),
                    span: start..start + 4,
                    secret: Some(file.text.get(start..start + 4)?.to_vec()),
                    cause: None,
                })
            };
            file.text.find_iter("KEY").filter_map(hit).collect()
        }

        fn advise(&self, _: &Context<'_, '_>, _: &DiffStep, _: &mut Finding) {}
    }

    fn lines_found(read: impl Fn(&FileScan<'_>) -> Arc<[LocatedHit]>) -> Vec<usize> {
        let hits = read(&FileScan {
            path: &RepoPath::new("a"),
            readers: &[&KeyReader],
            config: &Config::default(),
            rules: &[],
        });
        hits.iter().filter_map(|hit| hit.finding.line).collect()
    }

    #[test]
    fn a_repeated_secret_is_reported_where_it_is_not_waived() {
        let text = b"KEY1 steward:allow\nKEY2\nKEY1\nKEY1\n";
        assert_eq!(lines_found(|scan| scan.read_whole(text)), [3, 2]);
    }

    #[test]
    fn utf16_is_decoded() {
        let units = "\u{feff}\r\nKEY1".encode_utf16();
        let bytes: Vec<u8> = units.flat_map(u16::to_be_bytes).collect();

        assert_eq!(lines_found(|scan| scan.read_whole(&bytes)), [2]);
    }

    #[test]
    fn a_hit_at_the_edge_of_a_window_is_found_on_its_own_line() {
        const LINE_LENGTH: usize = 1024;
        let line = "x".repeat(LINE_LENGTH - 1) + "\n";
        let mut text = line.repeat(WINDOW / LINE_LENGTH + 10).into_bytes();
        let starts = [WINDOW - 2 * OVERLAP, WINDOW - OVERLAP - 6, WINDOW - 2];
        for (start, key) in starts.into_iter().zip([b"KEY1", b"KEY2", b"KEY3"]) {
            text[start..start + 4].copy_from_slice(key);
        }

        let lines = lines_found(|scan| scan.read_stream(&text[..]).unwrap());

        assert_eq!(lines, starts.map(|start| start / LINE_LENGTH + 1));
    }
}
