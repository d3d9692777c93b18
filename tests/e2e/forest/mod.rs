//! These tests cover the steps and records of the forestry cycle.

mod commands;
pub mod records;
mod revival;
mod steps;
