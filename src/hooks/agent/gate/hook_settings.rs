//! Recognises changes to the settings by which git runs steward from its configuration.

use crate::config::GitHook;
use crate::hooks::shell::GitCall;
use crate::setup::configured::NAME_PREFIX;

const UNSETTING: [&str; 3] = ["--unset", "--unset-all", "unset"];
const MOVING_A_SECTION: [&str; 4] = [
    "--remove-section",
    "remove-section",
    "--rename-section",
    "rename-section",
];

/// Returns whether `git` has a `-c` for one of the settings.
pub fn is_overridden_by(git: &GitCall) -> bool {
    git.settings.iter().any(|(key, _)| is_named_in(key))
}

/// Returns whether `git` is a `git config` that changes one of the settings for the worse.
pub fn is_weakened_by(git: &GitCall) -> bool {
    if git.command == "config" && git.has(&MOVING_A_SECTION) {
        return git.operands().into_iter().any(is_named_in);
    }
    let Some(key) = git.configured_key().filter(|key| is_named_in(key)) else {
        return false;
    };

    let switches_on = git.has(&UNSETTING) || git.operands().last() == Some(&"true");
    !(key.ends_with(".enabled") && switches_on)
}

/// Returns whether an environment variable hands git one of the settings.
pub fn is_in_variable(name: &str, value: &str) -> bool {
    name.starts_with("GIT_CONFIG") && is_named_in(value)
}

/// Returns whether an edit of git's configuration file that involves `text` may reach the settings.
pub fn may_be_edited_with(text: &str) -> bool {
    let text = text.to_lowercase();
    let names_hook = GitHook::ALL.iter().any(|hook| text.contains(hook.name()));
    names_hook || text.contains(NAME_PREFIX)
}

/// Returns whether `text` names the section of one of steward's hooks, or that of its whole event.
fn is_named_in(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut sections = GitHook::ALL
        .map(GitHook::name)
        .into_iter()
        .chain([NAME_PREFIX]);
    sections.any(|section| text.contains(&format!("hook.{section}")))
}
