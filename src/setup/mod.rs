//! This module puts steward into a repository, checks that it works there, and takes it out again.
//!
//! A change to a file is added to a [`Plan`](crate::fs::plan::Plan), which the caller then applies
//! or shows as a dry run.

mod agents;
pub mod allowances;
pub mod doctor;
mod git_hooks;
mod init;
mod install;
mod markers;
pub mod rules;
mod summary;

pub use agents::{FORESTRY_STEPS, HookExtent, HostInstallOptions, InstallSite};
pub use git_hooks::{GitHook, HookActivity, gate_files, hook_file, is_live, may_withhold_refs};
pub use init::{BranchOptions, workflow, write_config};
pub use install::{install, note_on_missing_hooks, remove_checkouts, uninstall, warn_of_ignored};
pub use markers::{is_gate_only, is_installed, mark_gate_only, unmark_gate_only};
pub use summary::InstallSummary;
