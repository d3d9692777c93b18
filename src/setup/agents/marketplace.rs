//! Makes the plugin that steward's marketplace offers, from the templates that an install uses.

use serde_json::json;

use super::{commands, skill};
use crate::hosts::{EntryScope, Host, PLUGIN_NAME, PluginFacts, SKILL};

/// Returns each file of the plugin, by its path in the plugin's folder.
pub fn plugin_files() -> Vec<(String, String)> {
    let mut files = Vec::new();

    for host in Host::ALL {
        let settings = &host.facts().settings;
        if let Some(plugin) = &settings.plugin {
            files.push((plugin.manifest.to_owned(), manifest(plugin)));
            let entries = settings.entries(EntryScope::Plugin);
            files.push((plugin.hooks_file.to_owned(), entries));
        }
    }

    for (path, content) in skill::FILES {
        files.push((format!("skills/{SKILL}/{path}"), content.to_owned()));
    }
    for (name, content) in commands::files() {
        files.push((format!("commands/{name}"), content));
    }
    files
}

fn manifest(plugin: &PluginFacts) -> String {
    let mut manifest = json!({
        "name": PLUGIN_NAME,
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Checks what an agent pushes, edits and runs. It needs the steward program.",
        "author": { "name": "The steward project" },
        "license": env!("CARGO_PKG_LICENSE"),
    });
    if plugin.manifest_names_hooks {
        manifest["hooks"] = format!("./{}", plugin.hooks_file).into();
    }
    format!("{manifest:#}\n")
}
