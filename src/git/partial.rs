//! Fetches what a partial clone lacks, in batches.
//!
//! Left to itself, git would make one connection for each missing object.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use gix::objs::{Exists, Kind};
use tracing::info;

use super::command::GitCommand;
use super::id::Oid;
use super::promisor::ListedFile;
use super::repo::Repo;
use crate::text;

/// This is how git itself asks for a missing object. A tree comes with its subtrees and no blob.
const FETCH_OBJECTS: [&str; 11] = [
    "-c",
    "fetch.negotiationAlgorithm=noop",
    "fetch",
    "-q",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-gc",
    "--filter=blob:none",
    "--stdin",
    "--",
];

impl Repo {
    /// Returns whether this is a partial clone.
    pub fn is_partial(&self) -> bool {
        !self.promisors.remotes.is_empty()
    }

    /// Forbids fetching, so that reading what a partial clone lacks is an error.
    pub fn offline(mut self) -> Self {
        self.promisors.go_offline();
        self
    }

    /// Returns those of `ids` that a partial clone has yet to fetch.
    ///
    /// Any other repository returns none. What it lacks is lost, and is an error when it is read.
    pub fn unfetched(&self, ids: impl IntoIterator<Item = Oid>) -> BTreeSet<Oid> {
        let mut missing = BTreeSet::new();
        if !self.is_partial() {
            return missing;
        }

        // gix looks for new packs on disk after each miss, which is slow. Only the first miss does
        // so here, through `has`.
        let mut known_packs = self.gix().objects.clone().into_inner();
        known_packs.refresh_never();
        let mut has_refreshed = false;

        for id in ids {
            if known_packs.exists(&id) || id.is_empty_tree() {
                continue;
            }
            if has_refreshed || !self.has(id) {
                missing.insert(id);
            }
            has_refreshed = true;
        }
        missing
    }

    /// Fetches in one batch the objects that are about to be read. The read reports any failure.
    pub fn prefetch(&self, ids: impl IntoIterator<Item = Oid>) {
        if !self.is_partial() {
            return;
        }

        // The iterator may itself read objects, so it must be finished before the lock is taken.
        let ids = Vec::from_iter(ids);
        let mut has_failed = self.promisors.has_failed();
        let missing = self.unfetched(ids);
        if !*has_failed && !missing.is_empty() {
            *has_failed = !self.fetch_objects(&missing);
        }
    }

    /// Notes that files of `trees` may be read, so that a partial clone can fetch them together.
    pub fn expect_reads_from(&self, trees: impl IntoIterator<Item = Oid>) {
        if !self.is_partial() {
            return;
        }

        let mut read_ahead = self.promisors.read_ahead();
        for tree in trees {
            read_ahead.add_tree(tree);
        }
    }

    /// Returns the one message that stands for every read of what could not be fetched.
    pub fn fetch_failure(&self) -> Option<String> {
        let has_failed = *self.promisors.has_failed();
        has_failed.then(|| self.fetch_failure_message())
    }

    /// Fetches `id` if a partial clone lacks it. A blob comes with others that are like it.
    pub(super) fn ensure_fetched(&self, id: Oid, kind: Kind) -> Result<()> {
        if self.unfetched([id]).is_empty() {
            return Ok(());
        }

        let may_fetch = !*self.promisors.has_failed();
        let mut batch = vec![id];
        if kind == Kind::Blob && may_fetch {
            batch.extend(self.missing_blobs_like(id));
        }
        self.prefetch(batch);

        if *self.promisors.has_failed() && !self.has(id) {
            bail!(self.fetch_failure_message());
        }
        Ok(())
    }

    fn missing_blobs_like(&self, blob: Oid) -> Vec<Oid> {
        let mut read_ahead = self.promisors.read_ahead();
        let mut similar = read_ahead.record_miss(blob, |tree| self.list_files(tree));

        let missing = self.unfetched(similar.iter().copied());
        similar.retain(|id| missing.contains(id));
        similar.truncate(read_ahead.batch_size());
        similar
    }

    /// Lists the files of `tree`. A tree that cannot be read has none to fetch ahead.
    fn list_files(&self, tree: Oid) -> Vec<ListedFile> {
        let files = self.changes(tree, &[]).unwrap_or_default();
        files
            .iter()
            .map(|file| ListedFile {
                blob: file.blob,
                extension: file.path.lower_extension(),
            })
            .collect()
    }

    /// Asks each promisor remote in turn for `ids`, and returns whether one sent them.
    fn fetch_objects(&self, ids: &BTreeSet<Oid>) -> bool {
        let count = text::count(ids.len(), "object");
        info!("fetching {count} that this partial clone lacks");

        let mut input = String::new();
        for id in ids {
            input += &format!("{id}\n");
        }
        self.promisors.remotes.iter().any(|remote| {
            self.git_without_snapshot()
                .args(FETCH_OBJECTS)
                .arg(remote)
                .run_with_input(input.as_bytes())
                .is_ok()
        })
    }

    /// Git's own error message is left out, because it may quote a password.
    fn fetch_failure_message(&self) -> String {
        let remote = text::shell_quote(&self.promisors.remotes[0]);
        format!(
            "this partial clone lacks files that {remote} did not send; see what \
             `git fetch {remote}` says, or run `git fsck`"
        )
    }
}
