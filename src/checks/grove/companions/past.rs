//! Reads the changes that were merged before the one that is checked.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::entries::Vocabulary;
use crate::analysis::Memo;
use crate::analysis::file_kind::with_text;
use crate::fs::path::RepoPath;
use crate::git::{Change, Oid, Repo};
use crate::parallel;

/// Only this many of the latest changes are read.
const MAX_CHANGES: usize = 1000;

/// A change that writes more files than this is a sweep, which ties no file to another.
pub const MAX_FILES_PER_CHANGE: usize = 100;

/// A larger file is data, in which no entry stands out.
const MAX_FILE_BYTES: usize = 512 * 1024;

/// `Past` holds the latest changes to a branch. A merge, with all that it brought, is one change.
pub struct Past<'r> {
    repo: &'r Repo,
    /// These are the changes, with the latest first.
    pub changes: Vec<MergedChange>,
    /// For each path, this holds the indexes in `changes` of those that wrote it.
    writes: HashMap<RepoPath, Vec<usize>>,
    vocabularies: Memo<Oid, Arc<Vocabulary>>,
}

/// A `MergedChange` is a commit, compared with its first parent.
#[derive(Debug)]
pub struct MergedChange {
    /// This is the commit's id.
    pub id: Oid,
    /// These are the files that it added or changed.
    pub files: BTreeMap<RepoPath, Change>,
}

impl<'r> Past<'r> {
    /// Reads the changes that lead to the commit `base`.
    pub fn read(repo: &'r Repo, base: Oid) -> Result<Self> {
        let commits = repo.first_parents(base, MAX_CHANGES + 1)?;
        repo.prefetch(commits.iter().map(|commit| commit.tree));

        let steps: Vec<_> = commits.windows(2).collect();
        let mut changes = parallel::try_map(&steps, |step| {
            let files = repo.changes(step[0].tree, &[step[1].tree])?.into_iter();
            Ok(MergedChange {
                id: step[0].id,
                files: files.map(|file| (file.path.clone(), file)).collect(),
            })
        })?;
        changes.retain(|change| change.files.len() <= MAX_FILES_PER_CHANGE);

        let mut writes: HashMap<RepoPath, Vec<usize>> = HashMap::default();
        for (index, change) in changes.iter().enumerate() {
            for path in change.files.keys() {
                writes.entry(path.clone()).or_default().push(index);
            }
        }
        Ok(Self {
            repo,
            changes,
            writes,
            vocabularies: Memo::default(),
        })
    }

    /// Yields the changes that wrote `path`, with the latest first.
    pub fn writing(&self, path: &RepoPath) -> impl Iterator<Item = &MergedChange> + use<'_> {
        let indexes = self.writes.get(path).into_iter().flatten();
        indexes.map(|&index| &self.changes[index])
    }

    /// Returns the text of `blob`, or `None` if it is large, is not text or is not fetched.
    pub fn text(&self, blob: Oid) -> Result<Option<String>> {
        let text = with_text(self.repo, blob, str::to_owned)?;
        Ok(text.filter(|text| text.len() <= MAX_FILE_BYTES))
    }

    /// Returns the texts before and after an edit. An added file has no such pair.
    pub fn texts(&self, file: &Change) -> Result<Option<(String, String)>> {
        let Some(&before) = file.before.first() else {
            return Ok(None);
        };
        Ok(self.text(before)?.zip(self.text(file.blob)?))
    }

    /// Returns the words of `blob`.
    pub fn vocabulary(&self, blob: Oid) -> Result<Arc<Vocabulary>> {
        self.vocabularies.get(&blob, || {
            let text = self.text(blob)?.unwrap_or_default();
            Ok(Arc::new(Vocabulary::of(&text)))
        })
    }
}

/// Returns the files that at least `min` of `changes` wrote, each with the number of those.
pub fn common_files<'p>(changes: &[&'p MergedChange], min: usize) -> BTreeMap<&'p RepoPath, usize> {
    let mut counts = BTreeMap::new();
    for path in changes.iter().flat_map(|change| change.files.keys()) {
        *counts.entry(path).or_default() += 1;
    }
    counts.retain(|_, count| *count >= min);
    counts
}
