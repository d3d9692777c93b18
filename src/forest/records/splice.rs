//! Writes a changed record so that what did not change keeps its bytes.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use similar::{Algorithm, DiffTag};

use crate::analysis::formatting::json::JsonLayout;
use crate::text;

const DEFAULT_INDENT: &str = "  ";

/// `Replacement` is new text for one range of the source.
struct Replacement {
    span: Range<usize>,
    text: String,
}

/// Returns the JSON object `source` with the values of `fields`. New keys go at its end.
pub fn update_object(source: &str, fields: &Map<String, Value>) -> Result<String> {
    let written: BTreeMap<String, &RawValue> = serde_json::from_str(source)?;
    let indent = indent_of(source);

    let mut replacements = Vec::new();
    let mut new_members = Vec::new();
    for (index, (key, value)) in fields.iter().enumerate() {
        let layout = JsonLayout {
            unit: indent,
            depth: 1,
            is_last: index + 1 == fields.len(),
        };
        let Some(raw) = written.get(key).map(|raw| raw.get()) else {
            new_members.push(layout.render_line(Some(key), value));
            continue;
        };

        if serde_json::from_str::<Value>(raw)? != *value {
            // A `RawValue` borrows from the source, so its address gives its offset.
            let start = raw.as_ptr().addr() - source.as_ptr().addr();
            replacements.push(Replacement {
                span: start..start + raw.len(),
                text: layout.render(Some(key), value),
            });
        }
    }

    let mut added = new_members.join(",");
    if written.is_empty() {
        added.push('\n');
    } else if !added.is_empty() {
        added.insert(0, ',');
    }
    let closing_brace = source.rfind('}').unwrap_or(0);
    let end = source[..closing_brace].trim_end().len();
    replacements.push(Replacement {
        span: end..end,
        text: added,
    });

    Ok(apply(source, replacements))
}

/// Returns the indentation of the first indented line that has a key or a string.
fn indent_of(source: &str) -> &str {
    for line in source.lines() {
        let indent = &line[..line.len() - line.trim_start().len()];
        if !indent.is_empty() && line.contains('"') {
            return indent;
        }
    }
    DEFAULT_INDENT
}

fn apply(source: &str, mut replacements: Vec<Replacement>) -> String {
    replacements.sort_by_key(|replacement| replacement.span.start);

    // Going backwards keeps the remaining offsets valid.
    let mut updated = source.to_owned();
    for replacement in replacements.into_iter().rev() {
        updated.replace_range(replacement.span, &replacement.text);
    }
    updated
}

/// Returns `changed`, whose lines end with `\n`, with the line ends of `source`.
///
/// A line that both have gets its own ending back, since a file may mix both kinds.
pub fn restore_line_ends(source: &str, changed: &str) -> String {
    let plain_source = source.replace("\r\n", "\n");
    let saved_lines = lines_with_ends(source);
    let old_lines = lines_with_ends(&plain_source);
    let new_lines = lines_with_ends(changed);

    let mut restored = String::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
        if operation.tag() == DiffTag::Equal {
            restored += &saved_lines[operation.old_range()].concat();
        } else {
            let added = new_lines[operation.new_range()].concat();
            restored += &added.replace('\n', text::detect_newline(source));
        }
    }
    restored
}

fn lines_with_ends(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn updated(source: &str, fields: &str) -> String {
        update_object(source, &serde_json::from_str(fields).unwrap()).unwrap()
    }

    #[test]
    fn an_equal_value_keeps_its_spelling() {
        let source = r#"{"a" : 2.50, "b": "\u00eb", "c": 1}"#;

        assert_eq!(
            updated(source, r#"{"a": 2.5, "b": "ë", "c": 2}"#),
            r#"{"a" : 2.50, "b": "\u00eb", "c": 2}"#
        );
    }

    #[test]
    fn a_new_key_goes_last_with_the_indentation_of_the_file() {
        assert_eq!(
            updated("{\n\t\"z\": 1\n}\n", r#"{"a": [1], "z": 2}"#),
            "{\n\t\"z\": 2,\n\t\"a\": [1]\n}\n"
        );
    }

    #[test]
    fn the_first_key_of_an_empty_object_has_no_comma() {
        assert_eq!(
            updated("{}", r#"{"a": 1, "b": 2}"#),
            "{\n  \"a\": 1,\n  \"b\": 2\n}"
        );
    }

    #[test]
    fn each_kept_line_keeps_its_own_ending() {
        assert_eq!(restore_line_ends("a\r\nb\r\n", "a\nc\n"), "a\r\nc\r\n");
        assert_eq!(restore_line_ends("a\r\nb\nc\n", "a\nb\n"), "a\r\nb\n");
    }
}
