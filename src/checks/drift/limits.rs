//! Sets the limits past which `drift` does not read a file. `docs/limits.md` lists them.

use super::codes;
use crate::checks::outcome::Outcome;
use crate::fs::path::RepoPath;

/// One file may have this many counts, and this many indexes. Checking each rereads much of it.
pub const MAX_PER_FILE: usize = 2000;

/// A line with a count may have this many bytes. A longer line is data.
pub const MAX_COUNT_LINE: usize = 4000;

const DESCRIPTION: &str = "4 MiB, 500,000 markup characters, 2,000 counts or indexes, \
    and 4,000 bytes for a line with a count";

/// Adds a note that some or all of each of `paths` was not read.
pub fn note_unread(outcome: &mut Outcome, paths: &[&RepoPath]) {
    outcome.note_limit(codes::CODES.name, paths, DESCRIPTION);
}
