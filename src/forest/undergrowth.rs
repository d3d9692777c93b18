//! The undergrowth step finds work that was done twice.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::file_names::{key_words, name_words, stem};
use crate::analysis::conventions::{self, words};
use crate::analysis::language;
use crate::analysis::near_duplicates::{self, NEAR_DUPLICATE_SIMILARITY, NearDuplicates};
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;

/// From this similarity on, two files look alike.
const LOOK_ALIKE: f64 = 0.3;

/// With fewer shared lines than this, two short files look alike by chance.
const MIN_LOOK_ALIKE_LINES: usize = 12;
const MIN_NEAR_DUPLICATE_LINES: usize = 6;

/// Files with one of these words in their names are alike by design, unless they are source.
const BOILERPLATE_WORDS: [&str; 5] = ["lock", "lockb", "license", "licence", "copying"];

/// `Undergrowth` holds the work that a tree seems to hold twice.
#[derive(Debug, Default)]
pub struct Undergrowth {
    /// These pairs share most of their lines.
    pub near_copies: Vec<NearDuplicates>,
    /// These pairs share many lines, but too few to be copies.
    pub look_alikes: Vec<NearDuplicates>,
    /// Each is a group of source files whose names say the same.
    pub namesakes: Vec<Vec<String>>,
}

impl Undergrowth {
    /// Compares all the files of `tree`, by their lines and by their names.
    pub fn find(tree: &Tree<'_>) -> Result<Self> {
        let mut undergrowth = Self::default();

        for pair in near_duplicates::find(tree, LOOK_ALIKE)? {
            if pair.paths.iter().any(is_alike_by_design) {
                continue;
            }

            if pair.similarity >= NEAR_DUPLICATE_SIMILARITY {
                if pair.shared_lines >= MIN_NEAR_DUPLICATE_LINES {
                    undergrowth.near_copies.push(pair);
                }
            } else if pair.shared_lines >= MIN_LOOK_ALIKE_LINES {
                undergrowth.look_alikes.push(pair);
            }
        }

        undergrowth.namesakes = find_namesakes(&tree.paths()?);
        Ok(undergrowth)
    }
}

/// Returns whether `path` is a sample, another edition of a page, a lock file or a licence.
fn is_alike_by_design(path: &RepoPath) -> bool {
    if conventions::holds_samples(&path.parent()) || conventions::is_derived_copy(path) {
        return true;
    }
    !language::is_source(path)
        && words(&path.name()).any(|word| BOILERPLATE_WORDS.contains(&word.as_str()))
}

fn find_namesakes(paths: &[RepoPath]) -> Vec<Vec<String>> {
    let mut by_words: BTreeMap<BTreeSet<String>, Vec<String>> = BTreeMap::new();
    for path in paths {
        if !language::is_source(path) || is_alike_by_design(path) || is_test(path) {
            continue;
        }

        // A name of one word, such as `config`, turns up in many folders for good reasons.
        let words = key_words(&stem(path));
        if words.len() > 1 {
            by_words.entry(words).or_default().push(path.to_string());
        }
    }
    by_words
        .into_values()
        .filter(|group| group.len() > 1)
        .collect()
}

/// Recognises a test, which is meant to be named after what it tests.
fn is_test(path: &RepoPath) -> bool {
    name_words(&path.name())
        .iter()
        .any(|word| word == "test" || word == "spec")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn namesakes_are_source_files_with_several_words_in_common() {
        let paths = [
            "a/config.py",
            "b/config.py",
            "latest_price.md",
            "latest_price.py",
            "latest_price.test.js",
            "web/latestPricesV2.js",
        ];

        let namesakes = find_namesakes(&paths.map(RepoPath::new));

        assert_eq!(namesakes, [["latest_price.py", "web/latestPricesV2.js"]]);
    }

    #[test]
    fn a_lock_file_is_alike_by_design_and_source_about_locks_is_not() {
        assert!(is_alike_by_design(&RepoPath::new("web/package-lock.json")));
        assert!(!is_alike_by_design(&RepoPath::new("src/lock.rs")));
    }
}
