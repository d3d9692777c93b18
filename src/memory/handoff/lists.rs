//! This module reads the lines of the lists in a `## Stage Complete` block.

use crate::analysis::conventions::{WORDS, slug};

/// A denial has one of these words. The `n` is that of "N/A".
const NEGATIONS: [&str; 4] = ["none", "no", "nothing", "n"];
/// Any of these words takes a denial back, as in "None, except the tests".
const EXCEPTIONS: [&str; 6] = ["but", "except", "however", "besides", "apart", "other"];

/// Returns a list item without its bullet or number, or `None` if `line` is not a list item.
pub fn item_text(line: &str) -> Option<&str> {
    let rest = match line.strip_prefix(['-', '*', '+']) {
        Some(rest) => rest,
        None => line
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .strip_prefix(['.', ')'])?,
    };
    rest.strip_prefix(' ').map(str::trim_start)
}

/// Returns whether `line` only says that there is nothing to list.
///
/// "No blockers found" does, and "No files are closed" does not.
pub fn says_nothing(line: &str) -> bool {
    let line = item_text(line).unwrap_or(line);
    let whole = slug(line);
    if whole.is_empty() {
        return true;
    }

    let clause = first_clause(line);
    let is_denial = has_any_word(&clause, &NEGATIONS)
        && clause.split('-').all(|word| WORDS.memory.denials.has(word));
    is_denial && !has_any_word(&whole, &EXCEPTIONS)
}

/// Returns the slug of what comes before the first punctuation mark or dash.
fn first_clause(line: &str) -> String {
    let punctuation = line.find(['.', ',', ':', ';', '(', '—', '–']);
    let dash = line.find(" - ");
    let end = punctuation.into_iter().chain(dash).min();
    slug(&line[..end.unwrap_or(line.len())])
}

fn has_any_word(slug: &str, words: &[&str]) -> bool {
    slug.split('-').any(|word| words.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_has_a_bullet_or_a_number_and_then_a_space() {
        for line in ["- a", "* a", "+  a", "1. a", "12) a"] {
            assert_eq!(item_text(line), Some("a"), "{line}");
        }
        for line in ["a", "-a", "**a**", "1.5 times", ""] {
            assert_eq!(item_text(line), None, "{line}");
        }
    }

    #[test]
    fn a_denial_says_nothing() {
        for line in [
            "- None.",
            "There are no blocking issues",
            "No blockers found",
            "- N/A - it only reads",
            "None (all tests pass)",
            "---",
        ] {
            assert!(says_nothing(line), "{line}");
        }
    }

    #[test]
    fn a_problem_that_starts_like_a_denial_says_something() {
        for line in [
            "- Nothing validates the token",
            "- No files are closed",
            "- None, except the injection",
            "- Open questions",
        ] {
            assert!(!says_nothing(line), "{line}");
        }
    }
}
