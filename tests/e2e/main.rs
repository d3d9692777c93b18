//! Every test drives the real binary, in real repositories, through real `git` commands.
#![cfg(unix)]

mod agent_gate;
mod agent_install;
mod agent_shell;
mod allowances;
mod branch;
mod build;
mod build_isolation;
mod check;
mod commit_format;
mod commit_hooks;
mod config;
mod debug;
mod doctor;
mod drift;
mod files;
mod gitleaks;
mod init;
mod install;
mod layers;
mod links;
mod policy;
mod promote;
mod push;
mod push_property;
mod remotes;
mod rule_delivery;
mod rule_enforcement;
mod rule_reading;
mod rule_sync;
mod secret_kinds;
mod secret_leaks;
mod secret_places;
mod skills;
mod support;
