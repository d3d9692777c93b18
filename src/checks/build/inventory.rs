//! This module sorts the working tree's ignored files by what they are to a build of some tree.

use std::collections::{BTreeMap, BTreeSet};

use super::disk::Disk;
use super::{ignored, seen_outputs};
use crate::fs::path::RepoPath;
use crate::git::{Change, Repo};

/// An `Inventory` holds the ignored files and folders for which a tree has room.
#[derive(Debug, Default)]
pub struct Inventory {
    pub packages: BTreeSet<RepoPath>,
    /// These are outputs, going by their names or their contents.
    pub outputs: BTreeSet<RepoPath>,
    /// These are outputs only because a build was seen to make them.
    pub seen_outputs: BTreeSet<RepoPath>,
    pub others: BTreeSet<RepoPath>,
}

impl Inventory {
    /// Sorts the ignored files on `disk` and in its submodules, for the tree that has `files`.
    pub fn take(repo: &Repo, disk: &Disk<'_>, files: &[Change]) -> Self {
        let seen = seen_outputs::read(repo);
        let mut all = disk.status.ignored.clone();
        all.extend(repo.ignored_in_submodules());
        all.retain(|path| !is_tracked(files, path) && !is_below_a_file(files, path));

        let mut inventory = Self::default();
        for path in whole_folders(disk, files, all) {
            let on_disk = disk.root.join(path.as_path());
            let group = if ignored::holds_packages(&on_disk) {
                &mut inventory.packages
            } else if ignored::is_output(&on_disk) {
                &mut inventory.outputs
            } else if seen.contains(&path) {
                &mut inventory.seen_outputs
            } else {
                &mut inventory.others
            };
            group.insert(path);
        }
        inventory
    }
}

/// Replaces each of `paths` that is in a folder of packages or outputs with that folder.
///
/// A pattern such as `dist/*`, or a `.gitignore` inside a folder, ignores its contents and not the folder.
fn whole_folders(disk: &Disk<'_>, files: &[Change], paths: Vec<RepoPath>) -> BTreeSet<RepoPath> {
    let mut answers = BTreeMap::new();
    let mut is_whole = |folder: &RepoPath| {
        *answers.entry(folder.clone()).or_insert_with(|| {
            // A folder such as `build` may hold the project's own scripts, and not just a `.gitkeep`.
            let on_disk = disk.root.join(folder.as_path());
            files_below(files, folder)
                .all(|file| file.path.name().starts_with(".git") || file.path.name() == ".keep")
                && (ignored::holds_packages(&on_disk) || ignored::is_output(&on_disk))
        })
    };

    let lift = |path: RepoPath| {
        let folder = path.folders().map(RepoPath::new).find(&mut is_whole);
        folder.unwrap_or(path)
    };
    paths.into_iter().map(lift).collect()
}

/// Returns whether `path` is one of the sorted `files`, or a folder of them.
pub fn is_tracked(files: &[Change], path: &RepoPath) -> bool {
    is_file(files, path) || files_below(files, path).next().is_some()
}

fn files_below<'f>(files: &'f [Change], folder: &RepoPath) -> impl Iterator<Item = &'f Change> {
    let prefix = folder.join(b"");
    let first_inside = files.partition_point(|file| file.path < prefix);
    files[first_inside..]
        .iter()
        .take_while(|file| file.path.is_below(folder))
}

/// Returns whether one of the sorted `files` is where `path` needs a folder.
fn is_below_a_file(files: &[Change], path: &RepoPath) -> bool {
    path.folders()
        .any(|folder| is_file(files, &RepoPath::new(folder)))
}

fn is_file(files: &[Change], path: &RepoPath) -> bool {
    files.binary_search_by(|file| file.path.cmp(path)).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::sample_id;

    #[test]
    fn a_path_is_tracked_as_a_file_or_as_a_folder() {
        let files = ["a.txt", "vendor.txt", "vendor/lib.go", "vendored"].map(|path| Change {
            path: RepoPath::new(path),
            blob: sample_id(1),
            is_link: false,
            before: Vec::new(),
        });
        let is_tracked = |path| is_tracked(&files, &RepoPath::new(path));

        assert!(is_tracked("a.txt") && is_tracked("vendor"));
        assert!(!is_tracked("vend") && !is_tracked("zoo"));
        assert!(is_below_a_file(&files, &RepoPath::new("vendored/x")));
    }
}
