//! These tests cover which commits a push checks.

mod push;
mod push_property;
mod remotes;
