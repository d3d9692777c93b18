//! The greenwood step advises whether to add a file now, under this name and in this place.

use anyhow::Result;

use super::file_names::{has_version, key_words, name_words, stem};
use super::records::{HOW_TO_END_A_FIRE, Prescription, Records, Season};
use crate::analysis::conventions::{WORDS, has_phrase, slug};
use crate::analysis::tree::Tree;
use crate::config::Forest;
use crate::fs::path::RepoPath;
use crate::text::join_with_and;

const MAX_NAME_WORDS: usize = 4;
/// A name that this many folders have is one that a tool or a layout asks for.
const MIN_USES_OF_A_CONVENTION: usize = 3;
/// From this similarity on, two spellings are taken for one name.
const SIMILAR_SPELLING: f64 = 0.85;

/// `PlantingAdvice` says what speaks against adding one file or folder.
#[derive(Debug)]
pub struct PlantingAdvice {
    /// This is what the user means to add.
    pub path: RepoPath,
    /// This is the current season.
    pub season: Season,
    /// Any one of these means that it should not be added.
    pub objections: Vec<String>,
    /// These are for the user to weigh.
    pub cautions: Vec<String>,
}

impl PlantingAdvice {
    /// Checks the season, the name and the place of `path`. `tree` is the working tree.
    pub fn new(
        tree: &Tree<'_>,
        settings: &Forest,
        records: &Records<'_>,
        path: RepoPath,
    ) -> Result<Self> {
        let current = records.season()?;
        let mut objections = Vec::new();
        let mut cautions = Vec::new();

        let prescription = records.state().prescription();
        if !prescription.is_some_and(|prescription| is_prescribed(&prescription, &path)) {
            match current.season {
                Season::Fire => objections.push(format!(
                    "it is {current}; {HOW_TO_END_A_FIRE}, or prescribe this"
                )),
                Season::Maintenance => {
                    cautions.push(format!("it is {current}; ask whether this can wait"));
                }
                Season::Growth | Season::Balanced => {}
            }
        }

        objections.extend(obstacles(tree, &path)?);
        cautions.extend(name_cautions(&path, tree.paths()?));
        cautions.extend(place_cautions(tree, settings, &path)?);

        Ok(Self {
            path,
            season: current.season,
            objections,
            cautions,
        })
    }

    /// Returns whether the file may be added.
    pub fn is_allowed(&self) -> bool {
        self.objections.is_empty()
    }
}

/// Returns whether the prescription mentions the name of `path`, or lists the path.
fn is_prescribed(prescription: &Prescription, path: &RepoPath) -> bool {
    has_phrase(&slug(&prescription.what), &slug(&stem(path)))
        || prescription
            .planned_files()
            .is_some_and(|globs| globs.matches(path))
}

/// Describes the files that are in the way of `path`.
fn obstacles(tree: &Tree<'_>, path: &RepoPath) -> Result<Vec<String>> {
    let root = tree.repo().require_root()?;
    let mut obstacles = Vec::new();

    // The disk has the ignored files too.
    let is_on_disk = root.join(path.as_path()).symlink_metadata().is_ok();
    if is_on_disk || tree.has(path.bytes())? {
        obstacles.push(format!("{path} is there already"));
    } else if let Some(in_another_case) = tree.find_in_other_case(path)? {
        obstacles.push(format!("{in_another_case} is there already"));
    }

    let mut folders = path.folders().map(RepoPath::new);
    if let Some(file) = folders.find(|folder| root.join(folder.as_path()).is_file()) {
        obstacles.push(format!("{file} is a file, not a folder"));
    }
    Ok(obstacles)
}

fn name_cautions(path: &RepoPath, existing: Vec<RepoPath>) -> Vec<String> {
    let words = name_words(&stem(path));
    let mut cautions = Vec::new();

    let without_numbers = words.iter().filter(|word| word.parse::<u64>().is_err());
    if without_numbers.count() > MAX_NAME_WORDS {
        cautions.push(format!(
            "the name has over {MAX_NAME_WORDS} words, so it may have more than one job"
        ));
    }
    if has_version(&words) {
        let advice = "change what exists, and let git keep the versions";
        cautions.push(format!("the name has a version in it; {advice}"));
    }
    if words.iter().all(|word| WORDS.forestry.vague.has(word)) {
        cautions.push("the name does not say what it does".to_owned());
    }

    let similar = similar_names(path, existing);
    if !similar.is_empty() {
        cautions.push(format!(
            "the name is like that of {}; see whether that should grow instead",
            join_with_and(&similar)
        ));
    }
    cautions
}

/// Returns the `existing` files whose names say the same as that of `path`, or nearly.
fn similar_names(path: &RepoPath, mut existing: Vec<RepoPath>) -> Vec<String> {
    existing.retain(|other| other != path);

    let own_stem = stem(path);
    let own_words = key_words(&own_stem);
    if own_words.is_empty() || is_conventional_name(path, &existing) {
        return Vec::new();
    }

    let own_spelling = slug(&own_stem);
    let mut similar = Vec::new();
    for other in existing {
        let other_stem = stem(&other);
        if key_words(&other_stem) == own_words
            || strsim::normalized_levenshtein(&slug(&other_stem), &own_spelling) >= SIMILAR_SPELLING
        {
            similar.push(other.to_string());
        }
    }
    similar
}

/// Returns whether the name of `path` is one that many folders are meant to have.
fn is_conventional_name(path: &RepoPath, others: &[RepoPath]) -> bool {
    let own_stem = stem(path);
    let uses = others
        .iter()
        .filter(|other| other.name() == path.name() && stem(other) == own_stem);
    own_stem.eq_ignore_ascii_case("readme") || uses.count() >= MIN_USES_OF_A_CONVENTION
}

fn place_cautions(tree: &Tree<'_>, settings: &Forest, path: &RepoPath) -> Result<Vec<String>> {
    let mut cautions = Vec::new();

    if let Some(topology) = &settings.topology
        && !topology.matches(path)
    {
        cautions.push("the place is outside the topology that steward.toml declares".to_owned());
    }

    // A new file may bring one new folder with it.
    let above_folder = path.parent().parent();
    if !tree.has(above_folder.bytes())? {
        cautions.push(format!(
            "the place is below {above_folder}, which does not exist"
        ));
    }

    if tree.is_ignored(path)? {
        cautions.push("git ignores that place".to_owned());
    }
    Ok(cautions)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cautions(path: &str) -> Vec<String> {
        let existing = [
            "src/price_list.py",
            "README.md",
            "a/urls.py",
            "b/urls.py",
            "c/urls.py",
        ];
        name_cautions(&RepoPath::new(path), existing.map(RepoPath::new).to_vec())
    }

    #[test]
    fn a_poor_name_gets_a_caution() {
        let cases = [
            ("src/cart_v2.py", "has a version"),
            ("src/listPrices.js", "like that of src/price_list.py"),
            ("src/price_lust.py", "like that of src/price_list.py"),
            ("src/utils.py", "does not say"),
            ("src/read_and_sort_the_orders.py", "over 4 words"),
        ];
        for (path, words) in cases {
            assert!(cautions(path).concat().contains(words), "{path}");
        }
    }

    #[test]
    fn a_plain_or_conventional_name_gets_none() {
        let paths = [
            "cart.py",
            "new_order.py",
            "0003_add_tax_to_orders.sql",
            "utf_8.py",
            "web/README.md",
            "d/urls.py",
        ];
        for path in paths {
            assert_eq!(cautions(path), [""; 0], "{path}");
        }
    }

    #[test]
    fn a_prescription_covers_what_it_mentions_or_lists() {
        let prescription =
            Prescription::new("Add the cart", "it sums", &[], &["web/**".into()]).unwrap();
        let covers = |path| is_prescribed(&prescription, &RepoPath::new(path));

        assert!(covers("src/cart.py"));
        assert!(covers("web/basket.js"));
        assert!(!covers("src/wishlist.py"));
    }
}
