//! Compares two versions of a host's settings file, to see whether the second weakens the gate.

use std::time::Duration;

use serde_json::Value;

use super::{host_settings, marketplace, matchers};
use crate::engine::SKIP_VARIABLE;
use crate::hosts::{COMMAND, EntryScope, GateEntry, Host};
use crate::text::join_with_and;

/// With less time than this, a host may let a call through before steward has given up on it.
const SHORTEST_SAFE_TIMEOUT: Duration = Duration::from_secs(30);

/// Returns a clause that says how changing a settings file of `host` from `before` to `after` weakens
/// the gate, if it does.
pub fn in_settings(host: Host, before: &str, after: &str) -> Option<String> {
    let format = &host.facts().settings;
    let old = format.parse(before.as_bytes()).unwrap_or_default();
    let old_gates = blocking_gates(host, &old);

    let new = match format.parse(after.as_bytes()) {
        Ok(new) => new,
        Err(_) if old_gates.is_empty() => return None,
        Err(why) => return Some(format!("makes {} ignore the file, as {why}", host.title())),
    };

    if let Some(key) = host_settings::disabling_key(&new)
        && host_settings::disabling_key(&old).is_none()
    {
        return Some(format!("turns the hooks off with `{key}`"));
    }
    if skips_checks(&new) && !skips_checks(&old) {
        return Some(format!(
            "sets {SKIP_VARIABLE}, which leaves pushes unchecked"
        ));
    }
    if turns_plugin_off(&old, &new) {
        return Some("turns steward's plugin off".to_owned());
    }
    if count_entries(&new) < count_entries(&old) {
        return Some("removes an entry that calls steward".to_owned());
    }
    in_gates(host, &old_gates, &blocking_gates(host, &new))
}

/// Returns a clause if changing the file of `host`'s feature flags turns its hooks off.
pub fn in_feature_flags(host: Host, before: &str, after: &str) -> Option<String> {
    let is_off = |text| host_settings::has_hooks_flag_off(host, text);
    if is_off(after) && !is_off(before) {
        return Some("turns the hooks off".to_owned());
    }

    let [old, new] = [before, after].map(|it| toml_edit::de::from_str(it).unwrap_or_default());
    turns_plugin_off(&old, &new).then(|| "turns steward's plugin off".to_owned())
}

/// A file that says nothing of the plugin leaves the choice to a file of lower rank.
fn turns_plugin_off(old: &Value, new: &Value) -> bool {
    let [was_on, is_on] = [old, new].map(|it| marketplace::choice_in(it).map(|(_, is_on)| is_on));
    matches!(
        (was_on, is_on),
        (Some(true), None | Some(false)) | (None, Some(false))
    )
}

fn in_gates(host: Host, old: &[GateEntry], new: &[GateEntry]) -> Option<String> {
    if old.is_empty() {
        return None;
    }

    let settings = &host.facts().settings;
    let templates =
        [EntryScope::Project, EntryScope::User].map(|scope| settings.gates_in_template(scope));
    let is_trusted = |gate: &GateEntry| {
        let mut known = old.iter().chain(templates.iter().flatten());
        known.any(|it| it.command == gate.command && it.windows_command == gate.windows_command)
    };
    if !new.iter().any(is_trusted) {
        return Some("keeps steward's entry from blocking a call".to_owned());
    }

    let longest_timeout = |gates: &[GateEntry]| {
        let default = settings.default_timeout;
        gates.iter().map(|it| it.timeout.unwrap_or(default)).max()
    };
    if longest_timeout(new) < longest_timeout(old).min(Some(SHORTEST_SAFE_TIMEOUT)) {
        return Some("leaves steward too little time to answer".to_owned());
    }

    let missed_before = missed_tools(host, old);
    let mut missed = missed_tools(host, new);
    missed.retain(|tool| !missed_before.contains(tool));
    (!missed.is_empty()).then(|| format!("hides {} from steward", join_with_and(&missed)))
}

fn missed_tools(host: Host, gates: &[GateEntry]) -> Vec<&'static str> {
    let mut missed = matchers::missed_tools(host, gates);

    let shell_tool = host.facts().payload.shell_tool;
    if !gates
        .iter()
        .any(|it| matchers::lets_in(host, it, shell_tool))
    {
        missed.insert(0, shell_tool);
    }
    missed
}

fn skips_checks(settings: &Value) -> bool {
    let mut places = [&settings["env"], &settings["hooks"]].into_iter();
    places.any(|place| place.to_string().contains(SKIP_VARIABLE))
}

fn blocking_gates(host: Host, settings: &Value) -> Vec<GateEntry> {
    let mut gates = host.facts().settings.gates_in(settings);
    gates.retain(|gate| gate.can_block);
    gates
}

/// Counts the events at which `settings` call steward.
fn count_entries(settings: &Value) -> usize {
    let events: Vec<&Value> = match &settings["hooks"] {
        Value::Object(events) => events.values().collect(),
        Value::Array(groups) => groups.iter().collect(),
        _ => Vec::new(),
    };
    let calls_steward = |event: &&Value| event.to_string().contains(COMMAND);
    events.into_iter().filter(calls_steward).count()
}
