//! Reads the JSON of manifests, which may hold comments, and keeps the place of each string.

use jsonc_parser::ast::{Object, Value};

/// A `Written` is a string of a manifest.
#[derive(Clone, Debug)]
pub struct Written {
    /// This is its value.
    pub text: String,
    /// It starts at this byte.
    pub offset: usize,
    /// Its closing quote is at this byte.
    end: usize,
}

impl Written {
    /// Returns the string as `source` spells it, so that a place in it is a place in the file.
    ///
    /// An escaped backslash becomes two slashes, and any other backslash a space.
    pub fn into_verbatim(mut self, source: &str) -> Self {
        self.text = source[self.offset..self.end]
            .replace(r"\\", "//")
            .replace('\\', " ");
        self
    }
}

/// Returns the string at `key`.
pub fn text(object: &Object<'_>, key: &str) -> Option<String> {
    Some(object.get_string(key)?.value.to_string())
}

/// Returns the strings at or below `key`.
pub fn strings_at(object: &Object<'_>, key: &str) -> Vec<Written> {
    object
        .get(key)
        .map_or_else(Vec::new, |it| strings(&it.value))
}

/// Returns each key of the table at `key`, with each of the strings at or below it.
pub fn pairs_at(object: &Object<'_>, key: &str) -> Vec<(String, Written)> {
    let mut pairs = Vec::new();
    for property in object.get_object(key).iter().flat_map(|it| &it.properties) {
        let name = property.name.as_str();
        let values = strings(&property.value).into_iter();
        pairs.extend(values.map(|value| (name.to_owned(), value)));
    }
    pairs
}

fn strings(value: &Value<'_>) -> Vec<Written> {
    let mut strings = Vec::new();
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::StringLit(string) => strings.push(Written {
                text: string.value.to_string(),
                offset: string.range.start + 1,
                end: string.range.end - 1,
            }),
            Value::Array(list) => pending.extend(list.elements.iter().rev()),
            Value::Object(table) => {
                pending.extend(table.properties.iter().rev().map(|it| &it.value));
            }
            _ => {}
        }
    }
    strings
}
