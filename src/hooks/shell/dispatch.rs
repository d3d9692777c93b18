//! Decides what an expanded command runs: a function, a builtin, a shell, git or another program.

use std::rc::Rc;

use brush_parser::ast::CompoundCommand;

use super::call::Call;
use super::programs::PROGRAMS;
use super::state::ShellState;
use super::walker::{Walk, Walker};
use super::word::Word;

impl Walker {
    /// Follows `call` according to the program that it names.
    pub fn dispatch(&mut self, mut call: Call, state: &mut ShellState) -> Walk {
        if let Some(name) = call.words.first_mut() {
            name.text = name_of_program(name).to_owned();
        }
        if let Some(body) = state.functions.get(call.program()).cloned() {
            return self.follow_function(body, call, state);
        }

        match call.program() {
            "cd" => state.change_dir(operands(&call).next()),
            "pushd" => {
                state.dir_stack.push(state.dir.clone());
                state.change_dir(operands(&call).next());
            }
            "popd" => state.dir = state.dir_stack.pop().flatten(),
            "unset" => unset(&call, state),
            "local" | "readonly" => {
                let assignments = operands(&call).filter_map(Word::assignment);
                state.variables.extend(assignments);
            }
            "read" | "mapfile" | "readarray" => {
                for name in call.variables_read() {
                    let value = Word::unknown(format!("${{{name}}}"));
                    state.variables.insert(name.to_owned(), value);
                }
                self.calls.push(call);
            }
            "export" | "declare" => self.export(call, state),
            "eval" => self.follow_script(&Word::joined(call.arguments()).text, state)?,
            "trap" => {
                // The handler runs at some later time, as a background job does.
                let handler = operands(&call).next().map_or("", Word::as_str);
                self.follow_script(handler, &mut state.in_background())?;
            }
            _ => self.follow_program(call, state)?,
        }
        Ok(())
    }

    fn follow_program(&mut self, mut call: Call, state: &mut ShellState) -> Walk {
        // Windows and macOS find a program in any letter case.
        if let Some(name) = call.words.first_mut() {
            name.text.make_ascii_lowercase();
            if name.is_stewards_package() {
                *name = Word::known("steward");
            }
        }

        match call.program() {
            "git" | "hub" => self.follow_git(call, state),
            "git-push" => {
                let arguments = call.arguments().to_vec();
                self.follow_git(as_git_push(call, arguments), state)
            }
            // `gh repo create --push` runs git's push itself, and also sends its own arguments.
            "gh" if call.has_argument("--push") => {
                let arguments = vec![Word::known("origin"), Word::unknown("HEAD")];
                self.follow_git(as_git_push(call.clone(), arguments), state)?;
                self.calls.push(call);
                Ok(())
            }
            "pwsh" | "powershell" => self.follow_powershell_program(&call),
            "cmd" => self.follow_cmd(&call),
            program if PROGRAMS.is_shell(program) => self.follow_shell(&call),
            program if program == "steward" || PROGRAMS.is_inert(program) => {
                self.calls.push(call);
                Ok(())
            }
            _ if may_be_git(&call) => self.follow_git(call, state),
            _ => self.follow_possible_wrapper(call, state),
        }
    }

    fn follow_function(
        &mut self,
        body: Rc<CompoundCommand>,
        call: Call,
        state: &mut ShellState,
    ) -> Walk {
        let name = call.program().to_owned();
        let outer_arguments = state.positional.replace(call.arguments().to_vec());
        state.exported.extend(call.env);

        // A function may wrap the program of its own name, so it is hidden while it runs.
        state.functions.remove(&name);
        self.nested(|walker| walker.follow_compound(&body, state))?;
        state.functions.insert(name, body);

        state.positional = outer_arguments;
        Ok(())
    }

    /// Exports variables. This is recorded as a call, because one of them may turn a hook off.
    fn export(&mut self, call: Call, state: &mut ShellState) {
        let mut exports = Vec::new();
        for word in operands(&call) {
            if let Some(assignment) = word.assignment() {
                exports.push(assignment);
            } else if let Some(value) = state.variable(&word.text) {
                exports.push((word.text.clone(), value));
            }
        }
        state.variables.extend(exports.clone());
        state.exported.extend(exports);

        self.calls.push(Call {
            words: vec![Word::known("export")],
            env: state.exported.clone(),
            ..call
        });
    }

    /// Follows the script that a shell is given with `-c` or on standard input.
    fn follow_shell(&mut self, call: &Call) -> Walk {
        let input = script_on_stdin(call);
        let command = command_string(call.arguments());
        let (script, arguments) = match command {
            // The first word after the script is `$0`.
            Some((script, rest)) => (script.as_str(), rest.get(1..).unwrap_or_default()),
            None => (input.unwrap_or_default(), &[][..]),
        };

        let is_followed = input.is_some() || command.is_some_and(|(script, _)| script.is_known);
        self.record_shell(call, is_followed);

        let mut inner = ShellState {
            positional: Some(arguments.to_vec()),
            ..ShellState::started_by(call)
        };
        self.follow_script(script, &mut inner)
    }

    /// Records the call of a shell, whose whole script `is_followed` or not.
    ///
    /// A script in a file is not read, so that shell counts as a program that may do anything. If
    /// the whole script is followed, only the shell's redirections are left to record.
    pub fn record_shell(&mut self, call: &Call, is_followed: bool) {
        let mut recorded = call.clone();
        if is_followed {
            recorded.words.clear();
            recorded.input = None;
        }
        self.calls.push(recorded);
    }
}

/// Returns the program that `word` names. A script such as `test.cmd` is not taken for `test`.
fn name_of_program(word: &Word) -> &str {
    let name = word.program_name();
    let is_script = word.text.to_ascii_lowercase().ends_with(".cmd");
    if is_script && PROGRAMS.is_inert(name) {
        return &word.text;
    }
    name
}

/// Returns the arguments of a builtin that are not options. A lone `-` is an operand of `cd`.
fn operands(call: &Call) -> impl Iterator<Item = &Word> {
    let arguments = call.arguments().iter();
    arguments.filter(|word| !word.is_option() || word.text == "-")
}

fn unset(call: &Call, state: &mut ShellState) {
    for name in operands(call) {
        state.exported.remove(&name.text);
        // An empty value hides the one in steward's own environment.
        state.variables.insert(name.text.clone(), Word::known(""));
    }
}

fn as_git_push(mut call: Call, arguments: Vec<Word>) -> Call {
    call.words = vec![Word::known("git"), Word::known("push")];
    call.words.extend(arguments);
    call
}

/// Returns whether the program is not known but is named after git, as in `$GIT push`.
fn may_be_git(call: &Call) -> bool {
    let name = call.words.first();
    name.is_some_and(|name| !name.is_known && name.text.to_lowercase().contains("git"))
}

/// Returns the script after a shell's `-c`, which may be bundled as in `-lc`, and the later words.
fn command_string(arguments: &[Word]) -> Option<(&Word, &[Word])> {
    let has_c =
        |word: &Word| word.is_option() && !word.text.starts_with("--") && word.text.contains('c');

    let after_option = &arguments[arguments.iter().position(has_c)? + 1..];
    let script = after_option.iter().position(|word| !word.is_option())?;
    after_option[script..].split_first()
}

/// Returns the input of a shell, if the shell would run it.
fn script_on_stdin(shell: &Call) -> Option<&str> {
    let names_file = !shell.arguments().iter().all(Word::is_option);
    if names_file && !shell.has_argument("-s") {
        return None;
    }
    shell.input.as_deref()
}
