//! This module defines the marks by which steward knows its own additions to a host's files.

use std::fs;
use std::path::Path;

use crate::text;

/// A hook entry whose command holds this calls steward.
pub const COMMAND: &str = "steward hook agent";
/// This starts the last line of each skill file, command and subagent that steward writes.
pub const STAMP: &str =
    "\n<!-- Written by `steward install`, which keeps this file once you edit it. ";
/// This is the name of the skill that steward installs.
pub const SKILL: &str = "using-steward";
/// This opens steward's block in an instruction file.
pub const BLOCK_START: &str = "<!-- STEWARD_START -->";
/// This closes steward's block in an instruction file.
pub const BLOCK_END: &str = "<!-- STEWARD_END -->";

/// Returns the text of an instruction file without steward's block.
pub fn without_block(text: &str) -> String {
    if let Some((before, rest)) = text.split_once(BLOCK_START)
        && let Some((_, after)) = rest.split_once(BLOCK_END)
    {
        return [before.trim_end(), after].concat();
    }
    text.to_owned()
}

/// Returns whether a settings file names steward's command anywhere, even if it is not valid JSON.
pub fn calls_steward(settings: &Path) -> bool {
    fs::read(settings).is_ok_and(|bytes| text::decode(&bytes).contains(COMMAND))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_block_goes_with_the_gap_before_it() {
        let text = format!("Mine.\n\n{BLOCK_START}\nOurs.\n{BLOCK_END}\nMore.\n");
        assert_eq!(without_block(&text), "Mine.\nMore.\n");
    }

    #[test]
    fn a_block_that_is_never_closed_stays() {
        let text = format!("Mine.\n{BLOCK_START}\nMore.\n");
        assert_eq!(without_block(&text), text);
    }
}
