//! Edits a JSON file by splicing its text, so that every other byte stays, comments included.
//!
//! A path is a list of object keys and list indexes. The empty path is the root.

use std::ops::Range;

use anyhow::{Context, Result};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::Value;

use crate::analysis::formatting::json::JsonLayout;
use crate::text;

/// A `JsonEditor` holds the text of a JSON file. Settings may hold secrets, so it has no `Debug`.
pub struct JsonEditor {
    source: String,
}

/// A `Container` is an object or a list, as byte ranges of the source.
struct Container {
    /// This is all that is between the brackets.
    inside: Range<usize>,
    members: Vec<Range<usize>>,
    /// These are the members' keys. A list has none.
    keys: Vec<String>,
}

impl JsonEditor {
    /// Starts to edit `source`.
    pub fn new(source: impl Into<String>) -> Self {
        Self {
            source: source.into(),
        }
    }

    /// Returns the edited text.
    pub fn finish(self) -> String {
        self.source
    }

    /// Returns the value at `path`, which is null if there is none.
    pub fn get(&self, path: &[&str]) -> Result<Value> {
        let mut pointer = String::new();
        for step in path {
            pointer.push('/');
            pointer.push_str(step);
        }

        let root = Value::from(self.parse()?);
        Ok(root.pointer(&pointer).cloned().unwrap_or_default())
    }

    /// Returns the text between the brackets of the container at `path`, if it has no member.
    pub fn blank_text(&self, path: &[&str]) -> Result<Option<String>> {
        let container = self.container(path)?;
        if !container.members.is_empty() {
            return Ok(None);
        }
        Ok(Some(self.source[container.inside].to_owned()))
    }

    /// Replaces all that is between the brackets of the container at `path`.
    pub fn set_blank_text(&mut self, path: &[&str], blank: &str) -> Result<()> {
        let inside = self.container(path)?.inside;
        self.source.replace_range(inside, blank);
        Ok(())
    }

    /// Adds `key` at the end of the object at `path`.
    pub fn insert(&mut self, path: &[&str], key: &str, value: &Value) -> Result<()> {
        self.append(path, Some(key), value)
    }

    /// Adds `value` at the end of the list at `path`.
    pub fn push(&mut self, path: &[&str], value: &Value) -> Result<()> {
        self.append(path, None, value)
    }

    /// Removes the member at `path`, with the comma and the white space that adding it would add.
    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        let (name, parent) = path.split_last().context("the root cannot be removed")?;
        let container = self.container(parent)?;
        let index = container.index_of(name).context("no such member")?;

        let members = &container.members;
        let span = if index > 0 {
            members[index - 1].end..members[index].end
        } else if let Some(next) = members.get(1) {
            members[0].start..next.start
        } else {
            container.inside
        };
        self.source.replace_range(span, "");
        Ok(())
    }

    /// Gives each member at `path` a line of its own, if they share one as Prettier writes it.
    /// Returns whether it did.
    ///
    /// Prettier would do the same once a member of several lines is added.
    pub fn spread(&mut self, path: &[&str]) -> Result<bool> {
        let container = self.container(path)?;
        if self.on_one_line(&container).as_deref() != Some(&self.source[container.inside.clone()]) {
            return Ok(false);
        }
        // A file that is all on one line is not Prettier's, whatever one of its lists looks like.
        if let Some((_, parent)) = path.split_last()
            && !self.source[self.container(parent)?.inside].starts_with(['\r', '\n'])
        {
            return Ok(false);
        }

        let member_line = self.line_start(path.len() + 1);
        let members = self.texts_of(&container).join(&format!(",{member_line}"));
        let inside = format!("{member_line}{members}{}", self.line_start(path.len()));
        self.source.replace_range(container.inside, &inside);
        Ok(true)
    }

    /// Undoes [`Self::spread`], unless the container is gone or no longer fits on one line.
    pub fn join(&mut self, path: &[&str]) -> Result<()> {
        let value = self.get(path)?;
        if !value.is_object() && !value.is_array() {
            return Ok(());
        }
        let container = self.container(path)?;
        let Some(joined) = self.on_one_line(&container) else {
            return Ok(());
        };

        // Anything else between the members is a comment, which must not be lost.
        let inside = &self.source[container.inside.clone()];
        if joined.split_whitespace().eq(inside.split_whitespace()) {
            self.source.replace_range(container.inside, &joined);
        }
        Ok(())
    }

    /// Returns the inside of `container` on one line, unless it is empty or has a longer member.
    fn on_one_line(&self, container: &Container) -> Option<String> {
        let members = self.texts_of(container);
        if members.is_empty() || members.iter().any(|member| member.contains('\n')) {
            return None;
        }
        let padding = if container.keys.is_empty() { "" } else { " " };
        Some(format!("{padding}{}{padding}", members.join(", ")))
    }

    fn texts_of(&self, container: &Container) -> Vec<&str> {
        let spans = container.members.iter();
        spans.map(|span| &self.source[span.clone()]).collect()
    }

    /// Returns a newline, and `depth` levels of indentation.
    fn line_start(&self, depth: usize) -> String {
        text::detect_newline(&self.source).to_owned() + &self.indent_unit().repeat(depth)
    }

    /// Writes `value`, with any `key`, after the last member. It is indented as the file is.
    fn append(&mut self, path: &[&str], key: Option<&str>, value: &Value) -> Result<()> {
        let layout = JsonLayout {
            unit: self.indent_unit(),
            depth: path.len() + 1,
            is_last: true,
        };
        let newline = text::detect_newline(&self.source);
        let member = layout.render_line(key, value).replace('\n', newline);
        let closing_line = self.line_start(path.len());

        let container = self.container(path)?;
        if let Some(last) = container.members.last() {
            self.source.insert_str(last.end, &format!(",{member}"));
        } else {
            let comments = self.source[container.inside.clone()].trim_end();
            let inside = format!("{comments}{member}{closing_line}");
            self.source.replace_range(container.inside, &inside);
        }
        Ok(())
    }

    /// Returns the indentation of the first indented line.
    fn indent_unit(&self) -> &str {
        for line in self.source.lines() {
            let content = line.trim_start();
            if !content.is_empty() && content.len() < line.len() {
                return &line[..line.len() - content.len()];
            }
        }
        "  "
    }

    fn parse(&self) -> Result<ast::Value<'_>> {
        let collect = CollectOptions::default();
        let parsed = jsonc_parser::parse_to_ast(&self.source, &collect, &ParseOptions::default())?;
        parsed.value.context("it is empty")
    }

    fn container(&self, path: &[&str]) -> Result<Container> {
        let root = self.parse()?;
        let mut value = &root;
        for step in path {
            value =
                child(value, step).with_context(|| format!("it has no `{}`", path.join(".")))?;
        }
        Ok(Container::of(value))
    }
}

impl Container {
    fn of(value: &ast::Value<'_>) -> Self {
        let mut members = Vec::new();
        let mut keys = Vec::new();
        match value {
            ast::Value::Object(object) => {
                for property in &object.properties {
                    members.push(property.start()..property.end());
                    keys.push(property.name.as_str().to_owned());
                }
            }
            ast::Value::Array(list) => {
                for element in &list.elements {
                    members.push(element.start()..element.end());
                }
            }
            _ => {}
        }

        Self {
            inside: value.start() + 1..value.end() - 1,
            members,
            keys,
        }
    }

    fn index_of(&self, step: &str) -> Option<usize> {
        if let Some(index) = self.keys.iter().rposition(|key| key == step) {
            return Some(index);
        }
        let index = step.parse().ok()?;
        (index < self.members.len()).then_some(index)
    }
}

fn child<'v, 's>(value: &'v ast::Value<'s>, step: &str) -> Option<&'v ast::Value<'s>> {
    match value {
        ast::Value::Object(object) => {
            // Of two equal keys, hosts read the last.
            let mut properties = object.properties.iter();
            let property = properties.rfind(|property| property.name.as_str() == step)?;
            Some(&property.value)
        }
        ast::Value::Array(list) => list.elements.get(step.parse::<usize>().ok()?),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_new_member_is_laid_out_as_the_file_is() {
        let mut json = JsonEditor::new("{\r\n\t\"a\": 1.50\r\n}");

        json.insert(&[], "b", &json!({"c": [2]})).unwrap();

        let expected = "{\r\n\t\"a\": 1.50,\r\n\t\"b\": {\r\n\t\t\"c\": [2]\r\n\t}\r\n}";
        assert_eq!(json.finish(), expected);
    }

    #[test]
    fn only_a_line_in_prettiers_form_is_spread_and_it_can_be_joined_again() {
        let source = r#"{ "a": [1, 2], "b": {"c": 3} }"#;
        let mut json = JsonEditor::new(source);

        assert!(json.spread(&[]).unwrap() && json.spread(&["a"]).unwrap());
        assert!(!json.spread(&["b"]).unwrap());
        assert_eq!(
            json.source,
            "{\n  \"a\": [\n    1,\n    2\n  ],\n  \"b\": {\"c\": 3}\n}"
        );

        json.join(&["a"]).unwrap();
        json.join(&[]).unwrap();
        assert_eq!(json.finish(), source);
    }

    #[test]
    fn a_member_goes_with_one_comma() {
        for (index, rest) in [("0", "[2, 3]"), ("1", "[1, 3]"), ("2", "[1, 2]")] {
            let mut json = JsonEditor::new("[1, 2, 3]");

            json.remove(&[index]).unwrap();

            assert_eq!(json.finish(), rest);
        }
    }

    #[test]
    fn the_last_of_two_equal_keys_is_edited() {
        let mut json = JsonEditor::new(r#"{"a": [1], "a": [2]}"#);

        json.remove(&["a", "0"]).unwrap();

        assert_eq!(json.finish(), r#"{"a": [1], "a": []}"#);
    }
}
