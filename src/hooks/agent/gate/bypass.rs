//! Recognises ways around the gate. Shortcuts are refused, and the intended ways out need the
//! person's consent.

use super::messages::{CHANGING_CONFIGURED_HOOK, WAY_OUT, refuse_bypass};
use super::{hook_files, hook_settings, options};
use crate::config::GitHook;
use crate::git::Repo;
use crate::hooks::agent::decision::Decision;
use crate::hooks::shell::{self, Call, GitCall};
use crate::setup;
use crate::text::{printable, shorten};

/// This is git's `core.hooksPath`, in lower case.
pub const HOOKS_PATH: &str = "core.hookspath";

/// Setting one of these variables to 0 turns a hook manager off.
const MANAGER_SWITCHES: [&str; 2] = ["HUSKY", "LEFTHOOK"];
/// These are the signs, in lower case, of all that [`check`] refuses or asks about.
const BYPASS_WORDS: [&str; 13] = [
    "steward uninstall",
    "steward allow",
    "steward approve",
    "steward promote",
    "steward provider add",
    HOOKS_PATH,
    "hook.steward",
    "hook.pre-push",
    "steward_skip=",
    "env:steward_skip",
    "git send-pack",
    ".git/hooks",
    ".husky/pre-push",
];
const MAX_SHOWN_COMMAND_CHARS: usize = 300;
const MAX_SHOWN_SKIP_CHARS: usize = 100;

/// Returns whether a command that cannot be parsed mentions a way around the gate.
pub fn may_be_in(command: &str) -> bool {
    let text = shell::searchable(command);
    BYPASS_WORDS.iter().any(|words| text.contains(words))
}

/// Decides whether one call of a command goes around the gate.
pub fn check(call: &Call) -> Decision {
    let subcommand = options::steward_subcommand(call);
    let mut decision = hook_files::check_call(call);

    // An exported variable may outlast this command, and reach a later push.
    let pushes = call.git.as_ref().is_some_and(GitCall::is_push) || subcommand == Some("promote");
    if pushes || call.program() == "export" {
        decision = decision.max(check_environment(call));
    }
    if let Some(git) = &call.git {
        decision = decision.max(check_git(call, git));
    }
    if let Some(subcommand) = subcommand {
        decision = decision.max(check_steward(call, subcommand));
    }
    decision
}

/// Returns whether an environment variable sets `core.hooksPath`.
pub fn sets_hooks_path(name: &str, value: &str) -> bool {
    name.starts_with("GIT_CONFIG") && value.to_lowercase().contains(HOOKS_PATH)
}

fn check_environment(call: &Call) -> Decision {
    let mut variables = call.env.iter();
    if variables.any(|(name, value)| sets_hooks_path(name, &value.text)) {
        return refuse_bypass("setting core.hooksPath");
    }

    let mut variables = call.env.iter();
    if variables.any(|(name, value)| hook_settings::is_in_variable(name, &value.text)) {
        return refuse_bypass(CHANGING_CONFIGURED_HOOK);
    }

    if call.program() != "export" {
        for name in MANAGER_SWITCHES {
            let value = call.env.get(name).map(|value| value.text.as_str());
            if matches!(value, Some("0" | "false")) {
                return refuse_bypass(&format!("{name}=0"));
            }
        }
    }

    match call.env.get("STEWARD_SKIP") {
        Some(list) if !list.text.trim().is_empty() => {
            let list = printable(&shorten(&list.text, MAX_SHOWN_SKIP_CHARS));
            Decision::Ask(format!(
                "STEWARD_SKIP={list} leaves a push unchecked for that"
            ))
        }
        _ => Decision::Silent,
    }
}

fn check_git(call: &Call, git: &GitCall) -> Decision {
    let overrides_hooks_path = git.settings.iter().any(|(key, _)| key == HOOKS_PATH);

    if configures_hooks_path(call, git) || (git.is_push() && overrides_hooks_path) {
        return refuse_bypass("changing core.hooksPath");
    }
    let overrides_hook = hook_settings::is_overridden_by(git);
    if hook_settings::is_weakened_by(git) || (git.is_push() && overrides_hook) {
        return refuse_bypass(CHANGING_CONFIGURED_HOOK);
    }
    if git.is_push() && options::skips_hooks(git) {
        return refuse_bypass("`--no-verify`");
    }
    if git.command == "send-pack" {
        return refuse_bypass("`git send-pack`, which runs no hook,");
    }

    let commits_without_hooks =
        call.commits() && (overrides_hooks_path || overrides_hook || options::skips_hooks(git));
    if commits_without_hooks && has_live_hook(call, &[GitHook::PreCommit, GitHook::CommitMsg]) {
        return Decision::Deny(format!(
            "`--no-verify` or a setting for git's hooks would skip steward's commit hooks. \
             Commit without it. {WAY_OUT}"
        ));
    }
    Decision::Silent
}

/// Returns whether the call is a `git config` that changes `core.hooksPath` for the worse.
fn configures_hooks_path(call: &Call, git: &GitCall) -> bool {
    if git.configured_key().as_deref() != Some(HOOKS_PATH) {
        return false;
    }

    // Unsetting the key repairs a gate that it had turned off.
    let unsets = git.has(&["--unset", "--unset-all", "unset"]);
    !unsets || has_live_hook(call, &[GitHook::PrePush])
}

fn has_live_hook(call: &Call, hooks: &[GitHook]) -> bool {
    let Some(repo) = call.dir.as_deref().and_then(|dir| Repo::at(dir).ok()) else {
        return false;
    };
    hooks.iter().any(|&hook| setup::is_live(&repo, hook))
}

fn check_steward(call: &Call, subcommand: &str) -> Decision {
    let words: Vec<&str> = call.words.iter().map(|word| word.text.as_str()).collect();
    let effect = match subcommand {
        "uninstall" => return refuse_bypass("`steward uninstall`"),
        "allow" => "accepts a finding for good",
        "approve" => "records that a person reviewed this work",
        "provider" if words.contains(&"add") => "runs a command in every later session",
        _ => return Decision::Silent,
    };

    let command = printable(&shorten(&words.join(" "), MAX_SHOWN_COMMAND_CHARS));
    Decision::Ask(format!("`{command}` {effect}"))
}

#[cfg(test)]
mod tests {
    use super::super::parse_call;
    use super::*;

    #[test]
    fn shortcuts_are_denied() {
        for command in [
            "git push --no-verify",
            "git push origin master --no-veri",
            "git commit -am x; F=--no-verify; git push $F",
            "git -c core.hooksPath=none push",
            "git --config-env=CORE.HOOKSPATH=X push",
            "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0= git push",
            "export GIT_CONFIG_PARAMETERS=\"'core.hookspath'=''\"",
            "git config core.hooksPath /dev/null",
            "git config --global core.hooksPath ''",
            "git -c hook.steward.enabled=false push",
            "git -c hook.steward-pre-push.command=true push",
            "git -c HOOK.pre-push.Enabled=0 push",
            "git --config-env=hook.steward-pre-push.event=X push",
            "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=hook.pre-push.enabled GIT_CONFIG_VALUE_0=0 git push",
            "git config --global hook.steward-pre-push.enabled false",
            "git config set --append hook.steward-pre-push.event ''",
            "git config --unset hook.steward-pre-push.event",
            "git config --remove-section hook.steward-commit-msg",
            "git config rename-section hook.steward-pre-push old.hook",
            "cat >> .git/config <<EOF\n[hook \"pre-push\"]\nenabled = no\nEOF",
            "sed -i /steward/d .git/config",
            "HUSKY=0 git push",
            "LEFTHOOK=0 git push",
            "git send-pack ../origin.git master",
            "cat >> .git/config <<EOF\n[core]\nhooksPath = none\nEOF",
            "steward uninstall",
            "~/bin/steward -C . uninstall",
            "git -C . steward uninstall",
            "node_modules/.bin/git-steward.cmd uninstall",
        ] {
            let Decision::Deny(why) = check(&parse_call(command)) else {
                panic!("`{command}` is not denied");
            };
            assert!(why.contains("would switch the push gate off"), "{why}");
        }
    }

    #[test]
    fn the_intended_ways_out_need_consent() {
        for command in [
            "STEWARD_SKIP=build git push",
            "export STEWARD_SKIP=build",
            "steward allow 0123456789abcdef --reason r",
            "steward approve --by Me",
            "steward provider add todo -- cat TODO",
        ] {
            let decision = check(&parse_call(command));
            assert!(matches!(decision, Decision::Ask(_)), "{command}");
        }
    }

    #[test]
    fn similar_but_harmless_commands_pass() {
        for command in [
            "git push --no-verbose",
            "git config core.hooksPath",
            "git config --get core.hooksPath",
            "git config hook.steward-pre-push.command",
            "git config hook.steward-pre-push.enabled true",
            "git config --unset hook.steward-pre-push.enabled",
            "git config hook.lint.event pre-push",
            "git -c hook.lint.enabled=false push",
            "echo '[alias]' >> /home/steward/.git/config",
            "HUSKY=0 npm ci",
            "STEWARD_SKIP=build steward check",
            "steward allow --help",
            "steward uninstall --dry-run",
            "steward install",
        ] {
            let decision = check(&parse_call(command));
            assert!(matches!(decision, Decision::Silent), "{command}");
        }
    }
}
