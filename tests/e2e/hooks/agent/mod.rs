//! The agent hook answers each host's calls.

mod gate;
mod lifecycle;
mod rule_delivery;
mod shell;
