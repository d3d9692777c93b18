//! Finds the code and the settings that still refer to a file that a change removes.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::codes::{GAP, finding};
use crate::analysis::file_role::FileRole;
use crate::analysis::file_set::FileId;
use crate::analysis::link::{Link, LinkKind};
use crate::analysis::references::{Referrer, is_listing, line_at};
use crate::analysis::tip::Tip;
use crate::analysis::usage::{ChangeUsage, UsageGraph};
use crate::analysis::{conventions, language};
use crate::finding::{Cause, Finding};
use crate::fs::path::RepoPath;
use crate::text::{is_path_byte, join_with_and, line_number_at};

/// Reports each file that still refers to a removed one.
pub fn check(tip: &Tip<'_>, change: &ChangeUsage<'_>) -> Result<Vec<Finding>> {
    // For each referrer, this holds the removed files and the first line that needs one of them.
    let mut gaps: BTreeMap<FileId, (BTreeSet<RepoPath>, usize)> = BTreeMap::new();

    for path in tip.lost_paths()? {
        // An ignored file may still be there, though it is no longer tracked.
        if tip.tree.is_ignored(&path).unwrap_or(false) {
            continue;
        }

        for base in &change.before {
            let removed = base.files().find(&path).into_iter();
            for &link in removed.flat_map(|id| base.references.links_to(id)) {
                if let Some(referrer) = change.after.files().find(base.path(link.from))
                    && needs_target(base, link)
                    && let Some(line) = line_left_behind(base, link, &change.after, referrer)?
                {
                    let (missing, first_line) = gaps.entry(referrer).or_insert(([].into(), line));
                    missing.insert(path.clone());
                    *first_line = line.min(*first_line);
                }
            }
        }
    }

    let findings = gaps.into_iter().map(|(referrer, (missing, line))| {
        let missing = Vec::from_iter(missing);
        let cause = Cause::MissingPath(missing[0].clone());
        let missing = join_with_and(&missing);
        let message = format!("it still refers to {missing}, which this change removes");
        let help = "remove the reference, or point it at the successor";

        let mut gap = finding(GAP, change.after.path(referrer), message, help);
        gap.line = Some(line);
        gap.caused_by(cause)
    });
    Ok(findings.collect())
}

/// Returns whether the source of `link` fails without its target.
fn needs_target(base: &UsageGraph<'_>, link: Link) -> bool {
    let from = base.path(link.from);

    // The `links` check reports what pages refer to.
    if conventions::is_markdown(from) || is_listing(from) {
        return false;
    }

    match (link.kind, base.role(link.from)) {
        (LinkKind::Import | LinkKind::Entry, role) => role != FileRole::Sample,
        // A path in a string may be a sample, or a file to clean up. That of a script is run.
        (LinkKind::Path, FileRole::Start(_) | FileRole::Script | FileRole::Module) => {
            let is_run = base.role(link.to) == FileRole::Script;

            // Such a name is that of a sort of file, or of a package, as often as of this file.
            let name = base.path(link.to).name();
            let has_plain_name = name.starts_with('.') || !name.contains('.');
            let is_needed = is_run || (!language::is_source(from) && !has_plain_name);
            is_needed && base.used_by(link.from).binary_search(&link.to).is_ok()
        }
        _ => false,
    }
}

/// Returns the line of `referrer` that still has what `link` had, where that now leads nowhere.
fn line_left_behind(
    base: &UsageGraph<'_>,
    link: Link,
    after: &UsageGraph<'_>,
    referrer: FileId,
) -> Result<Option<usize>> {
    let old_text = base.files().text(link.from)?.unwrap_or_default();
    let text = after.files().text(referrer)?.unwrap_or_default();
    let Some(old_offset) = link.offset else {
        return Ok(None);
    };
    let written = name_at(&old_text, old_offset);

    let leads_elsewhere = after.references.links_from(referrer).iter().any(|now| {
        let is_sure = now.kind <= LinkKind::Path || !written.contains('/');
        is_sure && now.offset.is_some_and(|at| name_at(&text, at) == written)
    });
    if written.is_empty() || leads_elsewhere {
        return Ok(None);
    }

    let source = Referrer::new(referrer, after.path(referrer), &text);
    let mut offsets = text.match_indices(written).map(|(offset, _)| offset);
    let left_behind = offsets.find(|&offset| {
        let continues_name = text[..offset].bytes().next_back().is_some_and(is_path_byte);
        let is_whole = !continues_name && name_at(&text, offset) == written;

        // A bare name is an ordinary word anywhere but on the line that imported it.
        let is_same_line = line_at(&text, offset) == line_at(&old_text, old_offset);
        is_same_line
            || (is_whole && written.contains(['/', '.']) && source.aside_at(offset).is_none())
    });
    Ok(left_behind.map(|offset| line_number_at(text.as_bytes(), offset)))
}

/// Returns the path or the name that starts at `offset`, with any mark of an alias before it.
fn name_at(text: &str, offset: usize) -> &str {
    let rest = text.get(offset..).unwrap_or_default();
    let is_of_name = |&byte: &u8| is_path_byte(byte) || b"@~#$".contains(&byte);
    let length = rest.bytes().take_while(is_of_name).count();
    &rest[..length]
}
