//! This module writes single TOML values and lines, with whatever quoting they need.

use toml_edit::{Array, Value};

/// Returns the line `key = value`, with its newline.
pub fn line(key: &str, value: impl Into<Value>) -> String {
    format!("{key} = {}\n", value.into())
}

/// Returns `text` as a string value, which displays with its quotes.
pub fn string(text: &str) -> Value {
    text.into()
}

/// Returns `items` as an array of strings, which displays on one line.
pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> Array {
    items
        .into_iter()
        .map(|item| string(item.as_ref()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_quoted_as_its_text_needs() {
        assert_eq!(line("a", r"\d"), "a = '\\d'\n");
        assert_eq!(line("a", list(["b", "c"])), "a = [\"b\", \"c\"]\n");
    }
}
