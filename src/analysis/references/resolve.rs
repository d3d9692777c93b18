//! The files that a reference may mean.

use foldhash::{HashMap, HashSet};

use super::{Language, Reference, extract};
use crate::analysis::conventions;
use crate::analysis::file_role;
use crate::fs::path::RepoPath;

/// A name that more files have than this tells nothing, unless one of them is near.
const MOST_NAMESAKES: usize = 30;
/// A folder with more files than this is not loaded as a whole.
const LARGEST_FOLDER: usize = 300;

pub struct Index {
    /// Sorted.
    paths: Vec<RepoPath>,
    by_name: HashMap<String, Vec<RepoPath>>,
    /// By their last name.
    folders: HashMap<String, HashSet<RepoPath>>,
    /// Each source file by the last name that it is imported by, with all of that path.
    modules: HashMap<String, Vec<(RepoPath, RepoPath)>>,
}

impl Index {
    pub fn new(paths: Vec<RepoPath>) -> Self {
        let mut index = Self {
            by_name: HashMap::default(),
            folders: HashMap::default(),
            modules: HashMap::default(),
            paths,
        };
        for path in &index.paths {
            index
                .by_name
                .entry(path.name().into_owned())
                .or_default()
                .push(path.clone());
            for folder in path.folders().map(RepoPath::new) {
                index
                    .folders
                    .entry(folder.name().into_owned())
                    .or_default()
                    .insert(folder);
            }
            let Some(language) = Language::of(path) else {
                continue;
            };
            let bare = RepoPath::new(path.text().rsplit_once('.').map_or("", |(bare, _)| bare));
            let is_folders_own = language == Language::Go
                || matches!(&*bare.name(), "index" | "mod" | "__init__" | "__main__");
            for module in [
                (language != Language::Go).then_some(bare),
                is_folders_own.then(|| path.parent()),
            ]
            .into_iter()
            .flatten()
            {
                index
                    .modules
                    .entry(module.name().into_owned())
                    .or_default()
                    .push((module, path.clone()));
            }
        }
        index
    }

    pub fn paths(&self) -> &[RepoPath] {
        &self.paths
    }

    pub fn below(&self, folder: &RepoPath) -> &[RepoPath] {
        let start = self.paths.partition_point(|path| *path < folder.join(b""));
        &self.paths
            [start..start + self.paths[start..].partition_point(|path| path.is_below(folder))]
    }

    /// Of `candidates`, each as it is named and as it is stored, those that `written` means in the file at `from`.
    fn choose<'i>(
        from: &RepoPath,
        written: &str,
        candidates: &[(&'i RepoPath, &'i RepoPath)],
    ) -> Vec<&'i RepoPath> {
        let those = |is_meant: &dyn Fn(&RepoPath) -> bool| -> Vec<_> {
            candidates
                .iter()
                .filter(|(name, _)| is_meant(name))
                .map(|(_, path)| *path)
                .collect()
        };
        let mut folders: Vec<_> = [RepoPath::default()]
            .into_iter()
            .chain(from.folders().map(RepoPath::new))
            .collect();
        while let Some(folder) = folders.pop() {
            let exact = folder.join(written.as_bytes()).normalised();
            let found = those(&|name| Some(name) == exact.as_ref());
            if !found.is_empty() {
                return found;
            }
        }
        // `/app/lib/a.py` in a container, or `example.org/kit/lib` in Go, is `lib/a.py` or `lib` here.
        let tail = written.trim_start_matches(['.', '/']);
        let found =
            those(&|name| name.ends_with(tail) || RepoPath::new(tail).ends_with(&name.text()));
        if found.len() <= MOST_NAMESAKES {
            found
        } else {
            Vec::new()
        }
    }

    pub fn resolve(&self, from: &RepoPath, reference: &Reference) -> Vec<&RepoPath> {
        match reference {
            Reference::Guess(word) => {
                let mut found = self.resolve(from, &Reference::Module(word.clone()));
                if !word.contains('/') && !conventions::is_markdown(from) {
                    found.extend(self.loaded_from(from, word));
                }
                found
            }
            Reference::Address(address) => {
                let namesakes = self
                    .by_name
                    .get(address.rsplit('/').next().unwrap_or_default());
                let is_meant = |path: &&RepoPath| {
                    address
                        .strip_suffix(&*path.text())
                        .is_some_and(|host| host.ends_with('/'))
                };
                namesakes.into_iter().flatten().filter(is_meant).collect()
            }
            Reference::Module(written) => {
                // TypeScript is imported by the name that it is compiled to.
                let written = [".js", ".mjs", ".jsx"]
                    .iter()
                    .fold(written.trim_end_matches('/'), |name, suffix| {
                        name.trim_end_matches(suffix)
                    });
                let own_folder = from
                    .parent()
                    .join(written.as_bytes())
                    .normalised()
                    .filter(|_| written.ends_with('.'));
                let name = own_folder.map_or(
                    written.rsplit('/').next().unwrap_or_default().to_owned(),
                    |folder| folder.name().into(),
                );
                let Some(modules) = self.modules.get(&name) else {
                    return Vec::new();
                };
                // Only Python is run by its module's name from another language.
                let own = Language::of(from);
                let is_akin = |path| {
                    own.is_none() || [own, Some(Language::Python)].contains(&Language::of(path))
                };
                let is_local = written.starts_with("./") || written.starts_with("../");
                let exact = from.parent().join(written.as_bytes()).normalised();
                let candidates = modules
                    .iter()
                    .filter(|(module, _)| {
                        !is_local || own.is_none() || Some(module) == exact.as_ref()
                    })
                    .filter(|(_, path)| is_akin(path));
                Self::choose(
                    from,
                    written,
                    &candidates
                        .map(|(module, path)| (module, path))
                        .collect::<Vec<_>>(),
                )
            }
            Reference::Path(written) => match self
                .by_name
                .get(written.rsplit('/').next().unwrap_or_default())
            {
                Some(files) => Self::choose(
                    from,
                    written,
                    &files.iter().map(|path| (path, path)).collect::<Vec<_>>(),
                ),
                None if written.contains('/') && !conventions::is_markdown(from) => {
                    self.loaded_from(from, written)
                }
                None => Vec::new(),
            },
        }
    }

    /// Code that names a folder may load any file in it but source, which it would import, and what is set aside.
    /// A manual's folder is named for many reasons, and its pages name what they show.
    fn loaded_from(&self, from: &RepoPath, written: &str) -> Vec<&RepoPath> {
        let name = written
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or_default();
        let Some(folders) = self
            .folders
            .get(name)
            .filter(|_| !matches!(name, "doc" | "docs" | "documentation"))
        else {
            return Vec::new();
        };
        let above = [RepoPath::default()]
            .into_iter()
            .chain(from.folders().map(RepoPath::new));
        let named = above
            .filter_map(|folder| folder.join(written.as_bytes()).normalised())
            .filter(|folder| folders.contains(folder) && !from.is_below(folder));
        let files = named
            .map(|folder| self.below(&folder))
            .filter(|files| files.len() <= LARGEST_FOLDER)
            .flatten();
        let is_set_aside =
            |path| file_role::leftover(path).is_some() || file_role::worn_word(path).is_some();
        files
            .filter(|path| Language::of(path).is_none() && !is_set_aside(path))
            .collect()
    }

    /// The other files that `text`, at `from`, refers to.
    pub fn targets(&self, from: &RepoPath, text: &str) -> Vec<RepoPath> {
        let references = extract(from, text);
        let mut targets: Vec<_> = references
            .iter()
            .flat_map(|one| self.resolve(from, one))
            .filter(|path| *path != from)
            .collect();
        targets.sort_unstable();
        targets.dedup();
        targets.into_iter().cloned().collect()
    }
}
