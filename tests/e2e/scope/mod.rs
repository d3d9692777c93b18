//! These tests cover which commits a push checks.

mod local_clones;
mod logging;
mod older_branches;
mod push;
mod push_property;
mod refs;
mod remotes;

/// This is how a report names the made-up credential that marks a commit as checked.
const GITHUB: &str = "error secrets/github";
