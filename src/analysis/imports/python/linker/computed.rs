//! Links a Python file to the modules that it may load by names which it works out as it runs.

use foldhash::HashSet;

use super::super::modules::Match;
use super::super::source::{Handover, Loading, Source};
use super::super::tokens::leading_name;
use super::Linker;
use crate::analysis::imports::parsing::Written;
use crate::analysis::link::LinkKind;
use crate::fs::path::RepoPath;

impl Linker<'_, '_> {
    /// Links to all that `source` may load. The tree's `walkers` load whole packages.
    pub(super) fn link_computed(&mut self, source: &Source, walkers: &HashSet<&String>) {
        for string in &source.strings {
            self.link_string(source.loading, string);
        }

        if source.loading == Loading::Walk {
            self.link_walk(source);
        }
        if let Some(offset) = source.sibling_load {
            self.link_inside_package(".", "", offset);
        }
        for Handover { function, package } in &source.handovers {
            if walkers.contains(function) {
                self.link_inside_package(&package.text, "", package.offset);
            }
        }
    }

    /// Links into a subpackage that has no code, since it is imported only for what is inside it.
    pub(super) fn link_inside_blank_package(&mut self, found: &Match, offset: usize) {
        for &id in &found.files {
            let path = self.files.path(id);
            let is_subpackage =
                path.ends_with("__init__.py") && self.modules.is_package(&path.parent().parent());
            if is_subpackage && self.parsed.get(id).is_some_and(Source::is_blank) {
                self.link_inside(path.parent(), "", offset);
            }
        }
    }

    /// Links to the modules that a `string` may stand for, once the code has completed it.
    fn link_string(&mut self, loading: Loading, string: &Written) {
        let text = string
            .text
            .trim_start_matches("{__name__}")
            .trim_start_matches("{__package__}");
        let name = leading_name(text);
        let rest = &text[name.len()..];
        if name.is_empty() || text == "." {
            return;
        }

        if rest.starts_with(['{', '%']) || (rest.is_empty() && name.ends_with('.')) {
            self.link_start_of_name(loading, name, string.offset);
        } else if loading >= Loading::Table && (rest.is_empty() || rest.starts_with(':')) {
            self.link_whole_name(loading, name, string.offset);
        }
    }

    /// Follows the `start` of a name, as in `f"kit.plugins.{name}"` and `"kit.plugins." + name`.
    fn link_start_of_name(&mut self, loading: Loading, start: &str, offset: usize) {
        let Some((package, prefix)) = start.rsplit_once('.') else {
            return;
        };
        let is_loader = loading >= Loading::Computed;
        let is_only_dots = package.trim_start_matches('.').is_empty();

        // With no loader in the file, `f"kit.{name}"` is more likely to name a logger.
        if is_only_dots && is_loader {
            self.link_inside_package(&format!("{package}."), prefix, offset);
        } else if !is_only_dots && (is_loader || package.contains('.')) {
            self.link_inside_package(package, prefix, offset);
        }
    }

    /// Follows a `name` that is in a table, as in `__all__ = ["feed"]`, or is meant for a loader.
    fn link_whole_name(&mut self, loading: Loading, name: &str, offset: usize) {
        let is_relative = name.starts_with('.');
        let mut meanings = vec![if is_relative {
            name.to_owned()
        } else {
            format!(".{name}")
        }];
        if loading >= Loading::Computed && !is_relative {
            meanings.push(name.to_owned());
        }

        for meaning in meanings {
            if let Some(found) = self.modules.find(self.importer, &meaning) {
                self.add_all(found.files, LinkKind::Computed, Some(offset));
            }

            // One word stands for a whole package only where the code has a way to go on from it.
            if loading >= Loading::Composed || (loading == Loading::Computed && name.contains('.'))
            {
                self.link_inside_package(&meaning, "", offset);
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
}

fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
