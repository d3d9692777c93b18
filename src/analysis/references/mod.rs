//! Finds which files refer to which: by import, by path, or by name alone.
//!
//! `imports` reads source files and manifests. This module adds what any text can say: `paths`
//! finds the paths that are written out, and `spellings` the names in every other form. A
//! [`ReferenceGraph`] holds all of these links for one tree. It does not judge what they mean.

mod context;
mod exclusions;
mod folders;
mod graph;
mod lines;
mod listings;
mod lookup;
mod paths;
mod spellings;

pub use context::{Referrer, line_at};
pub use graph::ReferenceGraph;
pub use lines::LineResolver;
pub use listings::is_listing;
