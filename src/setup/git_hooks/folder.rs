//! This module finds the folders that hold a repository's hooks.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use super::managers;
use super::project_scripts::{Destination, HUSKY_FOLDER, ProjectScripts};
use crate::config::GitHook;
use crate::fs::plan::FileState;
use crate::fs::platform::canonicalize;
use crate::git::Repo;

/// Husky generates this folder inside its own, and points git at it.
const HUSKY_GENERATED: &str = "_";

/// A `FolderKind` says what runs the hooks in a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolderKind {
    /// Git runs each hook that is executable.
    Plain,
    /// Husky runs each hook with `sh`, whatever its mode.
    Husky,
    /// This is husky's generated folder. A block here runs only on a checkout that lacks the
    /// committed one, such as an older branch.
    HuskyFallback,
}

/// A `HookFolder` is a folder of hooks that steward may write to.
#[derive(Debug)]
pub struct HookFolder {
    pub path: PathBuf,
    pub kind: FolderKind,
    /// This says whether the folder is in the working tree, so that its hooks may be committed.
    pub is_shared: bool,
}

impl HookFolder {
    /// Returns the folder to write to when git runs hooks from `path`, which need not exist.
    ///
    /// Returns `None` for a path outside the repository, since other repositories may use it too.
    pub fn at(repo: &Repo, path: &Path) -> Option<Self> {
        let mut path = resolve(path)?;

        let is_private = path.starts_with(repo.common_dir());
        let is_in_working_tree = repo
            .root()
            .is_some_and(|root| path.starts_with(root) && path != root);
        if !is_private && !is_in_working_tree {
            return None;
        }

        // Husky 9 writes `_` afresh at every `npm install`. The hooks that last are one level up.
        let mut kind = FolderKind::Plain;
        if is_generated_by_husky(&path) {
            path.pop();
            kind = FolderKind::Husky;
        }

        Some(Self {
            path,
            kind,
            is_shared: !is_private,
        })
    }

    /// Returns the folder to write to once the hooks have moved to `destination`.
    fn after_move(repo: &Repo, destination: &Destination) -> Option<Self> {
        let root = repo.root()?;
        match destination {
            Destination::Husky(folder) => Some(Self {
                kind: FolderKind::Husky,
                ..Self::at(repo, &root.join(folder))?
            }),
            Destination::Folder(folder) => Self::at(repo, &root.join(folder)),
            Destination::Unknown => None,
        }
    }

    /// Returns husky's generated folder, if this is husky's folder and husky has set itself up.
    pub fn husky_fallback(&self) -> Option<Self> {
        if self.kind != FolderKind::Husky || !self.generated_pre_push().is_file() {
            return None;
        }
        Some(Self {
            path: self.path.join(HUSKY_GENERATED),
            kind: FolderKind::HuskyFallback,
            is_shared: false,
        })
    }

    /// Returns whether this is husky's folder, and husky has yet to set itself up in this checkout.
    pub fn awaits_husky(&self) -> bool {
        self.kind == FolderKind::Husky && !self.generated_pre_push().exists()
    }

    /// Returns the file that takes steward's block: the hook itself, or the one that its manager
    /// runs first.
    pub fn block_file(&self, hook: GitHook) -> PathBuf {
        let file = self.path.join(hook.name());
        managers::legacy_hook(&file).unwrap_or(file)
    }

    /// Returns whether the hooks are committed, and git runs them only if they are executable.
    pub fn needs_executable_bit(&self) -> bool {
        self.is_shared && self.kind != FolderKind::Husky
    }

    /// Returns the folder, next to this one, for the hooks that are set aside.
    pub fn aside_folder(&self) -> PathBuf {
        self.path.with_file_name(self.aside_folder_name())
    }

    /// Returns the name of the [`Self::aside_folder`].
    pub fn aside_folder_name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default();
        format!("{}.before-steward", name.display())
    }

    /// Returns where `hook` is kept once it is set aside.
    pub fn aside_file(&self, hook: GitHook) -> PathBuf {
        self.aside_folder().join(hook.name())
    }

    /// Returns a link that leads from the aside folder to this folder's file with the name of `file`.
    pub fn link_back_to(&self, file: &Path) -> FileState {
        let target = Path::new("..")
            .join(self.path.file_name().unwrap_or_default())
            .join(file.file_name().unwrap_or_default());
        FileState::Link(target)
    }

    fn generated_pre_push(&self) -> PathBuf {
        self.path
            .join(HUSKY_GENERATED)
            .join(GitHook::PrePush.name())
    }
}

/// `HookLocations` say where a repository's hooks are.
#[derive(Debug)]
pub struct HookLocations {
    /// These are the folders to install in. The first is the one that git uses now.
    pub folders: Vec<HookFolder>,
    /// Git runs hooks from here instead, and steward must not write here.
    pub foreign_folder: Option<PathBuf>,
    /// This says whether the clone's own configuration sets `core.hooksPath`.
    pub is_moved: bool,
}

impl HookLocations {
    /// Finds the locations from `core.hooksPath`, and from where `scripts` are going to point it.
    pub fn find(repo: &Repo, scripts: &ProjectScripts) -> Result<Self> {
        let default = default_folder(repo);
        let setting = repo.hooks_setting()?;
        let in_use = setting.as_ref().map_or(&default, |setting| &setting.folder);

        // A global setting serves other repositories too, even if it points into this one.
        let is_global = setting.as_ref().is_some_and(|setting| setting.is_global);
        let writable = if is_global && *in_use != default {
            None
        } else {
            HookFolder::at(repo, in_use)
        };

        let is_moved = setting.is_some() && !is_global;
        let mut locations = match writable {
            Some(folder) => Self {
                folders: vec![folder],
                foreign_folder: None,
                is_moved,
            },
            None => Self {
                folders: Vec::from_iter(HookFolder::at(repo, &default)),
                foreign_folder: Some(in_use.clone()),
                is_moved,
            },
        };

        // Husky will take the hooks over at the first `npm install`.
        if setting.is_none()
            && let Some(root) = repo.root()
            && root.join(HUSKY_FOLDER).is_dir()
        {
            let generated = root.join(HUSKY_FOLDER).join(HUSKY_GENERATED);
            locations.add(HookFolder::at(repo, &generated));
        }
        for found in &scripts.moves {
            locations.add(HookFolder::after_move(repo, &found.destination));
        }
        Ok(locations)
    }

    /// Adds `folder`, unless it is listed already.
    pub fn add(&mut self, folder: Option<HookFolder>) {
        if let Some(folder) = folder
            && self.folders.iter().all(|known| known.path != folder.path)
        {
            self.folders.push(folder);
        }
    }

    /// Returns whether some of the hooks may be committed.
    pub fn has_shared_folder(&self) -> bool {
        self.folders.iter().any(|folder| folder.is_shared)
    }
}

/// Returns the folder from which git runs hooks when `core.hooksPath` is not set.
pub fn default_folder(repo: &Repo) -> PathBuf {
    repo.common_dir().join("hooks")
}

/// Resolves the links in the part of `path` that exists.
///
/// Returns `None` if that part is not a folder, or if the rest has a `..`, which could lead anywhere.
fn resolve(path: &Path) -> Option<PathBuf> {
    for ancestor in path.ancestors() {
        let Ok(real) = canonicalize(ancestor) else {
            continue;
        };

        let rest = path.strip_prefix(ancestor).ok()?;
        if !real.is_dir() || rest.components().any(|part| part == Component::ParentDir) {
            return None;
        }
        return Some(real.components().chain(rest.components()).collect());
    }
    None
}

fn is_generated_by_husky(path: &Path) -> bool {
    if !path.ends_with(HUSKY_GENERATED) {
        return false;
    }

    // Husky's folder can have any name, but its runner is always called `h`.
    let has_usual_parent = path
        .parent()
        .is_some_and(|parent| parent.ends_with(HUSKY_FOLDER));
    has_usual_parent || path.join("h").exists()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_missing_folder_is_resolved_unless_it_climbs_or_is_below_a_file() {
        let temporary = tempfile::tempdir().unwrap();
        let top = canonicalize(temporary.path()).unwrap();
        fs::write(top.join("file"), "").unwrap();

        assert_eq!(resolve(&top.join("a/b")), Some(top.join("a/b")));
        // Windows takes `..` away before it looks at the disk.
        #[cfg(unix)]
        assert_eq!(resolve(&top.join("a/../../b")), None);
        assert_eq!(resolve(&top.join("file/hooks")), None);
    }

    #[test]
    fn huskys_generated_folder_is_known_by_its_parent_or_its_runner() {
        let top = tempfile::tempdir().unwrap();
        let renamed = top.path().join("hooks/_");
        fs::create_dir_all(&renamed).unwrap();

        assert!(is_generated_by_husky(&top.path().join(".husky/_")));
        assert!(!is_generated_by_husky(&renamed));

        fs::write(renamed.join("h"), "").unwrap();
        assert!(is_generated_by_husky(&renamed));
    }
}
