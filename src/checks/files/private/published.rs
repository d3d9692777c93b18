//! This module says which paths a project has published already, and which ignored ones among them.

use std::collections::HashMap;

use anyhow::Result;

use super::names;
use crate::checks::context::Context;
use crate::fs::path::RepoPath;
use crate::git::{Ignores, Oid, Repo, TreeItem};
use crate::scope::{DiffStep, ScopeKind};

/// Only a pattern that excludes all of a folder matches a file of this name in it.
const ANY_NAME: &[u8] = b"\x01";

/// `Published` holds the trees that were public before a step.
pub struct Published<'a> {
    repo: &'a Repo,
    trees: Vec<Oid>,
    /// This says, for a folder and a pattern, whether a file there is published despite the pattern.
    precedents: HashMap<(RepoPath, String), bool>,
}

impl<'a> Published<'a> {
    /// Finds the published trees for `step`. An unpushed commit is no precedent for the next one.
    pub fn before(context: &Context<'a, '_>, step: &DiffStep) -> Result<Self> {
        let trees = if context.scope.kind == ScopeKind::History {
            step.against.clone()
        } else {
            context.scope.updates[step.update].baseline_trees(context.repo)?
        };
        Ok(Self {
            repo: context.repo,
            trees,
            precedents: HashMap::new(),
        })
    }

    /// Returns whether a file is published at `path`.
    pub fn has(&self, path: &RepoPath) -> Result<bool> {
        for &tree in &self.trees {
            if self.repo.blob_at(tree, path)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns whether `pattern`, which excludes `path`, also excludes a published file near it.
    ///
    /// That file is anywhere in the same ignored folder. If there is none, it is in the same folder.
    pub fn has_precedent(
        &mut self,
        path: &RepoPath,
        pattern: &str,
        ignores: &mut Ignores<'_>,
    ) -> Result<bool> {
        let ignored_folder = outermost_ignored_folder(path, ignores)?;
        let is_recursive = ignored_folder.is_some();
        let key = (
            ignored_folder.unwrap_or_else(|| path.parent()),
            pattern.to_owned(),
        );
        if let Some(&known) = self.precedents.get(&key) {
            return Ok(known);
        }

        let mut found = false;
        for file in self.files_in(&key.0, is_recursive)? {
            if !names::is_added_by_force_on_purpose(&file.lower_name())
                && ignores.excluding_pattern(&file)?.as_deref() == Some(pattern)
            {
                found = true;
                break;
            }
        }
        self.precedents.insert(key, found);
        Ok(found)
    }

    fn files_in(&self, folder: &RepoPath, is_recursive: bool) -> Result<Vec<RepoPath>> {
        let mut pending = Vec::new();
        for &tree in &self.trees {
            pending.extend(self.subtree(tree, folder)?.map(|id| (folder.clone(), id)));
        }

        let mut files = Vec::new();
        while let Some((folder, tree)) = pending.pop() {
            for (name, item) in self.repo.folder(tree)?.entries() {
                match item {
                    TreeItem::File(_) | TreeItem::Link(_) => files.push(folder.join(name)),
                    TreeItem::Folder(id) if is_recursive => pending.push((folder.join(name), id)),
                    TreeItem::Folder(_) | TreeItem::Submodule => {}
                }
            }
        }
        Ok(files)
    }

    fn subtree(&self, mut tree: Oid, folder: &RepoPath) -> Result<Option<Oid>> {
        for name in folder.components().filter(|name| !name.is_empty()) {
            match self.repo.folder(tree)?.get(name) {
                Some(TreeItem::Folder(id)) => tree = id,
                _ => return Ok(None),
            }
        }
        Ok(Some(tree))
    }
}

/// Returns the first folder above `path` that is excluded whole, whether as `dist/` or as `dist/*`.
fn outermost_ignored_folder(
    path: &RepoPath,
    ignores: &mut Ignores<'_>,
) -> Result<Option<RepoPath>> {
    for folder in path.folders().map(RepoPath::new) {
        if ignores.excluding_pattern(&folder.join(ANY_NAME))?.is_some() {
            return Ok(Some(folder));
        }
    }
    Ok(None)
}
