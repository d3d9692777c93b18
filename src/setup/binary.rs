//! This module works out where the steward binary is, and whether it will stay there.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use super::markers;
use crate::fs::path::{absolute_search_path, candidates_on_path, parent_folder, program_file};
use crate::fs::plan::{EXECUTABLE_MODE, FileState, OWNER_EXECUTE, Plan, mode_of};
use crate::fs::platform::canonicalize;
use crate::git::Repo;
use crate::text::quote_path;

const PROGRAM: &str = "steward";
const NODE_PACKAGES: &str = "node_modules";
const USUAL_ENVIRONMENT: &str = ".venv";
/// Hooks and entries look for a project's own copy in these folders at its top.
const PROJECT_FOLDERS: [&str; 3] = [NODE_PACKAGES, USUAL_ENVIRONMENT, "venv"];
/// Npx, pnpm, Yarn and Bun keep a package that is run once in a folder whose name starts with one of
/// these.
const NODE_RUNNER_FOLDERS: [&str; 4] = ["_npx", "dlx", "bunx-", ".bunx-"];

/// Returns whether `file` is a file that its owner may run.
pub fn is_executable(file: &Path) -> bool {
    fs::metadata(file)
        .is_ok_and(|metadata| metadata.is_file() && mode_of(&metadata) & OWNER_EXECUTE != 0)
}

/// Returns the `steward` that a shell would find, leaving out the folders that depend on where it is.
pub fn on_path() -> Option<PathBuf> {
    all_on_path().next()
}

/// Returns the folders of `PATH` that a new terminal would have too.
///
/// `npm run`, `uv run`, `uvx` and husky put a folder on `PATH` for one command only.
pub fn usual_search_path(root: Option<&Path>) -> Vec<PathBuf> {
    let mut folders = absolute_search_path();
    folders.retain(|folder| {
        let file = folder.join(program_file(PROGRAM));
        !is_in_cache(&file) && !root.is_some_and(|root| is_package_of(root, &file))
    });
    folders
}

/// Returns whether a new terminal would find `steward` on `PATH`.
pub fn is_on_usual_path(root: Option<&Path>) -> bool {
    let mut folders = usual_search_path(root).into_iter();
    folders.any(|folder| is_executable(&folder.join(program_file(PROGRAM))))
}

/// Returns the binary that hooks and entries run in this clone in preference to the one on `PATH`.
pub fn of_clone(repo: &Repo) -> Option<PathBuf> {
    let recorded = markers::installed_binary(repo);
    if is_executable(&recorded) {
        return Some(recorded);
    }

    let mut copies = projects_copy(repo).into_iter().chain([spare_path(repo)]);
    copies.find(|file| is_executable(file))
}

/// Returns the running binary, if it is where hooks and entries look for the project's own copy.
///
/// Steward does not look for another copy, which may have come with the clone.
pub fn projects_copy(repo: &Repo) -> Option<PathBuf> {
    let running = running().ok()?;
    is_in_project_folder(repo.root()?, &running).then_some(running)
}

/// Returns where the wheel puts the binary, in the usual environment of the project at `root`.
pub fn path_in_environment(root: &Path) -> PathBuf {
    let scripts = if cfg!(windows) { "Scripts" } else { "bin" };
    root.join(USUAL_ENVIRONMENT)
        .join(scripts)
        .join(program_file(PROGRAM))
}

/// Returns whether the running binary is one of the packages of the project in `repo`.
pub fn is_projects_own(repo: &Repo) -> bool {
    let Ok(running) = running() else {
        return false;
    };

    // A linked worktree shares the hooks of the main one, and so its binary.
    let main_root = parent_folder(repo.common_dir());
    let mut roots = repo.root().into_iter().chain([main_root]);
    roots.any(|root| is_package_of(root, &running))
}

/// Returns whether the running binary came from npm's registry, whose `steward` command starts Node.
pub fn is_node_package() -> bool {
    running().is_ok_and(|file| is_in_node_package(&file))
}

/// Returns a sentence that says how to run steward in the project at `root`, if its name would not do.
pub fn advice_on_running(root: Option<&Path>) -> Option<String> {
    if is_on_usual_path(root) {
        return None;
    }

    // Npx would fetch a command that the project does not have.
    let name = env!("CARGO_PKG_NAME");
    let has_launcher = |root: &Path| root.join(NODE_PACKAGES).join(".bin").join(name).exists();
    let command = if root.is_some_and(has_launcher) {
        format!("npx {name}")
    } else {
        quote_path(&running().ok()?)
    };
    Some(format!(
        "`steward` is not on PATH here, so run it as `{command}`"
    ))
}

/// Returns the path by which this clone's hooks are to run steward.
///
/// A cache can be cleared and a project's packages deleted at any time. For a binary that is in
/// either, this plans a spare copy in git's folder.
pub fn settle(repo: &Repo, plan: &mut Plan) -> Result<PathBuf> {
    let running = running()?;
    let spare = spare_path(repo);
    let is_cached = is_in_cache(&running);
    let is_own = is_projects_own(repo);

    if is_cached || is_own {
        let bytes = fs::read(&running).context("cannot read the steward binary")?;
        plan.set(&spare, FileState::file(bytes, EXECUTABLE_MODE))?;
    } else if !is_spare_running(repo) {
        remove_spare(repo, plan)?;
    }

    // The project's own copy is recorded, so that a new version takes effect at once.
    if is_cached && !is_own {
        return Ok(spare);
    }

    // A package manager's link outlives an upgrade.
    let mut links = all_on_path();
    let link = links.find(|file| canonicalize(file).is_ok_and(|real| real == running));
    Ok(link.unwrap_or(running))
}

/// Plans to remove the spare copy.
pub fn remove_spare(repo: &Repo, plan: &mut Plan) -> Result<()> {
    let spare = spare_path(repo);
    plan.set(&spare, FileState::Absent)?;
    plan.prune(parent_folder(&spare).to_owned());
    Ok(())
}

/// Returns where [`settle`] keeps the spare copy.
pub fn spare_path(repo: &Repo) -> PathBuf {
    repo.state_dir().join("bin").join(program_file(PROGRAM))
}

/// Returns whether the running binary is the spare copy.
pub fn is_spare_running(repo: &Repo) -> bool {
    canonicalize(spare_path(repo)).is_ok_and(|spare| running().is_ok_and(|it| it == spare))
}

/// Returns the real path of the running binary.
pub fn running() -> Result<PathBuf> {
    env::current_exe()
        .and_then(canonicalize)
        .context("cannot tell where the steward binary is")
}

fn all_on_path() -> impl Iterator<Item = PathBuf> {
    candidates_on_path(PROGRAM).filter(|file| is_executable(file))
}

fn is_in_project_folder(root: &Path, file: &Path) -> bool {
    let mut folders = PROJECT_FOLDERS.iter().map(|name| root.join(name));
    folders.any(|folder| {
        file.starts_with(&folder) || canonicalize(&folder).is_ok_and(|real| file.starts_with(real))
    })
}

/// Returns whether a package manager has put `file` anywhere in the project at `root`.
fn is_package_of(root: &Path, file: &Path) -> bool {
    let is_package_inside = file
        .strip_prefix(root)
        .is_ok_and(|rest| is_in_node_package(rest) || python_environment_of(file).is_some());
    is_package_inside || is_in_project_folder(root, file)
}

fn is_in_node_package(file: &Path) -> bool {
    file.iter().any(|name| name == NODE_PACKAGES)
}

fn python_environment_of(file: &Path) -> Option<&Path> {
    let environment = parent_folder(parent_folder(file));
    environment
        .join("pyvenv.cfg")
        .is_file()
        .then_some(environment)
}

/// Returns whether `file` was installed to be run once, as by `uvx`, `pipx run` or `npx`.
fn is_in_cache(file: &Path) -> bool {
    is_in_cached_node_package(file) || is_in_cached_python_environment(file)
}

fn is_in_cached_node_package(file: &Path) -> bool {
    let names: Vec<_> = file.iter().map(|name| name.to_string_lossy()).collect();
    let Some(packages) = names.iter().position(|name| name == NODE_PACKAGES) else {
        return false;
    };

    let is_runners = |name: &str| NODE_RUNNER_FOLDERS.iter().any(|it| name.starts_with(it));
    names[..packages].iter().any(|name| is_runners(name))
}

fn is_in_cached_python_environment(file: &Path) -> bool {
    let Some(environment) = python_environment_of(file) else {
        return false;
    };

    // Uv marks each environment itself as a cache, so only a mark further up counts.
    let mut above = environment.ancestors().skip(1);
    above.any(|folder| folder.join("CACHEDIR.TAG").is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_that_a_runner_fetched_is_in_a_cache() {
        for (folder, is_cached) in [
            ("/home/u/.npm/_npx/0f3a", true),
            ("/home/u/.cache/pnpm/dlx/5e1c/1960", true),
            ("/tmp/xfs-1c/dlx-77/.yarn/unplugged/p", true),
            ("/tmp/bunx-1000-git-steward@latest", true),
            ("/home/u/.bun/install/cache/.bunx-git-steward", true),
            ("/home/u/shop", false),
            ("/usr/lib", false),
        ] {
            let file = Path::new(folder).join("node_modules/git-steward-linux-x64/bin/steward");
            assert_eq!(is_in_cache(&file), is_cached, "{folder}");
        }
        assert!(!is_in_cache(Path::new("/opt/dlx/bin/steward")));
    }

    #[test]
    fn an_environment_is_in_a_cache_only_below_a_mark() {
        let top = tempfile::tempdir().unwrap();
        let environment = top.path().join("archive/5e1c");
        let file = environment.join("bin/steward");
        fs::create_dir_all(&environment).unwrap();

        for name in ["pyvenv.cfg", "CACHEDIR.TAG"] {
            fs::write(environment.join(name), "").unwrap();
        }
        assert!(!is_in_cache(&file));

        fs::write(top.path().join("CACHEDIR.TAG"), "").unwrap();
        assert!(is_in_cache(&file));
        assert!(!is_in_cache(&top.path().join("debug/steward")));
    }
}
