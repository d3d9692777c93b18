//! Names the two files in which the forestry cycle keeps its records.
//!
//! `forest::records` reads and writes them. The paths are here because the analysis must know
//! them too: a record names dead files, which does not put those files to use.

/// The state holds the sessions, the prescription and the names of the suspects.
pub const STATE: &str = "forestry-state.json";

/// The archive describes each suspect, and what would bring it back.
pub const ARCHIVE: &str = "docs/SUSPECT_ARCHIVE.md";
