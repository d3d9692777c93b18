//! `drift`: counts and indexes that no longer match what the repository holds.

mod claims;
pub mod codes;
mod counts;
mod index;
mod marked_index;
mod nouns;
mod phrases;
mod tables;
mod tally;
mod trees;

use anyhow::Result;

pub use counts::sure_counts;

use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::analysis::{Memo, conventions};
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::spec::CheckSpec;
use crate::fs::path::RepoPath;

/// For one file: its counts, and its indexes. Judging each reads much of the file again.
const MOST: usize = 2000;

fn note_unread(outcome: &mut Outcome, paths: &[&RepoPath]) {
    outcome.note_limit(
        codes::CODES.name,
        paths,
        "4 MiB, 500,000 marks, 2,000 counts or indexes, and 4,000 bytes for a line with a count",
    );
}

pub struct DriftCheck;

impl Check for DriftCheck {
    fn spec(&self) -> &'static CheckSpec {
        &codes::SPEC
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for tip in context.tips() {
            let declared = &tip.update.config().count;
            let is_counted = |path: &RepoPath| declared.iter().any(|count| count.depends_on(path));
            let is_everywhere = tip.is_full_scan
                || tip.changes_inventory()?
                || tip.touched()?.iter().any(is_counted);
            // A repository with nothing to count has no account of itself to get wrong.
            let has_any = |tree: &Tree<'_>| -> Result<bool> {
                Ok(!context.analysis.inventory(tree.id)?.is_empty())
            };
            let mut paths = if is_everywhere {
                tip.tree.paths()?
            } else {
                edited(tip)?
            };
            paths.retain(claims::may_hold_claims);
            if paths.is_empty()
                || (declared.is_empty()
                    && !has_any(&tip.tree)?
                    && !tip.bases.first().map_or(Ok(false), |base| has_any(base))?)
            {
                continue;
            }
            let inventory = context.analysis.inventory(tip.tree.id)?;
            let marked = paths
                .iter()
                .filter(|path| conventions::is_markdown(path))
                .cloned()
                .collect::<Vec<_>>();
            paths.retain(|path| claims::is_an_account(&inventory, path));
            let tier = Memo::default();
            let has_paid_tier = || tier.get(&(), || counts::has_paid_tier(&tip.tree));
            counts::check(context, tip, &paths, &has_paid_tier, outcome)?;
            paths.retain(conventions::is_markdown);
            index::check(context, tip, &paths, &has_paid_tier, outcome)?;
            marked_index::check(context, tip, &marked, outcome)?;
        }
        Ok(())
    }
}

/// The touched files whose edit could state a count or change an index.
fn edited(tip: &Tip<'_>) -> Result<Vec<RepoPath>> {
    let mut edited = Vec::new();
    for path in tip
        .touched()?
        .iter()
        .filter(|path| claims::may_hold_claims(path))
    {
        let edit = tip.edit(path)?;
        let is_entry = |line: &String| {
            line.trim_start()
                .starts_with(['|', '-', '*', '+', '#', '<', '1'])
        };
        let may_be_index = edit.added.iter().chain(&edit.removed).any(is_entry)
            && tip
                .tree
                .text_at(path)?
                .is_some_and(|text| index::may_have_index(&text));
        let added = edit.added.join("\n");
        // The search for nouns takes some building, which a line with no number is spared.
        let has_number = added.contains(|c: char| c.is_ascii_digit());
        let may_count = |nouns: nouns::Nouns| -> Result<bool> {
            let has_column = || {
                anyhow::Ok(
                    tip.tree
                        .text_at(path)?
                        .is_some_and(|text| tables::has_column(&text, &nouns)),
                )
            };
            Ok(!nouns.lines_that_may_count(&added).is_empty()
                || edit
                    .added
                    .iter()
                    .any(|line| line.len() > nouns::LONGEST_LINE && nouns.is_in(line))
                || edit.added.iter().any(|line| nouns.is_left_open(line))
                || (added.contains('|') && has_column()?))
        };
        if may_be_index
            || tip.tree.is_too_large(path)?
            || (has_number && may_count(nouns::Nouns::new(&tip.update.config().count)?)?)
        {
            edited.push(path.clone());
        }
    }
    Ok(edited)
}
