//! Reads a repository's git configuration.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::command::GitCommand;
use super::repo::Repo;

/// A `HooksSetting` is a `core.hooksPath` that some configuration file sets.
#[derive(Debug, PartialEq, Eq)]
pub struct HooksSetting {
    /// This is the folder in which git looks for hooks.
    pub folder: PathBuf,
    /// This says whether it is set for this user or machine, and so for other repositories too.
    pub is_global: bool,
}

impl Repo {
    /// Returns the address that git would record for the committer of a new commit.
    pub fn committer_email(&self) -> Option<String> {
        let committer = self.gix().committer()?.ok()?;
        Some(committer.email.to_string())
    }

    /// Returns the value of a git setting, such as `core.commentChar`.
    pub fn setting(&self, key: &str) -> Option<String> {
        // gix does not read the settings that `git -c` hands to a hook.
        if let Ok(parameters) = env::var("GIT_CONFIG_PARAMETERS")
            && let Some(value) = find_parameter(&parameters, key)
        {
            return Some(value);
        }

        let value = self.gix().config_snapshot().string(key)?;
        Some(value.to_string())
    }

    /// Returns whether a boolean setting is on.
    pub(super) fn is_enabled(&self, key: &str) -> bool {
        self.gix().config_snapshot().boolean(key) == Some(true)
    }

    /// Returns the `core.hooksPath` that a configuration file sets, if one does.
    pub fn hooks_setting(&self) -> Result<Option<HooksSetting>> {
        // Git fails if the key is not set, and its empty output then says the same.
        let output = self
            .git()
            .args(["config", "-z", "--show-scope", "--type=path"])
            .args(["--get-all", "core.hooksPath"])
            .run_unchecked(&[])?;

        let listing = String::from_utf8_lossy(&output.stdout);
        let base = self.root().unwrap_or(&self.git_dir);
        Ok(parse_hooks_setting(&listing, base))
    }

    /// Returns the last part of the origin's URL, or else of the working tree's path.
    pub fn project_name(&self) -> String {
        // A URL's query or fragment is no name, and may hold a token.
        if let Some(url) = self.setting("remote.origin.url")
            && !url.contains(['?', '#'])
        {
            return last_name(&url).to_owned();
        }

        match self.root() {
            Some(root) => last_name(&root.to_string_lossy()).to_owned(),
            None => "Project".to_owned(),
        }
    }
}

/// Returns the last value of `key` in `GIT_CONFIG_PARAMETERS`, which holds quoted pairs.
fn find_parameter(parameters: &str, key: &str) -> Option<String> {
    for pair in shlex::split(parameters)?.iter().rev() {
        if let Some((name, value)) = pair.split_once('=')
            && name.eq_ignore_ascii_case(key)
        {
            return Some(value.to_owned());
        }
    }
    None
}

/// Parses `SCOPE<nul>VALUE<nul>` pairs, of which the last wins. A relative path starts at `base`.
fn parse_hooks_setting(listing: &str, base: &Path) -> Option<HooksSetting> {
    let fields: Vec<&str> = listing.split('\0').collect();
    let (pairs, _) = fields.as_chunks();

    // A value from the command line or the environment lasts for one command only.
    let &[scope, value] = pairs.iter().rfind(|[scope, _]| *scope != "command")?;

    // An empty value turns hooks off.
    let folder = if value.is_empty() { "/dev/null" } else { value };
    Some(HooksSetting {
        folder: base.join(folder),
        is_global: !matches!(scope, "local" | "worktree"),
    })
}

/// Returns the last name in a URL or a path, without `.git`.
fn last_name(location: &str) -> &str {
    let mut names = location.trim_end_matches('/').rsplit(['/', '\\', ':', '@']);
    names.next().unwrap_or_default().trim_end_matches(".git")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_parameter_wins_in_any_letter_case_and_either_quoting() {
        let parameters = "'a.key=old' 'a.Key'='x = y' 'a.flag'";

        assert_eq!(find_parameter(parameters, "a.key").unwrap(), "x = y");
        assert_eq!(find_parameter(parameters, "a.flag"), None);
        assert_eq!(find_parameter("'a.key=unclosed", "a.key"), None);
    }

    #[test]
    fn the_hooks_folder_is_the_last_that_a_file_sets() {
        let cases = [
            ("global\0/all\0", "/all", true),
            ("global\0/all\0local\0own\0", "/repo/own", false),
            ("worktree\0own\0command\0once\0", "/repo/own", false),
            ("local\0\0", "/dev/null", false),
        ];

        for (listing, folder, is_global) in cases {
            let setting = parse_hooks_setting(listing, Path::new("/repo"));

            let folder = folder.into();
            assert_eq!(setting, Some(HooksSetting { folder, is_global }));
        }
    }

    #[test]
    fn a_hooks_folder_for_one_command_is_no_setting() {
        for listing in ["", "command\0once\0"] {
            assert_eq!(parse_hooks_setting(listing, Path::new("/repo")), None);
        }
    }

    #[test]
    fn a_project_is_named_by_the_end_of_its_location() {
        let locations = [
            "https://host/owner/tool.git/",
            "git@host:tool.git",
            "https://user:password@tool",
            r"C:\code\tool",
        ];

        for location in locations {
            assert_eq!(last_name(location), "tool");
        }
    }
}
