//! The memory holds what a repository remembers between sessions.
//!
//! It is one SQLite database in git's folder, which all worktrees share. [`Memory`] is the open
//! database, and each module here adds the methods for its own subject.

pub mod breadcrumb;
mod database;
pub mod entries;
mod export;
mod friction;
pub mod handoff;
pub mod import;
mod memstack;
mod recall;
mod search;
pub mod sections;
mod terms;
mod time;

pub use database::{BusyTimeout, Memory, SCHEMA_VERSION, WriteMode};
pub use time::{format_date, format_time, now};
