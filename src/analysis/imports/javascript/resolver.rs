//! Resolves the names that one file uses, as Node, TypeScript and bundlers do.
//!
//! A tree has no `node_modules` and no built files, so a package is found by its name among the
//! tree's manifests, and a built path by its source.

use super::modules::{Modules, SOURCE_FOLDERS};
use super::paths::{is_relative, join, split_package_name};
use super::project::{AliasTable, Package};
use super::summary::{Alias, HOLE, without_unknown_start};
use crate::analysis::file_set::FileId;
use crate::fs::path::RepoPath;

/// Frameworks define these aliases in files that they generate. Each leads to folders of the package.
const USUAL_ALIASES: [(&str, &[&str]); 9] = [
    ("@/", &["src", "", "app"]),
    ("~/", &["src", "", "app"]),
    ("~~/", &[""]),
    ("@@/", &[""]),
    ("#shared/", &["shared"]),
    ("$lib/", &["src/lib"]),
    ("@site/", &[""]),
    ("<rootDir>/", &[""]),
    ("src/", &["src"]),
];

/// A `Resolver` resolves names for the files of one folder.
pub struct Resolver<'a> {
    /// These are the tree's modules.
    pub modules: &'a Modules<'a>,
    /// Relative names start at this folder.
    pub folder: RepoPath,
    /// This is the folder of the nearest manifest, where tools are run.
    pub package_folder: RepoPath,
    aliases: Vec<&'a AliasTable>,
}

impl<'a> Resolver<'a> {
    /// Makes a resolver for the files in `folder`.
    pub fn new(modules: &'a Modules<'a>, folder: RepoPath) -> Self {
        Self {
            modules,
            package_folder: modules.project.package_folder(&folder),
            aliases: modules.project.aliases_in(&folder),
            folder,
        }
    }

    /// Returns the files that an import of `specifier` may get.
    pub fn module(&self, specifier: &str) -> Vec<FileId> {
        let specifier = if specifier == "$lib" {
            "$lib/index"
        } else {
            specifier
        };
        self.search_as_module(specifier, &|path| self.modules.at_or_built_into(path))
    }

    /// Returns the files that a path which is given to a tool, or to the file system, may mean.
    pub fn path(&self, path: &str) -> Vec<FileId> {
        self.search_as_path(path, &|path| self.modules.at_or_built_into(path))
    }

    /// Returns the modules that `specifier` may mean, although no rule resolves it.
    pub fn guess(&self, specifier: &str) -> Vec<FileId> {
        let stems = self.guess_stems(specifier);
        stems
            .iter()
            .flat_map(|stem| self.modules.at(stem))
            .collect()
    }

    fn guess_stems(&self, specifier: &str) -> Vec<RepoPath> {
        let root = RepoPath::default();
        if is_relative(specifier) {
            // Its letter case may be wrong.
            return first_found(join(&self.folder, specifier), |path| {
                self.modules.ending_with(&path.text(), &root)
            });
        }

        let (name, subpath) = split_package_name(specifier);
        let unmarked = specifier.trim_start_matches(['@', '~', '#', '$', '/']);
        let may_be_alias = unmarked != specifier || specifier.contains('/');
        if !may_be_alias || specifier.contains(':') || self.modules.project.is_dependency(name) {
            return Vec::new();
        }

        let mut tails = vec![unmarked];
        if unmarked != specifier
            && let Some((_, after_alias)) = specifier.split_once('/')
        {
            tails.extend([after_alias, subpath]);
        }
        let in_folder = |folder| first_found(&tails, |tail| self.modules.ending_with(tail, folder));

        // Any match in the same package may be the one, but a match elsewhere must have no rival.
        let nearby = in_folder(&self.package_folder);
        if !nearby.is_empty() {
            return nearby;
        }
        let anywhere = in_folder(&root);
        if anywhere.len() == 1 {
            anywhere
        } else {
            Vec::new()
        }
    }

    /// Tries `look` on the paths that an import of `specifier` stands for, until it finds something.
    pub fn search_as_module<T>(
        &self,
        specifier: &str,
        look: &dyn Fn(&RepoPath) -> Vec<T>,
    ) -> Vec<T> {
        if is_relative(specifier) {
            return first_found(join(&self.folder, specifier), |path| look(&path));
        }
        if specifier.starts_with('/') {
            return self.search_upwards(specifier, look);
        }

        // Tools may disagree about an alias, so every definition in the nearest folder counts.
        let mut found = first_found(&self.aliases, |table| {
            table.expand(specifier).iter().flat_map(look).collect()
        });
        let (name, subpath) = split_package_name(specifier);
        for package in self.modules.project.packages_named(name) {
            found.extend(search_package(package, subpath, look));
        }
        if !found.is_empty() {
            return found;
        }

        first_found(USUAL_ALIASES, |(alias, folders)| {
            match specifier.strip_prefix(alias) {
                Some(rest) => search_folders(&self.package_folder, folders, rest, look),
                None => Vec::new(),
            }
        })
    }

    /// Works like [`Self::search_as_module`] for a path, which may start where a tool is run.
    pub fn search_as_path<T>(&self, path: &str, look: &dyn Fn(&RepoPath) -> Vec<T>) -> Vec<T> {
        let known = without_unknown_start(path);
        if known != path {
            return self.search_upwards(known, look);
        }

        let root = RepoPath::default();
        let found = first_found([&self.folder, &self.package_folder, &root], |folder| {
            first_found(join(folder, path), |path| look(&path))
        });
        if found.is_empty() && !is_relative(path) {
            return self.search_as_module(path, look);
        }
        found
    }

    /// Looks for a path whose start is not known, from this folder and from each above it.
    fn search_upwards<T>(&self, path: &str, look: &dyn Fn(&RepoPath) -> Vec<T>) -> Vec<T> {
        first_found(self.folder.ancestors(), |folder| {
            search_folders(&folder, &["", "public", "static"], path, look)
        })
    }
}

/// Looks for what an import of `subpath` from `package` gets.
fn search_package<T>(
    package: &Package,
    subpath: &str,
    look: &dyn Fn(&RepoPath) -> Vec<T>,
) -> Vec<T> {
    let key = if subpath.is_empty() {
        ".".to_owned()
    } else {
        format!("./{subpath}")
    };
    let mut targets = Vec::new();
    for (name, target) in &package.exports {
        if *name == key || name.contains(HOLE) {
            targets.extend(Alias::new(name, &target.text).apply(&key));
        }
    }
    if subpath.is_empty() {
        targets.extend(package.mains.iter().map(|main| main.text.clone()));
    }

    let paths = targets
        .iter()
        .filter_map(|target| join(&package.folder, target));
    let found: Vec<T> = paths.flat_map(|path| look(&path)).collect();
    if !found.is_empty() {
        return found;
    }
    first_found([&[""][..], &SOURCE_FOLDERS], |folders| {
        search_folders(&package.folder, folders, subpath, look)
    })
}

/// Looks for `path` in each of the `folders` of `base`, until it is found.
fn search_folders<T>(
    base: &RepoPath,
    folders: &[&str],
    path: &str,
    look: &dyn Fn(&RepoPath) -> Vec<T>,
) -> Vec<T> {
    let paths = folders
        .iter()
        .filter_map(|folder| join(base, &format!("{folder}/{path}")));
    first_found(paths, |path| look(&path))
}

/// Returns the first result of `look` that is not empty.
pub fn first_found<P, T>(
    places: impl IntoIterator<Item = P>,
    look: impl FnMut(P) -> Vec<T>,
) -> Vec<T> {
    let mut results = places.into_iter().map(look);
    results.find(|found| !found.is_empty()).unwrap_or_default()
}
