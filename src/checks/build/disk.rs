//! This module holds what the builds of one target know about the user's working tree.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::ignored::{NODE_MODULES, holds_packages};
use super::target::{Source, Target};
use super::watch::Watch;
use crate::config::is_policy_file;
use crate::fs::path::RepoPath;
use crate::fs::platform::canonicalize;
use crate::git::{DiskStatus, Oid, Repo};

/// A `Disk` is the working tree as it was before any build ran.
#[derive(Debug)]
pub struct Disk<'r> {
    repo: &'r Repo,
    pub root: &'r Path,
    pub status: DiskStatus,
    pub other_worktrees: Vec<PathBuf>,
    head: Option<Oid>,
    /// This watches the target's files, if the working tree has exactly those.
    watch: Option<Watch>,
}

impl<'r> Disk<'r> {
    /// Looks at the working tree of `repo`, on behalf of `target`. A bare repository has none.
    pub fn read(repo: &'r Repo, target: &Target) -> Result<Option<Self>> {
        let Some(root) = repo.root() else {
            return Ok(None);
        };
        let head = repo.head()?;

        // The watch starts first, so that no edit can fall between it and the status.
        let files = files_to_watch(repo, target, head)?;
        let mut watch = files.map(|files| Watch::start(root, &files));
        let status = repo.disk_status()?;

        // Just after `init` the policy is not yet committed. No build reads it, so it may differ.
        let is_clean = !status.has_changes() && status.untracked.iter().all(is_policy_file);
        if target.source == Source::Commit && !is_clean {
            watch = None;
        }

        Ok(Some(Self {
            repo,
            root,
            status,
            other_worktrees: repo.other_worktrees()?,
            head,
            watch,
        }))
    }

    /// Returns whether the working tree has the target's files, and no others but ignored ones.
    pub fn holds_target(&self) -> bool {
        self.watch.is_some()
    }

    /// Returns the ignored paths that are new, or `None` if anything else has changed: the target's
    /// files, the index, `HEAD`, or which untracked files there are.
    pub fn new_outputs_if_undisturbed(&self) -> Result<Option<Vec<RepoPath>>> {
        let mut now = self.repo.disk_status()?;
        let is_undisturbed = self
            .watch
            .as_ref()
            .is_some_and(|watch| !watch.saw_a_write())
            && self.repo.head()? == self.head
            && now.is_like(&self.status);

        let before: HashSet<&RepoPath> = self.status.ignored.iter().collect();
        now.ignored.retain(|path| !before.contains(path));
        Ok(is_undisturbed.then_some(now.ignored))
    }

    /// Returns the worktree around this one whose packages Node would use, since it searches upwards.
    pub fn outer_worktree_with_packages(&self) -> Option<&Path> {
        if !self.root.join("package.json").exists() || self.root.join(NODE_MODULES).exists() {
            return None;
        }

        let mut worktrees = self.other_worktrees.iter().map(PathBuf::as_path);
        worktrees.find(|outer| self.root.starts_with(outer) && outer.join(NODE_MODULES).is_dir())
    }

    /// Returns the other worktree whose packages this one uses. Their links lead to that one's files.
    pub fn worktree_providing_packages(&self) -> Option<&Path> {
        let is_linked_to = |worktree: &&PathBuf| {
            self.status.ignored.iter().any(|path| {
                let link = self.root.join(path.as_path());
                let theirs = worktree.join(path.as_path());
                link.is_symlink()
                    && holds_packages(&link)
                    && canonicalize(link).is_ok_and(|real| real == theirs)
            })
        };

        let linked = self
            .other_worktrees
            .iter()
            .find(is_linked_to)
            .map(PathBuf::as_path);
        linked.or_else(|| self.outer_worktree_with_packages())
    }
}

/// Returns the files of `target`, or `None` if the working tree is known not to be the target.
fn files_to_watch(
    repo: &Repo,
    target: &Target,
    head: Option<Oid>,
) -> Result<Option<Vec<RepoPath>>> {
    match target.source {
        Source::WorkingTree => {
            // The tree adds the untracked files, and the index those of the submodules.
            let mut files = repo.index_listing()?.files;
            let added = repo.changes(target.tree, &Vec::from_iter(tree_of(repo, head)?))?;
            files.extend(added.into_iter().map(|file| file.path));
            Ok(Some(files))
        }
        Source::Commit if tree_of(repo, head)? == Some(target.tree) => {
            let index = repo.index_listing()?;
            Ok(index.sees_every_file.then_some(index.files))
        }
        Source::Commit | Source::Index => Ok(None),
    }
}

fn tree_of(repo: &Repo, commit: Option<Oid>) -> Result<Option<Oid>> {
    commit.map(|commit| repo.tree_of(commit)).transpose()
}
