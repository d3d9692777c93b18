//! Whether something new should be planted now, under this name and in this place.

use std::collections::BTreeSet;

use anyhow::Result;

use super::records::{Season, State};
use crate::config::{Forest, Globs};
use crate::knowledge::conventions::{WORDS, has_phrase, slug, words};
use crate::knowledge::tree::Tree;
use crate::path::RepoPath;
use crate::text::listed;

const MOST_WORDS: usize = 4;

#[derive(Default)]
pub struct Advice {
    pub objections: Vec<String>,
    pub cautions: Vec<String>,
}

/// What a file is called, which for `SKILL.md` or `mod.rs` is its folder's name.
pub fn stem(path: &RepoPath) -> String {
    let name = path.name();
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or_default();
    let is_folders =
        matches!(&*stem.to_lowercase(), "skill" | "mod" | "index" | "__init__") && !path.parent().is_root();
    if is_folders { path.parent().name().into() } else { stem.into() }
}

/// A name's words, in any order and either number, with `camelCase` parted too.
pub fn name_words(stem: &str) -> BTreeSet<String> {
    let spaced: String = stem
        .chars()
        .zip(" ".chars().chain(stem.chars()))
        .flat_map(|(c, before)| [(c.is_uppercase() && before.is_lowercase()).then_some(' '), Some(c)])
        .flatten()
        .collect();
    words(&spaced)
        .map(|word| word.strip_suffix('s').filter(|bare| bare.len() > 2).map_or(word.clone(), str::to_owned))
        .collect()
}

pub fn advise(tree: &Tree<'_>, settings: &Forest, state: &State, path: &RepoPath) -> Result<Advice> {
    let mut advice = Advice::default();
    let (stem, (season, why)) = (stem(path), state.season());
    let own = name_words(&stem);
    let is_prescribed = state.prescription().is_some_and(|prescription| {
        has_phrase(&slug(&prescription.what), &slug(&stem))
            || Globs::try_from(prescription.files).is_ok_and(|globs| globs.matches(path))
    });
    match season {
        Season::Fire if !is_prescribed => advice
            .objections
            .push(format!("it is fire season, as {why}; run `steward deadwood --record` first, or prescribe this")),
        Season::Maintenance if !is_prescribed => {
            advice.cautions.push("it is maintenance season; ask whether this can wait".into())
        }
        _ => {}
    }
    if let Some(taken) = tree.has(path.bytes())?.then(|| path.clone()).or(tree.in_any_case(path)?) {
        advice.objections.push(format!("{taken} is there already"));
    }
    let is_version = |word: &String| {
        word.trim_start_matches('v').parse::<u32>().is_ok()
            || matches!(word.as_str(), "new" | "final")
            || WORDS.forestry.worn.has(word)
    };
    let files = tree.files()?;
    let is_alike = |other: &&RepoPath| {
        let (theirs, ours): (_, BTreeSet<_>) =
            (name_words(&self::stem(other)), own.iter().filter(|word| !is_version(word)).cloned().collect());
        *other != path
            && !ours.is_empty()
            && (theirs == ours || strsim::normalized_levenshtein(&slug(&self::stem(other)), &slug(&stem)) >= 0.85)
    };
    let alike: Vec<_> = files.iter().map(|file| &file.path).filter(is_alike).map(ToString::to_string).collect();
    let cautions = [
        (own.len() > MOST_WORDS, format!("the name has over {MOST_WORDS} words, so it may have more than one job")),
        (
            own.iter().any(is_version),
            "the name has a version in it; change what exists, and let git keep the versions".into(),
        ),
        (own.iter().all(|word| WORDS.forestry.vague.has(word)), "the name does not say what it does".into()),
        (
            !alike.is_empty(),
            format!("the name is like that of {}; see whether that should grow instead", listed(&alike)),
        ),
        (
            settings.topology.as_ref().is_some_and(|topology| !topology.matches(path)),
            "the place is outside the topology that steward.toml declares".into(),
        ),
        (
            !tree.has(path.parent().parent().bytes())?,
            format!("the place is below {}, which does not exist", path.parent().parent()),
        ),
        (tree.is_ignored(path)?, "git ignores that place".into()),
    ];
    advice.cautions.extend(cautions.into_iter().filter(|(holds, _)| *holds).map(|(_, caution)| caution));
    Ok(advice)
}
