//! This module records what each run of `steward fix` moved, so that it can be taken back.
//!
//! The record is a file, and not a set of refs, because `git push --mirror` would send those along
//! with whatever was taken out of their commits.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::git::{Oid, PreparedTransaction, Repo, Transaction, parse_id};

const FILE: &str = "fixes.json";

/// This many of the latest runs can be taken back.
const MAX_RUNS: usize = 10;

/// A `Journal` holds the runs that were made from one working tree, the latest last.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Journal {
    runs: Vec<JournalEntry>,
}

/// A `JournalEntry` is one run that moved something.
#[derive(Debug, Serialize, Deserialize)]
pub struct JournalEntry {
    pub transaction: Transaction,
    /// The repaired branch is pushed to this remote.
    pub remote: String,
    /// This gives the full id of each commit's copy, by the id of the commit.
    pub copies: BTreeMap<String, String>,
    /// The run wrote or moved these commits. Once one of them is pushed, the run stays.
    pub unpushed: Vec<String>,
}

impl Journal {
    /// Reads the journal of the working tree `repo`.
    pub fn read(repo: &Repo) -> Result<Self> {
        let path = path(repo);
        let unreadable = || {
            let path = path.display();
            format!("cannot read {path}; delete it, which loses only `steward fix --undo`")
        };

        match fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).with_context(unreadable),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error).with_context(unreadable),
        }
    }

    /// Adds a run, and forgets the oldest if there are too many.
    pub fn push(&mut self, run: JournalEntry) {
        if self.runs.len() == MAX_RUNS {
            self.runs.remove(0);
        }
        self.runs.push(run);
    }

    /// Takes the latest run out of the journal.
    pub fn pop(&mut self) -> Option<JournalEntry> {
        self.runs.pop()
    }

    /// Returns the commit that earlier runs have made of `commit`, which may be `commit` itself.
    pub fn latest_copy(&self, mut commit: Oid) -> Oid {
        for run in &self.runs {
            let copy = run.copies.get(&commit.to_string());
            commit = copy.and_then(|copy| parse_id(copy)).unwrap_or(commit);
        }
        commit
    }

    /// Commits `transaction`, and stores the journal if and only if the refs move.
    pub fn store_with(&self, repo: &Repo, transaction: &PreparedTransaction) -> Result<()> {
        let folder = repo.worktree_state_dir();
        let write_draft = || -> Result<_> {
            fs::create_dir_all(&folder)?;
            let mut draft = tempfile::Builder::new().prefix(FILE).tempfile_in(&folder)?;
            draft.write_all(&serde_json::to_vec(self)?)?;
            Ok(draft.into_temp_path())
        };

        let draft = write_draft().with_context(|| {
            format!(
                "cannot write to {}, so nothing was changed",
                folder.display()
            )
        })?;
        transaction.commit(&draft, &path(repo))
    }
}

fn path(repo: &Repo) -> PathBuf {
    repo.worktree_state_dir().join(FILE)
}
