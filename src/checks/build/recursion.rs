//! This module keeps a build that runs steward from starting that same build again.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::git::Repo;
use crate::text;

/// This variable lists the ids of the repositories whose builds a process is inside.
const BUILDING_VARIABLE: &str = "STEWARD_BUILDING";

/// Returns a name for the repository at `git_dir` that does not reveal the path.
pub fn repository_id(git_dir: &Path) -> String {
    text::digest([git_dir.as_os_str().as_encoded_bytes()])
}

/// Returns whether this process was started by a build of `repo`.
pub fn is_inside_build(repo: &Repo) -> bool {
    env::var(BUILDING_VARIABLE).is_ok_and(|ids| ids.contains(&repository_id(repo.common_dir())))
}

/// Marks `command` as a build of `repo` that runs in `root`, which may be a repository of its own.
pub fn mark_as_build(command: &mut Command, repo: &Repo, root: &Path) {
    let outer_ids = env::var(BUILDING_VARIABLE).unwrap_or_default();
    let repo_id = repository_id(repo.common_dir());
    let checkout_id = repository_id(&root.join(".git"));

    command.env(
        BUILDING_VARIABLE,
        format!("{outer_ids}{repo_id} {checkout_id} "),
    );
}
