//! A target is the tree that an update's builds judge, and what that tree is to the user.

use std::sync::OnceLock;

use anyhow::Result;

use crate::git::{Change, CheckoutContent, Oid, Repo};
use crate::scope::Update;
use crate::text;

/// A `Target` is a tree to build.
#[derive(Debug)]
pub struct Target {
    pub tree: Oid,
    /// This is the commit that has the tree, or else the one that the tree would be committed on.
    pub head: Option<Oid>,
    /// This says whether `head` has this very tree.
    pub is_committed: bool,
    pub source: Source,
    /// Targets with the same branch may share their outputs. One on no branch has its commit here.
    pub branch: String,
    /// This is a digest of all the commands in the policy, whether or not they are selected.
    pub commands: String,
    files: OnceLock<Vec<Change>>,
}

/// A `Source` is where a target's tree comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Commit,
    WorkingTree,
    Index,
}

impl Target {
    /// Returns the target of `update`, whose tip has `tip_tree`.
    pub fn of_update(repo: &Repo, update: &Update, tip_tree: Oid) -> Result<Self> {
        // A pull request's own changes select the builds, but they run on the result of merging it.
        let mut target = match update.pr_context.merge.or(update.tip_commit()) {
            Some(commit) => Self::of_commit(repo, update, commit)?,
            None => Self::of_snapshot(repo, update, tip_tree)?,
        };
        if let Some(name) = &update.name {
            target.branch.clone_from(name);
        }
        Ok(target)
    }

    /// Returns the target of a commit that is on no branch, under the policy of `update`.
    pub fn of_commit(repo: &Repo, update: &Update, commit: Oid) -> Result<Self> {
        Ok(Self {
            tree: repo.tree_of(commit)?,
            head: Some(commit),
            is_committed: true,
            source: Source::Commit,
            branch: commit.to_string(),
            commands: digest_of_commands(update),
            files: OnceLock::new(),
        })
    }

    fn of_snapshot(repo: &Repo, update: &Update, tree: Oid) -> Result<Self> {
        let head_tree = update.new.map(|head| repo.tree_of(head)).transpose()?;
        Ok(Self {
            tree,
            head: update.new,
            is_committed: head_tree == Some(tree),
            source: if update.is_staged {
                Source::Index
            } else {
                Source::WorkingTree
            },
            branch: update.new.unwrap_or(tree).to_string(),
            commands: digest_of_commands(update),
            files: OnceLock::new(),
        })
    }

    /// Returns the tree's files, sorted by path. They are listed on the first call.
    pub fn files(&self, repo: &Repo) -> Result<&[Change]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }

        let files = repo.changes(self.tree, &[])?;
        Ok(self.files.get_or_init(|| files))
    }

    /// Returns what a checkout of this target holds.
    pub fn content(&self) -> CheckoutContent {
        CheckoutContent {
            tree: self.tree,
            head: self.head,
        }
    }
}

fn digest_of_commands(update: &Update) -> String {
    let builds = update.config().build.iter();
    text::digest(builds.flat_map(|build| [&build.run, &build.dir]))
}
