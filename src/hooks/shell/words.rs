//! Expanding a word as far as it can be known beforehand.

use brush_parser::word::{
    self, Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource,
};
use brush_parser::{ParserOptions, ast};

use super::walk::{PROCESS, State, WORD, Walker};
use crate::git;

#[derive(Clone, Default, PartialEq)]
pub struct Word {
    /// Where it is not known, as it was written.
    pub text: String,
    pub is_known: bool,
}

impl Word {
    pub fn known(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            is_known: true,
        }
    }

    pub fn unknown(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            is_known: false,
        }
    }
}

/// A word while it is being expanded. An unquoted expansion may split it into several, or leave none.
#[derive(Default)]
struct Fields {
    done: Vec<Word>,
    current: Option<Word>,
    /// The bytes that it has grown by, and that are not yet counted as work.
    growth: usize,
}

impl Fields {
    fn push(&mut self, word: &Word) {
        let current = self.current.get_or_insert_with(|| Word::known(""));
        self.growth += word.text.len() + WORD;
        current.text += &word.text;
        current.is_known &= word.is_known;
    }

    fn push_each(&mut self, words: impl IntoIterator<Item = Word>) {
        for (index, word) in words.into_iter().enumerate() {
            self.done.extend(self.current.take_if(|_| index > 0));
            self.push(&word);
        }
    }

    fn push_expansion(&mut self, value: &Word, is_quoted: bool) {
        if is_quoted || !value.is_known {
            self.push(value)
        } else {
            self.push_each(value.text.split_whitespace().map(Word::known))
        }
    }
}

impl Walker {
    pub(super) fn fields(&mut self, word: &ast::Word, state: &State) -> Option<Vec<Word>> {
        self.expand(
            &word.value,
            word::parse(&word.value, &ParserOptions::default()).ok()?,
            false,
            state,
        )
    }

    /// For an assignment or a redirection, which is never split.
    pub(super) fn one_word(&mut self, word: &ast::Word, state: &State) -> Option<Word> {
        let fields = self.expand(
            &word.value,
            word::parse(&word.value, &ParserOptions::default()).ok()?,
            true,
            state,
        )?;
        Some(joined(&fields))
    }

    pub(super) fn heredoc(&mut self, body: &str, state: &State) -> Option<Word> {
        Some(joined(&self.expand(
            body,
            word::parse_heredoc(body, &ParserOptions::default()).ok()?,
            true,
            state,
        )?))
    }

    fn expand(
        &mut self,
        source: &str,
        pieces: Vec<WordPieceWithSource>,
        is_quoted: bool,
        state: &State,
    ) -> Option<Vec<Word>> {
        let mut fields = Fields::default();
        self.pieces(source, pieces, is_quoted, state, &mut fields)?;
        Some(fields.done.into_iter().chain(fields.current).collect())
    }

    fn pieces(
        &mut self,
        source: &str,
        pieces: Vec<WordPieceWithSource>,
        is_quoted: bool,
        state: &State,
        fields: &mut Fields,
    ) -> Option<()> {
        for WordPieceWithSource {
            piece,
            start_index,
            end_index,
        } in pieces
        {
            let unknown = Word::unknown(source.get(start_index..end_index).unwrap_or(source));
            match piece {
                // Braces make several words of one.
                WordPiece::Text(text) => fields.push(&Word {
                    is_known: is_quoted || !(text.contains('{') && text.contains(',')),
                    text,
                }),
                WordPiece::SingleQuotedText(text) => fields.push(&Word::known(text)),
                WordPiece::AnsiCQuotedText(text) => fields.push(&Word {
                    is_known: !text.contains('\\'),
                    text,
                }),
                WordPiece::EscapeSequence(escape) => {
                    fields.push(&Word::known(escape[1..].trim_start_matches('\n')))
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    if !matches!(&*unknown.text, "\"$@\"" | "\"${@}\"") {
                        fields.push(&Word::known(""));
                    }
                    self.pieces(source, inner, true, state, fields)?;
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => {
                    fields.push(&state.variable("HOME").unwrap_or(unknown))
                }
                WordPiece::ParameterExpansion(ParameterExpr::Parameter {
                    parameter,
                    indirect: false,
                }) => match (parameter, &state.positional) {
                    (Parameter::Named(name), _) => {
                        fields.push_expansion(&state.variable(&name).unwrap_or(unknown), is_quoted)
                    }
                    (Parameter::Positional(place @ 1..), Some(given)) => {
                        fields.push_expansion(
                            &given
                                .get(place as usize - 1)
                                .cloned()
                                .unwrap_or(Word::known("")),
                            is_quoted,
                        );
                    }
                    (
                        Parameter::Special(SpecialParameter::AllPositionalParameters { .. }),
                        Some(given),
                    ) => fields.push_each(given.clone()),
                    _ => fields.push(&unknown),
                },
                WordPiece::CommandSubstitution(script)
                | WordPiece::BackquotedCommandSubstitution(script) => {
                    let first = self.calls.len();
                    self.script(&script, &mut state.clone())?;
                    self.spend(if self.asks_git && script.contains("git") {
                        PROCESS
                    } else {
                        0
                    })?;
                    fields.push_expansion(&self.output_from(first).unwrap_or(unknown), is_quoted);
                }
                // A default value or a sum can hold a substitution of its own.
                _ => {
                    if let Some(start) = unknown
                        .text
                        .get(2..)
                        .and_then(|inner| inner.find("$(").or(inner.find('`')))
                    {
                        self.heredoc(&unknown.text[start + 2..], state)?;
                    }
                    fields.push(&unknown);
                }
            }
            self.spend(std::mem::take(&mut fields.growth))?;
        }
        Some(())
    }

    /// What the calls from `first` on would print, if they are one call that only echoes, or asks git where things are.
    pub(super) fn output_from(&self, first: usize) -> Option<Word> {
        let [call] = &self.calls[first..] else {
            return None;
        };
        let arguments: Vec<_> = call
            .arguments()
            .iter()
            .map(|word| word.is_known.then_some(&*word.text))
            .collect::<Option<_>>()?;
        let printed = match (call.program(), &arguments[..]) {
            ("pwd", []) => call.dir.as_ref()?.to_str()?.to_owned(),
            ("echo", words)
                if words
                    .first()
                    .is_none_or(|word| !matches!(*word, "-n" | "-e")) =>
            {
                words.join(" ")
            }
            (
                "git",
                ["rev-parse", ..]
                | ["branch", "--show-current"]
                | ["symbolic-ref", "--short", "HEAD"]
                | ["symbolic-ref", "HEAD"],
            ) if self.asks_git => git::ask_git(call.dir.as_ref()?, &arguments)?,
            _ => return None,
        };
        Some(Word::known(printed))
    }
}

pub(super) fn joined(words: &[Word]) -> Word {
    Word {
        text: words
            .iter()
            .map(|word| &*word.text)
            .collect::<Vec<_>>()
            .join(" "),
        is_known: words.iter().all(|word| word.is_known),
    }
}
