//! Searches for the many files that one name may stand for, from the file that holds the name.

use std::cell::Cell;

use regex::Regex;

use super::paths::{is_module, module_stem};
use super::patterns::{Pattern, is_glob};
use super::resolver::Resolver;
use super::summary::{HOLE, without_unknown_start};
use crate::analysis::file_set::FileId;
use crate::fs::path::RepoPath;

/// Each pattern is tried on a whole folder, so only this many of one file's are followed.
const MAX_PATTERNS: usize = 200;

/// A folder of one of these names holds all of a package's code.
const WHOLE_FOLDERS: [&str; 9] = [
    "src", "app", "source", "lib", "dist", "build", "out", ".", "..",
];

/// A `Search` matches the patterns of one file. Its results are sorted.
pub struct Search<'a> {
    /// This resolves the file's names.
    pub resolver: Resolver<'a>,
    patterns_left: Cell<usize>,
}

/// `Start` says how the folder at the start of a pattern is found.
#[derive(Clone, Copy, Debug)]
pub enum Start {
    /// It is found as an import would find it.
    Module,
    /// It is found as a tool or the file system would find it.
    Path,
}

impl<'a> Search<'a> {
    /// Makes a search for the file whose names `resolver` resolves.
    pub fn new(resolver: Resolver<'a>) -> Self {
        Self {
            resolver,
            patterns_left: Cell::new(MAX_PATTERNS),
        }
    }

    /// Returns the files that match a glob.
    pub fn glob(&self, glob: &str, start: Start) -> Vec<FileId> {
        self.matching(|| Pattern::glob(glob), start)
    }

    /// Returns the files that match a name with holes, each of which may stand for folders if `is_deep`.
    pub fn holes(&self, name: &str, is_deep: bool, start: Start) -> Vec<FileId> {
        self.matching(|| Pattern::with_holes(name, is_deep), start)
    }

    /// Returns the entry points that a path or a glob gives to a tool.
    pub fn entries(&self, text: &str) -> Vec<FileId> {
        let known = without_unknown_start(text);
        if text.starts_with('!') || takes_every_source(known) {
            return Vec::new();
        }
        if is_glob(known) {
            return self.glob(known, Start::Path);
        }
        self.resolver.path(text)
    }

    /// Returns the files that `import.meta.glob` imports.
    pub fn glob_import(&self, glob: &str, except: &[String]) -> Vec<FileId> {
        let mut found = self.glob(glob, Start::Module);
        for glob in except {
            // A glob with no folder of its own holds everywhere, and not only below this file.
            let anchored = if glob.starts_with("**/") {
                format!(
                    "./{}/{glob}",
                    RepoPath::default().relative_to(&self.resolver.folder)
                )
            } else {
                glob.clone()
            };
            let excluded = self.glob(&anchored, Start::Module);
            found.retain(|id| excluded.binary_search(id).is_err());
        }
        found
    }

    /// Returns the files that `require.context` imports.
    pub fn context(&self, folder: &str, is_deep: bool, filter: &str) -> Vec<FileId> {
        if folder.starts_with(HOLE) {
            return Vec::new();
        }
        let everything = format!("{folder}/{HOLE}");
        let mut found = self.holes(&everything, is_deep, Start::Module);

        // A filter that only JavaScript can read lets every file through.
        if !found.is_empty()
            && let Ok(filter) = Regex::new(filter)
        {
            let folders = self.folders_of(&everything, Start::Module);
            found.retain(|&id| {
                let mut paths = folders
                    .iter()
                    .filter_map(|it| self.path(id).strip_folder(it));
                paths.any(|path| filter.is_match(&format!("./{path}")))
            });
        }
        found
    }

    /// Returns the modules that a listing of the folder, or of the glob, in `text` gives.
    pub fn listed(&self, text: &str, lister: FileId) -> Vec<FileId> {
        let Some(known) = anchored(text) else {
            return Vec::new();
        };
        let everything = format!("{known}/{HOLE}");

        let mut found = if is_glob(known) {
            self.glob(known, Start::Path)
        } else {
            self.holes(&everything, true, Start::Path)
        };
        if !is_glob(known) && found.contains(&lister) {
            found = self.holes(&everything, false, Start::Path);
        }
        found.retain(|&id| is_module(self.path(id)));
        found
    }

    /// Returns the modules in the folder at `path`, unless it holds `holder` or a whole package.
    pub fn in_narrow_folder(&self, path: &str, holder: FileId) -> Vec<FileId> {
        let Some(known) = anchored(path) else {
            return Vec::new();
        };
        let name = known
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or_default();
        if is_glob(known) || module_stem(known).is_some() || WHOLE_FOLDERS.contains(&name) {
            return Vec::new();
        }

        let mut found = self.holes(&format!("{known}/{HOLE}"), true, Start::Path);
        if found
            .iter()
            .any(|&id| id == holder || self.path(id).name() == "package.json")
        {
            return Vec::new();
        }
        found.retain(|&id| is_module(self.path(id)));
        found
    }

    fn matching(&self, pattern: impl FnOnce() -> Option<Pattern>, start: Start) -> Vec<FileId> {
        let Some(patterns_left) = self.patterns_left.get().checked_sub(1) else {
            return Vec::new();
        };
        self.patterns_left.set(patterns_left);
        let Some(pattern) = pattern() else {
            return Vec::new();
        };

        let modules = self.resolver.modules;
        let mut found = self.look_from(&pattern.start, start, &|path| pattern.files(modules, path));
        found.sort_unstable();
        found
    }

    /// Returns the folders that hold what `name` stands for.
    fn folders_of(&self, name: &str, start: Start) -> Vec<RepoPath> {
        self.look_from(name, start, &|path| {
            let mut folders = vec![path.parent()];
            folders.retain(|folder| self.resolver.modules.files.has_folder(folder));
            folders
        })
    }

    fn look_from<T>(&self, name: &str, start: Start, look: &dyn Fn(&RepoPath) -> Vec<T>) -> Vec<T> {
        match start {
            Start::Module => self.resolver.search_as_module(name, look),
            Start::Path => self.resolver.search_as_path(name, look),
        }
    }

    fn path(&self, id: FileId) -> &RepoPath {
        self.resolver.modules.files.path(id)
    }
}

/// Returns the known part of a path, unless it is too little to tell one folder from another.
fn anchored(path: &str) -> Option<&str> {
    let known = without_unknown_start(path);
    let leads_from_unknown = known != path && known.starts_with('.');
    (!known.is_empty() && !known.starts_with(HOLE) && !leads_from_unknown).then_some(known)
}

/// Returns whether `glob` is like `src/**/*.ts`, which has each file compiled whether it is used or not.
fn takes_every_source(glob: &str) -> bool {
    let Some((folder, names)) = glob.split_once("**") else {
        return glob == HOLE;
    };
    let folder = folder
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or_default();
    let is_whole = folder.is_empty() || WHOLE_FOLDERS.contains(&folder);
    is_whole && names.matches('.').count() <= 1 && !names.trim_start_matches('/').contains('/')
}
