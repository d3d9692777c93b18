//! Names the files in which the forestry cycle keeps its records.
//!
//! `forest::records` reads and writes them. The paths are here because the analysis must know
//! them too: a record names dead files, which does not put those files to use.

use crate::fs::path::RepoPath;

/// The state holds the sessions, the prescription and the names of the suspects.
pub const STATE: &str = "forestry-state.json";

/// The archive describes each suspect, and what would bring it back.
pub const ARCHIVE: &str = "docs/SUSPECT_ARCHIVE.md";

/// This folder holds the records that have yet to be folded into the state and the archive.
pub const PENDING: &str = "forestry-pending";

/// Returns whether `path` is the state, the archive or a pending record.
pub fn is_record_file(path: &RepoPath) -> bool {
    [STATE, ARCHIVE].contains(&&*path.text()) || is_pending_record(path)
}

/// Returns whether `path` is a pending record.
pub fn is_pending_record(path: &RepoPath) -> bool {
    path.bytes().ends_with(b".json") && path.parent().bytes() == PENDING.as_bytes()
}
