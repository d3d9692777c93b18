//! The files that a history has removed, and where they went.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::Memo;
use super::tree::Tree;
use crate::fs::path::RepoPath;
use crate::git::{Change, Oid};
use crate::parallel;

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
    by_name: HashMap<String, Vec<RepoPath>>,
    /// Of the removed files, and of the folders that they were in.
    names: HashSet<Box<[u8]>>,
    additions: Memo<Move, Arc<[Change]>>,
    moves: Vec<Move>,
    /// Each page's versions, the oldest first, with the tree that first had each.
    versions: Memo<RepoPath, Arc<[(Oid, Oid)]>>,
    followed: Memo<RepoPath, Option<RepoPath>>,
}

impl<'r> Past<'r> {
    /// `moves` lead to `tip`, the latest first.
    pub fn new(tip: Arc<Tree<'r>>, moves: &[Move]) -> Result<Self> {
        // The past only sharpens advice, so a partial clone does not fetch it.
        let unfetched = tip
            .repo()
            .unfetched(moves.iter().flat_map(|step| [step.old, step.new]));
        let is_here =
            |step: &Move| !unfetched.contains(&step.old) && !unfetched.contains(&step.new);
        let moves: Vec<_> = moves.iter().copied().filter(is_here).collect();
        let gone = parallel::try_map(&moves, |step| tip.repo().removed(step.old, step.new))?;
        let (mut removals, mut by_name) = (BTreeMap::new(), HashMap::<_, Vec<_>>::default());
        for (age, (&by, gone)) in moves.iter().zip(gone).enumerate() {
            for file in gone {
                removals.entry(file.path.clone()).or_insert_with(|| {
                    by_name
                        .entry(file.path.name().into_owned())
                        .or_default()
                        .push(file.path);
                    Removal {
                        by,
                        blob: file.blob,
                        age,
                    }
                });
            }
        }
        let names = removals
            .keys()
            .flat_map(|path| path.bytes().split(|&byte| byte == b'/').map(Box::from))
            .collect();
        Ok(Self {
            tip,
            names,
            removals,
            by_name,
            additions: Memo::default(),
            moves,
            versions: Memo::default(),
            followed: Memo::default(),
        })
    }

    /// Every removed path, the latest first.
    pub fn removed(&self) -> Vec<&RepoPath> {
        let mut removed: Vec<_> = self.removals.iter().collect();
        removed.sort_by_key(|(_, removal)| removal.age);
        removed.into_iter().map(|(path, _)| path).collect()
    }

    pub fn knows_name(&self, name: &str) -> bool {
        self.names.contains(name.as_bytes())
    }

    /// An old version only sharpens advice, so one that this clone lacks is done without.
    pub fn text(&self, blob: Oid) -> Option<Arc<str>> {
        self.tip
            .repo()
            .has(blob)
            .then(|| self.tip.text(blob).ok()?)?
    }

    /// The latest first.
    pub fn removed_named(&self, name: &str) -> Vec<RepoPath> {
        self.by_name.get(name).cloned().unwrap_or_default()
    }

    /// Where a file of the tip was before it was moved under the same name.
    pub fn former_path(&self, path: &RepoPath) -> Result<Option<RepoPath>> {
        let tail = |path: &RepoPath| {
            (
                path.name().into_owned(),
                path.ends_with("skill.md")
                    .then(|| path.parent().name().into_owned()),
            )
        };
        for gone in self
            .removed_named(&path.name())
            .into_iter()
            .filter(|gone| tail(gone) == tail(path))
            .take(MOST_COMPARED)
        {
            if self.follow(&gone)?.as_ref() == Some(path) {
                return Ok(Some(gone));
            }
        }
        Ok(None)
    }

    /// The tree in which the file at `path` came to hold `words`.
    pub fn first_tree_with(&self, path: &RepoPath, words: &str) -> Result<Option<Oid>> {
        let list = || {
            let trees = self
                .moves
                .iter()
                .filter(|step| step.commit.is_some())
                .map(|step| step.new);
            let oldest = self
                .moves
                .iter()
                .rfind(|step| step.commit.is_some() && step.new != self.tip.id)
                .or(self.moves.first())
                .map(|step| step.old);
            let trees: Vec<_> = trees.chain(oldest).collect();
            let blobs = trees
                .iter()
                .map(|&tree| Ok(self.tip.other(tree).file(path)?.map(|file| file.blob)))
                .collect::<Result<Vec<_>>>()?;
            let mut seen = HashSet::default();
            let versions: Vec<_> = blobs
                .into_iter()
                .zip(trees)
                .rev()
                .filter_map(|(blob, tree)| Some((blob.filter(|blob| seen.insert(*blob))?, tree)))
                .collect();
            Ok(versions.into())
        };
        for &(blob, tree) in self.versions.get(path, list)?.iter() {
            if self
                .text(blob)
                .is_some_and(|text| text.as_bytes().contains_str(words))
            {
                return Ok(Some(tree));
            }
        }
        Ok(None)
    }

    /// The removed files that are `path` or were below it, the latest first.
    fn under(&self, path: &RepoPath) -> Vec<(&RepoPath, &Removal)> {
        let inside = self
            .removals
            .range(path.join(b"")..)
            .take_while(|(file, _)| file.below(path).is_some());
        let mut files: Vec<_> = self
            .removals
            .get_key_value(path)
            .into_iter()
            .chain(inside)
            .collect();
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
        let last = files
            .iter()
            .filter(|(_, removal)| removal.age == files[0].1.age)
            .take(5);
        let mut homes = Vec::new();
        for (file, _) in last {
            let now = self.follow(file)?;
            let tail = &file.bytes()[path.bytes().len()..];
            homes.push(now.and_then(|now| now.bytes().strip_suffix(tail).map(RepoPath::new)));
        }
        // A folder that was split up has no successor.
        let is_most = |home: &&RepoPath| {
            homes.iter().flatten().filter(|other| other == home).count() * 2 > homes.len()
        };
        Ok(homes.iter().flatten().find(is_most).cloned())
    }

    /// Where a removed file is at the tip, through any number of renames.
    pub fn follow(&self, file: &RepoPath) -> Result<Option<RepoPath>> {
        let mut path = file.clone();
        for _ in 0..MOST_RENAMES {
            let Some(next) = self
                .removals
                .get(&path)
                .map(|gone| self.followed.get(&path, || self.renamed(&path, gone)))
                .transpose()?
                .flatten()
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
            let [own, other] =
                [&file.path, path].map(|path| path.bytes().rsplit(|&byte| byte == b'/'));
            own.zip(other).take_while(|(a, b)| a == b).count()
        };
        let copy = added
            .iter()
            .filter(|file| file.blob == gone.blob)
            .max_by_key(shared_tail);
        // Empty files are all alike, so only their names can tie them.
        if let Some(copy) = copy.filter(|copy| shared_tail(copy) > 0 || !gone.blob.is_empty_blob())
        {
            return Ok(Some(copy.path.clone()));
        }
        let Some(old) = self.text(gone.blob).filter(|_| !added.is_empty()) else {
            return Ok(None);
        };
        let mut candidates: Vec<_> = added
            .iter()
            .filter(|file| !file.is_link && file.path.lower_extension() == path.lower_extension())
            .collect();
        candidates.sort_by_cached_key(|file| std::cmp::Reverse(shared_tail(file)));
        let mut best = (0.5, None);
        for file in candidates.into_iter().take(MOST_COMPARED) {
            let is_near_in_size = self.tip.repo().has(file.blob)
                && (old.len() / 3..=old.len() * 3 + 100)
                    .contains(&(self.tip.repo().blob_size(file.blob)? as usize));
            let score = is_near_in_size
                .then(|| self.text(file.blob))
                .flatten()
                .map_or(0.0, |new| likeness(&old, &new));
            if score >= 0.5 && (best.1.is_none() || score > best.0) {
                best = (score, Some(file.path.clone()));
                if shared_tail(&file) > 0 {
                    break;
                }
            }
        }
        Ok(best.1)
    }
}

/// The share of the longer text's distinct lines that both have.
pub fn likeness(one: &str, other: &str) -> f64 {
    let [one, other] = [one, other].map(|text| {
        text.lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect::<HashSet<_>>()
    });
    one.intersection(&other).count() as f64 / one.len().max(other.len()).max(1) as f64
}
