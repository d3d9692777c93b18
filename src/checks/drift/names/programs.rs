//! Tells whether a command line runs one of the project's own programs.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use toml_edit::{DocumentMut, Item};

use crate::analysis::file_kind::FileKind;
use crate::analysis::hooks::parse_json;
use crate::analysis::tree::Tree;
use crate::analysis::{Memo, conventions};
use crate::fs::path::RepoPath;

/// `Programs` knows the programs that a tree's manifests install. It reads them on first use.
pub struct Programs<'a, 'r> {
    tree: &'a Tree<'r>,
    names: Memo<(), Arc<HashSet<String>>>,
}

impl<'a, 'r> Programs<'a, 'r> {
    pub fn new(tree: &'a Tree<'r>) -> Self {
        Self {
            tree,
            names: Memo::default(),
        }
    }

    /// Returns whether `word` is the name of one of the programs, or the path of a tracked script.
    pub fn has(&self, word: &str) -> Result<bool> {
        let name = word.rsplit('/').next().unwrap_or_default();
        let is_script = (name.contains('.') || word.contains('/'))
            && matches!(
                FileKind::of(&RepoPath::new(name)),
                Some(FileKind::Source | FileKind::Test)
            );
        if is_script && !self.tree.paths_ending_with(name)?.is_empty() {
            return Ok(true);
        }

        // `python -m shop.cli` runs `shop/cli.py`.
        let module = word.replace('.', "/");
        for file in [format!("{module}.py"), format!("{module}/__main__.py")] {
            if file.contains('/') && !self.tree.paths_ending_with(&file)?.is_empty() {
                return Ok(true);
            }
        }

        let names = self.names.get(&(), || self.read_names().map(Arc::new))?;
        Ok(names.contains(name.split('@').next().unwrap_or_default()))
    }

    fn read_names(&self) -> Result<HashSet<String>> {
        let mut names = HashSet::new();
        for file in self.tree.files()?.iter() {
            let read: fn(&RepoPath, &str) -> Vec<String> = match &*file.path.name() {
                "package.json" => |_, text| of_package(text),
                "pyproject.toml" => |_, text| of_python_project(text),
                "Cargo.toml" => |_, text| of_crate(text),
                "go.mod" => |_, text| of_go_module(text),
                "main.go" => |path, _| vec![path.parent().name().into_owned()],
                _ => continue,
            };
            if !conventions::holds_samples(&file.path.parent()) {
                let text = self.tree.text(file.blob)?.unwrap_or_default();
                names.extend(read(&file.path, &text));
            }
        }
        names.remove("");
        Ok(names)
    }
}

fn of_package(text: &str) -> Vec<String> {
    let manifest = parse_json(text).unwrap_or_default();
    if manifest["bin"].is_null() {
        return Vec::new();
    }

    // `npx` takes the package's name for that of its program.
    let package = manifest["name"].as_str().unwrap_or_default();
    let mut names = vec![package.rsplit('/').next().unwrap_or_default().to_owned()];
    let programs = manifest["bin"].as_object().into_iter().flatten();
    names.extend(programs.map(|(name, _)| name.clone()));
    names
}

fn of_python_project(text: &str) -> Vec<String> {
    let manifest: DocumentMut = text.parse().unwrap_or_default();

    let mut names = Vec::new();
    for keys in [&["project", "scripts"][..], &["tool", "poetry", "scripts"]] {
        let scripts = keys
            .iter()
            .try_fold(manifest.as_item(), |item, key| item.get(key));
        if let Some(scripts) = scripts.and_then(Item::as_table_like) {
            names.extend(scripts.iter().map(|(name, _)| name.to_owned()));
        }
    }
    names
}

fn of_crate(text: &str) -> Vec<String> {
    let manifest: DocumentMut = text.parse().unwrap_or_default();
    let binaries = manifest.get("bin").and_then(Item::as_array_of_tables);
    let package = manifest.get("package").and_then(Item::as_table);

    let tables = binaries.into_iter().flatten().chain(package);
    tables
        .filter_map(|table| Some(table.get("name")?.as_str()?.to_owned()))
        .collect()
}

fn of_go_module(text: &str) -> Vec<String> {
    let Some(module) = text.lines().find_map(|line| line.strip_prefix("module ")) else {
        return Vec::new();
    };
    // A major version may follow the name, as in `example.org/shop/v2`.
    let mut parts = module.trim().rsplit('/');
    let name = parts.find(|part| !conventions::has_version(part));
    name.into_iter().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_manifest_names_its_programs() {
        assert_eq!(
            of_package(r#"{"name": "@a/shop", "bin": {"s": "x.js"}}"#),
            ["shop", "s"]
        );
        assert!(of_package(r#"{"name": "shop"}"#).is_empty());
        assert_eq!(
            of_python_project("[project.scripts]\nshop = 'a:b'"),
            ["shop"]
        );
        assert_eq!(
            of_crate("[package]\nname = 'a'\n[[bin]]\nname = 'shop'"),
            ["shop", "a"]
        );
        assert_eq!(of_go_module("module example.org/shop/v2\r\n"), ["shop"]);
        assert!(of_crate("[broken").is_empty());
    }
}
