//! Gives steward input past each limit of `docs/limits.md`, and similar input within it.
//!
//! Steward gets 1 GiB of memory here, which is what the limits promise that it needs at most.

mod agent_hook;
mod large_input;
mod pages;
mod records;
mod settings;
