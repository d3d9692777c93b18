//! Reads the commits at which submodules are pinned.
//!
//! Only a submodule's objects are opened. Its settings are not read, and nothing is fetched for it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gix::objs::tree::EntryKind;

use super::command::GitCommand;
use super::diff::Submodule;
use super::id::Oid;
use super::repo::Repo;
use super::submodules::parse_submodules;
use crate::fs::path::{RepoPath, list_folder};

impl Repo {
    /// Returns the commit at which `tree` pins the submodule at `path`, if it has one there.
    pub fn pin_at(&self, tree: Oid, path: &RepoPath) -> Result<Option<Oid>> {
        let entry = self.entry_at(tree, path)?;
        let submodule = entry.filter(|entry| entry.kind == EntryKind::Commit);
        Ok(submodule.map(|entry| entry.id))
    }

    /// Returns the submodule of the index that `path` is inside, if there is one.
    pub fn staged_submodule_around(&self, path: &RepoPath) -> Result<Option<Submodule>> {
        let Some(top_folder) = path.folders().next() else {
            return Ok(None);
        };
        let listing = self
            .git()
            .args(["--literal-pathspecs", "ls-files", "-z", "--stage", "--"])
            .arg(&*RepoPath::new(top_folder).as_path())
            .read_bytes()?;

        let mut submodules = parse_submodules(&listing)?.into_iter();
        Ok(submodules.find(|submodule| path.is_below(&submodule.path)))
    }

    /// Returns a reader of the objects of `submodule`, if this clone has its commit anywhere.
    ///
    /// An id names the same commit in every store. So this also finds that of a submodule which has
    /// since been moved or removed, and one that was fetched into this repository itself.
    pub fn objects_of(&self, submodule: &Submodule) -> Result<Option<Self>> {
        let mut stores = Vec::new();
        if let Some(root) = self.root() {
            stores.push(root.join(submodule.path.as_path()).join(".git/objects"));
        }
        add_stores_below(&self.git_dir.join("modules"), &mut stores);
        if self.common_dir() != self.git_dir {
            add_stores_below(&self.common_dir().join("modules"), &mut stores);
        }
        stores.push(self.objects_dir()?);

        for folder in stores.into_iter().filter(|folder| folder.is_dir()) {
            let reader = self.with_store(self.open_store(folder)?);
            if reader.has(submodule.commit) {
                return Ok(Some(reader));
            }
        }
        Ok(None)
    }
}

/// Adds the object store of each repository below `folder`. A submodule's name may have slashes.
fn add_stores_below(folder: &Path, stores: &mut Vec<PathBuf>) {
    for entry in list_folder(folder) {
        if entry.join("HEAD").is_file() {
            stores.push(entry.join("objects"));
            add_stores_below(&entry.join("modules"), stores);
        } else if !entry.is_symlink() {
            add_stores_below(&entry, stores);
        }
    }
}
