//! Finds the modules that data files list for a loader, as in `module: tools/build`.

use std::sync::OnceLock;

use anyhow::Result;
use foldhash::HashSet;

use super::paths::module_stem;
use crate::analysis::file_set::{FileId, FileSet};
use crate::text;

/// One path may be written by chance, but this many make a list.
const MIN_LISTED: usize = 2;

/// `ListedModules` reads a tree's data files when the first loader needs them.
#[derive(Debug, Default)]
pub struct ListedModules {
    written: OnceLock<HashSet<String>>,
}

impl ListedModules {
    /// Narrows what a loader could load to the folders of the modules that are listed, if any are.
    ///
    /// A listed path has no extension, and starts at the folder that all of `loadable` share.
    pub fn narrow(&self, files: &FileSet<'_>, mut loadable: Vec<FileId>) -> Vec<FileId> {
        let path = |id| files.path(id);
        let (Some(&first), Some(&last)) = (loadable.first(), loadable.last()) else {
            return loadable;
        };
        let mut base = path(first).parent();
        while !base.is_root() && !path(last).is_below(&base) {
            base = base.parent();
        }

        // Without the lists nothing is narrowed, which accuses no file.
        let written = self
            .written
            .get_or_init(|| written_paths(files).unwrap_or_default());
        let is_listed = |&id: &FileId| {
            let inside = path(id).strip_folder(&base).unwrap_or_default();
            module_stem(&inside.text()).is_some_and(|stem| written.contains(stem))
        };
        let listed: Vec<FileId> = loadable.iter().copied().filter(is_listed).collect();

        if listed.len() >= MIN_LISTED {
            let folders: HashSet<_> = listed.iter().map(|&id| path(id).parent()).collect();
            loadable.retain(|&id| folders.contains(&path(id).parent()));
        }
        loadable
    }
}

/// Returns the paths with a slash that are written in the tree's JSON, YAML and TOML.
fn written_paths(files: &FileSet<'_>) -> Result<HashSet<String>> {
    let mut paths = HashSet::default();
    for id in files.ids() {
        if !matches!(
            &*files.path(id).lower_extension(),
            "json" | "yaml" | "yml" | "toml"
        ) {
            continue;
        }
        let data = files.text(id)?.unwrap_or_default();
        let words = text::path_like_words(&data).map(|(_, word)| word);
        paths.extend(words.filter(|word| word.contains('/')).map(str::to_owned));
    }
    Ok(paths)
}
