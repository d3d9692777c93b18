//! Recognises the files that something runs or loads without naming them.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::snapshots::find_snapshots;
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::frameworks::{self, Framework, Loading};
use crate::analysis::inventory::{Inventory, InventoryKind};
use crate::analysis::record_files::is_record_file;
use crate::analysis::site::Site;
use crate::analysis::tree::Tree;
use crate::analysis::{conventions, hooks, instructions, language};
use crate::config::{self, Class, Forest};
use crate::fs::path::RepoPath;

/// A `Start` says what puts a file to use although nothing refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// `[forest] roots` lists it, or a verdict says that it is in use.
    Declared,
    /// `steward.toml` extends it.
    Policy,
    /// It is steward's policy, or one of its records.
    Steward,
    /// It is the README of the whole repository.
    FrontPage,
    /// It is a skill, a rule or another file that an agent's host reads.
    Host,
    /// Its name starts with a dot, as those of tools' settings do.
    DotFile,
    /// It is a page of a site that a generator builds.
    SitePage,
    /// This tool loads it by convention.
    Tool(&'static Framework),
}

impl Start {
    /// Returns the words for a report.
    pub fn evidence(self) -> String {
        let evidence = match self {
            Self::Declared => "steward.toml declares it a root",
            Self::Policy => "steward.toml extends it",
            Self::Steward => "steward reads it",
            Self::FrontPage => "it is the repository's README",
            Self::Host => "a host loads it",
            Self::DotFile => "it is a dot file, which a tool finds by its name",
            Self::SitePage => "a site generator builds it",
            Self::Tool(tool) => return tool.evidence("loads"),
        };
        evidence.to_owned()
    }
}

/// `Starts` holds all that it takes to tell the starts of one tree.
///
/// It does not derive `Debug`, because the settings hold command lines.
pub struct Starts<'a> {
    settings: &'a Forest,
    inventory: &'a Inventory,
    /// These files declare a hook or a rule.
    host_files: HashSet<&'a RepoPath>,
    loaded: HashMap<FileId, Loading>,
    /// A generator builds the pages in these folders.
    site_folders: HashSet<RepoPath>,
}

impl<'a> Starts<'a> {
    /// Finds the conventions and the sites of `tree`, whose files are `files`.
    pub fn read(
        tree: &Tree<'_>,
        files: &FileSet<'_>,
        inventory: &'a Inventory,
        settings: &'a Forest,
    ) -> Result<Self> {
        let kinds = [InventoryKind::Hook, InventoryKind::Rule];
        let components = kinds.into_iter().flat_map(|kind| inventory.of(kind));

        // The copy of a manifest or of a page starts nothing.
        let mut loaded = frameworks::find_loaded(files)?;
        for id in find_snapshots(files)
            .iter()
            .flat_map(|folder| files.below(folder))
        {
            loaded.remove(&id);
        }

        Ok(Self {
            settings,
            inventory,
            host_files: components.map(|component| &component.path).collect(),
            loaded,
            site_folders: find_site_folders(tree, files)?,
        })
    }

    /// Returns the start that `steward.toml` makes of `path`, which outranks all other evidence.
    pub fn declared(&self, path: &RepoPath) -> Option<Start> {
        let verdict = self.settings.verdict_for(path);
        if self.settings.roots.matches(path)
            || verdict.is_some_and(|one| one.class < Class::Suspect)
        {
            Some(Start::Declared)
        } else if self.settings.extended.contains(path) {
            Some(Start::Policy)
        } else {
            None
        }
    }

    /// Returns what loads the file `id`, which is at `path`, by its name or its place.
    pub fn by_convention(&self, id: FileId, path: &RepoPath) -> Option<Start> {
        if is_record_file(path) || path.bytes() == config::FILE.as_bytes() {
            Some(Start::Steward)
        } else if conventions::is_readme(path) && is_beside_front_page(path) {
            Some(Start::FrontPage)
        } else if self.is_loaded_by_host(path) {
            Some(Start::Host)
        } else if let Some(Loading::Always(tool)) = self.loaded.get(&id) {
            Some(Start::Tool(tool))
        } else if path.name().starts_with('.') {
            Some(Start::DotFile)
        } else if language::is_page(path) && self.site_folders.contains(&path.parent()) {
            Some(Start::SitePage)
        } else {
            None
        }
    }

    /// Returns the tool that loads the file `id` on demand, if there is one.
    pub fn on_demand(&self, id: FileId) -> Option<&'static Framework> {
        match self.loaded.get(&id) {
            Some(Loading::OnDemand(tool)) => Some(tool),
            _ => None,
        }
    }

    /// Returns whether `path` is in the folder of a skill.
    pub fn is_part_of_component(&self, path: &RepoPath) -> bool {
        self.inventory.is_part_of_component(path)
    }

    fn is_loaded_by_host(&self, path: &RepoPath) -> bool {
        self.inventory.is_component(path)
            || self.host_files.contains(path)
            || instructions::is_instruction_or_rule(path)
            || hooks::home_of(path).is_some()
            || hooks::is_manifest_folder(&path.parent())
    }
}

/// Returns whether `path` is in a folder in which a forge looks for the repository's README.
fn is_beside_front_page(path: &RepoPath) -> bool {
    matches!(path.parent().bytes(), b"" | b".github")
}

/// Returns the folders whose pages belong to a site. One page answers for all that are beside it.
fn find_site_folders(tree: &Tree<'_>, files: &FileSet<'_>) -> Result<HashSet<RepoPath>> {
    let mut tried = HashSet::default();
    let mut site_folders = HashSet::default();

    for path in files.ids().map(|id| files.path(id)) {
        if !language::is_page(path) || conventions::is_readme(path) {
            continue;
        }
        if tried.insert(path.parent()) && Site::of(tree, path)?.is_some() {
            site_folders.insert(path.parent());
        }
    }
    Ok(site_folders)
}
