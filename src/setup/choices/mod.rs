//! This module holds the choices of an install: which hooks and hosts a clone gets.
//!
//! The flags of `init` are the team's choices, and go into the `[install]` table. Those of `install`
//! are for one clone, and leave `steward.toml` alone.

mod flags;
mod read;
mod record;

pub use flags::{InstallFlags, needed_hooks};
pub use read::read_config;
pub use record::record_choices;
