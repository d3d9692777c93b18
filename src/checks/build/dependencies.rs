//! This module decides what a private checkout gets of the files that are not in the commit.
//!
//! Those are the working tree's ignored files, apart from build outputs, and the folders beside the
//! repository that the project depends on.

use std::borrow::Cow;
use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::ignored_folders::{self, NODE_MODULES};
use super::linker::{Linker, remove};
use super::path_map::PathMap;
use crate::config::Build;
use crate::fs::path::RepoPath;
use crate::fs::plan::symlink;
use crate::git::{Oid, Repo};

/// This file of the checkout lists what the last run put there, with NUL bytes between the paths.
const LINKED_PATHS_FILE: &str = ".git/lent";

/// Gives the checkout of `tree` the working tree's dependencies, and the sibling folders it needs.
///
/// Returns a committed symbolic link that still leads to the working tree, if there is one.
pub fn link_all(
    repo: &Repo,
    tree: Oid,
    builds: &[Build],
    path_map: &PathMap,
) -> Result<Option<RepoPath>> {
    let ignored = repo.ignored()?;
    let linker = Linker::new(path_map, &ignored);
    let files = repo.changes(tree, &[])?;

    let tracked: Vec<&[u8]> = files.iter().map(|file| file.path.bytes()).collect();
    remove_previously_linked(&path_map.checkout, &tracked)?;
    link_ignored(linker, path_map, &ignored, &tracked)?;

    for file in &files {
        if ignored_folders::is_manifest(&file.path.as_path()) {
            link_sibling_folders(path_map, &repo.blob(file.blob)?);
        }
    }
    for build in builds {
        link_sibling_folders(path_map, build.run.as_bytes());
    }

    let link_to_disk = files
        .iter()
        .find(|file| file.is_link && linker.leads_to_project(&file.path));
    Ok(link_to_disk.map(|file| file.path.clone()))
}

/// Gives the checkout the `node_modules` of a worktree that surrounds the one being built.
pub fn link_packages(outer: &PathMap) -> Result<()> {
    let ignored = [RepoPath::new(NODE_MODULES)];
    let from = outer.disk.join(NODE_MODULES);
    let to = outer.checkout.join(NODE_MODULES);

    remove(&to)
        .and_then(|()| Linker::new(outer, &ignored).rebuild_folder(&from, &to))
        .context("cannot link the outer worktree's packages into the private checkout")
}

/// Removes what the last run put in the checkout, since it may be gone from the working tree now.
fn remove_previously_linked(checkout: &Path, tracked: &[&[u8]]) -> Result<()> {
    let list = fs::read(checkout.join(LINKED_PATHS_FILE)).unwrap_or_default();

    for path in list.split_str("\0") {
        if path.is_empty() || is_tracked(tracked, path) {
            continue;
        }
        let linked = checkout.join(path.to_path_lossy());
        if is_in_real_folder(&linked) {
            remove(&linked)?;
        }
    }
    Ok(())
}

fn link_ignored(
    linker: Linker<'_>,
    path_map: &PathMap,
    ignored: &[RepoPath],
    tracked: &[&[u8]],
) -> Result<()> {
    let PathMap { disk, checkout } = path_map;
    let is_wanted = |path: &&RepoPath| {
        !is_tracked(tracked, path.bytes())
            && !ignored_folders::is_output(&path.as_path())
            && is_in_real_folder(&checkout.join(path.as_path()))
    };
    let wanted: Vec<&RepoPath> = ignored.iter().filter(is_wanted).collect();

    // The list is written first, so that it is complete even if this run is killed.
    let list = bstr::join("\0", wanted.iter().map(|path| path.bytes()));
    fs::write(checkout.join(LINKED_PATHS_FILE), list)?;

    for path in wanted {
        tracing::debug!("linking {path} into the private checkout");
        let from = disk.join(path.as_path());
        let to = checkout.join(path.as_path());
        remove(&to)
            .and_then(|()| linker.link(&from, &to))
            .with_context(|| format!("cannot link {path} into the private checkout"))?;
    }
    Ok(())
}

/// Returns whether `path` is one of the `tracked` files, or a folder of them. They must be sorted.
fn is_tracked(tracked: &[&[u8]], path: &[u8]) -> bool {
    if tracked.binary_search(&path).is_ok() {
        return true;
    }

    let folder = [path, b"/"].concat();
    let first_inside = tracked.partition_point(|file| **file < *folder);
    tracked
        .get(first_inside)
        .is_some_and(|file| file.starts_with(&folder))
}

/// Returns whether the folder around `path` exists, and is reached through no symbolic link.
///
/// Through a link, removing or replacing `path` could touch the user's own files.
fn is_in_real_folder(path: &Path) -> bool {
    let Some(folder) = path.parent() else {
        return false;
    };
    dunce::canonicalize(folder).is_ok_and(|real| real == folder)
}

/// Links each folder beside the repository that `text` names, as in `../library`, beside the checkout.
fn link_sibling_folders(path_map: &PathMap, text: &[u8]) {
    let Some(beside_disk) = path_map.disk.parent() else {
        return;
    };
    let Some(beside_checkout) = path_map.checkout.parent() else {
        return;
    };

    for name in sibling_names(text) {
        let sibling = beside_disk.join(&name);
        if sibling.exists() {
            // This fails if an earlier run or another manifest has already made the link.
            let _ = symlink(sibling, beside_checkout.join(&name));
        }
    }
}

/// Returns each name that follows `../` in `text`.
fn sibling_names(text: &[u8]) -> Vec<Cow<'_, Path>> {
    let mut names = Vec::new();
    for rest in text.split_str("../").skip(1) {
        let end = rest.find_byteset("/\"' \t\r\n").unwrap_or(rest.len());
        let name = rest[..end].to_path_lossy();
        if matches!(name.components().next(), Some(Component::Normal(_))) {
            names.push(name);
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_tracked_as_a_file_or_as_a_folder() {
        let tracked: [&[u8]; 4] = [b"a.txt", b"vendor.txt", b"vendor/lib.go", b"vendored"];

        assert!(is_tracked(&tracked, b"a.txt"));
        assert!(is_tracked(&tracked, b"vendor"));
        assert!(!is_tracked(&tracked, b"vend"));
        assert!(!is_tracked(&tracked, b"zoo"));
    }

    #[test]
    fn a_sibling_is_the_name_after_two_dots() {
        let names = sibling_names(b"a = \"../one\"\nb => ../two/sub '../.' ../ ../three");
        assert_eq!(names, ["one", "two", "three"].map(Path::new));
    }
}
