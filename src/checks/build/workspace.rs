//! A workspace is where a build runs: the working tree if possible, or else a private checkout.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::ignored_folders::NODE_MODULES;
use super::path_map::PathMap;
use super::private_checkout::PrivateCheckout;
use super::python;
use crate::config::FILE;
use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};
use crate::progress::Progress;
use crate::scope::Update;

/// A `Workspace` is a folder that holds the tree being checked.
#[derive(Debug)]
pub struct Workspace {
    location: Location,
    /// These are the repository's other worktrees, any of which a Python environment may have
    /// installed.
    other_worktrees: Vec<PathBuf>,
}

#[derive(Debug)]
enum Location {
    /// The working tree is itself what is being checked.
    WorkingTree(PathBuf),
    /// The working tree has the same files as the commit, so it stands in for it.
    MatchingWorkingTree(PathBuf),
    Private(PrivateCheckout),
}

impl Workspace {
    /// Finds or makes a folder that holds `tree`, which is the tree that `update` builds.
    pub fn prepare(repo: &Repo, update: &Update, tree: Oid) -> Result<Self> {
        let other_worktrees = repo.other_worktrees()?;
        let location = choose_location(repo, update, tree, &other_worktrees)?;
        Ok(Self {
            location,
            other_worktrees,
        })
    }

    /// Returns the folder that holds the root of the tree.
    pub fn root(&self) -> &Path {
        match &self.location {
            Location::WorkingTree(root) | Location::MatchingWorkingTree(root) => root,
            Location::Private(checkout) => &checkout.root,
        }
    }

    /// Returns whether the workspace is a private checkout, which has only committed files.
    pub fn is_private(&self) -> bool {
        self.private_checkout().is_some()
    }

    /// Points the environment of `command`, which runs `script`, away from every other worktree.
    ///
    /// Returns a description of something that still leads to one, if anything does.
    pub fn isolate(&self, command: &mut Command, script: &str) -> Option<String> {
        let checkout = self.private_checkout();
        let own = checkout.and_then(|checkout| checkout.path_map.as_ref());
        if let Some(own) = own {
            command.envs(own.search_path_variables());
        }

        let others: Vec<PathMap> = self
            .other_worktrees
            .iter()
            .map(|worktree| PathMap::new(worktree, self.root()))
            .collect();
        let editable_install = python::redirect_installs(command, script, own, &others);

        if own.is_some_and(|own| own.is_mentioned_in(script.as_bytes())) {
            return Some("its command names that folder".to_owned());
        }
        if let Some(link) = checkout.and_then(|checkout| checkout.link_to_disk.as_ref()) {
            return Some(format!("the link {link} leads there"));
        }
        editable_install
    }

    /// Returns whether the workspace still holds `tree`. If not, something else may have been built.
    pub fn is_unchanged(&self, repo: &Repo, tree: Oid) -> Result<bool> {
        match self.location {
            Location::WorkingTree(_) => repo.snapshot_is_current(),
            Location::MatchingWorkingTree(_) => repo.disk_matches(tree, |_| true),
            Location::Private(_) => Ok(true),
        }
    }

    fn private_checkout(&self) -> Option<&PrivateCheckout> {
        match &self.location {
            Location::Private(checkout) => Some(checkout),
            _ => None,
        }
    }
}

fn choose_location(
    repo: &Repo,
    update: &Update,
    tree: Oid,
    other_worktrees: &[PathBuf],
) -> Result<Location> {
    let Some(commit) = update.pr_context.merge.or(update.tip_commit()) else {
        return Ok(Location::WorkingTree(repo.require_root()?.into()));
    };

    // An outer worktree's packages would lead the build to that worktree's files.
    let outer_worktree = worktree_providing_packages(repo, other_worktrees);

    // Just after `init` the policy is not yet committed. No build reads it, so it may differ.
    if outer_worktree.is_none() && repo.disk_matches(tree, is_policy_file)? {
        return Ok(Location::MatchingWorkingTree(repo.require_root()?.into()));
    }

    tracing::info!("the working tree cannot stand in for {commit}, so a private checkout is used");
    let _progress = Progress::start(
        "preparing a private checkout (or waiting for another run's)",
        None,
    );
    let mut checkout = PrivateCheckout::check_out(repo, commit)?;
    checkout.link_dependencies(repo, tree, &update.config().build)?;
    if let Some(outer_worktree) = outer_worktree {
        checkout.link_packages_from(outer_worktree)?;
    }
    Ok(Location::Private(checkout))
}

/// Returns the worktree around this one whose packages Node would use, since it searches upwards.
fn worktree_providing_packages<'a>(repo: &Repo, worktrees: &'a [PathBuf]) -> Option<&'a PathBuf> {
    let root = repo.root()?;
    if !root.join("package.json").exists() || root.join(NODE_MODULES).exists() {
        return None;
    }
    worktrees
        .iter()
        .find(|outer| root.starts_with(outer) && outer.join(NODE_MODULES).is_dir())
}

fn is_policy_file(path: &RepoPath) -> bool {
    path.bytes().eq_ignore_ascii_case(FILE.as_bytes())
}
