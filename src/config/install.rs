//! Defines `[install]`, which says what `steward install` gives every clone.

use schemars::JsonSchema;
use serde::Deserialize;

use super::git_hook::GitHook;
use super::values::choose;
use crate::hosts::Host;

/// The `[install]` table says what `steward install` gives every clone.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct InstallRules {
    /// Lists the git hooks to install. Every clone gets pre-push and post-commit in any case.
    pub hooks: Vec<GitHook>,
    /// Lists the agent hosts to set up. The default is those that the clone shows signs of.
    pub(super) hosts: Option<Vec<HostName>>,
    /// Says which lifecycle hooks the hosts get. By default, each host keeps those that it has.
    pub lifecycle: Option<HookExtent>,
    /// If true, a committed hook blocks anyone who does not have steward.
    pub require: bool,
}

impl InstallRules {
    /// Returns the listed hosts, or `None` if the table leaves them to each clone.
    pub fn hosts(&self) -> Option<Vec<Host>> {
        let names = self.hosts.as_ref()?;
        let is_listed = |host: &Host| names.contains(&HostName(*host));
        Some(Host::ALL.into_iter().filter(is_listed).collect())
    }

    /// Lists `hosts`, in place of those that are listed now.
    pub fn set_hosts(&mut self, hosts: &[Host]) {
        self.hosts = Some(hosts.iter().copied().map(HostName).collect());
    }

    /// Describes each way in which these rules guard a clone less than `old` did.
    pub(super) fn loosenings(&self, old: &Self) -> Vec<String> {
        let Self {
            hooks,
            hosts,
            // Lifecycle hooks serve the memory, and refuse nothing.
            lifecycle: _,
            require,
        } = self;

        let mut found = Vec::new();
        for hook in &old.hooks {
            if hook.is_optional() && !hooks.contains(hook) {
                found.push(format!("clones no longer get the {} hook", hook.name()));
            }
        }
        for host in old.hosts.iter().flatten() {
            if hosts.as_ref().is_some_and(|hosts| !hosts.contains(host)) {
                found.push(format!("clones no longer get a gate for {}", host.0.name()));
            }
        }
        if old.require && !require {
            found.push("steward is no longer required".to_owned());
        }
        found
    }
}

/// A `HostName` is a host as `steward.toml` names it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct HostName(Host);

impl TryFrom<String> for HostName {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Host::ALL.map(|host| (host.name(), Self(host))))
    }
}

/// A `HookExtent` says which of a host's events call steward. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum HookExtent {
    /// These are the events that the gate and the delivery of rules need.
    GateOnly,
    /// These are all events but the one for each prompt.
    NoPrompt,
    All,
}

impl HookExtent {
    /// These are all the extents.
    pub(super) const ALL: [Self; 3] = [Self::GateOnly, Self::NoPrompt, Self::All];

    /// Returns the name that `steward.toml` uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::GateOnly => "gate-only",
            Self::NoPrompt => "no-prompt-hook",
            Self::All => "all",
        }
    }
}

impl TryFrom<String> for HookExtent {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Self::ALL.map(|extent| (extent.name(), extent)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loosenings(old: &str, new: &str) -> Vec<String> {
        let rules = |text| toml_edit::de::from_str::<InstallRules>(text).unwrap();
        rules(new).loosenings(&rules(old))
    }

    #[test]
    fn dropping_a_hook_a_host_or_the_requirement_loosens() {
        let old = "hooks = ['Commit-Msg']\nhosts = ['kiro']\nrequire = true";

        assert_eq!(
            loosenings(old, "hosts = []"),
            [
                "clones no longer get the commit-msg hook",
                "clones no longer get a gate for kiro",
                "steward is no longer required",
            ]
        );
        assert_eq!(loosenings("hosts = []", old), [""; 0]);
    }

    #[test]
    fn a_hook_that_every_clone_gets_need_not_stay_listed() {
        assert_eq!(loosenings("hooks = ['pre-push']", ""), [""; 0]);
    }
}
