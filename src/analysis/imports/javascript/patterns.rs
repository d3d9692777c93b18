//! Finds the files that a glob, or a name with holes, stands for.

use std::iter;

use globset::{GlobBuilder, GlobSet};

use super::modules::Modules;
use super::paths::module_stem;
use super::resolver::first_found;
use super::summary::{HOLE, MAX_PATH_BYTES, without_unknown_start};
use crate::analysis::file_set::FileId;
use crate::fs::path::RepoPath;

/// A `Pattern` is a folder that is written out, and a glob for the paths below it.
pub struct Pattern {
    /// This is the folder's name followed by a hole, which resolves like any other name.
    pub start: String,
    below: GlobSet,
    /// This says whether a module also matches under the names by which it can be imported.
    matches_imports: bool,
}

/// Returns whether `text` is a glob, and not a path.
pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '{'])
}

impl Pattern {
    /// Reads a glob. It may have groups such as `@(ts|tsx)`.
    pub fn glob(glob: &str) -> Option<Self> {
        let (start, below) = split(glob, &['*', '{', '?', '|']);
        Self::new(start, &groups_as_braces(below), true, false)
    }

    /// Reads a name with holes. `is_deep` says whether a hole may stand for several folders.
    pub fn with_holes(name: &str, is_deep: bool) -> Option<Self> {
        let known = without_unknown_start(name);
        let (start, below) = split(known, &['*']);
        let start = if known == name {
            start
        } else {
            format!("{HOLE}/{start}")
        };

        let mut glob = String::new();
        for (index, piece) in below.split(HOLE).enumerate() {
            if index > 0 && !glob.ends_with('*') {
                glob.push('*');
            }
            glob += &globset::escape(piece);
        }
        Self::new(start, &glob, !is_deep, true)
    }

    fn new(
        start: String,
        glob: &str,
        keeps_to_folder: bool,
        matches_imports: bool,
    ) -> Option<Self> {
        if glob.len() > MAX_PATH_BYTES {
            return None;
        }
        let glob = GlobBuilder::new(glob)
            .literal_separator(keeps_to_folder)
            .backslash_escape(true)
            .empty_alternates(true)
            .build();
        Some(Self {
            start,
            below: GlobSet::new([glob.ok()?]).ok()?,
            matches_imports,
        })
    }

    /// Returns the matching files, given the path that [`Self::start`] resolves to.
    pub fn files(&self, modules: &Modules<'_>, start: &RepoPath) -> Vec<FileId> {
        let places = iter::once(start.clone()).chain(modules.source_paths(start));
        first_found(places, |place| {
            let folder = place.parent();
            let is_built = place != *start;
            let is_match = |&id: &FileId| {
                let path = modules.files.path(id).strip_folder(&folder);
                path.is_some_and(|path| self.matches(&path.text(), is_built))
            };
            modules.files.below(&folder).filter(is_match).collect()
        })
    }

    fn matches(&self, path: &str, is_built: bool) -> bool {
        if self.below.is_match(path) {
            return true;
        }
        if !self.matches_imports && !is_built {
            return false;
        }

        let Some(stem) = module_stem(path).or_else(|| path.strip_suffix(".json")) else {
            return false;
        };
        let folder = stem.strip_suffix("/index");
        self.below.is_match(stem)
            || folder.is_some_and(|folder| self.below.is_match(folder))
            || [".js", ".mjs", ".cjs"]
                .iter()
                .any(|end| self.below.is_match(format!("{stem}{end}")))
    }
}

/// Splits `pattern` at the folder that holds its first wildcard, into a start and what is below it.
fn split<'p>(pattern: &'p str, wildcards: &[char]) -> (String, &'p str) {
    let fixed = &pattern[..pattern.find(wildcards).unwrap_or(pattern.len())];
    match fixed.rfind('/') {
        Some(slash) => (
            format!("{}/{HOLE}", &pattern[..slash]),
            &pattern[slash + 1..],
        ),
        None => (format!("./{HOLE}"), pattern),
    }
}

/// Rewrites `@(a|b)` as `{a,b}`, and `?(a)` as `{,a}`.
fn groups_as_braces(glob: &str) -> String {
    if !glob.contains('|') && !glob.contains("?(") {
        return glob.to_owned();
    }
    glob.replace("?(", "{,")
        .replace("@(", "{")
        .replace("+(", "{")
        .replace('(', "{")
        .replace(')', "}")
        .replace('|', ",")
}
