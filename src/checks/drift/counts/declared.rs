//! Evaluates the `[[count]]` entries of `steward.toml`.

use anyhow::{Context, Result, bail};
use foldhash::HashSet;
use serde_json::Value;

use crate::analysis::conventions::words;
use crate::analysis::inventory::{self, Inventory, InventoryKind};
use crate::analysis::limits::MAX_TEXT_BYTES;
use crate::analysis::tree::Tree;
use crate::checks::drift::phrases::Phrase;
use crate::config::{Count, FILE};
use crate::fs::path::RepoPath;
use crate::text::byte_size;

/// Returns the `[[count]]` whose name has the phrase's noun, most of its labels, and no other word.
pub fn best_match<'c>(declared: &'c [Count], phrase: &Phrase) -> Option<&'c Count> {
    let labels: Vec<String> = phrase
        .labels
        .iter()
        .flat_map(|label| words(label))
        .collect();

    declared
        .iter()
        .filter(|count| count.noun() == phrase.noun)
        .filter(|count| count.labels().iter().all(|label| labels.contains(label)))
        .max_by_key(|count| count.labels().len())
}

/// Returns the `[[count]]` of all that `noun` names.
pub fn without_labels<'c>(declared: &'c [Count], noun: &str) -> Option<&'c Count> {
    let mut declared = declared.iter();
    declared.rfind(|count| count.noun() == noun && count.labels().is_empty())
}

/// Returns the number that `count` comes to in `tree`.
pub fn total(tree: &Tree<'_>, inventory: &Inventory, count: &Count) -> Result<usize> {
    let Some(file) = &count.json else {
        return count_files(tree, inventory, count);
    };

    count_items_in_file(tree, &RepoPath::new(file), count)
        .with_context(|| format!("cannot count {} in {file}, as {FILE} asks", count.name))
}

/// Counts the files that the globs of `count` match.
///
/// A glob that finds skills, agents or commands counts them as the inventory does, and so leaves out
/// a README, a sample or a retired one.
fn count_files(tree: &Tree<'_>, inventory: &Inventory, count: &Count) -> Result<usize> {
    let kind = InventoryKind::named(&count.noun());
    let components: HashSet<&RepoPath> = inventory
        .described()
        .filter(|component| Some(component.kind) == kind)
        .map(|component| &component.path)
        .collect();

    let files = tree.files()?;
    let mut counted = HashSet::default();
    for glob in count.each_glob() {
        let mut matched: Vec<&RepoPath> = files
            .iter()
            .filter(|file| !file.is_link)
            .map(|file| &file.path)
            .filter(|path| glob.matches(path) && !inventory::is_stewards_skill(path))
            .collect();

        if matched.iter().any(|path| components.contains(path)) {
            matched.retain(|path| components.contains(path));
        }
        counted.extend(matched);
    }
    Ok(counted.len())
}

fn count_items_in_file(tree: &Tree<'_>, file: &RepoPath, count: &Count) -> Result<usize> {
    let text = tree
        .text_at(file)?
        .with_context(|| format!("it is missing, or over {}", byte_size(MAX_TEXT_BYTES)))?;
    count_items(&text, count)
}

/// Counts the items of the array or object that `count` names in the JSON `text`.
fn count_items(text: &str, count: &Count) -> Result<usize> {
    let json: Value = serde_json::from_str(text).context("it is not valid JSON")?;

    let mut list = &json;
    for key in count.list.iter().flat_map(|keys| keys.split('.')) {
        list = &list[key];
    }

    let is_counted = |item: &&Value| passes_filter(item, count);
    match list {
        Value::Array(items) => Ok(items.iter().filter(is_counted).count()),
        Value::Object(items) => Ok(items.values().filter(is_counted).count()),
        _ => bail!("`list` names no list in it"),
    }
}

/// Returns whether `item` has every value that `where` asks for. A flag that is left out is false.
fn passes_filter(item: &Value, count: &Count) -> bool {
    count.filter.iter().all(|(key, wanted)| {
        let value = &item[key];
        value == wanted || (value.is_null() && *wanted == false)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::drift::phrases::Wording;

    /// Returns a count with the JSON `keys`, each of which ends in a comma.
    fn count(keys: &str) -> Count {
        serde_json::from_str(&format!(r#"{{{keys} "name": "skills"}}"#)).unwrap()
    }

    #[test]
    fn the_count_with_most_of_a_phrases_labels_is_chosen() {
        let declared = ["free skills", "total skills", "free agents"]
            .map(|name| Count::of_paths(name, "*").unwrap());
        let chosen = |label: &str| {
            let phrase = Phrase::new(6, 0..1, "skill".into(), Wording::Plain);
            let best = best_match(&declared, &phrase.with_labels(vec![label.into()]));
            best.unwrap().name.clone()
        };

        assert_eq!(chosen("free-tier"), "free skills");
        assert_eq!(chosen("writing"), "total skills");
    }

    #[test]
    fn an_array_or_an_object_is_counted_at_any_depth() {
        let nested = r#"{"a": {"b": {"x": 1, "y": 2}}}"#;

        assert_eq!(count_items("[1, 2, 3]", &count("")).unwrap(), 3);
        assert_eq!(count_items(nested, &count(r#""list": "a.b","#)).unwrap(), 2);
    }

    #[test]
    fn a_flag_that_is_left_out_is_false() {
        let items = r#"[{}, {"pro": false}, {"pro": true}]"#;

        let free = count(r#""where": {"pro": false},"#);
        let paid = count(r#""where": {"pro": true},"#);

        assert_eq!(count_items(items, &free).unwrap(), 2);
        assert_eq!(count_items(items, &paid).unwrap(), 1);
    }

    #[test]
    fn a_file_without_the_list_is_an_error() {
        let error = |text| count_items(text, &count(r#""list": "a","#)).unwrap_err();

        assert_eq!(error("{").to_string(), "it is not valid JSON");
        assert_eq!(error("{}").to_string(), "`list` names no list in it");
    }
}
