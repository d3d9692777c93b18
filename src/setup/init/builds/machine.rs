//! This module says what this machine lacks to run a command.

use std::cell::OnceCell;
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::candidate::{Candidate, Origin};
use super::effects::Program;
use super::files::resolve;
use super::recipes::RECIPES;
use super::sources::Sources;
use super::tasks::Provider;
use crate::fs::path::{RepoPath, absolute_search_path};

/// Yarn's Plug'n'Play writes this file in place of `node_modules`.
const PNP: &str = ".pnp.cjs";

/// A `Machine` is the one on which `init` runs.
#[derive(Debug)]
pub struct Machine {
    search_path: Vec<PathBuf>,
    /// This is the minor version of `python3`, once it has been asked.
    python: OnceCell<Option<u32>>,
}

impl Machine {
    /// Describes the machine by its `PATH`.
    pub fn current() -> Self {
        Self {
            search_path: absolute_search_path(),
            python: OnceCell::new(),
        }
    }

    /// Returns what would have to be installed before `candidate` could pass.
    pub fn lacks(&self, sources: &Sources, candidate: &Candidate) -> Option<String> {
        if candidate.origin == Origin::Syntax {
            return self.lacks_python(sources, &candidate.dir);
        }

        let mut programs = Vec::from_iter(&candidate.effects.programs);
        programs.sort_by_key(|program| program.provider);
        for program in programs {
            if program.provider == Provider::NodeModules && lacks_packages(sources, &program.dir) {
                return Some("the project's packages".to_owned());
            }
            if !self.has(sources, program) {
                return Some(format!("`{}`", program.name));
            }
        }
        None
    }

    fn has(&self, sources: &Sources, program: &Program) -> bool {
        let Program { name, dir, .. } = program;
        let files = &sources.files;
        if name.contains('/') {
            let path = resolve(dir, name).map_or_else(|| name.into(), |it| files.on_disk(&it));
            let needs_java = name.ends_with("gradlew") || name.ends_with("mvnw");
            return path.exists() && (!needs_java || self.find("java").is_some());
        }

        let is_in = |folder: &str| {
            let mut folders = dir.ancestors().map(|it| files.on_disk(&it).join(folder));
            folders.any(|folder| find_in(&folder, name).is_some())
        };
        let is_provided = match program.provider {
            Provider::System => false,
            Provider::NodeModules => is_in("node_modules/.bin") || has_above(sources, dir, PNP),
            Provider::VirtualEnvironment => is_in(".venv/bin") || is_in(".venv/Scripts"),
            Provider::Wrapper => true,
        };
        // Every machine has a Python, which shows nothing of the project's environment.
        if program.provider == Provider::VirtualEnvironment && name.starts_with("python") {
            return is_provided || env::var_os("VIRTUAL_ENV").is_some();
        }
        is_provided || self.find(name).is_some()
    }

    /// An older Python takes newer syntax for an error, so it must be one that the project supports.
    fn lacks_python(&self, sources: &Sources, dir: &RepoPath) -> Option<String> {
        let Some(python) = self.find("python3") else {
            return Some("`python3`".to_owned());
        };

        // Without Python, Windows has a `python3` that only offers to install it.
        let may_be_stub = python
            .parent()
            .is_some_and(|it| it.ends_with("WindowsApps"));
        if may_be_stub
            && self
                .python
                .get_or_init(|| minor_version_of(&python))
                .is_none()
        {
            return Some("`python3`".to_owned());
        }

        // The check covers the projects below `dir` too.
        let manifests = sources.files.below(dir).iter().filter(|file| {
            matches!(&*file.name(), "pyproject.toml" | "setup.py") && !RECIPES.is_aside(file)
        });
        let texts = manifests.filter_map(|file| sources.files.text(file));
        let required = texts.filter_map(|text| required_python(&text)).max()?;

        // One that is in the repository is the project's own, and `init` runs nothing from there.
        if python.starts_with(sources.files.on_disk(&RepoPath::default())) {
            return None;
        }
        let installed = (*self.python.get_or_init(|| minor_version_of(&python)))?;
        (installed < required).then(|| format!("a `python3` of 3.{required} or later"))
    }

    fn find(&self, name: &str) -> Option<PathBuf> {
        let mut folders = self.search_path.iter();
        folders.find_map(|folder| find_in(folder, name))
    }
}

/// Returns the file in `folder` that the shell runs for `name`. It does not try `.cmd` or `.bat`.
fn find_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let program = folder.join(format!("{name}{}", env::consts::EXE_SUFFIX));
    [program, folder.join(name)]
        .into_iter()
        .find(|path| path.is_file())
}

fn has_above(sources: &Sources, dir: &RepoPath, name: &str) -> bool {
    dir.ancestors()
        .any(|folder| sources.files.on_disk(&folder).join(name).exists())
}

/// Returns whether the package around `dir` needs others, and nothing is installed for it.
fn lacks_packages(sources: &Sources, dir: &RepoPath) -> bool {
    let Some(package) = sources.packages.around(dir) else {
        return false;
    };

    // What is installed for a package further up counts only within a workspace.
    let homes = [Some(&package.dir), package.workspace.as_ref()];
    let is_installed = homes.into_iter().flatten().any(|home| {
        let home = sources.files.on_disk(home);
        home.join("node_modules").exists() || home.join(PNP).exists()
    });
    !is_installed && package.dependencies().next().is_some()
}

/// Returns the lowest minor version of Python 3 that a manifest supports.
fn required_python(manifest: &str) -> Option<u32> {
    let keys = ["requires-python", "python_requires", "python "];
    let mut lines = manifest.lines().map(str::trim);
    let line = lines.find(|line| keys.iter().any(|key| line.starts_with(key)))?;
    let mut bounds = line.split(',').filter(|bound| !bound.contains(['<', '!']));
    bounds.find_map(minor_version_in)
}

fn minor_version_of(python: &Path) -> Option<u32> {
    let mut command = Command::new(python);
    let output = command.arg("-V").stdin(Stdio::null()).output().ok()?;
    minor_version_in(&String::from_utf8_lossy(&output.stdout))
}

fn minor_version_in(text: &str) -> Option<u32> {
    let (_, rest) = text.split_once("3.")?;
    rest.split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_supported_python_is_read_from_any_manifest() {
        for manifest in [
            "requires-python = \">=3.12,<4\"",
            "requires-python = \"<3.15, >=3.12.1\"",
            "[tool.poetry.dependencies]\npython = \"^3.12\"",
        ] {
            assert_eq!(required_python(manifest), Some(12), "{manifest}");
        }
        assert_eq!(required_python("python-dateutil = \"3.1\""), None);
    }
}
