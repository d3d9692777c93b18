//! This module chooses the recent commits that show how a team works.

use anyhow::Result;

use super::{bots, main_line};
use crate::git::{Commit, Repo};
use crate::text;

/// The replay covers this many commits, and a rule is tried on this many by people.
const SIZE: usize = 100;

/// Bots may have written most of the latest commits, so this many are read.
const COMMITS_READ: usize = 500;

/// This many of the latest changes by people show how pull requests are merged now.
const MERGES_COMPARED: usize = 50;

/// Fewer squashes than this do not show that a team squashes.
const MIN_SQUASHES: usize = 3;

/// A `Sample` is the latest commits of the branch that a team works on.
#[derive(Debug, Default)]
pub struct Sample {
    /// These are the commits that the rules would have judged, newest first. None is a merge.
    pub commits: Vec<Commit>,
    /// This says whether the team squashes most of its pull requests.
    pub squashes: bool,
}

impl Sample {
    /// Reads the sample from `branch`, or from `HEAD` if there is no such branch yet.
    pub fn read(repo: &Repo, branch: &str) -> Result<Self> {
        let Some(tip) = main_line::tip(repo, branch).or(repo.head()?) else {
            return Ok(Self::default());
        };

        let mut commits = repo.first_parents(tip, COMMITS_READ)?;
        let squashes = mostly_squashes(&commits);
        if squashes {
            commits.retain(|commit| !commit.is_merge());
        } else {
            commits = repo.recent_commits(tip, COMMITS_READ)?;
        }
        Ok(Self { commits, squashes })
    }

    /// Returns the commits to replay.
    pub fn latest(&self) -> &[Commit] {
        &self.commits[..self.commits.len().min(SIZE)]
    }

    /// Returns the commits that show people's habits. A first commit predates every habit.
    pub fn by_people(&self) -> Vec<&Commit> {
        let counts = |commit: &&Commit| !commit.parents.is_empty() && !bots::is_program(commit);
        self.commits.iter().filter(counts).take(SIZE).collect()
    }
}

/// Bots are left out, since their pull requests are often merged in a way of their own.
fn mostly_squashes(first_parents: &[Commit]) -> bool {
    let by_people = first_parents
        .iter()
        .filter(|commit| !bots::is_program(commit));
    let latest: Vec<&Commit> = by_people.take(MERGES_COMPARED).collect();

    let squashed = latest.iter().filter(|commit| is_squash(commit)).count();
    let merged = latest
        .iter()
        .filter(|commit| is_merge_of_topic(commit))
        .count();
    squashed >= MIN_SQUASHES && squashed > merged
}

/// GitHub ends the subject of a squash with the number of its pull request, as in `(#7)`.
fn is_squash(commit: &Commit) -> bool {
    !commit.is_merge() && text::strip_pr_number(commit.subject()) != commit.subject()
}

fn is_merge_of_topic(commit: &Commit) -> bool {
    // The merge that `git pull` makes names the remote with "of".
    commit.is_merge() && !commit.subject().contains("' of ")
}
