//! These tests cover `init`, `install`, `uninstall` and `doctor`.

mod agents;
mod attribution;
mod configured_hooks;
mod doctor;
mod first_policy;
mod formatters;
mod gitleaks;
mod hand_edits;
mod hook_managers;
mod host_entries;
mod init;
mod init_builds;
mod init_commits;
mod install;
mod opencode;
mod other_scanners;
mod own_copy;
mod package_script;
mod plugin;
mod rule_sync;
mod teammates;
