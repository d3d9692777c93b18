//! What a tree's own `.gitignore` files exclude.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use gix::glob::pattern::Case;
use gix::ignore::Search;
use gix::objs::{Kind, TreeRef};

use super::{Oid, Repo};
use crate::fs::path::RepoPath;
use crate::text;

/// Personal excludes are left out, so that every clone gives the same answer.
pub struct Ignores<'a> {
    repo: &'a Repo,
    tree: Oid,
    folders: HashMap<Vec<u8>, Folder>,
    /// The folders found not to be excluded, which most paths share.
    included: HashSet<Vec<u8>>,
}

struct Folder {
    subfolders: HashMap<Vec<u8>, Oid>,
    rules: Search,
}

impl<'a> Ignores<'a> {
    pub fn of(repo: &'a Repo, tree: Oid) -> Self {
        Self {
            repo,
            tree,
            folders: HashMap::new(),
            included: HashSet::new(),
        }
    }

    /// The pattern that excludes `path`, a file that need not be in the tree.
    pub fn excluding(&mut self, path: &RepoPath) -> Result<Option<String>> {
        let mut above: Vec<&[u8]> = Vec::new();
        let mut folder: &[u8] = b"";
        let mut tree = self.tree;
        for inner in path.folders().chain([path.bytes()]) {
            if !self.folders.contains_key(folder) {
                self.folders.insert(folder.to_vec(), self.load(tree)?);
            }
            above.push(folder);
            let within = |folder: &[u8]| {
                &inner[if folder.is_empty() {
                    0
                } else {
                    folder.len() + 1
                }..]
            };
            let is_folder = inner.len() < path.bytes().len();
            let is_settled = is_folder && self.included.contains(inner);
            // The nearest file decides, and nothing below an excluded folder can be let back in.
            let decisive = above
                .iter()
                .rev()
                .filter(|_| !is_settled)
                .find_map(|&outer| {
                    self.folders[outer].rules.pattern_matching_relative_path(
                        within(outer).into(),
                        Some(is_folder),
                        Case::Sensitive,
                    )
                });
            if let Some(found) = decisive.filter(|found| !found.pattern.is_negative()) {
                return Ok(Some(found.pattern.to_string()));
            }
            self.included
                .extend((is_folder && !is_settled).then(|| inner.to_vec()));
            let next = self.folders[folder].subfolders.get(within(folder)).copied();
            (folder, tree) = (inner, next.unwrap_or(self.repo.empty_tree()));
        }
        Ok(None)
    }

    fn load(&self, tree: Oid) -> Result<Folder> {
        let mut folder = Folder {
            subfolders: HashMap::new(),
            rules: Search::default(),
        };
        let bytes = self.repo.read(tree, Kind::Tree)?;
        for entry in TreeRef::from_bytes(&bytes, tree.kind())?.entries {
            if entry.mode.is_tree() {
                folder
                    .subfolders
                    .insert(entry.filename.to_vec(), entry.oid.to_owned());
            } else if entry.filename == ".gitignore" && entry.mode.is_blob() {
                let rules = self.repo.blob(entry.oid.to_owned())?;
                folder.rules.add_patterns_buffer(
                    text::decode(&rules).as_bytes(),
                    Path::new(".gitignore"),
                    None,
                    Default::default(),
                )?;
            }
        }
        Ok(folder)
    }
}
