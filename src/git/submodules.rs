//! Looks into the submodules that are checked out in a working tree.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use tracing::info;

use super::command::{GitCommand, git_in, nul_separated};
use super::diff::Submodule;
use super::id::parse_id_bytes;
use super::repo::Repo;
use crate::fs::path::RepoPath;
use crate::fs::platform::canonicalize;

impl Repo {
    /// Returns the outermost ignored paths inside the submodules. One that git cannot read has none.
    pub fn ignored_in_submodules(&self) -> Vec<RepoPath> {
        let paths = self
            .root()
            .and_then(|root| ignored_in_submodules(root).ok());
        paths.unwrap_or_default()
    }

    /// Opens the submodule at `path`, if it is checked out. Git pushes no other.
    ///
    /// Nothing is fetched for it.
    pub fn open_submodule(&self, path: &RepoPath) -> Option<Self> {
        let root = self.root()?.join(path.normalised()?.as_path());
        // A link could lead back to this repository.
        let is_real_folder = canonicalize(&root).is_ok_and(|real| real == root);
        if !is_real_folder || Some(&*root) == self.root() || !root.join(".git").exists() {
            return None;
        }

        match Self::at_exactly(&root) {
            Ok(submodule) => Some(submodule.offline()),
            Err(error) => {
                info!("cannot open a submodule: {error:#}");
                None
            }
        }
    }

    /// Returns whether a push sends the submodules' commits too. `mode` is its `--recurse-submodules`.
    pub fn pushes_submodules(&self, mode: Option<&str>) -> bool {
        let mode = mode
            .map(str::to_owned)
            .or_else(|| self.setting("push.recurseSubmodules"));
        match mode {
            Some(mode) => !matches!(mode.as_str(), "no" | "false" | "check"),
            None => self.setting("submodule.recurse").as_deref() == Some("true"),
        }
    }

    /// Returns whether the commit of `submodule` is known to be on this machine only.
    ///
    /// That is so if the submodule is checked out, and none of its tracking refs reaches the commit.
    pub fn is_unpushed(&self, submodule: &Submodule) -> bool {
        let Some(root) = self.root().map(|root| root.join(submodule.path.as_path())) else {
            return false;
        };
        if !root.join(".git").exists() {
            return false;
        }

        let commit = submodule.commit.to_string();
        let unreached = git_in(&root)
            .args(["rev-list", "-1", &commit, "--not", "--remotes"])
            .read_text();
        if !unreached.is_ok_and(|listing| listing == commit) {
            return false;
        }

        // A shallow submodule fetches its commit by id, which leaves no tracking ref.
        let boundary = git_in(&root)
            .args(["rev-parse", "--git-path", "shallow"])
            .read_text()
            .and_then(|file| Ok(fs::read_to_string(root.join(file))?));
        !boundary.is_ok_and(|ids| ids.contains(&commit))
    }
}

/// Returns the submodules in the index of the working tree at `root`.
pub(super) fn list_submodules(root: &Path) -> Result<Vec<Submodule>> {
    parse_submodules(&ls_files(root).arg("--stage").read_bytes()?)
}

/// Returns the submodules in what `git ls-files -z --stage` prints.
pub(super) fn parse_submodules(index: &[u8]) -> Result<Vec<Submodule>> {
    let mut submodules = Vec::new();
    for record in nul_separated(index) {
        // Git lists a submodule as `160000 ID 0<tab>PATH`.
        if let Some(id_and_path) = record.strip_prefix(b"160000 ")
            && let Some((id, path)) = id_and_path.split_once_str(" 0\t")
        {
            submodules.push(Submodule {
                path: RepoPath::new(path),
                commit: parse_id_bytes(id).context("git listed a malformed id")?,
            });
        }
    }
    Ok(submodules)
}

/// Returns the outermost ignored paths inside the submodules of the working tree at `root`.
pub(super) fn ignored_in_submodules(root: &Path) -> Result<Vec<RepoPath>> {
    let mut paths = Vec::new();
    if !root.join(".gitmodules").exists() {
        return Ok(paths);
    }

    for Submodule { path, .. } in list_submodules(root)? {
        let module = root.join(path.as_path());
        if module.join(".git").exists() {
            let inside = [list_ignored(&module)?, ignored_in_submodules(&module)?].concat();
            paths.extend(inside.iter().map(|ignored| path.join(ignored.bytes())));
        }
    }
    Ok(paths)
}

/// Returns the outermost ignored paths of the working tree at `root`.
///
/// Unlike `git status`, this reads no object, so it works in a checkout whose snapshot is gone.
pub(super) fn list_ignored(root: &Path) -> Result<Vec<RepoPath>> {
    let listing = ls_files(root)
        .args(["--others", "--ignored", "--exclude-standard", "--directory"])
        .read_bytes()?;

    let mut paths: Vec<RepoPath> = Vec::new();
    for path in nul_separated(&listing) {
        let path = RepoPath::new(path.strip_suffix(b"/").unwrap_or(path));
        // A folder is also listed if all that it holds is ignored, and its content follows it.
        paths.pop_if(|folder| path.is_below(folder));
        paths.push(path);
    }
    Ok(paths)
}

/// Returns a `git ls-files` for the repository at `root`, and never for one around it.
fn ls_files(root: &Path) -> Command {
    let mut git = git_in(root);
    git.settings(&["core.fsmonitor=false"]).args([
        "--git-dir=.git",
        "--work-tree=.",
        "ls-files",
        "-z",
    ]);
    git
}
