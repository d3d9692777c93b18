//! Follows a call of git through its global options, its aliases and the scripts that it runs.

use std::path::PathBuf;

use super::call::Call;
use super::git_call::GitCall;
use super::programs::PROGRAMS;
use super::state::{ShellState, resolve_dir};
use super::walker::{Unfollowable, Walk, Walker};
use super::word::Word;
use crate::git::query_git;
use crate::text::shell_quote;

impl Walker {
    /// Records a call of git, or follows the alias that it names.
    pub fn follow_git(&mut self, mut call: Call, state: &mut ShellState) -> Walk {
        let git = parse_global_options(&mut call);

        if let Some(alias) = self.find_alias(&git, &call)? {
            return match alias.strip_prefix('!') {
                Some(script) => self.follow_shell_alias(script, git, call),
                None => self.follow_plain_alias(&alias, git, call, state),
            };
        }
        self.remember_alias(&git);

        // Git runs the packages' `git-steward` command for this.
        if git.command == "steward" {
            call.words = [vec![Word::known("steward")], git.arguments].concat();
            self.calls.push(call);
            return Ok(());
        }

        let inner = inner_script(&git, &call);
        call.git = Some(git);
        self.calls.push(call);

        match inner {
            Some((script, mut state)) => self.follow_script(&script, &mut state),
            None => Ok(()),
        }
    }

    /// Returns the value of the alias that `git` names, if it names one.
    fn find_alias(&mut self, git: &GitCall, call: &Call) -> Walk<Option<String>> {
        let name = git.command.to_lowercase();
        if PROGRAMS.is_git_builtin(&name) {
            return Ok(None);
        }
        self.spend_on_process()?;
        if name.is_empty() {
            return Ok(None);
        }

        // As in git, the last `-c` overrides every configuration file.
        let key = format!("alias.{name}");
        if let Some((_, value)) = git.settings.iter().rfind(|(passed, _)| *passed == key) {
            return Ok(Some(value.text.clone()));
        }
        if let Some(value) = self.aliases.get(&name) {
            return Ok(Some(value.clone()));
        }

        let dir = git.git_dir.as_ref().or(call.dir.as_ref());
        Ok(dir.and_then(|dir| query_git(dir, &["config", "--get", &key])))
    }

    /// Notes an alias that `git config` sets, which a later part of the command may use.
    fn remember_alias(&mut self, git: &GitCall) {
        if let Some(key) = git.configured_key()
            && let Some(name) = key.strip_prefix("alias.")
            && let Some(value) = git.arguments.last()
        {
            self.aliases.insert(name.to_owned(), value.text.clone());
        }
    }

    /// Follows an alias that starts with `!`. Git runs it in the root of the working tree, and
    /// appends the arguments.
    fn follow_shell_alias(&mut self, script: &str, git: GitCall, mut call: Call) -> Walk {
        let root = match &call.dir {
            Some(dir) => query_git(dir, &["rev-parse", "--show-toplevel"]).map(PathBuf::from),
            None => None,
        };

        // Git hands each `-c` down to the commands that it starts.
        if !git.settings.is_empty() {
            let name = "GIT_CONFIG_PARAMETERS".to_owned();
            call.env.insert(name, config_parameters(&git));
        }

        let mut inner = ShellState::new(root, call.env);
        inner.positional = Some(git.arguments);
        self.follow_script(&format!("{script} \"$@\""), &mut inner)
    }

    /// Puts the words of `alias` in place of the subcommand, and follows the call again.
    fn follow_plain_alias(
        &mut self,
        alias: &str,
        git: GitCall,
        mut call: Call,
        state: &mut ShellState,
    ) -> Walk {
        let replacement = shlex::split(alias).ok_or(Unfollowable::Syntax)?;

        let subcommand = call.words.len() - git.arguments.len() - 1;
        call.words.truncate(subcommand);
        call.words.extend(replacement.into_iter().map(Word::known));
        call.words.extend(git.arguments);

        // The options are read again, so `-C` must start from the same folder as the first time.
        if call.has_argument("-C") {
            call.dir.clone_from(&state.dir);
        }
        self.nested(|walker| walker.follow_git(call, state))
    }
}

/// Reads the words of `call` up to git's subcommand, and applies `-C` to its folder.
fn parse_global_options(call: &mut Call) -> GitCall {
    let mut git = GitCall::default();
    let mut git_dir = call.env.get("GIT_DIR").cloned();

    let mut words = call.words.iter().skip(1);
    while let Some(word) = words.next() {
        if !word.is_option() {
            git.command.clone_from(&word.text);
            git.arguments = words.cloned().collect();
            break;
        }

        let (option, attached) = match word.text.split_once('=') {
            Some((option, value)) => (option, Some(word.part(value))),
            None => (word.as_str(), None),
        };
        let take_value = || {
            let value = attached.or_else(|| words.next().cloned());
            value.unwrap_or_default()
        };
        match option {
            "-C" => call.dir = resolve_dir(call.dir.as_deref(), &take_value()),
            "--git-dir" => git_dir = Some(take_value()),
            "--work-tree" | "--namespace" | "--attr-source" => drop(take_value()),
            "-c" => git.settings.push(setting(&take_value())),
            // Its value only names the variable that holds the setting.
            "--config-env" => git
                .settings
                .push(setting(&Word::unknown(take_value().text))),
            "-h" | "--help" | "--version" => break,
            _ => {}
        }
    }

    if let Some(git_dir) = git_dir {
        git.git_dir = resolve_dir(call.dir.as_deref(), &git_dir);
        if git.git_dir.is_none() {
            // The working directory no longer says which repository git acts on.
            call.dir = None;
        }
    }
    git
}

/// Splits `key=value`. To git, a key alone means `true`.
fn setting(pair: &Word) -> (String, Word) {
    let (key, value) = pair.text.split_once('=').unwrap_or((&pair.text, "true"));
    (key.to_lowercase(), pair.part(value))
}

fn config_parameters(git: &GitCall) -> Word {
    let mut quoted = Vec::new();
    for (key, value) in &git.settings {
        quoted.push(shell_quote(&format!("{key}={}", value.text)));
    }
    Word::known(quoted.join(" "))
}

/// Returns the script that `git submodule foreach` or `git rebase --exec` runs, and its shell.
fn inner_script(git: &GitCall, call: &Call) -> Option<(String, ShellState)> {
    let introduces_script = |word: &Word| matches!(word.as_str(), "foreach" | "-x" | "--exec");
    let rest = &git.arguments[git.arguments.iter().position(introduces_script)? + 1..];

    match git.command.as_str() {
        "submodule" => {
            // It runs in each submodule, so its folder is not known.
            let script = Word::joined(rest).text.replace("--recursive ", "");
            Some((script, ShellState::new(None, call.env.clone())))
        }
        "rebase" => {
            let script = rest.first()?.text.clone();
            Some((script, ShellState::new(call.dir.clone(), call.env.clone())))
        }
        _ => None,
    }
}
