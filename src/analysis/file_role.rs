//! What a file's name and first lines say of it, before any reference is counted.

use anyhow::Result;

use crate::analysis::conventions::{self, WORDS, words};
use crate::analysis::inventory::Inventory;
use crate::analysis::references::Language;
use crate::analysis::tree::{File, Tree};
use crate::fs::path::RepoPath;

/// A folder with one of these is a site, whose generator takes every page and picture below it.
const SITE_FILES: [&str; 9] = [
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
/// Web frameworks load these folders whole, but Rust, Python and Go in them still have to be imported.
const WEB_FOLDERS: [&str; 7] = [
    "app",
    "routes",
    "views",
    "layouts",
    "config",
    "middleware",
    "types",
];
const CARGO_FOLDERS: [&str; 3] = ["bin", "benches", "fuzz"];
const MAIN_MARKS: [&str; 5] = [
    "__name__ == \"__main__\"",
    "__name__ == '__main__'",
    "require.main === module",
    "__FILE__ == $",
    "import.meta.main",
];

#[derive(Clone, Copy, PartialEq)]
pub enum FileRole {
    /// An editor, a merge or a mistyped command left it.
    Leftover(&'static str),
    /// A tool or a convention loads it with no reference.
    Loaded(&'static str),
    /// Source that only an import can reach.
    Module,
    Picture,
    /// Someone may run it by hand.
    Script,
    /// Someone may read it.
    Page,
    /// Some tool may load it, for all that is known.
    Unknown,
}

impl FileRole {
    /// Whether nothing but a reference can put it to use.
    pub fn needs_reference(self) -> bool {
        matches!(self, Self::Module | Self::Picture)
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Module | Self::Script)
    }
}

pub fn leftover(path: &RepoPath) -> Option<&'static str> {
    let name = path.lower_name();
    let is_version = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_digit())
            && text
                .chars()
                .all(|c| c.is_ascii_digit() || ".,<".contains(c))
    };
    let is_output = |folder: &str| WORDS.forestry.output_folders.has(folder);
    // `feed.py.bak.2` and `feed.py.backup-0301`.
    let is_numbered_backup = name.split('.').skip(2).any(|part| {
        matches!(
            part.trim_end_matches(|c: char| c.is_ascii_digit() || "-_".contains(c)),
            "bak" | "backup"
        )
    }) && name.ends_with(|c: char| c.is_ascii_digit());
    match &*path.lower_extension() {
        "orig" | "rej" => Some("a merge or a patch leaves such a file"),
        "bak" | "swp" | "swo" | "old" | "backup" => Some("an editor's backup"),
        "pyc" | "tsbuildinfo" => Some("compiled output"),
        _ if is_numbered_backup => Some("an editor's backup"),
        _ if path.parent().text().split('/').any(is_output) => {
            Some("its folder is a tool's cache or output")
        }
        _ if name.ends_with('~') || (name.starts_with('#') && name.ends_with('#')) => {
            Some("an editor's backup")
        }
        _ if name.strip_prefix('=').is_some_and(is_version) => {
            Some("what a shell leaves of an unquoted `>=` in an install command")
        }
        _ => [
            ".ds_store",
            "thumbs.db",
            "nohup.out",
            "npm-debug.log",
            "yarn-error.log",
        ]
        .contains(&&*name)
        .then_some("a tool leaves such a file"),
    }
}

fn loaded(tree: &Tree<'_>, inventory: &Inventory, path: &RepoPath) -> Result<Option<&'static str>> {
    let (lists, name) = (&WORDS.forestry, path.lower_name());
    let parts: Vec<_> = name.split('.').collect();
    let is_test =
        name.starts_with("test_") || parts[0].ends_with("_test") || parts[0].ends_with("_spec");
    let is_named = parts[..parts.len().max(2) - 1]
        .iter()
        .any(|part| lists.loaded_names.has(part))
        || name.starts_with(['_', '+', '[']);
    let language = Language::of(path);
    let is_loaded_folder = |folder: &str| match language {
        _ if folder.ends_with("migrations") => true,
        Some(Language::Rust) => CARGO_FOLDERS.contains(&folder),
        Some(Language::Python | Language::Go) if WEB_FOLDERS.contains(&folder) => false,
        _ => lists.loaded_folders.has(folder) || folder.starts_with("__test"),
    };
    let mut is_in_site = false;
    for folder in [RepoPath::default()]
        .into_iter()
        .chain(path.folders().map(RepoPath::new))
    {
        for mark in SITE_FILES
            .iter()
            .filter(|_| !folder.is_root() || path.text().starts_with("doc"))
        {
            is_in_site = is_in_site || tree.has(folder.join(mark.as_bytes()).bytes())?;
        }
    }
    Ok(match () {
        () if inventory.is_component(path) => Some("a host loads it"),
        () if path.text().split('/').any(|name| name.starts_with('.')) => {
            Some("a tool loads it by its place")
        }
        () if is_test => Some("a test runner finds it"),
        () if is_named => Some("it is known by its name"),
        () if path.parent().lower().split('/').any(is_loaded_folder)
            || conventions::holds_samples(&path.parent()) =>
        {
            Some("its folder is loaded as a whole")
        }
        () => is_in_site.then_some("a site generator loads it"),
    })
}

/// The word in its name that sets it aside, such as `old`. The first word of a name is more often what it does.
pub fn worn_word(path: &RepoPath) -> Option<String> {
    let name = path.name();
    let words: Vec<_> = words(name.rsplit_once('.').map_or(&name, |(stem, _)| stem))
        .filter(|word| word.parse::<u32>().is_err())
        .collect();
    let last = words
        .last()
        .filter(|last| words.len() > 1 && WORDS.forestry.worn.has(last));
    last.or(words
        .first()
        .filter(|first| words.len() > 1 && matches!(first.as_str(), "old" | "unused" | "tmp")))
        .cloned()
}

/// The folder above it whose whole name sets it aside, such as `old` or `backups`.
pub fn worn_folder(path: &RepoPath) -> Option<String> {
    let is_worn = |name: &&str| {
        WORDS
            .forestry
            .worn
            .has(name.trim_matches('_').trim_end_matches('s'))
    };
    path.parent()
        .lower()
        .split('/')
        .find(is_worn)
        .map(str::to_owned)
}

pub fn of(tree: &Tree<'_>, inventory: &Inventory, file: &File) -> Result<FileRole> {
    let path = &file.path;
    if let Some(what) = leftover(path).filter(|_| !conventions::holds_samples(&path.parent())) {
        return Ok(FileRole::Leftover(what));
    } else if let Some(how) = loaded(tree, inventory, path)? {
        return Ok(FileRole::Loaded(how));
    }
    let language = Language::of(path);
    let is_shell = ["sh", "bash", "ps1", "bat"].contains(&&*path.lower_extension());
    let text = (language.is_some() && !file.is_link)
        .then(|| tree.text(file.blob))
        .transpose()?
        .flatten()
        .unwrap_or_default();
    let is_among_scripts = path.parent().is_root()
        || path
            .parent()
            .lower()
            .split('/')
            .any(|folder| matches!(folder, "scripts" | "script" | "tools" | "hack" | "hooks"));
    Ok(match language {
        _ if file.is_link => FileRole::Unknown,
        Some(Language::Go) if text.contains("package main") || path.parent().is_root() => {
            FileRole::Loaded("an entry point")
        }
        // Other modules import a Go package unless it is internal.
        Some(Language::Go) if !path.text().contains("internal/") => FileRole::Unknown,
        Some(Language::Rust) if text.contains("fn main(") => FileRole::Loaded("an entry point"),
        Some(_)
            if text.starts_with("#!")
                || MAIN_MARKS.iter().any(|mark| text.contains(mark))
                || is_among_scripts =>
        {
            FileRole::Script
        }
        // Plain JavaScript that exports nothing is there to be run.
        Some(_)
            if ["js", "mjs", "cjs"].contains(&&*path.lower_extension())
                && !text.contains("export") =>
        {
            FileRole::Script
        }
        Some(_) => FileRole::Module,
        None if is_shell => FileRole::Script,
        None if conventions::is_markdown(path) => FileRole::Page,
        None if Language::is_media(path) => FileRole::Picture,
        None => FileRole::Unknown,
    })
}
