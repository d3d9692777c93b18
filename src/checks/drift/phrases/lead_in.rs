//! Weighs the words that lead up to a number, as "This plugin has" does in "This plugin has 12".

use super::phrase::Wording;
use super::tokens::TokenLine;
use crate::analysis::conventions::WORDS;

/// Returns the wording that the lead-in gives the number whose token is at `index`.
///
/// Returns `None` if the lead-in shows that the number is no total of this project.
#[expect(
    clippy::match_same_arms,
    reason = "each arm is one rule, and their order matters"
)]
pub fn weigh(line: &TokenLine<'_>, index: usize, own_names: &[String]) -> Option<Wording> {
    let lists = &WORDS.counts;
    let second_last = line.word_before(index, 2);

    match line.word_before(index, 1) {
        // These are estimates, limits, ratios and prices, such as "~12 skills".
        "~" | "≈" | "<" | "/" | "×" | "≤" | "≥" | "$" | "→" => None,
        // "2 – 6 skills" is a range.
        "–" if second_last.parse::<u32>().is_ok() => None,
        // "+3 skills" is an increase, and "#3" is an ordinal.
        "+" | "#" if line.touches_previous(index) => None,

        // "A collection of 12 skills" is a total, but "3 of 12 skills" need not be.
        "of" if lists.wholes.has(second_last) => Some(Wording::Prominent),
        "of" => None,

        // In "It has more than 12 skills", the lead-in is what stands before the bound.
        "than" if second_last != "more" => None,
        "than" | "least" => weigh(line, index.saturating_sub(2), own_names),
        "over" => weigh(line, index - 1, own_names),

        "all" | "total" | "totals" | "totalling" | "totaling" => Some(Wording::Prominent),

        // These are "It has 12 skills" and "It comes with 12 skills".
        "with" if lists.verbs.has(second_last) => weigh_subject(line, index - 2, own_names),
        verb if lists.verbs.has(verb) => weigh_subject(line, index - 1, own_names),

        "are" if second_last == "there" => Some(Wording::Prominent),

        // This is "Browse 12 skills" or "a kit with 12 skills".
        word if lists.leads.has(word) => Some(Wording::Plain),

        // After any other word it takes bold type: "Enjoy **12 skills**", but not "Pick 12 skills".
        word if word.starts_with(char::is_alphanumeric) => {
            let before = &line.text[..line.tokens[index].span.start];
            before.ends_with("**").then_some(Wording::Plain)
        }

        // The number opens the line, or follows punctuation.
        _ => Some(Wording::Prominent),
    }
}

/// Weighs the subject of a verb such as "has", whose token is at `verb`.
fn weigh_subject(line: &TokenLine<'_>, verb: usize, own_names: &[String]) -> Option<Wording> {
    // An adverb may come between them, as in "It now has".
    let subject = match line.word_before(verb, 1) {
        "now" | "currently" | "also" => line.word_before(verb, 2),
        word => word,
    };

    // In "a box that has 12 skills", the real subject is not known.
    if matches!(subject, "that" | "which") {
        return Some(Wording::Plain);
    }
    // "Each plugin has 12 skills" is no total.
    if matches!(line.word_before(verb, 2), "each" | "every") {
        return None;
    }
    // This is "This plugin has 12 skills", or "Acme has 12 skills" in Acme's own repository.
    if WORDS.counts.selves.has(subject) || own_names.iter().any(|name| name == subject) {
        return Some(Wording::Explicit);
    }

    // "A box containing 12 skills" and "Includes 12 skills" may be about this project, but "Rival
    // has 12 skills" is not.
    let is_participle = line.word(verb).ends_with("ing") && line.word(verb + 1) != "with";
    let has_subject = subject.starts_with(char::is_alphanumeric);
    (is_participle || !has_subject).then_some(Wording::Plain)
}
