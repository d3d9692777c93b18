//! Collects the references between all the files of one tree.

use anyhow::Result;
use foldhash::HashMap;

use super::index::PathIndex;
use crate::analysis::record_files::{ARCHIVE, STATE};
use crate::analysis::tree::Tree;
use crate::analysis::{conventions, language};
use crate::fs::path::RepoPath;
use crate::{config, parallel};

/// These files name others in order to list them, whether those are in use or not.
const LISTING_FILES: [&str; 4] = [STATE, ARCHIVE, config::FILE, ".gitignore"];

/// `ReferenceGraph` says which files of a tree refer to which.
#[derive(Debug)]
pub struct ReferenceGraph {
    /// The index resolves a reference to the files of this tree.
    pub index: PathIndex,
    /// For each file, this lists the others that refer to it.
    referrers: HashMap<RepoPath, Vec<RepoPath>>,
    /// For each file, this lists the others that it refers to.
    targets: HashMap<RepoPath, Vec<RepoPath>>,
}

impl ReferenceGraph {
    /// Reads the references of every file in `tree`, but for those that the policy extends.
    pub fn read(tree: &Tree<'_>, extended: &[RepoPath]) -> Result<Self> {
        let files = tree.files()?;
        let index = PathIndex::new(tree.paths()?);

        let targets = parallel::try_map(&files, |file| {
            if !can_keep_files_in_use(&file.path) || extended.contains(&file.path) {
                return Ok(Vec::new());
            }
            let text = tree.text(file.blob)?.unwrap_or_default();
            Ok(index.targets(&file.path, &text))
        })?;

        let mut graph = Self::without_references(index);
        for (file, targets) in files.iter().zip(targets) {
            graph.add_references(&file.path, targets);
        }
        Ok(graph)
    }

    /// Returns the files that refer to `path`.
    pub fn referrers(&self, path: &RepoPath) -> &[RepoPath] {
        self.referrers.get(path).map_or(&[], Vec::as_slice)
    }

    /// Returns the files that `path` refers to.
    pub fn targets(&self, path: &RepoPath) -> &[RepoPath] {
        self.targets.get(path).map_or(&[], Vec::as_slice)
    }

    fn without_references(index: PathIndex) -> Self {
        Self {
            index,
            referrers: HashMap::default(),
            targets: HashMap::default(),
        }
    }

    fn add_references(&mut self, from: &RepoPath, targets: Vec<RepoPath>) {
        for target in &targets {
            let referrers = self.referrers.entry(target.clone()).or_default();
            referrers.push(from.clone());
        }
        self.targets.insert(from.clone(), targets);
    }
}

/// Returns whether being named in the file at `path` keeps another file in use.
///
/// A listing or a changelog names what it records, dead or not. Media is not read.
pub fn can_keep_files_in_use(path: &RepoPath) -> bool {
    let is_listing = LISTING_FILES.iter().any(|name| path.ends_with(name));
    let is_changelog = conventions::is_markdown(path) && conventions::is_history(path);
    !is_listing && !is_changelog && !language::is_media(path)
}

#[cfg(test)]
impl ReferenceGraph {
    /// Makes the graph of `files`, each of which is a path and its text.
    pub fn sample(files: &[(&str, &str)]) -> Self {
        let mut files = files.to_vec();
        files.sort_unstable();
        let paths = files.iter().map(|(path, _)| RepoPath::new(path)).collect();

        let mut graph = Self::without_references(PathIndex::new(paths));
        for (path, text) in files {
            let path = RepoPath::new(path);
            graph.add_references(&path, graph.index.targets(&path, text));
        }
        graph
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_found_from_both_ends() {
        let graph = ReferenceGraph::sample(&[("main.py", "import feed"), ("feed.py", "")]);
        let main = RepoPath::new("main.py");
        let feed = RepoPath::new("feed.py");

        assert_eq!(graph.targets(&main), [RepoPath::new("feed.py")]);
        assert_eq!(graph.referrers(&feed), [RepoPath::new("main.py")]);
        assert!(graph.referrers(&main).is_empty());
    }

    #[test]
    fn listings_and_changelogs_keep_nothing_in_use() {
        for path in [STATE, ARCHIVE, "web/.gitignore", "CHANGELOG.md", "a.svg"] {
            assert!(!can_keep_files_in_use(&RepoPath::new(path)), "{path}");
        }
        assert!(can_keep_files_in_use(&RepoPath::new("README.md")));
    }
}
