//! Finds the paths that a text writes out, and the files and folders that they lead to.

use foldhash::HashSet;

use super::context::{Referrer, line_at};
use super::lookup::{Found, Lookup, last_name};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::language;
use crate::analysis::link::{Link, LinkKind};
use crate::text::path_like_words;

/// A run of path characters that is this long is data, not a name.
const MAX_PATH_LENGTH: usize = 300;
/// A path with the wrong folders may still mean a file, if no more than this many have its name.
const MAX_MISPLACED_NAMESAKES: usize = 3;

/// TypeScript is run by the name that it is compiled to, from a folder such as these.
const COMPILED_SUFFIXES: [&str; 3] = [".js", ".mjs", ".cjs"];
const BUILD_FOLDERS: [&str; 4] = ["dist", "build", "out", "lib"];

/// After a path, one of these starts a part that a program or a shell fills in.
const PLACEHOLDER_STARTS: [char; 4] = ['$', '{', '%', '*'];

/// A line has one of these if it works with a folder, and does not merely use a word that names one.
const FOLDER_WORK: [&str; 7] = [
    "dir", "path", "join", "resolve", "glob", "folder", "__file__",
];
/// It has one of these if it finds the folder beside the code, or lists it, as a loader of modules does.
const LOADER_WORK: [&str; 6] = [
    "__dirname",
    "__file__",
    "import.meta",
    "readdir",
    "listdir",
    "iterdir",
];

/// A `FolderUse` says how much a mention of a folder may do with it. The most comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FolderUse {
    /// It may load the modules in the folder, as well as anything else.
    Loads,
    /// It builds the path of some file in the folder.
    Opens,
    /// It only names the folder.
    Names,
}

/// A `FolderMention` is a place at which a file names a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FolderMention {
    /// This is the folder's position in [`FileSet::folders`].
    pub folder: usize,
    pub usage: FolderUse,
    pub from: FileId,
    pub offset: usize,
}

/// `Mentions` holds what one text refers to.
#[derive(Debug, Default)]
pub struct Mentions {
    pub links: Vec<Link>,
    pub folders: Vec<FolderMention>,
}

/// A `PathFinder` resolves written paths to the files and folders of one tree.
pub struct PathFinder<'f> {
    set: &'f FileSet<'f>,
    files: Lookup<FileId>,
    /// These are the source files, by their paths without an extension.
    modules: Lookup<FileId>,
    folders: Lookup<usize>,
}

impl<'f> PathFinder<'f> {
    /// Indexes the paths of `set`.
    pub fn new(set: &'f FileSet<'f>) -> Self {
        Self {
            set,
            files: Lookup::of_files(set),
            modules: Lookup::of_modules(set),
            folders: set.folders().iter().cloned().zip(0..).collect(),
        }
    }

    /// Adds what the paths in `from` lead to. A path at one of the sorted `imports` is left alone.
    pub fn search(&self, from: &Referrer<'_>, imports: &[usize], found: &mut Mentions) {
        let mut seen = HashSet::default();

        for (start, run) in path_like_words(from.text) {
            let (start, run) = without_escape(from.text, start, run);
            if run.len() > MAX_PATH_LENGTH || is_import(imports, start, run) {
                continue;
            }
            // A word at the end of a sentence has lost its dot by now.
            let is_known = run.contains('/') || (run.contains('.') && self.files.knows_name(run));
            if !is_known && !is_compiled(run) {
                continue;
            }

            if seen.insert((run, from.aside_at(start))) {
                self.resolve(from, start, run, found);
            }
        }
    }

    /// Adds the folder that the single quoted `word` at `start` names, if there is one nearby.
    pub fn add_quoted_folder(
        &self,
        from: &Referrer<'_>,
        start: usize,
        word: &str,
        found: &mut Mentions,
    ) {
        // Data has quoted words of all sorts, so there only a folder right beside it counts.
        let is_beside = || {
            self.set
                .has_folder(&from.path.parent().join(word.as_bytes()))
        };
        if self.folders.knows_name(word)
            && (from.is_source || is_beside())
            && let Some(folders) = self.folders.find_near(from.path, word)
        {
            self.add_folders(from, start, word, folders, found);
        }
    }

    fn resolve(&self, from: &Referrer<'_>, start: usize, run: &str, found: &mut Mentions) {
        let (mut files, kind) = if self.files.knows_name(run) {
            self.find_files(from, start, run)
        } else {
            (self.find_modules(from, run), LinkKind::Name)
        };

        // A bare `index.ts` fits every folder's, and so tells of none.
        if kind == LinkKind::Name && !run.contains('/') {
            files.retain(|&id| !language::stands_for_folder(self.set.path(id)));
        }

        if files.is_empty() && run.contains('/') {
            self.find_folders(from, start, run, found);
        }
        let links = files.into_iter().map(|to| from.link(to, kind, start));
        found.links.extend(links);
    }

    fn find_files(&self, from: &Referrer<'_>, start: usize, run: &str) -> (Vec<FileId>, LinkKind) {
        let is_bare = !run.contains('/');

        // In source, a name outside any string is prose in a docstring, or is `request.json`.
        let is_prose = is_bare && from.is_source && !from.follows_quote(start);
        let certain = if is_prose {
            LinkKind::Comment
        } else {
            LinkKind::Path
        };

        match self.files.find(from.path, run.trim_start_matches('/')) {
            Found::Near(files) => (files, certain),
            Found::ByEnd(files) => {
                // Any project may have a `config.json`, so a plain name is sure only below `from`.
                let is_below = |&id: &FileId| self.set.path(id).is_below(&from.path.parent());
                let is_telling = !is_bare || run.contains(['-', '_']) || files.iter().all(is_below);
                if is_prose || (files.len() == 1 && is_telling) {
                    (files, certain)
                } else {
                    (files, LinkKind::Name)
                }
            }
            Found::ByName(mut files) => {
                // A web address is mostly another project's, whatever its last name.
                if is_address(run) {
                    files.retain(|&id| self.set.path(id).ends_with(last_two_names(run)));
                }
                if files.len() > MAX_MISPLACED_NAMESAKES {
                    files.clear();
                }
                (files, LinkKind::Name)
            }
        }
    }

    /// Returns the source files that `run` names without an extension, or as they are compiled.
    fn find_modules(&self, from: &Referrer<'_>, run: &str) -> Vec<FileId> {
        if is_address(run) {
            return Vec::new();
        }
        let mut suffixes = COMPILED_SUFFIXES.iter();
        let compiled = suffixes.find_map(|suffix| run.strip_suffix(suffix));

        // `/cart` is a route far more often than a module.
        let written = compiled.unwrap_or(run).trim_start_matches('/');
        if compiled.is_none() && !written.contains('/') {
            return Vec::new();
        }

        let mut names = written.split('/');
        let source = match names.position(|name| BUILD_FOLDERS.contains(&name)) {
            Some(_) if compiled.is_some() => names.collect::<Vec<_>>().join("/"),
            _ => written.to_owned(),
        };
        let is_one_relative_name = compiled.is_none()
            && source
                .strip_prefix("./")
                .is_some_and(|rest| !rest.contains('/'));
        match self.modules.find(from.path, &source) {
            // `dist/index.js` is not the index of every folder, nor `./menu` the menu of every package.
            Found::ByEnd(_) if source == "index" || is_one_relative_name => Vec::new(),
            Found::Near(modules) | Found::ByEnd(modules) => modules,
            Found::ByName(_) => Vec::new(),
        }
    }

    fn find_folders(&self, from: &Referrer<'_>, start: usize, run: &str, found: &mut Mentions) {
        let after = &from.text[start + run.len()..];

        let written = match run.rsplit_once('/') {
            Some((folder, _)) if is_unfinished(run, after) => folder,
            _ => run,
        };

        let written = written.trim_matches('/');
        if let Found::Near(folders) | Found::ByEnd(folders) = self.folders.find(from.path, written)
        {
            self.add_folders(from, start, run, &folders, found);
        }
    }

    fn add_folders(
        &self,
        from: &Referrer<'_>,
        start: usize,
        run: &str,
        folders: &[usize],
        found: &mut Mentions,
    ) {
        if from.aside_at(start).is_some() {
            return;
        }

        let after = &from.text[start + run.len()..];
        let is_loader = if from.is_source {
            from.may_load_modules && line_has(from, start, &LOADER_WORK)
        } else {
            after.starts_with("*.")
        };
        let usage = if from.is_page {
            FolderUse::Names
        } else if is_loader {
            FolderUse::Loads
        } else if is_unfinished(run, after)
            || (from.is_source && line_has(from, start, &FOLDER_WORK))
        {
            FolderUse::Opens
        } else {
            FolderUse::Names
        };

        for &folder in folders {
            // A file that names its own folder mostly tells where it is itself.
            if usage != FolderUse::Names || !from.path.is_below(&self.set.folders()[folder]) {
                found.folders.push(FolderMention {
                    folder,
                    usage,
                    from: from.id,
                    offset: start,
                });
            }
        }
    }
}

/// Returns whether an import's name starts in `run`, or just before it as `@/` or `#` does.
fn is_import(imports: &[usize], start: usize, run: &str) -> bool {
    let next = imports.partition_point(|&offset| offset + 2 < start);
    imports
        .get(next)
        .is_some_and(|&offset| offset < start + run.len())
}

/// Returns the run at `start` of `text` without the letter of a `\n` that ends a line in a string.
fn without_escape<'t>(text: &str, start: usize, run: &'t str) -> (usize, &'t str) {
    match run.strip_prefix('n') {
        // A path of Windows has backslashes throughout.
        Some(rest) if text[..start].ends_with('\\') && rest.contains('/') => (start + 1, rest),
        _ => (start, run),
    }
}

fn is_compiled(run: &str) -> bool {
    COMPILED_SUFFIXES.iter().any(|end| run.ends_with(end))
}

/// Returns whether `run` is a web address. A colon ends a run, so this is what follows `https:`.
fn is_address(run: &str) -> bool {
    run.starts_with("//")
}

/// Returns whether a program fills in the rest, as in `flags/${code}.png` and `"flags/big_" + code`.
fn is_unfinished(run: &str, after: &str) -> bool {
    let is_joined = run.ends_with('/')
        && after
            .get(1..)
            .is_some_and(|rest| rest.trim_start_matches(' ').starts_with('+'));
    let is_escape = after.starts_with("%2");
    (after.starts_with(PLACEHOLDER_STARTS) && !is_escape) || run.ends_with(['-', '_']) || is_joined
}

fn line_has(from: &Referrer<'_>, start: usize, words: &[&str]) -> bool {
    let line = line_at(from.text, start).to_ascii_lowercase();
    words.iter().any(|word| line.contains(word))
}

fn last_two_names(run: &str) -> &str {
    let folders = &run[..run.len() - last_name(run).len()];
    let parent_start = folders.trim_end_matches('/').rfind('/');
    &run[parent_start.map_or(0, |slash| slash + 1)..]
}
