//! Finds steward's plugin among those that a host has switched on.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::analysis::hooks::parse_json;
use crate::fs::path::list_folder;
use crate::fs::reading::text_or_empty;
use crate::hosts::{EntryScope, GateEntry, Host, PLUGIN_NAME, PluginFacts, PluginSwitch};

/// An `EnabledPlugin` is steward's plugin, as one host has it.
pub struct EnabledPlugin {
    /// The host calls it by this name, such as `steward@steward`.
    pub id: String,
    /// These are its entries for the event before a tool.
    pub gates: Vec<GateEntry>,
    /// This says whether its entries differ from those of this steward's plugin.
    pub is_outdated: bool,
}

/// Returns the plugin, if `host` has it installed and switched on for the repository at `root`.
pub fn find(host: Host, root: &Path) -> Option<EnabledPlugin> {
    let settings = &host.facts().settings;
    let facts = settings.plugin.as_ref()?;
    let id = enabled_id(host, facts.switch, root)?;

    let current = settings.entries(EntryScope::Plugin);
    let installed = match facts.cache_folder {
        Some(cache) => read_cached_entries(&host.user_path(cache)?, &id, facts)?,
        None => current.clone(),
    };

    let installed = settings.parse(installed.as_bytes()).ok()?;
    let gates = settings.gates_in(&installed);
    if gates.is_empty() {
        // Someone else's plugin has the same name.
        return None;
    }
    Some(EnabledPlugin {
        id,
        gates,
        is_outdated: settings.parse(current.as_bytes()) != Ok(installed),
    })
}

/// Returns the id under which `settings` name the plugin, and whether they switch it on.
pub fn choice_in(settings: &Value) -> Option<(&str, bool)> {
    let plugins = settings.get("enabledPlugins").or(settings.get("plugins"))?;
    let prefix = format!("{PLUGIN_NAME}@");

    let mut choices = Vec::new();
    for (id, value) in plugins.as_object()? {
        if id.starts_with(&prefix) {
            choices.push((id.as_str(), *value == true || value["enabled"] == true));
        }
    }
    choices.into_iter().max_by_key(|(_, is_on)| *is_on)
}

fn enabled_id(host: Host, switch: PluginSwitch, root: &Path) -> Option<String> {
    let files = match switch {
        PluginSwitch::HookSettings => host.ranked_settings_files(root),
        PluginSwitch::Json(file) | PluginSwitch::Toml(file) => vec![host.user_path(file)?],
    };

    for file in files {
        let text = text_or_empty(&file);
        let settings: Value = match switch {
            PluginSwitch::Toml(_) => toml_edit::de::from_str(&text).unwrap_or_default(),
            PluginSwitch::Json(_) => parse_json(&text).unwrap_or_default(),
            PluginSwitch::HookSettings => {
                let parsed = host.facts().settings.parse(text.as_bytes());
                parsed.unwrap_or_default()
            }
        };
        if let Some((id, is_on)) = choice_in(&settings) {
            return is_on.then(|| id.to_owned());
        }
    }
    None
}

/// Returns the entries of the version of the plugin `id` that was put into `cache` last.
fn read_cached_entries(cache: &Path, id: &str, facts: &PluginFacts) -> Option<String> {
    let (_, marketplace) = id.split_once('@')?;

    // The id may come from a stranger's settings, so it must name a folder of the cache.
    let mut marketplaces = list_folder(cache).into_iter();
    let folder = marketplaces.find(|it| it.file_name() == Some(marketplace.as_ref()))?;

    let modified = |path: &PathBuf| fs::metadata(path).and_then(|it| it.modified()).ok();
    let versions = list_folder(&folder.join(PLUGIN_NAME));
    let files = versions.iter().map(|it| it.join(facts.hooks_file));
    Some(text_or_empty(&files.max_by_key(modified)?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_plugin_is_on_if_any_marketplaces_copy_is() {
        for (settings, choice) in [
            (json!({ "enabledPlugins": { "stewardship@a": true } }), None),
            (
                json!({ "enabledPlugins": { "steward@a": false } }),
                Some(("steward@a", false)),
            ),
            (
                json!({ "enabledPlugins": { "steward@a": true, "steward@b": false } }),
                Some(("steward@a", true)),
            ),
            (
                json!({ "plugins": { "steward@a": { "enabled": true } } }),
                Some(("steward@a", true)),
            ),
            (json!({ "plugins": [] }), None),
        ] {
            assert_eq!(choice_in(&settings), choice, "{settings}");
        }
    }
}
