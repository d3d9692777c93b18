//! This module finds the projects of a repository, by their manifests.

use std::collections::BTreeMap;

use super::files::{Files, is_within};
use super::recipes::{Family, RECIPES};
use super::sources::Sources;
use crate::fs::path::RepoPath;
use crate::setup::project_files::MANIFEST;

/// A `Project` is a folder that one family of tools builds.
#[derive(Debug)]
pub struct Project {
    pub family: &'static Family,
    pub dir: RepoPath,
    pub manifest: RepoPath,
    /// This is the text of the manifest.
    pub text: String,
    /// These are the manifests of the projects below it that it builds too.
    pub absorbed: Vec<RepoPath>,
}

impl Project {
    /// Returns whether the project is of the family that is called `name`.
    pub fn is_of(&self, name: &str) -> bool {
        self.family.name == name
    }

    /// Returns whether the project builds `other` too, whose manifest is in or below its folder.
    fn absorbs(&self, other: &RepoPath) -> bool {
        let Some(pattern) = &self.family.absorbs else {
            return false;
        };
        if self.manifest.name() == "go.work" {
            let folder = other.parent().relative_to(&self.dir);
            let mut modules = self.go_modules();
            return modules.any(|module| module.trim_start_matches("./") == folder);
        }
        pattern.0.is_match(&self.text)
    }

    /// Yields the folders that a `go.work` uses, as it writes them.
    pub fn go_modules(&self) -> impl Iterator<Item = &str> {
        let lines = self.text.lines().filter(|line| !line.contains("=>"));
        let code = lines.filter_map(|line| line.split("//").next());
        let words = code.flat_map(str::split_whitespace);
        let words = words.map(|word| word.trim_matches('"').trim_end_matches('/'));
        words.filter(|word| *word == "." || word.starts_with("./"))
    }
}

/// `Projects` are all the projects of a repository.
#[derive(Debug, Default)]
pub struct Projects {
    /// The outermost come first.
    pub all: Vec<Project>,
    /// These are the positions in `all` of each folder's projects.
    by_dir: BTreeMap<RepoPath, Vec<usize>>,
}

impl Projects {
    /// Finds the projects among `sources`.
    pub fn find(sources: &Sources) -> Self {
        let mut projects = Self::default();
        for (family, manifest) in manifests(&sources.files) {
            let dir = manifest.parent();
            let around = projects.around(Some(&family.name), &dir);
            let is_known = around.iter().any(|&it| projects.all[it].dir == dir);
            let is_broken = manifest.name() == MANIFEST && sources.packages.at(&dir).is_none();
            if is_known || is_broken {
                continue;
            }

            let mut around = around.into_iter();
            if let Some(outer) = around.find(|&it| projects.all[it].absorbs(&manifest)) {
                projects.all[outer].absorbed.push(manifest);
            } else if let Some(text) = sources.files.text(&manifest) {
                let positions = projects.by_dir.entry(dir.clone()).or_default();
                positions.push(projects.all.len());
                projects.all.push(Project {
                    family,
                    dir,
                    manifest,
                    text,
                    absorbed: Vec::new(),
                });
            }
        }
        projects
    }

    /// Returns the position of the innermost project of `family` that holds all of `dirs`.
    pub fn owner(&self, family: Option<&str>, dirs: &[&RepoPath]) -> Option<usize> {
        let mut around = self.around(family, dirs.first()?).into_iter();
        around.find(|&it| dirs.iter().all(|dir| is_within(dir, &self.all[it].dir)))
    }

    /// Returns the positions of the projects of `family` that hold `dir`, the innermost first.
    pub fn around(&self, family: Option<&str>, dir: &RepoPath) -> Vec<usize> {
        let positions = dir
            .ancestors()
            .filter_map(|folder| self.by_dir.get(&folder));
        let is_wanted = |&it: &usize| family.is_none_or(|family| self.all[it].is_of(family));
        positions.flatten().copied().filter(is_wanted).collect()
    }
}

/// Returns the manifests that are not asides, ordered by depth, folder, family and preference.
fn manifests(files: &Files) -> Vec<(&'static Family, RepoPath)> {
    let mut known = Vec::new();
    for family in &RECIPES.family {
        known.extend(family.manifests.iter().map(|pattern| (family, pattern)));
    }

    let mut found = Vec::new();
    for path in files.below(&RepoPath::default()) {
        let name = path.name();
        let rank = known.iter().position(|(_, pattern)| {
            let ending = pattern.strip_prefix('*');
            ending.map_or(name == **pattern, |ending| name.ends_with(ending))
        });

        // Deep in a tree, this file lists what one script needs.
        let depth = path.folders().count();
        let is_for_a_script = name == "requirements.txt" && depth > 1;
        if let Some(rank) = rank
            && !is_for_a_script
            && !RECIPES.is_aside(path)
        {
            found.push((depth, path.parent(), rank, path.clone()));
        }
    }

    found.sort();
    let found = found.into_iter();
    found
        .map(|(.., rank, path)| (known[rank].0, path))
        .collect()
}
