//! Writing a changed record so that what did not change keeps its bytes.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use similar::{Algorithm, DiffTag};

use crate::text;

/// `source`, a JSON object, with each value that differs in `fields` replaced, and the new keys at its end.
pub fn object(source: &str, fields: &Map<String, Value>) -> Result<String> {
    let written: BTreeMap<String, &RawValue> = serde_json::from_str(source)?;
    let indents = source.lines().filter_map(|line| {
        line.strip_suffix(line.trim_start())
            .filter(|_| line.contains('"'))
    });
    let indent = indents
        .into_iter()
        .find(|indent| !indent.is_empty())
        .unwrap_or("  ");
    let render = |value: &Value| -> Result<String> {
        let mut bytes = Vec::new();
        value.serialize(&mut Serializer::with_formatter(
            &mut bytes,
            PrettyFormatter::with_indent(indent.as_bytes()),
        ))?;
        Ok(String::from_utf8(bytes)?.replace('\n', &format!("\n{indent}")))
    };
    let (mut edits, mut added) = (Vec::new(), String::new());
    for (key, value) in fields {
        match written.get(key).map(|raw| raw.get()) {
            Some(raw) if serde_json::from_str::<Value>(raw)? == *value => {}
            Some(raw) => {
                let start = raw.as_ptr().addr() - source.as_ptr().addr();
                edits.push((start..start + raw.len(), render(value)?));
            }
            None => {
                added += &format!(
                    ",\n{indent}{}: {}",
                    Value::from(key.as_str()),
                    render(value)?
                )
            }
        }
    }
    let end = source[..source.rfind('}').unwrap_or(0)].trim_end().len();
    edits.push((
        end..end,
        if written.is_empty() {
            added.replacen(',', "", 1) + "\n"
        } else {
            added
        },
    ));
    edits.sort_by_key(|(span, _)| span.start);
    let mut spliced = source.to_owned();
    edits
        .into_iter()
        .rev()
        .for_each(|(span, with)| spliced.replace_range(span, &with));
    Ok(spliced)
}

/// `changed` has plain line ends. Each line that `source` has too gets back its own, and the others get the file's.
pub fn line_ends(source: &str, changed: &str) -> String {
    let plain = source.replace("\r\n", "\n");
    let [saved, old, new] =
        [source, &plain, changed].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let piece =
        |(tag, kept, written): (_, std::ops::Range<usize>, std::ops::Range<usize>)| match tag {
            DiffTag::Equal => saved[kept].concat(),
            _ => new[written]
                .concat()
                .replace('\n', text::newline_of(source)),
        };
    similar::capture_diff_slices(Algorithm::Myers, &old, &new)
        .iter()
        .map(|step| piece(step.as_tag_tuple()))
        .collect()
}
