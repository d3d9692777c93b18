//! Describes a file that a policy extends, and that is in a commit which this clone lacks.

use std::fmt;
use std::path::Path;

use crate::fs::path::RepoPath;
use crate::git::Submodule;
use crate::text::shell_quote;

/// `NotFetched` is the error that a policy extends a file which this clone does not have.
///
/// Unlike a mistake, it says nothing about the policy, which may be as strict as any.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NotFetched {
    /// This is the file that could not be read.
    pub path: RepoPath,
    /// This says how to get it.
    pub next_step: String,
    submodule: RepoPath,
    commit: String,
}

impl NotFetched {
    /// Makes the error for `path` in `submodule`, which is `outermost` or is inside that. `root` is
    /// the top of the working tree, if there is one.
    pub(super) fn new(
        path: &RepoPath,
        submodule: &Submodule,
        outermost: &RepoPath,
        root: Option<&Path>,
    ) -> Self {
        let commit = submodule.commit.to_string();
        let next_step = match root.map(|root| root.join(submodule.path.as_path())) {
            Some(folder) if folder.join(".git").exists() => {
                let folder = shell_quote(&submodule.path.text());
                format!("run `git -C {folder} fetch origin {commit}`")
            }
            Some(folder) if folder.is_dir() => {
                let folder = shell_quote(&outermost.text());
                format!("run `git submodule update --init --recursive -- {folder}`")
            }
            // The checkout no longer has the submodule, but any store may hold its commit.
            _ => format!("run `git fetch URL {commit}` with the submodule's URL"),
        };

        Self {
            path: path.clone(),
            next_step,
            submodule: submodule.path.clone(),
            commit,
        }
    }
}

impl fmt::Display for NotFetched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "it extends {}, and this clone lacks the commit at which the submodule {} is pinned; {}",
            self.path, self.submodule, self.next_step
        )
    }
}

impl std::error::Error for NotFetched {}
