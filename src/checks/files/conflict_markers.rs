//! This module finds the markers of a merge that was committed half done.

use bstr::ByteSlice;

use super::codes::CONFLICT_MARKER;
use crate::analysis::conventions::is_markdown;
use crate::checks::context::Context;
use crate::checks::reading::{ContentReader, FileContent, Hit};
use crate::config::Config;
use crate::finding::{Finding, Severity};
use crate::scope::{DiffStep, Reach};

/// Git repeats the sign of a marker this many times.
const MARKER_LENGTH: usize = 7;

/// `ConflictMarkers` is the reader behind `files/conflict-marker`.
#[derive(Debug)]
pub struct ConflictMarkers;

impl ContentReader for ConflictMarkers {
    fn reach(&self) -> Reach {
        Reach::Tip
    }

    fn read(&self, file: &FileContent<'_>, _config: &Config) -> Vec<Hit> {
        // Nearly every file ends here, without being split into lines.
        let may_have_marker =
            file.text.contains_str("<<<<<<<") || file.text.contains_str(">>>>>>> ");
        if !may_have_marker || file.is_binary() {
            return Vec::new();
        }

        let is_markdown = file.path.is_some_and(is_markdown);
        let mut scan = Scan::default();
        let mut offset = 0;
        for line in file.text.lines_with_terminator() {
            match ConflictMarker::parse(line) {
                Some(marker) => scan.meet(marker, offset),
                None if is_markdown && is_fence(line) => scan.meet_fence(),
                None => {}
            }
            offset += line.len();
        }

        scan.abandon_open_conflict();
        scan.hits
    }

    fn advise(&self, _: &Context<'_, '_>, _: &DiffStep, finding: &mut Finding) {
        finding.help = "keep the side you want, delete the marker lines, and commit".into();
    }
}

fn is_fence(line: &[u8]) -> bool {
    let line = line.trim_start();
    line.starts_with(b"```") || line.starts_with(b"~~~")
}

/// A `ConflictMarker` is one of the three lines that git writes around the sides of a conflict.
#[derive(Clone, Copy, Debug)]
enum ConflictMarker<'a> {
    Opening,
    Divider,
    Closing { label: &'a [u8] },
}

impl<'a> ConflictMarker<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let sign = *line.first()?;
        let rest = line.strip_prefix(&[sign; MARKER_LENGTH])?;
        let label = rest.trim();
        if !label.is_empty() && !rest.starts_with(b" ") {
            return None;
        }

        // Coding agents write edits with the same signs, labelled SEARCH and REPLACE.
        match sign {
            b'<' if !label.starts_with(b"SEARCH") => Some(Self::Opening),
            b'=' if label.is_empty() => Some(Self::Divider),
            b'>' if !label.starts_with(b"REPLACE") => Some(Self::Closing { label }),
            _ => None,
        }
    }
}

/// An `OpenConflict` has had its opening marker, and not yet its closing one.
#[derive(Debug)]
struct OpenConflict {
    offset: usize,
    is_in_code_block: bool,
    has_divider: bool,
}

/// A `Scan` is the state of one pass over a file's lines.
#[derive(Default)]
struct Scan {
    open: Option<OpenConflict>,
    is_in_code_block: bool,
    hits: Vec<Hit>,
}

impl Scan {
    fn meet(&mut self, marker: ConflictMarker<'_>, offset: usize) {
        match marker {
            ConflictMarker::Opening => {
                self.abandon_open_conflict();
                self.open = Some(OpenConflict {
                    offset,
                    is_in_code_block: self.is_in_code_block,
                    has_divider: false,
                });
            }
            ConflictMarker::Divider => {
                if let Some(open) = &mut self.open {
                    open.has_divider = true;
                }
            }
            ConflictMarker::Closing { label } => self.close(label, offset),
        }
    }

    fn meet_fence(&mut self) {
        // Each side of a conflict may have its own copy of one fence.
        if self.open.is_none() {
            self.is_in_code_block = !self.is_in_code_block;
        }
    }

    fn close(&mut self, label: &[u8], offset: usize) {
        let Some(open) = self.open.take() else {
            if !self.is_in_code_block && is_label_of_git(label) {
                self.report_lone_marker(offset);
            }
            return;
        };

        if open.is_in_code_block {
            let message = "conflict markers in a code block (perhaps an example)";
            self.report(open.offset, Severity::Warning, message);
        } else if open.has_divider {
            self.report(open.offset, Severity::Error, "an unresolved merge conflict");
        } else {
            self.report_lone_marker(open.offset);
        }
    }

    /// Reports an opening marker that was never closed, unless it is an example.
    fn abandon_open_conflict(&mut self) {
        if let Some(open) = self.open.take()
            && !open.is_in_code_block
        {
            self.report_lone_marker(open.offset);
        }
    }

    fn report_lone_marker(&mut self, offset: usize) {
        self.report(
            offset,
            Severity::Warning,
            "a conflict marker with no partner",
        );
    }

    fn report(&mut self, offset: usize, severity: Severity, message: &str) {
        self.hits.push(Hit {
            code: CONFLICT_MARKER,
            severity,
            message: message.to_owned(),
            span: offset..offset + MARKER_LENGTH,
            secret: None,
            cause: None,
        });
    }
}

/// Returns whether `label` is a branch, or a commit with its subject in brackets.
///
/// A deeply quoted mail has the same signs as a closing marker, but a sentence after them.
fn is_label_of_git(label: &[u8]) -> bool {
    let is_one_word = !label.is_empty() && !label.contains(&b' ');
    is_one_word || label.contains_str(" (")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fs::path::RepoPath;
    use crate::text;

    /// Returns each hit as "LINE SEVERITY". In `sketch`, one sign stands for a whole marker.
    fn hits(path: &str, sketch: &str) -> Vec<String> {
        let mut content = sketch.to_owned();
        for sign in ["<", "=", ">"] {
            content = content.replace(sign, &sign.repeat(MARKER_LENGTH));
        }
        let file = FileContent {
            path: Some(&RepoPath::new(path)),
            text: content.as_bytes(),
            undecoded: None,
            rules: &[],
        };

        let describe = |hit: Hit| {
            let line = text::line_number_at(file.text, hit.span.start);
            format!("{line} {}", hit.severity.name())
        };
        let found = ConflictMarkers.read(&file, &Config::default());
        found.into_iter().map(describe).collect()
    }

    #[test]
    fn a_whole_conflict_is_an_error_at_its_opening() {
        assert_eq!(hits("a", "x\n< HEAD\na\n=\nb\n> topic\n"), ["2 error"]);
        assert_eq!(hits("a", "<\r\na\r\n=\r\nb\r\n>"), ["1 error"]);
    }

    #[test]
    fn a_marker_without_its_partners_is_a_warning() {
        assert_eq!(hits("a", "< HEAD\na\n"), ["1 warning"]);
        assert_eq!(hits("a", "< HEAD\na\n> topic\n"), ["1 warning"]);
        assert_eq!(hits("a", "a\n> topic\n"), ["2 warning"]);
        assert_eq!(hits("a", "> 1a2b3c (fix the total)\n"), ["1 warning"]);
        assert_eq!(hits("a", "< a\n< b\n=\n> c\n"), ["1 warning", "2 error"]);
    }

    #[test]
    fn a_code_block_makes_a_conflict_an_example_in_markdown_only() {
        let fenced = "```\n< HEAD\n=\n> topic\n```\n";

        assert_eq!(hits("a.md", fenced), ["2 warning"]);
        assert_eq!(hits("a.txt", fenced), ["2 error"]);
        assert!(hits("a.md", "~~~\n< HEAD\n").is_empty());
    }

    #[test]
    fn a_fence_inside_a_conflict_does_not_hide_the_next_conflict() {
        let twice = "< a\n```\n=\n> b\n< a\n=\n> b\n";
        assert_eq!(hits("a.md", twice), ["1 error", "5 error"]);
    }

    #[test]
    fn headings_mail_edit_blocks_and_binary_files_are_not_conflicts() {
        assert!(hits("a.rst", "Heading\n=\n\n> a deeply quoted reply\n").is_empty());
        assert!(hits("a", "< SEARCH\nold\n=\nnew\n> REPLACE\n").is_empty());
        assert!(hits("a", "<<\n==\n>> topic\n").is_empty());
        assert!(hits("a", "\0\n< HEAD\n=\n> topic\n").is_empty());
    }
}
