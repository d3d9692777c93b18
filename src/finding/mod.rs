//! What a check has to say.

use crate::fs::path::RepoPath;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A mechanical fix. It is made only where the working tree still holds `before`.
#[derive(Clone, Debug)]
pub enum Fix {
    /// Part of a text. `lead` is what stands before it on its line.
    Text {
        path: RepoPath,
        line: usize,
        lead: String,
        before: String,
        after: String,
    },
    /// A whole file, where none stands for no file.
    File {
        path: RepoPath,
        before: Option<String>,
        after: Option<String>,
    },
    /// A symbolic link's target.
    Link {
        path: RepoPath,
        before: String,
        after: String,
    },
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// `check/kind`.
    pub code: String,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    pub path: Option<RepoPath>,
    pub line: Option<usize>,
    /// The other places that have the same fault.
    pub also: Vec<(RepoPath, Option<usize>)>,
    /// A full commit id.
    pub commit: Option<String>,
    /// The destination ref of the push that carries it.
    pub reference: Option<String>,
    pub fingerprint: String,
    /// Shell commands that mend it, to be run in order.
    pub commands: Vec<String>,
    /// What `check --fix` would do. No report shows it.
    pub fixes: Vec<Fix>,
    /// The end of a command's output.
    pub output: Option<String>,
    /// Set by `--history` only.
    pub in_head: Option<bool>,
}

impl Finding {
    /// `identity` is what makes this the same finding after a rebase or a moved line.
    pub fn new(
        code: &str,
        severity: Severity,
        identity: &[u8],
        message: String,
        help: String,
    ) -> Self {
        Self {
            code: code.to_owned(),
            severity,
            message,
            help,
            path: None,
            line: None,
            also: Vec::new(),
            commit: None,
            reference: None,
            fingerprint: text::digest([code.as_bytes(), identity]),
            commands: Vec::new(),
            fixes: Vec::new(),
            output: None,
            in_head: None,
        }
    }

    pub fn at(self, path: &RepoPath, line: Option<usize>) -> Self {
        Self {
            path: Some(path.clone()),
            line,
            ..self
        }
    }

    pub fn in_commit(self, commit: Option<impl ToString>) -> Self {
        Self {
            commit: commit.map(|id| id.to_string()),
            ..self
        }
    }

    /// The help with its commands, on one line.
    pub fn whole_help(&self) -> String {
        match &self.commands[..] {
            [] => self.help.clone(),
            commands => format!("{}: `{}`", self.help, commands.join(" && ")),
        }
    }

    pub fn check(&self) -> &str {
        check_of(&self.code)
    }
}

/// The check that a code, or a check's own name, belongs to.
pub fn check_of(code: &str) -> &str {
    code.split_once('/').map_or(code, |(check, _)| check)
}

/// Whether `name`, a check or a code, covers `code`.
pub fn covers(name: &str, code: &str) -> bool {
    name == code || name == check_of(code)
}
