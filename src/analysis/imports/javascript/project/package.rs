//! Reads a package's manifest: `package.json`, `deno.json` or `jsr.json`.

use jsonc_parser::ast::Object;

use super::json::{self, Written};
use crate::analysis::file_set::FileId;
use crate::analysis::imports::javascript::summary::Alias;
use crate::analysis::versions::parse_json;
use crate::fs::path::RepoPath;

/// These files describe a package.
pub const MANIFESTS: [&str; 4] = ["package.json", "deno.json", "deno.jsonc", "jsr.json"];

/// These fields name the file that an import of the package gets.
const MAIN_FIELDS: [&str; 9] = [
    "main",
    "module",
    "browser",
    "source",
    "types",
    "typings",
    "svelte",
    "react-native",
    "unpkg",
];

/// These fields configure a tool, and may name files that it loads.
const TOOL_FIELDS: [&str; 9] = [
    "publishConfig",
    "jest",
    "mocha",
    "ava",
    "prisma",
    "oclif",
    "tshy",
    "n8n",
    "contributes",
];

const DEPENDENCY_FIELDS: [&str; 4] = [
    "dependencies",
    "devDependencies",
    "peerDependencies",
    "optionalDependencies",
];

/// A `Package` is what one manifest declares. Its paths start at its folder.
#[derive(Debug)]
pub struct Package {
    /// This file declares it.
    pub manifest: FileId,
    /// The manifest is in this folder.
    pub folder: RepoPath,
    /// Other packages import it by this name.
    pub name: Option<String>,
    /// This says whether it can be published.
    pub is_published: bool,
    /// An import of the package itself gets one of these.
    pub mains: Vec<Written>,
    /// These are its subpaths, such as `.` and `./cart/*`, each with a file that it gives.
    pub exports: Vec<(String, Written)>,
    /// These are the programs that it installs.
    pub bins: Vec<Written>,
    /// These are the strings that it gives to tools.
    pub tool_settings: Vec<Written>,
    /// These are its command lines.
    pub scripts: Vec<Written>,
    /// It ships these files, folders and globs.
    pub files: Vec<Written>,
    /// Its own files import through these.
    pub aliases: Vec<Alias>,
    /// These are the names of the packages that it needs.
    pub dependencies: Vec<String>,
}

impl Package {
    /// Reads the manifest whose text is `text`.
    pub fn parse(manifest: FileId, folder: RepoPath, text: &str) -> Option<Self> {
        let root = parse_json(text)?;
        let strings = |keys: &[&str]| -> Vec<Written> {
            let found = keys.iter().flat_map(|key| json::strings_at(&root, key));
            found.collect()
        };

        let scripts = strings(&["scripts", "tasks"]).into_iter();
        let name = json::text(&root, "name");
        let is_private = root.get_boolean("private").is_some_and(|it| it.value);
        let dependencies = DEPENDENCY_FIELDS
            .iter()
            .flat_map(|key| json::pairs_at(&root, key));

        Some(Self {
            manifest,
            folder,
            is_published: name.is_some() && !is_private,
            name,
            mains: strings(&MAIN_FIELDS),
            exports: exports(&root),
            bins: strings(&["bin"]),
            tool_settings: strings(&TOOL_FIELDS),
            scripts: scripts.map(|script| script.into_verbatim(text)).collect(),
            files: strings(&["files"]),
            aliases: aliases(&root),
            dependencies: dependencies.map(|(name, _)| name).collect(),
        })
    }
}

fn exports(root: &Object<'_>) -> Vec<(String, Written)> {
    let subpaths = json::pairs_at(root, "exports");
    if subpaths.iter().any(|(name, _)| name.starts_with('.')) {
        return subpaths;
    }

    // A string, a list, or a table of conditions describes the package itself.
    let targets = json::strings_at(root, "exports").into_iter();
    targets.map(|target| (".".to_owned(), target)).collect()
}

fn aliases(root: &Object<'_>) -> Vec<Alias> {
    let mut aliases = import_map(root);
    for key in ["_moduleAliases", "alias"] {
        for (name, target) in json::pairs_at(root, key) {
            aliases.extend(Alias::with_subpaths(&name, &target.text));
        }
    }
    for (name, version) in DEPENDENCY_FIELDS
        .iter()
        .flat_map(|key| json::pairs_at(root, key))
    {
        if let Some(("file" | "link" | "portal", folder)) = version.text.split_once(':') {
            aliases.extend(Alias::with_subpaths(&name, folder));
        }
    }
    if let Some(jest) = root.get_object("jest") {
        for (name, target) in json::pairs_at(jest, "moduleNameMapper") {
            aliases.extend(Alias::from_regex(&name, &target.text));
        }
    }
    aliases
}

/// Reads `imports`, in which Node marks a prefix with `*` and Deno with a last `/`.
pub fn import_map(root: &Object<'_>) -> Vec<Alias> {
    let mut aliases = Vec::new();
    for (name, target) in json::pairs_at(root, "imports") {
        if name.ends_with('/') {
            aliases.extend(Alias::with_subpaths(&name, &target.text));
        } else {
            aliases.push(Alias::new(&name, &target.text));
        }
    }
    aliases
}
