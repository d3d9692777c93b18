//! Finds the settings that make a host skip its hooks.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::diagnosis::Defect;
use crate::fs::path::display_path;
use crate::fs::reading::text_or_empty;
use crate::hosts::{self, HookSwitch, Host, SwitchKind};

const REMOVE: &str = "remove that setting";

/// Returns why `host` would not run its hooks in the repository at `root`, if it would not.
pub fn find_obstacle(host: Host, root: &Path) -> Option<Defect> {
    check_settings_files(host, root).or_else(|| check_feature_flags(host, root))
}

fn check_settings_files(host: Host, root: &Path) -> Option<Defect> {
    let format = &host.facts().settings;

    let mut is_overridden = false;
    for file in host.ranked_settings_files(root) {
        let Ok(bytes) = fs::read(&file) else {
            continue;
        };
        let shown = display_path(root, &file);

        let settings = match format.parse(&bytes) {
            Ok(settings) => settings,
            Err(why) if host.gates(root).is_empty() => {
                return Some(Defect::new(
                    format!("{} ignores {shown}, as {why}", host.name()),
                    "fix the file; it cannot hold comments",
                ));
            }
            // Another file has a gate, which the host still reads.
            Err(_) => continue,
        };

        if !is_overridden && let Some(key) = disabling_key(&settings) {
            let problem = format!("hooks are disabled by `{key}` in {shown}");
            return Some(Defect::new(problem, REMOVE));
        }
        is_overridden |= switches().any(|switch| overrides_lower_files(switch, &settings));
    }
    None
}

/// Returns the key with which `settings` turn hooks off, if they do.
pub fn disabling_key(settings: &Value) -> Option<&'static str> {
    let switch = switches().find(|switch| is_off(switch, settings))?;
    Some(switch.key)
}

/// Returns whether `text`, as the file of `host`'s feature flags, turns hooks off.
pub fn has_hooks_flag_off(host: Host, text: &str) -> bool {
    let Some(flags) = &host.facts().settings.feature_flags else {
        return false;
    };
    let settings: Value = toml_edit::de::from_str(text).unwrap_or_default();
    flags
        .keys
        .iter()
        .any(|key| settings["features"][key] == false)
}

/// Hosts imitate each other's settings, so a switch of any host counts in the files of all.
fn switches() -> impl Iterator<Item = &'static HookSwitch> {
    hosts::all().flat_map(|facts| facts.settings.switches)
}

fn value_of<'s>(switch: &HookSwitch, settings: &'s Value) -> &'s Value {
    let keys = switch.key.split('.');
    keys.fold(settings, |value, key| &value[key])
}

fn is_off(switch: &HookSwitch, settings: &Value) -> bool {
    let value = value_of(switch, settings);
    match switch.kind {
        SwitchKind::Disables => value == true,
        SwitchKind::Enables => value == false,
        SwitchKind::ListsDisabled => {
            let names = value.as_array().into_iter().flatten();
            names
                .filter_map(Value::as_str)
                .any(|name| name.contains("steward"))
        }
    }
}

fn overrides_lower_files(switch: &HookSwitch, settings: &Value) -> bool {
    let is_set_to_on = value_of(switch, settings).is_boolean() && !is_off(switch, settings);
    switch.overrides_lower_files && is_set_to_on
}

fn check_feature_flags(host: Host, root: &Path) -> Option<Defect> {
    for file in host.feature_flag_files(root) {
        if has_hooks_flag_off(host, &text_or_empty(&file)) {
            let problem = format!("hooks are disabled under [features] in {}", file.display());
            return Some(Defect::new(problem, REMOVE));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_kind_of_switch_is_read() {
        let cases = [
            (json!({ "disableAllHooks": true }), Some("disableAllHooks")),
            (json!({ "disableAllHooks": false }), None),
            (
                json!({ "hooksConfig": { "enabled": false } }),
                Some("hooksConfig.enabled"),
            ),
            (
                json!({ "hooks": { "disabled": ["steward"] } }),
                Some("hooks.disabled"),
            ),
            (json!({ "hooks": { "disabled": ["another"] } }), None),
        ];
        for (settings, key) in cases {
            assert_eq!(disabling_key(&settings), key, "{settings}");
        }
    }

    #[test]
    fn only_a_switch_that_is_set_to_on_overrides_lower_files() {
        let overrides = |settings| switches().any(|it| overrides_lower_files(it, &settings));

        assert!(overrides(json!({ "disableAllHooks": false })));
        assert!(!overrides(json!({ "disableAllHooks": true })));
        assert!(!overrides(json!({ "hooks": { "enabled": true } })));
        assert!(!overrides(json!({})));
    }
}
