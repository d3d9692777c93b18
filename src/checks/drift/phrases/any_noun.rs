//! Finds the phrases that count anything at all, such as `12 tools`, `Tools (12)` and `tools-12`.
//!
//! Any plural is a noun here. Most such phrases count nothing in the repository, and history alone
//! tells which do.

use super::lead_in;
use super::phrase::{Phrase, Wording};
use super::prose::{MAX_MODIFIERS, YEARS};
use super::tokens::{TokenLine, parse_number};
use crate::analysis::conventions::WORDS;
use crate::analysis::spelled_numbers::parse_spelled_number;

/// After one of these, a number is an estimate, a limit, a price or a part of something.
const INEXACT_LEADS: [&str; 21] = [
    "~",
    "≈",
    "<",
    "≤",
    "≥",
    "×",
    "$",
    "–",
    "about",
    "around",
    "approximately",
    "roughly",
    "nearly",
    "over",
    "than",
    "least",
    "most",
    "max",
    "first",
    "under",
    "top",
];

/// Returns whether `line` has a number at all. This is much quicker than [`find`].
pub fn has_number(line: &str) -> bool {
    let mut words = line.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
    line.contains(|c: char| c.is_ascii_digit())
        || words.any(|word| parse_spelled_number(word).is_some())
}

/// Returns the phrases of `text` from left to right. Each noun is its plural without the last `s`.
pub fn find(text: &str) -> Vec<Phrase> {
    let line = TokenLine::new(text);
    let mut phrases = Vec::new();
    for (index, token) in line.tokens.iter().enumerate() {
        let Some(number) = token.number() else {
            phrases.extend(badge(&line, index));
            continue;
        };
        if number < 2 || YEARS.contains(&number) || is_inexact(&line, index) {
            continue;
        }

        let Some((noun, labels)) = noun_after(&line, index).or_else(|| noun_before(&line, index))
        else {
            continue;
        };
        let wording = lead_in::weigh(&line, index, &[]).unwrap_or(Wording::Doubtful);
        let mut phrase = Phrase::new(number, token.span.clone(), noun.into(), wording);
        phrase.is_spelled = token.text.starts_with(char::is_alphabetic);
        phrases.push(phrase.with_labels(labels));
    }
    phrases
}

/// Returns true for "~12", "#12", "+12", "up to 12" and "3 or 4".
fn is_inexact(line: &TokenLine<'_>, index: usize) -> bool {
    let lead = line.word_before(index, 1);
    let second_last = line.word_before(index, 2);
    let ends_range = matches!(lead, "to" | "or" | "-" | "/")
        && (second_last == "up" || parse_number(second_last).is_some());
    let is_signed = matches!(lead, "#" | "+" | ">") && line.touches_previous(index);
    let is_dash = lead == "–" && parse_number(second_last).is_none();

    // "It only loads 12 tools" gives a limit.
    let is_limit = second_last == "only";

    (INEXACT_LEADS.contains(&lead) && !is_dash) || is_limit || ends_range || is_signed
}

/// Reads `12 build scripts`, and returns the noun with the words before it.
fn noun_after<'l>(line: &'l TokenLine<'_>, number: usize) -> Option<(&'l str, Vec<String>)> {
    let mut labels = Vec::new();
    for index in number + 1..=number + 1 + MAX_MODIFIERS {
        let token = line.tokens.get(index)?;
        if !token.is_word() || token.number().is_some() {
            return None;
        }

        // In "12 Kubernetes operators", the second plural is the noun.
        let is_name = line.text[token.span.clone()].starts_with(char::is_uppercase)
            && without_s(line.word(index + 1)).is_some();
        if let Some(noun) = without_s(&token.text)
            && !is_name
        {
            return Some((noun, labels));
        }
        if WORDS.counts.spoilers.has(&token.text) && ends_noun_phrase(&token.text) {
            return None;
        }
        labels.push(token.text.clone());
    }
    None
}

/// Returns false for "shell" and "CLI", which set scripts and commands apart from a host's own.
fn ends_noun_phrase(spoiler: &str) -> bool {
    ![
        "shell",
        "bash",
        "git",
        "cli",
        "background",
        "different",
        "separate",
    ]
    .contains(&spoiler)
}

/// Reads `Tools (12)`, `tools/ (12)`, `Tools: 12` and `| Tools | 12 |`.
fn noun_before<'l>(line: &'l TokenLine<'_>, number: usize) -> Option<(&'l str, Vec<String>)> {
    let is_enclosed = matches!(
        (line.word_before(number, 1), line.word(number + 1)),
        ("(", ")" | "total") | (":", "") | ("|", "|")
    );
    if !is_enclosed {
        return None;
    }

    let distance = if line.word_before(number, 2) == "/" {
        3
    } else {
        2
    };
    let noun = without_s(line.word_before(number, distance))?;

    // In "Search tools (12)", the word before the noun is a label.
    let label = line.word_before(number, distance + 1);
    let mut labels = Vec::new();
    if label.starts_with(char::is_alphabetic) {
        labels.push(label.to_owned());
    }
    Some((noun, labels))
}

/// Reads the address of a badge, such as `img.shields.io/badge/tools-12-blue`.
fn badge(line: &TokenLine<'_>, index: usize) -> Option<Phrase> {
    let span = &line.tokens[index].span;
    let (_, rest) = line.text[span.clone()].split_once("/badge/")?;
    let mut parts = rest.split('-');
    let (label, digits) = (parts.next()?, parts.next()?);

    let start = span.end - rest.len() + label.len() + 1;
    let noun = without_s(&label.to_lowercase())?.to_owned();
    Some(Phrase::new(
        parse_number(digits)?,
        start..start + digits.len(),
        noun,
        Wording::Explicit,
    ))
}

/// Returns the lower-case `word` without its last `s`, if it looks like a plural.
fn without_s(word: &str) -> Option<&str> {
    let stem = word.strip_suffix('s')?;
    let is_word = stem.len() > 2 && stem.chars().all(|c| c.is_alphanumeric() || c == '-');
    let is_singular = stem.ends_with(['s', 'u']) || word == "this";
    (is_word && !is_singular).then_some(stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_plural_is_counted() {
        for (line, noun) in [
            ("It has 12 tools.", "tool"),
            ("Kit – 12 tools", "tool"),
            ("**Twelve** shell scripts in all", "script"),
            ("12 Kubernetes operators", "operator"),
            ("12 sub-skills", "sub-skill"),
            ("## Tools (12)", "tool"),
            ("├── tools/ (12)", "tool"),
            ("Tools: 12", "tool"),
            ("| Tools | 12 |", "tool"),
            ("![](https://img.shields.io/badge/Tools-12-blue)", "tool"),
        ] {
            let phrases = find(line);

            assert!(has_number(line));
            assert_eq!(phrases.len(), 1, "{line}");
            assert_eq!((phrases[0].number, &*phrases[0].noun), (12, noun), "{line}");
            assert_eq!(parse_number(&line[phrases[0].digits.clone()]), Some(12));
        }
    }

    #[test]
    fn what_is_no_exact_count_is_no_phrase() {
        for line in [
            "~12 tools, about 12 tools, 12+ tools or up to 12 tools",
            "3 or 4 tools, 3-4 tools, 3 – 4 tools",
            "12 more tools, and 12 in the tools",
            "12. Tools",
            "#12 fixes it",
            "2026 tools",
            "12 status",
        ] {
            assert!(find(line).is_empty(), "{line}");
        }
    }
}
