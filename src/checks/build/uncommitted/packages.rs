//! This module finds installed packages that were chosen by another manifest than the tree's.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use serde_json::Value;

use crate::checks::build::codes::UNCOMMITTED;
use crate::checks::build::disk::Disk;
use crate::checks::build::ignored::{LISTS, PYTHON_VARIABLES, PackageKind};
use crate::checks::build::inventory::Inventory;
use crate::checks::build::target::Target;
use crate::config::Build;
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::git::{Change, Oid, Repo};
use crate::text;

/// With one of these in the tree, Python's packages are usually installed outside the repository.
const MANAGED_PYTHON_FILES: [&str; 2] = ["poetry.lock", "Pipfile"];

/// `StalePackages` are the packages of one project, whose manifests on disk are not the tree's.
#[derive(Debug)]
pub struct StalePackages {
    kind: &'static PackageKind,
    project: RepoPath,
    /// There is at least one.
    manifests: Vec<RepoPath>,
}

/// Returns the packages on `disk` that may not be those that `target` asks for.
pub fn find(repo: &Repo, disk: &Disk<'_>, target: &Target) -> Result<Vec<StalePackages>> {
    let files = target.files(repo)?;
    let installed = Inventory::take(repo, disk, files);

    let mut found = Vec::new();
    for kind in &LISTS.packages {
        let mut compared = BTreeSet::new();
        // The innermost projects come first, and take their own manifests.
        for project in installed_projects(kind, disk, &installed, files)
            .into_iter()
            .rev()
        {
            let mut manifests = Vec::new();
            for path in manifests_of(kind, &project, files) {
                if compared.insert(path.clone())
                    && differs(repo, disk.root, target.tree, kind, &path)?
                {
                    manifests.push(path);
                }
            }
            if !manifests.is_empty() {
                found.push(StalePackages {
                    kind,
                    project,
                    manifests,
                });
            }
        }
    }
    Ok(found)
}

impl StalePackages {
    /// Returns whether `build` may use these packages, as far as its folder and command tell.
    pub fn are_used_by(&self, build: &Build) -> bool {
        let folder = build.folder();
        let is_related = folder == self.project
            || folder.is_below(&self.project)
            || self.project.is_below(&folder);
        if !is_related || self.kind.unless.iter().any(|words| build.names(words)) {
            return false;
        }

        // A command that names no known program, such as a script, may use any packages.
        let is_named = |program: &String| build.names(program);
        let all_programs = LISTS.packages.iter().flat_map(|kind| &kind.programs);
        self.kind.programs.iter().any(is_named)
            || !all_programs.chain(&LISTS.self_contained).any(is_named)
    }

    /// Returns the warning.
    pub fn finding(&self) -> Finding {
        let message = format!(
            "the build had the packages that are installed here, and on disk they are declared differently in {}",
            text::join_with_and(&self.manifests)
        );
        let help = "commit that change if the code needs it. For another branch, check it out and \
                    install its packages";

        let first = &self.manifests[0];
        Finding::new(UNCOMMITTED, first.bytes(), message, help.to_owned()).at(first, None)
    }
}

/// Returns the folders of the projects for which packages of this `kind` are installed.
fn installed_projects(
    kind: &PackageKind,
    disk: &Disk<'_>,
    installed: &Inventory,
    files: &[Change],
) -> BTreeSet<RepoPath> {
    let mut projects = BTreeSet::new();
    for path in installed.packages.iter().chain(&installed.others) {
        let folder = disk.root.join(path.as_path());
        if let Some(project) = kind.project_of(&folder) {
            projects.insert(RepoPath::from_disk_path(disk.root, project).unwrap_or_default());
        }
    }

    if kind.is_python {
        let managed = files
            .iter()
            .filter(|file| MANAGED_PYTHON_FILES.contains(&&*file.path.name()));
        projects.extend(managed.map(|file| file.path.parent()));

        if PYTHON_VARIABLES
            .iter()
            .any(|name| env::var_os(name).is_some())
        {
            projects.insert(RepoPath::default());
        }
    }
    projects
}

/// Returns the manifests of `project` and its workspaces, and those that it may have only on disk.
fn manifests_of(kind: &PackageKind, project: &RepoPath, files: &[Change]) -> BTreeSet<RepoPath> {
    let in_project = files
        .iter()
        .map(|file| &file.path)
        .filter(|path| path.is_below(project));
    let mut manifests: BTreeSet<RepoPath> = in_project
        .filter(|path| kind.is_described_by(&path.name()))
        .cloned()
        .collect();

    manifests.extend(
        kind.manifests
            .keys()
            .map(|name| project.join(name.as_bytes())),
    );
    manifests
}

/// Returns whether the manifest at `path` asks for other packages on disk than in `tree`.
fn differs(
    repo: &Repo,
    root: &Path,
    tree: Oid,
    kind: &PackageKind,
    path: &RepoPath,
) -> Result<bool> {
    // What is not on disk chose none of the installed packages.
    let Ok(on_disk) = fs::read(root.join(path.as_path())) else {
        return Ok(false);
    };
    let in_tree = match repo.blob_at(tree, path)? {
        Some(blob) => repo.blob(blob)?,
        None => Vec::new(),
    };

    let keys = kind.manifests.get(&*path.name());
    Ok(!declare_the_same(
        keys,
        &text::decode(&on_disk),
        &text::decode(&in_tree),
    ))
}

/// Compares two texts under the `keys` that declare packages, or line by line if there are none.
fn declare_the_same(keys: Option<&Vec<String>>, one: &str, other: &str) -> bool {
    let (Some(keys), Some(one), Some(other)) = (keys, parse(one), parse(other)) else {
        let is_code = |line: &&str| !line.is_empty() && !line.starts_with('#');
        return one
            .lines()
            .map(str::trim)
            .filter(is_code)
            .eq(other.lines().map(str::trim).filter(is_code));
    };
    keys.iter()
        .all(|key| values_at(&one, key) == values_at(&other, key))
}

/// Parses a manifest, which is JSON or TOML.
fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(text)
        .ok()
        .or_else(|| toml_edit::de::from_str(text).ok())
}

/// Returns the values at a dotted `key`, in which a `*` stands for any one name.
fn values_at<'v>(document: &'v Value, key: &str) -> Vec<&'v Value> {
    let mut values = vec![document];
    for name in key.split('.') {
        let members = values
            .iter()
            .filter_map(|value| value.as_object())
            .flatten();
        values = members
            .filter(|(own, _)| name == "*" || *own == name)
            .map(|(_, value)| value)
            .collect();
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_same(name: &str, one: &str, other: &str) -> bool {
        let kind = LISTS
            .packages
            .iter()
            .find(|kind| kind.is_described_by(name));
        declare_the_same(kind.unwrap().manifests.get(name), one, other)
    }

    #[test]
    fn only_the_keys_that_declare_packages_count() {
        let package = r#"{"version": "1", "dependencies": {"a": "1", "b": "1"}}"#;
        let reordered = r#"{"dependencies": {"b": "1", "a": "1"}, "version": "2"}"#;

        assert!(is_same("package.json", package, reordered));
        assert!(!is_same(
            "package.json",
            package,
            &package.replace('b', "c")
        ));
        assert!(!is_same("package.json", package, ""));
        assert!(is_same("package.json", "{}", ""));
    }

    #[test]
    fn a_star_reaches_each_of_poetrys_groups() {
        let project = "[tool.ruff]\nfix = true\n[tool.poetry.group.dev.dependencies]\nsix = '1'\n";

        assert!(is_same(
            "pyproject.toml",
            project,
            &project.replace("true", "false")
        ));
        assert!(!is_same(
            "pyproject.toml",
            project,
            &project.replace("six", "idna")
        ));
    }

    #[test]
    fn line_endings_and_comments_do_not_count_in_a_plain_list() {
        assert!(is_same(
            "requirements-dev.txt",
            "six\n",
            "# pinned\r\nsix\r\n\r\n"
        ));
        assert!(!is_same("requirements-dev.txt", "six\n", "six\nidna\n"));
    }
}
