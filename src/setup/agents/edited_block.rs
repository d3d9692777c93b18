//! Keeps an install or an uninstall from discarding an edit inside steward's block of instructions.

use std::path::Path;

use anyhow::Result;

use super::instructions::{self, is_same_block};
use crate::engine::hand_edits;
use crate::setup::summary::InstallSummary;

/// Returns whether the block in `source` must stay as it is, because it has an uncommitted edit.
///
/// `source` is the text of `file`, which messages call `name`. Any edit gets a warning.
pub fn must_stay(
    file: &Path,
    name: &str,
    source: &str,
    summary: &mut InstallSummary,
) -> Result<bool> {
    let Some(block) = instructions::block_in(source) else {
        return Ok(false);
    };
    let mut originals = instructions::known_blocks();
    if originals.iter().any(|known| is_same_block(known, block)) {
        return Ok(false);
    }

    let committed = hand_edits::committed_text(file)?.unwrap_or_default();
    if let Some(committed) = instructions::block_in(&committed) {
        if is_same_block(committed, block) {
            summary.warn(format!(
                "steward's block in {name} has a committed edit, which steward does not keep; \
                 put your own text outside the markers"
            ));
            return Ok(false);
        }
        originals.push(committed.to_owned());
    }

    summary.warn(format!(
        "steward's block in {name} has an uncommitted edit, so it was left alone; move your text \
         outside the markers, or delete the whole block, then run the command again"
    ));
    let original = hand_edits::nearest(&originals, block).unwrap_or_default();
    summary.kept_edits += &hand_edits::show(file, name, original, block);
    Ok(true)
}
