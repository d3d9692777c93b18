//! These tests cover a policy that extends other files.

mod same_tree;
mod submodules;
