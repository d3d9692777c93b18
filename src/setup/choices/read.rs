//! This module reads the settings that an install follows.

use crate::checks;
use crate::config::{Config, InstallRules, Policy, Strictness};
use crate::git::Repo;
use crate::hosts::Host;
use crate::setup::agents::InstallSite;
use crate::setup::git_hooks;
use crate::setup::summary::InstallSummary;

/// Returns the settings of the working tree. A mistake in them does not stop an install.
pub fn read_config(repo: &Repo, summary: &mut InstallSummary) -> Config {
    let read = |strictness| Policy::on_disk(repo, checks::catalog(), strictness);
    let error = match read(Strictness::Strict) {
        Ok(policy) => return policy.config,
        Err(error) => format!("{error:#}"),
    };

    let reason = error.lines().next().unwrap_or_default();
    summary.warn(format!(
        "the install follows only what it could read of {reason}"
    ));

    let mut config = read(Strictness::Lenient).unwrap_or_default().config;
    keep_what_is_committed(repo, &mut config.install);
    config
}

/// Fills the gaps in `rules` from the files that the team shares, so that an install keeps those.
fn keep_what_is_committed(repo: &Repo, rules: &mut InstallRules) {
    rules.require |= git_hooks::requires_steward(repo);

    if rules.hosts().is_none()
        && let Some(site) = InstallSite::project(repo)
    {
        let mut hosts = Host::ALL.to_vec();
        hosts.retain(|&host| site.has_entries(host));
        rules.set_hosts(&hosts);
    }
}
