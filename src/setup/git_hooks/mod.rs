//! This module installs steward's git hooks beside whatever hooks are already there.
//!
//! A hook that is a shell script gets a block at its top. Any other hook is set aside: it moves to a
//! folder next to the hooks folder, and the block runs it from there. It keeps its name and its
//! depth, so that its name and its relative links still mean what they did.

mod edit;
mod folder;
mod hook;
mod install;
mod liveness;
pub mod managers;
mod script;
mod uninstall;

pub use hook::GitHook;
pub use install::{HookActivity, install, is_needed_by_a_build};
pub use liveness::{
    calls_steward, gate_files, hook_file, is_executable, is_live, may_withhold_refs,
    mentions_steward, scripts_behind,
};
pub use uninstall::uninstall;
