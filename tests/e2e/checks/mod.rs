//! Each check blocks what it should, and lets the clean twin through.

pub mod branch;
pub mod build;
mod build_isolation;
mod commit_format;
pub mod deadwood;
mod debug;
mod drift;
mod files;
mod grove;
mod links;
mod policy;
mod rule_enforcement;
mod skills;
