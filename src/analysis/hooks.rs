//! The hook commands in hosts' settings and in plugins.

use serde_json::Value;

use crate::fs::path::RepoPath;

pub struct Hook {
    pub event: String,
    pub command: String,
}

/// JSON as any host reads it. None if none would.
pub fn parse_json(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().or_else(|| {
        jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
            .ok()?
            .value
            .map(Value::from)
    })
}

/// For a file that may hold hooks, the project or plugin that its commands start from.
pub fn home_of(path: &RepoPath) -> Option<RepoPath> {
    path.bytes().ends_with(b".json").then_some(())?;
    let (folder, name) = (path.parent(), path.name());
    match (&*folder.name(), &*name) {
        (".claude" | ".gemini", "settings.json")
        | (".codex" | ".cursor", "hooks.json")
        | (".claude-plugin", "plugin.json") => Some(folder.parent()),
        ("hooks", _) if matches!(&*folder.parent().name(), ".github" | ".kiro") => {
            Some(folder.parent().parent())
        }
        ("hooks", "hooks.json") => Some(folder.parent()),
        _ => None,
    }
}

pub fn read(text: &str) -> Vec<Hook> {
    let settings = parse_json(text).unwrap_or_default();
    let mut hooks = Vec::new();
    let mut pending: Vec<(&str, &Value)> = match &settings["hooks"] {
        Value::Object(events) => events
            .iter()
            .rev()
            .map(|(event, groups)| (event.as_str(), groups))
            .collect(),
        list => vec![("", list)],
    };
    pending.insert(0, ("statusLine", &settings["statusLine"]));
    while let Some((event, value)) = pending.pop() {
        let event = value["trigger"].as_str().unwrap_or(event);
        if let Some(command) = value["command"].as_str().or(value["bash"].as_str()) {
            let arguments = value["args"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let command = [command]
                .into_iter()
                .chain(arguments)
                .collect::<Vec<_>>()
                .join(" ");
            hooks.push(Hook {
                event: event.to_owned(),
                command,
            });
        }
        let inner = value
            .as_array()
            .into_iter()
            .flatten()
            .rev()
            .chain(value.get("hooks"))
            .chain(value.get("action"));
        pending.extend(inner.map(|inner| (event, inner)));
    }
    hooks
}
