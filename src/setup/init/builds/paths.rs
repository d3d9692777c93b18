//! This module works out a build's `paths`: its project's folder, and whatever that depends on.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::candidate::{Candidate, Origin};
use super::files::{ancestors, is_within, resolve};
use super::projects::Project;
use super::sources::Sources;
use crate::config::Globs;
use crate::fs::path::RepoPath;

/// Every kind of manifest names a neighbour by such a path.
static OUTWARD_PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.\.[/\\][\w@./\\-]*").expect("the tests compile it"));

/// Returns the globs of the files that `candidate` checks. There are none if any file may matter.
pub fn of(
    sources: &Sources,
    projects: &[Project],
    project: &Project,
    candidate: &Candidate,
) -> Vec<String> {
    if candidate.origin == Origin::Syntax {
        return vec![glob_below(&project.dir, "**/*.py")];
    }
    if project.dir.is_root() {
        return of_root(sources, projects, project, candidate);
    }

    let mut inputs = inputs(sources, projects, project);
    let tasks = candidate.effects.tasks.iter();
    inputs.extend(tasks.map(|(file, _)| file.clone()));
    if inputs.contains(&RepoPath::default()) {
        return Vec::new();
    }

    let mut globs = vec![glob_below(&project.dir, "**")];
    for input in &inputs {
        let is_covered = ancestors(input).skip(1).any(|it| inputs.contains(&it));
        if is_covered || *input == project.dir {
            continue;
        }
        if sources.files.has(input) {
            globs.push(globset::escape(&input.text()));
        } else {
            globs.push(glob_below(input, "**"));
        }
    }
    globs
}

/// A project at the root is all of the repository, unless it shares that with another family.
fn of_root(
    sources: &Sources,
    projects: &[Project],
    project: &Project,
    candidate: &Candidate,
) -> Vec<String> {
    let name = project.family.name.as_str();
    let is_alone = projects.iter().all(|other| other.is_of(name));
    let mut checks = candidate.effects.checks();
    if is_alone || checks.any(|work| work.family != Some(name)) {
        return Vec::new();
    }

    // A glob that matches nothing would be reported as a mistake.
    let all_files = sources.files.below(&project.dir);
    let mut globs = project.family.sources.clone();
    globs.retain(|glob| {
        let compiled = Globs::try_from(vec![glob.clone()]);
        compiled.is_ok_and(|glob| all_files.iter().any(|file| glob.matches(file)))
    });
    globs
}

/// Returns the folders and files that `project` depends on, through any number of other projects.
fn inputs(sources: &Sources, projects: &[Project], project: &Project) -> BTreeSet<RepoPath> {
    let mut inputs = BTreeSet::from([project.dir.clone()]);
    let mut pending = vec![project.dir.clone()];
    while let Some(dir) = pending.pop() {
        for needed in direct_inputs(sources, projects, project, &dir) {
            if inputs.insert(needed.clone()) {
                pending.push(needed);
            }
        }
    }

    // A package outside the workspace has its own manifest and lock file.
    let package = sources.packages.at(&project.dir);
    let is_on_its_own = project.is_of("node") && package.is_some_and(|it| it.workspace.is_none());
    if !is_on_its_own {
        for folder in ancestors(&project.dir) {
            let shared = project.family.shared.iter();
            let shared = shared.map(|name| folder.join(name.as_bytes()));
            inputs.extend(shared.filter(|file| sources.files.has(file)));
        }
    }
    inputs
}

/// Returns what the manifests in `dir` name outside it, for the family of `project`.
fn direct_inputs(
    sources: &Sources,
    projects: &[Project],
    project: &Project,
    dir: &RepoPath,
) -> Vec<RepoPath> {
    let Sources { files, packages } = sources;
    let family = project.family;
    let of_family = || projects.iter().filter(|it| it.is_of(&family.name));

    let names = family.manifests.iter().map(String::as_str);
    let names = names.chain(["tsconfig.json"]);
    let mut manifests: Vec<RepoPath> = names.map(|name| dir.join(name.as_bytes())).collect();
    for owner in of_family().filter(|it| it.dir == *dir) {
        manifests.push(owner.manifest.clone());
        manifests.extend(owner.absorbed.iter().cloned());
    }

    let mut inputs = Vec::new();
    for manifest in manifests {
        let text = files.text(&manifest).unwrap_or_default();
        for found in OUTWARD_PATH.find_iter(&text) {
            let path = resolve(&manifest.parent(), &found.as_str().replace('\\', "/"));
            match path {
                // A project file of .NET stands for its folder.
                Some(path) if path.name().ends_with("proj") => inputs.push(path.parent()),
                path => inputs.extend(path),
            }
        }

        // Cargo and uv let a member name others through the workspace, so all of that counts.
        if text.contains("workspace = true") {
            let mut outer = of_family().filter(|it| it.dir != *dir && is_within(dir, &it.dir));
            inputs.extend(outer.next_back().map(|it| it.dir.clone()));
        }
    }

    if project.is_of("node")
        && let Some(package) = packages.at(dir)
    {
        let members = packages.needed_by(package).into_iter();
        inputs.extend(members.map(|member| member.dir.clone()));
    }
    inputs.retain(|path| files.has(path) || !files.below(path).is_empty());
    inputs
}

fn glob_below(folder: &RepoPath, inside: &str) -> String {
    if folder.is_root() {
        return inside.to_owned();
    }
    format!("{}/{inside}", globset::escape(&folder.text()))
}
