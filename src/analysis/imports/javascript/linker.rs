//! Turns the references of one file into links.

use foldhash::HashSet;

use super::modules::Modules;
use super::paths::{is_module, is_relative, without_decoration};
use super::resolver::{Resolver, first_found};
use super::search::{Search, Start};
use super::summary::{Form, HOLE, Reference, Summary, without_unknown_start};
use crate::analysis::file_role;
use crate::analysis::file_set::FileId;
use crate::analysis::link::{Link, LinkKind};
use crate::fs::path::RepoPath;

/// A script whose name holds one of these words tells a tool what to build or load.
const CONFIGURATION_WORDS: [&str; 7] = [
    "conf", "build", "bundle", "webpack", "rollup", "gulpfile", "knexfile",
];

/// So does a script that imports one of these.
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

/// A folder with more modules than this is more often given to a linter than to a loader.
const MAX_HANDED_OVER: usize = 200;

/// A `Linker` collects the links that start at one file.
pub struct Linker<'a> {
    /// This finds what the file's names stand for.
    pub search: Search<'a>,
    /// These are the links so far.
    pub links: Vec<Link>,
    from: FileId,
}

impl<'a> Linker<'a> {
    /// Makes a linker for the file `from`.
    pub fn new(modules: &'a Modules<'a>, from: FileId) -> Self {
        let resolver = Resolver::new(modules, modules.files.path(from).parent());
        Self {
            search: Search::new(resolver),
            links: Vec::new(),
            from,
        }
    }

    /// Links the file to each of `targets`.
    pub fn link(&mut self, targets: Vec<FileId>, kind: LinkKind, offset: Option<usize>) {
        self.links
            .extend(Link::to_each(self.from, targets, kind, offset));
    }

    /// Follows the references of the file, whose summary this is.
    pub fn follow(&mut self, summary: &Summary) {
        let is_configuration = self.is_configuration(summary);
        let mut followed_paths = HashSet::default();

        for Reference { text, offset, form } in &summary.references {
            let offset = Some(*offset);
            match form {
                Form::Module => self.follow_import(without_decoration(text), offset),
                Form::Address => self.follow_address(without_decoration(text), offset),
                Form::Glob { except } => {
                    let found = self.search.glob_import(text, except);
                    self.link(found, LinkKind::Pattern, offset);
                }
                Form::Context { is_deep, filter } => {
                    let found = self.search.context(text, *is_deep, filter);
                    self.link(found, LinkKind::Pattern, offset);
                }
                Form::Entry if is_configuration => {
                    self.link(self.search.entries(text), LinkKind::Entry, offset);
                }
                Form::Entry | Form::Listing | Form::Folder => {}
                Form::Built | Form::Written => {
                    if followed_paths.insert(text) {
                        self.follow_path(without_decoration(text), form, offset);
                    }
                }
            }
        }
    }

    /// Links the file to the modules in the folders that it shows, which may be loaded by name.
    ///
    /// `has_loader` says whether the file imports a name that it works out, or imports a file that does.
    pub fn follow_folders(&mut self, summary: &Summary, has_loader: bool) {
        let before = self.links.len();
        if has_loader {
            for listing in summary.of_form(Form::Listing) {
                let found = self.search.listed(&listing.text, self.from);
                self.link(found, LinkKind::Computed, Some(listing.offset));
            }
        }

        // What the file lists says more than any other path in it.
        if self.links.len() > before {
            return;
        }

        // A library may load a folder that it is given, but an alias or a test only points at one.
        let may_hand_over = summary.aliases.is_empty() && !self.is_test();
        if !has_loader && !may_hand_over {
            return;
        }
        for form in [Form::Built, Form::Address, Form::Folder] {
            for path in summary.of_form(form) {
                let found = self.search.in_narrow_folder(&path.text, self.from);
                if has_loader {
                    self.link(found, LinkKind::Computed, Some(path.offset));
                } else if found.len() <= MAX_HANDED_OVER {
                    self.link(found, LinkKind::Folder, Some(path.offset));
                }
            }
        }
    }

    fn is_test(&self) -> bool {
        file_role::is_test(self.path(self.from))
    }

    fn is_configuration(&self, summary: &Summary) -> bool {
        let path = self.path(self.from);
        let name = path.lower_name();
        if self.is_test() {
            return false;
        }

        CONFIGURATION_WORDS.iter().any(|word| name.contains(word))
            || name.starts_with('.')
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

        let found = self.search.resolver.module(specifier);
        if found.is_empty() {
            self.link(
                self.search.resolver.guess(specifier),
                LinkKind::Computed,
                offset,
            );
        } else {
            self.link(found, LinkKind::Import, offset);
        }
    }

    /// Follows an import of a name that is only partly written out.
    fn follow_holes(&mut self, specifier: &str, offset: Option<usize>) {
        let specifier = specifier.trim_start_matches("file://");
        let known = without_unknown_start(specifier);
        let Some((fixed, _)) = known.split_once(HOLE) else {
            self.link(
                self.search.resolver.path(specifier),
                LinkKind::Computed,
                offset,
            );
            return;
        };
        let Some((folder, _)) = fixed.rsplit_once('/') else {
            return;
        };

        let is_anchored = known == specifier;
        let start = if is_anchored {
            Start::Module
        } else {
            Start::Path
        };
        let names_folder = folder.contains(char::is_alphanumeric);
        if names_folder {
            let mut deep = self.search.holes(specifier, true, start);
            if deep.contains(&self.from) {
                // The folder holds the loader too, so it may be all of the code.
                let modules = self.search.resolver.modules;
                deep = modules.listed.narrow(modules.files, deep);
                self.link(deep, LinkKind::Computed, offset);
                return;
            }
            self.link(deep, LinkKind::Computed, offset);
        }

        if is_anchored {
            let is_narrow = names_folder || !specifier.ends_with("/*");
            let kind = if is_narrow {
                LinkKind::Pattern
            } else {
                LinkKind::Computed
            };
            self.link(self.search.holes(specifier, false, start), kind, offset);
        }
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

        // In a stylesheet, webpack takes `~kit` for the package `kit`.
        let in_package = address.strip_prefix('~').unwrap_or(address);
        let resolver = &self.search.resolver;
        let found = first_found([&beside, address, in_package], |name| {
            let sheets =
                resolver.search_as_module(name, &|path| resolver.modules.stylesheets_at(path));
            if sheets.is_empty() {
                resolver.module(name)
            } else {
                sheets
            }
        });
        self.link(found, LinkKind::Import, offset);
    }

    /// Follows a path that a search for the file's name would not find.
    fn follow_path(&mut self, path: &str, form: &Form, offset: Option<usize>) {
        if without_unknown_start(path).contains(HOLE)
            || path.ends_with(['/', '.'])
            || path.is_empty()
        {
            return;
        }

        let mut found = self.search.resolver.path(path);
        if *form == Form::Written {
            let written = path.trim_start_matches(['.', '/']);
            found.retain(|&id| is_module(self.path(id)) && !self.path(id).ends_with(written));
        } else {
            // A path that code builds to a folder does not mean the folder's index file.
            found.retain(|&id| self.path(id).stem() != "index" || path.contains("index"));
        }
        self.link(found, LinkKind::Path, offset);
    }

    fn path(&self, id: FileId) -> &'a RepoPath {
        self.search.resolver.modules.files.path(id)
    }
}
