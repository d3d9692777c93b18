//! This module puts steward into a repository, checks that it works there, and takes it out again.
//!
//! A change to a file is added to a [`Plan`](crate::fs::plan::Plan), which the caller then applies
//! or shows as a dry run.

mod agents;
pub mod allowances;
pub mod binary;
mod choices;
pub mod doctor;
mod git_hooks;
mod init;
mod install;
mod markers;
mod occasion;
mod project_files;
pub mod rules;
mod summary;

pub use agents::{
    FORESTRY_STEPS, HostInstallOptions, InstallSite, forbids_co_authors, plugin_files,
};
pub use choices::{InstallFlags, read_config, record_choices};
pub use git_hooks::{HUSKY_FOLDER, HookChange, package_script};
pub use git_hooks::{
    HookActivity, advice_for_teammates, configured, gate_files, hook_file, is_live,
    may_withhold_refs,
};
pub use init::{BranchOptions, workflow, write_config};
pub use install::{
    HOOK_RECORDS, install, note_on_missing_hooks, remove_checkouts, uninstall,
    warn_of_hosts_that_need_path, warn_of_ignored,
};
pub use markers::{is_gate_only, is_installed};
pub use occasion::{Occasion, is_package_script};
pub use summary::InstallSummary;
