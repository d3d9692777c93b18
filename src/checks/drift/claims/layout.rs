//! Tells the readers of claims what they need to know of the repository around a file.

use anyhow::Result;

use crate::analysis::conventions::words;
use crate::analysis::inventory::Inventory;
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;

/// This many words of the README's title are taken for the project's name. The rest is a slogan.
const MAX_TITLE_WORDS: usize = 4;

/// A `Layout` says which paths and places a repository has. Tests supply one without git.
pub trait Layout: Sync {
    /// Returns whether there is a file or a folder at `path`.
    fn has_path(&self, path: &RepoPath) -> Result<bool>;

    /// Returns whether `slug` is the name of a plugin, or of one folder of skills or agents.
    fn is_place(&self, slug: &str) -> bool;
}

/// A `TreeLayout` is the layout of a git tree.
pub struct TreeLayout<'a, 'r> {
    /// The tree says which paths exist.
    pub tree: &'a Tree<'r>,
    /// The inventory says which plugins and folders of components exist.
    pub inventory: &'a Inventory,
}

impl TreeLayout<'_, '_> {
    /// Returns the words by which the project calls itself, in its README's title and as a plugin.
    pub fn own_names(&self) -> Result<Vec<String>> {
        let readme = self.tree.text_at(&RepoPath::new("README.md"))?;
        let readme = readme.unwrap_or_default();
        let title = readme.lines().find_map(|line| line.strip_prefix("# "));
        let mut names: Vec<String> = words(title.unwrap_or_default())
            .take(MAX_TITLE_WORDS)
            .collect();

        let mut plugins = self.inventory.plugins.iter();
        let at_root = plugins.find(|plugin| plugin.root.as_ref().is_some_and(RepoPath::is_root));
        if let Some(plugin) = at_root {
            names.extend(words(&plugin.name));
        }
        Ok(names)
    }
}

impl Layout for TreeLayout<'_, '_> {
    fn has_path(&self, path: &RepoPath) -> Result<bool> {
        self.tree.has(path.bytes())
    }

    fn is_place(&self, slug: &str) -> bool {
        self.inventory.place_named(slug).is_some()
    }
}

/// A `SampleLayout` has the folders `docs`, `skills` and `plugins/web`, which is a plugin.
#[cfg(test)]
#[derive(Debug)]
pub struct SampleLayout;

#[cfg(test)]
impl Layout for SampleLayout {
    fn has_path(&self, path: &RepoPath) -> Result<bool> {
        Ok(["", "docs", "skills", "plugins", "plugins/web"].contains(&&*path.text()))
    }

    fn is_place(&self, slug: &str) -> bool {
        slug == "web"
    }
}
