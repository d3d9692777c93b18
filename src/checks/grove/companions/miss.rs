//! Describes a file that a change left behind.

use super::past::MergedChange;
use crate::analysis::conventions;
use crate::checks::grove::codes::{COMPANION, DOCS};
use crate::checks::tip_findings::Instance;
use crate::finding::{Cause, Finding};
use crate::fs::path::RepoPath;
use crate::git::{Oid, short_id};
use crate::text::join_with_and;

/// A finding names this many of the commits that are its evidence.
const NAMED_COMMITS: usize = 2;

/// A `Miss` is a companion that did not change, although its source did.
pub struct Miss {
    pub companion: RepoPath,
    pub source: RepoPath,
    pub lag: Lag,
    pub record: Record,
}

/// A `Lag` says how a companion is behind its source.
pub enum Lag {
    /// It lacks these names, of the files that the change adds beside the source.
    Names(Vec<String>),
    /// It still has, on this line, a value that the change replaces in the source.
    Value {
        old: String,
        new: String,
        line: Option<usize>,
    },
    /// Only history ties it to the source.
    Unknown,
}

/// A `Record` says how often a companion followed its source before.
#[derive(Debug)]
pub struct Record {
    /// It followed in these changes, the latest first.
    followed: Vec<Oid>,
    /// This many changes were looked at.
    total: usize,
}

impl Record {
    /// Makes the record of a companion that `followed` in some of `total` changes.
    pub fn new(followed: &[&MergedChange], total: usize) -> Self {
        Self {
            followed: followed.iter().map(|change| change.id).collect(),
            total,
        }
    }

    /// Returns in how many changes the companion followed.
    pub fn strength(&self) -> usize {
        self.followed.len()
    }

    /// Returns the counts and a commit or two. `changes` says which were looked at.
    fn describe(&self, changes: &str) -> String {
        let commits = self.followed.iter().take(NAMED_COMMITS);
        let commits: Vec<String> = commits.map(|&id| short_id(id)).collect();
        format!(
            "{} of the last {} {changes} ({})",
            self.strength(),
            self.total,
            commits.join(", ")
        )
    }
}

impl Lag {
    /// Returns what is wrong with a companion of `source`.
    fn statement(&self, source: &RepoPath) -> String {
        match self {
            Self::Names(names) => {
                let names: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
                let place = if names.len() == 1 {
                    "as"
                } else {
                    "as files such as"
                };
                let names = join_with_and(&names);
                format!("it lacks {names}, which this change adds {place} {source}")
            }
            Self::Value { old, new, .. } => {
                format!("it still has `{old}`, which this change makes `{new}` in {source}")
            }
            Self::Unknown => format!("it did not change, although {source} did"),
        }
    }

    fn evidence(&self, record: &Record) -> String {
        match self {
            Self::Names(_) => {
                format!("it got the new name in {}", record.describe("such changes"))
            }
            Self::Value { .. } => format!(
                "it got the new value in {}",
                record.describe("such changes")
            ),
            Self::Unknown => format!("it followed in {}", record.describe("changes to that file")),
        }
    }

    fn help(&self) -> &'static str {
        match self {
            Self::Names(_) => "add what is missing, unless it is left out on purpose",
            Self::Value { .. } => "give both the same value",
            Self::Unknown => "see whether it needs to follow",
        }
    }

    fn line(&self) -> Option<usize> {
        match self {
            Self::Value { line, .. } => *line,
            Self::Names(_) | Self::Unknown => None,
        }
    }
}

impl Miss {
    /// Returns the finding, in a group with the other companions that lag in the same way.
    pub fn into_instance(self) -> Instance {
        let Self {
            companion,
            source,
            lag,
            record,
        } = self;
        let code = if conventions::is_markdown(&companion) {
            DOCS
        } else {
            COMPANION
        };

        // Users have stored the fingerprints that this sentence gives, so it stays as it is.
        let identity = format!(
            "{companion}\0it changed with {} in  of that file's last  commits, and not this time",
            source.to_string().replace(|c: char| c.is_ascii_digit(), "")
        );

        let statement = lag.statement(&source);
        let message = format!("{statement}; {}", lag.evidence(&record));
        let finding = Finding::new(code, identity.as_bytes(), message, lag.help().to_owned())
            .at(&companion, lag.line())
            .caused_by(Cause::fault(&statement, lag.help()));
        Instance {
            finding,
            group: statement,
            cause: None,
        }
    }
}
