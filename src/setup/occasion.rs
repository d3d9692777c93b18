//! This module tells whether `steward install` has a clone to work on.
//!
//! A package's `prepare` script runs in many places that are none, such as an unpacked archive, a
//! container's build, or another project's `node_modules`. It must not fail there.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use crate::config::FILE;
use crate::fs::path::{RepoPath, working_tree_root};
use crate::fs::platform::canonicalize;
use crate::git::{self, Repo};

/// A package manager runs these scripts when it installs a project.
const INSTALL_SCRIPTS: [&str; 6] = [
    "preinstall",
    "install",
    "postinstall",
    "preprepare",
    "prepare",
    "postprepare",
];

/// An `Occasion` is what `steward install` finds where it is started.
#[derive(Debug)]
pub enum Occasion {
    Clone(Box<Repo>),
    /// There is nothing to guard, for this reason.
    Needless(&'static str),
    /// There is a clone, which stays unguarded for this reason.
    Impossible(String),
}

impl Occasion {
    /// Looks at the current directory and the environment.
    pub fn find() -> Result<Self> {
        let folder = env::current_dir()
            .and_then(canonicalize)
            .context("the current directory is gone; change to a repository")?;

        let repo = match Repo::at(&folder) {
            Ok(repo) => repo,
            Err(_) if working_tree_root(&folder).is_none() => {
                return Ok(Self::Needless("this folder is not in a git repository"));
            }
            // A container may get a worktree's `.git` file without what it points to.
            Err(error) if is_package_script() => return Ok(Self::Impossible(format!("{error:#}"))),
            Err(error) => return Err(error),
        };

        if is_package_script() && is_ci() {
            return Ok(Self::Needless("a package script is running in CI"));
        }
        if is_package_script() && is_guest(&repo, &folder) {
            return Ok(Self::Needless("this package is inside another project"));
        }
        if !git::is_available() {
            let reason = "git is not on PATH; install it, and run `steward install`";
            return Ok(Self::Impossible(reason.to_owned()));
        }
        Ok(Self::Clone(Box::new(repo)))
    }
}

/// Returns whether npm, pnpm, yarn or bun is running steward as part of an install.
pub fn is_package_script() -> bool {
    env::var("npm_lifecycle_event").is_ok_and(|name| INSTALL_SCRIPTS.contains(&name.as_str()))
}

fn is_ci() -> bool {
    env::var("CI").is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false"))
}

/// Returns whether the package in `folder` only happens to be inside the working tree of `repo`.
fn is_guest(repo: &Repo, folder: &Path) -> bool {
    let Some(root) = repo.root() else {
        return false;
    };
    let Some(path) = RepoPath::from_disk_path(root, folder).filter(|path| !path.is_root()) else {
        return false;
    };

    let is_dependency = path.components().any(|name| name == b"node_modules");
    let has_own_policy = folder.join(FILE).exists() && !root.join(FILE).exists();
    let paths = [path];
    let is_ignored = || repo.ignored_among(&paths).is_ok_and(|it| !it.is_empty());
    is_dependency || has_own_policy || is_ignored()
}
