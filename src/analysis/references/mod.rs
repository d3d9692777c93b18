//! Finds which files refer to which, by import, by path or by name.
//!
//! [`extract()`] takes the possible references out of one file's text. A [`PathIndex`] resolves
//! each to the files that it may mean, and a [`ReferenceGraph`] holds the result for a whole tree.
//! Each step errs towards finding a reference, because a missed one makes a live file look dead.

mod extract;
mod graph;
mod imports;
mod index;
mod reference;

pub use extract::extract;
pub use graph::{ReferenceGraph, can_keep_files_in_use};
pub use imports::find_imports;
pub use index::PathIndex;
pub use reference::Reference;
