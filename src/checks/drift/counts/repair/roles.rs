//! Tells from the words beside a number whether it counts something of its own.

use crate::analysis::conventions::{WORDS, words};

/// A noun is looked for among this many words after its number.
const NOUN_REACH_WORDS: usize = 3;

/// After one of these, a count says where or for what the things before it are.
const PREPOSITIONS: [&str; 6] = ["in", "into", "for", "across", "on", "over"];

/// A number of these measures something, and counts nothing.
const UNITS: [&str; 6] = ["kb", "mb", "gb", "ms", "sec", "min"];

/// These look like plurals, but stand for whatever was counted before.
const PRONOUNS: [&str; 2] = ["ones", "others"];

/// A `Role` is what a number does in its sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It has no noun, so it may count what another number counts: "22 passed".
    Bare,
    /// It has a noun of its own: "6 templates".
    Count,
    /// It says where or how much, and so is no part of a count: "in 4 categories", "4 GB".
    Scope,
    /// It is part of a name: "needs Node 20".
    Name,
}

/// Returns the role of the number `value`, which stands between `before` and `after` on its line.
pub fn of(value: usize, before: &str, after: &str) -> Role {
    let mut earlier = before.trim_end_matches(['*', '_', '[']).rsplit(' ').skip(1);
    let previous = earlier.next().unwrap_or_default();

    let next = words(after).next().unwrap_or_default();
    if UNITS.contains(&next.as_str()) {
        return Role::Scope;
    }
    if has_noun(value, after) {
        if PREPOSITIONS.contains(&previous) {
            return Role::Scope;
        }
        return Role::Count;
    }

    // A capital at the start of a clause, as in "Web 10, Data 14", makes no name.
    let is_name = previous.starts_with(char::is_uppercase)
        && previous.ends_with(char::is_alphabetic)
        && before.ends_with(' ')
        && earlier.next().is_some_and(is_plain_word);
    if is_name { Role::Name } else { Role::Bare }
}

/// Returns whether `after` opens with a noun that agrees with `value`, or with modifiers and then one.
fn has_noun(value: usize, after: &str) -> bool {
    let after = after.trim_start_matches(['*', '_']);
    if let Some(compound) = after.strip_prefix('-') {
        return compound.starts_with(char::is_alphabetic);
    }

    for piece in after.split_whitespace().take(NOUN_REACH_WORDS) {
        let piece = piece.trim_start_matches(['*', '_', '[']);
        let is_in_word = |c: char| c.is_alphabetic() || c == '-';
        let word = piece.split(|c| !is_in_word(c)).next().unwrap_or_default();
        let ends_clause = word.len() < piece.len();

        let word = word.to_lowercase();
        if is_plural(&word) {
            return true;
        }
        if word.is_empty() || opens_predicate(&word) {
            return false;
        }
        if value == 1 || ends_clause {
            return value == 1;
        }
    }
    false
}

fn is_plural(word: &str) -> bool {
    let has_other_ending = ["ss", "us", "is"].iter().any(|end| word.ends_with(end));
    word.len() > "has".len()
        && word.ends_with('s')
        && !has_other_ending
        && !PRONOUNS.contains(&word)
}

/// Returns true for a word such as "are", "of" or "need", which no noun of the number can follow.
fn opens_predicate(word: &str) -> bool {
    let lists = &WORDS.counts;
    if lists.fillers.has(word) && word != "of" {
        return false;
    }
    word == "of" || lists.narrowers.has(word) || lists.verbs.has(word) || lists.spoilers.has(word)
}

fn is_plain_word(word: &str) -> bool {
    !word.is_empty() && word.chars().all(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_beside_a_number_give_its_role() {
        for (text, expected) in [
            ("and 4 templates.", Role::Count),
            ("and **4** MCP servers", Role::Count),
            ("a 4-minute setup", Role::Count),
            ("in 4 broad categories", Role::Scope),
            ("needs Node 4.", Role::Name),
            ("skills: Web 4,", Role::Bare),
            ("and 4 pass", Role::Bare),
            ("4 have tests", Role::Bare),
            ("4 of those", Role::Bare),
            ("4 stable, others not", Role::Bare),
            ("and 4 others", Role::Bare),
            ("the rest (4) needs keys", Role::Bare),
        ] {
            let (before, after) = text.split_once('4').unwrap();

            assert_eq!(of(4, before, after), expected, "{text}");
        }
    }
}
