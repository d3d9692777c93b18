//! These tests cover the kinds of repository that steward reads.

mod unusual_repositories;
