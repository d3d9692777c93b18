//! This module finds the ignored source files that a change has come to import.
//!
//! Only what the change brings is reported: a new import, or the removal of the imported file from
//! the tree. An older import of an ignored file is a habit that the project has settled on.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;
use std::{fs, iter};

use anyhow::Result;

use crate::analysis::Memo;
use crate::analysis::imports::written_imports;
use crate::analysis::language::Language;
use crate::analysis::limits::MAX_TEXT_BYTES;
use crate::checks::build::codes::UNCOMMITTED;
use crate::checks::build::disk::Disk;
use crate::checks::build::ignored::{self, LISTS};
use crate::checks::build::target::Target;
use crate::finding::Finding;
use crate::fs::path::{RepoPath, list_folder};
use crate::git::{Change, Oid, Repo};
use crate::{parallel, text};

/// A module that is a folder has its code in a file with one of these stems.
const FOLDER_MODULE_STEMS: [&str; 3] = ["index", "__init__", "mod"];

/// A line that starts with one of these is a comment in each language that is read.
const COMMENT_MARKS: [&str; 4] = ["//", "/*", "* ", "# "];

/// A line has one of these words if it imports a file by a path, and does not merely name it.
const IMPORT_WORDS: [&str; 7] = [
    "import", "require", "include", "from ", "source ", ". ", "@use",
];

/// An `IgnoredImport` is an ignored source file on disk, and a file of the tree that imports it.
#[derive(Debug)]
pub struct IgnoredImport {
    importer: RepoPath,
    imported: RepoPath,
    /// No build had run yet at this time.
    found_at: SystemTime,
}

impl IgnoredImport {
    /// Returns whether a build has written the imported file itself, in the tree at `root`.
    pub fn was_generated_in(&self, root: &Path) -> bool {
        let metadata = fs::metadata(root.join(self.imported.as_path()));
        metadata
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|date| date > self.found_at)
    }

    /// Returns the warning.
    pub fn finding(&self) -> Finding {
        let Self {
            importer, imported, ..
        } = self;
        let message =
            format!("it imports {imported}, which git ignores, so a fresh clone lacks it");
        let help = "correct the pattern that hides the file and commit it, or have the build generate it. \
                    This shows the pattern";

        let mut finding = Finding::new(UNCOMMITTED, imported.bytes(), message, help.to_owned());
        let path = text::shell_quote(&imported.text());
        finding
            .commands
            .push(format!("git check-ignore -v -- {path}"));
        finding.at(importer, None)
    }
}

/// Returns the ignored imports of `target`, whose `changes` are against the `published` trees.
pub fn find(
    repo: &Repo,
    disk: &Disk<'_>,
    target: &Target,
    published: &[Oid],
    changes: &[Change],
) -> Result<Vec<IgnoredImport>> {
    let resolver = Resolver::new(repo, disk, target.tree);
    if resolver.ignored.is_empty() {
        return Ok(Vec::new());
    }

    let mut found = resolver.imports_in(changes)?;

    // A file that is no longer tracked may be imported from anywhere.
    let mut untracked = BTreeSet::new();
    for &old in published {
        let removed = repo
            .removed(old, target.tree)?
            .into_iter()
            .map(|file| file.path);
        untracked.extend(removed.filter(|path| resolver.is_ignored_source(path)));
    }
    if !untracked.is_empty() {
        let everywhere = resolver.imports_in(target.files(repo)?)?;
        found.extend(
            everywhere
                .into_iter()
                .filter(|import| untracked.contains(&import.imported)),
        );
    }

    let mut seen = BTreeSet::new();
    found.retain(|import| seen.insert(import.imported.clone()));
    Ok(found)
}

/// A `Resolver` follows imports to the ignored files of the working tree.
struct Resolver<'a> {
    repo: &'a Repo,
    root: &'a Path,
    tree: Oid,
    /// These are the ignored files and folders that may be, or may hold, the project's own source.
    ignored: BTreeSet<&'a [u8]>,
    /// These are the same paths with no extension, as an import names them.
    ignored_stems: BTreeSet<&'a [u8]>,
    /// This holds the name of the Go module in each folder, if there is one.
    go_modules: Memo<RepoPath, Option<String>>,
}

impl<'a> Resolver<'a> {
    fn new(repo: &'a Repo, disk: &'a Disk<'_>, tree: Oid) -> Self {
        let may_hold_source = |path: &&RepoPath| {
            let on_disk = disk.root.join(path.as_path());
            let is_tools_own = ignored::holds_packages(&on_disk)
                || ignored::is_cache(&on_disk)
                || path.ends_with(ignored::PYCACHE);
            is_source(path) || (on_disk.is_dir() && !is_tools_own)
        };
        let ignored: BTreeSet<&[u8]> = disk
            .status
            .ignored
            .iter()
            .filter(may_hold_source)
            .map(RepoPath::bytes)
            .collect();

        Self {
            repo,
            root: disk.root,
            tree,
            ignored_stems: ignored.iter().map(|path| without_extension(path)).collect(),
            ignored,
            go_modules: Memo::default(),
        }
    }

    /// Returns the ignored imports that `changes` have, and their earlier versions do not.
    fn imports_in(&self, changes: &[Change]) -> Result<Vec<IgnoredImport>> {
        let sources: Vec<&Change> = changes
            .iter()
            .filter(|file| is_source(&file.path))
            .collect();
        let per_file = parallel::try_map(&sources, |file| {
            let mut imported = self.imported_by(&file.path, file.blob)?;
            for &earlier in &file.before {
                if !imported.is_empty() {
                    imported = &imported - &self.imported_by(&file.path, earlier)?;
                }
            }
            Ok(imported)
        })?;

        let mut found = Vec::new();
        for (file, imported) in sources.iter().zip(per_file) {
            found.extend(imported.into_iter().map(|imported| IgnoredImport {
                importer: file.path.clone(),
                imported,
                found_at: SystemTime::now(),
            }));
        }
        Ok(found)
    }

    /// Returns the ignored files that one version of the file at `path` imports.
    fn imported_by(&self, path: &RepoPath, blob: Oid) -> Result<BTreeSet<RepoPath>> {
        let mut imported = BTreeSet::new();
        if self.repo.blob_size(blob)? > MAX_TEXT_BYTES {
            return Ok(imported);
        }

        for written in imports_of(path, &text::decode(&self.repo.blob(blob)?)) {
            let places = self.places_of(path, &written);
            let mut suspects = places.iter().filter(|place| self.may_be_ignored(place));
            let on_disk = suspects.find_map(|place| {
                let mut files = self.files_at(path, place).into_iter();
                files.find(|file| self.is_ignored_source(file))
            });

            if let Some(file) = on_disk
                && !self.is_in_tree(path, &places)?
            {
                imported.insert(file);
            }
        }
        Ok(imported)
    }

    /// Returns the paths, with or without an extension, that `written` may mean in `importer`.
    fn places_of(&self, importer: &RepoPath, written: &str) -> Vec<RepoPath> {
        let mut bases = vec![importer.parent()];
        if !written.starts_with("./") && !written.starts_with("../") {
            bases.extend(importer.folders().map(RepoPath::new));
            bases.extend(["", "src"].map(RepoPath::new));
        } else if importer.lower_extension() == "sh" {
            // A script's paths start at the folder that it is run from.
            bases.push(RepoPath::default());
        }

        let mut places = Vec::new();
        for base in bases {
            let inside = match Language::detect(importer) {
                Some(Language::Go) => self.strip_go_module(&base, written),
                _ => Some(written),
            };
            places.extend(inside.and_then(|path| base.join(path.as_bytes()).normalised()));
        }
        places
    }

    /// Returns the rest of the import path `written`, if it is of the Go module in `folder`.
    fn strip_go_module<'w>(&self, folder: &RepoPath, written: &'w str) -> Option<&'w str> {
        let module = self
            .go_modules
            .get_or_init(folder, || self.read_go_module(folder))?;
        written.strip_prefix(&module)?.strip_prefix('/')
    }

    fn read_go_module(&self, folder: &RepoPath) -> Option<String> {
        let manifest = fs::read(self.root.join(folder.as_path()).join("go.mod")).ok()?;
        let manifest = text::decode(&manifest);
        let module = manifest
            .lines()
            .find_map(|line| line.strip_prefix("module "))?;
        Some(module.trim().to_owned())
    }

    /// Returns the files that `importer` would load for an import of `place`, if they existed.
    fn files_at(&self, importer: &RepoPath, place: &RepoPath) -> Vec<RepoPath> {
        let language = Language::detect(importer);
        if language == Some(Language::Go) {
            let files = list_folder(&self.root.join(place.as_path())).into_iter();
            let files = files.filter_map(|file| RepoPath::from_disk_path(self.root, &file));
            return files
                .filter(|file| Language::detect(file) == language)
                .collect();
        }

        // TypeScript is imported by the name that it is compiled to.
        let stem = if is_source(place) {
            RepoPath::new(without_extension(place.bytes()))
        } else {
            place.clone()
        };
        let in_folder = FOLDER_MODULE_STEMS.map(|name| place.join(name.as_bytes()));

        let mut files = vec![place.clone()];
        for module in iter::once(&stem).chain(&in_folder) {
            let named = LISTS
                .sources
                .iter()
                .map(|extension| RepoPath::new(format!("{module}.{extension}")));
            files.extend(named.filter(|file| match language {
                Some(_) => Language::detect(file) == language,
                None => file.lower_extension() == importer.lower_extension(),
            }));
        }
        files
    }

    /// Returns whether the tree has a file of its own for an import of one of `places`.
    fn is_in_tree(&self, importer: &RepoPath, places: &[RepoPath]) -> Result<bool> {
        for file in places
            .iter()
            .flat_map(|place| self.files_at(importer, place))
        {
            if self.repo.blob_at(self.tree, &file)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns whether `place` is worth a look on disk.
    fn may_be_ignored(&self, place: &RepoPath) -> bool {
        self.is_ignored(place)
            || self.ignored_stems.contains(place.bytes())
            || self
                .ignored_stems
                .contains(without_extension(place.bytes()))
    }

    fn is_ignored(&self, path: &RepoPath) -> bool {
        let mut itself_and_folders = path.folders().chain([path.bytes()]);
        itself_and_folders.any(|one| self.ignored.contains(one))
    }

    fn is_ignored_source(&self, path: &RepoPath) -> bool {
        is_source(path) && self.is_ignored(path) && self.root.join(path.as_path()).is_file()
    }
}

/// Returns what the source file at `path` imports, each as a path with or without an extension.
fn imports_of(path: &RepoPath, text: &str) -> BTreeSet<String> {
    if let Some(imports) = written_imports(path, text) {
        return imports.into_iter().collect();
    }

    let is_jvm = ["java", "kt"].contains(&path.lower_extension().as_str());
    let mut imports = BTreeSet::new();
    for line in text.lines().map(str::trim_start) {
        let is_comment = COMMENT_MARKS.iter().any(|mark| line.starts_with(mark));
        let is_import = if is_jvm {
            line.starts_with("import ")
        } else {
            IMPORT_WORDS.iter().any(|word| line.contains(word))
        };
        if is_comment || !is_import {
            continue;
        }

        // A colon ends a word, so one that starts with `//` is the rest of a web address.
        for (_, word) in text::path_like_words(line).filter(|(_, word)| !word.starts_with("//")) {
            let word = word.trim_start_matches('/');

            if is_jvm {
                imports.insert(word.replace('.', "/"));
            } else if word.contains(['/', '.']) {
                // A bare word would be a package's name, or no import at all.
                imports.insert(word.to_owned());
            }
        }
    }
    imports
}

fn is_source(path: &RepoPath) -> bool {
    LISTS.sources.contains(&path.lower_extension())
}

fn without_extension(path: &[u8]) -> &[u8] {
    match path.iter().rposition(|byte| b"./".contains(byte)) {
        Some(dot) if path[dot] == b'.' => &path[..dot],
        _ => path,
    }
}
