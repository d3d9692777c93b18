//! Plugins: what their manifests and a marketplace's entries say.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde_json::Value;

use super::Kind;
use crate::analysis::tree::{File, Place, Tree};
use crate::analysis::{conventions, hooks};
use crate::fs::path::RepoPath;

/// A plugin's root and name.
type Key = (Option<RepoPath>, String);

pub struct Plugin {
    pub name: String,
    pub manifest: RepoPath,
    /// None for one that is kept in another repository.
    pub root: Option<RepoPath>,
    /// The files and folders that the manifest names.
    pub points_to: Vec<(Kind, RepoPath)>,
    pub is_in_marketplace: bool,
}

/// For a plugin's or a marketplace's manifest, the folder that it is about.
pub fn root_of(path: &RepoPath) -> Option<RepoPath> {
    path.bytes().ends_with(b".json").then_some(())?;
    let folder = path.parent();
    let is_hosts = folder.name().starts_with('.') && folder.name().ends_with("plugin");
    match &*path.name() {
        "plugin.json" | "marketplace.json" if is_hosts => Some(folder.parent()),
        "plugin.json" | "marketplace.json" if folder.ends_with(".github/plugin") => {
            Some(folder.parent().parent())
        }
        "gemini-extension.json" => Some(folder),
        _ => None,
    }
}

fn place(tree: &Tree<'_>, root: &RepoPath, relative: &str) -> Result<Option<RepoPath>> {
    let found = tree.resolve(root.join(relative.as_bytes()).bytes())?;
    Ok(if let Place::Found(path, _) = found {
        Some(path)
    } else {
        None
    })
}

fn pointers(tree: &Tree<'_>, root: &RepoPath, entry: &Value) -> Result<Vec<(Kind, RepoPath)>> {
    let mut pointers = Vec::new();
    for kind in [Kind::Skill, Kind::Agent, Kind::Command] {
        let value = entry
            .get(kind.plural())
            .unwrap_or(&entry["components"][kind.plural()]);
        for written in value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
            .iter()
            .filter_map(Value::as_str)
        {
            pointers.extend(place(tree, root, written)?.map(|path| (kind, path)));
        }
    }
    Ok(pointers)
}

pub fn find(tree: &Tree<'_>, files: &[File]) -> Result<Vec<Plugin>> {
    let mut manifests = Vec::new();
    for file in files.iter().filter(|file| !file.is_link) {
        if let Some(root) = root_of(&file.path).filter(|root| !conventions::holds_samples(root)) {
            let json = tree
                .text(file.blob)?
                .and_then(|text| hooks::parse_json(&text))
                .unwrap_or_default();
            manifests.push((
                file.path.name() == "marketplace.json",
                root,
                &file.path,
                json,
            ));
        }
    }
    // A marketplace adds to what the plugins say of themselves.
    manifests.sort_by_key(|(is_marketplace, ..)| *is_marketplace);
    let mut plugins: BTreeMap<Key, Plugin> = BTreeMap::new();
    let mut by_name: HashMap<String, Key> = HashMap::new();
    for (is_in_marketplace, base, manifest, json) in &manifests {
        let entries = json["plugins"].as_array().filter(|_| *is_in_marketplace);
        for entry in entries.map_or(std::slice::from_ref(json), Vec::as_slice) {
            let root = match entry["source"].as_str().or(entry["source"]["path"]
                .as_str()
                .filter(|_| entry["source"]["source"] == "local"))
            {
                _ if !is_in_marketplace => Some(base.clone()),
                Some(source) => place(tree, base, source)?,
                None => None,
            };
            let Some(name) = entry["name"]
                .as_str()
                .map(str::to_owned)
                .or_else(|| Some(root.as_ref()?.name().into()))
            else {
                continue;
            };
            let points_to = root
                .as_ref()
                .map(|root| pointers(tree, root, entry))
                .transpose()?
                .unwrap_or_default();
            // Manifests for several hosts describe one plugin; entries that list their own parts may share a root.
            let mut at_root = plugins
                .range((root.clone(), String::new())..)
                .take_while(|(key, _)| root.is_some() && key.0 == root);
            let beside = at_root
                .find(|(_, known)| !known.is_in_marketplace || points_to.is_empty())
                .map(|(key, _)| key);
            let namesake = by_name.get(&name);
            let key = namesake
                .into_iter()
                .chain(beside)
                .min()
                .cloned()
                .unwrap_or((root.clone(), name.clone()));
            by_name.entry(key.1.clone()).or_insert_with(|| key.clone());
            let new = || Plugin {
                name,
                manifest: (*manifest).clone(),
                root,
                points_to: Vec::new(),
                is_in_marketplace: false,
            };
            let plugin = plugins.entry(key).or_insert_with(new);
            plugin.points_to.extend(points_to);
            plugin.is_in_marketplace |= is_in_marketplace;
        }
    }
    // A marketplace may wear a plugin's manifest for another host, and is not one of its own plugins.
    let is_market = plugins
        .values()
        .filter(|plugin| plugin.is_in_marketplace)
        .count()
        > 1;
    let is_wrapper = |plugin: &Plugin| {
        is_market
            && !plugin.is_in_marketplace
            && plugin.root.as_ref().is_some_and(RepoPath::is_root)
    };
    Ok(plugins
        .into_values()
        .filter(|plugin| !is_wrapper(plugin))
        .collect())
}
