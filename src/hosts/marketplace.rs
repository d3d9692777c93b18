//! This module describes how a host loads the plugin that steward's marketplace offers.

/// This is the plugin's name. A host calls it `steward@MARKETPLACE`.
pub const PLUGIN_NAME: &str = "steward";

/// `PluginFacts` say where a host looks inside a plugin, and how it records one that is installed.
#[derive(Debug)]
pub struct PluginFacts {
    /// The host reads this manifest in preference to any other host's.
    pub manifest: &'static str,
    /// This file of the plugin holds the host's entries.
    pub hooks_file: &'static str,
    /// This says whether the manifest must name that file. If not, the host would load it twice.
    pub manifest_names_hooks: bool,
    pub switch: PluginSwitch,
    /// The host copies each plugin to `MARKETPLACE/NAME/VERSION` in this folder of the home folder.
    pub cache_folder: Option<&'static str>,
}

/// A `PluginSwitch` is where a host records which plugins are on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PluginSwitch {
    /// `enabledPlugins` says so, in the files that hold the host's entries.
    HookSettings,
    /// `enabledPlugins` says so, in this JSON file of the home folder.
    Json(&'static str),
    /// Each plugin's table under `[plugins]` says so, in this TOML file of the home folder.
    Toml(&'static str),
}
