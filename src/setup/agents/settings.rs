//! Steward's entries in a host's settings. Each is in a group of its own, since other installers drop whole groups.

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

use super::Empties;
use super::json_edit::Json;
use crate::hosts::{COMMAND, Host, waits_for_entry as can_block};

fn is_stewards(entry: &Value) -> bool {
    crate::hosts::all().any(|facts| facts.settings.is_stewards_entry(entry))
}

const PROMPT_EVENTS: [&str; 3] = ["UserPromptSubmit", "BeforeAgent", "userPromptSubmitted"];
const OTHER_LIFECYCLE_EVENTS: [&str; 8] = [
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "stop",
    "agentStop",
    "AfterAgent",
    "SessionEnd",
    "sessionEnd",
];
const GATE_ONLY: &str = " --gate-only";

/// Which of a host's events steward hears.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    GateOnly,
    NoPrompt,
    All,
}

impl Extent {
    /// What an earlier install chose, so that a teammate's leaves committed settings as they are.
    fn found_in(settings: &Value) -> Option<Self> {
        let has = |events: &[&str]| {
            events
                .iter()
                .any(|event| members(&settings["hooks"][event]).iter().any(holds_ours))
        };
        let is_gate_only = settings["hooks"]
            .to_string()
            .contains(&format!("{COMMAND}{GATE_ONLY}"));
        is_gate_only.then_some(Self::GateOnly).or_else(|| {
            (has(&OTHER_LIFECYCLE_EVENTS) && !has(&PROMPT_EVENTS)).then_some(Self::NoPrompt)
        })
    }

    fn hears(self, event: &str) -> bool {
        !(self != Self::All && PROMPT_EVENTS.contains(&event)
            || self == Self::GateOnly && OTHER_LIFECYCLE_EVENTS.contains(&event))
    }
}

fn holds_ours(group: &Value) -> bool {
    is_stewards(group) || members(&group["hooks"]).iter().any(is_stewards)
}

/// Removes the container at `path` if it is empty, unless it was there and empty before. Returns whether it did.
fn tidy(host: Host, json: &mut Json, path: &[&str], empties: &mut Empties) -> Result<bool> {
    match json
        .blank(path)?
        .map(|_| empties.remove(&key_of(host, path)))
    {
        Some(Some(blank)) => json.fill_blank(path, &blank).map(|()| false),
        Some(None) => json.remove(path).map(|()| true),
        None => Ok(false),
    }
}

fn read(host: Host, source: &str) -> Result<Json> {
    host.facts()
        .settings
        .parse(source.as_bytes())
        .map_err(|why| anyhow!("{why}; mend it, and run this again"))?;
    Ok(Json(if source.trim().is_empty() {
        "{}\n".into()
    } else {
        source.to_owned()
    }))
}

fn key_of(host: Host, path: &[&str]) -> String {
    format!("{}:/{}", host.name(), path.join("/"))
}

/// The lists of groups in `settings`: one for each event, or Kiro's single one.
fn lists(settings: &Value) -> Vec<Vec<&str>> {
    match &settings["hooks"] {
        Value::Object(events) => events.keys().map(|event| vec!["hooks", event]).collect(),
        _ => vec![vec!["hooks"]],
    }
}

fn members(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn entry_of(group: &mut Value) -> &mut Value {
    if group["hooks"].is_array() {
        &mut group["hooks"][0]
    } else {
        group
    }
}

fn is_ours(group: &Value) -> bool {
    is_stewards(group)
        || group["hooks"]
            .as_array()
            .is_some_and(|entries| !entries.is_empty() && entries.iter().all(is_stewards))
}

/// Whether `found` is all that `wanted` is. The user may have added keys, or tools to its matcher.
fn does_the_job(mut found: Value, mut wanted: Value) -> bool {
    let tools = |group: &Value| {
        group["matcher"]
            .as_str()
            .unwrap_or_default()
            .split('|')
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let matched = tools(&found);
    let is_wide_enough = matches!(&*matched[0], "" | "*")
        || tools(&wanted).iter().all(|tool| matched.contains(tool));
    let is_alone = members(&found["hooks"]).len() <= 1;
    let (found, wanted) = (entry_of(&mut found), entry_of(&mut wanted));
    let has_all = wanted
        .as_object()
        .into_iter()
        .flatten()
        .all(|(key, value)| key == "matcher" || found[key] == *value);
    is_wide_enough && is_alone && has_all && can_block(found)
}

/// Takes steward's entries out of one list, and out of groups that it shares with others.
fn clear(json: &mut Json, list: &[&str]) -> Result<()> {
    for (index, group) in members(&json.get(list)?).iter().enumerate().rev() {
        let index = index.to_string();
        if is_ours(group) {
            json.remove(&[list, &[&index]].concat())?;
            continue;
        }
        for (inner, _) in members(&group["hooks"])
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, entry)| is_stewards(entry))
        {
            json.remove(&[list, &[&index, "hooks", &inner.to_string()]].concat())?;
        }
    }
    Ok(())
}

pub fn add(
    host: Host,
    source: Option<&str>,
    is_user_wide: bool,
    extent: Option<Extent>,
    empties: &mut Empties,
) -> Result<String> {
    let mut json = read(host, source.unwrap_or_default())?;
    let template = host.facts().settings.template.replace(
        " --host ",
        if is_user_wide {
            " --user --host "
        } else {
            " --host "
        },
    );
    let extent = extent
        .or(Extent::found_in(&json.get(&[])?))
        .unwrap_or(Extent::All);
    let template = Json(match extent {
        Extent::GateOnly => template
            .replace(COMMAND, &format!("{COMMAND}{GATE_ONLY}"))
            .replace("|Agent|Task", ""),
        _ => template,
    });
    let wanted = template.get(&[])?;
    let is_new = source.is_none_or(|source| source.trim().is_empty());
    empties.extend(
        source
            .filter(|_| is_new)
            .map(|blank| (host.name().to_owned(), blank.to_owned())),
    );
    if let Some(blank) = json.blank(&[])?.filter(|_| !is_new) {
        empties.insert(key_of(host, &[]), blank);
    }
    if json
        .get(&[])?
        .as_object()
        .is_some_and(|root| root.len() == 1 && root.contains_key("version"))
    {
        empties.insert(key_of(host, &["all but version"]), String::new());
    }
    if !wanted["version"].is_null() && json.get(&["version"])?.is_null() {
        json.append(&[], Some("version"), &wanted["version"])?;
        empties.extend((!is_new).then(|| (key_of(host, &["version"]), String::new())));
    }

    for list in lists(&wanted) {
        if !extent.hears(list[list.len() - 1]) {
            if members(&json.get(&list)?).iter().any(holds_ours) {
                clear(&mut json, &list)?;
                tidy(host, &mut json, &list, empties)?;
            }
            continue;
        }
        let mut is_created = false;
        for depth in 1..=list.len() {
            let (path, empty) = (
                &list[..depth],
                if depth == list.len() {
                    json!([])
                } else {
                    json!({})
                },
            );
            let found = json.get(path)?;
            if json.get(&path[..depth - 1])?.get(path[depth - 1]).is_none() {
                json.append(&path[..depth - 1], Some(path[depth - 1]), &empty)?;
                is_created = true;
                continue;
            }
            let kind = if empty.is_array() {
                "a list"
            } else {
                "an object"
            };
            ensure!(
                found.is_array() == empty.is_array() && found.is_object() == empty.is_object(),
                "its `{}` is not {kind}; mend it, and run this again",
                path.join(".")
            );
            empties.extend(
                json.blank(path)?
                    .filter(|_| !is_created)
                    .map(|blank| (key_of(host, path), blank)),
            );
        }
        let mut group = template.get(&list)?[0].clone();
        let present = json.get(&list)?;
        let mut ours: Vec<_> = members(&present)
            .iter()
            .filter(|group| holds_ours(group))
            .cloned()
            .collect();
        // The timeout is the user's to tune.
        for key in ["timeout", "timeoutSec"] {
            if let Some(tuned) = ours
                .iter_mut()
                .find(|group| is_ours(group))
                .and_then(|group| entry_of(group).get(key))
            {
                entry_of(&mut group)[key] = tuned.clone();
            }
        }
        if !matches!(&ours[..], [only] if does_the_job(only.clone(), group.clone())) {
            clear(&mut json, &list)?;
            json.append(&list, None, &group)?;
        }
    }
    Ok(json.0)
}

/// None if the file was steward's alone.
pub fn remove(host: Host, source: &str, empties: &mut Empties) -> Result<Option<String>> {
    let mut json = read(host, source)?;
    let settings = json.get(&[])?;
    let mut is_hooks_gone = false;
    for list in lists(&settings).into_iter().rev() {
        let before = json.0.len();
        clear(&mut json, &list)?;
        if json.0.len() != before && tidy(host, &mut json, &list, empties)? {
            is_hooks_gone = list.len() == 1 || tidy(host, &mut json, &["hooks"], empties)?;
        }
    }
    let is_only_version = json
        .get(&[])?
        .as_object()
        .is_some_and(|root| root.len() == 1 && root.contains_key("version"));
    let was_version_added = empties.remove(&key_of(host, &["version"])).is_some();
    let was_version_alone = empties
        .remove(&key_of(host, &["all but version"]))
        .is_some();
    if (is_hooks_gone && is_only_version && !was_version_alone)
        || (was_version_added && !json.get(&["version"])?.is_null())
    {
        json.remove(&["version"])?;
    }
    let was_blank = empties.remove(host.name());
    Ok(
        match (json.blank(&[])?, empties.remove(&key_of(host, &[]))) {
            (Some(_), Some(blank)) => json.fill_blank(&[], &blank).map(|()| Some(json.0))?,
            (Some(_), None) => was_blank,
            (None, _) => Some(json.0),
        },
    )
}
