//! Compares trees. A subtree that both sides share is never read.

use std::collections::BTreeSet;

use anyhow::Result;
use gix::objs::TreeRef;
use gix::objs::tree::EntryRef;

use super::id::Oid;
use super::repo::Repo;
use super::trees::{Change, RawTree};
use crate::fs::path::RepoPath;

/// A `PendingFolder` is a folder that has yet to be compared with other versions of itself.
#[derive(Debug)]
struct PendingFolder<Others> {
    path: RepoPath,
    tree: Oid,
    others: Others,
}

/// A `Submodule` is an entry of a tree that names a commit of another repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Submodule {
    pub path: RepoPath,
    pub commit: Oid,
}

/// A `TreeDiff` holds what one tree has, and none of the trees that it was compared with.
#[derive(Debug, Default)]
pub struct TreeDiff {
    /// These are sorted by path.
    pub files: Vec<Change>,
    pub submodules: Vec<Submodule>,
}

impl Repo {
    /// Returns the files of `tree` that none of `others` has with the same content, sorted by path.
    ///
    /// With no `others`, that is every file of the tree.
    pub fn changes(&self, tree: Oid, others: &[Oid]) -> Result<Vec<Change>> {
        Ok(self.diff(tree, others)?.files)
    }

    /// Works like [`Self::changes`], but lists the submodules that have moved too.
    pub fn diff(&self, tree: Oid, others: &[Oid]) -> Result<TreeDiff> {
        let mut diff = TreeDiff::default();
        let mut pending = vec![PendingFolder {
            path: RepoPath::default(),
            tree,
            others: others.to_vec(),
        }];
        while let Some(folder) = pending.pop() {
            if !folder.others.contains(&folder.tree) {
                self.compare_folder(&folder, &mut diff, &mut pending)?;
            }
        }

        diff.files
            .sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(diff)
    }

    /// Returns the files of `old` at whose paths `new` has no file.
    pub fn removed(&self, old: Oid, new: Oid) -> Result<Vec<Change>> {
        let mut changes = self.changes(old, &[new])?;
        changes.retain(|change| change.before.is_empty());
        Ok(changes)
    }

    /// Returns every path that differs between two trees, sorted.
    ///
    /// Unlike [`Self::changes`], this counts deletions, modes and submodules.
    pub fn touched(&self, old: Oid, new: Oid) -> Result<Vec<RepoPath>> {
        let mut touched = Vec::new();
        let mut pending = vec![PendingFolder {
            path: RepoPath::default(),
            tree: old,
            others: new,
        }];
        while let Some(folder) = pending.pop() {
            let raw_tree = self.read_tree(folder.tree)?;
            let raw_other = self.read_tree(folder.others)?;

            for (entry, counterpart) in differing_entries(&raw_tree.parse()?, &raw_other.parse()?) {
                let path = folder.path.join(entry.filename);
                if entry.mode.is_tree() {
                    pending.push(PendingFolder {
                        path,
                        tree: entry.oid.to_owned(),
                        others: counterpart.unwrap_or(self.empty_tree()),
                    });
                } else {
                    touched.push(path);
                }
            }
        }

        touched.sort_unstable();
        Ok(touched)
    }

    /// Returns the paths at which `tree` differs from every one of `bases`.
    ///
    /// What one of the bases has already is someone else's change.
    pub fn touched_from_all(&self, tree: Oid, bases: &[Oid]) -> Result<BTreeSet<RepoPath>> {
        let first_base = bases.first().copied().unwrap_or(self.empty_tree());
        let mut touched = BTreeSet::from_iter(self.touched(first_base, tree)?);

        for &base in bases.iter().skip(1) {
            let from_base = BTreeSet::from_iter(self.touched(base, tree)?);
            touched.retain(|path| from_base.contains(path));
        }
        Ok(touched)
    }

    /// Adds the changed files of one folder to `diff`, and its changed subfolders to `pending`.
    fn compare_folder(
        &self,
        folder: &PendingFolder<Vec<Oid>>,
        diff: &mut TreeDiff,
        pending: &mut Vec<PendingFolder<Vec<Oid>>>,
    ) -> Result<()> {
        let raw_tree = self.read_tree(folder.tree)?;
        let raw_others: Vec<RawTree> = folder
            .others
            .iter()
            .map(|&other| self.read_tree(other))
            .collect::<Result<_>>()?;
        let mut cursors = Vec::with_capacity(raw_others.len());
        for other in &raw_others {
            cursors.push(TreeCursor::new(other.parse()?));
        }

        // Most entries are unchanged, so one buffer serves them all.
        let mut before = Vec::new();
        for entry in &raw_tree.parse()?.entries {
            let id = entry.oid.to_owned();
            before.clear();
            before.extend(cursors.iter_mut().filter_map(|other| other.seek(entry)));
            if before.contains(&id) {
                continue;
            }

            before.sort_unstable();
            before.dedup();
            let path = folder.path.join(entry.filename);
            if entry.mode.is_tree() {
                pending.push(PendingFolder {
                    path,
                    tree: id,
                    others: before.clone(),
                });
            } else if entry.mode.is_commit() {
                diff.submodules.push(Submodule { path, commit: id });
            } else {
                diff.files.push(Change {
                    path,
                    blob: id,
                    is_link: entry.mode.is_link(),
                    before: before.clone(),
                });
            }
        }
        Ok(())
    }
}

/// Returns each entry that the two trees do not share, with the id of its counterpart if it has one.
///
/// An entry that is in both trees, in different forms, is listed once.
fn differing_entries<'a>(
    one: &TreeRef<'a>,
    other: &TreeRef<'a>,
) -> Vec<(EntryRef<'a>, Option<Oid>)> {
    let mut differing = Vec::new();
    for entry in &one.entries {
        match other.bisect_entry(entry.filename, entry.mode.is_tree()) {
            Some(counterpart) if counterpart.oid == entry.oid && counterpart.mode == entry.mode => {
            }
            Some(counterpart) => differing.push((*entry, Some(counterpart.oid.to_owned()))),
            None => differing.push((*entry, None)),
        }
    }

    for entry in &other.entries {
        let counterpart = one.bisect_entry(entry.filename, entry.mode.is_tree());
        if counterpart.is_none() {
            differing.push((*entry, None));
        }
    }
    differing
}

/// A `TreeCursor` finds the entries of another tree in its own, when they are asked for in order.
#[derive(Debug)]
struct TreeCursor<'a> {
    tree: TreeRef<'a>,
    /// Most entries are found here, just after the last one, with no search.
    next: usize,
}

impl<'a> TreeCursor<'a> {
    fn new(tree: TreeRef<'a>) -> Self {
        Self { tree, next: 0 }
    }

    /// Returns the id under the name of `wanted`, if both are folders, submodules or files.
    fn seek(&mut self, wanted: &EntryRef<'_>) -> Option<Oid> {
        let entries = &self.tree.entries;
        let is_next = entries
            .get(self.next)
            .is_some_and(|entry| entry.filename == wanted.filename);
        if !is_next {
            self.next = entries.binary_search_by(|entry| entry.cmp(wanted)).ok()?;
        }

        let found = &entries[self.next];
        self.next += 1;
        let is_same_kind = found.mode.is_commit() == wanted.mode.is_commit()
            && found.mode.is_tree() == wanted.mode.is_tree();
        is_same_kind.then(|| found.oid.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use gix::objs::tree::EntryKind::{self, Blob, BlobExecutable, Commit, Tree};

    use super::*;
    use crate::git::id::sample_id;

    fn tree<'a>(entries: &[(&'a str, EntryKind, &'a Oid)]) -> TreeRef<'a> {
        let entries = entries.iter().map(|&(name, kind, id)| EntryRef {
            mode: kind.into(),
            filename: name.into(),
            oid: id,
        });
        TreeRef {
            entries: entries.collect(),
        }
    }

    #[test]
    fn a_counterpart_has_the_same_name_and_is_the_same_kind_of_thing() {
        let id = &sample_id(1);
        let old = [
            ("a", Blob),
            ("b", Blob),
            ("c", Tree),
            ("d", Commit),
            ("f", Blob),
        ];
        let new = ["b", "c", "d", "e", "f"].map(|name| (name, BlobExecutable, id));
        let mut cursor = TreeCursor::new(tree(&old.map(|(name, kind)| (name, kind, id))));

        let found: Vec<_> = tree(&new)
            .entries
            .iter()
            .map(|entry| cursor.seek(entry))
            .collect();

        assert_eq!(found, [Some(*id), None, None, None, Some(*id)]);
    }

    #[test]
    fn entries_differ_by_presence_content_or_mode() {
        let old = &sample_id(1);
        let new = &sample_id(2);
        let one = tree(&[
            ("edited", Blob, old),
            ("gone", Blob, old),
            ("mode", Blob, old),
            ("same", Blob, old),
        ]);
        let other = tree(&[
            ("added", Blob, old),
            ("edited", Blob, new),
            ("mode", BlobExecutable, old),
            ("same", Blob, old),
        ]);

        let differing = differing_entries(&one, &other);

        let names: Vec<_> = differing.iter().map(|(entry, _)| entry.filename).collect();
        assert_eq!(names, ["edited", "gone", "mode", "added"]);
    }
}
