//! The usage graph joins each file's role with the links that can put it to use.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use super::component::Assessment;
use super::hold::{Hold, holding_links};
use crate::analysis::cache::Analysis;
use crate::analysis::file_role::{FileRole, Starts};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::link::Link;
use crate::analysis::references::ReferenceGraph;
use crate::analysis::tree::Tree;
use crate::config::{Class, Forest};
use crate::fs::path::RepoPath;
use crate::parallel;

/// A `DeadFiles` holds the files that count as removed, so that they keep nothing in use.
pub type DeadFiles = HashSet<FileId>;

/// `UsageGraph` holds all that is known of how one tree's files are used, short of history.
///
/// It does not derive `Debug`, because the settings hold command lines.
pub struct UsageGraph<'a> {
    /// This says which files refer to which.
    pub references: Arc<ReferenceGraph<'a>>,
    roles: Vec<FileRole>,
    /// For each file, this holds those of its links that can put a file to use.
    holds: Vec<Vec<(Link, Hold)>>,
    settings: &'a Forest,
}

impl<'a> UsageGraph<'a> {
    /// Reads the roles and the references of every file in `tree`.
    pub fn read(analysis: &Analysis<'a>, tree: &Tree<'_>, settings: &'a Forest) -> Result<Self> {
        let references = analysis.references(tree.id)?;
        let files = &references.files;
        let ids: Vec<FileId> = files.ids().collect();

        let inventory = analysis.inventory(tree.id)?;
        let starts = Starts::read(tree, files, &inventory, settings)?;
        let roles = parallel::try_map(&ids, |&id| {
            FileRole::detect(files, id, &starts, &references.programs)
        })?;
        let holds = parallel::try_map(&ids, |&id| holding_links(&references, &roles, id))?;

        Ok(Self {
            references,
            roles,
            holds,
            settings,
        })
    }

    /// Returns this graph without the loose holds on modules that `is_dropped` picks.
    pub(super) fn without_loose_holds(mut self, is_dropped: impl Fn(Link) -> bool) -> Self {
        let is_module = |id: FileId| self.roles[id.index()] == FileRole::Module;
        for holds in &mut self.holds {
            holds.retain(|&(link, hold)| {
                hold == Hold::Firm || !is_module(link.to) || !is_dropped(link)
            });
        }
        self
    }

    /// Returns the tree's files.
    pub fn files(&self) -> &FileSet<'a> {
        &self.references.files
    }

    /// Returns the path of the file `id`.
    pub fn path(&self, id: FileId) -> &RepoPath {
        self.files().path(id)
    }

    /// Returns what the file `id` is for.
    pub fn role(&self, id: FileId) -> FileRole {
        self.roles[id.index()]
    }

    /// Returns the files that would put the file `id` to use if they were in use, each once.
    pub fn users(&self, id: FileId) -> Vec<FileId> {
        let mut users: Vec<FileId> = self.holds_on(id).map(|(link, _)| link.from).collect();
        users.dedup();
        users
    }

    /// Returns the files that the file `id` surely puts to use if it is in use, each once.
    pub fn used_by(&self, id: FileId) -> Vec<FileId> {
        let firm = self
            .holds(id)
            .iter()
            .filter(|(_, hold)| *hold == Hold::Firm);
        let mut used: Vec<FileId> = firm.map(|(link, _)| link.to).collect();
        used.dedup();
        used
    }

    /// Returns the links from the file `id` that can put a file to use.
    pub(super) fn holds(&self, id: FileId) -> &[(Link, Hold)] {
        &self.holds[id.index()]
    }

    /// Returns the links to the file `id` that can put it to use.
    pub fn holds_on(&self, id: FileId) -> impl Iterator<Item = (Link, Hold)> {
        self.references.links_to(id).iter().filter_map(|link| {
            let holds = self.holds(link.from);
            let found = holds.binary_search_by(|(holding, _)| holding.cmp(link));
            found.ok().map(|index| holds[index])
        })
    }

    /// Returns `assessment` as the verdicts and the topology in `steward.toml` change it.
    pub(super) fn apply_settings(&self, id: FileId, mut assessment: Assessment) -> Assessment {
        // A person's verdict outranks all else.
        if let Some(verdict) = self.settings.verdict_for(self.path(id)) {
            let evidence = format!("a verdict in steward.toml: {}", verdict.reason);
            return Assessment::new(verdict.class, [evidence]);
        }

        if self.is_outside_topology(id) {
            let evidence = "it is outside the topology that steward.toml declares";
            assessment.evidence.push(evidence.to_owned());
            assessment.class = assessment.class.max(Class::Divergent);
        }
        assessment
    }

    /// Returns whether a verdict in `steward.toml` gives the file `id` its class.
    pub(super) fn has_verdict(&self, id: FileId) -> bool {
        self.settings.verdict_for(self.path(id)).is_some()
    }

    /// Returns whether `steward.toml` declares a topology that has no place for the file `id`.
    pub(super) fn is_outside_topology(&self, id: FileId) -> bool {
        let path = self.path(id);
        let Some(topology) = &self.settings.topology else {
            return false;
        };
        if topology.matches(path) || self.settings.roots.matches(path) {
            return false;
        }

        // Tools dictate where their settings go, so no topology has to list those.
        let role = self.role(id);
        let may_be_settings = role.is_loaded() || role == FileRole::Other;
        let is_tooling =
            path.text().starts_with('.') || (may_be_settings && path.parent().is_root());
        !is_tooling
    }
}
