//! These tests cover what the engine does for every check.

mod allowances;
mod unchecked;
