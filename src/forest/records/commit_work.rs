//! Says what kind of work each of the latest commits was, by its type or else by what it did.

use std::collections::HashSet;

use anyhow::Result;

use super::sessions::{RECENT_SESSIONS, SessionKind};
use super::state::{ForestryState, NameList};
use crate::analysis::record_files::{STATE, is_record_file};
use crate::config::is_by_app;
use crate::fs::path::RepoPath;
use crate::git::{Commit, Oid, Repo};
use crate::text;

/// No more commits are read than this, since an agent waits for the season as its session starts.
const MAX_COMMITS: usize = 200;

const GROWTH_TYPES: [&str; 2] = ["feat", "feature"];
const MAINTENANCE_TYPES: [&str; 14] = [
    "build", "bugfix", "chore", "ci", "deps", "doc", "docs", "fix", "perf", "refactor", "revert",
    "style", "test", "tests",
];
/// A commit whose subject starts like this is part of an earlier one.
const AUTOSQUASH_PREFIXES: [&str; 3] = ["fixup! ", "squash! ", "amend! "];

/// `CommitWork` says what one commit counts as.
#[derive(Debug)]
pub struct CommitWork {
    /// A commit is never of the mixed kind.
    pub kind: SessionKind,
    /// This is the author date in seconds since 1970, which a rebase leaves as it is.
    pub authored: i64,
    /// This says whether it mainly removed files, or removed one that the records list.
    pub clears: bool,
    /// This says whether it cleared something while the present fire was scheduled.
    pub ends_scheduled_fire: bool,
}

/// Returns the commits of `HEAD` that bear on the season, with the latest first.
pub fn read(repo: &Repo, state: &ForestryState) -> Result<Vec<CommitWork>> {
    let Some(head) = repo.head()? else {
        return Ok(Vec::new());
    };
    let listed = listed_paths(state);
    let counted_at = state.growth_counted_at().map(jiff::Timestamp::as_second);

    let mut commits: Vec<CommitWork> = Vec::new();
    let mut has_clearing = false;
    for id in repo.latest_commits(&[head], &[], MAX_COMMITS)? {
        let commit = repo.commit(id)?;
        let is_counted = counted_at.is_none_or(|time| commit.committed < time);
        if commits.len() >= RECENT_SESSIONS && (is_counted || has_clearing) {
            break;
        }
        if !is_own_work(&commit) {
            continue;
        }

        let files = FileChanges::of(repo, &commit)?;
        let Some(kind) = files.kind(commit.subject()) else {
            continue;
        };
        let clears = kind == SessionKind::Fire || files.removes_any(&listed);
        has_clearing |= clears;

        commits.push(CommitWork {
            kind,
            authored: commit.authored,
            clears,
            ends_scheduled_fire: clears
                && state.is_fire_scheduled()
                && counted_at.is_none_or(|time| commit.authored >= time)
                && has_scheduled_fire(repo, commit.tree)?,
        });
    }
    Ok(commits)
}

/// Returns whether `commit` is work of its own: no merge, first commit, fixup or bot's update.
fn is_own_work(commit: &Commit) -> bool {
    let subject = commit.subject();
    commit.parents.len() == 1
        && !is_by_app(commit)
        && !AUTOSQUASH_PREFIXES.iter().any(|it| subject.starts_with(it))
}

/// Returns the paths that the state has set aside, retired or proposed for removal.
fn listed_paths(state: &ForestryState) -> HashSet<RepoPath> {
    let names = NameList::ALL.into_iter().flat_map(|list| state.names(list));
    names
        .filter_map(|name| RepoPath::new(name).normalised())
        .filter(|path| !path.is_root())
        .collect()
}

fn has_scheduled_fire(repo: &Repo, tree: Oid) -> Result<bool> {
    match repo.blob_at(tree, &RepoPath::new(STATE))? {
        Some(blob) if repo.has(blob) => {
            let state = ForestryState::salvage(&text::decode(&repo.blob(blob)?));
            Ok(state.is_fire_scheduled())
        }
        _ => Ok(false),
    }
}

/// `FileChanges` says what a commit did to the tree.
#[derive(Debug, Default)]
struct FileChanges {
    added: usize,
    edited: usize,
    /// A file that only moved is not among these, nor among the added ones.
    removed: Vec<RepoPath>,
    /// The other fields leave the forestry records out.
    touches_records: bool,
}

impl FileChanges {
    /// Compares `commit` with its one parent. It finds nothing if this clone lacks either tree.
    fn of(repo: &Repo, commit: &Commit) -> Result<Self> {
        let mut changes = Self::default();
        let parent = commit.parents[0];
        if !repo.has(parent) {
            return Ok(changes);
        }
        let old_tree = repo.tree_of(parent)?;
        if !repo.has(old_tree) || !repo.has(commit.tree) {
            return Ok(changes);
        }

        let written = repo.changes(commit.tree, &[old_tree])?;
        let removed = repo.removed(old_tree, commit.tree)?;
        let written_blobs: HashSet<Oid> = written.iter().map(|file| file.blob).collect();
        let removed_blobs: HashSet<Oid> = removed.iter().map(|file| file.blob).collect();

        for file in written {
            if is_record_file(&file.path) {
                changes.touches_records = true;
            } else if file.before.is_empty() && !removed_blobs.contains(&file.blob) {
                changes.added += 1;
            } else {
                changes.edited += 1;
            }
        }
        for file in removed {
            if is_record_file(&file.path) {
                changes.touches_records = true;
            } else if !written_blobs.contains(&file.blob) {
                changes.removed.push(file.path);
            }
        }
        Ok(changes)
    }

    /// Returns the kind of the commit with these changes, or `None` if it shows no work.
    fn kind(&self, subject: &str) -> Option<SessionKind> {
        let is_empty = self.added + self.edited + self.removed.len() == 0;
        let declared = declared_kind(subject);
        if is_empty && (self.touches_records || declared.is_none()) {
            return None;
        }

        let only_removes = !is_empty && self.added + self.edited == 0;
        if declared == Some(SessionKind::Growth) && !only_removes {
            declared
        } else if self.removed.len() > self.added {
            Some(SessionKind::Fire)
        } else if declared.is_none() && self.added > self.removed.len() {
            Some(SessionKind::Growth)
        } else {
            Some(SessionKind::Maintenance)
        }
    }

    /// Returns whether a removed file is one of `listed`, or was in one of those folders.
    fn removes_any(&self, listed: &HashSet<RepoPath>) -> bool {
        self.removed.iter().any(|path| {
            listed.contains(path) || path.folders().any(|it| listed.contains(&RepoPath::new(it)))
        })
    }
}

/// Returns the kind that the type of a subject such as `feat(cart)!: add tax` declares.
fn declared_kind(subject: &str) -> Option<SessionKind> {
    let (prefix, _) = subject.split_once(':')?;
    let label = prefix.split(['(', '!']).next()?.to_lowercase();

    if GROWTH_TYPES.contains(&label.as_str()) {
        Some(SessionKind::Growth)
    } else if MAINTENANCE_TYPES.contains(&label.as_str()) {
        Some(SessionKind::Maintenance)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use SessionKind::{Fire, Growth, Maintenance};

    use super::*;

    #[test]
    fn the_type_decides_and_else_the_files_do() {
        let cases = [
            ("feat(cart)!: add tax", [0, 1, 0], Some(Growth)),
            ("Feat: replace the cart", [1, 0, 3], Some(Growth)),
            ("fix: round prices", [2, 1, 0], Some(Maintenance)),
            ("chore: drop the importer", [0, 1, 2], Some(Fire)),
            ("cart: add tax", [1, 1, 0], Some(Growth)),
            ("Round prices", [0, 2, 0], Some(Maintenance)),
            ("Drop the importer", [1, 0, 2], Some(Fire)),
            ("Start CI again", [0, 0, 0], None),
        ];
        for (subject, [added, edited, removed], kind) in cases {
            let changes = FileChanges {
                added,
                edited,
                removed: vec![RepoPath::new("a"); removed],
                touches_records: false,
            };
            assert_eq!(changes.kind(subject), kind, "{subject}");
        }
    }

    #[test]
    fn a_commit_of_the_records_alone_is_no_work() {
        let changes = FileChanges {
            touches_records: true,
            ..FileChanges::default()
        };

        assert_eq!(changes.kind("chore: record"), None);
    }
}
