//! Keeps an install or an uninstall from discarding an edit inside steward's block of instructions.

use std::path::Path;

use anyhow::{Result, bail};

use super::instructions;
use crate::engine::hand_edits::{self, UncommittedEdits};
use crate::hosts::{BLOCK_END, BLOCK_START};
use crate::setup::summary::InstallSummary;

/// Fails if the block in `source` has an uncommitted edit, and warns of a committed one.
///
/// `source` is the text of `file`, which messages call `name`.
pub fn protect(file: &Path, name: &str, source: &str, summary: &mut InstallSummary) -> Result<()> {
    let Some(block) = instructions::block_in(source) else {
        return Ok(());
    };
    let mut originals = instructions::known_blocks();
    if originals.iter().any(|known| has_same_words(known, block)) {
        return Ok(());
    }

    let committed = hand_edits::committed_text(file)?.unwrap_or_default();
    if let Some(committed) = instructions::block_in(&committed) {
        if has_same_words(committed, block) {
            summary.warn(format!(
                "steward's block in {name} has a committed edit, which steward does not keep; \
                 put your own text outside the markers"
            ));
            return Ok(());
        }
        originals.push(committed.to_owned());
    }

    let original = hand_edits::nearest(&originals, block).unwrap_or_default();
    let message = format!(
        "steward's block has an uncommitted edit; move your text out from between {BLOCK_START} \
         and {BLOCK_END}, or delete the whole block, then run the command again"
    );
    let diff = hand_edits::show(file, name, original, block);
    bail!(UncommittedEdits::new(message, diff))
}

/// A formatter may wrap the lines anew, and that is nobody's edit.
fn has_same_words(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}
