//! Whether something new should be planted now, under this name and in this place.

use std::collections::BTreeSet;

use anyhow::Result;

use super::records::{Season, State};
use crate::analysis::conventions::{WORDS, has_phrase, slug, words};
use crate::analysis::tree::Tree;
use crate::config::{Forest, Globs};
use crate::fs::path::RepoPath;
use crate::text::listed;

const MOST_WORDS: usize = 4;
/// A name that this many folders have is what a tool or a layout asks for.
const FEWEST_FOR_CONVENTION: usize = 3;

#[derive(Default)]
pub struct Advice {
    pub objections: Vec<String>,
    pub cautions: Vec<String>,
}

/// What a file is called, which for `SKILL.md` or `mod.rs` is its folder's name.
pub fn stem(path: &RepoPath) -> String {
    let name = path.name();
    let stem = name
        .trim_start_matches('.')
        .split('.')
        .next()
        .unwrap_or_default();
    let is_folders = matches!(
        &*stem.to_lowercase(),
        "skill" | "mod" | "index" | "__init__"
    ) && !path.parent().is_root();
    if is_folders {
        path.parent().name().into()
    } else {
        stem.into()
    }
}

/// A name's words in the singular, with `camelCase` parted too.
pub fn name_words(stem: &str) -> Vec<String> {
    let spaced: String = stem
        .chars()
        .zip(" ".chars().chain(stem.chars()))
        .flat_map(|(c, before)| {
            [
                (c.is_uppercase() && before.is_lowercase()).then_some(' '),
                Some(c),
            ]
        })
        .flatten()
        .collect();
    words(&spaced)
        .map(|word| {
            word.strip_suffix('s')
                .filter(|bare| bare.len() > 2)
                .map_or(word.clone(), str::to_owned)
        })
        .collect()
}

/// Whether a name ends as `cart_v2` and `cart_new` do. `new_order` and `0003_orders` have no version.
fn has_version(words: &[String]) -> bool {
    let [_, .., last] = words else { return false };
    let is_numbered = last
        .strip_prefix('v')
        .map_or(matches!(last.as_bytes(), [b'2'..=b'4']), |number| {
            number.parse::<u32>().is_ok()
        });
    is_numbered
        || matches!(last.as_str(), "new" | "final" | "simple")
        || WORDS.forestry.worn.has(last)
}

/// The words that say what a thing is, in no order.
pub fn telling_words(stem: &str) -> BTreeSet<String> {
    let mut words = name_words(stem);
    while has_version(&words) {
        words.pop();
    }
    words.into_iter().collect()
}

/// The files whose names say the same as `path`'s, or nearly.
fn namesakes(tree: &Tree<'_>, path: &RepoPath) -> Result<Vec<String>> {
    let mut others = tree.paths()?;
    others.retain(|other| other != path);
    let own = stem(path);
    let is_convention = own.eq_ignore_ascii_case("readme")
        || others
            .iter()
            .filter(|other| stem(other) == own && other.name() == path.name())
            .count()
            >= FEWEST_FOR_CONVENTION;
    let (words, spelling) = (telling_words(&own), slug(&own));
    let is_alike = |theirs: &str| {
        telling_words(theirs) == words
            || strsim::normalized_levenshtein(&slug(theirs), &spelling) >= 0.85
    };
    others.retain(|other| !is_convention && !words.is_empty() && is_alike(&stem(other)));
    Ok(others.iter().map(ToString::to_string).collect())
}

pub fn advise(
    tree: &Tree<'_>,
    settings: &Forest,
    state: &State,
    path: &RepoPath,
) -> Result<Advice> {
    let mut advice = Advice::default();
    let (stem, (season, why)) = (stem(path), state.season());
    let own = name_words(&stem);
    let is_prescribed = state.prescription().is_some_and(|prescription| {
        has_phrase(&slug(&prescription.what), &slug(&stem))
            || Globs::try_from(prescription.files).is_ok_and(|globs| globs.matches(path))
    });
    match season {
        Season::Fire if !is_prescribed => advice.objections.push(format!(
            "it is fire season, as {why}; run `steward deadwood --record` first, or prescribe this"
        )),
        Season::Maintenance if !is_prescribed => advice
            .cautions
            .push("it is maintenance season; ask whether this can wait".into()),
        _ => {}
    }
    // The disk has the ignored files too.
    let root = tree.repo().require_root()?;
    let is_there =
        root.join(path.as_path()).symlink_metadata().is_ok() || tree.has(path.bytes())?;
    if let Some(taken) = is_there.then(|| path.clone()).or(tree.in_any_case(path)?) {
        advice.objections.push(format!("{taken} is there already"));
    }
    if let Some(file) = path
        .folders()
        .map(RepoPath::new)
        .find(|above| root.join(above.as_path()).is_file())
    {
        advice
            .objections
            .push(format!("{file} is a file, not a folder"));
    }
    let alike = namesakes(tree, path)?;
    let cautions = [
        (
            own.iter()
                .filter(|word| word.parse::<u64>().is_err())
                .count()
                > MOST_WORDS,
            format!("the name has over {MOST_WORDS} words, so it may have more than one job"),
        ),
        (
            has_version(&own),
            "the name has a version in it; change what exists, and let git keep the versions"
                .into(),
        ),
        (
            own.iter().all(|word| WORDS.forestry.vague.has(word)),
            "the name does not say what it does".into(),
        ),
        (
            !alike.is_empty(),
            format!(
                "the name is like that of {}; see whether that should grow instead",
                listed(&alike)
            ),
        ),
        (
            settings
                .topology
                .as_ref()
                .is_some_and(|topology| !topology.matches(path)),
            "the place is outside the topology that steward.toml declares".into(),
        ),
        (
            !tree.has(path.parent().parent().bytes())?,
            format!(
                "the place is below {}, which does not exist",
                path.parent().parent()
            ),
        ),
        (tree.is_ignored(path)?, "git ignores that place".into()),
    ];
    advice.cautions.extend(
        cautions
            .into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, caution)| caution),
    );
    Ok(advice)
}
