//! Follows Cargo's targets, Rust's `mod` declarations, and the macros that embed files.

mod source;
mod targets;
#[cfg(test)]
mod tests;
mod tokens;

use anyhow::Result;
use foldhash::HashSet;

use self::source::{Module, Source};
use super::found::Imports;
use super::parsing::{ParseCache, Written, files_ending_with, matching_glob};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::link::LinkKind;
use crate::fs::path::RepoPath;

const MANIFEST: &str = "Cargo.toml";

/// A `Reader` keeps what it has parsed, by the id of each blob.
#[derive(Default)]
pub struct Reader {
    cache: ParseCache<Source>,
}

impl Reader {
    /// Reads the Rust files and Cargo's manifests among `files`.
    pub fn read(&self, files: &FileSet<'_>) -> Result<Imports> {
        let parsed = self
            .cache
            .parse(files, &files_ending_with(files, &[".rs"]), Source::parse)?;

        let mut imports = Imports::default();
        for &manifest in files.named(MANIFEST) {
            imports.links.extend(targets::find(files, manifest)?);
        }
        let crate_roots: HashSet<FileId> = imports.links.iter().map(|link| link.to).collect();
        let macros = parsed
            .sources
            .iter()
            .flat_map(|(_, source)| &source.declaring_macros);
        let declaring_macros: HashSet<&String> = macros.collect();

        for (id, source) in &parsed.sources {
            let package = files
                .nearest(*id, MANIFEST)
                .map(|manifest| files.path(manifest).parent());

            // With no manifest, another tool such as Bazel builds the crate.
            let is_unclaimed_root =
                package.is_none() && matches!(&*files.path(*id).name(), "lib.rs" | "main.rs");
            if source.has_main || is_unclaimed_root {
                imports.programs.push(*id);
            }

            let file = RustFile {
                files,
                id: *id,
                is_crate_root: crate_roots.contains(id),
                package: package.unwrap_or_default(),
            };
            file.link(source, &declaring_macros, &mut imports);
        }
        imports.unparsed = parsed.unread;
        Ok(imports)
    }
}

/// Returns the paths, from its own folder, that the modules of the file at `path` may have.
pub fn declared_paths(path: &RepoPath, text: &str) -> Vec<String> {
    let mut declared = Vec::new();
    for Module {
        name,
        inside,
        paths,
    } in Source::parse(text).modules
    {
        declared.extend(
            paths
                .iter()
                .map(|given| format!("./{inside}{}", given.text)),
        );

        // A module is beside a crate's root or a `mod.rs`, and below any other file.
        declared.push(format!("./{inside}{}", name.text));
        declared.push(format!("./{}/{inside}{}", path.stem(), name.text));
    }
    declared
}

/// A `RustFile` is a source file, with what decides where its paths start.
struct RustFile<'a, 'r> {
    files: &'a FileSet<'r>,
    id: FileId,
    is_crate_root: bool,
    /// This is the folder of the nearest manifest.
    package: RepoPath,
}

impl RustFile<'_, '_> {
    fn link(&self, source: &Source, declaring_macros: &HashSet<&String>, imports: &mut Imports) {
        for module in &source.modules {
            self.link_module(module, imports);
        }
        for path in &source.embedded {
            self.link_embedded(path, imports);
        }
        for glob in &source.globs {
            let matches = matching_glob(self.files, &self.package, &glob.text);
            imports.link(self.id, matches, LinkKind::Pattern, Some(glob.offset));
        }

        let calls = source.macro_calls.iter();
        for (_, words) in calls.filter(|(name, _)| declaring_macros.contains(name)) {
            for word in words {
                let found = self.find_module(&word.text);
                imports.link(self.id, found, LinkKind::Import, Some(word.offset));
            }
        }
    }

    fn link_module(&self, module: &Module, imports: &mut Imports) {
        let Module {
            name,
            inside,
            paths,
        } = module;
        for path in paths {
            let found = if inside.is_empty() {
                self.files
                    .find_in(&self.files.path(self.id).parent(), &path.text)
            } else {
                self.find_child(&[format!("{inside}{}", path.text)])
            };
            imports.link(self.id, found, LinkKind::Import, Some(path.offset));
        }

        // A `path` under `cfg_attr` leaves the usual file for the other platforms.
        let found = self.find_module(&format!("{inside}{}", name.text));
        imports.link(self.id, found, LinkKind::Import, Some(name.offset));

        // In a macro's definition, the file is found from wherever the macro is called.
        if found.is_none() && paths.is_empty() {
            let named = self
                .files
                .named(&format!("{}.rs", name.text))
                .iter()
                .copied();
            let in_package = named.filter(|&id| self.files.path(id).is_below(&self.package));
            imports.link(self.id, in_package, LinkKind::Computed, Some(name.offset));
        }
    }

    fn link_embedded(&self, path: &Written, imports: &mut Imports) {
        let from_package = path
            .text
            .trim_start_matches("$CARGO_MANIFEST_DIR")
            .trim_start_matches('/');
        let places = [
            self.files.path(self.id).parent().join(path.text.as_bytes()),
            self.package.join(from_package.as_bytes()),
        ];

        for place in places.iter().filter_map(RepoPath::normalised) {
            if let Some(file) = self.files.find(&place) {
                imports.link(self.id, [file], LinkKind::Import, Some(path.offset));
                return;
            }
            if place != self.package && !place.is_root() && self.files.has_folder(&place) {
                imports.link(
                    self.id,
                    self.files.below(&place),
                    LinkKind::Pattern,
                    Some(path.offset),
                );
                return;
            }
        }
    }

    fn find_module(&self, path: &str) -> Option<FileId> {
        self.find_child(&[format!("{path}.rs"), format!("{path}/mod.rs")])
    }

    /// Returns the first of `paths` that is in the folder of this file's modules.
    fn find_child(&self, paths: &[String]) -> Option<FileId> {
        let path = self.files.path(self.id);
        let beside = path.parent();
        let below = beside.join(path.stem().as_bytes());

        // A file that `path` or `include!` loads has its modules beside it too, as a crate's root has.
        let is_folder_owner = self.is_crate_root || path.ends_with("mod.rs");
        let folders = if is_folder_owner {
            [beside, below]
        } else {
            [below, beside]
        };
        folders.iter().find_map(|folder| {
            paths
                .iter()
                .find_map(|path| self.files.find_in(folder, path))
        })
    }
}
