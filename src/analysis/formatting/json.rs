//! This module lays out JSON as Prettier does: a key on each line, and a short list on one line.

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::LINE_WIDTH;

/// A `JsonLayout` says where in a file a member of an object or of a list is to stand.
#[derive(Clone, Copy, Debug)]
pub struct JsonLayout<'a> {
    /// This is one level of the file's indentation.
    pub unit: &'a str,
    /// The member is inside this many objects and lists.
    pub depth: usize,
    /// This is false if a comma follows the member.
    pub is_last: bool,
}

impl JsonLayout<'_> {
    /// Returns `value`, which follows `key` on its line if it has one. Lines end with `\n`.
    pub fn render(self, key: Option<&str>, value: &Value) -> String {
        let taken = self.unit.len() * self.depth + label(key).width() + usize::from(!self.is_last);
        if let Some(line) = on_one_line(value)
            && (taken + line.width() <= LINE_WIDTH || members_of(value).is_empty())
        {
            return line;
        }

        let members = members_of(value);
        let mut lines = Vec::new();
        for (index, &(key, member)) in members.iter().enumerate() {
            let inner = Self {
                depth: self.depth + 1,
                is_last: index + 1 == members.len(),
                ..self
            };
            lines.push(inner.render_line(key, member));
        }

        let (open, close) = if value.is_array() {
            ('[', ']')
        } else {
            ('{', '}')
        };
        let indent = self.unit.repeat(self.depth);
        format!("{open}{}\n{indent}{close}", lines.join(","))
    }

    /// Returns a newline, and then the whole member with its indentation and any key.
    pub fn render_line(self, key: Option<&str>, value: &Value) -> String {
        let indent = self.unit.repeat(self.depth);
        format!("\n{indent}{}{}", label(key), self.render(key, value))
    }
}

fn label(key: Option<&str>) -> String {
    key.map(|key| format!("{}: ", Value::from(key)))
        .unwrap_or_default()
}

fn members_of(value: &Value) -> Vec<(Option<&str>, &Value)> {
    match value {
        Value::Array(items) => items.iter().map(|item| (None, item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, it)| (Some(&**key), it)).collect(),
        _ => Vec::new(),
    }
}

/// Returns `value` on one line, unless it holds an object with a key.
fn on_one_line(value: &Value) -> Option<String> {
    match value {
        Value::Object(fields) if !fields.is_empty() => None,
        Value::Array(items) => {
            let items: Option<Vec<String>> = items.iter().map(on_one_line).collect();
            Some(format!("[{}]", items?.join(", ")))
        }
        _ => Some(value.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn render(value: &Value, is_last: bool) -> String {
        let layout = JsonLayout {
            unit: "  ",
            depth: 1,
            is_last,
        };
        layout.render_line(Some("a"), value)
    }

    #[test]
    fn an_object_is_spread_and_a_short_list_is_not() {
        assert_eq!(
            render(&json!([{"b": [1, 2], "c": {}}]), true),
            "\n  \"a\": [\n    {\n      \"b\": [1, 2],\n      \"c\": {}\n    }\n  ]"
        );
    }

    #[test]
    fn a_list_is_spread_once_it_and_its_comma_pass_the_margin() {
        let list = json!(["x".repeat(69)]);

        assert_eq!(
            render(&list, true).trim_start_matches('\n').len(),
            LINE_WIDTH
        );
        assert_eq!(render(&list, false).matches('\n').count(), 3);
    }
}
