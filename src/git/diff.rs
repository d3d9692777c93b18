//! Compares trees. A subtree that both sides share is never read.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gix::objs::TreeRef;
use gix::objs::tree::EntryRef;

use super::id::Oid;
use super::repo::Repo;
use super::trees::{Change, RawTree, TreeEntry};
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

/// `TreeEdits` give the new entry at each path that changes, or `None` if the path is removed.
pub type TreeEdits = BTreeMap<RepoPath, Option<TreeEntry>>;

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
        Ok(self.edits_between(old, new)?.into_keys().collect())
    }

    /// Returns the edits that turn the tree `old` into `new`.
    pub fn edits_between(&self, old: Oid, new: Oid) -> Result<TreeEdits> {
        let mut edits = TreeEdits::new();
        let mut pending = vec![PendingFolder {
            path: RepoPath::default(),
            tree: new,
            others: old,
        }];
        let tree_id = |entry: Option<EntryRef<'_>>| match entry {
            Some(entry) => entry.oid.to_owned(),
            None => self.empty_tree(),
        };

        while let Some(folder) = pending.pop() {
            let raw_old = self.read_tree(folder.others)?;
            let raw_new = self.read_tree(folder.tree)?;

            for (before, after) in differing_entries(&raw_old.parse()?, &raw_new.parse()?) {
                let entry = after.or(before).expect("one of the trees has the entry");
                let path = folder.path.join(entry.filename);
                if entry.mode.is_tree() {
                    pending.push(PendingFolder {
                        path,
                        tree: tree_id(after),
                        others: tree_id(before),
                    });
                } else {
                    edits.insert(path, after.as_ref().map(TreeEntry::of));
                }
            }
        }
        Ok(edits)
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

/// Returns each entry that the two trees do not share, as it is in `old` and as it is in `new`.
fn differing_entries<'a>(
    old: &TreeRef<'a>,
    new: &TreeRef<'a>,
) -> Vec<(Option<EntryRef<'a>>, Option<EntryRef<'a>>)> {
    let mut differing = Vec::new();
    for &before in &old.entries {
        let after = new.bisect_entry(before.filename, before.mode.is_tree());
        if after != Some(before) {
            differing.push((Some(before), after));
        }
    }

    for &after in &new.entries {
        let before = old.bisect_entry(after.filename, after.mode.is_tree());
        if before.is_none() {
            differing.push((None, Some(after)));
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

        let entries = differing.iter().filter_map(|(old, new)| old.or(*new));
        let names: Vec<_> = entries.map(|entry| entry.filename).collect();
        assert_eq!(names, ["edited", "gone", "mode", "added"]);
    }
}
