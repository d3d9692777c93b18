//! Gathers what a tree's manifests and configurations say about where modules are.

mod json;
mod package;
mod tsconfig;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

pub use json::Written;
pub use package::Package;

use super::paths::{join, split_package_name};
use super::summary::{Alias, HOLE};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::link::{Link, LinkKind};
use crate::analysis::versions::parse_json;
use crate::fs::path::RepoPath;
use tsconfig::TsConfig;

/// In one folder, at most this many aliases whose names start alike are tried.
const MAX_RIVAL_ALIASES: usize = 64;

/// A `Project` holds the packages, aliases and build folders of a tree.
#[derive(Default)]
pub struct Project {
    /// These are all of the tree's packages.
    pub packages: Vec<Package>,
    /// These lead from each configuration to those that it extends or references.
    pub links: Vec<Link>,
    package_folders: HashSet<RepoPath>,
    by_name: HashMap<String, Vec<usize>>,
    dependencies: HashSet<String>,
    aliases: HashMap<RepoPath, AliasTable>,
    /// This has the source folders that are compiled into each output folder.
    sources: HashMap<RepoPath, Vec<RepoPath>>,
}

/// An `AliasTable` holds the aliases of one folder, by what comes before the hole in their names.
///
/// Their targets start at the repository's root.
#[derive(Default)]
pub struct AliasTable {
    by_start: HashMap<String, Vec<Alias>>,
    start_lengths: Vec<usize>,
}

impl AliasTable {
    /// Returns the paths that `specifier` may stand for.
    pub fn expand(&self, specifier: &str) -> Vec<RepoPath> {
        let starts = self
            .start_lengths
            .iter()
            .filter_map(|&length| specifier.get(..length));
        let aliases = starts
            .filter_map(|start| self.by_start.get(start))
            .flatten();
        let targets = aliases.filter_map(|alias| alias.apply(specifier));
        targets
            .filter_map(|it| RepoPath::new(it).normalised())
            .collect()
    }

    fn add(&mut self, alias: Alias) {
        let start = alias.name.split(HOLE).next().unwrap_or_default();
        if !self.start_lengths.contains(&start.len()) {
            self.start_lengths.push(start.len());
        }

        let alike = self.by_start.entry(start.to_owned()).or_default();
        if alike.len() < MAX_RIVAL_ALIASES && !alike.contains(&alias) {
            alike.push(alias);
        }
    }
}

impl Project {
    /// Reads the manifests and TypeScript configurations among `files`.
    pub fn read(files: &FileSet<'_>) -> Result<Self> {
        let mut project = Self::default();
        for &id in package::MANIFESTS.iter().flat_map(|name| files.named(name)) {
            let text = files.text(id)?.unwrap_or_default();
            if let Some(package) = Package::parse(id, files.path(id).parent(), &text) {
                project.add_package(package);
            }
        }

        for &id in files.named("import_map.json") {
            let text = files.text(id)?.unwrap_or_default();
            let folder = files.path(id).parent();
            for alias in parse_json(&text).iter().flat_map(package::import_map) {
                project.add_alias(&folder, &folder, &alias);
            }
        }

        for id in files.ids() {
            if tsconfig::is_tsconfig(&files.path(id).name()) {
                project.add_tsconfig(files, id)?;
            }
        }
        Ok(project)
    }

    /// Makes `alias` hold at and below `scope`. Its target starts at `base`.
    pub fn add_alias(&mut self, scope: &RepoPath, base: &RepoPath, alias: &Alias) {
        if let Some(target) = join(base, &alias.target) {
            let table = self.aliases.entry(scope.clone()).or_default();
            table.add(Alias::new(&alias.name, &target.text()));
        }
    }

    /// Returns the aliases that hold in `folder`, nearest first.
    pub fn aliases_in(&self, folder: &RepoPath) -> Vec<&AliasTable> {
        let tables = folder
            .ancestors()
            .filter_map(|folder| self.aliases.get(&folder));
        tables.collect()
    }

    /// Returns the nearest folder at or above `folder` that has a manifest, or else the root.
    pub fn package_folder(&self, folder: &RepoPath) -> RepoPath {
        let nearest = folder
            .ancestors()
            .find(|folder| self.package_folders.contains(folder));
        nearest.unwrap_or_default()
    }

    /// Returns the tree's packages that have this name.
    pub fn packages_named(&self, name: &str) -> impl Iterator<Item = &Package> {
        let indexes = self.by_name.get(name).into_iter().flatten();
        indexes.map(|&index| &self.packages[index])
    }

    /// Returns whether any manifest depends on a package of this name.
    pub fn is_dependency(&self, name: &str) -> bool {
        self.dependencies.contains(name)
    }

    /// Returns the folders whose sources TypeScript compiles into `folder`.
    pub fn sources_of(&self, folder: &RepoPath) -> &[RepoPath] {
        self.sources.get(folder).map_or(&[], Vec::as_slice)
    }

    fn add_package(&mut self, package: Package) {
        for alias in &package.aliases {
            self.add_alias(&package.folder, &package.folder, alias);
        }
        if let Some(name) = &package.name {
            let namesakes = self.by_name.entry(name.clone()).or_default();
            namesakes.push(self.packages.len());
        }

        self.dependencies
            .extend(package.dependencies.iter().cloned());
        self.package_folders.insert(package.folder.clone());
        self.packages.push(package);
    }

    fn add_tsconfig(&mut self, files: &FileSet<'_>, id: FileId) -> Result<()> {
        let config = TsConfig::read(files, id, |folder, name| {
            self.find_config(files, folder, name)
        })?;
        let folder = files.path(id).parent();

        let scope = if config.reaches_out {
            self.package_folder(&folder)
        } else {
            folder.clone()
        };
        for (base, alias) in config.aliases() {
            self.add_alias(&scope, &base, &alias);
        }
        for &(to, offset) in &config.needed {
            self.links.push(Link {
                from: id,
                to,
                kind: LinkKind::Import,
                offset: Some(offset),
            });
        }
        if let Some(output) = config.out_dir {
            let sources = self.sources.entry(output).or_default();
            sources.extend(config.root_dir);
            sources.extend([folder.join(b"src"), folder]);
        }
        Ok(())
    }

    /// Returns the configuration that one in `folder` names, by a path or through a package.
    fn find_config(&self, files: &FileSet<'_>, folder: &RepoPath, name: &str) -> Option<FileId> {
        let (package, subpath) = split_package_name(name);
        let (folder, path) = match self.packages_named(package).next() {
            Some(package) => (&package.folder, subpath),
            None => (folder, name),
        };

        ["", ".json", "/tsconfig.json"]
            .iter()
            .find_map(|end| files.find_in(folder, &format!("{path}{end}")))
    }
}
