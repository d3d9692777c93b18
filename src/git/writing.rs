//! Makes commits and moves local refs.
//!
//! This goes through the user's git, so that their identity, signing key and hooks apply.

use anyhow::{Context, Result};

use super::command::GitCommand;
use super::id::{Oid, parse_id_bytes};
use super::repo::Repo;

impl Repo {
    /// Makes a commit as the user, and moves no ref.
    pub fn make_commit(&self, tree: Oid, parents: &[Oid], message: &str) -> Result<Oid> {
        let mut git = self.git();
        git.args(["commit-tree", &tree.to_string()]);
        for parent in parents {
            git.args(["-p", &parent.to_string()]);
        }

        // Unlike `git commit`, `git commit-tree` does not read this setting.
        if self.is_enabled("commit.gpgSign") {
            git.arg("-S");
        }

        let printed = git
            .run_with_input(message.as_bytes())
            .context("cannot make the commit")?;
        parse_id_bytes(printed.trim_ascii()).context("git did not print a commit id")
    }

    /// Creates the ref `name`. It is an error if that ref exists.
    pub fn create_ref(&self, name: &str, id: Oid) -> Result<()> {
        // The empty argument is the value that the ref must have now.
        self.git()
            .args(["update-ref", name, &id.to_string(), ""])
            .run()
            .with_context(|| format!("cannot create {name}"))
    }

    /// Deletes the ref `name`.
    pub fn delete_ref(&self, name: &str) -> Result<()> {
        self.git()
            .args(["update-ref", "-d", name])
            .run()
            .with_context(|| format!("cannot delete {name}"))
    }

    /// Moves a local branch forward to `commit`, and returns whether git allowed that.
    pub fn fast_forward(&self, branch: &str, commit: Oid) -> bool {
        // A fetch from the repository itself refuses to lose a commit, and refuses a branch that is
        // checked out in any worktree.
        self.git()
            .args(["fetch", "-q", "--no-write-fetch-head", "--no-tags"])
            .args(["--no-recurse-submodules", "--no-auto-gc", "."])
            .arg(format!("{commit}:refs/heads/{branch}"))
            .run()
            .is_ok()
    }
}
