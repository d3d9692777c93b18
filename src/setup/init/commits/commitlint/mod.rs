//! This module finds commitlint's settings, and converts them into keys of `[commit]`.
//!
//! Whatever steward cannot state is left out, and a warning names it.

mod presets;
mod rules;
mod script;

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value};

pub use self::rules::Rule;

use crate::analysis::frontmatter::parse_yaml_file;
use crate::setup::init::root_file;
use crate::setup::summary::InstallSummary;
use crate::text;

const MANIFESTS: [&str; 2] = ["package.json", "package.yaml"];
const DATA_ENDINGS: [&str; 4] = ["", ".json", ".yaml", ".yml"];
const SCRIPT_ENDINGS: [&str; 6] = [".js", ".cjs", ".mjs", ".ts", ".cts", ".mts"];

const MAX_FILE_BYTES: usize = 64 << 10;

/// These settings only change what commitlint prints or asks, so they are dropped without a warning.
const COSMETIC_KEYS: [&str; 4] = ["$schema", "formatter", "helpUrl", "prompt"];

/// An `Import` holds the rules of commitlint that steward can state.
#[derive(Debug)]
pub struct Import {
    /// This is the name of the file that they come from.
    pub file: String,
    pub rules: Vec<Rule>,
    /// This says whether the settings ask for conventional subjects, or have a part that is unread
    /// and most likely does.
    pub may_ask_for_format: bool,
}

/// Converts the settings at `root`, if there are any.
pub fn import(root: &Path, summary: &mut InstallSummary) -> Result<Option<Import>> {
    let Some((file, settings)) = find_settings(root)? else {
        return Ok(None);
    };
    let is_unread = settings.is_err();
    let settings = match settings {
        Ok(settings) => settings,
        Err(reason) => {
            root_file::warn_of_skipped(summary, &file, &format!("all of it, as {reason}"));
            Map::new()
        }
    };

    let mut skipped = Vec::new();
    let rules = rules::convert(&merged_rules(&settings, &mut skipped), &mut skipped);
    if !skipped.is_empty() {
        root_file::warn_of_skipped(summary, &file, &skipped.join("; "));
    }

    let may_ask_for_format =
        is_unread || settings.contains_key("extends") || rules.iter().any(Rule::is_format);
    Ok(Some(Import {
        file,
        rules,
        may_ask_for_format,
    }))
}

/// `Settings` are the top-level keys of a file, or else the reason why it cannot be read.
type Settings = Result<Map<String, Value>, String>;

/// Returns the first file that has settings, in the order in which commitlint looks for one.
fn find_settings(root: &Path) -> Result<Option<(String, Settings)>> {
    for name in MANIFESTS {
        let manifest = root_file::read(root, name)?.and_then(|source| parse_data(&source));
        if let Some(Value::Object(settings)) = manifest.as_ref().map(|all| &all["commitlint"]) {
            return Ok(Some((name.to_owned(), Ok(settings.clone()))));
        }
    }

    let mut names = Vec::new();
    for ending in DATA_ENDINGS.iter().chain(&SCRIPT_ENDINGS) {
        names.push(format!(".commitlintrc{ending}"));
    }
    names.extend(SCRIPT_ENDINGS.map(|ending| format!("commitlint.config{ending}")));

    for name in names {
        if let Some(source) = root_file::read(root, &name)? {
            let settings = parse_settings(&name, &source);
            return Ok(Some((name, settings)));
        }
    }
    Ok(None)
}

fn parse_settings(name: &str, source: &str) -> Settings {
    if source.len() > MAX_FILE_BYTES {
        let limit = text::byte_size(MAX_FILE_BYTES as u64);
        return Err(format!("it is over the limit of {limit}"));
    }

    if SCRIPT_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        return match script::exported_value(source) {
            Some(Value::Object(settings)) => Ok(settings),
            _ => Err("it exports no plain object, and steward never runs it".to_owned()),
        };
    }
    match parse_data(source) {
        Some(Value::Object(settings)) => Ok(settings),
        _ => Err("it is not a valid JSON or YAML object".to_owned()),
    }
}

/// JSON is tried by itself, since YAML does not allow the tabs that may indent it.
fn parse_data(source: &str) -> Option<Value> {
    serde_json::from_str(source)
        .ok()
        .or_else(|| parse_yaml_file(source))
}

/// Returns the rules of the presets that `settings` extend, overridden by their own.
fn merged_rules(settings: &Map<String, Value>, skipped: &mut Vec<String>) -> Map<String, Value> {
    let extended = match settings.get("extends") {
        Some(Value::Array(names)) => names.as_slice(),
        Some(name) => std::slice::from_ref(name),
        None => &[],
    };

    let mut rules = Map::new();
    for name in extended {
        match name.as_str().map(|name| (name, presets::rules_of(name))) {
            Some((_, Some(preset))) => rules.extend(preset),
            Some((name, None)) => {
                skipped.push(format!("the preset {name}, which steward does not know"));
            }
            None => skipped.push("a preset whose name is computed".to_owned()),
        }
    }

    for (key, value) in settings {
        match (key.as_str(), value) {
            ("rules", Value::Object(own)) => rules.extend(own.clone()),
            ("extends", _) => {}
            (key, _) if COSMETIC_KEYS.contains(&key) => {}
            (key, _) => skipped.push(format!("the setting `{key}`")),
        }
    }
    rules
}
