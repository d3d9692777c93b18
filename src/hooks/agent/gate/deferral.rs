//! Decides whether a push that cannot be checked yet may be left to git's own hook.

use std::path::Path;

use tracing::info;

use super::{bypass, changed_files, hook_managers, hook_settings};
use crate::config::{self, GitHook, GitleaksIgnore};
use crate::finding::AllowComment;
use crate::fs::path::working_tree_root;
use crate::git::Repo;
use crate::hooks::shell::{Call, PROGRAMS, comparable_path};
use crate::hosts::{self, Host};
use crate::setup;

/// Returns whether git is certain to run steward's pre-push hook. `calls` are the push and whatever
/// runs before it.
pub fn is_git_hook_certain(host: Host, repo: &Repo, calls: &[Call]) -> bool {
    let doubt = if !host.facts().behaviour.shell_runs_git_hooks {
        "this host's shell turns git's hooks off"
    } else if environment_disables_hooks() {
        "an environment variable turns git's hooks off"
    } else if calls.iter().any(may_disable_hook) {
        "the command may disable it"
    } else if calls.iter().any(hook_managers::may_displace_hook)
        && setup::configured::find(repo, GitHook::PrePush).is_none()
    {
        "a hook manager in the command may displace it"
    } else if calls.iter().any(replaces_files) && is_hook_in_working_tree(repo) {
        "it is in the working tree, whose files the command replaces"
    } else if !setup::is_live(repo, GitHook::PrePush) {
        "it is missing or edited, or steward is not first in it"
    } else {
        return true;
    };

    info!("git's pre-push hook may not run: {doubt}");
    false
}

/// Returns whether `call` may change the policy or add an allow comment.
///
/// A push after such a call cannot be left to git's hook, which only warns of a loosened policy.
/// Nor can steward ask for consent, as what the call will write cannot be read yet.
pub fn edits_policy(call: &Call) -> bool {
    edits(call, names_policy)
}

/// Returns whether one of `calls` may change a file that the policy at `dir` extends, or move the
/// submodule that holds one.
pub fn edits_extended_policy(calls: &[Call], dir: &Path) -> bool {
    let mut files = config::policy_files_around(dir);
    files.retain(|file| !config::is_policy_file(&file.path));
    let root = working_tree_root(dir).unwrap_or(dir);

    files.iter().any(|file| {
        let name = file.path.lower_name();
        calls.iter().any(|call| match &file.submodule {
            Some(submodule) => may_move_submodule(call, &root.join(submodule.as_path())),
            None => edits(call, |text| text.to_lowercase().contains(&name)),
        })
    })
}

fn may_move_submodule(call: &Call, folder: &Path) -> bool {
    let Some(git) = &call.git else {
        return false;
    };
    let is_inside = call.dir.as_ref().is_some_and(|dir| dir.starts_with(folder));
    is_inside || matches!(git.command.as_str(), "submodule" | "update-index")
}

fn edits(call: &Call, names_policy: impl Fn(&str) -> bool) -> bool {
    if changed_files::of(call)
        .iter()
        .any(|file| names_policy(file))
    {
        return true;
    }
    if call.git.is_some() {
        return false;
    }

    let is_inert = PROGRAMS.is_inert(call.program());
    let may_write = !is_inert || !call.writes.is_empty();
    // A script may do anything with a file that it mentions.
    let is_script = !is_inert && !PROGRAMS.changes_files(call.program());

    let words = call.words.iter().map(|word| word.text.as_str());
    words.chain(call.input.as_deref()).any(|text| {
        (may_write && AllowComment::find(text).is_some()) || (is_script && names_policy(text))
    })
}

fn names_policy(text: &str) -> bool {
    let text = text.to_lowercase();
    let rule_folders = hosts::rule_formats().iter().map(|rules| rules.facts.folder);

    [config::FILE]
        .into_iter()
        .chain(GitleaksIgnore::FILES)
        .chain(rule_folders)
        .any(|name| text.contains(name))
}

fn environment_disables_hooks() -> bool {
    std::env::vars_os().any(|(name, value)| {
        let name = name.to_string_lossy();
        let value = value.to_string_lossy();
        bypass::sets_hooks_path(&name, &value)
            || hook_settings::is_in_variable(&name, &value)
            || (name == "HUSKY" && value == "0")
    })
}

fn may_disable_hook(call: &Call) -> bool {
    match &call.git {
        Some(git) if git.command == "push" => {
            let mut names = call.env.keys();
            names.any(|name| name.starts_with("GIT_CONFIG") || name == "HUSKY")
        }
        Some(git) => git.command == "init",
        None => {
            let mut words = call.words.iter().chain(&call.writes);
            words.any(|word| names_hooks(&word.text))
        }
    }
}

fn names_hooks(word: &str) -> bool {
    let word = comparable_path(word);
    let name = word.trim_start_matches("./").trim_end_matches('/');
    let paths = [
        ".git/hooks",
        ".git/config",
        ".husky",
        GitHook::PrePush.name(),
    ];

    matches!(name, ".git" | "husky" | "lefthook") || paths.iter().any(|path| word.contains(path))
}

/// Returns whether `call` can take away a file of the working tree.
fn replaces_files(call: &Call) -> bool {
    let Some(git) = &call.git else {
        return false;
    };

    match git.command.as_str() {
        "checkout" | "switch" => {
            let only_creates_branch = git.has(&["-b", "-c"]) && git.operands().len() == 1;
            !only_creates_branch
        }
        "clean" | "stash" | "restore" => true,
        _ => git.has(&["--hard"]),
    }
}

fn is_hook_in_working_tree(repo: &Repo) -> bool {
    let file = setup::hook_file(repo, GitHook::PrePush);
    !file.is_ok_and(|file| file.starts_with(repo.common_dir()))
}

#[cfg(test)]
mod tests {
    use super::super::parse_call;
    use super::*;

    #[test]
    fn writing_the_policy_or_an_allow_comment_edits_the_policy() {
        for command in [
            "echo '[severity]' >> steward.toml",
            "rm .claude/rules/a.md",
            "echo a.py:jwt:1 >> .betterleaksignore",
            "sed -i '1i # pragma: allowlist nextline secret' a.py",
            "python3 edit.py Steward.toml",
            "sed -i 's/$/ # steward:allow/' x.txt",
            "echo 'key = 1 # STEWARD:ALLOW' >> a.py",
            "cat >> a.py <<EOF\nkey = 1 # GitLeaks:Allow\nEOF",
        ] {
            assert!(edits_policy(&parse_call(command)), "{command}");
        }
    }

    #[test]
    fn reading_or_committing_it_does_not() {
        for command in [
            "cat steward.toml",
            "grep steward:allow a.py",
            "git add steward.toml",
        ] {
            assert!(!edits_policy(&parse_call(command)), "{command}");
        }
    }

    #[test]
    fn touching_gits_own_files_may_disable_the_hook() {
        for command in [
            "rm -rf ./.git/",
            "git init",
            "ls .git/hooks/*",
            "GIT_CONFIG_GLOBAL=x git push",
        ] {
            assert!(may_disable_hook(&parse_call(command)), "{command}");
        }
        assert!(!may_disable_hook(&parse_call("rm .gitignore")));
    }

    #[test]
    fn only_a_new_branch_at_head_keeps_the_files() {
        for command in [
            "git switch old",
            "git checkout -b new old",
            "git reset --hard",
        ] {
            assert!(replaces_files(&parse_call(command)), "{command}");
        }
        assert!(!replaces_files(&parse_call("git switch -c new")));
    }
}
