//! These tests cover `steward deadwood`. Each unused file has a twin that is in use.
//!
//! The rules for single names and references have unit tests in `src/analysis`.

mod command;
mod history;
mod javascript;
mod languages;
mod names;
mod ranges;
mod reach;
mod scan;
