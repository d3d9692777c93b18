//! Installs steward in agent hosts: hook entries, one block of instructions and one skill, and on
//! request slash commands and subagents.
//!
//! These files are the user's too. An install changes no byte that is not steward's, and an
//! uninstall gives each file back as it was.

mod attribution;
mod commands;
mod edited_block;
mod empties;
mod extent;
mod groups;
mod install;
mod instructions;
mod json_edit;
mod marketplace;
mod plugin;
mod settings;
mod site;
mod skill;
mod stamp;
mod stamped_file;
mod subagents;

pub use attribution::forbids_co_authors;
pub use commands::FORESTRY_STEPS;
pub use install::HostInstallOptions;
pub use marketplace::plugin_files;
pub use site::InstallSite;
