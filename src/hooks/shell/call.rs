//! Defines one run of a program within a shell command.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::git_call::GitCall;
use super::programs::PROGRAMS;
use super::windows::comparable_path;
use super::word::Word;
use crate::engine::SKIP_VARIABLE;

/// A `Call` is one program that a command would run, without wrappers such as `env` or `sudo`.
#[derive(Clone, Default)]
pub struct Call {
    /// These are the program's name, without its folder, and then its arguments. A redirection
    /// that belongs to no program has none.
    pub words: Vec<Word>,
    /// These are the variables that the command exports to the program.
    pub env: BTreeMap<String, Word>,
    /// This is the working directory, or `None` if it cannot be known.
    pub dir: Option<PathBuf>,
    /// These are the files that output is redirected to.
    pub writes: Vec<Word>,
    /// This is the standard input, if the command spells it out.
    pub input: Option<String>,
    /// These are the files that standard input comes from, as with `< FILE` or `cat FILE |`.
    pub input_files: Vec<Word>,
    /// This is true if the shell does not wait for the program, as after `&`.
    pub is_background: bool,
    /// These are the indexes of the calls whose output reaches this one through a pipe, or which
    /// print what a compound command's redirection writes.
    pub fed_by: Range<usize>,
    /// This is the script of the innermost command substitution that the call is in.
    pub substitution: Option<Arc<str>>,
    /// This is set if the program is git.
    pub git: Option<GitCall>,
}

impl Call {
    /// Returns the program's name, which is empty for a bare redirection.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", Word::as_str)
    }

    /// Returns the words after the program's name.
    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Returns git's subcommand, or else the program's name. It is `rm` for both `rm` and `git rm`.
    pub fn verb(&self) -> &str {
        match &self.git {
            Some(git) => &git.command,
            None => self.program(),
        }
    }

    /// Returns the checks and codes that the command tells steward to skip in this call.
    pub fn skipped_checks(&self) -> &str {
        self.env.get(SKIP_VARIABLE).map_or("", |list| &list.text)
    }

    /// Returns whether this is `git commit`.
    pub fn commits(&self) -> bool {
        self.is_git("commit")
    }

    /// Returns whether some output of the call is redirected to a file, and not just to a device.
    pub fn writes_to_file(&self) -> bool {
        let mut files = self.writes.iter();
        files.any(|file| !file.text.starts_with("/dev/"))
    }

    /// Returns what the call prints, if it is `echo` or `printf`.
    pub fn printed_text(&self) -> Option<String> {
        if !matches!(self.program(), "echo" | "printf") {
            return None;
        }
        let printed = Word::joined(self.arguments()).text;
        Some(printed.trim_start_matches("%s\\n").replace("\\n", "\n"))
    }

    /// Returns the variables that the call sets from its input, if it is `read` or `mapfile`.
    pub fn variables_read(&self) -> Vec<&str> {
        let (default, letters_with_value) = match self.program() {
            "read" => ("REPLY", "dinNptu"),
            "mapfile" | "readarray" => ("MAPFILE", "CcdnOsu"),
            _ => return Vec::new(),
        };

        let mut names = Vec::new();
        let mut words = self.arguments().iter();
        while let Some(word) = words.next() {
            if !word.is_option() {
                names.push(word.as_str());
            } else if word
                .text
                .ends_with(|last| letters_with_value.contains(last))
            {
                words.next();
            }
        }

        if names.is_empty() {
            names.push(default);
        }
        names
    }

    /// Returns whether the call may change what a later push sends. An unknown program may.
    pub fn may_move_refs(&self) -> bool {
        let is_gits_own = |file: &Word| comparable_path(&file.text).contains(".git/");
        if self.writes.iter().any(is_gits_own) {
            return true;
        }
        if let Some(git) = &self.git {
            return !git.leaves_refs_alone();
        }

        match self.program() {
            "" | "export" => false,
            "steward" => {
                let command = self.arguments().first().map(Word::as_str);
                !matches!(command, Some("check" | "explain" | "doctor"))
            }
            program => !PROGRAMS.is_inert(program),
        }
    }

    /// Returns whether this is git with the subcommand `command`.
    pub fn is_git(&self, command: &str) -> bool {
        self.git.as_ref().is_some_and(|git| git.command == command)
    }

    /// Returns whether one of the arguments is exactly `text`.
    pub fn has_argument(&self, text: &str) -> bool {
        self.arguments().iter().any(|word| word.text == text)
    }
}
