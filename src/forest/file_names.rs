//! Splits a file's name into the words that say what the file is.

use std::collections::BTreeSet;

use crate::analysis::conventions::{WORDS, words};
use crate::fs::path::RepoPath;

/// A file with one of these stems goes by the name of its folder.
const FOLDER_STEMS: [&str; 4] = ["skill", "mod", "index", "__init__"];
/// At the end of a name, these mark another version of a file. A higher number, as in `utf_8`, more
/// often means something else.
const VERSION_WORDS: [&str; 6] = ["new", "final", "simple", "2", "3", "4"];
/// A shorter word that ends with `s`, such as `css`, is not taken for a plural.
const MIN_PLURAL_LENGTH: usize = 4;

/// Returns what a file is called, which for `SKILL.md` or `mod.rs` is its folder's name.
pub fn stem(path: &RepoPath) -> String {
    let name = path.name();
    let stem = name
        .trim_start_matches('.')
        .split('.')
        .next()
        .unwrap_or_default();

    if FOLDER_STEMS.contains(&stem.to_lowercase().as_str()) && !path.parent().is_root() {
        return path.parent().name().into_owned();
    }
    stem.to_owned()
}

/// Returns the words of `name` in the singular and in lower case. `camelCase` is two words.
pub fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    words(&spaced).map(singular).collect()
}

fn singular(mut word: String) -> String {
    if word.len() >= MIN_PLURAL_LENGTH && word.ends_with('s') {
        word.pop();
    }
    word
}

/// Returns whether a name ends as `cart_v2` and `cart_new` do. `new_order` has no version.
pub fn has_version(words: &[String]) -> bool {
    let [_, .., last] = words else {
        return false;
    };

    let is_numbered = last
        .strip_prefix('v')
        .is_some_and(|number| number.parse::<u32>().is_ok());
    is_numbered || VERSION_WORDS.contains(&last.as_str()) || WORDS.forestry.worn.has(last)
}

/// Returns the words of `stem` without those that mark a version, and in no order.
pub fn key_words(stem: &str) -> BTreeSet<String> {
    let mut words = name_words(stem);
    while has_version(&words) {
        words.pop();
    }
    words.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_stands_for_its_folder_has_the_folders_name() {
        let cases = [
            ("skills/tidy/SKILL.md", "tidy"),
            ("src/cart/mod.rs", "cart"),
            ("index.js", "index"),
            ("web/.eslintrc.base.json", "eslintrc"),
        ];
        for (path, expected) in cases {
            assert_eq!(stem(&RepoPath::new(path)), expected);
        }
    }

    #[test]
    fn words_are_singular_and_camel_case_is_split() {
        assert_eq!(name_words("listPrices_css"), ["list", "price", "css"]);
    }

    #[test]
    fn only_the_last_of_several_words_can_be_a_version() {
        for name in ["cart_v12", "cart_new", "cart_2", "cart_old"] {
            assert!(has_version(&name_words(name)), "{name}");
        }
        for name in ["new_order", "utf_8", "0003_orders", "v2"] {
            assert!(!has_version(&name_words(name)), "{name}");
        }
    }

    #[test]
    fn key_words_ignore_order_and_versions() {
        assert_eq!(key_words("pricesLatestV2_final"), key_words("latest_price"));
    }
}
