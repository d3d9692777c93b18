//! Says which file and line each value of a merged policy is from.

use anyhow::Result;
use serde_json::Value as Json;
use toml_edit::{Item, Table, TableLike, Value};

use super::layers::{Layers, LineIndex};
use super::merge::{dotted, is_additive, is_list_of_tables, merge};
use super::parse::strict_error;
use super::policy_file::{Place, PolicyFile};
use crate::secrets::{MASK, Redactor};

/// The patterns at these keys of an `[[allow]]` may spell a secret, so they are never shown.
const HIDDEN_KEYS: [&str; 2] = [".value-regex", ".line-regex"];

/// A `Setting` is one value that a policy sets.
#[derive(Debug)]
pub struct Setting {
    /// This is the dotted key, with an index for an entry of a list that adds up: `build[0].run`.
    pub key: String,
    /// The value is redacted.
    pub value: Json,
    /// This is where the value is written.
    pub place: Place,
}

/// `Origins` holds a merged policy as it is written, before defaults are filled in.
pub struct Origins {
    merged: Table,
    lines: LineIndex,
}

impl Origins {
    /// Merges `files` again, which a policy has read before.
    pub(super) fn of(files: &[PolicyFile]) -> Result<Self> {
        let layers = Layers::new(files);
        let tables = layers
            .parse()
            .map_err(|fault| strict_error(files, &fault, None))?;

        Ok(Self {
            merged: merge(tables),
            lines: layers.line_index(),
        })
    }

    /// Returns the place of the value that `steps` lead to. Each is a key, or an index into a list.
    pub fn place_of(&self, steps: &[&str]) -> Option<Place> {
        let (first, rest) = steps.split_first()?;
        let mut item = self.merged.get(first)?;
        for step in rest {
            item = match step.parse::<usize>() {
                Ok(index) => item.get(index)?,
                Err(_) => item.get(step)?,
            };
        }
        self.lines.place_of(item)
    }

    /// Returns every value, in the order of the keys.
    pub fn settings(&self, redactor: &Redactor) -> Vec<Setting> {
        let mut values = Vec::new();
        collect_table("", &self.merged, &mut values);

        let mut settings = Vec::new();
        for (key, item) in values {
            let is_hidden = HIDDEN_KEYS.iter().any(|ending| key.ends_with(ending));
            let value = match item.as_value() {
                _ if is_hidden => MASK.into(),
                Some(value) => to_json(value, redactor),
                None => Json::Object(serde_json::Map::new()),
            };
            settings.push(Setting {
                key: redactor.redact(&key),
                value,
                place: self.lines.place_of(item).unwrap_or_default(),
            });
        }
        settings
    }
}

fn collect_table<'t>(path: &str, table: &'t dyn TableLike, values: &mut Vec<(String, &'t Item)>) {
    let mut entries: Vec<(&str, &Item)> = table.iter().collect();
    entries.sort_by_key(|&(name, _)| name);
    for (name, item) in entries {
        collect(dotted(path, name), item, values);
    }
}

/// Adds the values in `item` that can each be from a file of their own.
fn collect<'t>(path: String, item: &'t Item, values: &mut Vec<(String, &'t Item)>) {
    // An empty table is a value too, as `[commit]` alone turns its rules on.
    if let Some(table) = item.as_table_like()
        && !table.is_empty()
    {
        collect_table(&path, table, values);
    } else if is_list_of_tables(item) || is_additive(&path) {
        for (index, entry) in (0..).map_while(|index| item.get(index)).enumerate() {
            collect(format!("{path}[{index}]"), entry, values);
        }
    } else {
        values.push((path, item));
    }
}

fn to_json(value: &Value, redactor: &Redactor) -> Json {
    match value {
        Value::String(text) => redactor.redact(text.value()).into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Datetime(time) => time.value().to_string().into(),
        Value::Array(list) => list.iter().map(|one| to_json(one, redactor)).collect(),
        Value::InlineTable(table) => table
            .iter()
            .map(|(key, one)| (redactor.redact(key), to_json(one, redactor)))
            .collect(),
    }
}
