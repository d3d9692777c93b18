//! What one simple command does: the shell's own builtins, and programs that run other programs.

use std::path::{Component, Path, PathBuf};

use super::walk::{State, Walker};
use super::words::joined;
use super::{Call, PROGRAMS, Word};

/// The name and the value of `NAME=value`.
pub(super) fn assignment(word: &Word) -> Option<(String, Word)> {
    let (name, value) = word.text.split_once('=').filter(|(name, _)| {
        !name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })?;
    Some((
        name.to_owned(),
        Word {
            text: value.to_owned(),
            is_known: word.is_known,
        },
    ))
}

/// Where changing from `dir` to `target` leads. The command may be about to make that folder.
pub(super) fn enter(dir: Option<&Path>, target: &Word) -> Option<PathBuf> {
    let path = Path::new(&target.text);
    let start = if path.is_absolute() {
        PathBuf::new()
    } else {
        dir?.to_owned()
    };
    let step = |mut here: PathBuf, name: Component<'_>| {
        if name == Component::ParentDir {
            here.pop();
        } else {
            here.push(name);
        }
        dunce::canonicalize(&here).unwrap_or(here)
    };
    target.is_known.then(|| path.components().fold(start, step))
}

fn program_of(word: &Word) -> &str {
    let name = word.text.rsplit('/').next().unwrap_or_default();
    name.strip_suffix(".exe").unwrap_or(name)
}

/// Whether a word among a wrapper's arguments starts the command that it runs.
fn is_recognised(word: &Word) -> bool {
    let program = program_of(word);
    matches!(
        program,
        "git" | "git-push" | "steward" | "env" | "xargs" | "eval" | "cd"
    ) || [
        PROGRAMS.is_shell(program),
        PROGRAMS.is_inert(program),
        PROGRAMS.changes_files(program),
        PROGRAMS.copies(program),
    ]
    .contains(&true)
}

impl Walker {
    pub(super) fn run(&mut self, mut call: Call, state: &mut State) -> Option<()> {
        if let Some(name) = call.words.first_mut() {
            name.text = program_of(name).to_owned();
        }
        let arguments = call.arguments().to_vec();
        let operands = || {
            arguments
                .iter()
                .filter(|word| !word.text.starts_with('-') || word.text == "-")
        };
        if let Some(function) = state.functions.get(call.program()).cloned() {
            let outer = state.positional.replace(arguments);
            state.exported.extend(call.env);
            // A function may wrap the program of its own name.
            state.functions.remove(&call.words[0].text);
            self.nested(|walker| walker.compound(&function, state))?;
            state.functions.insert(call.words[0].text.clone(), function);
            state.positional = outer;
            return Some(());
        }
        match call.program() {
            "cd" | "pushd" => {
                let target = operands()
                    .next()
                    .cloned()
                    .or_else(|| state.variable("HOME"));
                let next = target.and_then(|target| {
                    if target.text == "-" {
                        state.previous.clone()
                    } else {
                        enter(state.dir.as_deref(), &target)
                    }
                });
                state.previous = std::mem::replace(&mut state.dir, next);
                state
                    .pushed
                    .extend((call.program() == "pushd").then(|| state.previous.clone()));
            }
            "popd" => state.dir = state.pushed.pop().flatten(),
            "trap" => self.script(
                operands().next().map_or("", |script| &script.text),
                &mut State {
                    is_background: true,
                    ..state.clone()
                },
            )?,
            // It runs git's push itself.
            "gh" if arguments.iter().any(|word| word.text == "--push") => {
                self.git(
                    Call {
                        words: vec![
                            Word::known("git"),
                            Word::known("push"),
                            Word::known("origin"),
                            Word::unknown("HEAD"),
                        ],
                        ..call
                    },
                    state,
                )?;
            }
            "unset" => operands().for_each(|name| {
                state.exported.remove(&name.text);
                state.variables.insert(name.text.clone(), Word::known(""));
            }),
            "local" | "readonly" => state.variables.extend(operands().filter_map(assignment)),
            "export" | "declare" => {
                let exports: Vec<_> = operands()
                    .filter_map(|word| {
                        assignment(word)
                            .or_else(|| Some((word.text.clone(), state.variable(&word.text)?)))
                    })
                    .collect();
                state.variables.extend(exports.clone());
                state.exported.extend(exports);
                self.calls.push(Call {
                    words: vec![Word::known("export")],
                    env: state.exported.clone(),
                    ..call
                });
            }
            "eval" => self.script(&joined(&arguments).text, state)?,
            "git" | "hub" => self.git(call, state)?,
            "git-push" => self.git(
                Call {
                    words: [vec![Word::known("git"), Word::known("push")], arguments].concat(),
                    ..call
                },
                state,
            )?,
            program if PROGRAMS.is_shell(program) => self.shell(call)?,
            program if program == "steward" || PROGRAMS.is_inert(program) => self.calls.push(call),
            // `$GIT push`
            _ if call
                .words
                .first()
                .is_some_and(|name| !name.is_known && name.text.to_lowercase().contains("git")) =>
            {
                self.git(call, state)?
            }
            _ => self.unwrap(call, state)?,
        }
        Some(())
    }

    /// A script in a file is not read. It counts as a program that may do anything.
    fn shell(&mut self, call: Call) -> Option<()> {
        let arguments = call.arguments();
        let option = arguments.iter().position(|word| {
            word.text.starts_with('-') && !word.text.starts_with("--") && word.text.contains('c')
        });
        let after = option.map(|option| &arguments[option + 1..]).map(|rest| {
            &rest[rest
                .iter()
                .take_while(|word| word.text.starts_with('-'))
                .count()..]
        });
        let input = call.input.as_deref().filter(|_| {
            arguments.iter().all(|word| word.text.starts_with('-'))
                || arguments.iter().any(|word| word.text == "-s")
        });
        let (script, given) = match after {
            Some([script, rest @ ..]) => (&*script.text, rest.get(1..).unwrap_or_default()),
            _ => (input.unwrap_or_default(), &[][..]),
        };
        let mut inner = State {
            dir: call.dir.clone(),
            variables: call.env.clone(),
            exported: call.env.clone(),
            is_background: call.is_background,
            ..State::default()
        };
        inner.positional = Some(given.to_vec());
        let is_read_whole =
            matches!(after, Some([script, ..]) if script.is_known) || input.is_some();
        self.calls.push(if is_read_whole {
            Call {
                words: Vec::new(),
                input: None,
                ..call.clone()
            }
        } else {
            call.clone()
        });
        self.script(script, &mut inner)
    }

    /// Wrappers are too many to list, so any program may be one: the first argument that is a known program starts what it runs.
    fn unwrap(&mut self, mut call: Call, state: &mut State) -> Option<()> {
        let program = call.program().to_owned();
        let is_plain_wrapper = matches!(
            &*program,
            "env"
                | "command"
                | "builtin"
                | "exec"
                | "timeout"
                | "time"
                | "nice"
                | "nohup"
                | "sudo"
                | "stdbuf"
                | "xargs"
        );
        if let Some(split) = call
            .words
            .iter()
            .position(|word| program == "env" && word.text == "-S")
        {
            let line = call.words.drain(split..).skip(1).collect::<Vec<_>>();
            call.words.extend(
                shlex::split(&joined(&line).text)?
                    .into_iter()
                    .map(Word::known),
            );
        }
        let takes_only_files = (PROGRAMS.changes_files(&program) || PROGRAMS.copies(&program))
            && !PROGRAMS.runs_elsewhere(&program);
        // In `sudo -u test git push`, `test` is the option's value.
        let is_value = |pair: &[Word]| {
            pair[0].text.len() == 2
                && pair[0].text.starts_with('-')
                && pair[0].text != "--"
                && PROGRAMS.is_inert(&pair[1].text)
        };
        let start = call
            .words
            .windows(2)
            .position(|pair| is_recognised(&pair[1]) && !is_value(pair))
            .filter(|_| !takes_only_files)
            .map(|start| start + 1);
        if let Some(script) = call
            .arguments()
            .iter()
            .find(|word| PROGRAMS.takes_script(&program) && word.text.contains("git "))
        {
            let dir = call
                .dir
                .clone()
                .filter(|_| !PROGRAMS.runs_elsewhere(&program));
            self.script(
                &script.text,
                &mut State {
                    dir,
                    exported: call.env.clone(),
                    ..State::default()
                },
            )?;
        }
        if !is_plain_wrapper || start.is_none() {
            self.calls.push(call.clone());
        }
        let Some(start) = start
            .filter(|_| !(program == "command" && call.words[1].text.eq_ignore_ascii_case("-v")))
        else {
            return Some(());
        };
        let own: Vec<_> = call.words.drain(..start).collect();
        call.env.extend(own.iter().filter_map(assignment));
        for (index, word) in own
            .iter()
            .enumerate()
            .filter(|_| matches!(&*program, "env" | "sudo"))
        {
            let named = word.text.strip_prefix("--chdir=").map(|dir| Word {
                text: dir.to_owned(),
                ..*word
            });
            if let Some(dir) = named.or_else(|| {
                own.get(index + 1)
                    .filter(|_| matches!(&*word.text, "-C" | "-D" | "--chdir"))
                    .cloned()
            }) {
                call.dir = enter(call.dir.as_deref(), &dir);
            }
        }
        if PROGRAMS.runs_elsewhere(&program) {
            call.dir = None;
        } else if program == "xargs" {
            call.words
                .iter_mut()
                .for_each(|word| word.is_known &= !word.text.contains("{}"));
            call.words.push(Word::unknown("{}"));
        }
        self.nested(|walker| walker.run(call, state))
    }
}
