//! Resolves a reference to the files that it may mean.

use std::iter;

use foldhash::{HashMap, HashSet};

use super::extract::extract;
use super::reference::Reference;
use crate::analysis::conventions;
use crate::analysis::file_role::{Leftover, disuse_word};
use crate::analysis::language::{self, Language};
use crate::fs::path::RepoPath;

/// A name that more files have than this tells nothing, unless one of them is near.
const MAX_FILES_PER_NAME: usize = 30;
/// A folder with more files than this is not loaded as a whole.
const MAX_LOADED_FOLDER_FILES: usize = 300;

/// A source file with one of these stems is imported by the name of its folder too.
const FOLDER_MODULE_STEMS: [&str; 4] = ["index", "mod", "__init__", "__main__"];
/// TypeScript is imported by the name that it is compiled to.
const COMPILED_SUFFIXES: [&str; 3] = [".js", ".mjs", ".jsx"];
/// A manual's folder is named for many reasons, and its pages name what they show.
const MANUAL_FOLDERS: [&str; 3] = ["doc", "docs", "documentation"];

/// `PathIndex` holds the paths of a tree's files, arranged so that a reference is resolved quickly.
#[derive(Debug, Default)]
pub struct PathIndex {
    sorted_paths: Vec<RepoPath>,
    files_by_name: HashMap<String, Vec<RepoPath>>,
    folders_by_name: HashMap<String, HashSet<RepoPath>>,
    /// These are the source files, by the last part of each path that imports them.
    modules_by_name: HashMap<String, Vec<Module>>,
}

/// `Module` is a source file, with one path by which it is imported.
#[derive(Debug)]
struct Module {
    import_path: RepoPath,
    file: RepoPath,
}

/// `Candidate` is a file that a reference may mean, with the full path that would name it.
#[derive(Clone, Copy, Debug)]
struct Candidate<'i> {
    named_as: &'i RepoPath,
    file: &'i RepoPath,
}

impl PathIndex {
    /// Indexes the files at `sorted_paths`.
    pub fn new(sorted_paths: Vec<RepoPath>) -> Self {
        let mut index = Self::default();
        for path in &sorted_paths {
            index.add_file(path);
        }
        index.sorted_paths = sorted_paths;
        index
    }

    /// Returns the paths of all files, sorted.
    pub fn paths(&self) -> &[RepoPath] {
        &self.sorted_paths
    }

    /// Returns whether there is a file at `path`.
    pub fn has_file(&self, path: &RepoPath) -> bool {
        self.sorted_paths.binary_search(path).is_ok()
    }

    /// Returns the files below `folder`, at any depth.
    pub fn files_below(&self, folder: &RepoPath) -> &[RepoPath] {
        let prefix = folder.join(b"");
        let start = self.sorted_paths.partition_point(|path| *path < prefix);
        let rest = &self.sorted_paths[start..];
        &rest[..rest.partition_point(|path| path.is_below(folder))]
    }

    /// Returns the file at `path`, or else the files below it.
    pub fn files_at(&self, path: &RepoPath) -> &[RepoPath] {
        match self.sorted_paths.binary_search(path) {
            Ok(index) => &self.sorted_paths[index..=index],
            Err(_) => self.files_below(path),
        }
    }

    /// Returns the other files that `text`, which is the file at `from`, refers to.
    pub fn targets(&self, from: &RepoPath, text: &str) -> Vec<RepoPath> {
        let mut targets: Vec<&RepoPath> = extract(from, text)
            .iter()
            .flat_map(|reference| self.resolve(from, reference))
            .filter(|path| *path != from)
            .collect();
        targets.sort_unstable();
        targets.dedup();
        targets.into_iter().cloned().collect()
    }

    /// Returns the files that `reference` may mean in the file at `from`.
    pub fn resolve(&self, from: &RepoPath, reference: &Reference) -> Vec<&RepoPath> {
        match reference {
            Reference::Path(written) => self.resolve_path(from, written),
            Reference::Module(written) => self.resolve_module(from, written),
            Reference::Guess(word) => self.resolve_guess(from, word),
            Reference::Address(address) => self.resolve_address(address),
        }
    }

    fn add_file(&mut self, path: &RepoPath) {
        let name = path.name().into_owned();
        self.files_by_name
            .entry(name)
            .or_default()
            .push(path.clone());

        for folder in path.folders().map(RepoPath::new) {
            let name = folder.name().into_owned();
            self.folders_by_name.entry(name).or_default().insert(folder);
        }

        for import_path in import_paths(path) {
            let name = import_path.name().into_owned();
            self.modules_by_name.entry(name).or_default().push(Module {
                import_path,
                file: path.clone(),
            });
        }
    }

    fn resolve_path(&self, from: &RepoPath, written: &str) -> Vec<&RepoPath> {
        if let Some(files) = self.files_by_name.get(last_part(written)) {
            let candidates = files.iter().map(|file| Candidate {
                named_as: file,
                file,
            });
            return choose(from, written, &candidates.collect::<Vec<_>>());
        }

        if written.contains('/') && !conventions::is_markdown(from) {
            return self.resolve_folder(from, written);
        }
        Vec::new()
    }

    fn resolve_module(&self, from: &RepoPath, written: &str) -> Vec<&RepoPath> {
        let mut written = written.trim_end_matches('/');
        for suffix in COMPILED_SUFFIXES {
            written = written.trim_end_matches(suffix);
        }
        let Some(modules) = self.modules_named(from, written) else {
            return Vec::new();
        };

        let language = Language::detect(from);
        let is_relative = written.starts_with("./") || written.starts_with("../");
        let must_be_exact = is_relative && language.is_some();
        let exact = from.parent().join(written.as_bytes()).normalised();

        let mut candidates = Vec::new();
        for Module { import_path, file } in modules {
            if must_be_exact && Some(import_path) != exact.as_ref() {
                continue;
            }
            if can_import(language, file) {
                candidates.push(Candidate {
                    named_as: import_path,
                    file,
                });
            }
        }
        choose(from, written, &candidates)
    }

    /// Returns the modules that have the name with which `written` ends.
    fn modules_named(&self, from: &RepoPath, written: &str) -> Option<&Vec<Module>> {
        // `.` and `..` stand for a folder, whose name is not written.
        if written.ends_with('.')
            && let Some(folder) = from.parent().join(written.as_bytes()).normalised()
        {
            return self.modules_by_name.get(&*folder.name());
        }
        self.modules_by_name.get(last_part(written))
    }

    fn resolve_guess(&self, from: &RepoPath, word: &str) -> Vec<&RepoPath> {
        let mut found = self.resolve_module(from, word);
        if !word.contains('/') && !conventions::is_markdown(from) {
            found.extend(self.resolve_folder(from, word));
        }
        found
    }

    fn resolve_address(&self, address: &str) -> Vec<&RepoPath> {
        let Some(files) = self.files_by_name.get(last_part(address)) else {
            return Vec::new();
        };

        let ends_address = |path: &&RepoPath| {
            let site = address.strip_suffix(&*path.text());
            site.is_some_and(|site| site.ends_with('/'))
        };
        files.iter().filter(ends_address).collect()
    }

    /// Returns the files that code may load from a folder that it names.
    fn resolve_folder(&self, from: &RepoPath, written: &str) -> Vec<&RepoPath> {
        let name = last_part(written.trim_end_matches('/'));
        if MANUAL_FOLDERS.contains(&name) {
            return Vec::new();
        }
        let Some(folders) = self.folders_by_name.get(name) else {
            return Vec::new();
        };

        let mut found = Vec::new();
        for base in enclosing_folders(from) {
            let Some(folder) = base.join(written.as_bytes()).normalised() else {
                continue;
            };
            if !folders.contains(&folder) || from.is_below(&folder) {
                continue;
            }

            let files = self.files_below(&folder);
            if files.len() <= MAX_LOADED_FOLDER_FILES {
                found.extend(files.iter().filter(|file| is_loaded_with_folder(file)));
            }
        }
        found
    }
}

/// Returns each path by which the file at `path` can be imported. Only source files have any.
fn import_paths(path: &RepoPath) -> Vec<RepoPath> {
    match Language::detect(path) {
        None => return Vec::new(),
        // Go imports a folder, never a file.
        Some(Language::Go) => return vec![path.parent()],
        Some(_) => {}
    }

    let text = path.text();
    let (without_extension, _) = text.rsplit_once('.').unwrap_or_default();
    let module = RepoPath::new(without_extension);
    if FOLDER_MODULE_STEMS.contains(&&*module.name()) {
        vec![module, path.parent()]
    } else {
        vec![module]
    }
}

/// Returns whether a file in `language` can refer to `target` by the name of its module.
fn can_import(language: Option<Language>, target: &RepoPath) -> bool {
    if language.is_none() {
        return true;
    }

    // Only Python is run by its module's name from another language.
    let target_language = Language::detect(target);
    target_language == language || target_language == Some(Language::Python)
}

/// Returns whether naming a folder keeps this file in it in use. Source would be imported.
fn is_loaded_with_folder(path: &RepoPath) -> bool {
    !language::is_source(path) && Leftover::detect(path).is_none() && disuse_word(path).is_none()
}

/// Returns the files among `candidates` that `written` means in the file at `from`.
fn choose<'i>(from: &RepoPath, written: &str, candidates: &[Candidate<'i>]) -> Vec<&'i RepoPath> {
    // The nearest folder from which the path leads to a file wins.
    for base in enclosing_folders(from).iter().rev() {
        let exact = base.join(written.as_bytes()).normalised();
        let found = files_named(candidates, |name| Some(name) == exact.as_ref());
        if !found.is_empty() {
            return found;
        }
    }

    // `/app/lib/a.py` in a container is `lib/a.py` here, and `example.org/kit/lib` in Go is `lib`.
    let tail = written.trim_start_matches(['.', '/']);
    let tail_path = RepoPath::new(tail);
    let found = files_named(candidates, |name| {
        name.ends_with(tail) || tail_path.ends_with(&name.text())
    });
    if found.len() > MAX_FILES_PER_NAME {
        return Vec::new();
    }
    found
}

fn files_named<'i>(
    candidates: &[Candidate<'i>],
    is_meant: impl Fn(&RepoPath) -> bool,
) -> Vec<&'i RepoPath> {
    candidates
        .iter()
        .filter(|candidate| is_meant(candidate.named_as))
        .map(|candidate| candidate.file)
        .collect()
}

/// Returns the folders that hold `path`, from the root downwards.
fn enclosing_folders(path: &RepoPath) -> Vec<RepoPath> {
    let root = RepoPath::default();
    iter::once(root)
        .chain(path.folders().map(RepoPath::new))
        .collect()
}

fn last_part(written: &str) -> &str {
    written.rsplit('/').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns those of `files` that `text` refers to in the file `from`.
    fn targets(files: &[&str], from: &str, text: &str) -> Vec<String> {
        let mut paths: Vec<_> = files.iter().map(RepoPath::new).collect();
        paths.sort();

        let targets = PathIndex::new(paths).targets(&RepoPath::new(from), text);
        targets.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn the_nearest_file_of_a_name_wins() {
        let files = ["run.sh", "ops/run.sh", "web/run.sh"];

        assert_eq!(targets(&files, "ops/ci/job", "run.sh"), ["ops/run.sh"]);
        assert_eq!(targets(&files, "lib/job", "run.sh"), ["run.sh"]);
    }

    #[test]
    fn a_path_matches_by_its_end_in_either_direction() {
        assert_eq!(targets(&["lib/a.sh"], "job", "/app/lib/a.sh"), ["lib/a.sh"]);
        assert_eq!(targets(&["kit/lib/a.sh"], "job", "lib/a.sh").len(), 1);
        assert!(targets(&["kit/lib/a.sh"], "job", "web/a.sh").is_empty());
    }

    #[test]
    fn a_name_that_many_distant_files_have_means_none_of_them() {
        let files: Vec<_> = (0..31).map(|n| format!("kit{n}/run.sh")).collect();
        let files: Vec<_> = files.iter().map(String::as_str).collect();

        assert_eq!(targets(&files[..30], "job", "run.sh").len(), 30);
        assert!(targets(&files, "job", "run.sh").is_empty());
    }

    #[test]
    fn a_relative_import_means_one_place_only() {
        let files = ["web/feed.ts", "lib/feed.ts", "lib/index.ts"];

        assert_eq!(targets(&files, "web/a.ts", "'./feed.js'"), ["web/feed.ts"]);
        assert_eq!(targets(&files, "lib/x/a.ts", "'../'"), ["lib/index.ts"]);
        assert!(targets(&files, "cli/a.ts", "'./feed'").is_empty());
    }

    #[test]
    fn only_python_is_imported_across_languages() {
        let files = ["feed.py", "feed.rb"];

        assert_eq!(targets(&files, "a.js", "run('feed')"), ["feed.py"]);
        assert_eq!(targets(&files, "a.toml", "run = 'feed'"), files);
    }

    #[test]
    fn code_that_names_a_folder_loads_its_data_but_not_its_source_or_leftovers() {
        let files = ["art/a.png", "art/b.py", "art/c.bak", "art/d_old.png"];

        assert_eq!(targets(&files, "a.py", "open('art/')"), ["art/a.png"]);
        assert!(targets(&files, "README.md", "`art/`").is_empty());
        assert!(targets(&["docs/a.png"], "a.py", "open('docs/')").is_empty());
    }

    #[test]
    fn a_web_address_must_end_with_the_whole_path() {
        let page = "https://example.invalid/kit/docs/a.png https://example.invalid/other/b.png";
        let found = targets(&["docs/a.png", "docs/b.png"], "README.md", page);

        assert_eq!(found, ["docs/a.png"]);
    }

    #[test]
    fn a_file_does_not_refer_to_itself() {
        assert!(targets(&["ops/run.sh"], "ops/run.sh", "usage: run.sh").is_empty());
    }
}
