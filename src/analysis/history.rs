//! Reads which files the latest commits changed, and so how long each file has gone unchanged.

use anyhow::Result;
use foldhash::HashMap;

use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};
use crate::parallel;

/// Older commits say little of what is in use now, and every file version in these may be read.
const MAX_COMMITS: usize = 2000;
const SECONDS_PER_DAY: i64 = 86_400;

/// A file is not old before this many commits, or else this many days, have passed it by.
const MIN_OLD_COMMITS: usize = 10;
const MIN_OLD_DAYS: i64 = 365;

/// A file that was written within this many commits is being worked on.
const RECENT_COMMITS: usize = 30;

/// `History` holds the latest commits, with the files that each of them changed.
#[derive(Debug)]
pub struct History {
    /// These are the commits, with the latest first.
    pub commits: Vec<CommitChanges>,
    /// For each path, this holds the index in `commits` of the latest one that wrote it.
    last_writes: HashMap<RepoPath, usize>,
    /// This says when the parent of the oldest commit was made.
    start_time: i64,
}

/// `CommitChanges` says what one commit did to which files.
#[derive(Debug)]
pub struct CommitChanges {
    /// This is the commit's id.
    pub id: Oid,
    /// This says when it was made, in seconds since the epoch.
    pub time: i64,
    /// These are the files that it added or changed.
    pub written: Vec<RepoPath>,
    /// These are the versions that it replaced or removed.
    pub replaced: Vec<FileVersion>,
}

/// `FileVersion` is one version of a file.
#[derive(Debug)]
pub struct FileVersion {
    /// This is where the file was.
    pub path: RepoPath,
    /// This identifies its content.
    pub blob: Oid,
}

/// `Age` says how long a file has gone unchanged.
#[derive(Clone, Copy, Debug)]
pub struct Age {
    /// This many commits came after its last change.
    pub commits: usize,
    /// This many days lie between its last change and the latest commit.
    pub days: i64,
    /// This says whether that is at least half of the history read, and long enough to mean
    /// something.
    pub is_old: bool,
}

impl Age {
    /// Returns whether one of the last few commits wrote the file.
    pub fn is_recent(self) -> bool {
        self.commits < RECENT_COMMITS
    }

    /// Returns whether work on the file has stopped. In a short history, an old file is recent too.
    pub fn is_settled(self) -> bool {
        !self.is_recent() || self.is_old
    }
}

impl History {
    /// Reads the commits that lead to `heads`. `tree` is theirs, with any uncommitted changes.
    pub fn read(tree: &Tree<'_>, heads: &[Oid]) -> Result<Self> {
        let repo = tree.repo();
        let commits = read_commits(repo, heads)?;
        let mut last_writes = index_writes(&commits);

        // What is not committed yet is as young as can be.
        let committed_trees = heads
            .iter()
            .map(|&head| repo.tree_of(head))
            .collect::<Result<Vec<_>>>()?;
        for uncommitted in repo.changes(tree.id, &committed_trees)? {
            last_writes.insert(uncommitted.path, 0);
        }

        let start_time = match commits.last() {
            Some(oldest) => parent_time(repo, oldest.id)?,
            None => 0,
        };
        tracing::debug!("read the changes of {} commits", commits.len());
        Ok(Self {
            commits,
            last_writes,
            start_time,
        })
    }

    /// Returns how long `path` has gone unchanged, counted back from the latest commit.
    pub fn age(&self, path: &RepoPath) -> Age {
        let last_write = self.last_writes.get(path).copied();
        let commits = last_write.unwrap_or(self.commits.len());
        let latest_time = self.time_at(0);
        let days = (latest_time - self.time_at(commits)) / SECONDS_PER_DAY;
        let days_of_history = (latest_time - self.start_time) / SECONDS_PER_DAY;

        let is_old_by_commits = commits >= MIN_OLD_COMMITS && commits * 2 >= self.commits.len();
        let is_old_by_days = days >= MIN_OLD_DAYS && days * 2 >= days_of_history;
        Age {
            commits,
            days,
            is_old: is_old_by_commits || is_old_by_days,
        }
    }

    /// Returns the time of the commit at `index`, or of the history's start if there is none.
    fn time_at(&self, index: usize) -> i64 {
        match self.commits.get(index) {
            Some(commit) => commit.time,
            None => self.start_time,
        }
    }
}

fn read_commits(repo: &Repo, heads: &[Oid]) -> Result<Vec<CommitChanges>> {
    let edits = repo.latest_edits(heads, MAX_COMMITS)?;
    repo.prefetch(edits.iter().flat_map(|edit| [edit.old, edit.new]));

    parallel::try_map(&edits, |edit| {
        // Comparing the trees backwards gives the versions that the commit did away with.
        let replaced = repo.changes(edit.old, &[edit.new])?.into_iter();
        let replaced = replaced.map(|old| FileVersion {
            path: old.path,
            blob: old.blob,
        });
        let written = repo.changes(edit.new, &[edit.old])?.into_iter();

        Ok(CommitChanges {
            id: edit.commit,
            time: edit.time,
            written: written.map(|new| new.path).collect(),
            replaced: replaced.collect(),
        })
    })
}

fn index_writes(commits: &[CommitChanges]) -> HashMap<RepoPath, usize> {
    let mut last_writes = HashMap::default();
    for (index, commit) in commits.iter().enumerate() {
        for path in &commit.written {
            if !last_writes.contains_key(path) {
                last_writes.insert(path.clone(), index);
            }
        }
    }
    last_writes
}

/// Returns when the first parent of a commit was made, or 0 if this clone has no such commit.
fn parent_time(repo: &Repo, id: Oid) -> Result<i64> {
    let commit = repo.commit(id)?;
    let Some(&parent) = commit.parents.first() else {
        return Ok(0);
    };
    Ok(repo.commit(parent).map_or(0, |parent| parent.committed))
}

#[cfg(test)]
impl History {
    /// Makes a history of `length` commits, `days_apart` from each other. Each of `ages` is a path
    /// and the number of commits that came after its last change.
    pub fn sample(length: usize, days_apart: i64, ages: &[(&str, usize)]) -> Self {
        let mut commits = Vec::new();
        let mut time = 0;
        for index in (0..length).rev() {
            time += days_apart * SECONDS_PER_DAY;
            let written = ages.iter().filter(|(_, age)| *age == index);
            commits.push(CommitChanges {
                id: format!("{index:040x}").parse().expect("40 hex digits"),
                time,
                written: written.map(|(path, _)| RepoPath::new(path)).collect(),
                replaced: Vec::new(),
            });
        }
        commits.reverse();

        Self {
            last_writes: index_writes(&commits),
            commits,
            start_time: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn age(length: usize, days_apart: i64, commits_ago: usize) -> Age {
        History::sample(length, days_apart, &[("a.py", commits_ago)]).age(&RepoPath::new("a.py"))
    }

    #[test]
    fn a_file_is_old_after_ten_commits_that_are_half_of_the_history() {
        assert!(age(20, 0, 10).is_old);
        assert!(!age(21, 0, 10).is_old);
        assert!(!age(10, 0, 9).is_old);
    }

    #[test]
    fn a_file_is_old_after_a_year_that_is_half_of_the_history() {
        assert!(age(2, 365, 1).is_old);
        assert!(!age(2, 364, 1).is_old);
        assert!(!age(3, 365, 1).is_old);
    }

    #[test]
    fn a_file_settles_after_thirty_commits_however_long_the_history() {
        assert!(age(100, 0, 30).is_settled());
        assert!(!age(100, 0, 29).is_settled());
    }

    #[test]
    fn a_file_that_no_commit_wrote_is_as_old_as_the_history() {
        let age = History::sample(5, 2, &[]).age(&RepoPath::new("a.py"));

        assert_eq!(age.commits, 5);
        assert_eq!(age.days, 10);
    }
}
