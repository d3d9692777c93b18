//! The `steward` binary. This library is not an API: use the commands and their JSON.
//!
//! Imports point down the list in `docs/architecture.md`, and a test holds that.

mod approvals;
mod checks;
mod cli;
mod codes;
mod config;
mod doctor;
mod doors;
mod engine;
mod finding;
mod forestry;
mod github;
mod hosts;
mod install;
mod knowledge;
mod memory;
mod mending;
mod parallel;
mod path;
mod plan;
mod process;
mod progress;
mod promotion;
mod providers;
mod repo;
mod report;
mod scanner;
mod scope;
mod shell;
mod text;

#[doc(hidden)]
pub use cli::run;
