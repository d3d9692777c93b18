//! Defines a call of git, and says what it does to refs and to the configuration.

use std::path::PathBuf;

use super::programs::PROGRAMS;
use super::word::Word;

/// A `GitCall` is a call of git, with its global options parsed and its aliases expanded.
#[derive(Clone, Default)]
pub struct GitCall {
    /// This is the subcommand, such as `push`. It is empty if there is none.
    pub command: String,
    /// These are the words after the subcommand.
    pub arguments: Vec<Word>,
    /// These are the key, in lower case, and the value of each `-c`.
    pub settings: Vec<(String, Word)>,
    /// This is the folder that `--git-dir` or `GIT_DIR` names.
    pub git_dir: Option<PathBuf>,
}

impl GitCall {
    /// Returns the arguments that are not options.
    pub fn operands(&self) -> Vec<&str> {
        self.arguments
            .iter()
            .filter(|word| !word.is_option())
            .map(Word::as_str)
            .collect()
    }

    /// Returns whether any of `flags` is among the arguments.
    pub fn has(&self, flags: &[&str]) -> bool {
        self.arguments
            .iter()
            .any(|word| flags.contains(&word.as_str()))
    }

    /// Returns whether this is `git push` or `git subtree push`.
    pub fn is_push(&self) -> bool {
        self.command == "push" || (self.command == "subtree" && self.has(&["push"]))
    }

    /// Returns the key, in lower case, if this is a `git config` that sets or unsets one.
    pub fn configured_key(&self) -> Option<String> {
        if self.command != "config" || self.has(&["--get", "--get-all", "--get-regexp", "get"]) {
            return None;
        }

        let operands = self.operands();
        let position = operands.iter().position(|word| is_config_key(word))?;

        // `git config KEY` only prints the value.
        let has_value = position + 1 < operands.len();
        if !has_value && !self.has(&["--unset", "--unset-all", "unset"]) {
            return None;
        }
        Some(operands[position].to_lowercase())
    }

    /// Returns whether the call changes nothing that a later push could send.
    pub(super) fn leaves_refs_alone(&self) -> bool {
        match (self.command.as_str(), self.operands().as_slice()) {
            // A push moves only tracking refs.
            ("push", _) => true,
            ("", _) | ("branch" | "tag" | "remote" | "reflog", []) => {
                !self.has(&["--unset-upstream"])
            }
            ("branch" | "tag", _) => {
                self.has(&["-l", "--list", "--contains", "--merged", "--no-merged"])
            }
            ("remote", ["get-url" | "show", ..])
            | ("stash" | "worktree", ["list" | "show", ..])
            | ("symbolic-ref", ["HEAD"]) => !self.has(&["-d", "--delete"]),
            ("config", _) => self.configured_key().is_none(),
            (command, _) => PROGRAMS.is_steady_git(command),
        }
    }
}

/// Tells a key such as `core.hooksPath` from the path that `--file` takes.
fn is_config_key(word: &str) -> bool {
    word.contains('.') && !word.contains('/') && !word.starts_with('.')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn git(line: &str) -> GitCall {
        let mut words = line.split(' ');
        GitCall {
            command: words.next().unwrap().to_owned(),
            arguments: words.map(Word::known).collect(),
            ..GitCall::default()
        }
    }

    #[test]
    fn a_key_is_configured_only_if_it_is_set_or_unset() {
        for line in [
            "config core.hooksPath x",
            "config --file .git/config --unset core.hooksPath",
        ] {
            assert_eq!(git(line).configured_key().unwrap(), "core.hookspath");
        }
        for line in ["config core.hooksPath", "config --get a.b c", "add a.b c"] {
            assert_eq!(git(line).configured_key(), None, "{line}");
        }
    }

    #[test]
    fn listing_leaves_refs_alone_and_an_unknown_command_may_not() {
        for line in ["status", "push", "branch", "tag -l v1", "stash list"] {
            assert!(git(line).leaves_refs_alone(), "{line}");
        }
        for line in ["commit", "branch a", "branch --unset-upstream", "sync"] {
            assert!(!git(line).leaves_refs_alone(), "{line}");
        }
    }
}
