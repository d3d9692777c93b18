//! Follows Go's imports and directives.
//!
//! Go compiles a folder as a whole. One file stands for each package: an import leads to it, and it
//! is linked with each of the others. The links thus grow with the imports, not with their product.

mod modules;
mod source;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use anyhow::Result;

use self::modules::{MANIFEST, Modules};
use self::source::Source;
use super::found::Imports;
use super::parsing::{ParseCache, Parsed, files_ending_with, matching_glob};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::link::LinkKind;
use crate::fs::path::RepoPath;

/// Go builds these files with the package beside them.
const FOREIGN_ENDINGS: [&str; 12] = [
    ".s", ".S", ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".m", ".syso", ".swig", ".pgo",
];

/// No import path is longer than this.
const MAX_IMPORT_LENGTH: usize = 400;

/// A `Reader` keeps what it has parsed, by the id of each blob.
#[derive(Default)]
pub struct Reader {
    cache: ParseCache<Source>,
}

impl Reader {
    /// Reads the Go files and manifests among `files`.
    pub fn read(&self, files: &FileSet<'_>) -> Result<Imports> {
        let parsed = self
            .cache
            .parse(files, &files_ending_with(files, &[".go"]), Source::parse)?;
        let tree = GoTree {
            files,
            modules: Modules::read(files)?,
            packages: packages(files, &parsed),
        };

        let mut imports = Imports::default();
        for (folder, package) in &tree.packages {
            tree.link_package(folder, package, &mut imports);
        }
        for (id, source) in &parsed.sources {
            tree.link_source(*id, source, &mut imports);
        }
        for id in files_ending_with(files, &FOREIGN_ENDINGS) {
            if let Some(package) = tree.packages.get(&files.path(id).parent()) {
                imports.link(package.head, [id], LinkKind::Pattern, None);
            }
        }
        imports.unparsed = parsed.unread;
        Ok(imports)
    }
}

/// Returns the paths of the packages that `text` imports.
pub fn imported_paths(text: &str) -> Vec<String> {
    let imports = Source::parse(text).imports.into_iter();
    imports.map(|import| import.text).collect()
}

/// A `Package` holds the files of one folder that Go compiles together, without its tests.
struct Package {
    /// This file stands for the package.
    head: FileId,
    members: Vec<FileId>,
    is_command: bool,
    has_declarations: bool,
}

/// Returns the package of each folder.
fn packages(files: &FileSet<'_>, parsed: &Parsed<Source>) -> BTreeMap<RepoPath, Package> {
    let sources = parsed
        .sources
        .iter()
        .map(|(id, source)| (*id, Some(&**source)));
    let unread = parsed.unread.iter().map(|id| (*id, None));

    let mut packages = BTreeMap::new();
    for (id, source) in sources.chain(unread) {
        let path = files.path(id);
        if is_test(path) || source.is_some_and(|source| source.is_left_out) {
            continue;
        }

        let package = packages.entry(path.parent()).or_insert(Package {
            head: id,
            members: Vec::new(),
            is_command: false,
            has_declarations: false,
        });
        let has_main = source.is_some_and(|source| source.has_main);
        if !package.is_command && (has_main || path.stem() == path.parent().name()) {
            package.head = id;
        }
        package.members.push(id);
        package.is_command |= has_main;
        package.has_declarations |= source.is_none_or(|source| source.has_declarations);
    }
    packages
}

fn is_test(path: &RepoPath) -> bool {
    path.bytes().ends_with(b"_test.go")
}

/// A `GoTree` holds all that is known of the Go in one tree.
struct GoTree<'a, 'r> {
    files: &'a FileSet<'r>,
    modules: Modules,
    packages: BTreeMap<RepoPath, Package>,
}

impl GoTree<'_, '_> {
    /// Links the files of a package with each other, and its module's manifest to it.
    fn link_package(&self, folder: &RepoPath, package: &Package, imports: &mut Imports) {
        imports.link(
            package.head,
            package.members.iter().copied(),
            LinkKind::Pattern,
            None,
        );
        for &member in &package.members {
            imports.link(member, [package.head], LinkKind::Pattern, None);
        }

        let Some(manifest) = self.files.nearest(package.head, MANIFEST) else {
            return;
        };
        let inside = folder
            .strip_folder(&self.files.path(manifest).parent())
            .unwrap_or_default();
        let is_within = |name: &[u8]| inside.components().any(|one| one == name);
        if is_within(b"testdata") || is_within(b"vendor") {
            return;
        }

        let is_importable =
            !package.is_command && !is_within(b"internal") && self.modules.is_published(manifest);
        if inside.is_root() || (package.is_command && is_within(b"cmd")) {
            imports.link(manifest, [package.head], LinkKind::Entry, None);
        } else if is_importable {
            imports.link(manifest, [package.head], LinkKind::Shipped, None);
        } else if !package.has_declarations && self.files.path(package.head).stem() == "doc" {
            // Such a package is there for its documentation, so nothing would import it.
            imports.link(manifest, [package.head], LinkKind::Pattern, None);
        }
    }

    fn link_source(&self, id: FileId, source: &Source, imports: &mut Imports) {
        let folder = self.files.path(id).parent();
        let module = self
            .files
            .nearest(id, MANIFEST)
            .map(|manifest| self.files.path(manifest).parent());
        let imported = |path: &str| self.imported(path, &folder, module.as_ref());

        for import in &source.imports {
            imports.link(
                id,
                imported(&import.text),
                LinkKind::Import,
                Some(import.offset),
            );
        }
        for pattern in &source.embedded {
            let glob = pattern.text.trim_start_matches("all:");
            let offset = Some(pattern.offset);
            if let Some(file) = self.files.find_in(&folder, glob) {
                imports.link(id, [file], LinkKind::Import, offset);
            } else {
                let matches = matching_glob(self.files, &folder, &format!("{glob}{{,/**}}"));
                imports.link(id, matches, LinkKind::Pattern, offset);
            }
        }
        for word in &source.generator_words {
            let path = word.text.rsplit('=').next().unwrap_or_default();
            let target = self.files.find_in(&folder, path).or_else(|| imported(path));
            imports.link(id, target, LinkKind::Path, Some(word.offset));
        }

        if is_test(self.files.path(id)) {
            let own = self.packages.get(&folder).map(|package| package.head);
            imports.link(id, own, LinkKind::Import, None);
        }
        let only_generates = !source.has_declarations && !source.generator_words.is_empty();
        if source.has_main || source.is_left_out || only_generates {
            imports.programs.push(id);
        }
    }

    /// Returns the file that stands for the package `path`, as a file in `folder` imports it.
    fn imported(&self, path: &str, folder: &RepoPath, module: Option<&RepoPath>) -> Option<FileId> {
        let places = match path {
            _ if path.len() > MAX_IMPORT_LENGTH => return None,
            _ if path.starts_with('.') => vec![folder.join(path.as_bytes()).normalised()?],
            _ => self.modules.folders_of(path, module),
        };
        places
            .iter()
            .find_map(|place| Some(self.packages.get(place)?.head))
    }
}
