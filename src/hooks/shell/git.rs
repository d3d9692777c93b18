//! A call of git, with its own options and aliases taken off.

use std::path::PathBuf;

use super::walk::{PROCESS, State, Walker};
use super::words::joined;
use super::wrappers::enter;
use super::{Call, PROGRAMS, Word};
use crate::git;
use crate::text;

#[derive(Clone, Default)]
pub struct GitCall {
    pub command: String,
    pub arguments: Vec<Word>,
    /// Each `-c`, with its key in lower case.
    pub settings: Vec<(String, Word)>,
    /// From `--git-dir` or `GIT_DIR`.
    pub git_dir: Option<PathBuf>,
}

impl GitCall {
    pub fn operands(&self) -> Vec<&str> {
        self.arguments
            .iter()
            .map(|word| &*word.text)
            .filter(|word| !word.starts_with('-'))
            .collect()
    }

    pub fn has(&self, flags: &[&str]) -> bool {
        self.arguments
            .iter()
            .any(|word| flags.contains(&&*word.text))
    }

    pub fn is_push(&self) -> bool {
        self.command == "push" || (self.command == "subtree" && self.has(&["push"]))
    }

    /// For `git config`: the key that it sets or unsets, in lower case.
    pub fn configured_key(&self) -> Option<String> {
        let operands = self.operands();
        let key = operands
            .iter()
            .position(|word| word.contains('.') && !word.contains('/') && !word.starts_with('.'))?;
        let only_reads = self.has(&["--get", "--get-all", "--get-regexp", "get"])
            || (key + 1 == operands.len() && !self.has(&["--unset", "--unset-all", "unset"]));
        (self.command == "config" && !only_reads).then(|| operands[key].to_lowercase())
    }

    /// Whether it leaves alone every ref that a push could send. A push itself moves only tracking refs.
    pub fn is_steady(&self) -> bool {
        match (&*self.command, &self.operands()[..]) {
            ("push" | "", _) | ("branch" | "tag" | "remote" | "reflog", []) => {
                !self.has(&["--unset-upstream"]) || self.command == "push"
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

impl Walker {
    pub(super) fn git(&mut self, mut call: Call, state: &mut State) -> Option<()> {
        let mut git = GitCall::default();
        let mut named_dir = call.env.get("GIT_DIR").cloned();
        let mut words = call.words.iter().skip(1);
        while let Some(word) = words.next() {
            let (option, attached) =
                word.text
                    .split_once('=')
                    .map_or((&*word.text, None), |(option, value)| {
                        (
                            option,
                            Some(Word {
                                text: value.into(),
                                ..*word
                            }),
                        )
                    });
            let mut value = || {
                attached
                    .clone()
                    .or_else(|| words.next().cloned())
                    .unwrap_or_default()
            };
            match option {
                "-C" => call.dir = enter(call.dir.as_deref(), &value()),
                "--git-dir" => named_dir = Some(value()),
                "--work-tree" | "--namespace" | "--attr-source" => drop(value()),
                "-c" | "--config-env" => {
                    let pair = value();
                    let (key, setting) = pair.text.split_once('=').unwrap_or((&pair.text, "true"));
                    git.settings.push((
                        key.to_lowercase(),
                        Word {
                            text: setting.into(),
                            is_known: pair.is_known && option == "-c",
                        },
                    ));
                }
                "-h" | "--help" | "--version" => break,
                _ if option.starts_with('-') => {}
                _ => {
                    git.command = word.text.clone();
                    git.arguments = words.cloned().collect();
                    break;
                }
            }
        }
        if let Some(named) = named_dir {
            git.git_dir = enter(call.dir.as_deref(), &named);
            call.dir = call.dir.filter(|_| git.git_dir.is_some());
        }

        self.spend(if PROGRAMS.is_gits_own(&git.command.to_lowercase()) {
            0
        } else {
            PROCESS
        })?;
        if let Some(alias) = self.alias(&git, &call) {
            let own_options = call.words[..call.words.len() - git.arguments.len() - 1].to_vec();
            return match alias.strip_prefix('!') {
                Some(script) => {
                    let top = call
                        .dir
                        .as_ref()
                        .and_then(|dir| git::ask_git(dir, &["rev-parse", "--show-toplevel"]))
                        .map(PathBuf::from);
                    let passed = git
                        .settings
                        .iter()
                        .map(|(key, value)| text::shell_word(&format!("{key}={}", value.text)))
                        .collect::<Vec<_>>();
                    call.env.extend((!passed.is_empty()).then(|| {
                        (
                            "GIT_CONFIG_PARAMETERS".into(),
                            Word::known(passed.join(" ")),
                        )
                    }));
                    let mut inner = State {
                        dir: top,
                        exported: call.env,
                        positional: Some(git.arguments),
                        ..State::default()
                    };
                    self.script(&format!("{script} \"$@\""), &mut inner)
                }
                None => {
                    let words = [
                        own_options,
                        shlex::split(&alias)?.into_iter().map(Word::known).collect(),
                        git.arguments,
                    ]
                    .concat();
                    // The options are read again, so `-C` starts from the same place.
                    let dir = if words.iter().any(|word| word.text == "-C") {
                        state.dir.clone()
                    } else {
                        call.dir.clone()
                    };
                    self.nested(|walker| walker.git(Call { words, dir, ..call }, state))
                }
            };
        }
        if let (Some(key), Some(value)) = (git.configured_key(), git.arguments.last()) {
            self.aliases.extend(
                key.strip_prefix("alias.")
                    .map(|name| (name.to_owned(), value.text.clone())),
            );
        }
        let inner = match (
            &*git.command,
            git.arguments
                .iter()
                .position(|word| matches!(&*word.text, "foreach" | "-x" | "--exec")),
        ) {
            ("submodule", Some(at)) => Some((
                joined(&git.arguments[at + 1..])
                    .text
                    .replace("--recursive ", ""),
                None,
            )),
            ("rebase", Some(at)) => git
                .arguments
                .get(at + 1)
                .map(|script| (script.text.clone(), call.dir.clone())),
            _ => None,
        };
        let exported = call.env.clone();
        self.calls.push(Call {
            git: Some(git),
            ..call
        });
        inner.map_or(Some(()), |(script, dir)| {
            self.script(
                &script,
                &mut State {
                    dir,
                    exported,
                    ..State::default()
                },
            )
        })
    }

    fn alias(&self, git: &GitCall, call: &Call) -> Option<String> {
        let name = Some(git.command.to_lowercase())
            .filter(|name| !name.is_empty() && !PROGRAMS.is_gits_own(name))?;
        let key = format!("alias.{name}");
        let passed = git
            .settings
            .iter()
            .rev()
            .find(|(passed, _)| *passed == key)
            .map(|(_, value)| value.text.clone());
        let stored = || {
            git::ask_git(
                git.git_dir.as_ref().or(call.dir.as_ref())?,
                &["config", "--get", &key],
            )
        };
        passed
            .or_else(|| self.aliases.get(&name).cloned())
            .or_else(stored)
    }
}
