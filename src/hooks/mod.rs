//! A door turns its caller's protocol into a scope. None has a check of its own.

pub mod agent;
pub mod friction;
pub mod git;
pub mod shell;
