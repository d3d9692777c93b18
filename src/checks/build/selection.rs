//! This module picks the builds whose `paths` and `branches` fit an update.

use anyhow::Result;

use crate::config::Build;
use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};
use crate::scope::Update;

/// Returns the builds that must pass for `update`, whose tip has `tree`.
pub fn select_builds<'a>(repo: &Repo, update: &'a Update, tree: Oid) -> Result<Vec<&'a Build>> {
    let changed = changed_paths(repo, update, tree)?;

    let builds = update.config().build.iter();
    Ok(builds
        .filter(|build| is_selected(build, update, &changed))
        .collect())
}

/// Returns the paths in which `tree` differs from the old tip, or else from its published bases.
fn changed_paths(repo: &Repo, update: &Update, tree: Oid) -> Result<Vec<RepoPath>> {
    let bases = match &update.known_old {
        Some(old) => std::slice::from_ref(old),
        None => &update.bases,
    };
    if bases.is_empty() {
        return repo.touched(repo.empty_tree(), tree);
    }

    let mut changed = Vec::new();
    for &base in bases {
        changed.extend(repo.touched(repo.tree_of(base)?, tree)?);
    }
    Ok(changed)
}

fn is_selected(build: &Build, update: &Update, changed: &[RepoPath]) -> bool {
    let has_changes = match &build.paths {
        Some(paths) => changed.iter().any(|path| paths.matches(path)),
        None => !changed.is_empty(),
    };
    let Some(branches) = &build.branches else {
        return has_changes;
    };

    // A new branch at a published commit changes nothing. But that commit was published under
    // another name, which may not have selected this build.
    let is_new_name = update.old.is_none() && update.commits.is_empty();

    let branch = update.branch();
    branch.is_some_and(|name| branches.matches_branch(name)) && (has_changes || is_new_name)
}
