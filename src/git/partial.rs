//! Getting what a partial clone lacks. Left to itself, git makes one connection for each object.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, MutexGuard};

use anyhow::{Result, bail};

use super::command::Git;
use super::{Change, Oid, Repo};

/// How many files of one type come with the first that is missed. More come with each later one.
const NEIGHBOURS: usize = 200;
/// A run that misses more types of file than this is reading them all.
const FEW_TYPES: usize = 5;

/// As git asks for a missing object. A tree comes with those below it, and with no file.
const FETCH: [&str; 11] = [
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

#[derive(Default)]
pub(super) struct Fetching {
    /// The remotes that have what was left out. A whole clone has none.
    promisors: Vec<String>,
    pub(super) is_forbidden: bool,
    /// Held during a fetch. Once one has failed, no other is tried.
    has_failed: Mutex<bool>,
    view: Mutex<View>,
}

#[derive(Default)]
struct View {
    /// The trees that are being judged, each with its files once a miss has needed them.
    trees: HashMap<Oid, Option<Vec<Change>>>,
    /// The extension of each file that was missed.
    missed: Vec<String>,
}

impl Fetching {
    pub(super) fn of(repo: &gix::Repository) -> Self {
        let config = repo.config_snapshot();
        let is_promisor =
            |remote: &String| config.boolean(&format!("remote.{remote}.promisor")) == Some(true);
        let marked = repo
            .remote_names()
            .into_iter()
            .map(|remote| remote.to_string())
            .filter(is_promisor);
        let promisors: BTreeSet<_> = marked
            .chain(
                config
                    .string("extensions.partialClone")
                    .map(|remote| remote.to_string()),
            )
            .collect();
        Self {
            promisors: promisors.into_iter().collect(),
            ..Self::default()
        }
    }
}

fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().expect("no panic holds the lock")
}

impl Repo {
    pub fn is_partial(&self) -> bool {
        !self.fetching.promisors.is_empty()
    }

    /// From now on, what a partial clone lacks is an error, and no connection is made for it.
    pub fn offline(mut self) -> Self {
        (self.fetching.is_forbidden, self.fetching.has_failed) = (true, Mutex::new(true));
        self
    }

    /// Those of `ids` that a partial clone has yet to fetch. What any other repository lacks is lost, and is an error when read.
    pub fn unfetched(&self, ids: impl IntoIterator<Item = Oid>) -> BTreeSet<Oid> {
        if !self.is_partial() {
            return BTreeSet::new();
        }
        // Each miss would list the packs again, so only the first does.
        let mut listed = self.gix().objects.clone().into_inner();
        listed.refresh_never();
        let mut is_current = false;
        let is_lacking = |id: &Oid| {
            !gix::objs::Exists::exists(&listed, id)
                && !id.is_empty_tree()
                && (std::mem::replace(&mut is_current, true) || !self.has(*id))
        };
        ids.into_iter().filter(is_lacking).collect()
    }

    /// Fetches in one go what is about to be read. A failure is reported by the read.
    pub fn prefetch(&self, ids: impl IntoIterator<Item = Oid>) {
        if !self.is_partial() {
            return;
        }
        let ids = Vec::from_iter(ids);
        let mut has_failed = locked(&self.fetching.has_failed);
        let wanted: String = self
            .unfetched(ids)
            .iter()
            .map(|id| format!("{id}\n"))
            .collect();
        let fetch = |remote: &String| {
            self.lasting_git()
                .args(FETCH)
                .arg(remote)
                .bytes_from(wanted.as_bytes())
                .is_ok()
        };
        *has_failed =
            *has_failed || !(wanted.is_empty() || self.fetching.promisors.iter().any(fetch));
    }

    /// Says that files of `trees` may be read, so that they can be fetched together.
    pub fn keep_in_view(&self, trees: impl IntoIterator<Item = Oid>) {
        if self.is_partial() {
            let mut view = locked(&self.fetching.view);
            trees
                .into_iter()
                .for_each(|tree| _ = view.trees.entry(tree).or_default());
        }
    }

    /// A check that reads one page or manifest goes on to read the others.
    fn context_hash(&self, blob: Oid) -> Vec<Oid> {
        let View { trees, missed } = &mut *locked(&self.fetching.view);
        for (&tree, files) in trees.iter_mut() {
            let files = files.get_or_insert_with(|| self.changes(tree, &[]).unwrap_or_default());
            let Some(at) = files.iter().position(|file| file.blob == blob) else {
                continue;
            };
            let extension = files[at].path.lower_extension();
            missed.push(extension.clone());
            let reads_all = BTreeSet::from_iter(&*missed).len() > FEW_TYPES;
            let from_here = files[at..].iter().chain(&files[..at]);
            let alike =
                from_here.filter(|file| reads_all || file.path.lower_extension() == extension);
            let alike: Vec<_> = alike.map(|file| file.blob).collect();
            let lacking = self.unfetched(alike.iter().copied());
            return alike
                .into_iter()
                .filter(|id| lacking.contains(id))
                .take(NEIGHBOURS * missed.len().pow(2))
                .collect();
        }
        Vec::new()
    }

    /// Makes sure that a partial clone has `id`.
    pub(super) fn obtain(&self, id: Oid, is_blob: bool) -> Result<()> {
        if self.unfetched([id]).is_empty() {
            return Ok(());
        }
        let is_worth_trying = !*locked(&self.fetching.has_failed);
        let context_hash = if is_blob && is_worth_trying {
            self.context_hash(id)
        } else {
            Vec::new()
        };
        self.prefetch(context_hash.into_iter().chain([id]));
        if *locked(&self.fetching.has_failed) && !self.has(id) {
            bail!(self.unfetchable());
        }
        Ok(())
    }

    /// Git's complaint is left out, as it may quote a password.
    fn unfetchable(&self) -> String {
        let remote = crate::text::shell_word(&self.fetching.promisors[0]);
        format!(
            "this partial clone lacks files that {remote} did not send; see what `git fetch {remote}` says, or run `git fsck`"
        )
    }

    /// The one reason that stands for every read of what could not be fetched.
    pub fn fetch_failure(&self) -> Option<String> {
        locked(&self.fetching.has_failed).then(|| self.unfetchable())
    }
}
