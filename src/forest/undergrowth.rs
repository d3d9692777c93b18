//! Work that was done twice: near copies, look-alike files, and names that say the same.

use std::collections::BTreeMap;

use anyhow::Result;

use super::planting;
use crate::analysis::conventions::{self, words};
use crate::analysis::near_duplicates::{self, NEAR_COPY, NearDuplicates};
use crate::analysis::references::Language;
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;

const LOOK_ALIKE: f64 = 0.3;
/// Below this, two short files are alike by chance.
const FEWEST_ALIKE_LINES: usize = 12;
const FEWEST_COPIED_LINES: usize = 6;
/// Files with one of these in their name are alike by design.
const STOCK: [&str; 5] = ["lock", "lockb", "license", "licence", "copying"];

pub struct Undergrowth {
    pub copies: Vec<NearDuplicates>,
    pub alike: Vec<NearDuplicates>,
    pub namesakes: Vec<Vec<String>>,
}

pub fn full_scan(tree: &Tree<'_>) -> Result<Undergrowth> {
    let is_own = |path: &RepoPath| {
        !conventions::holds_samples(&path.parent())
            && !conventions::is_edition(path)
            && (Language::of(path).is_some()
                || !words(&path.name()).any(|word| STOCK.contains(&&*word)))
    };
    let mut pairs = near_duplicates::find(tree, LOOK_ALIKE)?;
    pairs.retain(|pair| {
        let fewest = if pair.likeness >= NEAR_COPY {
            FEWEST_COPIED_LINES
        } else {
            FEWEST_ALIKE_LINES
        };
        pair.paths.iter().all(is_own) && pair.shared_lines >= fewest
    });
    let mut by_words: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for path in tree
        .paths()?
        .iter()
        .filter(|path| Language::of(path).is_some() && is_own(path))
    {
        let is_test = planting::name_words(&path.name())
            .iter()
            .any(|word| word == "test" || word == "spec");
        let words = planting::telling_words(&planting::stem(path));
        if words.len() > 1 && !is_test {
            by_words.entry(words).or_default().push(path.to_string());
        }
    }
    let namesakes: Vec<_> = by_words
        .into_values()
        .filter(|paths| paths.len() > 1)
        .collect();
    let alike = pairs.split_off(pairs.partition_point(|pair| pair.likeness >= NEAR_COPY));
    Ok(Undergrowth {
        copies: pairs,
        alike,
        namesakes,
    })
}
