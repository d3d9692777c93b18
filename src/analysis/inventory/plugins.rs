//! This module reads plugins from their own manifests, and from the entries of marketplaces.

use std::collections::{BTreeMap, HashMap};
use std::slice;

use anyhow::Result;
use serde_json::Value;

use super::kind::InventoryKind;
use crate::analysis::tree::{Resolution, Tree, TreeFile};
use crate::analysis::{conventions, hooks};
use crate::fs::path::RepoPath;
use crate::hosts;

const PLUGIN_MANIFEST: &str = "plugin.json";
const MARKETPLACE_MANIFEST: &str = "marketplace.json";

/// A `Plugin` is a bundle of components that is installed as one.
#[derive(Debug)]
pub struct Plugin {
    /// A host installs the plugin by this name.
    pub name: String,
    /// This is the first manifest that describes it.
    pub manifest: RepoPath,
    /// This is its folder, or `None` if it is kept in another repository.
    pub root: Option<RepoPath>,
    /// Its manifests name these files and folders.
    pub declared_paths: Vec<DeclaredPath>,
    /// This says whether a marketplace's manifest lists it.
    pub is_in_marketplace: bool,
}

/// A `DeclaredPath` is a file or folder that a manifest names as holding one kind of component.
#[derive(Debug)]
pub struct DeclaredPath {
    /// The path holds this kind of component.
    pub kind: InventoryKind,
    /// The path starts at the repository's root.
    pub path: RepoPath,
}

/// Returns the folder that `path` describes, if it is a plugin's or a marketplace's manifest.
pub fn root_of(path: &RepoPath) -> Option<RepoPath> {
    if !path.bytes().ends_with(b".json") {
        return None;
    }
    let folder = path.parent();
    let name = path.name();
    if hosts::all().any(|facts| facts.components.extension_manifest == Some(&name)) {
        return Some(folder);
    }
    if name != PLUGIN_MANIFEST && name != MARKETPLACE_MANIFEST {
        return None;
    }

    // Most hosts keep the manifest in a folder called `.HOST-plugin`.
    if folder.name().starts_with('.') && folder.name().ends_with("plugin") {
        return Some(folder.parent());
    }
    let manifest_folder = hosts::all()
        .filter_map(|facts| facts.components.plugin_manifest_folder)
        .find(|known| folder.ends_with(known))?;

    let mut root = folder;
    for _ in manifest_folder.split('/') {
        root = root.parent();
    }
    Some(root)
}

/// Returns the plugins that the manifests among `files` describe, sorted by root and name.
pub fn find(tree: &Tree<'_>, files: &[TreeFile]) -> Result<Vec<Plugin>> {
    let mut manifests = read_manifests(tree, files)?;
    // A marketplace only adds to what the plugins say of themselves, so it is read last.
    manifests.sort_by_key(Manifest::is_marketplace);

    let mut merger = PluginMerger::default();
    for manifest in &manifests {
        for entry in manifest.entries() {
            if let Some(plugin) = manifest.read_entry(tree, entry)? {
                merger.add(plugin);
            }
        }
    }

    let mut plugins: Vec<Plugin> = merger.plugins.into_values().collect();
    remove_marketplace_wrapper(&mut plugins);
    Ok(plugins)
}

/// A `Manifest` describes a plugin or a marketplace.
struct Manifest<'f> {
    path: &'f RepoPath,
    /// The manifest describes this folder.
    root: RepoPath,
    /// The content is null if it is not JSON.
    json: Value,
}

impl Manifest<'_> {
    fn is_marketplace(&self) -> bool {
        self.path.name() == MARKETPLACE_MANIFEST
    }

    /// Returns the objects that each describe one plugin.
    fn entries(&self) -> &[Value] {
        match self.json["plugins"].as_array() {
            Some(entries) if self.is_marketplace() => entries,
            _ => slice::from_ref(&self.json),
        }
    }

    /// Returns the plugin that `entry` describes, or `None` if it has neither a name nor a folder.
    fn read_entry(&self, tree: &Tree<'_>, entry: &Value) -> Result<Option<Plugin>> {
        let root = if !self.is_marketplace() {
            Some(self.root.clone())
        } else if let Some(source) = local_source(entry) {
            resolve(tree, &self.root, source)?
        } else {
            None
        };

        let name = match (entry["name"].as_str(), &root) {
            (Some(name), _) => name.to_owned(),
            (None, Some(root)) => root.name().into_owned(),
            (None, None) => return Ok(None),
        };
        let declared_paths = match &root {
            Some(root) => read_declared_paths(tree, root, entry)?,
            None => Vec::new(),
        };

        Ok(Some(Plugin {
            name,
            manifest: self.path.clone(),
            root,
            declared_paths,
            is_in_marketplace: self.is_marketplace(),
        }))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct PluginKey {
    root: Option<RepoPath>,
    name: String,
}

/// Merges the descriptions of one plugin, which may have a manifest for each of several hosts.
#[derive(Debug, Default)]
struct PluginMerger {
    plugins: BTreeMap<PluginKey, Plugin>,
    keys_by_name: HashMap<String, PluginKey>,
}

impl PluginMerger {
    fn add(&mut self, plugin: Plugin) {
        let namesake = self.keys_by_name.get(&plugin.name);
        let known_key = namesake
            .into_iter()
            .chain(self.find_at_same_root(&plugin))
            .min();
        let key = known_key.cloned().unwrap_or_else(|| PluginKey {
            root: plugin.root.clone(),
            name: plugin.name.clone(),
        });
        self.keys_by_name
            .entry(key.name.clone())
            .or_insert_with(|| key.clone());

        if let Some(known) = self.plugins.get_mut(&key) {
            known.declared_paths.extend(plugin.declared_paths);
            known.is_in_marketplace |= plugin.is_in_marketplace;
        } else {
            self.plugins.insert(key, plugin);
        }
    }

    /// Returns the key of a known plugin that is the same as `plugin`, going by its root.
    ///
    /// Entries of a marketplace that list their own parts are distinct even if they share a root.
    fn find_at_same_root(&self, plugin: &Plugin) -> Option<&PluginKey> {
        let first_key = PluginKey {
            root: Some(plugin.root.clone()?),
            name: String::new(),
        };
        let (key, _) = self
            .plugins
            .range(first_key..)
            .take_while(|(key, _)| key.root == plugin.root)
            .find(|(_, known)| !known.is_in_marketplace || plugin.declared_paths.is_empty())?;
        Some(key)
    }
}

fn read_manifests<'f>(tree: &Tree<'_>, files: &'f [TreeFile]) -> Result<Vec<Manifest<'f>>> {
    let mut manifests = Vec::new();
    for file in files.iter().filter(|file| !file.is_link) {
        if let Some(root) = root_of(&file.path)
            && !conventions::holds_samples(&root)
        {
            let json = tree
                .text(file.blob)?
                .and_then(|text| hooks::parse_json(&text));
            manifests.push(Manifest {
                path: &file.path,
                root,
                json: json.unwrap_or_default(),
            });
        }
    }
    Ok(manifests)
}

/// Returns the path that a marketplace's entry gives for a plugin in the same repository.
fn local_source(entry: &Value) -> Option<&str> {
    let source = &entry["source"];
    if source["source"] == "local" {
        source["path"].as_str()
    } else {
        source.as_str()
    }
}

/// Returns the paths that `entry` names for its skills, agents and commands, if they exist.
fn read_declared_paths(
    tree: &Tree<'_>,
    root: &RepoPath,
    entry: &Value,
) -> Result<Vec<DeclaredPath>> {
    let mut declared = Vec::new();
    for kind in InventoryKind::DESCRIBED {
        let value = entry
            .get(kind.plural())
            .unwrap_or(&entry["components"][kind.plural()]);
        let items = value
            .as_array()
            .map_or(slice::from_ref(value), Vec::as_slice);

        for relative in items.iter().filter_map(Value::as_str) {
            if let Some(path) = resolve(tree, root, relative)? {
                declared.push(DeclaredPath { kind, path });
            }
        }
    }
    Ok(declared)
}

fn resolve(tree: &Tree<'_>, root: &RepoPath, relative: &str) -> Result<Option<RepoPath>> {
    match tree.resolve(root.join(relative.as_bytes()).bytes())? {
        Resolution::Found(path, _) => Ok(Some(path)),
        Resolution::Missing | Resolution::Outside => Ok(None),
    }
}

/// Removes the plugin that a marketplace poses as, for a host that has no marketplaces.
fn remove_marketplace_wrapper(plugins: &mut Vec<Plugin>) {
    let listed = plugins.iter().filter(|plugin| plugin.is_in_marketplace);
    if listed.count() > 1 {
        plugins.retain(|plugin| {
            plugin.is_in_marketplace || !plugin.root.as_ref().is_some_and(RepoPath::is_root)
        });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn plugin(name: &str, root: &str) -> Plugin {
        Plugin {
            name: name.into(),
            manifest: RepoPath::default(),
            root: Some(RepoPath::new(root)),
            declared_paths: Vec::new(),
            is_in_marketplace: false,
        }
    }

    #[test]
    fn a_manifest_describes_the_folder_above_its_hosts_folder() {
        for (path, root) in [
            ("a/.claude-plugin/plugin.json", Some("a")),
            (".codex-plugin/marketplace.json", Some("")),
            ("a/.github/plugin/plugin.json", Some("a")),
            ("a/gemini-extension.json", Some("a")),
            ("a/plugin.json", None),
        ] {
            assert_eq!(
                root_of(&RepoPath::new(path)),
                root.map(RepoPath::new),
                "{path}"
            );
        }
    }

    #[test]
    fn only_a_local_source_is_a_path() {
        assert_eq!(local_source(&json!({ "source": "./a" })), Some("./a"));
        assert_eq!(
            local_source(&json!({ "source": { "source": "local", "path": "a" } })),
            Some("a")
        );
        assert_eq!(
            local_source(&json!({ "source": { "source": "git", "path": "a" } })),
            None
        );
    }

    #[test]
    fn manifests_with_one_name_or_one_root_describe_one_plugin() {
        let mut merger = PluginMerger::default();

        for (name, root) in [("a", "x"), ("other-name", "x"), ("a", "copy"), ("b", "y")] {
            merger.add(plugin(name, root));
        }

        assert!(
            merger
                .plugins
                .values()
                .map(|plugin| &plugin.name)
                .eq(["a", "b"])
        );
    }
}
