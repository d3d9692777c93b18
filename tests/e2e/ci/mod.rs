//! These tests run `steward ci` against a mock of GitHub.

mod action;
mod comment;
mod events;
mod policy;
mod release_branch;
