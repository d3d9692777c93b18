//! Reads the groups of hook entries in a host's settings.
//!
//! A group is an entry itself, or has a list of entries in `hooks`. Steward puts each of its
//! entries in a group of its own, since other installers remove whole groups.

use serde_json::Value;

use crate::hosts::{self, waits_for_entry};

/// Returns the path of each list of groups: one for each event, or the single one of some hosts.
pub fn list_paths(settings: &Value) -> Vec<Vec<&str>> {
    match &settings["hooks"] {
        Value::Object(events) => events.keys().map(|event| vec!["hooks", event]).collect(),
        _ => vec![vec!["hooks"]],
    }
}

/// Returns the members of `list`. Anything but a list has none.
pub fn members(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Returns whether steward wrote `entry`, in the form of any host.
pub fn is_stewards_entry(entry: &Value) -> bool {
    hosts::all().any(|facts| facts.settings.is_stewards_entry(entry))
}

/// Returns whether some entry of `group` is steward's.
pub fn has_stewards_entry(group: &Value) -> bool {
    is_stewards_entry(group) || members(&group["hooks"]).iter().any(is_stewards_entry)
}

/// Returns whether every entry of `group` is steward's.
pub fn is_stewards_group(group: &Value) -> bool {
    let entries = members(&group["hooks"]);
    is_stewards_entry(group) || (!entries.is_empty() && entries.iter().all(is_stewards_entry))
}

/// Returns the first entry of `group`.
pub fn first_entry(group: &Value) -> &Value {
    if group["hooks"].is_array() {
        &group["hooks"][0]
    } else {
        group
    }
}

/// Returns the first entry of `group`, which must have one, for a change.
pub fn first_entry_mut(group: &mut Value) -> &mut Value {
    if group["hooks"].is_array() {
        &mut group["hooks"][0]
    } else {
        group
    }
}

/// Returns whether the group `found` does all that `wanted` does. The user may have added keys to
/// it, or tools to its matcher.
pub fn covers(found: &Value, wanted: &Value) -> bool {
    let is_shared = members(&found["hooks"]).len() > 1;
    if is_shared || !matches_tools_of(found, wanted) {
        return false;
    }

    let entry = first_entry(found);
    let mut wanted_fields = first_entry(wanted).as_object().into_iter().flatten();
    let has_all_fields = wanted_fields.all(|(key, value)| key == "matcher" || entry[key] == *value);
    has_all_fields && waits_for_entry(entry)
}

fn matches_tools_of(found: &Value, wanted: &Value) -> bool {
    let matched = tools(found);
    let matches_all = matches!(matched[0], "" | "*");
    matches_all || tools(wanted).iter().all(|tool| matched.contains(tool))
}

/// Returns the alternatives of the group's matcher. There is always at least one.
fn tools(group: &Value) -> Vec<&str> {
    let matcher = group["matcher"].as_str().unwrap_or_default();
    matcher.split('|').collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn group(matcher: &str, entry: &Value) -> Value {
        json!({ "matcher": matcher, "hooks": [entry] })
    }

    #[test]
    fn a_group_may_do_more_than_is_wanted_but_not_less() {
        let entry = json!({ "command": "x" });
        let wanted = group("A|B", &entry);

        for more in [
            group("B|C|A", &entry),
            group("*", &entry),
            group("A|B", &json!({ "command": "x", "note": "mine" })),
        ] {
            assert!(covers(&more, &wanted), "{more}");
        }
        for less in [
            group("A", &entry),
            group("A|B", &json!({ "command": "y" })),
            group("A|B", &json!({ "command": "x", "async": true })),
        ] {
            assert!(!covers(&less, &wanted), "{less}");
        }
    }
}
