//! Finds the file that a dotted name means.
//!
//! Python looks a name up in the folders of its search path, which are called roots here. They
//! depend on how a program is started, so a name that no known root has is matched by a path's end.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use crate::analysis::file_set::{FileId, FileSet};
use crate::fs::path::RepoPath;

/// No dotted name is followed through more parts than this.
pub const MAX_NAME_PARTS: usize = 12;

/// Of the modules that share a name, this many on either side of the importer are compared.
const MAX_NEIGHBOURS: usize = 16;

/// The file of a module is its path with one of these, of which Python prefers the first.
const MODULE_ENDINGS: [&str; 5] = ["/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx"];

static STANDARD_LIBRARY: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    include_str!("standard_library.txt")
        .split_whitespace()
        .collect()
});

/// `Modules` holds the Python modules of a tree by every name that they may have.
pub struct Modules<'f, 'r> {
    files: &'f FileSet<'r>,
    by_name: HashMap<String, Candidates>,
    /// This holds the first part of each key of `by_name`.
    first_parts: HashSet<String>,
    packages: HashSet<RepoPath>,
}

/// `Candidates` holds the modules that have one name, each from another root.
#[derive(Default)]
struct Candidates {
    by_root: HashMap<RepoPath, FileId>,
    /// A manifest declares the roots of these.
    declared: Vec<FileId>,
    /// The roots of these are plain folders, which a command may put on the search path.
    loose: Vec<FileId>,
    /// The roots of these are in packages, which are seldom on the search path.
    nested: Vec<FileId>,
}

/// An `Importer` is a file in which a name is written.
#[derive(Clone, Copy)]
pub struct Importer {
    pub id: FileId,
    pub search: Search,
}

/// `Search` says where Python may look for the names in a file, besides the usual roots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// It looks nowhere else.
    Usual,
    /// A script is started in the file's folder, so it looks there even if that is a package.
    OwnFolder,
    /// It may look anywhere, since the file edits `sys.path` or gives a command for any folder.
    Anywhere,
}

/// A `Match` holds the files that a name may mean.
pub struct Match {
    pub files: Vec<FileId>,
    /// Python would find this file from a root that the tree shows, or no other file fits.
    pub is_certain: bool,
}

impl Match {
    fn certain(file: FileId) -> Self {
        Self {
            files: vec![file],
            is_certain: true,
        }
    }
}

impl<'f, 'r> Modules<'f, 'r> {
    /// Indexes the modules `ids`, given the roots that manifests declare.
    pub fn new(files: &'f FileSet<'r>, ids: &[FileId], roots: &HashSet<RepoPath>) -> Self {
        let inits = files.named("__init__.py").iter();
        let packages: HashSet<_> = inits.map(|&id| files.path(id).parent()).collect();

        let package_paths: HashSet<&[u8]> = packages.iter().map(RepoPath::bytes).collect();

        let mut by_name: HashMap<String, Candidates> = HashMap::default();
        let mut first_parts = HashSet::default();
        for id in in_order_of_preference(files, ids) {
            let mut root = module_path(files.path(id));
            let mut name = String::new();
            for _ in 0..MAX_NAME_PARTS {
                if root.is_root() {
                    break;
                }
                let part = root.name().into_owned();
                name = if name.is_empty() {
                    part.clone()
                } else {
                    format!("{part}.{name}")
                };
                first_parts.insert(part);
                root = root.parent();

                // Only the first file of a name in one root can be imported.
                let candidates = by_name.entry(name.clone()).or_default();
                if *candidates.by_root.entry(root.clone()).or_insert(id) != id {
                    continue;
                }
                if roots.contains(&root) {
                    candidates.declared.push(id);
                } else if root
                    .folders()
                    .chain([root.bytes()])
                    .any(|folder| package_paths.contains(folder))
                {
                    candidates.nested.push(id);
                } else {
                    candidates.loose.push(id);
                }
            }
        }

        for candidates in by_name.values_mut() {
            candidates.declared.sort_unstable();
            candidates.loose.sort_unstable();
            candidates.nested.sort_unstable();
        }

        Self {
            files,
            by_name,
            first_parts,
            packages,
        }
    }

    /// Returns whether `folder` has an `__init__.py`.
    pub fn is_package(&self, folder: &RepoPath) -> bool {
        self.packages.contains(folder)
    }

    /// Returns whether the name of any module may start as `name` does. This is a quick test.
    pub fn may_have(&self, name: &str) -> bool {
        self.first_parts.contains(first_part(name))
    }

    /// Returns the files that `name`, which may be relative, means in `importer`.
    pub fn find(&self, importer: Importer, name: &str) -> Option<Match> {
        let path = self.files.path(importer.id);
        if name.starts_with('.') {
            return self.at(&relative_path(path, name)?).map(Match::certain);
        }

        let candidates = self.by_name.get(name)?;
        let is_standard = STANDARD_LIBRARY.contains(first_part(name));

        // Python looks in a package's own folder only for a script that is started there.
        let mut in_own_package = None;
        let mut root = path.clone();
        while !root.is_root() {
            root = root.parent();
            let Some(&file) = candidates
                .by_root
                .get(&root)
                .filter(|&&file| file != importer.id)
            else {
                continue;
            };
            if !self.is_package(&root) {
                return Some(Match::certain(file));
            }
            in_own_package = in_own_package.or(Some(file));
        }
        if is_standard {
            return None;
        }
        if importer.search != Search::Usual
            && let Some(file) = in_own_package
        {
            return Some(Match::certain(file));
        }

        // One word that no root has is far more likely to be another project's package.
        let may_be_anywhere = name.contains('.') || importer.search == Search::Anywhere;
        let (files, is_certain) = if !candidates.declared.is_empty() {
            (self.nearest(importer.id, &candidates.declared), true)
        } else if may_be_anywhere && let Some(file) = in_own_package {
            (vec![file], true)
        } else if !candidates.loose.is_empty() {
            let files = self.nearest(importer.id, &candidates.loose);
            let is_certain = files.len() == 1 && may_be_anywhere;
            (files, is_certain)
        } else if may_be_anywhere {
            (self.nearest(importer.id, &candidates.nested), false)
        } else {
            return None;
        };
        Some(Match { files, is_certain })
    }

    /// Returns the module or the package at `path`, which has no extension.
    fn at(&self, path: &RepoPath) -> Option<FileId> {
        MODULE_ENDINGS
            .iter()
            .find_map(|ending| self.with_ending(path, ending))
    }

    /// Returns the stubs and the Cython source that go with the module at `path`.
    pub fn companions(&self, path: &RepoPath) -> impl Iterator<Item = FileId> {
        let endings = MODULE_ENDINGS
            .iter()
            .filter(|ending| !ending.ends_with(".py"));
        endings.filter_map(|ending| self.with_ending(path, ending))
    }

    fn with_ending(&self, path: &RepoPath, ending: &str) -> Option<FileId> {
        let file = match ending.strip_prefix('/') {
            Some(name) => path.join(name.as_bytes()),
            None => RepoPath::new([path.bytes(), ending.as_bytes()].concat()),
        };
        self.files.find(&file)
    }

    /// Returns the folders that the package `name` may be. A namespace package has no file.
    pub fn folders(&self, importer: Importer, name: &str) -> Vec<RepoPath> {
        let path = self.files.path(importer.id);
        if name.starts_with('.') {
            return relative_path(path, name).into_iter().collect();
        }
        if let Some(found) = self.find(importer, name) {
            return found
                .files
                .iter()
                .map(|&id| module_path(self.files.path(id)))
                .collect();
        }
        if !self.may_have(name) {
            return Vec::new();
        }

        let relative = path_of_name(name);
        let roots = path
            .folders()
            .map(RepoPath::new)
            .chain([RepoPath::default()]);
        let folders = roots.map(|root| root.join(relative.as_bytes()));
        folders
            .filter(|folder| self.files.has_folder(folder))
            .collect()
    }

    /// Returns those of the sorted `candidates` that share the most folders with `importer`.
    fn nearest(&self, importer: FileId, candidates: &[FileId]) -> Vec<FileId> {
        let middle = candidates.partition_point(|&id| id < importer);
        let end = candidates.len().min(middle + MAX_NEIGHBOURS);
        let neighbours = candidates[middle.saturating_sub(MAX_NEIGHBOURS)..end]
            .iter()
            .copied();
        let neighbours = neighbours.filter(|&id| id != importer);

        let shared_folders = |id: FileId| {
            let pairs = self
                .files
                .path(id)
                .folders()
                .zip(self.files.path(importer).folders());
            pairs.take_while(|(one, other)| one == other).count()
        };
        let most = neighbours.clone().map(shared_folders).max();
        neighbours
            .filter(|&id| Some(shared_folders(id)) == most)
            .collect()
    }
}

/// Sorts modules as Python prefers them: packages, then plain modules, and then stubs and the like.
fn in_order_of_preference(files: &FileSet<'_>, ids: &[FileId]) -> Vec<FileId> {
    let mut ids = ids.to_vec();
    ids.sort_by_cached_key(|&id| {
        let path = files.path(id);
        (path.lower_extension() != "py", path.stem() != "__init__")
    });
    ids
}

/// Returns the path of a module without its extension. That of a package is its folder.
pub fn module_path(file: &RepoPath) -> RepoPath {
    match file.stem().as_str() {
        "__init__" => file.parent(),
        stem => file.parent().join(stem.as_bytes()),
    }
}

/// Returns the path, without an extension, that a name such as `..a.b` has in `importer`.
fn relative_path(importer: &RepoPath, name: &str) -> Option<RepoPath> {
    importer
        .parent()
        .join(path_of_name(name).as_bytes())
        .normalised()
}

/// Returns the path of a dotted name: `a.b` is `a/b`, and `..a.b` is `./../a/b`.
pub fn path_of_name(dotted: &str) -> String {
    let name = dotted.trim_start_matches('.');
    let path = name.replace('.', "/");

    match dotted.len() - name.len() {
        0 => path,
        dots => format!("./{}{path}", "../".repeat(dots - 1)),
    }
}

fn first_part(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}
