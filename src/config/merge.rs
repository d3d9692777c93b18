//! Merges the files of a policy into one TOML table.
//!
//! Tables merge by key. Lists of tables add up, and so do the few lists in [`ADDITIVE_LISTS`]. Any
//! other value of a later file replaces that of an earlier one.

use std::collections::HashSet;

use toml_edit::{Array, Item, Key, Table, Value};

/// These lists of strings add up. Each entry stands alone, while other lists are one choice, such as
/// the types that a subject may have.
const ADDITIVE_LISTS: [&str; 5] = [
    "bots",
    "commit.forbid-trailers",
    "commit.require-trailers",
    "files.deny",
    "forest.roots",
];

/// Merges `tables`, each of which overrides those before it.
pub(super) fn merge(tables: Vec<Table>) -> Table {
    let merged = tables.into_iter().reduce(|mut earlier, later| {
        // It is relative to the file that it is in, and has been followed already.
        earlier.remove("extends");
        merge_tables("", earlier, later)
    });
    merged.unwrap_or_default()
}

/// Returns whether the list of strings at the dotted key `path` adds up.
pub(super) fn is_additive(path: &str) -> bool {
    ADDITIVE_LISTS.contains(&path)
}

/// Returns the dotted key of `name` in the table at `path`.
pub(super) fn dotted(path: &str, name: &str) -> String {
    let name = Key::new(name);
    if path.is_empty() {
        return name.to_string();
    }
    format!("{path}.{name}")
}

fn merge_tables(path: &str, mut earlier: Table, mut later: Table) -> Table {
    // The codes in `[severity]` may be written in any letter case.
    let respelled: HashSet<String> = later.iter().map(|(key, _)| key.to_lowercase()).collect();
    earlier.retain(|key, _| later.contains_key(key) || !respelled.contains(&key.to_lowercase()));

    // Going backwards makes each removal cheap.
    let names: Vec<String> = earlier.iter().map(|(key, _)| key.to_owned()).collect();
    let entries = names
        .iter()
        .rev()
        .filter_map(|name| earlier.remove_entry(name));
    for (key, inherited) in entries {
        if let Some(own) = later.get_mut(&key) {
            *own = merge_items(&dotted(path, &key), inherited, std::mem::take(own));
        } else {
            later.insert_formatted(&key, inherited);
        }
    }
    later
}

fn merge_items(path: &str, earlier: Item, later: Item) -> Item {
    if earlier.is_table_like() && later.is_table_like() {
        let [earlier, later] = [earlier, later].map(|item| item.into_table().unwrap_or_default());
        return Item::Table(merge_tables(path, earlier, later));
    }

    if is_additive(path)
        && let (Some(earlier), Some(later)) = (earlier.as_array(), later.as_array())
    {
        return Item::Value(Value::Array(add_strings(earlier, later)));
    }

    if is_list_of_tables(&earlier) && (is_list_of_tables(&later) || is_empty_list(&later)) {
        return add_tables(earlier, later);
    }
    later
}

fn add_strings(earlier: &Array, later: &Array) -> Array {
    let mut seen = HashSet::new();
    let mut all = Array::new();
    for value in earlier.iter().chain(later) {
        if seen.insert(value.as_str()) {
            all.push_formatted(value.clone());
        }
    }
    all
}

/// Joins two lists of tables. A later entry replaces the earlier ones that have the same `name`.
fn add_tables(earlier: Item, later: Item) -> Item {
    let [mut all, later] =
        [earlier, later].map(|list| list.into_array_of_tables().unwrap_or_default());

    let replaced: HashSet<&str> = later.iter().filter_map(name_of).collect();
    all.retain(|entry| name_of(entry).is_none_or(|name| !replaced.contains(name)));
    all.extend(later);
    Item::ArrayOfTables(all)
}

fn name_of(entry: &Table) -> Option<&str> {
    entry.get("name")?.as_str()
}

/// Returns whether `item` is a list of one table or more, in either of TOML's forms.
pub(super) fn is_list_of_tables(item: &Item) -> bool {
    match item.as_array() {
        Some(list) => !list.is_empty() && list.iter().all(Value::is_inline_table),
        None => item.is_array_of_tables(),
    }
}

fn is_empty_list(item: &Item) -> bool {
    item.as_array().is_some_and(Array::is_empty)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use toml_edit::DocumentMut;

    use super::*;

    fn merged(sources: &[&str]) -> serde_json::Value {
        let parse = |source: &&str| source.parse::<DocumentMut>().unwrap().into_table();
        let table = merge(sources.iter().map(parse).collect());
        toml_edit::de::from_document(DocumentMut::from(table)).unwrap()
    }

    #[test]
    fn tables_merge_by_key_however_they_are_written() {
        let sources = [
            "[a]\nx = 1\ny = 1\nz = 1",
            "a = { y = 2, z = 2 }",
            "a.z = 3",
        ];

        assert_eq!(merged(&sources), json!({"a": {"x": 1, "y": 2, "z": 3}}));
    }

    #[test]
    fn only_some_lists_of_strings_add_up() {
        let result = merged(&[
            "files.deny = ['a', 'b']\ncommit.types = ['a']\nbots = ['a']",
            "files.deny = ['b', 'c']\ncommit.types = ['b']\nbots = []",
        ]);

        assert_eq!(result["files"]["deny"], json!(["a", "b", "c"]));
        assert_eq!(result["commit"]["types"], json!(["b"]));
        assert_eq!(result["bots"], json!(["a"]));
    }

    #[test]
    fn lists_of_tables_add_up_and_a_name_replaces() {
        let result = merged(&[
            "[[build]]\nrun = 'a'\n[[build]]\nname = 'n'\nrun = 'b'\ndir = 'd'",
            "build = []",
            "build = [{ name = 'n', run = 'c' }, { name = 'n', run = 'd' }]",
        ]);

        let expected = json!([{"run": "a"}, {"name": "n", "run": "c"}, {"name": "n", "run": "d"}]);
        assert_eq!(result["build"], expected);
    }

    #[test]
    fn a_key_in_another_letter_case_overrides_too() {
        let result = merged(&["severity.debug = 'off'", "severity.Debug = 'error'"]);

        assert_eq!(result["severity"], json!({"Debug": "error"}));
    }
}
