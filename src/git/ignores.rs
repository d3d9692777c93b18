//! Works out what a tree's own `.gitignore` files exclude.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use gix::glob::pattern::Case;
use gix::ignore::Search;

use super::id::Oid;
use super::repo::Repo;
use crate::fs::path::{PathKind, RepoPath};
use crate::text;

const IGNORE_FILE: &str = ".gitignore";

/// `Ignores` matches paths against the `.gitignore` files of one tree, which it reads as needed.
///
/// The user's personal excludes are left out, so that every clone gives the same answer.
#[derive(Debug)]
pub struct Ignores<'a> {
    repo: &'a Repo,
    tree: Oid,
    /// These are the folders that have been read, by path.
    folders: HashMap<Vec<u8>, FolderRules>,
    /// These are the folders that are known not to be excluded, which most paths share.
    included: HashSet<Vec<u8>>,
}

#[derive(Debug, Default)]
struct FolderRules {
    /// This holds the tree of each folder in this one, by name.
    subfolders: HashMap<Vec<u8>, Oid>,
    patterns: Search,
}

impl<'a> Ignores<'a> {
    /// Prepares to match against the `.gitignore` files in `tree`.
    pub fn of(repo: &'a Repo, tree: Oid) -> Self {
        Self {
            repo,
            tree,
            folders: HashMap::new(),
            included: HashSet::new(),
        }
    }

    /// Returns the pattern that excludes the file `path`, which need not be in the tree.
    pub fn excluding_pattern(&mut self, path: &RepoPath) -> Result<Option<String>> {
        let mut parent: &[u8] = b"";
        let mut ancestors = vec![parent];
        self.load(parent, self.tree)?;

        // As in git, nothing below an excluded folder can be let back in.
        for folder in path.folders() {
            if !self.included.contains(folder) {
                if let Some(pattern) = self.find_exclusion(&ancestors, folder, PathKind::Folder) {
                    return Ok(Some(pattern));
                }
                self.included.insert(folder.to_vec());
            }

            let name = strip_folder(folder, parent);
            let subtree = self.folders[parent].subfolders.get(name).copied();
            self.load(folder, subtree.unwrap_or(self.repo.empty_tree()))?;
            ancestors.push(folder);
            parent = folder;
        }
        Ok(self.find_exclusion(&ancestors, path.bytes(), PathKind::File))
    }

    /// Returns the pattern that excludes `path` itself. The nearest file with a match decides.
    fn find_exclusion(&self, ancestors: &[&[u8]], path: &[u8], kind: PathKind) -> Option<String> {
        let found = ancestors.iter().rev().find_map(|&folder| {
            self.folders[folder]
                .patterns
                .pattern_matching_relative_path(
                    strip_folder(path, folder).into(),
                    Some(kind == PathKind::Folder),
                    Case::Sensitive,
                )
        })?;

        if found.pattern.is_negative() {
            return None;
        }
        Some(found.pattern.to_string())
    }

    /// Reads the patterns and subfolders of `folder`, whose tree is `tree`, unless that is done.
    fn load(&mut self, folder: &[u8], tree: Oid) -> Result<()> {
        if self.folders.contains_key(folder) {
            return Ok(());
        }

        let mut rules = FolderRules::default();
        let raw = self.repo.read_tree(tree)?;
        for entry in raw.parse()?.entries {
            let id = entry.oid.to_owned();
            if entry.mode.is_tree() {
                rules.subfolders.insert(entry.filename.to_vec(), id);
            } else if entry.filename == IGNORE_FILE && entry.mode.is_blob() {
                rules.patterns.add_patterns_buffer(
                    text::decode(&self.repo.blob(id)?).as_bytes(),
                    Path::new(IGNORE_FILE),
                    None,
                    gix::ignore::search::Ignore::default(),
                )?;
            }
        }

        self.folders.insert(folder.to_vec(), rules);
        Ok(())
    }
}

/// Returns `path` relative to `folder`, which is above it.
fn strip_folder<'p>(path: &'p [u8], folder: &[u8]) -> &'p [u8] {
    if folder.is_empty() {
        return path;
    }
    &path[folder.len() + 1..]
}
