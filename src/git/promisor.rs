//! Holds what a run knows about the promisor remotes of a partial clone.
//!
//! A promisor remote is one that has promised to send the objects that the clone left out.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, MutexGuard};

use super::id::Oid;

/// The first file that is missing is fetched in a batch of this many. Later batches are larger.
const FIRST_BATCH_SIZE: usize = 200;

/// A run that misses files with more extensions than this is taken to be reading every file.
const MAX_SEPARATE_EXTENSIONS: usize = 5;

/// `Promisors` holds the promisor remotes, and the state of fetching from them.
#[derive(Debug, Default)]
pub(super) struct Promisors {
    /// A clone that is not partial has none.
    pub remotes: Vec<String>,
    is_offline: bool,
    has_failed: Mutex<bool>,
    read_ahead: Mutex<ReadAhead>,
}

impl Promisors {
    /// Reads the promisor remotes from the configuration of `repo`.
    pub(super) fn of(repo: &gix::Repository) -> Self {
        let config = repo.config_snapshot();
        let mut remotes = BTreeSet::new();
        for remote in repo.remote_names() {
            if config.boolean(&format!("remote.{remote}.promisor")) == Some(true) {
                remotes.insert(remote.to_string());
            }
        }
        // Older versions of git name the one promisor remote here.
        if let Some(remote) = config.string("extensions.partialClone") {
            remotes.insert(remote.to_string());
        }

        Self {
            remotes: remotes.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Forbids every later fetch, by steward or by a git that it runs.
    pub(super) fn go_offline(&mut self) {
        self.is_offline = true;
        self.has_failed = Mutex::new(true);
    }

    /// Returns whether fetching is forbidden.
    pub(super) fn is_offline(&self) -> bool {
        self.is_offline
    }

    /// Locks the flag that says whether a fetch has failed, after which no other is tried.
    ///
    /// The lock is held during a fetch, so that only one thread fetches at a time.
    pub(super) fn has_failed(&self) -> MutexGuard<'_, bool> {
        self.has_failed.lock().expect("no panic holds the lock")
    }

    /// Locks what is known of the files that are likely to be read next.
    pub(super) fn read_ahead(&self) -> MutexGuard<'_, ReadAhead> {
        self.read_ahead.lock().expect("no panic holds the lock")
    }
}

/// A `ReadAhead` guesses which files to fetch together with one that is missing.
///
/// A check that reads one page or manifest usually goes on to read the others.
#[derive(Debug, Default)]
pub(super) struct ReadAhead {
    /// These are the trees that are being checked, each with its files once a miss has needed them.
    trees: HashMap<Oid, Option<Vec<ListedFile>>>,
    /// This holds the extension of each file that was missed so far.
    misses: Vec<String>,
}

/// A `ListedFile` is a file of a tree that is being checked.
#[derive(Debug)]
pub(super) struct ListedFile {
    /// This is the id of the file's content.
    pub blob: Oid,
    /// This is the extension of the file's name.
    pub extension: String,
}

impl ReadAhead {
    /// Notes that files of `tree` may be read.
    pub(super) fn add_tree(&mut self, tree: Oid) {
        self.trees.entry(tree).or_default();
    }

    /// Notes that `blob` is missing, and returns the blobs that are like it, likeliest first.
    ///
    /// `list_files` is called at most once for each tree.
    pub(super) fn record_miss(
        &mut self,
        blob: Oid,
        list_files: impl Fn(Oid) -> Vec<ListedFile>,
    ) -> Vec<Oid> {
        for (&tree, files) in &mut self.trees {
            let files = files.get_or_insert_with(|| list_files(tree));
            let Some(position) = files.iter().position(|file| file.blob == blob) else {
                continue;
            };

            let extension = &files[position].extension;
            self.misses.push(extension.clone());
            let missed_extensions: BTreeSet<&String> = self.misses.iter().collect();
            let is_reading_all = missed_extensions.len() > MAX_SEPARATE_EXTENSIONS;

            let (before, from_here) = files.split_at(position);
            return from_here
                .iter()
                .chain(before)
                .filter(|file| is_reading_all || file.extension == *extension)
                .map(|file| file.blob)
                .collect();
        }
        Vec::new()
    }

    /// Returns how many files to fetch for the latest miss.
    pub(super) fn batch_size(&self) -> usize {
        FIRST_BATCH_SIZE * self.misses.len().pow(2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::id::sample_id;

    /// Each file's blob is numbered by its place here.
    const EXTENSIONS: [&str; 8] = ["md", "a", "md", "b", "c", "d", "e", "md"];

    fn list_files(_tree: Oid) -> Vec<ListedFile> {
        let numbered = (0..).zip(EXTENSIONS);
        numbered
            .map(|(number, extension)| ListedFile {
                blob: sample_id(number),
                extension: extension.to_owned(),
            })
            .collect()
    }

    fn read_ahead() -> ReadAhead {
        let mut read_ahead = ReadAhead::default();
        read_ahead.add_tree(sample_id(100));
        read_ahead
    }

    #[test]
    fn a_miss_brings_the_files_of_its_type_starting_with_itself() {
        let mut read_ahead = read_ahead();

        let batch = read_ahead.record_miss(sample_id(2), list_files);

        assert_eq!(batch, [2, 7, 0].map(sample_id));
        assert_eq!(read_ahead.batch_size(), FIRST_BATCH_SIZE);
    }

    #[test]
    fn a_blob_outside_the_trees_brings_nothing() {
        assert!(
            read_ahead()
                .record_miss(sample_id(99), list_files)
                .is_empty()
        );
    }

    #[test]
    fn the_sixth_type_of_file_brings_every_file() {
        let mut read_ahead = read_ahead();

        let sizes = [0, 1, 3, 4, 5, 6]
            .map(|number| read_ahead.record_miss(sample_id(number), list_files).len());

        assert_eq!(sizes, [3, 1, 1, 1, 1, EXTENSIONS.len()]);
        assert_eq!(read_ahead.batch_size(), 36 * FIRST_BATCH_SIZE);
    }
}
