//! What the latest commits did to which files.

use anyhow::Result;
use foldhash::HashMap;

use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;
use crate::git::Oid;
use crate::parallel;

/// Older commits say little of what is in use now, and every version in these is read.
const LONGEST: usize = 2000;
const DAY: i64 = 86_400;

pub struct Step {
    pub commit: Oid,
    pub time: i64,
    /// The files that it added or changed.
    pub written: Vec<RepoPath>,
    /// The versions that it replaced or removed.
    pub replaced: Vec<(RepoPath, Oid)>,
}

pub struct History {
    /// The latest first.
    pub steps: Vec<Step>,
    /// For each path, the indexes of the steps that wrote it.
    writes: HashMap<RepoPath, Vec<usize>>,
    /// When the commit before the oldest step was made.
    start: i64,
}

/// How long a file has gone unchanged.
pub struct Age {
    pub commits: usize,
    pub days: i64,
    /// For over half of the repository's own history, which is also long enough to mean something.
    pub is_pre_existing: bool,
}

impl History {
    pub fn read(tree: &Tree<'_>, heads: &[Oid]) -> Result<Self> {
        let repo = tree.repo();
        let edits = repo.latest_edits(heads, LONGEST)?;
        repo.prefetch(edits.iter().flat_map(|edit| [edit.old, edit.new]));
        let steps = parallel::try_map(&edits, |edit| {
            let replaced = repo
                .changes(edit.old, &[edit.new])?
                .into_iter()
                .map(|old| (old.path, old.blob))
                .collect();
            let written = repo
                .changes(edit.new, &[edit.old])?
                .into_iter()
                .map(|new| new.path)
                .collect();
            Ok(Step {
                commit: edit.commit,
                time: edit.time,
                written,
                replaced,
            })
        })?;
        let mut writes: HashMap<_, Vec<_>> = HashMap::default();
        for (index, step) in steps.iter().enumerate() {
            step.written
                .iter()
                .for_each(|path| writes.entry(path.clone()).or_default().push(index));
        }
        // What is not committed yet is as young as can be.
        let committed = heads
            .iter()
            .map(|&head| repo.tree_of(head))
            .collect::<Result<Vec<_>>>()?;
        for pending in repo.changes(tree.id, &committed)? {
            writes.entry(pending.path).or_default().insert(0, 0);
        }
        let first = steps
            .last()
            .map(|step| repo.commit(step.commit))
            .transpose()?;
        let start = first
            .and_then(|first| repo.commit(*first.parents.first()?).ok())
            .map_or(0, |parent| parent.committed);
        Ok(Self {
            steps,
            writes,
            start,
        })
    }

    pub fn writes_of(&self, path: &RepoPath) -> impl Iterator<Item = &Step> {
        self.writes
            .get(path)
            .into_iter()
            .flatten()
            .filter_map(|&index| self.steps.get(index))
    }

    pub fn age(&self, path: &RepoPath) -> Age {
        let commits = self
            .writes
            .get(path)
            .map_or(self.steps.len(), |writes| writes[0]);
        let now = self.steps.first().map_or(self.start, |step| step.time);
        let days = (now - self.steps.get(commits).map_or(self.start, |step| step.time)) / DAY;
        let is_pre_existing = (commits >= 10 && commits * 2 >= self.steps.len())
            || (days >= 365 && days * 2 >= (now - self.start) / DAY);
        Age {
            commits,
            days,
            is_pre_existing,
        }
    }
}
