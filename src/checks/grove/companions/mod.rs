//! Finds the files that history shows nearly always change with those of a change, and did not.
//!
//! Most files that often change together do so by chance, so counts alone prove little. A
//! *companion* is reported only if it used to get the very words that its *source* got, as
//! [`echoes`] finds, or if the two are a pair that changes on its own, as [`pairs`] finds.

mod echoes;
mod entries;
mod miss;
mod pairs;
mod past;
mod subject;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use crate::analysis::file_kind::FileKind;
use crate::analysis::tip::Tip;
use crate::checks::tip_findings::Instance;
use crate::fs::path::RepoPath;
use crate::git::Change;
use crate::parallel;
use miss::{Lag, Miss};
use past::{MAX_FILES_PER_CHANGE, Past};
use subject::{Subject, is_kept_up};

/// Reports each companion that the change leaves behind, once.
pub fn check(tip: &Tip<'_>) -> Result<Vec<Instance>> {
    let Some(&base) = tip.update.baselines().first() else {
        return Ok(Vec::new());
    };
    let repo = tip.tree.repo();
    let bases: Vec<_> = tip.bases.iter().map(|base| base.id).collect();

    let mut sources = repo.changes(tip.tree.id, &bases)?;
    if sources.len() > MAX_FILES_PER_CHANGE {
        return Ok(Vec::new());
    }
    sources.retain(|file| !file.is_link && FileKind::of(&file.path) != Some(FileKind::Test));
    let (added, mut edited): (Vec<_>, Vec<_>) =
        sources.iter().partition(|file| file.before.is_empty());
    edited.retain(|file| is_kept_up(&file.path));

    let subject = Subject {
        tip,
        past: Past::read(repo, base)?,
        touched: tip.touched()?,
    };
    let of_edits = parallel::try_map(&edited, |source| {
        let mut misses = echoes::of_edit(&subject, source)?;
        misses.extend(pairs::of_edit(&subject, source)?);
        Ok(misses)
    })?;

    let mut misses = Vec::new();
    for (pattern, paths) in new_members(tip, &added)? {
        misses.extend(echoes::of_new_files(&subject, &pattern, &paths)?);
    }
    misses.extend(of_edits.into_iter().flatten());

    // Of several sources, the one with the best evidence speaks for a companion.
    misses.sort_by_key(|miss| {
        let is_vague = matches!(miss.lag, Lag::Unknown);
        (
            miss.companion.clone(),
            is_vague,
            Reverse(miss.record.strength()),
        )
    });
    misses.dedup_by(|next, kept| next.companion == kept.companion);
    Ok(misses.into_iter().map(Miss::into_instance).collect())
}

/// Returns the `added` files by the pattern that each matches, without those that only moved.
fn new_members<'c>(
    tip: &Tip<'_>,
    added: &[&'c Change],
) -> Result<BTreeMap<String, Vec<&'c RepoPath>>> {
    let lost = tip.lost_paths()?;
    let lost = lost.iter().filter_map(entries::as_member);
    let lost_names: HashSet<String> = lost.map(|(_, name)| name.text).collect();

    let mut members: BTreeMap<String, Vec<&RepoPath>> = BTreeMap::new();
    for file in added {
        if let Some((pattern, name)) = entries::as_member(&file.path)
            && !lost_names.contains(&name.text)
        {
            members.entry(pattern).or_default().push(&file.path);
        }
    }
    Ok(members)
}
