//! Finds the site generator that builds a page, going by `rules/sites.toml`.

use std::sync::LazyLock;

use anyhow::Result;
use serde::Deserialize;

use crate::analysis::frontmatter::Document;
use crate::analysis::tree::{Resolution, Tree};
use crate::fs::path::RepoPath;
use crate::git::TreeItem;

static SITES: LazyLock<Sites> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("../../rules/sites.toml"))
        .expect("the tests load the generators")
});

/// A site often has its pages in a top folder of one of these names, and its settings in another.
const PAGE_FOLDERS: [&str; 3] = ["docs", "doc", "documentation"];

/// These are the usual names of that other folder.
const SETTINGS_FOLDERS: [&str; 6] = ["website", "site", "www", "web", "docs-site", ".github"];

#[derive(Debug, Deserialize)]
struct Sites {
    #[serde(rename = "generator")]
    generators: Vec<Generator>,
    elsewhere: Elsewhere,
}

/// `Elsewhere` describes the pages of a site whose settings are in another repository.
#[derive(Debug, Deserialize)]
struct Elsewhere {
    keys: Vec<String>,
    generator: Generator,
}

/// A `Generator` is a family of site generators. `rules/sites.toml` describes each field.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Generator {
    marks: Vec<String>,
    needs: Option<String>,
    content: Vec<String>,
    content_key: Option<String>,
    pub own_routes: bool,
    pub shared_labels: bool,
    pub includes: Vec<String>,
}

/// A `Site` is a folder of pages that a generator builds.
#[derive(Debug)]
pub struct Site {
    pub generator: &'static Generator,
    /// The pages are below this folder.
    pub content: RepoPath,
}

impl Site {
    /// Returns the site that has `page`, or `None` if only GitHub is known to render it.
    pub fn of(tree: &Tree<'_>, page: &RepoPath) -> Result<Option<Self>> {
        if page.parent().is_root() && is_readme(page) {
            return Ok(None);
        }

        let mut folder = page.clone();
        while !folder.is_root() {
            folder = folder.parent();
            if let Some(site) = Self::set_up_in(tree, &folder, page)? {
                return Ok(Some(site));
            }
        }
        match Self::set_up_beside(tree, page)? {
            Some(site) => Ok(Some(site)),
            None => Self::set_up_elsewhere(tree, page),
        }
    }

    /// Returns the site whose settings are in `folder`, if it has `page`.
    fn set_up_in(tree: &Tree<'_>, folder: &RepoPath, page: &RepoPath) -> Result<Option<Self>> {
        // A folder of tools, such as `.github`, is no part of a site around it.
        let inside = page.strip_folder(folder).unwrap_or_else(|| page.clone());
        if inside.bytes().starts_with(b".") {
            return Ok(None);
        }

        for (generator, mark) in generators_in(tree, folder)? {
            let mut folders = generator.content_folders(tree, &mark)?;
            // In a folder that is given over to a site, only a README is for those who work on it.
            if !folder.is_root() && !is_readme(page) {
                folders.push(folder.clone());
            }

            // If the whole repository is the site, its READMEs are still read on GitHub.
            let has_page = |content: &RepoPath| {
                if content.is_root() {
                    !is_readme(page)
                } else {
                    page.is_below(content)
                }
            };
            if let Some(content) = folders.into_iter().find(has_page) {
                return Ok(Some(Self { generator, content }));
            }
        }
        Ok(None)
    }

    /// Returns the site of a page in `docs`, if its settings are in a folder such as `website`.
    fn set_up_beside(tree: &Tree<'_>, page: &RepoPath) -> Result<Option<Self>> {
        let content = RepoPath::new(page.folders().next().unwrap_or_default());
        if !PAGE_FOLDERS.contains(&&*content.text()) {
            return Ok(None);
        }

        for folder in SETTINGS_FOLDERS {
            for (generator, mark) in generators_in(tree, &RepoPath::new(folder))? {
                let settings = tree.text_at(&mark)?.unwrap_or_default();
                if settings.contains(&format!("../{content}")) {
                    return Ok(Some(Self { generator, content }));
                }
            }
        }
        Ok(None)
    }

    /// Returns a site for a page whose own form shows that it is written for one.
    fn set_up_elsewhere(tree: &Tree<'_>, page: &RepoPath) -> Result<Option<Self>> {
        let Elsewhere { keys, generator } = &SITES.elsewhere;
        let text = tree.text_at(page)?.unwrap_or_default();
        let document = Document::new(&text);

        let is_built =
            page.lower_extension() == "mdx" || keys.iter().any(|key| document.has_key(key));
        let content = RepoPath::new(page.folders().next().unwrap_or_default());
        Ok(is_built.then_some(Self { generator, content }))
    }
}

impl Generator {
    fn is_marked_by(&self, name: &[u8]) -> bool {
        self.marks.iter().any(|mark| match mark.strip_suffix('*') {
            Some(stem) => name.starts_with(stem.as_bytes()) && !name.ends_with(b".md"),
            None => name == mark.as_bytes(),
        })
    }

    /// Returns the folders that hold the pages of the site whose settings are at `mark`.
    fn content_folders(&self, tree: &Tree<'_>, mark: &RepoPath) -> Result<Vec<RepoPath>> {
        let home = mark.parent();
        if let Some(key) = &self.content_key
            && let Some(settings) = tree.text_at(mark)?
            && let Some(folder) = setting(&settings, key)
        {
            return Ok(Vec::from_iter(home.join(folder.as_bytes()).normalised()));
        }

        if self.content.is_empty() {
            return Ok(vec![home]);
        }
        let names = self.content.iter();
        Ok(names.map(|name| home.join(name.as_bytes())).collect())
    }
}

fn is_readme(page: &RepoPath) -> bool {
    page.lower_name() == "readme.md"
}

/// Returns each generator that has a mark in `folder`, with the path of that mark.
fn generators_in(
    tree: &Tree<'_>,
    folder: &RepoPath,
) -> Result<Vec<(&'static Generator, RepoPath)>> {
    let Resolution::Found(_, TreeItem::Folder(id)) = tree.resolve(folder.bytes())? else {
        return Ok(Vec::new());
    };
    let listing = tree.folder(id)?;

    let mut found = Vec::new();
    for generator in &SITES.generators {
        if let Some(needed) = &generator.needs
            && listing.get(needed.as_bytes()).is_none()
        {
            continue;
        }

        let mut names = listing.entries().map(|(name, _)| name);
        if let Some(name) = names.find(|name| generator.is_marked_by(name)) {
            found.push((generator, folder.join(name)));
        }
    }
    Ok(found)
}

/// Returns the value of `key` in YAML or TOML. A parser would reject the custom tags of MkDocs.
fn setting<'t>(settings: &'t str, key: &str) -> Option<&'t str> {
    settings.lines().find_map(|line| {
        let rest = line.strip_prefix(key)?.trim_start();
        let value = rest.strip_prefix([':', '='])?.split(" #").next()?;
        Some(value.trim().trim_matches(['"', '\'']))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_read_from_yaml_or_toml() {
        let yaml = "a: !ENV B\r\ndocs_dir: 'my pages' # here\r\n";

        assert_eq!(setting(yaml, "docs_dir"), Some("my pages"));
        assert_eq!(setting("[book]\nsrc = \".\"\n", "src"), Some("."));
        assert_eq!(setting("src_dir = \"a\"\n", "src"), None);
    }

    #[test]
    fn a_page_about_a_generator_is_no_mark_of_it() {
        let is_mark = |name: &[u8]| SITES.generators.iter().any(|one| one.is_marked_by(name));

        assert!(is_mark(b"mkdocs.yaml"));
        assert!(!is_mark(b"mkdocs.md"));
    }
}
