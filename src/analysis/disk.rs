//! The working tree as an agent host sees it, ignored files included.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::limits::{MAX_TEXT_BYTES, OPENING_BYTES};
use crate::fs::path::RepoPath;
use crate::text;

#[derive(Clone)]
pub struct Disk {
    /// With no link in it.
    root: PathBuf,
}

impl Disk {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// `path` with its links followed, unless they lead out of the working tree or into git's own files.
    pub fn real(&self, path: &RepoPath) -> Option<RepoPath> {
        RepoPath::within(
            &self.root,
            &dunce::canonicalize(self.root.join(path.as_path())).ok()?,
        )
    }

    /// The files below `folder`, through links: each by the path that leads to it, then by its real one.
    pub fn below(&self, folder: &RepoPath) -> Vec<(RepoPath, RepoPath)> {
        let start = self.root.join(folder.as_path());
        let Some(real_start) = start.is_dir().then(|| self.real(folder)).flatten() else {
            return Vec::new();
        };
        let shown = |entry: &walkdir::DirEntry| RepoPath::within(&self.root, entry.path());
        let real = |entry: &walkdir::DirEntry| match entry.path_is_symlink() || entry.depth() > 1 {
            true => self.real(&shown(entry)?),
            false => Some(real_start.join(entry.file_name().as_encoded_bytes())),
        };
        let walk = walkdir::WalkDir::new(&start)
            .follow_links(true)
            .sort_by_file_name()
            .min_depth(1)
            .into_iter();
        let entries = walk
            .filter_entry(|entry| !entry.path_is_symlink() || real(entry).is_some())
            .flatten();
        entries
            .filter(|entry| entry.file_type().is_file())
            .filter_map(|entry| Some((shown(&entry)?, real(&entry)?)))
            .collect()
    }

    /// The start of a file that is too large for `text`.
    pub fn opening(&self, real: &RepoPath) -> Option<String> {
        let mut bytes = Vec::new();
        fs::File::open(self.root.join(real.as_path()))
            .ok()?
            .take(OPENING_BYTES as u64)
            .read_to_end(&mut bytes)
            .ok()?;
        Some(text::decode(&bytes).into_owned())
    }

    /// None for a file that is gone, cannot be read, or is past `MAX_TEXT_BYTES`.
    pub fn text(&self, real: &RepoPath) -> Option<String> {
        let path = self.root.join(real.as_path());
        fs::metadata(&path)
            .ok()
            .filter(|meta| meta.is_file() && meta.len() <= MAX_TEXT_BYTES)?;
        Some(text::decode(&fs::read(path).ok()?).into_owned())
    }
}
