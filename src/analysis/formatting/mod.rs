//! This module keeps steward and a repository's formatter from undoing each other's work.
//!
//! Steward lays out what it writes as Prettier does by default, and compares texts by their meaning.

pub mod json;
pub mod markdown;
mod meaning;
mod samples;

pub use meaning::{digest_of_meaning, has_same_meaning};

/// Prettier keeps a list on one line if that is no wider than this.
const LINE_WIDTH: usize = 80;
