//! This module deals with editable installs of the project in Python environments elsewhere.
//!
//! Such an install leads a build to the files on disk. The checkout gets its own mirror of a virtual
//! environment, but not of conda's or of the user's own packages, and a build in place gets none.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::path_map::PathMap;
use crate::checks::build::ignored::{PYTHON_VARIABLES, SITE_PACKAGES, file_name};
use crate::checks::build::runner::Environment;
use crate::fs::path::list_folder;
use crate::text;

/// A folder with one of these files is the root of a Python project.
pub const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

/// Each of these folders of the user's home has an environment for each version of Python.
const VERSION_FOLDERS: &[&str] = if cfg!(windows) {
    &[".pyenv/pyenv-win/versions", "AppData/Roaming/Python"]
} else if cfg!(target_os = "macos") {
    &[".pyenv/versions", "Library/Python"]
} else {
    &[".pyenv/versions"]
};

/// An `OwnCheckout` is the private checkout in which a build runs.
#[derive(Clone, Copy, Debug)]
pub struct OwnCheckout<'a> {
    pub path_map: &'a PathMap,
    /// These are the user's folders of which it has a mirror.
    pub mirrored: &'a [PathBuf],
}

/// Returns a `PYTHONPATH` that puts the build's own files ahead of any editable install.
///
/// `others` map the other worktrees. The first install is also described as a leak, because this
/// precaution may not be enough.
pub fn redirect_installs(
    script: &str,
    checkout: Option<OwnCheckout<'_>>,
    others: &[PathMap],
) -> Environment {
    let own = checkout.map(|checkout| checkout.path_map);
    let worktrees: Vec<&PathMap> = own.into_iter().chain(others).collect();
    if worktrees.is_empty() {
        return Environment::default();
    }

    let mut installs = Vec::new();
    for environment in find_environments(script) {
        // A mirror of the environment has the working tree's own installs redirected already.
        let used = own.map_or(environment.clone(), |own| own.map_path(&environment));
        installs.extend(installs_in(&used, &worktrees));
    }
    let leak = installs.first().map(|first| first.description.clone());

    // A launcher such as `pytest.exe` is binary, so its mirror still starts the user's Python.
    if cfg!(windows)
        && let Some(checkout) = checkout
    {
        for environment in checkout.mirrored {
            installs.extend(installs_in(environment, &worktrees));
        }
    }
    if installs.is_empty() {
        return Environment::default();
    }

    let mut search_path: Vec<PathBuf> = installs.into_iter().map(|one| one.replacement).collect();
    search_path.extend(inherited_search_path(own));
    let variable = env::join_paths(search_path).map(|value| ("PYTHONPATH".into(), value));
    Environment {
        variables: variable.into_iter().collect(),
        leak,
    }
}

/// Returns whether `environment` has an editable install from the worktree of `path_map`.
pub fn installs_from(environment: &Path, path_map: &PathMap) -> bool {
    !installs_in(environment, &[path_map]).is_empty()
}

/// An `EditableInstall` is one path into a worktree that an environment imports from.
#[derive(Debug)]
struct EditableInstall {
    /// Python must search this folder of the build instead.
    replacement: PathBuf,
    description: String,
}

/// Returns the folders that may be environments which `script` uses.
pub fn find_environments(script: &str) -> BTreeSet<PathBuf> {
    // An environment keeps its programs one level down, in `bin` or `Scripts`.
    let search_path = env::var_os("PATH").unwrap_or_default();
    let mut program_folders: Vec<PathBuf> = env::split_paths(&search_path).collect();
    for word in script.split_whitespace().map(Path::new) {
        if word.is_absolute() {
            program_folders.extend(word.parent().map(Path::to_owned));
        }
    }

    let mut environments = BTreeSet::new();
    for folder in &program_folders {
        environments.extend(folder.parent().map(Path::to_owned));
    }
    for name in PYTHON_VARIABLES {
        environments.extend(env::var_os(name).map(PathBuf::from));
    }

    // `pip install --user` and pyenv use these without any variable that says so.
    if let Some(home) = env::home_dir() {
        environments.insert(home.join(".local"));
        for versions in VERSION_FOLDERS {
            environments.extend(list_folder(&home.join(versions)));
        }
    }
    environments
}

/// Returns the files through which `environment` may have installed a project from its folder.
fn pointer_files(environment: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for library in list_folder(&environment.join("lib")) {
        if file_name(&library).starts_with("python") {
            files.extend(list_folder(&library.join(SITE_PACKAGES)));
            files.extend(list_folder(&library.join("dist-packages")));
        }
    }
    if cfg!(windows) {
        files.extend(list_folder(&environment.join("Lib").join(SITE_PACKAGES)));
        // The user's own packages have no `Lib` around them.
        files.extend(list_folder(&environment.join(SITE_PACKAGES)));
    }

    files.retain(|file| is_pointer_file(&file_name(file)));
    files
}

fn is_pointer_file(name: &str) -> bool {
    name.ends_with(".pth")
        || name.ends_with(".egg-link")
        || (name.contains("editable") && name.ends_with(".py"))
}

/// Returns the installs from any of `worktrees` that `environment` has.
fn installs_in(environment: &Path, worktrees: &[&PathMap]) -> Vec<EditableInstall> {
    let mut installs = Vec::new();
    for file in pointer_files(environment) {
        let bytes = fs::read(&file).unwrap_or_default();
        installs.extend(parse_installs(&file, &text::decode(&bytes), worktrees));
    }
    installs
}

fn parse_installs(file: &Path, content: &str, worktrees: &[&PathMap]) -> Vec<EditableInstall> {
    // A `.pth` file has a folder to search on each line. A finder module quotes each package's own
    // folder, so there the folder to search is its parent.
    let is_finder = file.extension().is_some_and(|extension| extension == "py");

    let mut installs = Vec::new();
    for path in content.split(['\n', '\r', '\'', '"']).map(Path::new) {
        let Some(worktree) = foreign_worktree_of(path, worktrees) else {
            continue;
        };

        let mut replacement = worktree.map_path(path);
        if is_finder && !is_project_root(&replacement) {
            replacement.pop();
        }
        installs.push(EditableInstall {
            replacement,
            description: format!(
                "{} installs the project from {}",
                file.display(),
                worktree.disk.display()
            ),
        });
    }
    installs
}

/// Returns the worktree that `path` is in, unless that is the folder which the build runs in.
fn foreign_worktree_of<'a>(path: &Path, worktrees: &[&'a PathMap]) -> Option<&'a PathMap> {
    // Worktrees can be nested, and then the innermost is the one that is meant.
    let worktree = worktrees
        .iter()
        .filter(|worktree| path.starts_with(&worktree.disk))
        .max_by_key(|worktree| worktree.disk.as_os_str().len())?;

    let PathMap { disk, checkout, .. } = worktree;
    let is_builds_own = path.starts_with(checkout) && !disk.starts_with(checkout);
    if is_builds_own { None } else { Some(worktree) }
}

fn is_project_root(folder: &Path) -> bool {
    PROJECT_FILES.iter().any(|name| folder.join(name).exists())
}

/// Returns this process's `PYTHONPATH`, with paths in the working tree mapped to the checkout.
fn inherited_search_path(own: Option<&PathMap>) -> Vec<PathBuf> {
    let Some(inherited) = env::var_os("PYTHONPATH") else {
        return Vec::new();
    };

    let folders = env::split_paths(&inherited);
    match own {
        Some(own) => folders.map(|folder| own.map_path(&folder)).collect(),
        None => folders.collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the replacements for a build in `checkout`, given a pointer file and the worktrees.
    fn replacements(file: &str, content: &str, worktrees: &[&str], checkout: &str) -> Vec<PathBuf> {
        let maps: Vec<PathMap> = worktrees
            .iter()
            .map(|disk| PathMap::new(Path::new(disk), Path::new(checkout)))
            .collect();
        let installs = parse_installs(Path::new(file), content, &Vec::from_iter(&maps));
        installs.into_iter().map(|one| one.replacement).collect()
    }

    #[test]
    fn a_pth_file_lists_folders_to_search() {
        let found = replacements("a.pth", "/other\r\n/app/src\r\n", &["/app"], "/build");
        assert_eq!(found, [Path::new("/build/src")]);
    }

    #[test]
    fn a_finder_names_packages_whose_parent_is_searched() {
        let finder = "MAPPING = {'shop': '/app/src/shop'}";
        let found = replacements("finder.py", finder, &["/app"], "/build");
        assert_eq!(found, [Path::new("/build/src")]);
    }

    #[test]
    fn the_innermost_worktree_is_the_one_that_is_meant() {
        let found = replacements("a.pth", "/app/inner/src", &["/app", "/app/inner"], "/build");
        assert_eq!(found, [Path::new("/build/src")]);

        let found = replacements("a.pth", "/app/inner/src", &["/app/inner"], "/app");
        assert_eq!(found, [Path::new("/app/src")]);
    }

    #[test]
    fn an_install_from_the_folder_that_is_built_needs_no_replacement() {
        assert!(replacements("a.pth", "/app/inner/src", &["/app"], "/app/inner").is_empty());
    }

    #[test]
    fn an_install_is_found_where_this_system_keeps_packages() {
        let folder = tempfile::tempdir().unwrap();
        let map = PathMap::new(&folder.path().join("app"), &folder.path().join("build"));
        let environment = folder.path().join("environment");
        let library = if cfg!(windows) {
            "Lib"
        } else {
            "lib/python3.12"
        };
        let packages = environment.join(library).join(SITE_PACKAGES);
        fs::create_dir_all(&packages).unwrap();
        assert!(!installs_from(&environment, &map));

        fs::write(packages.join("a.pth"), map.disk.to_str().unwrap()).unwrap();

        assert!(installs_from(&environment, &map));
    }

    #[test]
    fn pointer_files_are_known_by_name() {
        for name in ["a.pth", "a.egg-link", "__editable___a_finder.py"] {
            assert!(is_pointer_file(name), "{name}");
        }
        assert!(!is_pointer_file("six.py"));
    }
}
