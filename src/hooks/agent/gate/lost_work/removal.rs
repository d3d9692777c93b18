//! Finds what would go with a folder or a whole worktree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::context::CallContext;
use super::file_search::FileSearch;
use super::loss::Loss;
use super::{commits, nested, rebuildable};
use crate::fs::path::{RepoPath, parent_folder, working_tree_root};
use crate::fs::platform::canonicalize;
use crate::git::{Difference, FileStatus, Listing, Repo};
use crate::hooks::shell::native_path;

/// Returns what `git worktree remove --force NAME` would destroy.
pub fn of_worktree(context: &CallContext<'_>, name: &str) -> Result<Vec<Loss>> {
    // Git takes a worktree's path, or the last names in that path.
    let path = canonicalize(context.dir().join(native_path(name))).ok();
    let mut roots = context.repo.other_worktrees()?;
    roots.extend(context.repo.root().map(Path::to_owned));

    let exact = roots.iter().find(|root| Some(*root) == path.as_ref());
    match exact.or_else(|| roots.iter().find(|root| root.ends_with(name))) {
        Some(root) => of_whole_tree(context, root),
        None => Ok(Vec::new()),
    }
}

/// Returns what removing `paths` would destroy in the repository and in its other worktrees.
pub fn of_paths(context: &CallContext<'_>, paths: &[PathBuf]) -> Result<Vec<Loss>> {
    let repo = context.repo;
    let is_removed = |folder: &Path| paths.iter().any(|path| folder.starts_with(path));

    let mut losses = Vec::new();
    if is_removed(repo.common_dir()) {
        let commits = nested::unpushed_commits(repo)?;
        if !commits.is_empty() {
            losses.push(Loss::History(commits));
        }
    }

    let mut worktrees = repo.other_worktrees()?;
    worktrees.push(repo.require_root()?.to_owned());
    for root in worktrees.iter().filter(|root| is_removed(root)) {
        losses.extend(of_whole_tree(context, root)?);
    }

    // A path may be in another worktree, in a submodule, or in a clone inside one of those.
    let mut parts_by_root: BTreeMap<&Path, Vec<RepoPath>> = BTreeMap::new();
    for path in paths.iter().filter(|path| !is_plain_cache(path)) {
        if let Some(root) = working_tree_root(parent_folder(path))
            && worktrees.iter().any(|worktree| root.starts_with(worktree))
            && !worktrees.contains(path)
            && !is_removed(root)
        {
            let parts = parts_by_root.entry(root).or_default();
            parts.extend(RepoPath::from_disk_path(root, path));
        }
    }

    for (root, parts) in parts_by_root {
        let other = if Some(root) == repo.root() {
            None
        } else {
            Some(Repo::at(root)?)
        };
        let context = CallContext {
            repo: other.as_ref().unwrap_or(repo),
            ..*context
        };
        losses.extend(of_parts(&context, FileSearch::new(&context)?, &parts)?);
    }
    Ok(losses)
}

/// Returns whether `path` is a folder that only a tool fills, so that git need not be asked about it.
fn is_plain_cache(path: &Path) -> bool {
    path.is_dir() && rebuildable::is_tool_made(path)
}

/// Returns what would go with the whole working tree at `root`.
fn of_whole_tree(context: &CallContext<'_>, root: &Path) -> Result<Vec<Loss>> {
    let worktree = Repo::at(root)?;
    let context = CallContext {
        repo: &worktree,
        ..*context
    };

    // People copy files such as `.env` into each worktree.
    let mut search = FileSearch::new(&context)?;
    for other in worktree.other_worktrees()? {
        search.add_twin_root(other);
    }

    let mut losses = Vec::from_iter(of_parts(&context, search, &[RepoPath::default()])?);
    losses.extend(commits::left_by_detached_head(&context)?);
    Ok(losses)
}

/// Returns the files at or below `parts` of the working tree that nothing could bring back.
fn of_parts(
    context: &CallContext<'_>,
    mut search: FileSearch<'_>,
    parts: &[RepoPath],
) -> Result<Option<Loss>> {
    if parts.is_empty() {
        return Ok(None);
    }
    let root = context.repo.require_root()?;

    for FileStatus { path, difference } in
        context.repo.status_of_parts(parts, Listing::Everything)?
    {
        let is_submodule = root.join(path.as_path()).is_dir();
        match difference {
            // The index keeps what is staged.
            Difference::Tracked { is_edited, .. } if !is_submodule => {
                search.add_tracked(&path, None, is_edited)?;
            }
            _ => search.add_untracked(&path)?,
        }
    }
    Ok(search.finish())
}
