//! This module decides what a clone gets, from the flags of one command and the `[install]` table.
//!
//! The flags of `init` are the team's choices, and go into the table. Those of `install` are for
//! one clone, and leave `steward.toml` alone.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Value};

use super::agents::InstallSite;
use super::git_hooks::{self, HookOptions};
use super::markers;
use super::summary::InstallSummary;
use crate::config::{self, Config, FILE, GitHook, HookExtent, InstallRules, Policy, Strictness};
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::hosts::Host;
use crate::{checks, text};

const TABLE: &str = "install";
const HEADER: &str =
    "[install] # what `steward install` gives every clone, besides pre-push and post-commit\n";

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
        if *rules != InstallRules::default()
            && !changed_keys(rules, &self.added_to(rules)).is_empty()
        {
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
    fn added_to(&self, rules: &InstallRules) -> InstallRules {
        let mut rules = rules.clone();
        for hook in &self.hooks {
            if !rules.hooks.contains(hook) {
                rules.hooks.push(*hook);
            }
        }

        match self.hosts.as_deref() {
            Some([]) => rules.set_hosts(&[]),
            Some(named) => rules.set_hosts(&[&rules.hosts().unwrap_or_default(), named].concat()),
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

/// Returns the settings that an install follows. A mistake in them does not stop it.
pub fn read_config(repo: &Repo, summary: &mut InstallSummary) -> Config {
    let read = |strictness| Policy::on_disk(repo, checks::catalog(), strictness);
    match read(Strictness::Strict) {
        Ok(policy) => policy.config,
        Err(error) => {
            let reason = format!("{error:#}");
            let reason = reason.lines().next().unwrap_or_default();
            summary.warn(format!("the install skipped a part of {reason}"));
            read(Strictness::Lenient).unwrap_or_default().config
        }
    }
}

/// Plans to record `flags` in `[install]`, and returns the settings as they will then be.
///
/// A `steward.toml` that `plan` creates always gets the table. One that is there already is changed
/// only for a flag.
pub fn record_choices(
    repo: &Repo,
    flags: &InstallFlags,
    plan: &mut Plan,
    summary: &mut InstallSummary,
) -> Result<Config> {
    let root = repo.require_root()?;
    let policy = Policy::on_disk(repo, checks::catalog(), Strictness::Strict)?;
    if policy.has_file && *flags == InstallFlags::default() {
        return Ok(policy.config);
    }

    let mut config = policy.config;
    if !policy.has_file {
        let draft = plan.planned_text(&root.join(FILE)).unwrap_or_default();
        config = config::parse(&draft, checks::catalog())?;
    }

    let mut rules = flags.added_to(&config.install);
    if config.install == InstallRules::default() {
        rules = choices_in_clone(repo, flags).added_to(&rules);
    }

    let keys = changed_keys(&config.install, &rules);
    if !keys.is_empty() {
        config::edit(root, checks::catalog(), plan, |bytes| set_keys(bytes, keys))?;
        if policy.has_file {
            summary.note(format!("recorded these choices in [install] in {FILE}"));
        }
    }

    config.install = rules;
    Ok(config)
}

/// Returns what this clone has or would get by itself, as far as `flags` leave that open.
fn choices_in_clone(repo: &Repo, flags: &InstallFlags) -> InstallFlags {
    let mut found = InstallFlags::default();
    for hook in GitHook::ALL {
        if hook.is_optional() && git_hooks::calls_steward(repo, hook) {
            found.hooks.push(hook);
        }
    }
    if flags.hosts.is_none() {
        found.hosts = InstallSite::project(repo).map(|site| site.hosts_in_use());
    }
    if flags.extent.is_none() && markers::is_gate_only(repo) {
        found.extent = Some(HookExtent::GateOnly);
    }
    found
}

/// Returns the keys that flags can set and that differ in `new`, each with its value there.
fn changed_keys(old: &InstallRules, new: &InstallRules) -> Vec<(&'static str, Value)> {
    let mut keys = Vec::new();
    if new.hooks != old.hooks {
        let names: Array = new.hooks.iter().map(|hook| hook.name()).collect();
        keys.push(("hooks", names.into()));
    }
    if new.hosts() != old.hosts() {
        let names: Array = new.hosts().into_iter().flatten().map(Host::name).collect();
        keys.push(("hosts", names.into()));
    }
    if let Some(extent) = new.lifecycle
        && new.lifecycle != old.lifecycle
    {
        keys.push(("lifecycle", extent.name().into()));
    }
    keys
}

/// Returns the bytes of a `steward.toml` with `keys` set in its `[install]`, which may be new.
fn set_keys(original: &[u8], keys: Vec<(&str, Value)>) -> Result<Vec<u8>> {
    let source = text::decode(original);
    let mut document: DocumentMut = source.parse().context(FILE)?;

    let Some(table) = document.get_mut(TABLE).and_then(Item::as_table_like_mut) else {
        let mut table = HEADER.to_owned();
        for (key, value) in keys {
            table += &format!("{key} = {value}\n");
        }
        return Ok(config::append_text(original, &table));
    };

    for (key, mut value) in keys {
        // The comments around a value that is replaced stay.
        if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        } else {
            table.insert(key, value.into());
        }
    }

    let edited = document.to_string().replace("\r\n", "\n");
    let edited = edited.replace('\n', text::detect_newline(&source));
    Ok(text::encode_like(original, &edited))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_set_however_the_table_is_written() {
        for (before, after) in [
            (
                "\u{feff}[install]\r\n# Ours.\r\nlifecycle = 'x' # Why.\r\n\r\n[files]\r\n",
                "\u{feff}[install]\r\n# Ours.\r\nlifecycle = \"all\" # Why.\r\n\r\n[files]\r\n",
            ),
            (
                "install.require = true\n",
                "install.require = true\ninstall.lifecycle = \"all\"\n",
            ),
            (
                "install = { lifecycle = 'x' }\n",
                "install = { lifecycle = \"all\" }\n",
            ),
        ] {
            let edited = set_keys(before.as_bytes(), vec![("lifecycle", "all".into())]);
            assert_eq!(String::from_utf8(edited.unwrap()).unwrap(), after);
        }
    }
}
