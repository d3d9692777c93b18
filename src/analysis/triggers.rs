//! The phrases that wake a skill, and which skills a prompt's words would wake.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::conventions::{has_phrase, slug, words};
use super::inventory::Component;

/// After one of these, a description says what the skill is not for.
const DISCLAIMERS: [&str; 9] = [
    "do not ",
    "don't use",
    "don't trigger",
    "not for ",
    "never use",
    "skip for",
    "skip when",
    "does not ",
    "not when",
];
/// Quotes count as triggers only in a description that says when to use the skill.
const CUES: [&str; 8] = [
    "when", "trigger", "says", "asks", "mention", "use for", "use on", "invoke",
];
const COMMON: &str = "the and for with that this from when use used using user users says asks wants want need needs you your are \
    not can how what into about any all its skill please help some should would have has will make";

/// What the description claims, and what it disclaims.
fn halves(description: &str) -> (&str, &str) {
    let lower = description.to_ascii_lowercase();
    description.split_at(
        DISCLAIMERS
            .iter()
            .filter_map(|words| lower.find(words))
            .min()
            .unwrap_or(lower.len()),
    )
}

/// An apostrophe inside a word neither opens nor closes a quote.
fn quotations(text: &str) -> Vec<&str> {
    let (mut found, mut open) = (Vec::new(), None);
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        match (open, c) {
            (None, '"' | '\'' | '“' | '‘') if !text[..at].ends_with(char::is_alphanumeric) => {
                open = Some((end, matches!(c, '"' | '“')))
            }
            (Some((start, true)), '"' | '”') | (Some((start, false)), '\'' | '’')
                if !text[end..].starts_with(char::is_alphanumeric) =>
            {
                found.push(text[start..at].trim_matches([',', '.', '?', '!', ' ', '\\']));
                open = None;
            }
            _ => {}
        }
    }
    found
}

/// Each phrase as a slug, with how it is written.
pub fn phrases(skill: &Component) -> BTreeMap<String, &str> {
    // Where the YAML was broken, its own quotes are still there.
    let description = skill
        .description
        .strip_prefix('"')
        .filter(|_| skill.flaw.is_some())
        .unwrap_or(&skill.description);
    let claimed = halves(description).0;
    let lower = claimed.to_ascii_lowercase();
    let cued = CUES
        .iter()
        .filter_map(|cue| lower.find(cue))
        .min()
        .map_or("", |at| &claimed[at..]);
    let all = quotations(cued)
        .into_iter()
        .chain(skill.triggers.iter().map(String::as_str));
    all.map(|phrase| (slug(phrase), phrase))
        .filter(|(slug, _)| (2..=80).contains(&slug.len()))
        .collect()
}

pub struct Waking<'a> {
    pub skill: &'a Component,
    pub score: f64,
    pub why: Vec<String>,
}

fn stems(text: &str) -> BTreeSet<String> {
    let stem = |word: String| {
        let bare = ["ing", "ed", "es", "s", "e"]
            .iter()
            .find_map(|ending| word.strip_suffix(ending))
            .filter(|bare| bare.len() > 2);
        bare.map_or(word.clone(), str::to_owned)
    };
    words(text)
        .filter(|word| {
            word.chars().count() > 2 && !COMMON.split_whitespace().any(|common| common == word)
        })
        .map(stem)
        .collect()
}

/// The likeliest first. `owners` gives the skill that a contested phrase belongs to.
pub fn waking<'a>(
    skills: &'a [Component],
    prompt: &str,
    owners: &BTreeMap<String, String>,
) -> Vec<Waking<'a>> {
    let (said, asked) = (slug(prompt), stems(prompt));
    let topics: Vec<_> = skills
        .iter()
        .map(|skill| &stems(&format!("{} {}", skill.name, halves(&skill.description).0)) & &asked)
        .collect();
    let mut spread: HashMap<&String, f64> = HashMap::new();
    topics
        .iter()
        .flatten()
        .for_each(|stem| *spread.entry(stem).or_default() += 1.0);
    let mut woken = Vec::new();
    for (skill, shared) in skills.iter().zip(&topics) {
        let mut waking = Waking {
            skill,
            score: 0.0,
            why: Vec::new(),
        };
        let mut add = |score: f64, why: String| {
            waking.score += score;
            waking.why.push(why);
        };
        let mut is_ceded = false;
        for (phrase, written) in phrases(skill)
            .iter()
            .filter(|(phrase, _)| has_phrase(&said, phrase))
        {
            match owners.iter().find(|(owned, _)| slug(owned) == *phrase) {
                Some((_, owner)) if skill.slugs().contains(&slug(owner)) => {
                    add(20.0, format!("owns the trigger \"{written}\""))
                }
                Some(_) => is_ceded = true,
                None => add(
                    10.0 + phrase.matches('-').count() as f64,
                    format!("the trigger \"{written}\""),
                ),
            }
        }
        if skill.slugs().iter().any(|name| has_phrase(&said, name)) && !is_ceded {
            add(8.0, "its name".into());
        }
        for keyword in skill
            .keywords
            .iter()
            .filter(|keyword| has_phrase(&said, &slug(keyword)))
        {
            add(4.0, format!("the keyword \"{keyword}\""));
        }
        let is_disclaimed = quotations(halves(&skill.description).1)
            .iter()
            .any(|phrase| has_phrase(&said, &slug(phrase)));
        let is_telling =
            shared.len() >= asked.len().clamp(1, 2) && shared.len() * 4 >= asked.len().min(12);
        if is_telling && !is_ceded {
            let typed: Vec<_> = words(prompt)
                .filter(|word| !stems(word).is_disjoint(shared))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect();
            add(
                shared.iter().map(|stem| 1.0 / spread[stem].sqrt()).sum(),
                format!("its description has {}", typed.join(", ")),
            );
        }
        woken.extend((waking.score > 0.0 && !is_disclaimed).then_some(waking));
    }
    woken.sort_by(|a, b| b.score.total_cmp(&a.score));
    woken
}
