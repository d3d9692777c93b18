//! Reading and comparing trees.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use gix::objs::tree::EntryRef;
use gix::objs::{Kind, TreeRef};

use super::{Oid, Repo, short};
use crate::fs::path::RepoPath;

/// A file that differs from the one at its path in every tree it was compared with.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: RepoPath,
    pub blob: Oid,
    pub is_link: bool,
    /// What those trees hold at this path. Empty for an added file.
    pub before: Vec<Oid>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    File(Oid),
    Link(Oid),
    Folder(Oid),
    Submodule,
}

/// One tree's own entries, by name.
pub struct Folder(Vec<(Box<[u8]>, Item)>);

impl Folder {
    pub fn get(&self, name: &[u8]) -> Option<Item> {
        self.0
            .binary_search_by(|(other, _)| (**other).cmp(name))
            .ok()
            .map(|at| self.0[at].1)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&[u8], Item)> {
        self.0.iter().map(|(name, item)| (&**name, *item))
    }
}

fn parse(id: Oid, bytes: &[u8]) -> Result<TreeRef<'_>> {
    TreeRef::from_bytes(bytes, id.kind())
        .with_context(|| format!("tree {} is malformed; run `git fsck`", short(id)))
}

/// Finds the entries of one sorted tree in another. Most are where the last one left off.
struct Counterparts<'a> {
    tree: TreeRef<'a>,
    next: usize,
}

impl Counterparts<'_> {
    fn of(&mut self, entry: &EntryRef<'_>) -> Option<Oid> {
        let entries = &self.tree.entries;
        if entries
            .get(self.next)
            .is_none_or(|other| other.filename != entry.filename)
        {
            self.next = entries.binary_search_by(|other| other.cmp(entry)).ok()?;
        }
        let other = &entries[self.next];
        self.next += 1;
        (other.mode.is_tree() == entry.mode.is_tree() && !other.mode.is_commit())
            .then(|| other.oid.to_owned())
    }
}

impl Repo {
    /// The files of `tree` that none of `others` has as they are. With no others, all of its files.
    pub fn changes(&self, tree: Oid, others: &[Oid]) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        let mut pending = vec![(RepoPath::default(), tree, others.to_vec())];
        while let Some((folder, tree, others)) = pending.pop() {
            if others.contains(&tree) {
                continue;
            }
            let bytes = self.read(tree, Kind::Tree)?;
            let other_bytes = others
                .iter()
                .map(|&id| self.read(id, Kind::Tree))
                .collect::<Result<Vec<_>>>()?;
            let mut counterparts = (others.iter().zip(&other_bytes))
                .map(|(&id, bytes)| {
                    Ok(Counterparts {
                        tree: parse(id, bytes)?,
                        next: 0,
                    })
                })
                .collect::<Result<Vec<_>>>()?;
            let mut before = Vec::new();
            // A submodule's entry names a commit of another repository.
            for entry in parse(tree, &bytes)?
                .entries
                .iter()
                .filter(|entry| !entry.mode.is_commit())
            {
                let id = entry.oid.to_owned();
                before.clear();
                before.extend(counterparts.iter_mut().filter_map(|other| other.of(entry)));
                if before.contains(&id) {
                    continue;
                }
                before.sort_unstable();
                before.dedup();
                let path = folder.join(entry.filename);
                if entry.mode.is_tree() {
                    pending.push((path, id, before.clone()));
                } else {
                    changes.push(Change {
                        path,
                        blob: id,
                        is_link: entry.mode.is_link(),
                        before: before.clone(),
                    });
                }
            }
        }
        changes.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    /// The files of `old` that `new` has no file for.
    pub fn removed(&self, old: Oid, new: Oid) -> Result<Vec<Change>> {
        let mut changes = self.changes(old, &[new])?;
        changes.retain(|change| change.before.is_empty());
        Ok(changes)
    }

    pub fn folder(&self, tree: Oid) -> Result<Folder> {
        let bytes = self.read(tree, Kind::Tree)?;
        let item = |entry: &EntryRef<'_>| match entry.oid.to_owned() {
            id if entry.mode.is_tree() => Item::Folder(id),
            id if entry.mode.is_link() => Item::Link(id),
            _ if entry.mode.is_commit() => Item::Submodule,
            id => Item::File(id),
        };
        let mut entries: Vec<(Box<[u8]>, _)> = parse(tree, &bytes)?
            .entries
            .iter()
            .map(|entry| (entry.filename.to_vec().into(), item(entry)))
            .collect();
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(Folder(entries))
    }

    /// The paths that differ from every one of `bases`. What one of them has already is someone else's change.
    pub fn touched_from_all(&self, tree: Oid, bases: &[Oid]) -> Result<BTreeSet<RepoPath>> {
        let mut touched = BTreeSet::from_iter(
            self.touched(bases.first().copied().unwrap_or(self.empty_tree()), tree)?,
        );
        for &base in bases.iter().skip(1) {
            touched = &touched & &BTreeSet::from_iter(self.touched(base, tree)?);
        }
        Ok(touched)
    }

    /// The blob at `path`, if that is a file or a link.
    pub fn blob_at(&self, tree: Oid, path: &RepoPath) -> Result<Option<Oid>> {
        let mut id = tree;
        let mut names = path.bytes().split(|&byte| byte == b'/').peekable();
        while let Some(name) = names.next() {
            let bytes = self.read(id, Kind::Tree)?;
            match parse(id, &bytes)?.bisect_entry(name.into(), names.peek().is_some()) {
                Some(entry) if !entry.mode.is_commit() => id = entry.oid.to_owned(),
                _ => return Ok(None),
            }
        }
        Ok(Some(id))
    }

    /// The files at the top of `tree` called `name`, in any letter case.
    pub fn root_files(&self, tree: Oid, name: &str) -> Result<Vec<Change>> {
        let bytes = self.read(tree, Kind::Tree)?;
        let named = |entry: &&EntryRef<'_>| {
            entry.mode.is_blob_or_symlink() && entry.filename.eq_ignore_ascii_case(name.as_bytes())
        };
        let file = |entry: &EntryRef<'_>| Change {
            path: RepoPath::new(entry.filename),
            blob: entry.oid.to_owned(),
            is_link: entry.mode.is_link(),
            before: Vec::new(),
        };
        Ok(parse(tree, &bytes)?
            .entries
            .iter()
            .filter(named)
            .map(file)
            .collect())
    }

    /// Every path that differs between two trees: deletions, modes and submodules too.
    pub fn touched(&self, old: Oid, new: Oid) -> Result<Vec<RepoPath>> {
        let mut touched = Vec::new();
        let mut pending = vec![(RepoPath::default(), old, new)];
        while let Some((folder, old, new)) = pending.pop() {
            let bytes = [self.read(old, Kind::Tree)?, self.read(new, Kind::Tree)?];
            let trees = [parse(old, &bytes[0])?, parse(new, &bytes[1])?];
            for (side, tree) in trees.iter().enumerate() {
                for entry in &tree.entries {
                    let other = trees[1 - side].bisect_entry(entry.filename, entry.mode.is_tree());
                    if other.is_some_and(|other| {
                        side == 1 || (other.oid == entry.oid && other.mode == entry.mode)
                    }) {
                        continue;
                    }
                    let path = folder.join(entry.filename);
                    if entry.mode.is_tree() {
                        pending.push((
                            path,
                            entry.oid.to_owned(),
                            other.map_or(self.empty_tree(), |other| other.oid.to_owned()),
                        ));
                    } else {
                        touched.push(path);
                    }
                }
            }
        }
        touched.sort_unstable();
        Ok(touched)
    }
}
