//! This module decides what a clone gets, from the flags of one command and the `[install]` table.

use anyhow::Result;

use crate::config::{Config, FILE, GitHook, HookExtent, InstallRules};
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::hosts::Host;
use crate::setup::agents::InstallSite;
use crate::setup::git_hooks::HookOptions;
use crate::setup::markers;
use crate::setup::summary::InstallSummary;

/// `InstallFlags` are the choices on one command line.
#[derive(Debug, Default, PartialEq)]
pub struct InstallFlags {
    pub hooks: Vec<GitHook>,
    pub hosts: Option<Vec<Host>>,
    pub extent: Option<HookExtent>,
}

impl InstallFlags {
    /// Returns the hooks that these flags and `config` ask for together.
    pub fn hook_options(&self, config: &Config) -> HookOptions {
        HookOptions {
            optional_hooks: [needed_hooks(config), self.hooks.clone()].concat(),
            is_required: config.install.require,
        }
    }

    /// Returns the hosts to set up at `site`.
    pub fn hosts_at(&self, site: &InstallSite, rules: &InstallRules) -> Vec<Host> {
        let chosen = self.hosts.clone().or_else(|| rules.hosts());
        chosen.unwrap_or_else(|| site.hosts_in_use())
    }

    /// Plans whether `repo` remembers anything. Returns the lifecycle hooks for the hosts' settings,
    /// or `None` to keep what each host has.
    pub fn settle_extent(
        &self,
        repo: &Repo,
        rules: &InstallRules,
        plan: &mut Plan,
    ) -> Result<Option<HookExtent>> {
        let chosen = self.extent.or(rules.lifecycle);
        let is_owners_choice = match self.extent {
            Some(extent) => extent == HookExtent::GateOnly,
            None => markers::is_gate_only_by_owner(repo),
        };

        if is_owners_choice {
            markers::mark_gate_only(repo, plan)?;
        } else if chosen == Some(HookExtent::GateOnly) {
            markers::mark_gate_only_by_policy(repo, plan)?;
        } else {
            markers::unmark_gate_only(repo, plan)?;
        }

        // Where the team has chosen the hosts, one clone's marker must not rewrite their settings.
        if is_owners_choice && chosen.is_none() && rules.hosts().is_none() {
            return Ok(Some(HookExtent::GateOnly));
        }
        Ok(chosen)
    }

    /// Says how to share these flags, if they go beyond what the team has recorded in `rules`.
    pub fn note_if_unshared(&self, rules: &InstallRules, summary: &mut InstallSummary) {
        if *rules != InstallRules::default() && *rules != self.added_to(rules) {
            summary.note(format!(
                "[install] in {FILE} is unchanged; to give every clone these choices, \
                 run `steward init` with the same flags"
            ));
        }
    }

    /// Names the hosts that are in use at `site` and get no gate, because `rules` do not list them.
    pub fn note_unlisted_hosts(
        &self,
        site: &InstallSite,
        rules: &InstallRules,
        summary: &mut InstallSummary,
    ) {
        let (None, Some(listed)) = (&self.hosts, rules.hosts()) else {
            return;
        };

        for host in site.hosts_in_use() {
            if !listed.contains(&host) && !site.has_entries(host) {
                let name = host.name();
                summary.note(format!(
                    "there are signs of {name}, which [install] does not list; \
                     to give it a gate, run `steward init --host {name}`"
                ));
            }
        }
    }

    /// Returns `rules` with these choices. Hooks and hosts add to those listed, but `none` clears.
    pub(super) fn added_to(&self, rules: &InstallRules) -> InstallRules {
        let mut rules = rules.clone();
        for hook in &self.hooks {
            if !rules.hooks.contains(hook) {
                rules.hooks.push(*hook);
            }
        }

        match self.hosts.as_deref() {
            Some([]) => rules.set_hosts(&[]),
            Some(named) => {
                let listed = rules.hosts().unwrap_or_default();
                if named.iter().any(|host| !listed.contains(host)) {
                    rules.set_hosts(&[&listed, named].concat());
                }
            }
            None => {}
        }
        rules.lifecycle = self.extent.or(rules.lifecycle);
        rules
    }
}

/// Returns the optional hooks that `config` lists, or that its builds need.
pub fn needed_hooks(config: &Config) -> Vec<GitHook> {
    let is_needed = |hook: &GitHook| {
        let runs_builds = *hook == GitHook::PreCommit && config.builds_at_commit();
        hook.is_optional() && (runs_builds || config.install.hooks.contains(hook))
    };
    GitHook::ALL.into_iter().filter(is_needed).collect()
}
