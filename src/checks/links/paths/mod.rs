//! Reports `links/path`: a path that a page names, and that is not there.
//!
//! Most such paths are the reader's, or another project's, or are made at run time. So a finding
//! needs one of two kinds of evidence. [`removed`] finds that the repository once had the path, as a
//! rule when the line was written. [`untracked`] finds that it plainly belongs beside others of its
//! kind.

mod drawn;
mod mentions;
mod passage;
mod removed;
mod rewrite;
mod untracked;

use std::collections::HashSet;

use anyhow::Result;

use super::codes;
use super::path_history::PathHistory;
use super::source::{DeadReference, ReferenceKind, SourcePage, Unresolved};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Resolution;
use crate::analysis::{absence, instructions, staleness};
use crate::checks::tip_findings::Instance;
use crate::finding::Cause;
use crate::fs::path::RepoPath;
use mentions::Usage;
use removed::RemovedPath;
use rewrite::Rename;

/// Returns the paths that `source` names, and that lead nowhere from any folder above it.
pub fn unresolved(source: &SourcePage<'_, '_>) -> Result<Vec<Unresolved>> {
    if staleness::is_record(&source.path) {
        return Ok(Vec::new());
    }

    let mut unresolved = drawn::unresolved(source, |path| resolves(source, path))?;
    let drawn: HashSet<usize> = unresolved.iter().map(|entry| entry.offset).collect();
    for (offset, written) in mentions::find(&source.text) {
        // An import has a check of its own.
        let is_import = source.text[..offset].ends_with('@')
            && instructions::expands_imports(source.tree, &source.path)?;
        if !is_import && !drawn.contains(&offset) && !resolves(source, written)? {
            unresolved.push(Unresolved {
                written: written.to_owned(),
                offset,
                kind: ReferenceKind::Mention,
            });
        }
    }
    Ok(unresolved)
}

/// Returns whether [`check`] could find evidence. Most mentions fail this, which needs no parsing.
pub fn may_be_dead(
    tip: &Tip<'_>,
    source: &SourcePage<'_, '_>,
    mention: &Unresolved,
) -> Result<bool> {
    let written = mention.written.trim_end_matches('/');
    let (folder, name) = written.rsplit_once('/').unwrap_or(("", written));

    if tip.removal_history()?.knows_name(name) {
        return Ok(true);
    }
    Ok(!folder.is_empty() && resolves(source, folder)?)
}

/// Makes the finding for `mention`, if there is evidence that it should be in this repository.
pub fn check(
    tip: &Tip<'_>,
    source: &SourcePage<'_, '_>,
    mention: &Unresolved,
) -> Result<Option<Instance>> {
    let usage = match mention.kind {
        ReferenceKind::Drawn => Some(Usage::Shown),
        _ => mentions::usage(source.page(), mention.offset, &mention.written),
    };
    let Some(usage) = usage else {
        return Ok(None);
    };
    // Unless history proves it stale, only a path that a living page plainly uses can be wrong.
    let needs_proof = usage == Usage::Shown || staleness::may_be_record(&source.path);

    let dead = if let Some(removed) = removed::find(tip, source, mention, needs_proof)? {
        diagnose_removed(tip, source, mention, &removed)?
    } else if needs_proof {
        None
    } else {
        let path = untracked::find(source, mention, usage)?;
        path.map(|path| diagnose(mention, &path, &PathHistory::default(), None))
    };
    Ok(dead.map(|dead| source.report(mention, dead)))
}

/// Returns whether `written` leads somewhere from any folder above `source`.
fn resolves(source: &SourcePage<'_, '_>, written: &str) -> Result<bool> {
    let first_name = written.split('/').next().unwrap_or_default();
    let is_dotted = matches!(first_name, "." | "..");

    for parent in &source.parents {
        // Most paths fail on their first name, which is quicker than resolving them.
        if !is_dotted && parent.entries.get(first_name.as_bytes()).is_none() {
            continue;
        }
        if let Some(path) = parent.path.join(written.as_bytes()).normalised()
            && !matches!(source.tree.resolve(path.bytes())?, Resolution::Missing)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns `None` if the page knows that the path is gone.
fn diagnose_removed(
    tip: &Tip<'_>,
    source: &SourcePage<'_, '_>,
    mention: &Unresolved,
    removed: &RemovedPath,
) -> Result<Option<DeadReference>> {
    let history = PathHistory::of(tip, &removed.path)?;
    let mut replacement = None;
    if let Some(successor) = &history.successor {
        let rename = Rename {
            source,
            mention,
            removed,
            successor,
        };
        if rename.is_still_true() {
            return Ok(None);
        }
        if history.sure_successor().is_some() && mention.kind == ReferenceKind::Mention {
            replacement = rename.replacement()?;
        }
    } else if tells_of_removal(source, &removed.path) {
        return Ok(None);
    }

    Ok(Some(diagnose(
        mention,
        &removed.path,
        &history,
        replacement,
    )))
}

/// Returns whether the page says anywhere that `gone`, or a folder that went with it, was removed.
fn tells_of_removal(source: &SourcePage<'_, '_>, gone: &RepoPath) -> bool {
    let mut folders = gone.folders().map(RepoPath::new);
    let outermost = folders.find(|folder| matches!(source.tree.has(folder.bytes()), Ok(false)));
    let name = outermost.as_ref().unwrap_or(gone).to_string();
    absence::tells_of_removal(&source.text, &name)
}

fn diagnose(
    mention: &Unresolved,
    path: &RepoPath,
    history: &PathHistory,
    replacement: Option<String>,
) -> DeadReference {
    let help = match &replacement {
        Some(path) => format!("write `{path}`"),
        None => "correct the path, or remove what is said of it".into(),
    };
    DeadReference {
        code: codes::PATH,
        message: format!("names `{}`, which {history}", mention.written),
        help,
        replacement,
        missing: Some(Cause::MissingPath(path.clone())),
        group: path.to_string(),
        cause: history.cause(),
    }
}
