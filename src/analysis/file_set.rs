//! Numbers the files of one tree, so that a graph of them holds no paths.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::language;
use super::tree::{Tree, TreeFile};
use crate::fs::path::RepoPath;
use crate::git::Oid;

/// A `FileId` is a file's position in its [`FileSet`]. Ids sort as their paths do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(usize);

impl FileId {
    /// Returns the position, for a list that has one item for each file.
    pub fn index(self) -> usize {
        self.0
    }
}

/// A `FileSet` holds the files and symbolic links of a tree, and finds them by path or by name.
pub struct FileSet<'r> {
    contents: Arc<dyn Contents + 'r>,
    files: Arc<[TreeFile]>,
    by_name: HashMap<String, Vec<FileId>>,
    folders: Vec<RepoPath>,
}

/// `Contents` is where the texts come from: a git tree, or in unit tests a list.
trait Contents: Send + Sync {
    fn text_of(&self, blob: Oid) -> Result<Option<Arc<str>>>;

    fn is_lost(&self, blob: Oid) -> bool;
}

impl Contents for Tree<'_> {
    fn text_of(&self, blob: Oid) -> Result<Option<Arc<str>>> {
        self.text(blob)
    }

    fn is_lost(&self, blob: Oid) -> bool {
        !self.repo().is_partial() && !self.repo().has(blob)
    }
}

impl<'r> FileSet<'r> {
    /// Lists the files of `tree`.
    pub fn read(tree: Arc<Tree<'r>>) -> Result<Self> {
        let files = tree.files()?;

        let texts = files
            .iter()
            .filter(|file| language::may_hold_text(&file.path));
        tree.repo().prefetch(texts.map(|file| file.blob));
        Ok(Self::new(tree, files))
    }

    fn new(contents: Arc<dyn Contents + 'r>, files: Arc<[TreeFile]>) -> Self {
        let mut by_name: HashMap<String, Vec<FileId>> = HashMap::default();
        for (index, file) in files.iter().enumerate() {
            let name = file.path.name().into_owned();
            by_name.entry(name).or_default().push(FileId(index));
        }
        let folders: BTreeSet<&[u8]> = files.iter().flat_map(|file| file.path.folders()).collect();
        let folders = folders.into_iter().map(RepoPath::new).collect();

        Self {
            contents,
            files,
            by_name,
            folders,
        }
    }

    /// Returns the number of files.
    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// Returns every file, in the order of their paths.
    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len()).map(FileId)
    }

    /// Returns every folder but the root, sorted.
    pub fn folders(&self) -> &[RepoPath] {
        &self.folders
    }

    /// Returns a file as the tree stores it.
    pub fn file(&self, id: FileId) -> &TreeFile {
        &self.files[id.0]
    }

    /// Returns a file's path.
    pub fn path(&self, id: FileId) -> &RepoPath {
        &self.files[id.0].path
    }

    /// Returns a file's text, unless it is too large or [lost](Self::is_lost).
    ///
    /// The text of a symbolic link is its target.
    pub fn text(&self, id: FileId) -> Result<Option<Arc<str>>> {
        match self.contents.text_of(self.file(id).blob) {
            Err(_) if self.is_lost(id) => Ok(None),
            text => text,
        }
    }

    /// Returns whether this clone lacks the file's content, and has nowhere to fetch it from.
    pub fn is_lost(&self, id: FileId) -> bool {
        self.contents.is_lost(self.file(id).blob)
    }

    /// Returns the file at `path`, or else the files below it.
    pub fn at_or_below(&self, path: &RepoPath) -> Vec<FileId> {
        match self.find(path) {
            Some(id) => vec![id],
            None => self.below(path).collect(),
        }
    }

    /// Returns the file at exactly this path.
    pub fn find(&self, path: &RepoPath) -> Option<FileId> {
        let found = self.files.binary_search_by(|file| file.path.cmp(path));
        found.ok().map(FileId)
    }

    /// Returns the file that `relative` leads to from `folder`. It may hold `.` and `..`.
    pub fn find_in(&self, folder: &RepoPath, relative: &str) -> Option<FileId> {
        self.find(&folder.join(relative.as_bytes()).normalised()?)
    }

    /// Returns the files that have this name, in any folder.
    pub fn named(&self, name: &str) -> &[FileId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Returns the files below `folder`, at any depth.
    pub fn below(&self, folder: &RepoPath) -> impl ExactSizeIterator<Item = FileId> + use<> {
        if folder.is_root() {
            return (0..self.files.len()).map(FileId);
        }

        let prefix = folder.join(b"");
        let start = self.files.partition_point(|file| file.path < prefix);
        let count = self.files[start..].partition_point(|file| file.path.is_below(folder));
        (start..start + count).map(FileId)
    }

    /// Returns whether any file is below `folder`.
    pub fn has_folder(&self, folder: &RepoPath) -> bool {
        self.below(folder).len() > 0
    }

    /// Returns the file called `name` that is beside `id`, or else in the nearest folder above it.
    pub fn nearest(&self, id: FileId, name: &str) -> Option<FileId> {
        let mut folders = self.path(id).parent().ancestors();
        folders.find_map(|folder| self.find(&folder.join(name.as_bytes())))
    }
}

#[cfg(test)]
impl Contents for HashMap<Oid, Arc<str>> {
    fn text_of(&self, blob: Oid) -> Result<Option<Arc<str>>> {
        Ok(self.get(&blob).cloned())
    }

    fn is_lost(&self, _: Oid) -> bool {
        false
    }
}

#[cfg(test)]
impl FileSet<'_> {
    /// Makes a set of `files`, each of which is a path and its text.
    pub fn sample(files: &[(&str, &str)]) -> Self {
        let mut files = files.to_vec();
        files.sort_unstable();

        let stored = files.iter().enumerate().map(|(index, (path, _))| TreeFile {
            path: RepoPath::new(path),
            blob: format!("{index:040x}").parse().expect("40 hex digits"),
            is_link: false,
        });
        let stored: Arc<[TreeFile]> = stored.collect();
        let texts = files.iter().map(|(_, text)| Arc::<str>::from(*text));
        let contents: HashMap<_, _> = stored.iter().map(|file| file.blob).zip(texts).collect();
        Self::new(Arc::new(contents), stored)
    }

    /// Returns the file at `path`, which must be in the set.
    pub fn id(&self, path: &str) -> FileId {
        self.find(&RepoPath::new(path)).expect("the set has it")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files() -> FileSet<'static> {
        let paths = ["go.mod", "kit-old/a.go", "kit/deep/a.go", "kit/go.mod"];
        FileSet::sample(&paths.map(|path| (path, "")))
    }

    #[test]
    fn a_folder_holds_no_file_of_a_folder_with_a_longer_name() {
        let files = files();

        let below: Vec<_> = files.below(&RepoPath::new("kit")).collect();

        assert_eq!(below, [files.id("kit/deep/a.go"), files.id("kit/go.mod")]);
        assert_eq!(files.below(&RepoPath::default()).len(), 4);
        assert!(!files.has_folder(&RepoPath::new("ki")));
    }

    #[test]
    fn the_nearest_file_of_a_name_is_found_above() {
        let files = files();
        let nearest = |path, name| files.nearest(files.id(path), name);

        assert_eq!(
            nearest("kit/deep/a.go", "go.mod"),
            Some(files.id("kit/go.mod"))
        );
        assert_eq!(nearest("kit-old/a.go", "go.mod"), Some(files.id("go.mod")));
        assert_eq!(nearest("kit/deep/a.go", "go.work"), None);
    }
}
