//! This module keeps the checkout warm, without letting an old output stand in for a missing one.
//!
//! A cache that its tool checks is shared by all branches. Any other output belongs to the branch
//! that made it: it waits on a shelf while another branch is built, and is thrown away when that
//! branch changes in a way that may leave it behind.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tracing::info;

use super::store::CheckoutHome;
use crate::checks::build::ignored::{self, PYCACHE};
use crate::checks::build::target::Target;
use crate::config::Build;
use crate::fs::path::{RepoPath, list_folder};
use crate::git::{BuildTree, Repo, parse_id};
use crate::process::remove_all;
use crate::text;

/// The outputs of this many branches wait on shelves.
const MAX_SHELVES: usize = 3;

/// One of these stands before the path of a script that a command runs.
const LAUNCHERS: [&str; 6] = ["./", "sh ", "bash ", "node ", "python ", "python3 "];

/// The home and each shelf have a file of this name, which holds a [`Provenance`].
const PROVENANCE_FILE: &str = "outputs.json";

/// A `Provenance` says what a set of outputs was last built from.
#[derive(Debug, Serialize, Deserialize)]
struct Provenance {
    /// This is a digest of the branch's name.
    branch: String,
    tree: String,
    /// This is a digest of the commands in the policy.
    commands: String,
    /// On a shelf, these are the paths in the home from which its numbered entries came.
    paths: Vec<PathBuf>,
}

impl Provenance {
    /// Reads the file in `folder`. One that is damaged counts as absent, so the outputs start afresh.
    fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(PROVENANCE_FILE)).ok()?).ok()
    }

    fn write(&self, folder: &Path) -> Result<()> {
        Ok(fs::write(
            folder.join(PROVENANCE_FILE),
            serde_json::to_vec(self)?,
        )?)
    }
}

/// Leaves only those outputs in the checkout that are safe for `builds` of `target` to find.
///
/// The checkout must still hold the last tree. The folders of `packages` are not outputs.
pub fn switch_to(
    repo: &Repo,
    home: &CheckoutHome,
    target: &Target,
    builds: &[&Build],
    packages: &[PathBuf],
) -> Result<()> {
    let wanted = Provenance {
        branch: text::digest([&target.branch]),
        tree: target.tree.to_string(),
        commands: target.commands.clone(),
        paths: Vec::new(),
    };
    let still_fits = |made: &Provenance| {
        made.commands == wanted.commands && !may_leave_outputs_behind(repo, made, target, builds)
    };

    let Outputs { own, caches } = Outputs::find(home, packages)?;
    let last = Provenance::read(&home.path);
    if let Some(last) = &last
        && last.branch == wanted.branch
        && still_fits(last)
    {
        return wanted.write(&home.path);
    }

    // If this run is killed from here on, the next finds outputs of no known origin, and drops them.
    remove_all(&home.path.join(PROVENANCE_FILE))?;
    caches
        .iter()
        .try_for_each(|cache| remove_cargo_products(cache))?;
    match last {
        Some(last) if last.branch != wanted.branch => shelve(home, last, own)?,
        _ => own.iter().try_for_each(|output| remove_all(output))?,
    }

    let shelf = shelves_of(home).join(&wanted.branch);
    match Provenance::read(&shelf) {
        Some(made) if still_fits(&made) => unshelve(&shelf, &made.paths)?,
        _ => info!("the checkout has no outputs that fit this tree, apart from its caches"),
    }
    remove_all(&shelf)?;
    remove_oldest_shelves(home)?;
    wanted.write(&home.path)
}

/// `Outputs` are what the earlier builds left in a checkout.
#[derive(Debug, Default)]
struct Outputs {
    /// These belong to one branch.
    own: Vec<PathBuf>,
    caches: Vec<PathBuf>,
}

impl Outputs {
    fn find(home: &CheckoutHome, packages: &[PathBuf]) -> Result<Self> {
        let ignored = BuildTree(&home.root).ignored()?;
        let is_among_packages = |path: &PathBuf| {
            packages
                .iter()
                .any(|folder| folder.starts_with(path) || path.starts_with(folder))
        };

        let mut paths: Vec<PathBuf> = ignored
            .iter()
            .map(|path| home.root.join(path.as_path()))
            .collect();
        paths.extend(list_folder(&home.variable_outputs()));
        // A build may write beside the tree, as to `../out`.
        paths.extend(home.root.parent().into_iter().flat_map(list_folder));
        paths.retain(|path| *path != home.root && !is_among_packages(path));

        let mut outputs = Self::default();
        for path in paths {
            if path.ends_with(PYCACHE) {
                // Python takes a source of the same size that is written in the same second for the same.
                remove_all(&path)?;
            } else if ignored::is_cache(&path) && !path.is_symlink() {
                outputs.caches.push(path);
            } else {
                outputs.own.push(path);
            }
        }
        Ok(outputs)
    }
}

/// Returns whether `target` lacks a file that the outputs were `made` from, or is built differently.
fn may_leave_outputs_behind(
    repo: &Repo,
    made: &Provenance,
    target: &Target,
    builds: &[&Build],
) -> bool {
    let is_recipe = |path: &RepoPath| {
        ignored::is_recipe(&path.name()) || builds.iter().any(|build| is_script_of(build, path))
    };

    // The tree of a snapshot is gone, unless it has been committed since.
    let old_versions = parse_id(&made.tree).and_then(|old| repo.changes(old, &[target.tree]).ok());
    old_versions.is_none_or(|files| {
        files
            .iter()
            .any(|file| file.before.is_empty() || is_recipe(&file.path))
    })
}

/// Returns whether the command of `build` runs the file at `path`, and does not merely read it.
fn is_script_of(build: &Build, path: &RepoPath) -> bool {
    let relative = path.relative_to(&build.folder());
    let mut launchers = LAUNCHERS.iter();

    (relative.contains('/') && build.run.trim_start().starts_with(&relative))
        || launchers.any(|launcher| build.names(&format!("{launcher}{relative}")))
}

/// Removes the programs and libraries at the top of each profile in one of Cargo's folders.
///
/// Cargo links them again from its cache, but never removes one that the project no longer makes.
fn remove_cargo_products(cache: &Path) -> Result<()> {
    if !cache.join(".rustc_info.json").exists() {
        return Ok(());
    }

    for profile in list_folder(cache).iter().filter(|path| !path.is_symlink()) {
        for product in list_folder(profile).iter().filter(|path| path.is_file()) {
            remove_all(product)?;
        }
    }
    Ok(())
}

fn shelves_of(home: &CheckoutHome) -> PathBuf {
    home.path.join("shelves")
}

fn shelve(home: &CheckoutHome, mut made: Provenance, outputs: Vec<PathBuf>) -> Result<()> {
    if outputs.is_empty() {
        return Ok(());
    }
    let shelf = shelves_of(home).join(&made.branch);
    remove_all(&shelf)?;
    fs::create_dir_all(&shelf)?;

    for output in outputs {
        // JSON has no way to write any other path.
        if output.to_str().is_some() {
            fs::rename(&output, shelf.join(made.paths.len().to_string()))?;
            made.paths.push(output);
        } else {
            remove_all(&output)?;
        }
    }
    made.write(&shelf)
}

/// Puts the outputs on `shelf` back. Git dates each file that has changed since, so they look stale.
fn unshelve(shelf: &Path, paths: &[PathBuf]) -> Result<()> {
    for (number, path) in paths.iter().enumerate() {
        // The branch that is still checked out may have a file or a link in the way.
        let is_free = path.symlink_metadata().is_err();
        if is_free && super::copy::make_folder_for(path).is_ok() {
            fs::rename(shelf.join(number.to_string()), path)?;
        }
    }
    Ok(())
}

fn remove_oldest_shelves(home: &CheckoutHome) -> Result<()> {
    let mut shelves = list_folder(&shelves_of(home));
    shelves.sort_by_cached_key(|shelf| {
        Reverse(fs::metadata(shelf).and_then(|found| found.modified()).ok())
    });

    for shelf in shelves.iter().skip(MAX_SHELVES) {
        remove_all(shelf)?;
    }
    Ok(())
}
