//! Where a build runs: in the working tree if that is the tree being judged, or else in a private checkout.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

use super::dependencies::{Lender, PACKAGES};
use super::python;
use crate::config::FILE;
use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};
use crate::progress::Progress;
use crate::scope::Update;
use crate::text;

pub struct Site {
    pub root: PathBuf,
    place: Place,
    /// Other worktrees of the repository, which an active environment may have installed.
    others: Vec<PathBuf>,
}

enum Place {
    /// The working tree, judged as it stands.
    Disk,
    /// The working tree, standing in for a commit that it equals.
    SameAsDisk,
    Private {
        lender: Option<Lender>,
        leak: Option<String>,
        _lock: File,
    },
}

/// A name for a repository that gives nothing away.
pub fn mark(git_dir: &Path) -> String {
    text::digest([git_dir.as_os_str().as_encoded_bytes()])
}

/// Just after `init` the policy is not yet committed, and no build reads it.
fn is_policy(path: &RepoPath) -> bool {
    path.bytes().eq_ignore_ascii_case(FILE.as_bytes())
}

impl Site {
    pub fn prepare(repo: &Repo, update: &Update, tree: Oid) -> Result<Self> {
        let others = repo.other_worktrees()?;
        let Some(commit) = update.pr_context.merge.or(update.tip_commit()) else {
            return Ok(Self {
                root: repo.require_root()?.into(),
                place: Place::Disk,
                others,
            });
        };
        let lacks_packages =
            |root: &&Path| root.join("package.json").exists() && !root.join(PACKAGES).exists();
        let outer = repo.root().filter(lacks_packages).and_then(|root| {
            others
                .iter()
                .find(|other| root.starts_with(other) && other.join(PACKAGES).is_dir())
        });
        if outer.is_none() && repo.disk_matches(tree, is_policy)? {
            return Ok(Self {
                root: repo.require_root()?.into(),
                place: Place::SameAsDisk,
                others,
            });
        }
        let _progress = Progress::start(
            "preparing a private checkout (or waiting for another run's)",
            None,
        );
        let cache = etcetera::choose_base_strategy()
            .context("there is no cache folder for a private checkout; set XDG_CACHE_HOME")?
            .cache_dir();
        let home = cache
            .join("steward/checkouts")
            .join(mark(repo.common_dir()));
        let lock = || {
            fs::create_dir_all(home.join("trees"))?;
            let lock = File::create(home.join("lock"))?;
            lock.lock().map(|()| lock)
        };
        let lock = lock().with_context(|| {
            format!(
                "cannot make a private checkout in {}; set XDG_CACHE_HOME to a folder you can write",
                home.display()
            )
        })?;
        // Some tools take the project's name from its folder.
        let root = dunce::canonicalize(home.join("trees"))?.join(
            repo.root()
                .and_then(Path::file_name)
                .unwrap_or("checkout".as_ref()),
        );
        if root.is_symlink() {
            fs::remove_file(&root)?;
        }
        repo.check_out(commit, &root).with_context(|| {
            format!(
                "cannot check out the commit to build it; deleting {} starts afresh",
                home.display()
            )
        })?;
        let lender = repo
            .root()
            .map(|disk| {
                repo.ignored()
                    .map(|ignored| Lender::new(disk, &root, ignored))
            })
            .transpose()?;
        let leak = lender
            .as_ref()
            .map(|lender| lender.lend(repo, tree, &update.config().build))
            .transpose()?
            .flatten();
        outer
            .map(|outer| Lender::lend_packages(outer, &root))
            .transpose()?;
        Ok(Self {
            root,
            place: Place::Private {
                lender,
                leak,
                _lock: lock,
            },
            others,
        })
    }

    pub fn is_private(&self) -> bool {
        matches!(self.place, Place::Private { .. })
    }

    /// What a failure may owe to where it ran. Some tools, such as static file servers, pass over any path with a dot folder in it.
    pub fn caveat(&self) -> String {
        let is_hidden = self
            .root
            .iter()
            .any(|name| name.as_encoded_bytes().starts_with(b"."));
        let cure = if is_hidden {
            "; if a dot folder in that path upsets it, set XDG_CACHE_HOME to a plain one"
        } else {
            ""
        };
        if self.is_private() {
            format!(". It ran in {}{cure}", self.root.display())
        } else {
            String::new()
        }
    }

    /// Points a command's environment away from the working tree, and says what still leads there.
    pub fn isolate(&self, command: &mut Command, script: &str) -> Option<String> {
        let own = if let Place::Private {
            lender: Some(lender),
            ..
        } = &self.place
        {
            Some(lender)
        } else {
            None
        };
        command.envs(own.into_iter().flat_map(Lender::environment));
        let others: Vec<_> = self
            .others
            .iter()
            .map(|other| Lender::new(other, &self.root, Vec::new()))
            .collect();
        let editable = python::redirect_installs(own, &others, &self.root, command, script);
        let lent = if let Place::Private { leak, .. } = &self.place {
            leak.clone()
        } else {
            None
        };
        let is_named = own.is_some_and(|lender| lender.is_named_in(script.as_bytes()));
        is_named
            .then(|| "its command names that folder".to_owned())
            .or(lent)
            .or(editable)
    }

    /// A file edited while the build ran means that something else was built.
    pub fn is_unchanged(&self, repo: &Repo, tree: Oid) -> Result<bool> {
        match self.place {
            Place::Disk => repo.snapshot_is_current(),
            Place::SameAsDisk => repo.disk_matches(tree, |_| true),
            Place::Private { .. } => Ok(true),
        }
    }
}
