//! Finds the suspects that a change removes, or puts to use.

use std::collections::BTreeMap;

use anyhow::Result;

use super::graphs::ChangeUsage;
use crate::analysis::cache::Analysis;
use crate::analysis::history::History;
use crate::analysis::tip::Tip;
use crate::analysis::usage::flagging::{Sources, flag_unused};
use crate::analysis::usage::graph::DeadFiles;
use crate::analysis::usage::reach::Reach;
use crate::fs::path::RepoPath;

/// Returns the files that were suspects before a change and no longer are, each with the reason.
pub fn cleared<'a>(
    analysis: &Analysis<'a>,
    tip: &Tip<'a>,
) -> Result<BTreeMap<RepoPath, &'static str>> {
    let change = ChangeUsage::read(analysis, tip)?;
    let mut cleared = BTreeMap::new();
    let Some(before) = change.before.first() else {
        return Ok(cleared);
    };

    let reach_after = Reach::trace(&change.after, &DeadFiles::default());
    let is_unreached_after = |path: &RepoPath| {
        let id = change.after.files().find(path);
        id.is_some_and(|id| reach_after.is_unreached(id))
    };

    // Reading the history is slow, and most changes clear nothing.
    let reach_before = Reach::trace(before, &DeadFiles::default());
    let mut unreached = before
        .files()
        .ids()
        .filter(|&id| reach_before.is_unreached(id));
    if unreached.all(|id| is_unreached_after(before.path(id))) {
        return Ok(cleared);
    }

    let base = &tip.bases[0];
    let sources = Sources {
        inventory: &*analysis.inventory(base.id)?,
        history: &History::read(base, &tip.update.baselines()[..1])?,
    };
    let flagged = flag_unused(base, before, sources, DeadFiles::default())?;
    for id in flagged.files.into_keys() {
        let path = before.path(id);
        if let Some(kept) = change.after.files().find(path) {
            if reach_after.is_firm(kept) && !reach_before.is_firm(id) {
                cleared.insert(path.clone(), "it is in use again");
            }
            continue;
        }

        // Moving an unused file clears nothing.
        let moved_to = tip.removal_history()?.follow(path)?;
        if !moved_to.is_some_and(|new_path| is_unreached_after(&new_path)) {
            cleared.insert(path.clone(), "it is removed");
        }
    }
    Ok(cleared)
}
