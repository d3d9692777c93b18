//! This module finds a repository's default branch, and the tips of its other long-lived branches.

use crate::config::USUAL_TRUNKS;
use crate::git::{BRANCHES, Oid, Repo};

/// Returns the name of the branch that the team's work ends up on.
pub fn default_branch(repo: &Repo) -> String {
    if let Some(name) = default_of_remote(repo) {
        return name;
    }

    let checked_out = checked_out_branch(repo);
    let configured = repo.setting("init.defaultBranch");
    let mut usual = USUAL_TRUNKS.map(str::to_owned).to_vec();
    usual.extend(configured);
    usual.retain(|name| tip(repo, name).is_some());

    match checked_out {
        Some(name) if usual.is_empty() || usual.contains(&name) => name,
        _ => usual.into_iter().next().unwrap_or(USUAL_TRUNKS[0].into()),
    }
}

/// Returns the short name of the branch that is checked out, even if it has no commit yet.
pub fn checked_out_branch(repo: &Repo) -> Option<String> {
    let full_name = repo.head_branch()?;
    full_name.strip_prefix(BRANCHES).map(str::to_owned)
}

/// Returns the tip of the branch `name`: the local one, unless the remote's is ahead of it.
pub fn tip(repo: &Repo, name: &str) -> Option<Oid> {
    let find = |folder: &str| repo.as_commit(repo.find_ref(&format!("{folder}{name}"))?);

    match (find(BRANCHES), find(&tracking_folder(repo))) {
        (Some(local), Some(remote)) if repo.is_ancestor(local, remote).unwrap_or(false) => {
            Some(remote)
        }
        (local, remote) => local.or(remote),
    }
}

fn default_of_remote(repo: &Repo) -> Option<String> {
    let folder = tracking_folder(repo);
    let full_name = repo.full_name(&format!("{folder}HEAD"))?;

    // A `HEAD` that is not a symbolic ref names no branch.
    let name = full_name.strip_prefix(&folder)?;
    (name != "HEAD").then(|| name.to_owned())
}

/// Returns the folder of the refs that track `origin`, or the only remote if that has another name.
fn tracking_folder(repo: &Repo) -> String {
    match repo.remotes().as_slice() {
        [only] => format!("refs/remotes/{only}/"),
        _ => "refs/remotes/origin/".to_owned(),
    }
}
