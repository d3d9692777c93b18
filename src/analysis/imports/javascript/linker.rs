//! Turns the references of one file into links.

use foldhash::HashSet;
use regex::Regex;

use super::modules::Modules;
use super::paths::{is_module, is_relative, without_decoration};
use super::patterns::{Pattern, is_glob};
use super::resolver::{Resolver, first_found};
use super::summary::{Form, HOLE, Reference, Summary};
use crate::analysis::file_set::FileId;
use crate::analysis::link::{Link, LinkKind};
use crate::fs::path::RepoPath;

/// Each pattern is tried on a whole folder, so only this many of one file's are followed.
const MAX_PATTERNS: usize = 200;

/// A script that imports one of these tells it what to build or load.
const TOOLS: [&str; 10] = [
    "esbuild",
    "rollup",
    "rolldown",
    "webpack",
    "vite",
    "tsup",
    "tsdown",
    "bun",
    "typeorm",
    "@nestjs/typeorm",
];

/// A `Linker` collects the links that start at one file.
pub struct Linker<'a, 'r> {
    /// This resolves the file's names.
    pub resolver: Resolver<'a, 'r>,
    /// These are the links so far.
    pub links: Vec<Link>,
    from: FileId,
    patterns_left: usize,
}

impl<'a, 'r> Linker<'a, 'r> {
    /// Makes a linker for the file `from`.
    pub fn new(modules: &'a Modules<'a, 'r>, from: FileId) -> Self {
        Self {
            resolver: Resolver::new(modules, modules.files.path(from).parent()),
            links: Vec::new(),
            from,
            patterns_left: MAX_PATTERNS,
        }
    }

    /// Links the file to each of `targets`.
    pub fn link(&mut self, targets: Vec<FileId>, kind: LinkKind, offset: Option<usize>) {
        let from = self.from;
        let others = targets.into_iter().filter(|&to| to != from);
        self.links.extend(others.map(|to| Link {
            from,
            to,
            kind,
            offset,
        }));
    }

    /// Follows the references of the file, whose summary this is.
    pub fn follow(&mut self, summary: &Summary) {
        let is_configuration = self.is_configuration(summary);
        let mut followed = HashSet::default();

        for Reference { text, offset, form } in &summary.references {
            let offset = Some(*offset);
            match form {
                Form::Module => self.follow_import(without_decoration(text), offset),
                Form::Address => self.follow_address(without_decoration(text), offset),
                Form::Glob { except } => {
                    let found = self.imported_by_glob(text, except);
                    self.link(found, LinkKind::Pattern, offset);
                }
                Form::Context { is_deep, filter } => {
                    let found = self.imported_by_context(text, *is_deep, filter);
                    self.link(found, LinkKind::Pattern, offset);
                }
                Form::Entry if is_configuration => {
                    let found = self.named_by_path_or_glob(text);
                    self.link(found, LinkKind::Entry, offset);
                }
                Form::Entry | Form::Listing => {}
                Form::Built | Form::Written => {
                    if followed.insert(text) {
                        self.follow_path(text, form, offset);
                    }
                }
            }
        }
    }

    /// Links the file to the modules in the folders that it shows, which a loader may import.
    pub fn follow_folders(&mut self, summary: &Summary) {
        for form in [Form::Listing, Form::Built, Form::Address] {
            let is_listed = form == Form::Listing;
            let before = self.links.len();
            for reference in summary.of_form(form) {
                let found = self.modules_shown_by(&reference.text, is_listed);
                self.link(found, LinkKind::Computed, Some(reference.offset));
            }

            // What the file lists says more than any other path in it.
            if self.links.len() > before {
                return;
            }
        }
    }

    /// Returns the files that a path or a glob which is given to a tool stands for.
    pub fn named_by_path_or_glob(&mut self, text: &str) -> Vec<FileId> {
        let known = text.strip_prefix("*/").unwrap_or(text);
        if text.starts_with('!') || known == HOLE {
            return Vec::new();
        }
        if !is_glob(known) {
            return self.resolver.path(text);
        }
        self.matching(|| Pattern::glob(known), Start::Path)
    }

    /// Returns the files that match a path with holes.
    pub fn named_with_holes(&mut self, path: &str) -> Vec<FileId> {
        self.matching(|| Pattern::with_holes(path, true), Start::Path)
    }

    fn is_configuration(&self, summary: &Summary) -> bool {
        let path = self.path(self.from);
        let name = path.lower_name();
        ["conf", "build", "bundle", "webpack", "gulpfile", "knexfile"]
            .iter()
            .any(|word| name.contains(word))
            || path.parent().name().starts_with('.')
            || summary
                .of_form(Form::Module)
                .any(|it| TOOLS.contains(&it.text.as_str()))
    }

    fn follow_import(&mut self, specifier: &str, offset: Option<usize>) {
        if specifier.contains(HOLE) {
            self.follow_holes(specifier, offset);
            return;
        }

        let found = self.resolver.module(specifier);
        if found.is_empty() {
            self.link(self.resolver.guess(specifier), LinkKind::Computed, offset);
        } else {
            self.link(found, LinkKind::Import, offset);
        }
    }

    fn follow_holes(&mut self, specifier: &str, offset: Option<usize>) {
        let specifier = specifier.trim_start_matches("file://");
        if let Some(rest) = specifier.strip_prefix("*/") {
            let found = match rest.split_once(HOLE) {
                None => self.resolver.path(specifier),
                Some((fixed, _)) if fixed.contains('/') => self.named_with_holes(rest),
                Some(_) => Vec::new(),
            };
            self.link(found, LinkKind::Computed, offset);
            return;
        }

        let fixed = specifier.split(HOLE).next().unwrap_or_default();
        let Some((folder, _)) = fixed.rsplit_once('/') else {
            return;
        };
        let names_folder = !folder.trim_matches(['.', '/', '\0']).is_empty();
        let is_narrow = names_folder || !specifier.ends_with("/*");

        let near = self.matching(|| Pattern::with_holes(specifier, false), Start::Module);
        if names_folder {
            let mut deeper = self.matching(|| Pattern::with_holes(specifier, true), Start::Module);
            deeper.retain(|id| near.binary_search(id).is_err());
            self.link(deeper, LinkKind::Computed, offset);
        }
        let kind = if is_narrow {
            LinkKind::Pattern
        } else {
            LinkKind::Computed
        };
        self.link(near, kind, offset);
    }

    fn follow_address(&mut self, address: &str, offset: Option<usize>) {
        if address.starts_with(HOLE) || address.ends_with(['/', '.']) || address.is_empty() {
            return;
        }
        let beside = format!("./{address}");
        if address.contains(HOLE) {
            self.follow_holes(
                if is_relative(address) {
                    address
                } else {
                    &beside
                },
                offset,
            );
            return;
        }

        let in_package = address.strip_prefix('~').unwrap_or(address);
        let found = first_found([&beside, address, in_package], |name| {
            let stylesheets = self
                .resolver
                .search_as_module(name, &|path| self.stylesheets_at(path));
            if stylesheets.is_empty() {
                self.resolver.module(name)
            } else {
                stylesheets
            }
        });
        self.link(found, LinkKind::Import, offset);
    }

    /// Returns the stylesheets that Sass or Less finds at a path with no extension.
    fn stylesheets_at(&self, path: &RepoPath) -> Vec<FileId> {
        let name = path.name();
        let folder = path.parent();
        let mut found = Vec::new();
        for stem in [
            format!("{name}"),
            format!("_{name}"),
            format!("{name}/_index"),
            format!("{name}/index"),
        ] {
            for extension in ["", ".scss", ".sass", ".less", ".css"] {
                let file = format!("{stem}{extension}");
                if file.ends_with("ss") {
                    found.extend(
                        self.resolver
                            .modules
                            .files
                            .find(&folder.join(file.as_bytes())),
                    );
                }
            }
        }
        found
    }

    /// Follows a path that a search for the file's name would not find.
    fn follow_path(&mut self, path: &str, form: &Form, offset: Option<usize>) {
        if path.strip_prefix("*/").unwrap_or(path).contains(HOLE) || path.ends_with(['/', '.']) {
            return;
        }

        let mut found = self.resolver.path(path);
        if *form == Form::Written {
            found.retain(|&id| {
                let target = self.path(id);
                is_module(target) && !target.ends_with(path.trim_start_matches(['.', '/']))
            });
        }
        self.link(found, LinkKind::Path, offset);
    }

    fn imported_by_glob(&mut self, glob: &str, except: &[String]) -> Vec<FileId> {
        let mut found = self.matching(|| Pattern::glob(glob), Start::Module);
        for glob in except {
            // Such a glob holds in any folder, and not only below this file.
            let anchored = match glob.strip_prefix("**/") {
                Some(_) => format!(
                    "{}/{glob}",
                    self.resolver
                        .folder
                        .components()
                        .map(|_| "..")
                        .collect::<Vec<_>>()
                        .join("/")
                ),
                None => glob.clone(),
            };
            let excluded = self.matching(|| Pattern::glob(&anchored), Start::Module);
            found.retain(|id| excluded.binary_search(id).is_err());
        }
        found
    }

    fn imported_by_context(&mut self, folder: &str, is_deep: bool, filter: &str) -> Vec<FileId> {
        if folder.starts_with(HOLE) {
            return Vec::new();
        }
        let glob = format!("{folder}/{}", if is_deep { "**" } else { "*" });
        let found = self.matching(|| Pattern::glob(&glob), Start::Module);

        // A filter that only JavaScript can read lets every file through.
        let Ok(filter) = Regex::new(filter) else {
            return found;
        };
        let files = self.resolver.modules.files;
        let base = self
            .resolver
            .search_as_module(&format!("{folder}/{HOLE}"), &|start| {
                Vec::from_iter(Some(start.parent()).filter(|it| files.has_folder(it)))
            });
        let is_wanted = |&id: &FileId| {
            let mut paths = base
                .iter()
                .filter_map(|base| files.path(id).strip_folder(base));
            paths.any(|path| filter.is_match(&format!("./{path}")))
        };
        found.into_iter().filter(is_wanted).collect()
    }

    /// Returns the modules that are in the folder, or match the glob, that `text` names.
    fn modules_shown_by(&mut self, text: &str, is_listed: bool) -> Vec<FileId> {
        let known = text.strip_prefix("*/").unwrap_or(text);
        let is_unanchored = known.starts_with(HOLE) || (known != text && known.starts_with('.'));
        let is_file = is_module(&RepoPath::new(known)) && !is_glob(known);
        if is_unanchored || is_file || (is_glob(known) && !is_listed) {
            return Vec::new();
        }

        let glob = if is_glob(known) {
            known.to_owned()
        } else {
            format!("{known}/**")
        };
        let mut found = self.matching(|| Pattern::glob(&glob), Start::Path);

        // A path to a folder around the file, or to all of the sources, shows nothing narrow.
        let is_wide = found.contains(&self.from)
            || matches!(RepoPath::new(known).name().as_ref(), "src" | "dist" | "..");
        if is_wide && !is_listed {
            return Vec::new();
        }
        found.retain(|&id| is_module(self.path(id)));
        found
    }

    /// Returns the files that match a pattern, in order.
    fn matching(&mut self, pattern: impl FnOnce() -> Option<Pattern>, start: Start) -> Vec<FileId> {
        if self.patterns_left == 0 {
            return Vec::new();
        }
        self.patterns_left -= 1;
        let Some(pattern) = pattern() else {
            return Vec::new();
        };

        let look = |path: &RepoPath| pattern.files(self.resolver.modules, path);
        let mut found = match start {
            Start::Module => self.resolver.search_as_module(&pattern.start, &look),
            Start::Path => self.resolver.search_as_path(&pattern.start, &look),
        };
        found.sort_unstable();
        found
    }

    fn path(&self, id: FileId) -> &'a RepoPath {
        self.resolver.modules.files.path(id)
    }
}

/// `Start` says how the folder at the start of a pattern is found.
#[derive(Clone, Copy)]
enum Start {
    Module,
    Path,
}
