//! This module finds the phrases that trigger a skill, and the skills that a prompt would trigger.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::conventions::{has_phrase, slug, words};
use super::inventory::Component;

/// From the first of these on, a description says what the skill is not for.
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

/// A quotation is a trigger only after one of these, which say when to use the skill.
const CUES: [&str; 8] = [
    "when", "trigger", "says", "asks", "mention", "use for", "use on", "invoke",
];

/// These words say nothing of what a prompt or a description is about.
const STOP_WORDS: &str = "the and for with that this from when use used using user users says asks \
    wants want need needs you your are not can how what into about any all its skill please help \
    some should would have has will make";

/// A quotation whose slug has fewer or more bytes than this is no trigger.
const PHRASE_BYTES: RangeInclusive<usize> = 2..=80;

// What each kind of evidence adds to a skill's score. A word of its description adds at most 1.
const OWNED_TRIGGER_SCORE: f64 = 20.0;
const TRIGGER_SCORE: f64 = 10.0;
const NAME_SCORE: f64 = 8.0;
const KEYWORD_SCORE: f64 = 4.0;

/// A `SkillMatch` is a skill that a prompt would trigger.
pub struct SkillMatch<'a> {
    /// The prompt matches this skill.
    pub skill: &'a Component,
    score: f64,
    /// The reasons give the evidence, as phrases for the user.
    pub reasons: Vec<String>,
}

/// Returns the trigger phrases of `skill` as they are written, each under its slug.
pub fn phrases(skill: &Component) -> BTreeMap<String, &str> {
    let mut description = skill.description.as_str();
    if skill.flaw.is_some() {
        // Where the YAML is broken, its own opening quote is still there.
        description = description.strip_prefix('"').unwrap_or(description);
    }

    let claimed = claimed_part(description);
    let mut written = match find_first(claimed, &CUES) {
        Some(cue) => quotations(&claimed[cue..]),
        None => Vec::new(),
    };
    written.extend(skill.triggers.iter().map(String::as_str));

    written
        .into_iter()
        .map(|phrase| (slug(phrase), phrase))
        .filter(|(slug, _)| PHRASE_BYTES.contains(&slug.len()))
        .collect()
}

/// Returns the skills that `prompt` would trigger, the likeliest first.
///
/// `owners` maps a phrase that several skills claim to the name of the skill that it belongs to.
pub fn match_prompt<'a>(
    skills: &'a [Component],
    prompt: &str,
    owners: &BTreeMap<String, String>,
) -> Vec<SkillMatch<'a>> {
    let prompt_stems = stems(prompt);
    let mut shared_stems = Vec::new();
    let mut skills_with_stem: HashMap<String, u32> = HashMap::new();
    for skill in skills {
        let about = format!("{} {}", skill.name, claimed_part(&skill.description));
        let shared = &stems(&about) & &prompt_stems;
        for stem in &shared {
            *skills_with_stem.entry(stem.clone()).or_default() += 1;
        }
        shared_stems.push(shared);
    }

    let matcher = PromptMatcher {
        prompt,
        slug: slug(prompt),
        stem_count: prompt_stems.len(),
        skills_with_stem,
        owners,
    };
    let mut matches: Vec<SkillMatch<'a>> = skills
        .iter()
        .zip(&shared_stems)
        .filter_map(|(skill, shared)| matcher.score(skill, shared))
        .collect();
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    matches
}

impl SkillMatch<'_> {
    fn add(&mut self, score: f64, reason: String) {
        self.score += score;
        self.reasons.push(reason);
    }
}

/// Scores skills against one prompt.
struct PromptMatcher<'p> {
    prompt: &'p str,
    slug: String,
    stem_count: usize,
    /// For each stem of the prompt, this counts the skills that have it.
    skills_with_stem: HashMap<String, u32>,
    owners: &'p BTreeMap<String, String>,
}

impl PromptMatcher<'_> {
    /// Returns the match with `skill`, whose description has the `shared` stems of the prompt.
    fn score<'a>(&self, skill: &'a Component, shared: &BTreeSet<String>) -> Option<SkillMatch<'a>> {
        let disclaimed = quotations(disclaimed_part(&skill.description));
        if disclaimed.iter().any(|phrase| self.has(&slug(phrase))) {
            return None;
        }

        let mut found = SkillMatch {
            skill,
            score: 0.0,
            reasons: Vec::new(),
        };
        // A skill whose trigger belongs to another gains nothing from its name or description.
        let mut has_lost_trigger = false;
        for (phrase, written) in phrases(skill) {
            if !self.has(&phrase) {
                continue;
            }
            match self.owners.iter().find(|(owned, _)| slug(owned) == phrase) {
                Some((_, owner)) if skill.slugs().contains(&slug(owner)) => {
                    found.add(
                        OWNED_TRIGGER_SCORE,
                        format!("owns the trigger \"{written}\""),
                    );
                }
                Some(_) => has_lost_trigger = true,
                None => found.add(trigger_score(&phrase), format!("the trigger \"{written}\"")),
            }
        }

        if !has_lost_trigger && skill.slugs().iter().any(|name| self.has(name)) {
            found.add(NAME_SCORE, "its name".into());
        }
        for keyword in &skill.keywords {
            if self.has(&slug(keyword)) {
                found.add(KEYWORD_SCORE, format!("the keyword \"{keyword}\""));
            }
        }
        if !has_lost_trigger && self.is_significant(shared) {
            self.add_description(&mut found, shared);
        }
        (found.score > 0.0).then_some(found)
    }

    fn has(&self, phrase: &str) -> bool {
        has_phrase(&self.slug, phrase)
    }

    /// Returns whether a description shares enough stems with the prompt to count.
    ///
    /// It takes two, or three for a long prompt. A prompt with a single stem needs only that one.
    fn is_significant(&self, shared: &BTreeSet<String>) -> bool {
        let needed = match self.stem_count {
            0..=1 => 1,
            2..=8 => 2,
            _ => 3,
        };
        shared.len() >= needed
    }

    fn add_description(&self, found: &mut SkillMatch<'_>, shared: &BTreeSet<String>) {
        // The fewer skills have a word, the more it says.
        let score = shared
            .iter()
            .map(|stem| 1.0 / f64::from(self.skills_with_stem[stem]).sqrt())
            .sum();

        let typed: BTreeSet<String> = words(self.prompt)
            .filter(|word| !stems(word).is_disjoint(shared))
            .collect();
        let typed = Vec::from_iter(typed).join(", ");
        found.add(score, format!("its description has {typed}"));
    }
}

/// Returns the score of a trigger that nobody owns. Each word after the first adds 1.
fn trigger_score(phrase: &str) -> f64 {
    let further_words: f64 = phrase.matches('-').map(|_| 1.0).sum();
    TRIGGER_SCORE + further_words
}

/// Returns the part of a description that says what the skill is for.
fn claimed_part(description: &str) -> &str {
    let end = find_first(description, &DISCLAIMERS).unwrap_or(description.len());
    &description[..end]
}

/// Returns the part of a description that says what the skill is not for.
fn disclaimed_part(description: &str) -> &str {
    &description[claimed_part(description).len()..]
}

/// Returns the offset of the first of `needles` in `text`, in any letter case.
fn find_first(text: &str, needles: &[&str]) -> Option<usize> {
    let lower = text.to_ascii_lowercase();
    needles.iter().filter_map(|needle| lower.find(needle)).min()
}

/// Returns what `text` has in quotes. An apostrophe inside a word neither opens nor closes one.
fn quotations(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut start = 0;
    // The marks that would close the open quotation. There are none while none is open.
    let mut closers: &[char] = &[];

    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        if closers.is_empty() {
            if !text[..at].ends_with(char::is_alphanumeric) {
                closers = closers_of(c);
                start = end;
            }
        } else if closers.contains(&c) && !text[end..].starts_with(char::is_alphanumeric) {
            found.push(text[start..at].trim_matches([',', '.', '?', '!', ' ', '\\']));
            closers = &[];
        }
    }
    found
}

/// Returns the marks that close a quotation that `c` opens, or none if it opens none.
fn closers_of(c: char) -> &'static [char] {
    match c {
        '"' | '“' => &['"', '”'],
        '\'' | '‘' => &['\'', '’'],
        _ => &[],
    }
}

/// Returns the stems of the words that say what `text` is about.
fn stems(text: &str) -> BTreeSet<String> {
    words(text)
        .filter(|word| word.chars().count() > 2 && !is_stop_word(word))
        .map(|word| stem(&word).to_owned())
        .collect()
}

fn is_stop_word(word: &str) -> bool {
    STOP_WORDS
        .split_whitespace()
        .any(|stop_word| stop_word == word)
}

/// Returns `word` without a common English ending, unless too little would be left.
fn stem(word: &str) -> &str {
    ["ing", "ed", "es", "s", "e"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending))
        .filter(|stem| stem.len() > 2)
        .unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::test_files::described_skill;

    fn skills() -> [Component; 3] {
        [
            described_skill(
                "deploy",
                "Use when asked to \"Ship it\" to a Kubernetes cluster.",
            ),
            described_skill(
                "ship",
                "Use when the user says 'ship it', 'release' or 'what's out'. Do NOT use for 'roll back'.",
            ),
            described_skill("undo", "Use when the user says 'roll back'."),
        ]
    }

    fn matched(prompt: &str, owners: &BTreeMap<String, String>) -> Vec<String> {
        let skills = skills();
        let matches = match_prompt(&skills, prompt, owners);
        matches
            .iter()
            .map(|found| found.skill.name.clone())
            .collect()
    }

    #[test]
    fn an_apostrophe_in_a_word_is_no_quote() {
        let text = "it's 'what's out', “go!” or ‘stop’, and \"unclosed";

        assert_eq!(quotations(text), ["what's out", "go", "stop"]);
    }

    #[test]
    fn a_trigger_comes_after_a_cue_and_before_a_disclaimer() {
        let skill = described_skill(
            "a",
            "Makes 'art'. Use when told 'Draw it'. Not for 'paint'.",
        );

        assert_eq!(
            phrases(&skill),
            BTreeMap::from([("draw-it".to_owned(), "Draw it")])
        );
    }

    #[test]
    fn a_stem_keeps_at_least_three_letters() {
        assert!(
            stems("the Clusters sing of testing")
                .iter()
                .eq(["cluster", "sing", "test"])
        );
    }

    #[test]
    fn a_prompt_matches_by_trigger_name_and_description() {
        let owners = BTreeMap::new();

        assert_eq!(matched("OK, ship it!", &owners), ["ship", "deploy"]);
        assert_eq!(matched("roll back the release", &owners), ["undo"]);
        assert_eq!(matched("my kubernetes clusters", &owners), ["deploy"]);
        assert!(matched("bake some bread", &owners).is_empty());
    }

    #[test]
    fn an_owned_trigger_matches_only_its_owner() {
        let owners = BTreeMap::from([("Ship it".to_owned(), "deploy".to_owned())]);

        assert_eq!(matched("ship it", &owners), ["deploy"]);
    }
}
