//! This module says where the checkouts are, locks them, and removes those that nobody needs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result, anyhow, ensure};
use bstr::ByteSlice;
use etcetera::BaseStrategy;

use crate::checks::build::recursion::repository_id;
use crate::fs::path::list_folder;
use crate::fs::platform::{canonicalize, make_private};
use crate::git::Repo;
use crate::process::remove_all;
use crate::text;

/// The checkouts are in this folder of the user's cache folder.
const IN_CACHE: &str = "steward/checkouts";

/// If the cache folder is a dot folder, the checkouts are in this folder of the user's home.
///
/// A shared folder such as `/var/tmp` will not do. Tools read settings from every folder above the
/// one that they run in, and any user could put some there.
const IN_HOME: &str = if cfg!(target_os = "macos") {
    "Library/Caches/steward/checkouts"
} else {
    "steward-checkouts"
};

/// Backup programs skip a folder that has this file, and git skips one that has the second.
const MARKERS: [(&str, &str); 2] = [
    (
        "CACHEDIR.TAG",
        "Signature: 8a477f597d28d172789f06886806bc55\n# Steward builds here. This folder is safe to delete.\n",
    ),
    (".gitignore", "*\n"),
];

const LOCK_FILE: &str = "lock";

/// This file holds the repository's git folder and the worktree's `.git`, with a NUL between them.
const OWNER_FILE: &str = "owner";

/// A `CheckoutHome` is the folder that holds everything of one worktree's checkout, and its lock.
#[derive(Debug)]
pub struct CheckoutHome {
    pub path: PathBuf,
    /// The tree is checked out in this folder.
    pub root: PathBuf,
    pub lock: File,
}

impl CheckoutHome {
    /// Makes the home of this worktree's checkout if need be, and waits for its lock.
    pub fn lock(repo: &Repo) -> Result<Self> {
        let mut result = Err(anyhow!("there is no home folder"));
        for store in preferred_stores() {
            result = Self::lock_in(&store, repo).with_context(|| store.display().to_string());
            if result.is_ok() {
                break;
            }
        }
        result
            .context("cannot make a private checkout; set XDG_CACHE_HOME to a folder you can write")
    }

    fn lock_in(store: &Path, repo: &Repo) -> io::Result<Self> {
        let anchor = match repo.root() {
            Some(root) => root.join(".git"),
            None => repo.common_dir().to_owned(),
        };
        let owner = [repo.common_dir(), &anchor].map(|path| path.as_os_str().as_encoded_bytes());

        let path = store.join(text::digest(owner));
        fs::create_dir_all(&path)?;
        make_private(&path)?;
        let lock = open_lock_file(&path)?;
        lock.lock()?;

        let path = canonicalize(path)?;
        if !path.join(OWNER_FILE).exists() {
            fs::write(path.join(OWNER_FILE), bstr::join("\0", owner))?;
            for (name, content) in MARKERS {
                fs::write(store.join(name), content)?;
            }
        }

        let root = path.join("trees").join(checkout_name(repo));
        Ok(Self { path, root, lock })
    }

    /// Returns the folder that has a subfolder for each variable that moves a tool's outputs.
    pub fn variable_outputs(&self) -> PathBuf {
        self.path.join("outputs")
    }
}

/// The file is not truncated, which Windows may refuse while another process has it locked.
fn open_lock_file(home: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create(true).truncate(false);
    options.open(home.join(LOCK_FILE))
}

/// Some tools take the project's name from its folder, so the checkout has the same name.
fn checkout_name(repo: &Repo) -> String {
    let name = repo.root().and_then(Path::file_name).unwrap_or_default();
    match name.to_string_lossy().trim_start_matches('.') {
        "" => "checkout".to_owned(),
        name => name.to_owned(),
    }
}

/// Returns whether some folder of `path` has a name that starts with a dot.
pub fn has_dot_folder(path: &Path) -> bool {
    path.iter()
        .any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Returns the folders in which a new checkout may go, the best first.
fn preferred_stores() -> Vec<PathBuf> {
    let Ok(folders) = etcetera::choose_base_strategy() else {
        return Vec::new();
    };
    // On Windows, the strategy does not read this variable.
    if let Some(chosen) = env::var_os("XDG_CACHE_HOME").map(PathBuf::from)
        && chosen.is_absolute()
    {
        return vec![chosen.join(IN_CACHE)];
    }

    let in_cache = folders.cache_dir().join(IN_CACHE);
    let in_home = folders.home_dir().join(IN_HOME);
    if !has_dot_folder(&in_cache) || has_dot_folder(&in_home) {
        return vec![in_cache];
    }
    vec![in_home, in_cache]
}

/// Returns every folder in which a checkout may be, whatever the environment was when it was made.
pub fn known_stores() -> Vec<PathBuf> {
    let mut stores = preferred_stores();
    if let Some(home) = env::home_dir() {
        stores.extend([home.join(IN_HOME), home.join(".cache").join(IN_CACHE)]);
    }
    if let Ok(folders) = etcetera::choose_base_strategy() {
        stores.push(folders.cache_dir().join(IN_CACHE));
    }
    stores.sort();
    stores.dedup();
    stores
}

/// An `Owner` is the worktree that a checkout was made for.
struct Owner {
    common_dir: PathBuf,
    /// This exists for as long as the worktree does.
    anchor: PathBuf,
}

impl Owner {
    fn read(home: &Path) -> Option<Self> {
        let content = fs::read(home.join(OWNER_FILE)).ok()?;
        let (common_dir, anchor) = content.split_once_str("\0")?;
        Some(Self {
            common_dir: common_dir.to_path_lossy().into_owned(),
            anchor: anchor.to_path_lossy().into_owned(),
        })
    }
}

fn all_homes() -> impl Iterator<Item = PathBuf> {
    known_stores()
        .into_iter()
        // Collecting the components gives every separator the system's form.
        .flat_map(|store| list_folder(&store.components().collect::<PathBuf>()))
}

/// In version 0.1, a repository had one home for all its worktrees, which named no owner.
fn is_old_home_of(repo: &Repo, home: &Path) -> bool {
    home.ends_with(repository_id(repo.common_dir()))
}

/// Returns the home of each checkout that was made for a worktree of `repo`.
pub fn checkouts_of(repo: &Repo) -> Vec<PathBuf> {
    let is_own = |home: &PathBuf| match Owner::read(home) {
        Some(owner) => owner.common_dir == repo.common_dir(),
        None => is_old_home_of(repo, home),
    };
    all_homes().filter(is_own).collect()
}

/// Removes the checkouts of the worktrees that are gone, whichever repository they were of.
pub fn prune(repo: &Repo) {
    for home in all_homes() {
        let is_abandoned = match Owner::read(&home) {
            Some(owner) => owner.anchor.try_exists().is_ok_and(|exists| !exists),
            None => is_old_home_of(repo, &home),
        };
        if is_abandoned && let Err(error) = remove_checkout(&home) {
            tracing::info!("the checkout in {} stays: {error:#}", home.display());
        }
    }
}

/// Removes the checkout at `home`, and the folder of all checkouts if it was the last.
pub fn remove_checkout(home: &Path) -> Result<()> {
    let lock = open_lock_file(home)?;
    ensure!(lock.try_lock().is_ok(), "a build is running in it");

    // The owner goes last, so that the next run finishes a removal that is cut short.
    for path in list_folder(home) {
        if !path.ends_with(OWNER_FILE) && !path.ends_with(LOCK_FILE) {
            remove_all(&path)?;
        }
    }
    if remove_all(home).is_err() {
        // On some disks, Windows keeps a deleted file in its folder until the file is closed.
        drop(lock);
        remove_all(home)?;
    }

    let store = home.parent().unwrap_or(home);
    let is_marker = |path: &PathBuf| MARKERS.iter().any(|(name, _)| path.ends_with(name));
    let rest = list_folder(store);
    if rest.iter().all(is_marker) {
        rest.iter().try_for_each(fs::remove_file)?;
        // This fails if another run has just made a checkout.
        let _ = fs::remove_dir(store);
    }
    Ok(())
}
