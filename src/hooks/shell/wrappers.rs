//! Follows programs that run another program, such as `env`, `sudo` and `xargs`.
//!
//! There are too many wrappers to list, so any unknown program may be one. The first of its
//! arguments that names a known program is taken to start the wrapped command.

use super::call::Call;
use super::programs::PROGRAMS;
use super::state::{ShellState, resolve_dir};
use super::walker::{Unfollowable, Walk, Walker};
use super::word::Word;

/// These do nothing but run their command, so they are not recorded as calls of their own.
const PLAIN_WRAPPERS: [&str; 11] = [
    "env", "command", "builtin", "exec", "timeout", "time", "nice", "nohup", "sudo", "stdbuf",
    "xargs",
];

/// These can start a wrapped command, as can the programs in several of the lists of [`PROGRAMS`].
const FOLLOWED_PROGRAMS: [&str; 7] = ["git", "git-push", "steward", "env", "xargs", "eval", "cd"];

/// After one of these, a runner such as `npx` or `uvx` takes a package to install, and not a program.
const PACKAGE_OPTIONS: [&str; 6] = ["--from", "--package", "-p", "--spec", "--with", "-w"];

impl Walker {
    /// Records `call`, and follows the command among its arguments if there is one.
    pub fn follow_possible_wrapper(&mut self, mut call: Call, state: &mut ShellState) -> Walk {
        if call.program() == "env" {
            split_env_string(&mut call.words)?;
        }
        self.follow_script_argument(&call)?;

        let Some(start) = start_of_wrapped_command(&call) else {
            self.calls.push(call);
            return Ok(());
        };
        if !PLAIN_WRAPPERS.contains(&call.program()) {
            self.calls.push(call.clone());
        }

        // `command -v git` only looks the program up.
        if call.program() == "command" && call.words[1].text.eq_ignore_ascii_case("-v") {
            return Ok(());
        }
        self.nested(|walker| walker.dispatch(without_wrapper(call, start), state))
    }

    /// Follows a script that is passed as one argument, as in `flock FILE -c 'git push'`.
    fn follow_script_argument(&mut self, call: &Call) -> Walk {
        if !PROGRAMS.takes_script(call.program()) {
            return Ok(());
        }
        let mut arguments = call.arguments().iter();
        let Some(script) = arguments.find(|word| word.text.contains("git ")) else {
            return Ok(());
        };

        let mut inner = ShellState::new(call.dir.clone(), call.env.clone());
        if PROGRAMS.runs_elsewhere(call.program()) {
            inner.dir = None;
        }
        self.follow_script(&script.text, &mut inner)
    }
}

/// Replaces the `-S` of `env`, and what follows it, with the words that `env` splits that into.
fn split_env_string(words: &mut Vec<Word>) -> Walk {
    let Some(option) = words.iter().position(|word| word.text == "-S") else {
        return Ok(());
    };
    let line = Word::joined(&words[option + 1..]);
    let split = shlex::split(&line.text).ok_or(Unfollowable::Syntax)?;

    words.truncate(option);
    words.extend(split.into_iter().map(Word::known));
    Ok(())
}

/// Returns the index of the word of `call` that names the wrapped program.
fn start_of_wrapped_command(call: &Call) -> Option<usize> {
    // In `rm git`, the argument is a file. `find` changes files too, but it also runs commands.
    let program = call.program();
    let works_on_files = PROGRAMS.changes_files(program) || PROGRAMS.copies(program);
    if works_on_files && !PROGRAMS.runs_elsewhere(program) {
        return None;
    }

    // `jj git push` is no call of git, but `jj util exec -- git push` is.
    let words = &call.words;
    let mut first = 1;
    if PROGRAMS.publishes(program) {
        first += words.iter().position(|word| word.text == "--")?;
    }

    (first..words.len()).find(|&index| {
        if PROGRAMS.manages_hooks(words[index].program_name()) {
            return expects_program(&words[..index]);
        }
        if words[index].is_stewards_package() {
            return !PACKAGE_OPTIONS.contains(&words[index - 1].as_str());
        }
        is_known_program(&words[index]) && !is_option_value(&words[index - 1], &words[index])
    })
}

/// Returns whether the word after `wrapper` is run. It is after `npx -y`, but not after `npm i -D`.
fn expects_program(wrapper: &[Word]) -> bool {
    // Options, assignments and durations belong to the wrapper.
    let last_name = wrapper.iter().rfind(|word| {
        let is_duration = word.text.starts_with(|c: char| c.is_ascii_digit());
        !word.is_option() && !is_duration && word.assignment().is_none()
    });
    let name = last_name.map_or("", Word::program_name);
    PLAIN_WRAPPERS.contains(&name) || PROGRAMS.is_runner(name)
}

fn is_known_program(word: &Word) -> bool {
    let program = word.program_name();
    FOLLOWED_PROGRAMS.contains(&program)
        || PROGRAMS.is_any_shell(program)
        || PROGRAMS.publishes(program)
        || PROGRAMS.is_inert(program)
        || PROGRAMS.changes_files(program)
        || PROGRAMS.copies(program)
}

/// Returns whether `word` may belong to the option before it, as `test` in `sudo -u test git push`.
fn is_option_value(previous: &Word, word: &Word) -> bool {
    let is_short_option = previous.is_option() && previous.text.len() == 2 && previous.text != "--";
    is_short_option && PROGRAMS.is_inert(&word.text)
}

/// Returns the call that starts at the word `start`, with the wrapper's effects applied to it.
fn without_wrapper(mut call: Call, start: usize) -> Call {
    let wrapper: Vec<Word> = call.words.drain(..start).collect();
    call.env.extend(wrapper.iter().filter_map(Word::assignment));

    match wrapper[0].as_str() {
        "env" | "sudo" => {
            for target in chdir_targets(&wrapper) {
                call.dir = resolve_dir(call.dir.as_deref(), &target);
            }
        }
        program if PROGRAMS.runs_elsewhere(program) => call.dir = None,
        "xargs" => {
            // It puts its input in place of `{}`, or else after the last argument.
            for word in &mut call.words {
                if word.text.contains("{}") {
                    word.is_known = false;
                }
            }
            call.words.push(Word::unknown("{}"));
            call.input_files.clear();
        }
        _ => {}
    }
    call
}

/// Returns the folders that the options of `env` or `sudo` change to.
fn chdir_targets(wrapper: &[Word]) -> Vec<Word> {
    let mut targets = Vec::new();
    for (index, word) in wrapper.iter().enumerate() {
        if let Some(target) = word.text.strip_prefix("--chdir=") {
            targets.push(word.part(target));
        } else if matches!(word.as_str(), "-C" | "-D" | "--chdir")
            && let Some(target) = wrapper.get(index + 1)
        {
            targets.push(target.clone());
        }
    }
    targets
}
