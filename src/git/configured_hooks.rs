//! Reads the hooks that are set in git's configuration, which git runs since version 2.54.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::command::{GitCommand, git_in, nul_separated};
use super::repo::Repo;

/// This is the first version of git that runs configured hooks.
const FIRST_VERSION: (u32, u32) = (2, 54);

/// A `ConfiguredHook` is a `[hook "NAME"]` section.
///
/// It does not derive `Debug`, because a command may hold a password.
pub struct ConfiguredHook {
    pub name: String,
    /// Git runs this in a shell, with the hook's arguments after it.
    pub command: String,
}

impl Repo {
    /// Returns the configured hooks that the git on `PATH` would run for `event`.
    pub fn configured_hooks(&self, event: &str) -> Vec<ConfiguredHook> {
        let config = self.gix().config_snapshot();
        if config.plumbing().sections_by_name("hook").is_none() {
            return Vec::new();
        }

        // An older git fails, as does a newer one that has nothing to list.
        let listing = self.git().args(["hook", "list", "-z", event]).read_bytes();

        // A disabled hook and the hook file are listed with more than a name, so they have no command.
        let mut hooks = Vec::new();
        for record in nul_separated(&listing.unwrap_or_default()) {
            let name = String::from_utf8_lossy(record).into_owned();
            if let Some(command) = self.setting(&format!("hook.{name}.command")) {
                hooks.push(ConfiguredHook { name, command });
            }
        }
        hooks
    }

    /// Returns whether a setting switches off the configured hook, or the event, called `name`.
    pub fn is_hook_disabled(&self, name: &str) -> bool {
        let key = format!("hook.{name}.enabled");
        self.gix().config_snapshot().boolean(key.as_str()) == Some(false)
    }
}

/// Returns whether there is a git on `PATH`.
pub fn is_available() -> bool {
    read_version().is_ok()
}

/// Returns whether the git on `PATH` runs configured hooks.
pub fn runs_configured_hooks() -> bool {
    read_version().is_ok_and(|line| parse_version(&line) >= Some(FIRST_VERSION))
}

/// Returns a `git` command for `folder` that has `options`, and that runs no configured hook.
///
/// `core.hooksPath` does not reach those hooks, and git 2.54 can switch them off only by name.
pub(super) fn git_without_configured_hooks(folder: &Path, options: &[String]) -> Result<Command> {
    const FALSE_VARIABLE: &str = "STEWARD_FALSE";

    // Git fails if no key matches, and its empty output then says the same.
    let keys = git_in(folder)
        .args(options)
        .args(["config", "-z", "--name-only", "--get-regexp"])
        .arg(r"^hook\..*\.event$")
        .run_unchecked(&[])?;

    let mut git = git_in(folder);
    git.args(options).env(FALSE_VARIABLE, "false");
    for key in nul_separated(&keys.stdout) {
        let key = String::from_utf8_lossy(key);
        let section = key.trim_end_matches("event");
        // Unlike `-c`, this option takes a name that has an equals sign in it.
        git.arg(format!("--config-env={section}enabled={FALSE_VARIABLE}"));
    }
    Ok(git)
}

fn read_version() -> Result<String> {
    Command::new("git").arg("--version").read_text()
}

/// Returns the first two numbers of what `git --version` prints.
fn parse_version(line: &str) -> Option<(u32, u32)> {
    let mut numbers = line.strip_prefix("git version ")?.split(['.', ' ']);
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_whatever_its_vendor_adds() {
        for (line, version) in [
            ("git version 2.54.0", Some((2, 54))),
            ("git version 2.39.5 (Apple Git-154)", Some((2, 39))),
            ("git version 3.0.0.windows.1", Some((3, 0))),
            ("hub version 2.60.0", None),
        ] {
            assert_eq!(parse_version(line), version, "{line}");
        }
    }
}
