//! Tells whether a sentence would still read true with only its digits changed.

use crate::analysis::conventions::words;
use crate::checks::drift::claims::Claim;

/// A noun may be this many words after its number.
const NOUN_REACH_WORDS: usize = 5;

/// Returns whether a word must change with the number, as in "six", "1 skill" and "an 8-skill kit".
pub fn needs_other_words(claim: &Claim, actual: usize) -> bool {
    let stated = claim.phrase.number;
    let changes_plural = (stated == 1) != (actual == 1)
        && starts_with_noun(claim.text_after_number(), &claim.phrase.noun);

    let last_word = claim.text_before_number().split_whitespace().next_back();
    let has_article = last_word.is_some_and(|word| ["a", "an"].contains(&&*word.to_lowercase()));
    let changes_article = has_article && starts_with_vowel(stated) != starts_with_vowel(actual);

    claim.phrase.is_spelled || changes_plural || changes_article
}

/// Returns whether `noun` is among the first words of `text`, before the clause or the cell ends.
pub fn starts_with_noun(text: &str, noun: &str) -> bool {
    let clause = text.split(['|', '(', ')', ';', ':', '.']).next();
    words(clause.unwrap_or_default())
        .take(NOUN_REACH_WORDS)
        .take_while(|word| word.parse::<usize>().is_err())
        .any(|word| word.trim_end_matches('s').ends_with(noun))
}

/// Returns whether the number is spoken with a vowel first, as eight and eleven are.
fn starts_with_vowel(number: usize) -> bool {
    number == 11 || number == 18 || number.to_string().starts_with('8')
}

/// Returns whether the sentence names as many things as it counts: "3 skills: plan, write and test".
///
/// A list that already has the `actual` number of names only waits for the number.
pub fn names_each_one(claim: &Claim, actual: usize) -> bool {
    let sentence = claim.text_after_number().split(". ").next();
    let Some((_, list)) = sentence.unwrap_or_default().split_once([':', '(', '—']) else {
        return false;
    };

    let items = list_items(list);
    let last = items.last().map_or("", |item| item.trim_start());
    let joins_two = [" and ", " & "].iter().any(|and| last.contains(and));
    let length = items.len() + usize::from(joins_two && !last.starts_with("and "));

    // The last name may have an "and" of its own, so either length may be the one that is meant.
    let stated = claim.phrase.number;
    stated > 1 && length != actual && (length == stated || items.len() == stated)
}

/// Splits `list` at its commas, apart from those in brackets, up to where it ends.
fn list_items(list: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let mut item_start = 0;
    let mut end = list.len();
    let mut depth = 0;

    for (at, c) in list.char_indices() {
        match c {
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            ',' if depth == 0 => {
                items.push(&list[item_start..at]);
                item_start = at + 1;
            }
            ')' | '|' | '"' => {
                end = at;
                break;
            }
            _ => {}
        }
    }
    items.push(&list[item_start..end]);
    items
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::drift::claims::read_sample;

    fn claim(text: &str) -> Claim {
        read_sample("README.md", text).unwrap().remove(0)
    }

    #[test]
    fn a_spelled_number_a_plural_and_an_article_need_other_words() {
        for (text, actual, expected) in [
            ("It has six skills.", 7, true),
            ("It has 1 skill.", 2, true),
            ("It has 2 fine subagents.", 1, true),
            ("A 7-skill toolkit.", 8, true),
            ("An 11-skill toolkit.", 12, true),
            ("A 6-skill toolkit.", 7, false),
            ("| Skills | 1 | Each skill is a folder |", 2, false),
            ("It has 6 skills.", 7, false),
        ] {
            assert_eq!(needs_other_words(&claim(text), actual), expected, "{text}");
        }
    }

    #[test]
    fn a_list_of_names_is_counted() {
        for (text, expected) in [
            ("3 skills: plan, write and test.", true),
            ("3 skills (plan, write, and test), and more, too", true),
            ("3 skills: plan (a, b), write, Q & A. One, two.", true),
            ("3 skills: plan, write, test and ship.", false),
            ("3 skills: plan and more.", false),
            ("3 skills. Then: plan, write, test.", false),
        ] {
            let actual = if text.contains("Q & A") { 5 } else { 4 };

            assert_eq!(names_each_one(&claim(text), actual), expected, "{text}");
        }
    }
}
