//! Recognises the files that something loads without naming them.

use std::iter;

use anyhow::Result;

use crate::analysis::conventions::{self, WORDS};
use crate::analysis::inventory::Inventory;
use crate::analysis::language::Language;
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;

/// A folder with one of these is a site, whose generator takes every page and picture below it.
const SITE_MARKERS: [&str; 9] = [
    "mkdocs.yml",
    "_config.yml",
    "conf.py",
    "book.toml",
    ".vitepress",
    "docusaurus.config.js",
    "docusaurus.config.ts",
    "astro.config.mjs",
    "hugo.toml",
];

/// Web frameworks load these folders whole, but Rust, Python and Go in them must still be imported.
const WEB_FOLDERS: [&str; 7] = [
    "app",
    "routes",
    "views",
    "layouts",
    "config",
    "middleware",
    "types",
];

/// Cargo builds each file of these folders as a target.
const CARGO_FOLDERS: [&str; 3] = ["bin", "benches", "fuzz"];

/// `Loader` says what puts a file to use although nothing refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loader {
    /// `[forest] roots` lists it.
    DeclaredRoot,
    /// `steward.toml` extends it.
    Policy,
    /// It is a skill, a rule or another component of an agent's host.
    Host,
    /// It is hidden, or in a hidden folder, as tools' settings are.
    HiddenPath,
    /// It is named as a test is, so a test runner finds it.
    TestRunner,
    /// Its name is one that tools look for, such as `Makefile`.
    KnownName,
    /// Its folder is loaded whole, as `migrations` is.
    WholeFolder,
    /// It is part of a site that a generator builds.
    SiteGenerator,
    /// It is where a program starts.
    EntryPoint,
}

impl Loader {
    /// Returns what loads `path` by its name or its place, if anything does.
    pub fn detect(tree: &Tree<'_>, inventory: &Inventory, path: &RepoPath) -> Result<Option<Self>> {
        if inventory.is_component(path) {
            return Ok(Some(Self::Host));
        }
        if let Some(loader) = Self::from_path(path) {
            return Ok(Some(loader));
        }
        if is_in_site(tree, path)? {
            return Ok(Some(Self::SiteGenerator));
        }
        Ok(None)
    }

    /// Returns the words for a report.
    pub fn evidence(self) -> &'static str {
        match self {
            Self::DeclaredRoot => "steward.toml declares it a root",
            Self::Policy => "steward.toml extends it",
            Self::Host => "a host loads it",
            Self::HiddenPath => "a tool loads it by its place",
            Self::TestRunner => "a test runner finds it",
            Self::KnownName => "it is known by its name",
            Self::WholeFolder => "its folder is loaded as a whole",
            Self::SiteGenerator => "a site generator loads it",
            Self::EntryPoint => "an entry point",
        }
    }

    /// Returns the loader that the path alone shows.
    fn from_path(path: &RepoPath) -> Option<Self> {
        let name = path.lower_name();
        if path.text().split('/').any(|part| part.starts_with('.')) {
            Some(Self::HiddenPath)
        } else if is_test_name(&name) {
            Some(Self::TestRunner)
        } else if is_known_name(&name) {
            Some(Self::KnownName)
        } else if is_in_loaded_folder(path) || conventions::holds_samples(&path.parent()) {
            Some(Self::WholeFolder)
        } else {
            None
        }
    }
}

fn is_test_name(lower_name: &str) -> bool {
    let stem = lower_name.split('.').next().unwrap_or_default();
    lower_name.starts_with("test_") || stem.ends_with("_test") || stem.ends_with("_spec")
}

fn is_known_name(lower_name: &str) -> bool {
    // Frameworks mark their own files so: `__init__.py`, `+page.svelte`, `[id].tsx`.
    if lower_name.starts_with(['_', '+', '[']) {
        return true;
    }

    // Any part but the extension counts, as `config` does in `vite.config.ts`.
    let without_extension = match lower_name.rsplit_once('.') {
        Some((stem, _)) => stem,
        None => lower_name,
    };
    without_extension
        .split('.')
        .any(|part| WORDS.forestry.loaded_names.has(part))
}

fn is_in_loaded_folder(path: &RepoPath) -> bool {
    let language = Language::detect(path);
    path.parent()
        .lower_text()
        .split('/')
        .any(|folder| is_loaded_folder(folder, language))
}

/// Returns whether a folder of this name is loaded whole, as far as files in `language` go.
fn is_loaded_folder(name: &str, language: Option<Language>) -> bool {
    if name.ends_with("migrations") {
        return true;
    }

    match language {
        Some(Language::Rust) => CARGO_FOLDERS.contains(&name),
        Some(Language::Python | Language::Go) if WEB_FOLDERS.contains(&name) => false,
        _ => WORDS.forestry.loaded_folders.has(name) || name.starts_with("__test"),
    }
}

fn is_in_site(tree: &Tree<'_>, path: &RepoPath) -> Result<bool> {
    let root = RepoPath::default();
    for folder in iter::once(root).chain(path.folders().map(RepoPath::new)) {
        // A generator that is set up at the root takes the docs, not the whole repository.
        if folder.is_root() && !path.text().starts_with("doc") {
            continue;
        }

        for marker in SITE_MARKERS {
            if tree.has(folder.join(marker.as_bytes()).bytes())? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_or_a_place_shows_what_loads_a_file() {
        let cases = [
            (".github/workflows/ci.yml", Loader::HiddenPath),
            ("src/test_it.py", Loader::TestRunner),
            ("kit/feed_test.go", Loader::TestRunner),
            ("LICENSE", Loader::KnownName),
            ("web/+page.svelte", Loader::KnownName),
            ("tests/helper.py", Loader::WholeFolder),
            ("db/knex_migrations/start.ts", Loader::WholeFolder),
            ("src/__tests_dts__/shape.ts", Loader::WholeFolder),
            ("src/bin/pack.rs", Loader::WholeFolder),
            ("src/routes/cart.ts", Loader::WholeFolder),
        ];
        for (path, expected) in cases {
            let found = Loader::from_path(&RepoPath::new(path));
            assert_eq!(found, Some(expected), "{path}");
        }
    }

    #[test]
    fn a_web_folder_loads_no_rust_python_or_go() {
        for path in ["routes/cart.rs", "routes/cart.py", "routes/cart.go"] {
            assert_eq!(Loader::from_path(&RepoPath::new(path)), None, "{path}");
        }
    }
}
