//! Steward's block in an instruction file.

use std::ops::Range;

use anyhow::{Result, bail};

use crate::hosts::{BLOCK_END as END, BLOCK_START as START};
use crate::text::newline_of;

/// Claude reads `AGENTS.md` only while there is no `CLAUDE.md`, or through this line.
const IMPORT: &str = "@AGENTS.md";

fn find(source: &str) -> Result<Option<Range<usize>>> {
    // Prose may quote a marker.
    let places = |marker| {
        source
            .match_indices(marker)
            .map(|(at, _)| at)
            .filter(|&at| !source[..at].ends_with('`'))
            .collect::<Vec<_>>()
    };
    match (&places(START)[..], &places(END)[..]) {
        ([], []) => Ok(None),
        (&[start], &[end]) if start < end => Ok(Some(start..end + END.len())),
        _ => bail!(
            "its steward markers are unbalanced or repeated; leave one {START} and one {END}, or none"
        ),
    }
}

pub fn is_only_ours(source: &str) -> bool {
    find(source).is_ok_and(|span| span.is_some_and(|span| source[span] == *source.trim()))
}

/// The blank lines around a new block say what the file was, so that `remove` can restore it.
pub fn add(source: Option<&str>, would_hide_agents_file: bool) -> Result<String> {
    let text = source.unwrap_or_default();
    let (span, newline) = (find(text)?, newline_of(text));
    let imports = span
        .as_ref()
        .is_some_and(|span| text[span.clone()].contains(IMPORT))
        || (would_hide_agents_file && (source.is_none() || is_only_ours(text)));
    let import = if imports {
        format!("{IMPORT}\n\n")
    } else {
        String::new()
    };
    let block = format!(
        "{START}\n{import}{}{END}",
        include_str!("../../../templates/instructions.md")
    )
    .replace('\n', newline);
    Ok(match (span, source) {
        (Some(span), _) => [&text[..span.start], &block, &text[span.end..]].concat(),
        (None, None) => block + newline,
        (None, Some(text)) if text.is_empty() || text.ends_with('\n') => {
            [text, newline, &block, newline].concat()
        }
        (None, Some(text)) => [text, newline, newline, &block].concat(),
    })
}

/// None if the file was steward's alone.
pub fn remove(source: &str) -> Result<Option<String>> {
    let Some(span) = find(source)? else {
        return Ok(Some(source.to_owned()));
    };
    let (before, after) = (&source[..span.start], &source[span.end..]);
    let newline = newline_of(&source[span.clone()]);
    let without_gap = before
        .strip_suffix(newline)
        .filter(|rest| rest.is_empty() || rest.ends_with('\n'))
        .unwrap_or(before);
    Ok(match after.strip_prefix(newline) {
        Some("") if before.is_empty() => None,
        // The file goes on hiding AGENTS.md, so its words must keep the import.
        Some(rest) if source[span].contains(IMPORT) => {
            Some([before, IMPORT, newline, rest].concat())
        }
        Some(rest) => Some([without_gap, rest].concat()),
        None if after.is_empty() => Some(
            without_gap
                .strip_suffix(newline)
                .unwrap_or(without_gap)
                .to_owned(),
        ),
        None => Some([before, after].concat()),
    })
}
