//! Knows which nouns can be counted, and quickly finds the lines that may count them.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use anyhow::Result;

use crate::analysis::inventory::InventoryKind;
use crate::analysis::spelled_numbers::parse_spelled_number;
use crate::checks::drift::limits::MAX_COUNT_LINE;
use crate::config::Count;
use crate::text::{line_around, line_range_around};

/// A number may stand this many bytes before its noun.
const REACH_BEFORE: usize = 70;

/// A number may stand this many bytes after its noun.
const REACH_AFTER: usize = 35;

/// A spelled number may be this many words before its noun, counting the gap before the noun.
const SPELLED_REACH_WORDS: usize = 4;

/// A number whose noun is on the next line is among this many last words of its own.
const WRAPPED_REACH_WORDS: usize = 3;

/// "86 free + 44 Pro" counts skills without naming them, so the search looks for this too.
const TIER_WORD: &str = " free";

/// A `CandidateLine` has a number near a noun. It is two lines if a wrap parts them.
#[derive(Clone, Copy)]
pub struct CandidateLine<'t> {
    /// This is where it starts in its file.
    pub start: usize,
    /// This is the text of the line, or of both lines.
    pub text: &'t str,
}

impl CandidateLine<'_> {
    /// Returns where it is in its file.
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// `Nouns` are the kinds of the inventory, and whatever a `[[count]]` names.
#[derive(Debug)]
pub struct Nouns {
    singulars: Vec<String>,
    finder: AhoCorasick,
}

impl Nouns {
    /// Builds the search for the built-in nouns and the `declared` ones.
    pub fn new(declared: &[Count]) -> Result<Self> {
        let built_in = InventoryKind::ALL
            .iter()
            .map(|kind| kind.singular().to_owned());
        let singulars: Vec<String> = built_in.chain(declared.iter().map(Count::noun)).collect();

        // Each spelling is listed, since a search that ignores case is several times slower.
        let mut spellings = Vec::new();
        for noun in singulars.iter().map(String::as_str).chain([TIER_WORD]) {
            spellings.push(noun.to_owned());
            spellings.push(noun.to_uppercase());
            if let Some((initial, rest)) = noun.split_at_checked(1) {
                spellings.push(initial.to_uppercase() + rest);
            }
        }

        Ok(Self {
            finder: AhoCorasick::new(spellings)?,
            singulars,
        })
    }

    /// Returns the singular of the lower-case `word`, if it is one of the nouns.
    pub fn singular(&self, word: &str) -> Option<&str> {
        let singular = match InventoryKind::named(word) {
            Some(kind) => kind.singular(),
            None => word.strip_suffix('s').unwrap_or(word),
        };
        let mut known = self.singulars.iter().map(String::as_str);
        known.find(|noun| *noun == singular)
    }

    /// Returns whether the lower-case `word` is one of the nouns.
    pub fn has(&self, word: &str) -> bool {
        self.singular(word).is_some()
    }

    /// Returns whether any noun occurs in `text`, even as part of a word.
    pub fn is_in(&self, text: &str) -> bool {
        self.finder.is_match(text)
    }

    /// Returns whether `line` ends with a number whose noun may be on the next: "This kit has 12".
    pub fn ends_before_noun(&self, line: &str) -> bool {
        if !is_unfinished(line) {
            return false;
        }

        line.rsplit(' ')
            .take(WRAPPED_REACH_WORDS)
            .take_while(|word| !self.is_in(word))
            .any(|word| word.trim_matches('*').parse::<u32>().is_ok())
    }

    /// Returns the lines of `text` that have a number near a noun. Most lines have none.
    pub fn lines_that_may_count<'t>(&self, text: &'t str) -> Vec<CandidateLine<'t>> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        for found in self.finder.find_iter(text) {
            let noun = found.range();
            let is_covered = spans.last().is_some_and(|last| noun.start < last.end);
            if is_covered || !has_number_nearby(text, &noun, 0) {
                continue;
            }

            // The number may have been on an earlier line, so look again within this one. A line
            // that is too long is kept until the end, so that its other nouns are passed over.
            let span = self.unwrapped_line(text, noun.start);
            if let Some(last) = spans.last_mut()
                && span.start < last.end
            {
                last.end = span.end;
            } else if span.len() > MAX_COUNT_LINE || has_number_nearby(text, &noun, span.start) {
                spans.push(span);
            }
        }

        spans
            .into_iter()
            .filter(|span| span.len() <= MAX_COUNT_LINE)
            .map(|span| CandidateLine {
                start: span.start,
                text: &text[span],
            })
            .collect()
    }

    /// Returns the span of the line at `offset`, and of the line above if a wrap splits a phrase.
    fn unwrapped_line(&self, text: &str, offset: usize) -> Range<usize> {
        let line = line_range_around(text, offset);
        if !text[..line.start].ends_with('\n') {
            return line;
        }

        let newline = line.start - 1;
        if self.splits_phrase(line_around(text, newline), &text[line.clone()]) {
            return line_range_around(text, newline).start..line.end;
        }
        line
    }

    /// Returns true for a wrap in "This kit has⏎12 skills" or in "This kit has 12⏎skills".
    fn splits_phrase(&self, above: &str, below: &str) -> bool {
        let below = below.trim_start();
        let opens_with_number = below
            .split_once(' ')
            .is_some_and(|(word, _)| word.parse::<u32>().is_ok());
        if opens_with_number && is_unfinished(above) && !self.is_in(above) {
            return true;
        }
        below.starts_with(char::is_lowercase) && self.ends_before_noun(above)
    }
}

/// Returns whether a number is within reach of `noun`, and not before the offset `floor`.
fn has_number_nearby(text: &str, noun: &Range<usize>, floor: usize) -> bool {
    let bytes = text.as_bytes();
    let start = floor.max(noun.start.saturating_sub(REACH_BEFORE));
    let before = &bytes[start..noun.start];
    let after = bytes[noun.end..]
        .iter()
        .take(REACH_AFTER)
        .take_while(|byte| **byte != b'\n');
    if before.iter().chain(after).any(u8::is_ascii_digit) {
        return true;
    }

    before
        .rsplit(|byte| !byte.is_ascii_alphabetic())
        .take(SPELLED_REACH_WORDS)
        .any(|word| parse_spelled_number(word).is_some())
}

/// Returns whether `line` is prose that stops in the middle of a sentence.
fn is_unfinished(line: &str) -> bool {
    line.ends_with(|c: char| c.is_alphanumeric() || c == ',')
        && !line.trim_start().starts_with(['#', '|', '`', '<'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn candidates(text: &str) -> Vec<&str> {
        let lines = Nouns::new(&[]).unwrap().lines_that_may_count(text);
        lines.into_iter().map(|line| line.text).collect()
    }

    #[test]
    fn a_declared_count_adds_its_noun() {
        let declared = Count::of_paths("free recipes", "*.txt").unwrap();
        let nouns = Nouns::new(&[declared]).unwrap();

        assert_eq!(nouns.singular("recipes"), Some("recipe"));
        assert_eq!(nouns.singular("subagents"), Some("agent"));
        assert_eq!(nouns.singular("pages"), None);
        assert!(nouns.is_in("RECIPES") && nouns.is_in("Recipes"));
    }

    #[test]
    fn a_candidate_has_a_number_near_a_noun_on_its_own_line() {
        let text = "Step 1.\nSkills are good.\n6 skills, 2 agents.\nRules: 4\n\nSix hooks.\n";

        assert_eq!(
            candidates(text),
            ["6 skills, 2 agents.", "Rules: 4", "Six hooks."]
        );
    }

    #[test]
    fn a_wrapped_sentence_is_one_candidate() {
        for text in [
            "It has 6\nskills.",
            "It has\n6 skills.",
            "A **6** fine\nskills",
        ] {
            assert_eq!(candidates(text), [text]);
        }
        assert_eq!(candidates("# Kit\n6 skills."), ["6 skills."]);
    }

    #[test]
    fn a_very_long_line_is_no_candidate() {
        let line = format!("6 skills {}", "x".repeat(MAX_COUNT_LINE));

        assert!(candidates(&line).is_empty());
    }
}
