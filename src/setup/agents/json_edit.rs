//! Adding to and removing from a JSON file by splicing its text, so that every other byte stays.

use std::ops::Range;

use anyhow::{Context, Result};
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde_json::Value;

use crate::text;

pub struct Json(pub String);

/// An object or a list: the text between its brackets, and the text of each member.
struct Container {
    inside: Range<usize>,
    members: Vec<Range<usize>>,
    keys: Vec<String>,
}

impl Json {
    fn root(&self) -> Result<ast::Value<'_>> {
        jsonc_parser::parse_to_ast(&self.0, &Default::default(), &Default::default())?
            .value
            .context("it is empty")
    }

    /// What is at `path`, a list of keys and indexes.
    pub fn get(&self, path: &[&str]) -> Result<Value> {
        let pointer: String = path.iter().map(|step| format!("/{step}")).collect();
        Ok(Value::from(self.root()?)
            .pointer(&pointer)
            .cloned()
            .unwrap_or_default())
    }

    fn container(&self, path: &[&str]) -> Result<Container> {
        let root = self.root()?;
        // Of two equal keys, hosts read the last.
        let found = path.iter().try_fold(&root, |value, step| match value {
            ast::Value::Object(object) => object
                .properties
                .iter()
                .rfind(|property| property.name.as_str() == *step)
                .map(|property| &property.value),
            ast::Value::Array(list) => list.elements.get(step.parse::<usize>().ok()?),
            _ => None,
        });
        let found = found.with_context(|| format!("it has no `{}`", path.join(".")))?;
        let properties = found
            .as_object()
            .into_iter()
            .flat_map(|object| &object.properties);
        let elements = found.as_array().into_iter().flat_map(|list| &list.elements);
        Ok(Container {
            inside: found.start() + 1..found.end() - 1,
            members: properties
                .clone()
                .map(|property| property.start()..property.end())
                .chain(elements.map(|element| element.start()..element.end()))
                .collect(),
            keys: properties
                .map(|property| property.name.as_str().to_owned())
                .collect(),
        })
    }

    /// The text inside the container at `path`, if it has no member.
    pub fn blank(&self, path: &[&str]) -> Result<Option<String>> {
        let container = self.container(path)?;
        Ok(container
            .members
            .is_empty()
            .then(|| self.0[container.inside].to_owned()))
    }

    pub fn fill_blank(&mut self, path: &[&str], blank: &str) -> Result<()> {
        self.0.replace_range(self.container(path)?.inside, blank);
        Ok(())
    }

    /// Appends to the container at `path`, indented as the file is. `key` is for an object.
    pub fn append(&mut self, path: &[&str], key: Option<&str>, value: &Value) -> Result<()> {
        let newline = text::newline_of(&self.0);
        let indents = self
            .0
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| &line[..line.len() - line.trim_start().len()]);
        let unit = indents
            .into_iter()
            .find(|indent| !indent.is_empty())
            .unwrap_or("  ")
            .to_owned();
        let mut written = Vec::new();
        value.serialize(&mut serde_json::Serializer::with_formatter(
            &mut written,
            serde_json::ser::PrettyFormatter::with_indent(unit.as_bytes()),
        ))?;
        let label = key
            .map(|key| format!("{}: ", Value::from(key)))
            .unwrap_or_default();
        let member = format!("\n{label}{}", String::from_utf8(written)?)
            .replace('\n', &format!("{newline}{}", unit.repeat(path.len() + 1)));

        let container = self.container(path)?;
        match container.members.last() {
            Some(last) => self.0.insert_str(last.end, &format!(",{member}")),
            None => {
                let comments = self.0[container.inside.clone()].trim_end();
                self.0.replace_range(
                    container.inside.clone(),
                    &format!("{comments}{member}{newline}{}", unit.repeat(path.len())),
                );
            }
        }
        Ok(())
    }

    /// Removes the member at `path`, with the comma and the blanks that `append` would have added.
    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        let (last, outer) = path.split_last().context("the root cannot be removed")?;
        let Container {
            inside,
            members,
            keys,
        } = self.container(outer)?;
        let at = keys
            .iter()
            .rposition(|key| key == last)
            .or_else(|| last.parse().ok())
            .filter(|&at| at < members.len())
            .context("no such member")?;
        let span = match (at.checked_sub(1), members.get(at + 1)) {
            (Some(previous), _) => members[previous].end..members[at].end,
            (None, Some(next)) => members[at].start..next.start,
            (None, None) => inside,
        };
        self.0.replace_range(span, "");
        Ok(())
    }
}
