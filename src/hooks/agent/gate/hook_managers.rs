//! Stops a hook manager from displacing steward's pre-push hook, unless the command puts it back.

use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use super::options;
use crate::config::GitHook;
use crate::fs::path::working_tree_root;
use crate::git::Repo;
use crate::hooks::agent::decision::Decision;
use crate::hooks::shell::{self, Call, Word, native_path};
use crate::hosts::ShellKind;
use crate::setup::{self, HookChange};
use crate::text::{printable, shorten};

const PRE_PUSH: &str = GitHook::PrePush.name();
const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
const TAKE_A_VALUE: [&str; 4] = ["-t", "--hook-type", "-c", "--config"];
const MAX_SHOWN_COMMAND_CHARS: usize = 100;

/// Denies a command that would leave a repository without steward's pre-push hook.
pub fn check_all(calls: &[Call]) -> Decision {
    let Some(call) = find_displacing(calls) else {
        return Decision::Silent;
    };

    let words: Vec<&str> = call.words.iter().map(|word| word.text.as_str()).collect();
    let command = printable(&shorten(&words.join(" "), MAX_SHOWN_COMMAND_CHARS));
    Decision::Deny(format!(
        "`{command}` would displace steward's pre-push hook, and so switch the push gate off. \
         Run it again with `steward install` after it in the same command, which keeps both hooks."
    ))
}

/// Returns whether `call` may displace the hook before a later push of the same command.
///
/// A manager's settings are not consulted, because the command may be about to write them.
pub fn may_displace_hook(call: &Call) -> bool {
    change_made_by(call).is_some() || runs_displacing_script(call)
}

/// Returns the first of `calls` that displaces the hook, with no `steward install` after it.
fn find_displacing(calls: &[Call]) -> Option<&Call> {
    for (index, call) in calls.iter().enumerate() {
        let (Some(change), Some(dir)) = (change_made_by(call), &call.dir) else {
            continue;
        };

        let mut later = calls[index + 1..].iter();
        if !later.any(|later| installs_steward(later, dir))
            && Repo::at(dir).is_ok_and(|repo| change.displaces_steward(&repo, dir))
        {
            return Some(call);
        }
    }
    None
}

/// Returns whether `call` installs steward's hooks in the repository around `dir`.
fn installs_steward(call: &Call, dir: &Path) -> bool {
    let is_for_user = call.arguments().iter().any(|word| word.text == "--user");
    options::steward_subcommand(call) == Some("install")
        && !is_for_user
        && call.dir.as_deref().and_then(working_tree_root) == working_tree_root(dir)
}

/// Returns whether `call` runs a script of `package.json` that displaces the hook, such as `prepare`.
fn runs_displacing_script(call: &Call) -> bool {
    let Some(dir) = &call.dir else {
        return false;
    };
    if !PACKAGE_MANAGERS.contains(&call.program()) {
        return false;
    }

    let arguments = parse(call.arguments());
    let name = match operands(&arguments).as_slice() {
        [] | ["install" | "i" | "ci" | "add", ..] => None,
        ["run" | "run-script", name, ..] | [name, ..] => Some(*name),
    };
    let script = setup::package_script(dir, name);
    let calls = shell::calls(&script, ShellKind::Posix, dir).unwrap_or_default();
    find_displacing(&calls).is_some()
}

/// Returns the change to the hooks that `call` makes, if it is one that can displace steward's.
fn change_made_by(call: &Call) -> Option<HookChange> {
    let arguments = parse(call.arguments());
    if arguments.has(&["--help", "-h", "--version", "-V"]) {
        return None;
    }

    if let Some(git) = &call.git {
        if git.command != "lfs" {
            return None;
        }
        return lfs_change(&parse(&git.arguments));
    }

    match shell::package_name(call.program()) {
        "pre-commit" | "pre_commit" => pre_commit_change(&arguments, false),
        "prek" => pre_commit_change(&arguments, true),
        "lefthook" => lefthook_change(&arguments),
        "husky" if call.env.get("HUSKY").is_some_and(|it| it.text == "0") => None,
        "husky" => husky_change(&arguments),
        "husky-init" => Some(HookChange::HuskyInstall {
            folder: setup::HUSKY_FOLDER.to_owned(),
        }),
        "git-lfs" => lfs_change(&arguments),
        "simple-git-hooks" => Some(HookChange::SimpleGitHooks {
            settings: operands(&arguments).first().map(PathBuf::from),
        }),
        "overcommit" if arguments.has(&["--install", "-i"]) => Some(HookChange::Overwrite),
        _ => None,
    }
}

/// Without `--force`, pre-commit and prek keep the hook that they find, and run it first.
fn pre_commit_change(arguments: &Arguments, is_prek: bool) -> Option<HookChange> {
    let is_forced = arguments.has(&["--overwrite", "--force", "-f"]);
    if !operands(arguments).contains(&"install") || !is_forced {
        return None;
    }

    let hooks = arguments.values(&["--hook-type", "-t"]);
    if !hooks.is_empty() && !hooks.iter().any(|hook| hook.text == PRE_PUSH) {
        return None;
    }
    Some(HookChange::PreCommitInstall {
        is_prek,
        names_hook: !hooks.is_empty(),
        settings: arguments
            .value(&["--config", "-c"])
            .map(|file| native_path(&file.text)),
    })
}

fn lefthook_change(arguments: &Arguments) -> Option<HookChange> {
    let is_forced = arguments.has(&["--force", "-f", "--reset-hooks-path", "-r"]);

    match operands(arguments).as_slice() {
        ["install", hooks @ ..] if hooks.is_empty() || hooks.contains(&PRE_PUSH) => {
            Some(HookChange::LefthookInstall { is_forced })
        }
        ["add", PRE_PUSH] => Some(HookChange::Overwrite),
        ["uninstall"] if is_forced => Some(HookChange::Overwrite),
        ["uninstall"] => Some(HookChange::LefthookUninstall),
        _ => None,
    }
}

fn husky_change(arguments: &Arguments) -> Option<HookChange> {
    let folder = match operands(arguments).as_slice() {
        _ if arguments.has(&["--version", "-v"]) => return None,
        ["uninstall"] => return Some(HookChange::UnsetHooksPath),
        ["set", file, ..] if file.ends_with(PRE_PUSH) => return Some(HookChange::Overwrite),
        ["set" | "add", ..] => return None,
        [] | ["init" | "install"] => setup::HUSKY_FOLDER,
        ["install", folder, ..] | [folder, ..] => folder,
    };
    let folder = folder.to_owned();
    Some(HookChange::HuskyInstall { folder })
}

/// Without `--force`, Git LFS refuses to touch a hook that is not its own.
fn lfs_change(arguments: &Arguments) -> Option<HookChange> {
    let writes_hooks = matches!(operands(arguments).as_slice(), ["install" | "update"])
        && !arguments.has(&["--skip-repo", "--manual", "-m"]);
    (writes_hooks && arguments.has(&["--force", "-f"])).then_some(HookChange::Overwrite)
}

fn parse(words: &[Word]) -> Arguments {
    Arguments::parse(words, |name| TAKE_A_VALUE.contains(&name))
}

fn operands(arguments: &Arguments) -> Vec<&str> {
    arguments.operands.iter().map(|word| &*word.text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn may_displace(command: &str) -> bool {
        let calls = shell::calls(command, ShellKind::Posix, Path::new("/nonexistent")).unwrap();
        calls.iter().any(may_displace_hook)
    }

    #[test]
    fn a_manager_is_found_behind_whatever_runs_it() {
        for command in [
            "pre-commit install -ft pre-push",
            "python3 -m pre_commit install --overwrite --hook-type=pre-push",
            "uv run prek install --force -tpre-push",
            "timeout 60 npx --yes lefthook@latest install",
            "sudo lefthook uninstall",
            "pnpm exec husky init",
            "yarn husky",
            "pnpm dlx husky-init",
            "./node_modules/.bin/simple-git-hooks",
            "bundle exec overcommit --install",
            "git-lfs update -f",
        ] {
            assert!(may_displace(command), "{command}");
        }
    }

    #[test]
    fn a_managers_other_commands_and_its_name_as_an_argument_change_nothing() {
        for command in [
            "pre-commit install -t pre-push",
            "pre-commit install -f -t commit-msg",
            "pre-commit run -a --from-ref install",
            "lefthook install pre-commit",
            "lefthook install --help",
            "HUSKY=0 npx husky",
            "npm i -D husky simple-git-hooks",
            "yarn why husky",
            "which husky",
            "git lfs install",
            "git lfs install --force --skip-repo",
            "overcommit --run",
        ] {
            assert!(!may_displace(command), "{command}");
        }
    }
}
