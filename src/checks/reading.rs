//! How a check reads a file, and how what it finds there gets a line.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::analysis::rules::Rule;
use crate::checks::context::Context;
use crate::config::{Config, Evidence};
use crate::finding::{Finding, Severity};
use crate::fs::path::RepoPath;
use crate::scope::{Reach, Step};
use crate::text;

/// How far along a line a comment may stand from what it accepts. Minified files are one line.
const LINE_REACH: usize = 1000;

pub trait Reader: Sync {
    /// `Commit` to read what every commit holds, `Tip` to read only what is left at the end.
    fn reach(&self) -> Reach;

    /// Whether it looks at `File::rules`.
    fn needs_rules(&self) -> bool {
        false
    }

    fn read(&self, file: &File<'_>, config: &Config) -> Vec<Hit>;

    fn help(&self, context: &Context<'_, '_>, step: &Step, finding: &Finding) -> String;
}

pub struct File<'a> {
    /// None for a message.
    pub path: Option<&'a RepoPath>,
    /// The content, or one window of a huge file.
    pub text: &'a [u8],
    /// The stored bytes, where `text` was decoded from UTF-16.
    pub undecoded: Option<&'a [u8]>,
    /// The enforced rules that are for this path.
    pub rules: &'a [Arc<Rule>],
}

impl File<'_> {
    pub fn is_binary(&self) -> bool {
        self.text[..self.text.len().min(8000)].contains(&0)
    }
}

pub struct Hit {
    pub code: crate::finding::Code,
    pub severity: Severity,
    pub message: String,
    pub span: Range<usize>,
    /// A secret's value, which identifies it wherever it is. Any other hit is known by its line and path.
    pub secret: Option<Vec<u8>>,
    /// Tells apart hits of one code on one line.
    pub cause: Option<String>,
}

/// A hit with its place worked out.
#[derive(Clone)]
pub struct Spot {
    pub finding: Finding,
    /// Which of the run's readers saw it.
    pub reader: usize,
    /// Equal for the same thing in another file.
    pub content_hash: String,
    /// Tells repeats of a line apart.
    pub context_hash: String,
    pub waiver: crate::checks::outcome::Waiver,
    pub evidence: Evidence,
}

/// `first_line` is the number of the line that `file.text` starts on.
pub fn locate(file: &File<'_>, reader: usize, mut hits: Vec<Hit>, first_line: usize) -> Vec<Spot> {
    let text = file.text;
    let line_start = |at: usize| {
        let from = at.saturating_sub(LINE_REACH);
        from + text[from..at]
            .rfind_byte(b'\n')
            .map_or(0, |newline| newline + 1)
    };
    let line_end = |at: usize| {
        let rest = &text[at.min(text.len())..text.len().min(at + LINE_REACH)];
        at.min(text.len()) + rest.find_byte(b'\n').unwrap_or(rest.len())
    };
    hits.sort_by_key(|hit| hit.span.start);
    let (mut number, mut counted) = (first_line, 0);
    let mut locate = |hit: Hit| {
        number += text::line_at(&text[counted..], hit.span.start - counted) - 1;
        counted = hit.span.start;
        let (start, end) = (line_start(hit.span.start), line_end(hit.span.end));
        let line = text[start..end].trim();
        let lower = line.to_ascii_lowercase();
        let is_waived = lower.contains_str("steward:allow")
            || (hit.secret.is_some() && lower.contains_str("gitleaks:allow"));
        let place = file.path.map_or(&[][..], RepoPath::bytes);
        let said = [line, hit.cause.unwrap_or_default().as_bytes()].concat();
        let identity = hit
            .secret
            .clone()
            .unwrap_or_else(|| [place, b"\0", &said].concat());
        let finding = Finding::new(hit.code.clone(), &identity, hit.message, String::new())
            .with_severity(hit.severity);
        Spot {
            content_hash: text::digest([
                hit.code.as_str().as_bytes(),
                hit.secret.as_deref().unwrap_or(&said),
            ]),
            context_hash: text::digest([
                text[line_start(start.saturating_sub(1))..start].trim(),
                text[end..line_end(end + 1)].trim(),
            ]),
            finding: Finding {
                path: file.path.cloned(),
                line: file.path.map(|_| number),
                ..finding
            },
            evidence: Evidence {
                value: hit.secret.unwrap_or_default(),
                line: line[..line.len().min(4 * LINE_REACH)].to_vec(),
            },
            reader,
            waiver: if is_waived {
                crate::checks::outcome::Waiver::Comment
            } else {
                crate::checks::outcome::Waiver::None
            },
        }
    };
    hits.into_iter().map(&mut locate).collect()
}
