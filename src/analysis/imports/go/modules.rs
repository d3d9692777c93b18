//! Reads `go.mod` and `go.work`, to find the folder that an import path means.

use anyhow::Result;
use foldhash::HashMap;

use crate::analysis::file_set::{FileId, FileSet};
use crate::fs::path::RepoPath;

/// The manifest of a module has this name.
pub const MANIFEST: &str = "go.mod";

/// `Modules` holds the Go modules of a tree.
#[derive(Default)]
pub struct Modules {
    /// A module's path leads to its own folder, and to each folder that replaces it.
    folders: HashMap<String, Vec<RepoPath>>,
    paths: HashMap<FileId, String>,
}

impl Modules {
    /// Reads the manifests among `files`.
    pub fn read(files: &FileSet<'_>) -> Result<Self> {
        let mut modules = Self::default();
        for &id in files.named(MANIFEST).iter().chain(files.named("go.work")) {
            let folder = files.path(id).parent();
            for line in files.text(id)?.unwrap_or_default().lines() {
                let code = line.split("//").next().unwrap_or(line);
                let words: Vec<&str> = code
                    .split_whitespace()
                    .map(|word| word.trim_matches('"'))
                    .collect();
                match words.strip_prefix(&["replace"]).unwrap_or(&words) {
                    ["module", path] => {
                        modules.paths.insert(id, (*path).to_owned());
                        modules.add(path, Some(folder.clone()));
                    }
                    [path, .., "=>", place] if place.starts_with('.') => {
                        modules.add(path, folder.join(place.as_bytes()).normalised());
                    }
                    _ => {}
                }
            }
        }
        Ok(modules)
    }

    fn add(&mut self, path: &str, folder: Option<RepoPath>) {
        self.folders
            .entry(path.to_owned())
            .or_default()
            .extend(folder);
    }

    /// Returns whether other projects can fetch the module of `manifest`, as its path has a host.
    pub fn is_published(&self, manifest: FileId) -> bool {
        let host = self
            .paths
            .get(&manifest)
            .and_then(|path| path.split('/').next());
        host.is_some_and(|host| host.contains('.'))
    }

    /// Returns the folders that `import` may mean in the module whose folder is `own`, best first.
    pub fn folders_of(&self, import: &str, own: Option<&RepoPath>) -> Vec<RepoPath> {
        let splits = import
            .rmatch_indices('/')
            .map(|(slash, _)| (&import[..slash], &import[slash + 1..]));

        let mut places = Vec::new();
        for (module, inside) in [(import, "")].into_iter().chain(splits.clone()) {
            let folders = self.folders.get(module).map_or(&[][..], Vec::as_slice);
            let folders = match own {
                Some(own) if folders.contains(own) => std::slice::from_ref(own),
                _ => folders,
            };
            places.extend(
                folders
                    .iter()
                    .filter_map(|folder| folder.join(inside.as_bytes()).normalised()),
            );
        }

        match own {
            Some(own) => places.push(own.join(b"vendor").join(import.as_bytes())),
            // With no manifest, the repository's own path is unknown.
            None => places.extend(splits.map(|(_, inside)| RepoPath::new(inside))),
        }
        places
    }
}
