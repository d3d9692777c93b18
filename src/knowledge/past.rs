//! The files that a history has removed, and where they went.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::Memo;
use super::tree::Tree;
use crate::parallel;
use crate::path::RepoPath;
use crate::repo::{Change, Oid};

/// Past this many candidates, a rename is sought by content id and name alone.
const MOST_COMPARED: usize = 40;
const MOST_RENAMES: usize = 12;

/// One tree giving way to another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Move {
    /// None where the newer tree is not committed.
    pub commit: Option<Oid>,
    pub old: Oid,
    pub new: Oid,
}

#[derive(Clone, Copy)]
pub struct Removal {
    pub by: Move,
    blob: Oid,
    /// Lower is later.
    age: usize,
}

pub struct Past<'r> {
    tip: Arc<Tree<'r>>,
    /// Each path's latest removal. It may have come back since.
    removals: BTreeMap<RepoPath, Removal>,
    additions: Memo<Move, Arc<[Change]>>,
}

impl<'r> Past<'r> {
    /// `moves` lead to `tip`, the latest first.
    pub fn new(tip: Arc<Tree<'r>>, moves: &[Move]) -> Result<Self> {
        let gone = parallel::try_map(moves, |step| tip.repo().removed(step.old, step.new))?;
        let mut removals = BTreeMap::new();
        for (age, (&by, gone)) in moves.iter().zip(gone).enumerate() {
            for file in gone {
                removals.entry(file.path).or_insert(Removal { by, blob: file.blob, age });
            }
        }
        Ok(Self { tip, removals, additions: Memo::default() })
    }

    /// Every removed path, the latest first.
    pub fn removed(&self) -> Vec<&RepoPath> {
        let mut removed: Vec<_> = self.removals.iter().collect();
        removed.sort_by_key(|(_, removal)| removal.age);
        removed.into_iter().map(|(path, _)| path).collect()
    }

    /// The removed files that are `path` or were below it, the latest first.
    fn under(&self, path: &RepoPath) -> Vec<(&RepoPath, &Removal)> {
        let inside = self.removals.range(path.join(b"")..).take_while(|(file, _)| file.below(path).is_some());
        let mut files: Vec<_> = self.removals.get_key_value(path).into_iter().chain(inside).collect();
        files.sort_by_key(|(_, removal)| removal.age);
        files
    }

    /// For a folder, the removal of its last file.
    pub fn removal(&self, path: &RepoPath) -> Option<Removal> {
        self.under(path).first().map(|(_, removal)| **removal)
    }

    /// Where a removed file or folder is at the tip.
    pub fn successor(&self, path: &RepoPath) -> Result<Option<RepoPath>> {
        let files = self.under(path);
        let last = files.iter().filter(|(_, removal)| removal.age == files[0].1.age).take(5);
        let mut homes = Vec::new();
        for (file, _) in last {
            let now = self.follow(file)?;
            let tail = &file.bytes()[path.bytes().len()..];
            homes.push(now.and_then(|now| now.bytes().strip_suffix(tail).map(RepoPath::new)));
        }
        // A folder that was split up has no successor.
        let is_most = |home: &&RepoPath| homes.iter().flatten().filter(|other| other == home).count() * 2 > homes.len();
        Ok(homes.iter().flatten().find(is_most).cloned())
    }

    /// Where a removed file is at the tip, through any number of renames.
    pub fn follow(&self, file: &RepoPath) -> Result<Option<RepoPath>> {
        let mut path = file.clone();
        for _ in 0..MOST_RENAMES {
            let Some(next) = self.removals.get(&path).map(|gone| self.renamed(&path, gone)).transpose()?.flatten()
            else {
                break;
            };
            if self.tip.has(next.bytes())? {
                return Ok(Some(next));
            }
            path = next;
        }
        Ok(None)
    }

    fn renamed(&self, path: &RepoPath, gone: &Removal) -> Result<Option<RepoPath>> {
        let list = || Ok(self.tip.repo().removed(gone.by.new, gone.by.old)?.into());
        let added = self.additions.get(&gone.by, list)?;
        let shared_tail = |file: &&Change| {
            let names = |path: &'_ RepoPath| path.text().rsplit('/').map(str::to_owned).collect::<Vec<_>>();
            names(&file.path).iter().zip(names(path)).take_while(|(a, b)| *a == b).count()
        };
        let copies = added.iter().filter(|file| file.blob == gone.blob);
        let Some(old) = self.tip.text(gone.blob)?.filter(|text| !text.trim().is_empty()) else {
            return Ok(copies
                .filter(|file| shared_tail(file) > 0)
                .max_by_key(shared_tail)
                .map(|file| file.path.clone()));
        };
        if let Some(copy) = copies.max_by_key(shared_tail) {
            return Ok(Some(copy.path.clone()));
        }
        let mut candidates: Vec<_> = added
            .iter()
            .filter(|file| !file.is_link && file.path.lower_extension() == path.lower_extension())
            .collect();
        candidates.sort_by_cached_key(|file| std::cmp::Reverse(shared_tail(file)));
        let mut best = (0.5, None);
        for file in candidates.into_iter().take(MOST_COMPARED) {
            let score = self.tip.text(file.blob)?.map_or(0.0, |new| likeness(&old, &new));
            if score >= 0.5 && (best.1.is_none() || score > best.0) {
                best = (score, Some(file.path.clone()));
            }
        }
        Ok(best.1)
    }
}

/// The share of the longer text's distinct lines that both have.
pub fn likeness(one: &str, other: &str) -> f64 {
    let [one, other] =
        [one, other].map(|text| text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<HashSet<_>>());
    one.intersection(&other).count() as f64 / one.len().max(other.len()).max(1) as f64
}
