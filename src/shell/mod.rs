//! Reading a shell command as the programs that it would run, without running it.

mod files;
mod git;
mod programs;
mod walk;
mod words;
mod wrappers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use git::GitCall;
pub use programs::PROGRAMS;
pub use words::Word;

/// Past these, parsing could take seconds, and the command is searched as text instead.
const LONGEST: usize = 256 << 10;
const DEEPEST: usize = 16;

/// One program, with its wrappers taken off.
#[derive(Clone, Default)]
pub struct Call {
    /// The program's name, without its folder, then its arguments. Empty for a bare redirection.
    pub words: Vec<Word>,
    /// The variables that the command sets for it.
    pub env: BTreeMap<String, Word>,
    /// None where the folder cannot be told.
    pub dir: Option<PathBuf>,
    /// The files that it redirects output to.
    pub writes: Vec<Word>,
    /// The text that it is fed, where the command spells that out.
    pub input: Option<String>,
    pub is_background: bool,
    pub git: Option<GitCall>,
}

impl Call {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| &word.text)
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn commits(&self) -> bool {
        self.git.as_ref().is_some_and(|git| git.command == "commit")
    }

    pub fn may_move_refs(&self) -> bool {
        let is_steady = match (&self.git, self.program()) {
            (Some(git), _) => git.is_steady(),
            (_, "steward") => {
                self.arguments().first().is_some_and(|word| matches!(&*word.text, "check" | "explain" | "doctor"))
            }
            (_, program) => matches!(program, "" | "export") || PROGRAMS.is_inert(program),
        };
        !is_steady || self.writes.iter().any(|file| file.text.contains(".git/"))
    }
}

/// The calls of `command`, in order. None if it cannot be parsed.
pub fn calls(command: &str, dir: &Path) -> Option<Vec<Call>> {
    // The parser trips over a commit message in `$(cat <<'EOF' …)`, and such a message is only text.
    walk::calls(&without_heredocs(command, |line| line.contains("$(cat")), dir)
        .or_else(|| walk::calls(&without_heredocs(command, |_| true), dir))
}

fn is_within_limits(text: &str) -> bool {
    let mut depth = 0_usize;
    text.len() <= LONGEST
        && text.bytes().all(|byte| {
            depth = (depth + usize::from(matches!(byte, b'(' | b'{')))
                .saturating_sub(usize::from(matches!(byte, b')' | b'}')));
            depth <= DEEPEST
        })
}

/// Empties the quoted here-documents whose opening line `is_data` accepts. One that feeds a shell is a script, and stays.
fn without_heredocs(command: &str, is_data: impl Fn(&str) -> bool) -> String {
    let mut kept = String::with_capacity(command.len());
    let mut lines = command.split_inclusive('\n');
    while let Some(line) = lines.next() {
        kept += line;
        let delimiter = line.split_once("<<").and_then(|(_, rest)| {
            rest.trim_start_matches(['-', ' ']).strip_prefix(['\'', '"'])?.split(['\'', '"']).next()
        });
        let feeds_shell = || {
            line.split(|c: char| !c.is_alphanumeric() && c != '.').any(|word| word == "eval" || PROGRAMS.is_shell(word))
        };
        if let Some(delimiter) = delimiter.filter(|_| !line.contains("<<<") && is_data(line) && !feeds_shell()) {
            let mut rest = lines.clone();
            if let Some(closing) = rest.find(|line| line.trim() == delimiter) {
                kept += closing;
                lines = rest;
            }
        }
    }
    kept
}

/// `command` without quoting, for searches that need no parse.
pub fn unquoted(command: &str) -> String {
    command.replace("\\\n", "").replace(['\'', '"', '\\'], "").to_ascii_lowercase()
}

/// Whether a command that cannot be parsed has `git`, and later on that line `push`.
pub fn may_push(command: &str) -> bool {
    unquoted(&without_heredocs(command, |_| true)).lines().any(|line| {
        let mut words = line.split(|c: char| !c.is_alphanumeric());
        words.any(|word| word == "git") && words.any(|word| word == "push")
    })
}
