//! Adding to `steward.toml` without disturbing what is there.

use anyhow::{Context, Result};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::{FILE, parse};
use crate::text;

/// `original` with `entries` added to the list of tables called `key`, in its own encoding and line endings.
pub fn append(original: &[u8], key: &str, entries: Vec<Table>) -> Result<Vec<u8>> {
    let source = text::decode(original);
    let newline = if source.contains("\r\n") { "\r\n" } else { "\n" };
    let mut document: DocumentMut = source.parse().context(FILE)?;
    let edited = if let Some(inline) = document.get_mut(key).and_then(Item::as_array_mut) {
        inline.extend(entries.into_iter().map(Table::into_inline_table));
        text::encode_like(original, &document.to_string().replace("\r\n", "\n").replace('\n', newline))
    } else {
        // New tables go after the last byte, so that every byte before them stays as it was.
        let mut addition = DocumentMut::new();
        addition.insert(key, Item::ArrayOfTables(entries.into_iter().collect::<ArrayOfTables>()));
        let gap = if source.is_empty() {
            ""
        } else if source.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        let added = text::encode_like(original, &format!("{gap}{addition}").replace('\n', newline));
        [original, &added[text::encode_like(original, "").len()..]].concat()
    };
    parse(&text::decode(&edited)).with_context(|| format!("the change would break {FILE}, so it was not made"))?;
    Ok(edited)
}
