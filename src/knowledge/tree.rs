//! A git tree as a file system would show it, read no further than is asked.
//!
//! In a commit a link is only a blob, so links are followed here, and never out of the repository.

use std::io::Read;
use std::sync::Arc;

use anyhow::Result;

use super::{LARGEST_TEXT, Memo};
use crate::path::RepoPath;
use crate::repo::{Blob, Folder, Item, Oid, Repo};
use crate::text;

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// What all the trees of a run share, since they differ in few objects.
pub struct Shelf<'r> {
    repo: &'r Repo,
    folders: Memo<Oid, Arc<Folder>>,
    texts: Memo<Oid, Option<Arc<str>>>,
}

impl<'r> Shelf<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, folders: Memo::default(), texts: Memo::default() }
    }
}

pub enum Place {
    /// With the path that the links lead to.
    Found(RepoPath, Item),
    Missing,
    /// Out of the repository or inside a submodule, where nothing can be told.
    Beyond,
}

#[derive(Clone)]
pub struct File {
    pub path: RepoPath,
    pub blob: Oid,
    pub is_link: bool,
}

pub struct Tree<'r> {
    shelf: Arc<Shelf<'r>>,
    pub id: Oid,
    files: Memo<(), Arc<[File]>>,
}

impl<'r> Tree<'r> {
    pub(super) fn new(shelf: Arc<Shelf<'r>>, id: Oid) -> Self {
        Self { shelf, id, files: Memo::default() }
    }

    pub fn repo(&self) -> &'r Repo {
        self.shelf.repo
    }

    pub fn folder(&self, id: Oid) -> Result<Arc<Folder>> {
        self.shelf.folders.get(&id, || self.repo().folder(id).map(Arc::new))
    }

    /// None for a file past `LARGEST_TEXT`.
    pub fn text(&self, blob: Oid) -> Result<Option<Arc<str>>> {
        self.shelf.texts.get(&blob, || {
            let bytes = match self.repo().open_blob(blob)? {
                Blob::Whole(bytes) => bytes,
                Blob::Stream(stream) => {
                    let mut bytes = Vec::new();
                    stream.take(LARGEST_TEXT + 1).read_to_end(&mut bytes)?;
                    bytes
                }
            };
            Ok((bytes.len() as u64 <= LARGEST_TEXT).then(|| text::decode(&bytes).into()))
        })
    }

    /// What `path` leads to. It may hold `.` and `..`.
    pub fn resolve(&self, path: &[u8]) -> Result<Place> {
        let reversed = |path: &[u8]| path.rsplit(|&byte| byte == b'/').map(<[u8]>::to_vec).collect::<Vec<_>>();
        let mut ahead = reversed(path);
        let mut trail = vec![(RepoPath::default(), Item::Folder(self.id))];
        let mut links = 0;
        while let Some(name) = ahead.pop() {
            match (&name[..], trail.last().cloned()) {
                (b"" | b".", _) => {}
                (b"..", _) if trail.len() == 1 => return Ok(Place::Beyond),
                (b"..", _) => drop(trail.pop()),
                (_, Some((here, Item::Folder(id)))) => match self.folder(id)?.get(&name) {
                    Some(Item::Link(blob)) if links < MOST_LINKS => {
                        let target = self.text(blob)?.unwrap_or_default();
                        if target.starts_with('/') {
                            return Ok(Place::Beyond);
                        }
                        links += 1;
                        ahead.extend(reversed(target.as_bytes()));
                    }
                    None | Some(Item::Link(_)) => return Ok(Place::Missing),
                    Some(item) => trail.push((here.join(&name), item)),
                },
                (_, Some((_, Item::Submodule))) => return Ok(Place::Beyond),
                _ => return Ok(Place::Missing),
            }
        }
        Ok(trail.pop().map_or(Place::Missing, |(path, item)| Place::Found(path, item)))
    }

    pub fn has(&self, path: &[u8]) -> Result<bool> {
        Ok(matches!(self.resolve(path)?, Place::Found(..)))
    }

    /// The file that `path` leads to, as it is stored.
    pub fn file(&self, path: &RepoPath) -> Result<Option<File>> {
        Ok(match self.resolve(path.bytes())? {
            Place::Found(path, Item::File(blob)) => Some(File { path, blob, is_link: false }),
            _ => None,
        })
    }

    pub fn text_at(&self, path: &RepoPath) -> Result<Option<Arc<str>>> {
        Ok(self.file(path)?.map(|file| self.text(file.blob)).transpose()?.flatten())
    }

    /// Whether `path` goes through a link or into a submodule, so that `files` does not list what is there.
    pub fn leads_elsewhere(&self, path: &RepoPath) -> Result<bool> {
        Ok(match self.resolve(path.bytes())? {
            Place::Found(real, item) => item == Item::Submodule || real.text() != path.text().trim_end_matches('/'),
            Place::Beyond => true,
            Place::Missing => false,
        })
    }

    /// The files below `folder`, through links: each by the path that leads to it, then as it is stored.
    pub fn below(&self, folder: &RepoPath) -> Result<Vec<(RepoPath, File)>> {
        let mut found = Vec::new();
        let mut entered = std::collections::HashSet::new();
        let mut pending = vec![(folder.clone(), self.resolve(folder.bytes())?)];
        while let Some((shown, place)) = pending.pop() {
            match place {
                Place::Found(path, Item::File(blob)) => found.push((shown, File { path, blob, is_link: false })),
                Place::Found(real, Item::Folder(id)) if entered.insert(real.clone()) => {
                    for (name, item) in self.folder(id)?.entries() {
                        let place = match item {
                            Item::Link(_) => self.resolve(real.join(name).bytes())?,
                            _ => Place::Found(real.join(name), item),
                        };
                        pending.push((shown.join(name), place));
                    }
                }
                _ => {}
            }
        }
        found.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(found)
    }

    /// Every file and link, sorted by path. This alone reads the whole tree.
    pub fn files(&self) -> Result<Arc<[File]>> {
        self.files.get(&(), || {
            let mut files = Vec::new();
            let mut pending = vec![(RepoPath::default(), self.id)];
            while let Some((folder, id)) = pending.pop() {
                for (name, item) in self.folder(id)?.entries() {
                    let path = folder.join(name);
                    match item {
                        Item::Folder(id) => pending.push((path, id)),
                        Item::File(blob) => files.push(File { path, blob, is_link: false }),
                        Item::Link(blob) => files.push(File { path, blob, is_link: true }),
                        Item::Submodule => {}
                    }
                }
            }
            files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
            Ok(files.into())
        })
    }
}
