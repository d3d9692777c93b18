//! Looks into the submodules that are checked out in the working tree.

use std::fs;

use super::command::{GitCommand, git_in};
use super::diff::Submodule;
use super::repo::Repo;

impl Repo {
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
