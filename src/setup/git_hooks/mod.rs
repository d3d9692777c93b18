//! This module installs steward's git hooks beside whatever hooks are already there.
//!
//! A hook that is a shell script gets a block at its top. Any other hook is set aside: it moves to a
//! folder next to the hooks folder, and the block runs it from there. It keeps its name and its
//! depth, so that its name and its relative links still mean what they did.
//!
//! A git that runs hooks from its configuration gets steward there too, where no hook manager
//! overwrites it. The files stay, because an older git may use the same clone.

pub mod configured;
mod displacement;
mod edit;
mod folder;
mod install;
mod liveness;
pub mod managers;
mod project_scripts;
mod script;
mod team;
mod uninstall;

pub use displacement::HookChange;
pub use install::{HookActivity, HookOptions, install};
pub use liveness::{
    calls_steward, gate_files, hook_file, is_file_live, is_live, may_withhold_refs,
    mentions_steward, scripts_behind,
};
pub use project_scripts::{HUSKY_FOLDER, package_script};
pub use team::{advice_for_teammates, lasting_problems, requires_steward};
pub use uninstall::uninstall;
