//! These tests cover how steward reads the files of a tree.

mod rule_reading;
