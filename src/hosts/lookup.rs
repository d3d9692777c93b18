//! This module writes the part of an entry's command that finds the steward binary.
//!
//! A host's template has placeholders for it. `templates/lookup` has the code, with its reasons.

use crate::text::script_as_one_line;

const SH_PLACEHOLDER: &str = "<FIND_IN_SH>";
const POWERSHELL_PLACEHOLDER: &str = "<FIND_IN_POWERSHELL>";
const MISSING_PLACEHOLDER: &str = "<MISSING>";

/// An `EntryScope` says where entries are installed, and so in which repositories they run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EntryScope {
    /// The entries are committed with a project.
    #[default]
    Project,
    /// They are in the user's own settings, and also run in strangers' clones.
    User,
    /// They are in steward's plugin. They run where a user's would, but give way to any other entry.
    Plugin,
}

impl EntryScope {
    /// This lists every scope.
    pub const ALL: [Self; 3] = [Self::Project, Self::User, Self::Plugin];

    /// Returns whether such entries also run in strangers' clones.
    pub fn is_user_wide(self) -> bool {
        self != Self::Project
    }

    /// Returns the statements that set `$steward` in sh.
    fn find_in_sh(self) -> String {
        let script = if self.is_user_wide() {
            include_str!("../../templates/lookup/user.sh")
        } else {
            include_str!("../../templates/lookup/project.sh")
        };

        // Some hosts take anything that a hook prints for its reply.
        format!("{{ {}; }} >/dev/null 2>&1", script_as_one_line(script))
    }

    /// Returns the statements that set `$steward` in PowerShell.
    fn find_in_powershell(self) -> String {
        script_as_one_line(if self.is_user_wide() {
            include_str!("../../templates/lookup/user.ps1")
        } else {
            include_str!("../../templates/lookup/project.ps1")
        })
    }

    /// Returns the flags that tell the hook of its scope.
    fn flags(self) -> &'static str {
        match self {
            Self::Project => "",
            Self::User => " --user",
            // A steward that does not know of the plugin still distrusts a stranger's clone.
            Self::Plugin => " --user --plugin",
        }
    }

    /// Returns what a session is told if there is no binary.
    fn missing_message(self) -> &'static str {
        match self {
            Self::Project | Self::User => {
                "steward is not on PATH, so the agent gate is off. \
                 Install steward, then restart this session."
            }
            Self::Plugin => {
                "steward is not on PATH, so the agent gate is off. \
                 The plugin does not include the steward program. \
                 Install it, then restart this session."
            }
        }
    }
}

/// Fills in a host's `template` for `scope`.
pub(super) fn fill(template: &str, scope: EntryScope) -> String {
    let in_sh = scope.find_in_sh();
    let in_powershell = scope.find_in_powershell();

    template
        .replace(" --host ", &format!("{} --host ", scope.flags()))
        .replace(SH_PLACEHOLDER, &inside_json_string(&in_sh))
        .replace(POWERSHELL_PLACEHOLDER, &inside_json_string(&in_powershell))
        .replace(MISSING_PLACEHOLDER, scope.missing_message())
}

/// Returns whether `template` has a place for a lookup.
pub(super) fn is_in(template: &str) -> bool {
    template.contains(SH_PLACEHOLDER)
}

/// Returns whether `command` starts with a lookup.
pub(super) fn opens(command: &str) -> bool {
    EntryScope::ALL.into_iter().any(|scope| {
        command.starts_with(&scope.find_in_sh()) || command.starts_with(&scope.find_in_powershell())
    })
}

fn inside_json_string(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cmd_would_take_the_code_for_powershell_as_plain_arguments() {
        for scope in EntryScope::ALL {
            let code = scope.find_in_powershell();
            assert!(
                !code.contains(['&', '|', '<', '>', '^', '%', '"']),
                "{code}"
            );
        }
    }

    #[test]
    fn the_code_for_sh_does_not_end_the_comment_that_hides_it_from_powershell() {
        for scope in EntryScope::ALL {
            assert!(!scope.find_in_sh().contains('#'), "{scope:?}");
        }
    }
}
