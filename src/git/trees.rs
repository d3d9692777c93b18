//! Reads trees, and finds files in them.

use anyhow::{Context, Result};
use gix::objs::tree::{EntryKind, EntryMode, EntryRef};
use gix::objs::{Kind, TreeRef};

use super::id::{Oid, parse_id_bytes, short_id};
use super::repo::Repo;
use crate::fs::path::RepoPath;

/// A `Change` is a file that differs from the one at its path in every tree it was compared with.
#[derive(Clone, Debug)]
pub struct Change {
    /// This is where the file is in the new tree.
    pub path: RepoPath,
    /// This is the id of the file's new content.
    pub blob: Oid,
    /// This says whether the file is a symbolic link, whose blob holds its target.
    pub is_link: bool,
    /// These are the blobs that those trees hold at this path. There are none for an added file.
    pub before: Vec<Oid>,
}

/// A `TreeItem` is what one name in a tree stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeItem {
    /// The item is a regular file with this blob.
    File(Oid),
    /// The blob of a symbolic link holds its target.
    Link(Oid),
    /// The item is a folder with this tree.
    Folder(Oid),
    /// The item is a submodule, whose files are in another repository.
    Submodule,
}

impl TreeItem {
    fn of(entry: &EntryRef<'_>) -> Self {
        let id = entry.oid.to_owned();
        if entry.mode.is_tree() {
            Self::Folder(id)
        } else if entry.mode.is_link() {
            Self::Link(id)
        } else if entry.mode.is_commit() {
            Self::Submodule
        } else {
            Self::File(id)
        }
    }
}

/// A `TreeEntry` is a file, a link or a submodule, with the mode that a tree gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TreeEntry {
    pub(super) kind: EntryKind,
    pub(super) id: Oid,
}

impl TreeEntry {
    /// Returns the entry of a new file that is not executable.
    pub fn plain_file(blob: Oid) -> Self {
        Self {
            kind: EntryKind::Blob,
            id: blob,
        }
    }

    /// Returns the blob of a file or a link. A submodule has none.
    pub fn blob(self) -> Option<Oid> {
        match self.kind {
            EntryKind::Commit | EntryKind::Tree => None,
            EntryKind::Blob | EntryKind::BlobExecutable | EntryKind::Link => Some(self.id),
        }
    }

    /// Returns whether the entry is a symbolic link.
    pub fn is_link(self) -> bool {
        self.kind == EntryKind::Link
    }

    /// Returns whether this is a file that is not executable.
    pub fn is_plain_file(self) -> bool {
        self.kind == EntryKind::Blob
    }

    /// Returns the entry with other content, and the same mode.
    pub fn with_blob(self, blob: Oid) -> Self {
        Self { id: blob, ..self }
    }

    /// Parses a mode and an id as git prints them. An id of all zeros stands for no entry.
    pub(super) fn parse(mode: &[u8], id: &[u8]) -> Option<Self> {
        let id = parse_id_bytes(id).filter(|id| !id.is_null())?;
        let kind = EntryMode::from_bytes(mode)?.kind();
        Some(Self { kind, id })
    }

    pub(super) fn of(entry: &EntryRef<'_>) -> Self {
        Self {
            kind: entry.mode.kind(),
            id: entry.oid.to_owned(),
        }
    }
}

/// A `TreeListing` holds one tree's own entries, sorted by name.
#[derive(Debug)]
pub struct TreeListing(Vec<(Box<[u8]>, TreeItem)>);

impl TreeListing {
    /// Returns the item with exactly this name.
    pub fn get(&self, name: &[u8]) -> Option<TreeItem> {
        let found = self.0.binary_search_by(|(other, _)| (**other).cmp(name));
        let (_, item) = self.0[found.ok()?];
        Some(item)
    }

    /// Yields each name with its item.
    pub fn entries(&self) -> impl Iterator<Item = (&[u8], TreeItem)> {
        self.0.iter().map(|(name, item)| (&**name, *item))
    }
}

impl Repo {
    /// Lists the entries of `tree`, without those of its subtrees.
    pub fn folder(&self, tree: Oid) -> Result<TreeListing> {
        let raw = self.read_tree(tree)?;
        let mut entries: Vec<(Box<[u8]>, TreeItem)> = raw
            .parse()?
            .entries
            .iter()
            .map(|entry| (entry.filename.to_vec().into(), TreeItem::of(entry)))
            .collect();

        // Git sorts a folder as if its name ended in a slash, so a name alone could not be found.
        entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Ok(TreeListing(entries))
    }

    /// Returns the blob at `path` in `tree`, if that is a file or a link.
    pub fn blob_at(&self, tree: Oid, path: &RepoPath) -> Result<Option<Oid>> {
        Ok(self.entry_at(tree, path)?.and_then(TreeEntry::blob))
    }

    /// Returns the entry at `path` in `tree`, unless that is a folder.
    pub fn entry_at(&self, tree: Oid, path: &RepoPath) -> Result<Option<TreeEntry>> {
        let mut found = TreeEntry {
            kind: EntryKind::Tree,
            id: tree,
        };
        let mut names = path.components().peekable();
        while let Some(name) = names.next() {
            let is_folder = names.peek().is_some();
            let raw = self.read_tree(found.id)?;
            match raw.parse()?.bisect_entry(name.into(), is_folder) {
                Some(entry) => found = TreeEntry::of(&entry),
                None => return Ok(None),
            }
        }
        Ok(Some(found))
    }

    /// Returns the files at the top of `tree` that are called `name`, in any letter case.
    pub fn root_files(&self, tree: Oid, name: &str) -> Result<Vec<Change>> {
        let raw = self.read_tree(tree)?;
        let mut files = Vec::new();
        for entry in raw.parse()?.entries {
            let has_name = entry.filename.eq_ignore_ascii_case(name.as_bytes());
            if has_name && entry.mode.is_blob_or_symlink() {
                files.push(Change {
                    path: RepoPath::new(entry.filename),
                    blob: entry.oid.to_owned(),
                    is_link: entry.mode.is_link(),
                    before: Vec::new(),
                });
            }
        }
        Ok(files)
    }

    /// Reads the tree `id`, and leaves it unparsed.
    pub(super) fn read_tree(&self, id: Oid) -> Result<RawTree> {
        let bytes = self.read_object(id, Kind::Tree)?;
        Ok(RawTree { id, bytes })
    }
}

/// A `RawTree` owns the bytes that a parsed tree borrows.
#[derive(Debug)]
pub(super) struct RawTree {
    id: Oid,
    bytes: Vec<u8>,
}

impl RawTree {
    /// Parses the entries, which are in git's order.
    pub(super) fn parse(&self) -> Result<TreeRef<'_>> {
        TreeRef::from_bytes(&self.bytes, self.id.kind())
            .with_context(|| format!("tree {} is malformed; run `git fsck`", short_id(self.id)))
    }
}
