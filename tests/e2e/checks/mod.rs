//! Each check blocks what it should, and lets the clean twin through.

mod anchors;
pub mod branch;
pub mod build;
mod commit_format;
mod commit_options;
pub mod deadwood;
mod debug;
mod drift;
mod files;
mod grove;
mod grove_companions;
mod grove_copies;
mod hands_off;
mod host_files;
mod imports;
mod links;
mod manifests;
mod no_match;
mod policy;
mod renaming;
mod rule_enforcement;
mod skills;
mod stale_paths;
