//! The only place that names gix or runs git.
//!
//! Reading goes through gix, so a push starts no process. Git is asked for what gix cannot
//! read, and for whatever depends on the user's filters, credentials or hooks.

mod changing;
mod checkout;
mod command;
mod dry_run;
mod history;
mod ignores;
mod lfs;
mod merge;
mod objects;
mod opening;
mod partial;
mod refs;
mod setup;
mod snapshot;
mod sparse;
mod trees;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use thread_local::ThreadLocal;

pub use changing::Refusal;
pub use command::forget_repository;
pub use dry_run::{HookCall, ScratchRepo, ask_git, rehearse_push};
pub use history::Node;
pub use ignores::Ignores;
pub use objects::{Blob, Commit, Target};
pub use refs::Ref;
pub use setup::HooksSetting;
pub use trees::{Change, Folder, Item};

pub type Oid = gix::ObjectId;

pub const DEEPEN: &str = "run `git fetch --unshallow`, or in Actions set `fetch-depth: 0`";

/// gix refuses an object past this size, and git streams it instead.
const WHOLE_OBJECT_LIMIT: usize = 16 << 20;

/// A commit's trees are read again as its child's parents.
const OBJECT_CACHE: usize = 512 << 10;

pub struct Repo {
    shared: gix::ThreadSafeRepository,
    per_thread: ThreadLocal<gix::Repository>,
    root: Option<PathBuf>,
    git_dir: PathBuf,
    common_dir: PathBuf,
    /// Commits whose parents a shallow clone lacks.
    shallow: HashSet<Oid>,
    fetching: partial::Fetching,
    /// Holds the objects of index and working tree snapshots.
    scratch: Option<tempfile::TempDir>,
}

impl Repo {
    /// The repository that git would use from the current directory.
    pub fn discover() -> Result<Self> {
        Self::at(
            &std::env::current_dir()
                .context("the current directory is gone; change to a repository")?,
        )
    }

    pub fn at(here: &Path) -> Result<Self> {
        let shared = opening::open(here)?;
        let local = shared.to_thread_local();
        let absolute = |path: &Path| {
            dunce::canonicalize(path).with_context(|| format!("cannot open {}", path.display()))
        };
        let shallow = local
            .shallow_commits()
            .context("cannot read the shallow clone's boundary")?;
        Ok(Self {
            root: local.workdir().map(absolute).transpose()?,
            git_dir: absolute(local.git_dir())?,
            common_dir: absolute(local.common_dir())?,
            shallow: shallow
                .iter()
                .flat_map(|commits| commits.iter().copied())
                .collect(),
            fetching: partial::Fetching::of(&local),
            per_thread: ThreadLocal::new(),
            scratch: None,
            shared,
        })
    }

    fn gix(&self) -> &gix::Repository {
        self.per_thread.get_or(|| {
            let mut local = self.shared.to_thread_local();
            local.object_cache_size(OBJECT_CACHE);
            local
        })
    }

    /// The top of the working tree. A bare repository has none.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    pub fn require_root(&self) -> Result<&Path> {
        self.root()
            .context("this needs a working tree, and the repository is bare; run it in a clone")
    }

    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// Where steward keeps private state, shared by all worktrees.
    pub fn state_dir(&self) -> PathBuf {
        self.common_dir.join("steward")
    }

    pub fn setting(&self, key: &str) -> Option<String> {
        // gix does not read what `git -c` hands to a hook.
        let passed = std::env::var("GIT_CONFIG_PARAMETERS")
            .ok()
            .and_then(|words| shlex::split(&words))
            .unwrap_or_default();
        let passed = passed
            .iter()
            .rev()
            .filter_map(|pair| pair.split_once('='))
            .find(|(name, _)| name.eq_ignore_ascii_case(key));
        passed
            .map(|(_, value)| value.to_owned())
            .or_else(|| Some(self.gix().config_snapshot().string(key)?.to_string()))
    }

    pub fn is_sparse(&self) -> bool {
        self.root.is_some()
            && self.gix().config_snapshot().boolean("core.sparseCheckout") == Some(true)
    }

    pub fn is_rebasing(&self) -> bool {
        ["rebase-merge", "rebase-apply"]
            .iter()
            .any(|folder| self.git_dir.join(folder).is_dir())
    }
}

/// Reads a full object id.
pub fn parse_id(hex: &str) -> Option<Oid> {
    Oid::from_hex(hex.as_bytes()).ok()
}

/// An id as people read it.
pub fn short(id: Oid) -> String {
    id.to_hex_with_len(10).to_string()
}
