//! Sets the limits past which `links` does not read a file. `docs/limits.md` lists them.

use super::codes;
use crate::checks::outcome::Outcome;
use crate::fs::path::RepoPath;

/// One file may have this many dead references. Checking each rereads the file.
pub const MAX_DEAD_PER_FILE: usize = 1000;

/// A page may be this many folders deep. Each path that it names is tried from each of them.
pub const MAX_DEPTH: usize = 100;

const DESCRIPTION: &str = "4 MiB, 500,000 markup characters, 100 folders deep, \
    1,000 dead references, and 16 KiB for a line that has one";

/// Adds a note that some or all of each of `paths` was not read.
pub fn note_unread(outcome: &mut Outcome, paths: &[&RepoPath]) {
    outcome.note_limit(codes::CODES.name, paths, DESCRIPTION);
}
