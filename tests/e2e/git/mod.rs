//! These tests cover the kinds of repository that steward reads.

mod clones;
mod damage;
mod lfs;
mod partial_clones;
mod project;

pub use project::has_reftable;
