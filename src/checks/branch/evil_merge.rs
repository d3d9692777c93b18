//! Whether a promotion holds what was merged, and nothing else.

use anyhow::Result;
use bstr::ByteSlice;

use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};

/// The paths at which a merge commit's `tree` has changes of its own. Resolving a conflict is not one.
pub fn smuggled(repo: &Repo, tree: Oid, ours: Oid, theirs: Oid) -> Result<Vec<RepoPath>> {
    let sides = [repo.tree_of(ours)?, repo.tree_of(theirs)?];
    if repo.is_ancestor(ours, theirs)? {
        return repo.touched(sides[1], tree);
    }
    let merge = repo.trial_merge(ours, theirs)?;
    let mut smuggled = Vec::new();
    for path in merge.departures(tree)? {
        let blob = repo.blob_at(tree, &path)?;
        let is_one_side = || {
            sides
                .iter()
                .any(|&side| repo.blob_at(side, &path).is_ok_and(|its| its == blob))
        };
        let keeps_the_rest = || {
            blob.and_then(|blob| repo.blob(blob).ok())
                .zip(merge.file(&path))
                .is_some_and(|(resolved, marked)| only_resolves(&marked, &resolved))
        };
        if !(merge.conflicts.contains(&path) && (is_one_side() || keeps_the_rest())) {
            smuggled.push(path);
        }
    }
    Ok(smuggled)
}

/// Whether `resolved` differs from `marked` only between its conflict markers.
fn only_resolves(marked: &[u8], resolved: &[u8]) -> bool {
    let mut agreed = vec![Vec::new()];
    let mut is_in_conflict = false;
    for line in marked.lines_with_terminator() {
        if line.starts_with(&[b'<'; 7]) && !is_in_conflict {
            is_in_conflict = true;
            agreed.push(Vec::new());
        } else if is_in_conflict {
            is_in_conflict = !line.starts_with(&[b'>'; 7]);
        } else if let Some(stretch) = agreed.last_mut() {
            stretch.extend(line);
        }
    }
    let [first, middle @ .., last] = &agreed[..] else {
        return false;
    };
    let inner = resolved.strip_prefix(&first[..]).and_then(|rest| {
        rest.trim_end()
            .strip_suffix(last.trim_end())
            .or(last.is_empty().then_some(rest))
    });
    inner.is_some_and(|inner| {
        middle
            .iter()
            .try_fold(inner, |rest, stretch| {
                Some(&rest[rest.find(stretch.trim_end())? + stretch.trim_end().len()..])
            })
            .is_some()
    })
}

/// Whether `tree` is `theirs` squashed onto `ours`. Earlier squashes make conflicts, which `theirs` must have won.
pub fn is_squash(repo: &Repo, tree: Oid, ours: Oid, theirs: Oid) -> Result<bool> {
    let merge = repo.trial_merge(ours, theirs)?;
    let their_tree = repo.tree_of(theirs)?;
    let is_theirs = |path: &RepoPath| matches!((repo.blob_at(tree, path), repo.blob_at(their_tree, path)), (Ok(its), Ok(theirs)) if its == theirs);
    Ok(merge
        .departures(tree)?
        .iter()
        .all(|path| merge.conflicts.contains(path))
        && merge.conflicts.iter().all(is_theirs))
}
