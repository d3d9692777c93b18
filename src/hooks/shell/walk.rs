//! Following a script's structure, with its folder and variables. `None` means that it cannot be followed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::ast::{
    self, AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList,
    IoFileRedirectKind, IoFileRedirectTarget, IoRedirect,
};
use brush_parser::{Parser, ParserOptions};

use super::{Call, DEEPEST, Word, is_within_limits, unquoted};

/// Loops and functions multiply the commands that are followed.
const MOST_COMMANDS: usize = 5000;
/// In bytes, for all that is expanded and copied. Each `a=$a$a` doubles it.
const MOST_WORK: usize = 64 << 20;
/// What a word takes beyond its text.
pub(super) const WORD: usize = 128;
/// What starting git counts for.
pub(super) const PROCESS: usize = MOST_WORK / 256;

#[derive(Clone, Default)]
pub(super) struct State {
    pub dir: Option<PathBuf>,
    /// Where `cd -` and `popd` lead.
    pub previous: Option<PathBuf>,
    pub pushed: Vec<Option<PathBuf>>,
    pub variables: BTreeMap<String, Word>,
    pub exported: BTreeMap<String, Word>,
    /// `$1` and on, inside a function or `sh -c`.
    pub positional: Option<Vec<Word>>,
    pub functions: BTreeMap<String, Rc<CompoundCommand>>,
    pub is_background: bool,
}

impl State {
    pub fn variable(&self, name: &str) -> Option<Word> {
        let inherited = || {
            if name == "PWD" {
                self.dir.as_ref()?.to_str().map(Word::known)
            } else {
                std::env::var(name).ok().map(Word::known)
            }
        };
        self.variables.get(name).cloned().or_else(inherited)
    }

    /// About what a copy takes.
    fn size(&self) -> usize {
        let named = self
            .variables
            .iter()
            .chain(&self.exported)
            .map(|(name, value)| name.len() + value.text.len());
        let folders = [&self.dir, &self.previous]
            .into_iter()
            .chain(&self.pushed)
            .flatten();
        let others = self
            .positional
            .iter()
            .flatten()
            .map(|word| &word.text)
            .chain(self.functions.keys());
        named
            .chain(folders.map(|dir| dir.as_os_str().len()))
            .chain(others.map(String::len))
            .map(|size| size + WORD)
            .sum()
    }

    /// Takes in what a branch did that may or may not have run.
    fn perhaps(&mut self, branch: Self) {
        self.dir = branch.dir.filter(|dir| Some(dir) == self.dir.as_ref());
        self.previous = branch
            .previous
            .filter(|dir| Some(dir) == self.previous.as_ref());
        if branch.pushed != self.pushed {
            self.pushed.clear();
        }
        for (name, value) in branch.variables {
            if self.variables.get(&name) != Some(&value) {
                self.variables.insert(name, Word::unknown(value.text));
            }
        }
        self.exported.extend(branch.exported);
        self.functions.extend(branch.functions);
    }
}

#[derive(Default)]
pub(super) struct Walker {
    pub calls: Vec<Call>,
    /// Asking git for a substitution's value costs a process, so it is kept for commands that may need judging.
    pub asks_git: bool,
    /// Aliases that the command itself defines.
    pub aliases: BTreeMap<String, String>,
    depth: usize,
    followed: usize,
    work: usize,
}

pub(super) fn calls(text: &str, dir: &Path) -> Option<Vec<Call>> {
    let plain = unquoted(text);
    let mut walker = Walker {
        asks_git: plain.contains("push") || plain.contains("hook"),
        ..Walker::default()
    };
    walker.script(
        text,
        &mut State {
            dir: Some(dir.to_owned()),
            ..State::default()
        },
    )?;
    Some(walker.calls)
}

impl Walker {
    pub(super) fn spend(&mut self, bytes: usize) -> Option<()> {
        self.work += bytes;
        (self.work <= MOST_WORK).then_some(())
    }

    pub(super) fn nested(&mut self, follow: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.depth += 1;
        (self.depth <= DEEPEST).then(|| follow(self))??;
        self.depth -= 1;
        Some(())
    }

    pub(super) fn script(&mut self, text: &str, state: &mut State) -> Option<()> {
        self.spend(text.len())?;
        let program = is_within_limits(text).then(|| {
            Parser::new(text.as_bytes(), &ParserOptions::default())
                .parse_program()
                .ok()
        })??;
        self.nested(|walker| {
            program
                .complete_commands
                .iter()
                .try_for_each(|list| walker.list(list, state))
        })
    }

    fn list(&mut self, list: &CompoundList, state: &mut State) -> Option<()> {
        for ast::CompoundListItem(chain, separator) in &list.0 {
            match separator {
                ast::SeparatorOperator::Async => self.chain(
                    chain,
                    &mut State {
                        is_background: true,
                        ..state.clone()
                    },
                )?,
                ast::SeparatorOperator::Sequence => self.chain(chain, state)?,
            }
        }
        Some(())
    }

    fn chain(&mut self, chain: &ast::AndOrList, state: &mut State) -> Option<()> {
        self.pipeline(&chain.first, state)?;
        let mut so_far = state.clone();
        for link in &chain.additional {
            match link {
                AndOr::And(pipeline) => self.pipeline(pipeline, &mut so_far)?,
                AndOr::Or(pipeline) => self.maybe(&mut so_far, |walker, state| {
                    walker.pipeline(pipeline, state)
                })?,
            }
        }
        state.perhaps(so_far);
        Some(())
    }

    fn maybe(
        &mut self,
        state: &mut State,
        follow: impl FnOnce(&mut Self, &mut State) -> Option<()>,
    ) -> Option<()> {
        let mut branch = state.clone();
        follow(self, &mut branch)?;
        state.perhaps(branch);
        Some(())
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, state: &mut State) -> Option<()> {
        if let [only] = &pipeline.seq[..] {
            return self.command(only, None, state).map(drop);
        }
        pipeline
            .seq
            .iter()
            .try_fold(None, |input, command| {
                self.command(command, input, &mut state.clone())
            })
            .map(drop)
    }

    /// Returns the text that the command passes on, in case a shell reads it.
    fn command(
        &mut self,
        command: &Command,
        input: Option<String>,
        state: &mut State,
    ) -> Option<Option<String>> {
        self.followed += 1;
        (self.followed <= MOST_COMMANDS).then_some(())?;
        self.spend(state.size() + input.as_ref().map_or(0, String::len))?;
        let redirects = match command {
            Command::Simple(simple) => return self.simple(simple, input, state),
            Command::Compound(compound, redirects) => {
                self.compound(compound, state).map(|()| redirects)?
            }
            Command::ExtendedTest(test, redirects) => self
                .heredoc(&test.expr.to_string(), state)
                .map(|_| redirects)?,
            Command::Function(function) => {
                state.functions.insert(
                    function.fname.value.clone(),
                    Rc::new(function.body.0.clone()),
                );
                &None
            }
        };
        let mut call = Call {
            dir: state.dir.clone(),
            ..Call::default()
        };
        redirects
            .iter()
            .flat_map(|list| &list.0)
            .try_for_each(|redirect| self.redirect(redirect, &mut call, &mut None, state))?;
        self.calls.extend((!call.writes.is_empty()).then_some(call));
        Some(None)
    }

    pub(super) fn compound(&mut self, compound: &CompoundCommand, state: &mut State) -> Option<()> {
        let maybe = |walker: &mut Self, state: &mut State, list| {
            walker.maybe(state, |walker, state| walker.list(list, state))
        };
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list, state),
            CompoundCommand::Subshell(subshell) => self.list(&subshell.list, &mut state.clone()),
            CompoundCommand::Coprocess(process) => self
                .command(
                    &process.body,
                    None,
                    &mut State {
                        is_background: true,
                        ..state.clone()
                    },
                )
                .map(drop),
            // The parser reads `( ( git push ) )` as arithmetic.
            CompoundCommand::Arithmetic(sum) if sum.expr.value.contains("git") => {
                self.script(&sum.expr.value, &mut state.clone())
            }
            CompoundCommand::Arithmetic(_) => Some(()),
            CompoundCommand::ForClause(each) => {
                let values = each
                    .values
                    .iter()
                    .flatten()
                    .map(|word| self.fields(word, state))
                    .collect::<Option<Vec<_>>>()?
                    .concat();
                let values = if each.values.is_some() {
                    values
                } else {
                    state
                        .positional
                        .clone()
                        .unwrap_or_else(|| vec![Word::unknown("$1")])
                };
                values.into_iter().try_for_each(|value| {
                    state.variables.insert(
                        each.variable_name.clone(),
                        Word {
                            is_known: value.is_known && !value.text.contains(['*', '?']),
                            ..value
                        },
                    );
                    self.list(&each.body.list, state)
                })
            }
            // Twice, since the end of a loop comes before its start.
            CompoundCommand::ArithmeticForClause(each) => {
                (0..2).try_for_each(|_| maybe(self, state, &each.body.list))
            }
            CompoundCommand::WhileClause(repeat) | CompoundCommand::UntilClause(repeat) => (0..2)
                .try_for_each(|_| {
                    self.list(&repeat.0, state)
                        .and_then(|()| maybe(self, state, &repeat.1.list))
                }),
            CompoundCommand::IfClause(choice) => {
                self.list(&choice.condition, state)?;
                let others = choice
                    .elses
                    .iter()
                    .flatten()
                    .flat_map(|other| other.condition.iter().chain([&other.body]));
                [&choice.then]
                    .into_iter()
                    .chain(others)
                    .try_for_each(|list| maybe(self, state, list))
            }
            CompoundCommand::CaseClause(choice) => {
                self.one_word(&choice.value, state)?;
                choice
                    .cases
                    .iter()
                    .flat_map(|case| &case.cmd)
                    .try_for_each(|list| maybe(self, state, list))
            }
        }
    }

    fn simple(
        &mut self,
        simple: &ast::SimpleCommand,
        mut input: Option<String>,
        state: &mut State,
    ) -> Option<Option<String>> {
        let mut call = Call {
            dir: state.dir.clone(),
            env: state.exported.clone(),
            is_background: state.is_background,
            ..Call::default()
        };
        let mut assigned = BTreeMap::new();
        let name = simple.word_or_name.clone().map(Item::Word);
        let (prefix, suffix) = (
            simple.prefix.iter().flat_map(|items| &items.0),
            simple.suffix.iter().flat_map(|items| &items.0),
        );
        for item in prefix.chain(&name).chain(suffix) {
            match item {
                Item::Word(word) => call.words.extend(self.fields(word, state)?),
                Item::AssignmentWord(_, word) if !call.words.is_empty() => {
                    call.words.push(self.one_word(word, state)?)
                }
                Item::AssignmentWord(_, word) => {
                    assigned.extend(super::wrappers::assignment(&self.one_word(word, state)?))
                }
                Item::IoRedirect(redirect) => {
                    self.redirect(redirect, &mut call, &mut input, state)?
                }
                Item::ProcessSubstitution(_, subshell) => {
                    self.list(&subshell.list, &mut state.clone())?
                }
            }
        }
        if call.words.is_empty() {
            // `set -a` exports without a word, and this variable has no other use.
            state.exported.extend(
                assigned
                    .clone()
                    .into_iter()
                    .filter(|(name, _)| call.env.contains_key(name) || name == "STEWARD_SKIP"),
            );
            state.variables.extend(assigned);
        } else {
            call.env.extend(assigned);
        }
        let passed_on = match call.program() {
            "echo" | "printf" => Some(
                super::words::joined(call.arguments())
                    .text
                    .trim_start_matches("%s\\n")
                    .replace("\\n", "\n"),
            ),
            _ => input.clone(),
        };
        self.run(Call { input, ..call }, state)?;
        Some(passed_on)
    }

    fn redirect(
        &mut self,
        redirect: &IoRedirect,
        call: &mut Call,
        input: &mut Option<String>,
        state: &State,
    ) -> Option<()> {
        match redirect {
            IoRedirect::File(_, IoFileRedirectKind::Read, IoFileRedirectTarget::Filename(file)) => {
                drop(self.one_word(file, state)?)
            }
            IoRedirect::File(_, _, IoFileRedirectTarget::Filename(file))
            | IoRedirect::OutputAndError(file, _) => call.writes.push(self.one_word(file, state)?),
            IoRedirect::File(_, _, IoFileRedirectTarget::ProcessSubstitution(_, subshell)) => {
                self.list(&subshell.list, &mut state.clone())?
            }
            IoRedirect::File(..) => {}
            IoRedirect::HereString(_, word) => *input = Some(self.one_word(word, state)?.text),
            IoRedirect::HereDocument(_, here) if here.requires_expansion => {
                *input = Some(self.heredoc(&here.doc.value, state)?.text)
            }
            IoRedirect::HereDocument(_, here) => {
                self.spend(here.doc.value.len())?;
                *input = Some(here.doc.value.clone())
            }
        }
        Some(())
    }
}
