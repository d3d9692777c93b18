//! Adds to `steward.toml` without disturbing what is there.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::load::{Policy, find_on_disk};
use super::parse::Strictness;
use super::policy_file::FILE;
use crate::finding::Catalog;
use crate::fs::path::RepoPath;
use crate::fs::plan::{FileState, PLAIN_MODE, Plan};
use crate::fs::platform::canonicalize;
use crate::text;

/// An older steward would refuse some of the keys that this one writes.
pub const MIN_VERSION: &str = concat!(
    env!("CARGO_PKG_VERSION_MAJOR"),
    ".",
    env!("CARGO_PKG_VERSION_MINOR")
);

/// Plans a `change` to the bytes of the working tree's file, which need not exist yet.
///
/// It builds on what `plan` holds for the file. It fails if the result would not be a valid policy.
pub fn edit(
    root: &Path,
    catalog: &Catalog,
    plan: &mut Plan,
    change: impl FnOnce(&[u8]) -> Result<Vec<u8>>,
) -> Result<()> {
    let path = path_to_write(root)?;
    let before = FileState::read(&path)?;
    let (bytes, mode) = match plan.planned_state(&path).unwrap_or(&before) {
        FileState::File { bytes, mode } => (bytes.as_slice(), *mode),
        _ => (&[][..], PLAIN_MODE),
    };

    let edited = change(bytes)?;
    Policy::planned(root, &edited, catalog, Strictness::Strict)
        .with_context(|| format!("the change would break {FILE}, so it was not made"))?;

    plan.revise(&path, before, FileState::file(edited, mode));
    Ok(())
}

/// Returns the path of the file. For a symbolic link that is its target, so that the link stays.
fn path_to_write(root: &Path) -> Result<PathBuf> {
    let mut path = find_on_disk(root, FILE)?.unwrap_or_else(|| root.join(FILE));
    if path.is_symlink() {
        path = canonicalize(path)
            .with_context(|| format!("{FILE} is a link that leads nowhere; fix or remove it"))?;
    }

    ensure!(
        RepoPath::from_disk_path(root, &path).is_some(),
        "{FILE} is a link out of the repository; edit {} by hand",
        path.display()
    );
    Ok(path)
}

/// Parses the bytes of a policy file, to edit it.
pub fn open(bytes: &[u8]) -> Result<DocumentMut> {
    text::decode(bytes).parse().context(FILE)
}

/// Returns the bytes of `document`, in the encoding and with the line endings of `original`.
pub fn save_like(original: &[u8], document: &DocumentMut) -> Vec<u8> {
    let newline = text::detect_newline(&text::decode(original));
    let source = document.to_string().replace("\r\n", "\n");
    text::encode_like(original, &source.replace('\n', newline))
}

/// Sets `key` of `table`, and keeps the comments around a value that it replaces.
pub fn set_key(table: &mut dyn TableLike, key: &str, mut value: Value) {
    if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
        *value.decor_mut() = old.decor().clone();
        *old = value;
    } else {
        table.insert(key, value.into());
    }
}

/// Returns `original` with a `min-version` of this release, for a file that has gained a new key.
///
/// An older steward then asks to be upgraded, where it would otherwise not know the key.
pub fn require_this_version(original: &[u8]) -> Result<Vec<u8>> {
    let mut document = open(original)?;
    let required = document.get("min-version").and_then(Item::as_str);
    if required.is_some_and(|version| version.starts_with(MIN_VERSION)) {
        return Ok(original.to_vec());
    }

    set_key(document.as_table_mut(), "min-version", MIN_VERSION.into());
    Ok(save_like(original, &document))
}

/// Returns `original` byte for byte, then a blank line and `tables` in the same encoding and with
/// the same line endings.
pub fn append_text(original: &[u8], tables: &str) -> Vec<u8> {
    let source = text::decode(original);
    let gap = if source.is_empty() {
        ""
    } else if source.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let addition = format!("{gap}{tables}").replace('\n', text::detect_newline(&source));

    // The encoded addition starts with a byte order mark if `original` does, and one is enough.
    let encoded = text::encode_like(original, &addition);
    let mark_length = text::encode_like(original, "").len();
    [original, &encoded[mark_length..]].concat()
}

/// Returns `original` with `entries` added to the list of tables that is called `key`.
///
/// An entry that is already there is left out, because another run may just have added it.
pub fn append_tables(original: &[u8], key: &str, mut entries: Vec<Table>) -> Result<Vec<u8>> {
    let mut document = open(original)?;

    let existing = existing_entries(&document, key);
    entries.retain(|entry| !existing.contains(&keys_and_values(entry)));
    if entries.is_empty() {
        return Ok(original.to_vec());
    }

    // TOML does not let `[[key]]` extend a list that is written as `key = [...]`.
    if let Some(inline_list) = document.get_mut(key).and_then(Item::as_array_mut) {
        inline_list.extend(entries.into_iter().map(Table::into_inline_table));
        return Ok(save_like(original, &document));
    }

    let mut addition = DocumentMut::new();
    addition.insert(key, Item::ArrayOfTables(entries.into_iter().collect()));
    Ok(append_text(original, &addition.to_string()))
}

fn existing_entries(document: &DocumentMut, key: &str) -> HashSet<Vec<(String, String)>> {
    match document.get(key).cloned().map(Item::into_array_of_tables) {
        Some(Ok(tables)) => tables.iter().map(keys_and_values).collect(),
        _ => HashSet::new(),
    }
}

fn keys_and_values(table: &Table) -> Vec<(String, String)> {
    table
        .iter()
        .map(|(key, value)| (key.to_owned(), value.to_string().trim().to_owned()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds the entry `code = "b"` to the list `allow`.
    fn with_entry(original: &str) -> String {
        let mut entry = Table::new();
        entry.insert("code", toml_edit::value("b"));

        let edited = append_tables(original.as_bytes(), "allow", vec![entry]).unwrap();
        String::from_utf8(edited).unwrap()
    }

    #[test]
    fn an_addition_keeps_the_line_endings_and_one_byte_order_mark() {
        assert_eq!(
            with_entry("\u{feff}# policy\r\nbots = []"),
            "\u{feff}# policy\r\nbots = []\r\n\r\n[[allow]]\r\ncode = \"b\"\r\n"
        );
    }

    #[test]
    fn an_inline_list_is_extended_in_place() {
        assert_eq!(
            with_entry("allow = [{ code = \"a\" }]\n"),
            "allow = [{ code = \"a\" }, { code = \"b\" }]\n"
        );
    }

    #[test]
    fn an_entry_is_not_added_twice() {
        let once = with_entry("");

        assert_eq!(with_entry(&once), once);
    }
}
