//! The usage graph joins each file's role with the references between files.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashSet;

use super::component::Assessment;
use crate::analysis::cache::Analysis;
use crate::analysis::file_role::{FileRole, Leftover, Loader};
use crate::analysis::references::ReferenceGraph;
use crate::analysis::tree::Tree;
use crate::config::{Class, Forest};
use crate::fs::path::RepoPath;
use crate::parallel;
use crate::text::join_with_and;

/// Evidence names this many files, and counts the rest.
const MAX_NAMED_FILES: usize = 3;

/// `UsageGraph` holds all that is known of how one tree's files are used, short of history.
///
/// It does not derive `Debug`, because the settings hold command lines.
pub struct UsageGraph<'a> {
    /// This says which files refer to which.
    pub references: ReferenceGraph,
    /// This gives the role of each file in the tree.
    pub roles: BTreeMap<RepoPath, FileRole>,
    settings: &'a Forest,
}

impl<'a> UsageGraph<'a> {
    /// Reads the roles and the references of every file in `tree`.
    pub fn read(analysis: &Analysis<'_>, tree: &Tree<'_>, settings: &'a Forest) -> Result<Self> {
        let files = tree.files()?;
        let inventory = analysis.inventory(tree.id)?;

        let roles = parallel::try_map(&files, |file| {
            if settings.roots.matches(&file.path) {
                return Ok(FileRole::Loaded(Loader::DeclaredRoot));
            }
            if settings.extended.contains(&file.path) {
                return Ok(FileRole::Loaded(Loader::Policy));
            }
            FileRole::detect(tree, &inventory, file)
        })?;
        let paths = files.iter().map(|file| file.path.clone());

        tracing::debug!("reading the references of {} files", files.len());
        Ok(Self {
            references: ReferenceGraph::read(tree, &settings.extended)?,
            roles: paths.zip(roles).collect(),
            settings,
        })
    }

    /// Returns whether the tree has a file at `path`.
    pub fn has_file(&self, path: &RepoPath) -> bool {
        self.roles.contains_key(path)
    }

    /// Returns the files that nothing loads, and that nothing but each other refers to.
    pub fn unreferenced(&self) -> Vec<&RepoPath> {
        self.unreferenced_without(&HashSet::default())
    }

    /// Returns the files that would be [unreferenced](Self::unreferenced) if `dead` were removed.
    pub(super) fn unreferenced_without(&self, dead: &HashSet<RepoPath>) -> Vec<&RepoPath> {
        let alive = || self.roles.iter().filter(|(path, _)| !dead.contains(*path));

        // A file that nothing refers to may still be in use, so what it refers to counts as
        // reached. Only a circle of modules that refer to each other has no start.
        let mut pending = Vec::new();
        for (path, role) in alive() {
            let referrers = self.references.referrers(path);
            if !role.needs_reference() || referrers.iter().all(|one| dead.contains(one)) {
                pending.push(path);
            }
        }

        let mut reached = HashSet::default();
        while let Some(path) = pending.pop() {
            for target in self.references.targets(path) {
                if !dead.contains(target) && reached.insert(target) {
                    pending.push(target);
                }
            }
        }

        alive()
            .filter(|(path, role)| !reached.contains(path) && !role.is_loaded())
            .map(|(path, _)| path)
            .collect()
    }

    /// Returns the evidence that nothing in use refers to `path`.
    pub(super) fn describe_unreferenced(&self, path: &RepoPath) -> String {
        match self.references.referrers(path) {
            [] => "nothing refers to it".to_owned(),
            referrers => format!(
                "nothing in use refers to it, only {}",
                list_files(referrers)
            ),
        }
    }

    /// Assesses a leftover that nothing in use refers to, which needs no other signal.
    pub(super) fn assess_leftover(&self, path: &RepoPath, leftover: Leftover) -> Assessment {
        let evidence = [
            leftover.evidence().to_owned(),
            self.describe_unreferenced(path),
        ];
        Assessment::new(Class::Deadwood, evidence)
    }

    /// Returns `assessment` as the verdicts and the topology in `steward.toml` change it.
    pub(super) fn apply_settings(&self, path: &RepoPath, mut assessment: Assessment) -> Assessment {
        // A person's verdict outranks all else, and the last one that matches holds.
        let mut verdicts = self.settings.verdict.iter();
        if let Some(verdict) = verdicts.rfind(|verdict| verdict.paths.matches(path)) {
            let evidence = format!("a verdict in steward.toml: {}", verdict.reason);
            return Assessment::new(verdict.class, [evidence]);
        }

        if self.is_outside_topology(path) {
            let evidence = "it is outside the topology that steward.toml declares";
            assessment.evidence.push(evidence.to_owned());
            assessment.class = assessment.class.max(Class::Divergent);
        }
        assessment
    }

    /// Returns whether a flagged file is still a suspect, or worse, once the settings apply.
    pub(super) fn stays_suspect(&self, path: &RepoPath) -> bool {
        let flagged = Assessment::new(Class::Suspect, []);
        self.apply_settings(path, flagged).class >= Class::Suspect
    }

    fn is_outside_topology(&self, path: &RepoPath) -> bool {
        let Some(topology) = &self.settings.topology else {
            return false;
        };
        if topology.matches(path) || self.settings.roots.matches(path) {
            return false;
        }

        // Tools dictate where their settings go, so no topology has to list those.
        let may_be_settings = matches!(self.roles[path], FileRole::Loaded(_) | FileRole::Unknown);
        let is_tooling =
            path.text().starts_with('.') || (may_be_settings && path.parent().is_root());
        !is_tooling
    }
}

/// Lists the first few of `paths` in words, and counts the rest.
pub(super) fn list_files(paths: &[RepoPath]) -> String {
    let named = paths.iter().take(MAX_NAMED_FILES);
    let mut items: Vec<String> = named.map(ToString::to_string).collect();
    if paths.len() > MAX_NAMED_FILES {
        items.push(format!("{} more", paths.len() - MAX_NAMED_FILES));
    }
    join_with_and(&items)
}

#[cfg(test)]
impl<'a> UsageGraph<'a> {
    /// Makes the graph of `files`, each of which is a path, its role and its text.
    pub fn sample(settings: &'a Forest, files: &[(&str, FileRole, &str)]) -> Self {
        let texts: Vec<_> = files.iter().map(|&(path, _, text)| (path, text)).collect();
        let roles = files
            .iter()
            .map(|&(path, role, _)| (RepoPath::new(path), role));
        Self {
            references: ReferenceGraph::sample(&texts),
            roles: roles.collect(),
            settings,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENTRY_POINT: FileRole = FileRole::Loaded(Loader::EntryPoint);

    fn names(paths: &[&RepoPath]) -> Vec<String> {
        paths.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn modules_that_only_refer_to_each_other_are_unreferenced() {
        let settings = Forest::default();
        let files = [
            ("main.py", ENTRY_POINT, "import used"),
            ("used.py", FileRole::Module, ""),
            ("ping.py", FileRole::Module, "import pong"),
            ("pong.py", FileRole::Module, "import ping"),
        ];

        let usage = UsageGraph::sample(&settings, &files);

        assert_eq!(names(&usage.unreferenced()), ["ping.py", "pong.py"]);
    }

    #[test]
    fn an_unreferenced_file_keeps_others_in_use_until_it_is_dead() {
        let settings = Forest::default();
        let files = [
            ("lone.py", FileRole::Module, "import helper"),
            ("helper.py", FileRole::Module, ""),
        ];
        let dead = HashSet::from_iter([RepoPath::new("lone.py")]);

        let usage = UsageGraph::sample(&settings, &files);

        assert_eq!(names(&usage.unreferenced()), ["lone.py"]);
        assert_eq!(names(&usage.unreferenced_without(&dead)), ["helper.py"]);
    }

    #[test]
    fn a_long_list_of_files_is_cut_short() {
        let paths = ["a", "b", "c", "d", "e"].map(RepoPath::new);

        assert_eq!(list_files(&paths[..3]), "a, b and c");
        assert_eq!(list_files(&paths), "a, b, c and 2 more");
    }
}
