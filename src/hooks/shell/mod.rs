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
/// The parser recurses on each, and a quoted bracket can hide how deep they go.
const MOST_OPENINGS: usize = 5000;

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
            (_, "steward") => self
                .arguments()
                .first()
                .is_some_and(|word| matches!(&*word.text, "check" | "explain" | "doctor")),
            (_, program) => matches!(program, "" | "export") || PROGRAMS.is_inert(program),
        };
        !is_steady || self.writes.iter().any(|file| file.text.contains(".git/"))
    }
}

/// The calls of `command`, in order. None if it cannot be parsed.
pub fn calls(command: &str, dir: &Path) -> Option<Vec<Call>> {
    // The parser trips over a commit message in `$(cat <<'EOF' …)`, and such a message is only text.
    walk::calls(
        &without_heredocs(command, |line| line.contains("$(cat")),
        dir,
    )
    .or_else(|| walk::calls(&without_heredocs(command, |_| true), dir))
}

/// Each step is 1 for going in, and -1 for coming out.
fn is_shallow(mut steps: impl Iterator<Item = isize>) -> bool {
    let step = |depth: usize, step| {
        Some(depth.saturating_add_signed(step)).filter(|depth| *depth <= DEEPEST)
    };
    steps.try_fold(0, step).is_some()
}

fn is_within_limits(text: &str) -> bool {
    if text.len() > LONGEST {
        return false;
    }
    let joined = text.replace("\\\n", "");
    let words: Vec<_> = joined
        .split(|c: char| c.is_whitespace() || ";&|()".contains(c))
        .filter(|word| !word.is_empty())
        .collect();
    let keywords = [
        "if", "while", "until", "for", "case", "coproc", "function", "!",
    ];
    let openings = text.matches(['(', '{', '[']).count()
        + words.iter().filter(|word| keywords.contains(word)).count();
    let brackets = text
        .bytes()
        .map(|byte| isize::from(b"({".contains(&byte)) - isize::from(b")}".contains(&byte)));
    // The parser's time doubles with each `case` inside another.
    let cases = words.windows(3).map(|three| {
        isize::from(three[0] == "case" && three[2] == "in") - isize::from(three[0] == "esac")
    });
    openings <= MOST_OPENINGS && is_shallow(brackets) && is_shallow(cases)
}

/// Empties the quoted here-documents whose opening line `is_data` accepts. One that feeds a shell is a script, and stays.
fn without_heredocs(command: &str, is_data: impl Fn(&str) -> bool) -> String {
    let mut kept = String::with_capacity(command.len());
    // The search for an end that is not there reads all the rest.
    let (mut lines, mut unclosed) = (command.split_inclusive('\n'), 0);
    while let Some(line) = lines.next() {
        kept += line;
        let delimiter = line.split_once("<<").and_then(|(_, rest)| {
            rest.trim_start_matches(['-', ' '])
                .strip_prefix(['\'', '"'])?
                .split(['\'', '"'])
                .next()
        });
        let feeds_shell = || {
            line.split(|c: char| !c.is_alphanumeric() && c != '.')
                .any(|word| word == "eval" || PROGRAMS.is_shell(word))
        };
        if let Some(delimiter) = delimiter.filter(|_| {
            unclosed < DEEPEST && !line.contains("<<<") && is_data(line) && !feeds_shell()
        }) {
            let mut rest = lines.clone();
            if let Some(closing) = rest.find(|line| line.trim() == delimiter) {
                kept += closing;
                lines = rest;
            } else {
                unclosed += 1;
            }
        }
    }
    kept
}

/// `command` without quoting, for searches that need no parse.
pub fn unquoted(command: &str) -> String {
    command
        .replace("\\\n", "")
        .replace(['\'', '"', '\\'], "")
        .to_ascii_lowercase()
}

/// The same, less the here-documents that are only text.
pub fn searchable(command: &str) -> String {
    unquoted(&without_heredocs(command, |_| true))
}

/// Whether a command that cannot be parsed has `git`, and later on that line `push`.
pub fn may_push(command: &str) -> bool {
    searchable(command).lines().any(|line| {
        let mut words = line.split(|c: char| !c.is_alphanumeric());
        words.any(|word| word == "git") && words.any(|word| word == "push")
    })
}
