//! Asks git which refs a push would move.
//!
//! This happens before the person has agreed to the command. Nothing in the command may therefore
//! choose a program to run, or a host to reach.

use std::path::{Component, Path, Prefix};

use anyhow::{Context, Result, bail};

use super::options;
use crate::git::{self, HookCall, Repo};
use crate::hooks::shell::{Call, GitCall};

/// Settings whose keys start with one of these can change where a push goes.
const DESTINATION_SETTINGS: [&str; 4] = ["remote.", "branch.", "url.", "include"];

/// Returns what git would hand to its pre-push hook. An error is a clause that says why that cannot
/// be known yet.
pub fn hook_calls(repo: &Repo, dir: &Path, call: &Call, git: &GitCall) -> Result<Vec<HookCall>> {
    let mut arguments = known_arguments(git).context("its refs are not known until it runs")?;
    arguments.retain(|argument| !options::sets_submodule_mode(argument));

    if arguments.iter().copied().any(options::is_unsafe_in_dry_run) {
        bail!("it has an option that steward will not try");
    }
    if options::destination(&arguments).is_some_and(|place| is_unknown_url(repo, place)) {
        bail!("it goes to a URL that is not one of the repository's remotes");
    }
    if call.env.keys().any(|name| changes_git_config(name)) {
        bail!("it changes git's configuration");
    }

    git::dry_run_push(dir, &global_options(git)?, &arguments)
}

/// Returns the arguments of a plain `git push`, if the value of each is known.
fn known_arguments(git: &GitCall) -> Option<Vec<&str>> {
    if git.command != "push" {
        return None;
    }
    git.arguments
        .iter()
        .map(|word| word.is_known.then_some(word.text.as_str()))
        .collect()
}

fn changes_git_config(variable: &str) -> bool {
    variable.starts_with("GIT_CONFIG") || matches!(variable, "HOME" | "GIT_NAMESPACE")
}

/// Returns the options that go before `push`. Of the `-c` settings, only those that pick refs stay.
fn global_options(git: &GitCall) -> Result<Vec<String>> {
    let mut options = Vec::new();
    if let Some(git_dir) = &git.git_dir {
        options.push(format!("--git-dir={}", git_dir.display()));
    }

    for (key, value) in &git.settings {
        let picks_refs =
            key.starts_with("push.") || key.ends_with(".push") || key.ends_with(".mirror");
        let picks_destination = DESTINATION_SETTINGS
            .iter()
            .any(|start| key.starts_with(start));

        if picks_refs && value.is_known {
            options.push("-c".to_owned());
            options.push(format!("{key}={}", value.text));
        } else if picks_refs || picks_destination {
            bail!("it changes where git pushes");
        }
    }
    Ok(options)
}

/// Returns whether `destination` is on the network, and no remote has it as its URL.
fn is_unknown_url(repo: &Repo, destination: &str) -> bool {
    if !is_network_url(destination) {
        return false;
    }

    let remotes = repo.remotes();
    let mut urls = remotes
        .iter()
        .flat_map(|remote| repo.remote_values(remote, "url"));
    !urls.any(|url| url == destination)
}

/// Git takes a colon before the first slash to mean a URL, as in `https://host` or `host:path`.
fn is_network_url(destination: &str) -> bool {
    // On Windows, a path starts either with a drive or with a server's name.
    if let Some(Component::Prefix(start)) = Path::new(destination).components().next() {
        return !matches!(start.kind(), Prefix::Disk(_));
    }

    let before_slash = destination.split('/').next().unwrap_or_default();
    before_slash.contains(':') && !destination.starts_with("file://")
}

#[cfg(test)]
mod tests {
    use super::super::parse_call;
    use super::*;

    fn options_of(command: &str) -> Result<Vec<String>> {
        global_options(&parse_call(command).git.unwrap())
    }

    #[test]
    fn only_settings_that_pick_refs_are_passed_on() {
        let options = options_of("git -c core.pager=x -c remote.origin.push=a:b push");

        assert_eq!(options.unwrap(), ["-c", "remote.origin.push=a:b"]);
        assert!(options_of("git -c remote.origin.url=x push").is_err());
        assert!(options_of("git --config-env push.default=X push").is_err());
    }

    #[test]
    fn names_and_paths_are_not_on_the_network() {
        for local in ["origin", "../a:b", "file:///a"] {
            assert!(!is_network_url(local), "{local}");
        }
        for url in ["https://example.invalid/a", "example.invalid:a"] {
            assert!(is_network_url(url), "{url}");
        }
        assert_eq!(is_network_url("//example.invalid/share/a"), cfg!(windows));
        assert_eq!(is_network_url(r"C:\a"), !cfg!(windows));
    }
}
