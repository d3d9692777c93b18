//! `files/conflict-marker`: a merge that was committed half done.

use bstr::ByteSlice;

use super::reading::{File, Hit, Reader};
use crate::checks::context::Context;
use crate::config::Config;
use crate::finding::{Finding, Severity};
use crate::scope::{Reach, Step};

pub struct ConflictMarkers;

/// The label after a marker of exactly seven `sign`s.
fn label(line: &[u8], sign: u8) -> Option<&[u8]> {
    let rest = line.strip_prefix(&[sign; 7])?;
    (rest.trim().is_empty() || rest.starts_with(b" ")).then(|| rest.trim())
}

impl Reader for ConflictMarkers {
    fn reach(&self) -> Reach {
        Reach::Tip
    }

    fn read(&self, file: &File<'_>, _: &Config) -> Vec<Hit> {
        if !(file.text.contains_str("<<<<<<<") || file.text.contains_str(">>>>>>> "))
            || file.is_binary()
        {
            return Vec::new();
        }
        let is_markdown = file.path.is_some_and(|path| {
            matches!(
                path.lower_extension().as_str(),
                "md" | "mdx" | "mdc" | "markdown"
            )
        });
        let hit = |start: usize, severity, message: &str| Hit {
            code: super::files::CONFLICT_MARKER,
            severity,
            message: message.into(),
            span: start..start + 7,
            secret: None,
            cause: None,
        };
        let lone = |start| {
            hit(
                start,
                Severity::Warning,
                "a conflict marker with no partner",
            )
        };
        let mut hits = Vec::new();
        // Where the open conflict starts, whether a code block shows it, and whether its divider has come.
        let mut open: Option<(usize, bool, bool)> = None;
        let (mut start, mut is_fenced) = (0, false);
        for line in file.text.lines_with_terminator() {
            if label(line, b'<').is_some_and(|label| !label.starts_with(b"SEARCH")) {
                hits.extend(
                    open.replace((start, is_fenced, false))
                        .filter(|(_, is_shown, _)| !is_shown)
                        .map(|(start, ..)| lone(start)),
                );
            } else if let (Some((.., is_divided)), Some(b"")) = (&mut open, label(line, b'=')) {
                *is_divided = true;
            } else if let Some(label) =
                label(line, b'>').filter(|label| !label.starts_with(b"REPLACE"))
            {
                hits.extend(match open.take() {
                    Some((start, true, _)) => Some(hit(
                        start,
                        Severity::Warning,
                        "conflict markers in a code block (perhaps an example)",
                    )),
                    Some((start, false, true)) => {
                        Some(hit(start, Severity::Error, "an unresolved merge conflict"))
                    }
                    Some((start, false, false)) => Some(lone(start)),
                    // A deeply quoted mail has the same signs, but words after them.
                    None => (!is_fenced
                        && !label.is_empty()
                        && (!label.contains(&b' ') || label.contains_str(" (")))
                    .then(|| lone(start)),
                });
            } else if is_markdown
                && open.is_none()
                && (line.trim_start().starts_with(b"```") || line.trim_start().starts_with(b"~~~"))
            {
                is_fenced = !is_fenced;
            }
            start += line.len();
        }
        hits.extend(
            open.filter(|(_, is_shown, _)| !is_shown)
                .map(|(start, ..)| lone(start)),
        );
        hits
    }

    fn help(&self, _: &Context<'_, '_>, _: &Step, _: &Finding) -> String {
        "keep the side you want, delete the marker lines, and commit".into()
    }
}
