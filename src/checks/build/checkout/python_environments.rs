//! This module finds the project's virtual environments that are outside the working tree.
//!
//! Poetry and Pipenv key an environment by the project's path, so they would not find it from the
//! checkout. Each such environment is mirrored like one inside the project, so a build can neither
//! import the files on disk through it nor install into it.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;

use super::path_map::PathMap;
use super::python;
use crate::checks::build::ignored::PYVENV_FILE;
use crate::config::Build;
use crate::fs::path::RepoPath;
use crate::git::{self, Change};
use crate::process::{self, Termination};

/// Both managers use the environment that this variable names, in place of their own.
const ACTIVE_VARIABLE: &str = "VIRTUAL_ENV";

/// Uv installs the project into the environment that this variable names, whatever is in it.
const UV_VARIABLE: &str = "UV_PROJECT_ENVIRONMENT";

const QUERY_TIMEOUT: Duration = Duration::from_secs(30);

/// A `Manager` is a tool that keeps each project's environment in a folder of its own.
struct Manager {
    program: &'static str,
    /// A project that uses the tool has this file.
    marker: &'static str,
    /// A project may use the tool if it has this file.
    manifest: &'static str,
    /// This command prints the path of the project's environment.
    query: &'static str,
}

const MANAGERS: [Manager; 2] = [
    Manager {
        program: "poetry",
        marker: "poetry.lock",
        manifest: "pyproject.toml",
        query: "poetry env info --path",
    },
    Manager {
        program: "pipenv",
        marker: "Pipfile",
        manifest: "Pipfile",
        query: "pipenv --venv",
    },
];

/// `PythonEnvironments` are the environments outside the working tree that some builds use.
#[derive(Debug, Default)]
pub struct PythonEnvironments {
    pub folders: Vec<PathBuf>,
    /// This holds the environment that a manager keeps for each build, by its folder and command.
    managed: BTreeMap<[String; 2], PathBuf>,
}

impl PythonEnvironments {
    /// Finds the environments of `builds`. The tree that is built has `files`.
    pub fn find(path_map: &PathMap, files: &[Change], builds: &[&Build]) -> Self {
        let mut found = Self::default();

        // A build may install the project into these, which must not leave the user's pointing at it.
        if files
            .iter()
            .any(|file| python::PROJECT_FILES.contains(&&*file.path.name()))
        {
            let active = [ACTIVE_VARIABLE, UV_VARIABLE]
                .into_iter()
                .filter_map(env::var_os);
            found.folders.extend(active.map(PathBuf::from));
        }

        let mut answers = BTreeMap::new();
        for build in builds {
            for folder in python::find_environments(&build.run) {
                if is_virtual(&folder) && python::installs_from(&folder, path_map) {
                    found.folders.push(folder);
                }
            }

            let managed = MANAGERS.iter().find_map(|manager| {
                let project = manager.project_of(build, files)?;
                let folder = path_map.disk.join(project.as_path());
                let answer = answers.entry((manager.program, project));
                answer.or_insert_with(|| manager.ask_in(&folder)).clone()
            });
            if let Some(folder) = managed.filter(|folder| !path_map.covers(folder)) {
                found.folders.push(folder.clone());
                found.managed.insert(key_of(build), folder);
            }
        }

        found
            .folders
            .retain(|folder| is_virtual(folder) && !path_map.covers(folder));
        found.folders.sort();
        found.folders.dedup();
        found
    }

    /// Returns the variable that leads the manager of `build` to the mirror of its environment.
    pub fn variable_for(&self, build: &Build, path_map: &PathMap) -> Option<(OsString, OsString)> {
        let folder = self.managed.get(&key_of(build))?;
        Some((ACTIVE_VARIABLE.into(), path_map.map_path(folder).into()))
    }
}

impl Manager {
    /// Returns the folder of the project that `build` may run this tool for.
    fn project_of(&self, build: &Build, files: &[Change]) -> Option<RepoPath> {
        // A command may also reach the tool through a script or a Makefile.
        let name = if build.names(self.program) {
            self.manifest
        } else {
            self.marker
        };
        let manifests = files.iter().filter(|file| file.path.name() == name);
        let projects: Vec<RepoPath> = manifests.map(|file| file.path.parent()).collect();

        let folder = build.folder();
        let around = projects
            .iter()
            .filter(|project| folder == **project || folder.is_below(project));
        if let Some(nearest) = around.max_by_key(|project| project.bytes().len()) {
            return Some(nearest.clone());
        }

        // The command changes to the project's folder itself.
        let mut projects = projects.into_iter();
        projects.find(|project| build.names(&project.relative_to(&folder)))
    }

    /// Asks the tool for the environment of the project in `folder`.
    fn ask_in(&self, folder: &Path) -> Option<PathBuf> {
        let mut command = process::shell(self.query);
        git::clear_repository_variables(&mut command).current_dir(folder);

        let finished = process::supervise_with_input(command, &[], QUERY_TIMEOUT).ok()?;
        if !matches!(finished.termination, Termination::Exited(status) if status.success()) {
            return None;
        }
        let path = finished.output.lines().next_back()?.to_path().ok()?;
        is_virtual(path).then(|| path.to_owned())
    }
}

fn is_virtual(folder: &Path) -> bool {
    folder.is_absolute() && folder.join(PYVENV_FILE).is_file()
}

fn key_of(build: &Build) -> [String; 2] {
    [build.dir.clone(), build.run.clone()]
}
