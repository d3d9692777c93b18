//! These tests cover how steward reads the files of a tree.

mod inventory;
mod rule_faults;
mod rule_globs;
mod rule_listing;
