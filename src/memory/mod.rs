//! What a repository remembers between sessions, in one SQLite database that its worktrees share.

pub mod breadcrumb;
mod database;
pub mod entries;
pub mod friction;
pub mod handoff;
pub mod memstack;
pub mod recall;
pub mod search;
mod terms;
pub mod transfer;

pub use database::{Memory, Timeout, VERSION};

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

pub fn moment(seconds: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(seconds).unwrap_or_default()
}

/// As `2026-03-01`.
pub fn date(seconds: i64) -> String {
    moment(seconds).strftime("%F").to_string()
}
