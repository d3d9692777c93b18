//! Turns what one file says about Python modules into links.

mod computed;

use foldhash::HashSet;

use super::mentions::{self, Form, Mention};
use super::modules::{Importer, MAX_NAME_PARTS, Match, Modules, Search, module_path};
use super::source::{Import, Source};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::imports::found::Imports;
use crate::analysis::imports::parsing::Parsed;
use crate::analysis::language::is_source;
use crate::analysis::link::{Link, LinkKind};
use crate::fs::path::RepoPath;

/// A `Linker` collects the links that start at one file.
pub struct Linker<'a, 'r> {
    files: &'a FileSet<'r>,
    modules: &'a Modules<'a, 'r>,
    parsed: &'a Parsed<Source>,
    importer: Importer,
    /// The file may load any module whose path starts with one of these.
    loaded_prefixes: HashSet<(RepoPath, String)>,
    found: Imports,
}

impl<'a, 'r> Linker<'a, 'r> {
    /// Starts on the links of `importer`.
    pub fn new(
        files: &'a FileSet<'r>,
        modules: &'a Modules<'a, 'r>,
        parsed: &'a Parsed<Source>,
        importer: Importer,
    ) -> Self {
        Self {
            files,
            modules,
            parsed,
            importer,
            loaded_prefixes: HashSet::default(),
            found: Imports::default(),
        }
    }

    /// Returns the surest link to each file.
    pub fn finish(self) -> Vec<Link> {
        let mut links = self.found.links;
        links.sort_unstable();
        links.dedup_by_key(|link| link.to);
        links
    }

    /// Links a Python file to all that it loads or names. The tree's `walkers` load whole packages.
    pub fn link_source(&mut self, source: &Source, walkers: &HashSet<&String>) {
        self.link_companions();
        for import in &source.imports {
            self.link_import(import);
        }

        for string in &source.strings {
            self.link_text(&string.text, string.offset);
        }

        // A command may be a list, as in `["python", "-m", "kit"]`.
        for pair in source.strings.windows(2) {
            if pair[0].text == "-m" {
                self.link_run(&pair[1].text, pair[1].offset);
            }
        }

        self.link_computed(source, walkers);
    }

    /// Links to the modules that `text`, which starts at the byte `start`, names.
    pub fn link_text(&mut self, text: &str, start: usize) {
        let path = self.files.path(self.importer.id);
        let is_other_code = self.parsed.get(self.importer.id).is_none() && is_source(path);

        for mention in mentions::find(text, |name| self.modules.may_have(name)) {
            // Other languages have dotted names and imports of their own, so only a string counts.
            let is_quoted = text[..mention.offset].ends_with(['"', '\'', '`']);
            let is_own_syntax = mention.form != Form::Run && !is_quoted;
            if !(is_other_code && is_own_syntax) {
                self.link_mention(&mention, start + mention.offset);
            }
        }
    }

    /// Links a manifest to the module that the dotted `name` of an entry point starts with.
    pub fn link_entry(&mut self, name: &str, offset: usize) {
        if let Some((found, _)) = self.longest_module(name, Search::Anywhere) {
            self.add_match(&found, offset, LinkKind::Entry);
        }
    }

    /// Links a file of data to the empty `__init__.py` beside it, which lets it be installed.
    pub fn link_data_package(&mut self) {
        let folder = self.files.path(self.importer.id).parent();
        if self.modules.is_package(&folder)
            && let Some(init) = self.files.find_in(&folder, "__init__.py")
            && self.parsed.get(init).is_some_and(Source::is_blank)
        {
            self.add_all([init], LinkKind::Pattern, None);
        }
    }

    /// Links to the files that come with this one: its package's `__init__.py`, and its stub.
    fn link_companions(&mut self) {
        let path = self.files.path(self.importer.id);
        let mut folder = module_path(path);
        while !folder.is_root() {
            folder = folder.parent();
            if self.modules.is_package(&folder) {
                self.add_all(
                    self.files.find_in(&folder, "__init__.py"),
                    LinkKind::Pattern,
                    None,
                );
                break;
            }
        }

        let module = module_path(path);
        self.add_all(self.modules.companions(&module), LinkKind::Pattern, None);
    }

    fn link_import(&mut self, import: &Import) {
        let Import { module, names } = import;
        if let Some((found, rest)) = self.longest_module(&module.text, self.importer.search)
            && (found.is_certain || rest.is_empty())
        {
            self.add_match(&found, module.offset, LinkKind::Import);
            if names.is_empty() && rest.is_empty() {
                self.link_inside_blank_package(&found, module.offset);
            }
        }

        // Each name may be a module of the package, or only an item in it.
        for name in import.members() {
            if let Some(found) = self.modules.find(self.importer, &name.text) {
                self.add_match(&found, name.offset, LinkKind::Import);
                self.link_inside_blank_package(&found, name.offset);
            }
        }
    }

    fn link_mention(&mut self, mention: &Mention, offset: usize) {
        if mention.form == Form::Run {
            self.link_run(&mention.name, offset);
            return;
        }
        let search = if mention.form == Form::Imported {
            self.importer.search
        } else {
            Search::Anywhere
        };
        let Some((mut found, rest)) = self.longest_module(&mention.name, search) else {
            return;
        };

        // Many a word is also a module's name, so one word needs an item that the module has.
        let module = mention.name[..mention.name.len() - rest.len()].trim_end_matches('.');
        if mention.form != Form::Imported && !module.contains('.') {
            let item = rest.split('.').next().unwrap_or_default();
            found
                .files
                .retain(|&id| self.parsed.get(id).is_some_and(|source| source.has(item)));
            found.is_certain |= found.files.len() == 1;
        }
        self.add_match(&found, offset, LinkKind::Path);
    }

    /// Links to what `python -m name` runs.
    fn link_run(&mut self, name: &str, offset: usize) {
        let main = self
            .modules
            .find(self.importer, &format!("{name}.__main__"));
        if let Some(found) = main.or_else(|| self.modules.find(self.importer, name)) {
            self.add_match(&found, offset, LinkKind::Path);
        }
    }

    /// Returns the module with the longest name that `name` starts with, and the rest of `name`.
    fn longest_module<'n>(&self, name: &'n str, search: Search) -> Option<(Match, &'n str)> {
        let importer = Importer {
            search,
            ..self.importer
        };
        let mut module = name;
        for _ in 0..MAX_NAME_PARTS {
            if let Some(found) = self.modules.find(importer, module) {
                return Some((found, name[module.len()..].trim_start_matches('.')));
            }
            module = module.rsplit_once('.')?.0;
            if module.ends_with('.') {
                break;
            }
        }
        None
    }

    fn add_match(&mut self, found: &Match, offset: usize, kind: LinkKind) {
        let kind = match kind {
            LinkKind::Import if !found.is_certain => LinkKind::Computed,
            LinkKind::Path if !found.is_certain => LinkKind::Name,
            _ => kind,
        };
        self.add_all(found.files.iter().copied(), kind, Some(offset));
    }

    fn add_all(
        &mut self,
        targets: impl IntoIterator<Item = FileId>,
        kind: LinkKind,
        offset: Option<usize>,
    ) {
        self.found.link(self.importer.id, targets, kind, offset);
    }
}
