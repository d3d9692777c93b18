//! Adding to `steward.toml` without disturbing what is there.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::{FILE, find_on_disk, parse};
use crate::fs::path::RepoPath;
use crate::fs::plan::{Entry, PLAIN, Plan};
use crate::text;

/// Plans `change` to the working tree's file, which need not exist. A link to it stays a link.
pub fn edit(
    root: &Path,
    catalog: &crate::finding::Catalog,
    plan: &mut Plan,
    change: impl FnOnce(&[u8]) -> Result<Vec<u8>>,
) -> Result<()> {
    let path = find_on_disk(root, FILE)?.unwrap_or_else(|| root.join(FILE));
    let path = if path.is_symlink() {
        dunce::canonicalize(path)
            .with_context(|| format!("{FILE} is a link that leads nowhere; mend it"))?
    } else {
        path
    };
    ensure!(
        RepoPath::within(root, &path).is_some(),
        "{FILE} is a link out of the repository; edit {} by hand",
        path.display()
    );
    let before = Entry::read(&path)?;
    let (bytes, mode) = if let Entry::File { bytes, mode } = &before {
        (&bytes[..], *mode)
    } else {
        (&[][..], PLAIN)
    };
    let edited = change(bytes)?;
    parse(&text::decode(&edited), catalog)
        .with_context(|| format!("the change would break {FILE}, so it was not made"))?;
    plan.change(&path, before, Entry::file(edited, mode));
    Ok(())
}

/// `original`, byte for byte, then a blank line and `tables` in its encoding and line endings.
pub fn append_text(original: &[u8], tables: &str) -> Vec<u8> {
    let source = text::decode(original);
    let gap = if source.is_empty() {
        ""
    } else if source.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let added = text::encode_like(
        original,
        &format!("{gap}{tables}").replace('\n', text::newline_of(&source)),
    );
    [original, &added[text::encode_like(original, "").len()..]].concat()
}

fn content(table: &Table) -> Vec<(String, String)> {
    table
        .iter()
        .map(|(key, value)| (key.to_owned(), value.to_string().trim().to_owned()))
        .collect()
}

/// `original` with `entries` added to the list of tables called `key`, less any that another run has just added.
pub fn append_tables(original: &[u8], key: &str, mut entries: Vec<Table>) -> Result<Vec<u8>> {
    let source = text::decode(original);
    let mut document: DocumentMut = source.parse().context(FILE)?;
    let there = document
        .get(key)
        .cloned()
        .and_then(|list| list.into_array_of_tables().ok())
        .unwrap_or_default();
    let there: HashSet<_> = there.iter().map(content).collect();
    entries.retain(|entry| !there.contains(&content(entry)));
    if entries.is_empty() {
        return Ok(original.to_vec());
    }
    if let Some(inline) = document.get_mut(key).and_then(Item::as_array_mut) {
        inline.extend(entries.into_iter().map(Table::into_inline_table));
        return Ok(text::encode_like(
            original,
            &document
                .to_string()
                .replace("\r\n", "\n")
                .replace('\n', text::newline_of(&source)),
        ));
    }
    let mut addition = DocumentMut::new();
    addition.insert(
        key,
        Item::ArrayOfTables(entries.into_iter().collect::<ArrayOfTables>()),
    );
    Ok(append_text(original, &addition.to_string()))
}
