//! This module writes the choices of `steward init` into the `[install]` table.

use anyhow::Result;
use toml_edit::{Array, Item, Value};

use super::flags::InstallFlags;
use crate::checks;
use crate::config::{self, Config, FILE, GitHook, HookExtent, InstallRules, Policy, Strictness};
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::hosts::Host;
use crate::setup::agents::InstallSite;
use crate::setup::summary::InstallSummary;
use crate::setup::{git_hooks, markers};

const TABLE: &str = "install";
const HEADER: &str =
    "[install] # what `steward install` gives every clone, besides pre-push and post-commit\n";

/// Plans to record `flags` in `[install]`, and returns the settings as they will then be.
///
/// A `steward.toml` that `plan` creates also records what this clone has. One that is there already
/// gets only what a flag names.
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
    if !policy.has_file {
        rules = choices_in_clone(repo, flags).added_to(&rules);
    }

    let keys = changed_keys(&config.install, &rules);
    if !keys.is_empty() {
        config::edit(root, checks::catalog(), plan, |bytes| {
            config::require_this_version(&set_keys(bytes, keys)?)
        })?;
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
    let mut document = config::open(original)?;

    let Some(table) = document.get_mut(TABLE).and_then(Item::as_table_like_mut) else {
        let mut table = HEADER.to_owned();
        for (key, value) in keys {
            table += &format!("{key} = {value}\n");
        }
        return Ok(config::append_text(original, &table));
    };

    for (key, value) in keys {
        config::set_key(table, key, value);
    }
    Ok(config::save_like(original, &document))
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
