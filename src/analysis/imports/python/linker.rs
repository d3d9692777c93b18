//! Turns what one file says about Python modules into links.

use foldhash::HashSet;

use super::mentions::{self, Form, Mention};
use super::modules::{Importer, MAX_NAME_PARTS, Match, Modules, Search, module_path};
use super::source::{Handover, Import, Loading, Source};
use super::tokens::leading_name;
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::imports::parsing::{Parsed, Written};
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
    links: Vec<Link>,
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
            links: Vec::new(),
        }
    }

    /// Returns the surest link to each file.
    pub fn finish(mut self) -> Vec<Link> {
        self.links.sort_unstable();
        self.links.dedup_by_key(|link| link.to);
        self.links
    }

    /// Links a Python file to all that it loads or names. The tree's `walkers` load whole packages.
    pub fn link_source(&mut self, source: &Source, walkers: &HashSet<&String>) {
        self.link_companions();
        for import in &source.imports {
            self.link_import(import);
        }

        for string in &source.strings {
            self.link_text(&string.text, string.offset, LinkKind::Path);
            self.link_computed_name(source, string);
        }

        // A command may be a list, as in `["python", "-m", "kit"]`.
        for pair in source.strings.windows(2) {
            if pair[0].text == "-m" {
                self.link_run(&pair[1].text, pair[1].offset, LinkKind::Path);
            }
        }

        if source.loading == Loading::Walk {
            self.link_walk(source);
        }
        for Handover { function, package } in &source.handovers {
            if walkers.contains(function) {
                self.link_inside_package(&package.text, "", package.offset);
            }
        }
    }

    /// Links to the modules that `text`, which starts at the byte `start`, names.
    pub fn link_text(&mut self, text: &str, start: usize, kind: LinkKind) {
        let path = self.files.path(self.importer.id);
        let is_other_code = self.parsed.get(self.importer.id).is_none() && is_source(path);

        for mention in mentions::find(text, |name| self.modules.may_have(name)) {
            // Other languages have dotted names and imports of their own, so only a string counts.
            let is_quoted = text[..mention.offset].ends_with(['"', '\'', '`']);
            let is_own_syntax = mention.form != Form::Run && !is_quoted;
            if !(is_other_code && is_own_syntax) {
                self.link_mention(&mention, start + mention.offset, kind);
            }
        }
    }

    /// Links to the module that the dotted `name` starts with.
    pub fn link_name(&mut self, name: &str, offset: usize, kind: LinkKind) {
        if let Some((found, _)) = self.longest_module(name, Search::Anywhere) {
            self.add_match(&found, offset, kind);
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

        let stub = self.files.find(&RepoPath::new(format!("{path}i")));
        self.add_all(stub, LinkKind::Pattern, None);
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

    /// A subpackage with no code of its own is imported or named only to get at what is inside it.
    fn link_inside_blank_package(&mut self, found: &Match, offset: usize) {
        for &id in &found.files {
            let path = self.files.path(id);
            let is_subpackage =
                path.ends_with("__init__.py") && self.modules.is_package(&path.parent().parent());
            if is_subpackage && self.parsed.get(id).is_some_and(Source::is_blank) {
                self.link_inside(path.parent(), "", offset);
            }
        }
    }

    fn link_mention(&mut self, mention: &Mention, offset: usize, kind: LinkKind) {
        if mention.form == Form::Run {
            self.link_run(&mention.name, offset, kind);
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
        self.add_match(&found, offset, kind);
    }

    /// Links to what `python -m name` runs.
    fn link_run(&mut self, name: &str, offset: usize, kind: LinkKind) {
        let main = self
            .modules
            .find(self.importer, &format!("{name}.__main__"));
        if let Some(found) = main.or_else(|| self.modules.find(self.importer, name)) {
            self.add_match(&found, offset, kind);
        }
    }

    /// Links to the modules that a `string` may stand for, once the code has completed it.
    fn link_computed_name(&mut self, source: &Source, string: &Written) {
        let is_loader = source.loading >= Loading::Computed;
        let own_name = ["{__name__}", "{__package__}"]
            .iter()
            .find_map(|own| string.text.strip_prefix(own));
        let text = own_name.unwrap_or(&string.text);
        let name = leading_name(text);
        let rest = &text[name.len()..];

        // The start of a name, as in `f"kit.plugins.{name}"` and `"kit.plugins." + name`.
        let is_open_ended =
            rest.starts_with(['{', '%']) || (rest.is_empty() && name.ends_with('.'));
        if is_open_ended && let Some((package, prefix)) = name.rsplit_once('.') {
            let is_relative = package.trim_start_matches('.').is_empty();
            if is_loader && is_relative && text != "." {
                self.link_inside_package(&format!("{package}."), prefix, string.offset);
            } else if !is_relative && (is_loader || package.contains('.')) {
                self.link_inside_package(package, prefix, string.offset);
            }
            return;
        }

        // A whole name in a table, as in `__all__ = ["feed"]` and `{"Reader": ".feed"}`.
        let is_whole = !name.is_empty() && (rest.is_empty() || rest.starts_with(':'));
        if is_whole && source.loading >= Loading::Table && name != "." {
            let relative = if name.starts_with('.') {
                name.to_owned()
            } else {
                format!(".{name}")
            };
            let found = self.modules.find(self.importer, &relative);
            self.add_all(
                found.into_iter().flat_map(|found| found.files),
                LinkKind::Computed,
                Some(string.offset),
            );
        }
        if !is_loader {
            return;
        }

        // A module or a package that is handed to a loader.
        if is_whole && !name.starts_with('.') {
            if let Some(found) = self.modules.find(self.importer, name) {
                self.add_all(found.files, LinkKind::Computed, Some(string.offset));
            }
            if name.contains('.') || source.loading == Loading::Walk {
                self.link_inside_package(name, "", string.offset);
            }
        }
    }

    /// Links to the modules that a call such as `pkgutil.iter_modules` may list.
    fn link_walk(&mut self, source: &Source) {
        let mut packages = Vec::new();
        let walked: HashSet<&str> = source
            .walked
            .iter()
            .map(|name| last_part(&name.text))
            .collect();
        for import in &source.imports {
            for package in import.members().chain([import.module.clone()]) {
                if walked.contains(last_part(&package.text)) {
                    packages.push((package.text, package.offset));
                }
            }
        }

        if packages.is_empty()
            && let Some(offset) = source.walk_offset
        {
            packages.push((".".to_owned(), offset));
        }
        for (package, offset) in packages {
            self.link_inside_package(&package, "", offset);
        }
    }

    fn link_inside_package(&mut self, package: &str, prefix: &str, offset: usize) {
        for folder in self.modules.folders(self.importer, package) {
            self.link_inside(folder, prefix, offset);
        }
    }

    /// Links to the modules below `folder` whose paths from there start with `prefix`.
    fn link_inside(&mut self, folder: RepoPath, prefix: &str, offset: usize) {
        let start = folder.join(prefix.as_bytes());
        let below = self.files.below(&folder);
        if !self.loaded_prefixes.insert((folder, prefix.to_owned())) {
            return;
        }

        let (files, parsed) = (self.files, self.parsed);
        let inside = below.filter(|&id| {
            files.path(id).bytes().starts_with(start.bytes()) && parsed.get(id).is_some()
        });
        self.add_all(inside, LinkKind::Computed, Some(offset));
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
        let kind = if found.is_certain {
            kind
        } else {
            LinkKind::Computed
        };
        self.add_all(found.files.iter().copied(), kind, Some(offset));
    }

    fn add_all(
        &mut self,
        targets: impl IntoIterator<Item = FileId>,
        kind: LinkKind,
        offset: Option<usize>,
    ) {
        let from = self.importer.id;
        let others = targets.into_iter().filter(|&to| to != from);
        self.links.extend(others.map(|to| Link {
            from,
            to,
            kind,
            offset,
        }));
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
