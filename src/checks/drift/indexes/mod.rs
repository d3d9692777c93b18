//! Reports `drift/index`: a list that sets out to name all skills, agents or commands, and does not.
//!
//! [`sections`] finds the parts of a page that look like an index, [`entries`] reads the names in
//! them, and [`comparison`] compares those with the inventory. [`report`] decides whether the index
//! was meant to be complete. An index between steward's markers is simpler, and [`marked`] has it.

mod comparison;
mod entries;
pub mod marked;
mod report;
mod sections;

use anyhow::Result;
use bstr::ByteSlice;

use super::paid_tier::PaidTier;
use super::{files, limits};
use crate::analysis::inventory::Inventory;
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::analysis::{Analysis, conventions};
use crate::checks::outcome::Outcome;
use crate::fs::path::RepoPath;
use crate::parallel;
use comparison::Index;
use report::IndexReport;

/// Returns whether `text` has a marker or a title that could open an index. Most pages have neither.
pub fn may_have_index(text: &str) -> bool {
    has_marker(text) || sections::has_index_title(text)
}

/// Reports the indexes without markers in `paths` that lack a component or name an unknown one.
pub fn check(
    analysis: &Analysis<'_>,
    tip: &Tip<'_>,
    paths: &[RepoPath],
    paid_tier: &PaidTier<'_, '_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let inventory = analysis.inventory(tip.tree.id)?;
    let by_page = parallel::try_map(paths, |path| read_page(&tip.tree, &inventory, path))?;

    for (path, indexes) in paths.iter().zip(by_page) {
        let Some(all) = indexes else {
            limits::note_unread(outcome, &[path]);
            continue;
        };
        let mut indexes: Vec<&Index> = all.iter().collect();
        indexes.retain(|index| !index.missing.is_empty() || !index.unknown.is_empty());
        indexes.retain(|index| !index.is_selection_from(&all));
        if indexes.is_empty() {
            continue;
        }

        let published = read_published(analysis, tip, path)?;
        for index in indexes {
            let earlier = if tip.is_unchanged() {
                vec![index]
            } else {
                let in_each_base = published.iter();
                in_each_base
                    .filter_map(|old| index.most_alike(old))
                    .collect()
            };

            let report = IndexReport {
                path,
                index,
                earlier,
            };
            report.emit(tip, paid_tier, outcome)?;
        }
    }
    Ok(())
}

/// Returns the indexes that the page at `path` has in each base of `tip`.
fn read_published(
    analysis: &Analysis<'_>,
    tip: &Tip<'_>,
    path: &RepoPath,
) -> Result<Vec<Vec<Index>>> {
    if tip.is_unchanged() {
        return Ok(Vec::new());
    }

    let mut published = Vec::new();
    for base in &tip.bases {
        let inventory = analysis.inventory(base.id)?;
        published.push(read_page(base, &inventory, path)?.unwrap_or_default());
    }
    Ok(published)
}

/// Returns the indexes of the page at `path`, or `None` if it has too many.
fn read_page(
    tree: &Tree<'_>,
    inventory: &Inventory,
    path: &RepoPath,
) -> Result<Option<Vec<Index>>> {
    let Some(blob) = files::blob_stored_at(tree, path)? else {
        return Ok(Some(Vec::new()));
    };
    if conventions::is_record(path) {
        return Ok(Some(Vec::new()));
    }

    // A page with markers has said where its index is, so its other lists are not.
    let text = tree.text(blob)?.unwrap_or_default();
    if has_marker(&text) || !sections::has_index_title(&text) {
        return Ok(Some(Vec::new()));
    }

    let page = tree.page(blob)?;
    let Some(sections) = sections::find(&page) else {
        return Ok(None);
    };
    let indexes = sections
        .iter()
        .filter_map(|section| comparison::compare(inventory, path, &page, section));
    Ok(Some(indexes.collect()))
}

fn has_marker(text: &str) -> bool {
    text.as_bytes().contains_str(marked::OPENING)
}
