//! A git tree as a file system would show it, read no further than is asked.
//!
//! In a commit a link is only a blob, so links are followed here, and never out of the repository.

use std::borrow::Cow;
use std::io::Read;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use foldhash::HashMap;

use super::limits::{MAX_TEXT_BYTES, OPENING_BYTES};
use super::markdown::Page;
use super::memo::Memo;
use crate::fs::path::RepoPath;
use crate::git::{Blob, Folder, Ignores, Item, Oid, Repo};
use crate::text;

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// What all the trees of a run share, since they differ in few objects.
pub struct ObjectCache<'r> {
    repo: &'r Repo,
    folders: Memo<Oid, Arc<Folder>>,
    texts: Memo<Oid, Option<Arc<str>>>,
    pages: Memo<Oid, Arc<Page>>,
}

impl<'r> ObjectCache<'r> {
    pub fn keep(&self, blob: Oid, bytes: &[u8]) {
        let _ = self.texts.get(&blob, || Ok(as_text(bytes)));
    }

    pub fn new(repo: &'r Repo) -> Self {
        Self {
            repo,
            folders: Memo::default(),
            texts: Memo::default(),
            pages: Memo::default(),
        }
    }
}

fn as_text(bytes: &[u8]) -> Option<Arc<str>> {
    (bytes.len() as u64 <= MAX_TEXT_BYTES).then(|| text::decode(bytes).into())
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
    cache: Arc<ObjectCache<'r>>,
    pub id: Oid,
    files: Memo<(), Arc<[File]>>,
    by_name: Memo<(), Arc<HashMap<String, Vec<RepoPath>>>>,
    ignores: Mutex<Ignores<'r>>,
    ignored: Memo<RepoPath, bool>,
}

impl<'r> Tree<'r> {
    pub(super) fn new(cache: Arc<ObjectCache<'r>>, id: Oid) -> Self {
        Self {
            ignores: Mutex::new(Ignores::of(cache.repo, id)),
            cache,
            id,
            ignored: Memo::default(),
            files: Memo::default(),
            by_name: Memo::default(),
        }
    }

    pub fn repo(&self) -> &'r Repo {
        self.cache.repo
    }

    pub fn folder(&self, id: Oid) -> Result<Arc<Folder>> {
        self.cache
            .folders
            .get(&id, || self.repo().folder(id).map(Arc::new))
    }

    /// None for a file past `MAX_TEXT_BYTES`.
    pub fn text(&self, blob: Oid) -> Result<Option<Arc<str>>> {
        self.cache
            .texts
            .get(&blob, || Ok(as_text(&self.bytes(blob)?)))
    }

    /// The start of a file that is too large for `text`.
    pub fn opening(&self, blob: Oid) -> Result<Arc<str>> {
        let bytes = self.bytes(blob)?;
        Ok(text::decode(&bytes[..bytes.len().min(OPENING_BYTES)]).into())
    }

    /// Of a huge file, enough to show that it is.
    fn bytes(&self, blob: Oid) -> Result<Vec<u8>> {
        Ok(match self.repo().open_blob(blob)? {
            Blob::Whole(bytes) => bytes,
            Blob::Stream(stream) => {
                let mut bytes = Vec::new();
                stream.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
                bytes
            }
        })
    }

    pub fn is_too_large(&self, path: &RepoPath) -> Result<bool> {
        Ok(self
            .file(path)?
            .map(|file| self.text(file.blob))
            .transpose()?
            .is_some_and(|text| text.is_none()))
    }

    pub fn page(&self, blob: Oid) -> Result<Arc<Page>> {
        self.cache.pages.get(&blob, || {
            Ok(Arc::new(Page::within_limits(self.text(blob)?)))
        })
    }

    /// Another tree of the same repository.
    pub fn other(&self, id: Oid) -> Self {
        Self::new(self.cache.clone(), id)
    }

    /// Whether the tree's own `.gitignore` files exclude `path`, as a file or as a folder.
    pub fn is_ignored(&self, path: &RepoPath) -> Result<bool> {
        let Some(path) = &path.normalised().filter(|path| !path.is_root()) else {
            return Ok(false);
        };
        self.ignored.get(path, || {
            // As a folder it is excluded by all that would exclude it as a file.
            Ok(self
                .ignores
                .lock()
                .expect("no panic holds the lock")
                .excluding(&path.join(b"\x01"))?
                .is_some())
        })
    }

    /// What `path` would lead to on a system that ignores letter case.
    pub fn in_any_case(&self, path: &RepoPath) -> Result<Option<RepoPath>> {
        let mut found = RepoPath::default();
        for wanted in path.bytes().split(|&byte| byte == b'/') {
            let Place::Found(_, Item::Folder(id)) = self.resolve(found.bytes())? else {
                return Ok(None);
            };
            let folder = self.folder(id)?;
            let Some((name, _)) = folder
                .entries()
                .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
            else {
                return Ok(None);
            };
            found = found.join(name);
        }
        Ok(Some(found).filter(|found| found != path))
    }

    pub fn paths(&self) -> Result<Vec<RepoPath>> {
        Ok(self.files()?.iter().map(|file| file.path.clone()).collect())
    }

    /// What `path` leads to. It may hold `.` and `..`.
    pub fn resolve(&self, path: &[u8]) -> Result<Place> {
        let mut path = Cow::Borrowed(path);
        'links: for _ in 0..MOST_LINKS {
            let (mut names, mut items, mut end) = (Vec::new(), vec![Item::Folder(self.id)], 0);
            for name in path.split(|&byte| byte == b'/') {
                end += name.len() + 1;
                match (name, items[names.len()]) {
                    (b"" | b".", _) => {}
                    (b"..", _) if names.is_empty() => return Ok(Place::Beyond),
                    (b"..", _) => drop((names.pop(), items.pop())),
                    (_, Item::Folder(id)) => match self.folder(id)?.get(name) {
                        Some(Item::Link(blob)) => {
                            let target = self.text(blob)?.unwrap_or_default();
                            if target.starts_with('/') {
                                return Ok(Place::Beyond);
                            }
                            names.extend([target.as_bytes(), path.get(end..).unwrap_or_default()]);
                            path = Cow::Owned(names.join(&b'/'));
                            continue 'links;
                        }
                        Some(item) => {
                            names.push(name);
                            items.push(item);
                        }
                        None => return Ok(Place::Missing),
                    },
                    (_, Item::Submodule) => return Ok(Place::Beyond),
                    _ => return Ok(Place::Missing),
                }
            }
            return Ok(Place::Found(
                RepoPath::new(names.join(&b'/')),
                items[names.len()],
            ));
        }
        Ok(Place::Missing)
    }

    /// The files whose paths end with `tail`, as whole names.
    pub fn ending_with(&self, tail: &str) -> Result<Vec<RepoPath>> {
        let index = || {
            let mut by_name: HashMap<String, Vec<RepoPath>> = HashMap::default();
            self.paths()?.into_iter().for_each(|path| {
                by_name
                    .entry(path.name().into_owned())
                    .or_default()
                    .push(path)
            });
            Ok(Arc::new(by_name))
        };
        let by_name = self.by_name.get(&(), index)?;
        Ok(by_name
            .get(&*RepoPath::new(tail).name())
            .into_iter()
            .flatten()
            .filter(|path| path.ends_with(tail))
            .cloned()
            .collect())
    }

    pub fn has(&self, path: &[u8]) -> Result<bool> {
        Ok(matches!(self.resolve(path)?, Place::Found(..)))
    }

    /// The file that `path` leads to, as it is stored.
    pub fn file(&self, path: &RepoPath) -> Result<Option<File>> {
        Ok(match self.resolve(path.bytes())? {
            Place::Found(path, Item::File(blob)) => Some(File {
                path,
                blob,
                is_link: false,
            }),
            _ => None,
        })
    }

    pub fn text_at(&self, path: &RepoPath) -> Result<Option<Arc<str>>> {
        Ok(self
            .file(path)?
            .map(|file| self.text(file.blob))
            .transpose()?
            .flatten())
    }

    /// Whether `path` goes through a link or into a submodule, so that `files` does not list what is there.
    pub fn leads_elsewhere(&self, path: &RepoPath) -> Result<bool> {
        Ok(match self.resolve(path.bytes())? {
            Place::Found(real, item) => {
                item == Item::Submodule || real.text() != path.text().trim_end_matches('/')
            }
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
                Place::Found(path, Item::File(blob)) => found.push((
                    shown,
                    File {
                        path,
                        blob,
                        is_link: false,
                    },
                )),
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
                        Item::File(blob) => files.push(File {
                            path,
                            blob,
                            is_link: false,
                        }),
                        Item::Link(blob) => files.push(File {
                            path,
                            blob,
                            is_link: true,
                        }),
                        Item::Submodule => {}
                    }
                }
            }
            files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
            Ok(files.into())
        })
    }
}
