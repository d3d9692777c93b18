//! This module works out where the steward binary is, and whether it will stay there.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use super::markers;
use crate::fs::path::{absolute_search_path, parent_folder};
use crate::fs::plan::{EXECUTABLE_MODE, FileState, OWNER_EXECUTE, Plan, mode_of};
use crate::git::Repo;
use crate::text::quote_path;

const NODE_PACKAGES: &str = "node_modules";
/// Hooks and entries look for a project's own copy in these folders at its top.
const PROJECT_FOLDERS: [&str; 3] = [NODE_PACKAGES, ".venv", "venv"];
/// Npx, pnpm, Yarn and Bun keep a package that is run once in a folder whose name starts with one of
/// these.
const NODE_RUNNER_FOLDERS: [&str; 3] = ["_npx", "dlx", "bunx-"];

/// Returns whether `file` is a file that its owner may run.
pub fn is_executable(file: &Path) -> bool {
    fs::metadata(file)
        .is_ok_and(|metadata| metadata.is_file() && mode_of(&metadata) & OWNER_EXECUTE != 0)
}

/// Returns the `steward` that a shell would find, leaving out the folders that depend on where it is.
pub fn on_path() -> Option<PathBuf> {
    all_on_path().next()
}

/// Returns whether a new terminal would find `steward` on PATH too.
///
/// `npm run`, `uv run`, `uvx` and husky put a folder on PATH for one command only.
pub fn is_on_usual_path(root: Option<&Path>) -> bool {
    all_on_path().any(|file| {
        let is_projects = root.is_some_and(|root| is_in_project(root, &file));
        !is_projects && !is_in_cache(&file)
    })
}

/// Returns the binary that hooks and entries run in this clone in preference to the one on PATH.
///
/// A project's copy counts only if it is the one that is running. Any other may have come with the
/// clone.
pub fn of_clone(repo: &Repo) -> Option<PathBuf> {
    let recorded = markers::installed_binary(repo);
    if is_executable(&recorded) {
        return Some(recorded);
    }
    running().ok().filter(|_| is_projects_own(repo))
}

/// Returns whether the running binary is the one that the project in `repo` depends on.
pub fn is_projects_own(repo: &Repo) -> bool {
    let Ok(running) = running() else {
        return false;
    };

    // A linked worktree shares the hooks of the main one, and so its binary.
    let main_root = parent_folder(repo.common_dir());
    let mut roots = repo.root().into_iter().chain([main_root]);
    roots.any(|root| is_in_project(root, &running))
}

/// Returns whether the running binary came from npm's registry, whose `steward` command starts Node.
pub fn is_node_package() -> bool {
    running().is_ok_and(|file| file.iter().any(|name| name == NODE_PACKAGES))
}

/// Returns a sentence that says how to run steward in `dir`, if its plain name would not do.
pub fn advice_on_running(dir: &Path, root: Option<&Path>) -> Option<String> {
    if is_on_usual_path(root) {
        return None;
    }

    let command = if is_node_package() {
        // The name `steward` could make npx fetch someone else's package.
        format!("npx {}", env!("CARGO_PKG_NAME"))
    } else {
        let running = running().ok()?;
        match running.strip_prefix(dir) {
            Ok(relative) => quote_path(&Path::new(".").join(relative)),
            Err(_) => quote_path(&running),
        }
    };
    Some(format!(
        "`steward` is not on PATH here, so run it as `{command}`"
    ))
}

/// Returns the path by which this clone's hooks are to run steward.
///
/// A binary in a cache can vanish at any time, so this plans a copy of it in git's folder.
pub fn settle(repo: &Repo, plan: &mut Plan) -> Result<PathBuf> {
    let running = running()?;
    let copy = clones_copy(repo);

    if is_in_cache(&running) {
        let bytes = fs::read(&running).context("cannot read the steward binary")?;
        plan.set(&copy, FileState::file(bytes, EXECUTABLE_MODE))?;
        return Ok(copy);
    }
    remove_copy(repo, plan)?;

    // A package manager's link outlives an upgrade.
    let mut links = all_on_path();
    let link = links.find(|file| dunce::canonicalize(file).is_ok_and(|real| real == running));
    Ok(link.unwrap_or(running))
}

/// Plans to remove the copy that [`settle`] made, unless it is what is running.
pub fn remove_copy(repo: &Repo, plan: &mut Plan) -> Result<()> {
    let copy = clones_copy(repo);
    if dunce::canonicalize(&copy).ok() != running().ok() {
        plan.set(&copy, FileState::Absent)?;
        plan.prune(parent_folder(&copy).to_owned());
    }
    Ok(())
}

/// Returns where [`settle`] keeps its copy.
pub fn clones_copy(repo: &Repo) -> PathBuf {
    repo.state_dir().join("bin").join(file_name())
}

/// Returns the real path of the running binary.
pub fn running() -> Result<PathBuf> {
    env::current_exe()
        .and_then(dunce::canonicalize)
        .context("cannot tell where the steward binary is")
}

fn file_name() -> String {
    format!("steward{}", env::consts::EXE_SUFFIX)
}

fn all_on_path() -> impl Iterator<Item = PathBuf> {
    let folders = absolute_search_path().into_iter();
    let files = folders.map(|folder| folder.join(file_name()));
    files.filter(|file| is_executable(file))
}

fn is_in_project(root: &Path, file: &Path) -> bool {
    let mut folders = PROJECT_FOLDERS.iter().map(|name| root.join(name));
    folders.any(|folder| {
        file.starts_with(&folder)
            || dunce::canonicalize(&folder).is_ok_and(|real| file.starts_with(real))
    })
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
    let environment = parent_folder(parent_folder(file));

    // Uv marks each environment itself as a cache, so only a mark further up counts.
    let mut above = environment.ancestors().skip(1);
    environment.join("pyvenv.cfg").is_file()
        && above.any(|folder| folder.join("CACHEDIR.TAG").is_file())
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
