//! This module turns any text that a person types into terms, and looks terms up in the index.

use foldhash::HashSet;
use rusqlite::{Connection, params};

use super::database::to_sql_integer;
use crate::analysis::conventions::WORDS;

/// A longer run of letters is data, and not a word.
const MAX_WORD_BYTES: usize = 100;
/// A shorter word with a dot or a capital in it, such as `e.g` or `iOS`, is not a name in code.
const MIN_NAME_BYTES: usize = 5;
/// A capitalised word with a second capital is a brand, such as GitHub, unless it is longer.
const MAX_BRAND_BYTES: usize = 10;
/// A shorter word is the start of too many others.
const MIN_PREFIX_CHARS: usize = 4;

/// A `Term` is one word to look up.
pub struct Term {
    /// The word is in lower case.
    pub word: String,
    /// This says whether it is written as a name in code is, such as `retry_limit` or `main.rs`.
    pub is_name: bool,
}

impl Term {
    /// Returns the query for this word. It is quoted, so that SQLite reads no word as an operator.
    pub fn exact_query(&self) -> String {
        format!("\"{}\"", self.word)
    }

    /// Returns the query for the words that start with this one, or for itself if it is short.
    pub fn prefix_query(&self) -> String {
        if self.word.chars().count() < MIN_PREFIX_CHARS {
            return self.exact_query();
        }
        format!("{}*", self.exact_query())
    }

    fn new(word: &str) -> Self {
        Self {
            word: word.to_lowercase(),
            is_name: word.len() >= MIN_NAME_BYTES
                && (is_camel_case(word) || word.contains(['_', '.'])),
        }
    }

    fn is_significant(&self) -> bool {
        self.is_name || (self.word.len() > 1 && !WORDS.memory.empty.has(&self.word))
    }
}

/// Returns the distinct words of `text`, in order.
pub fn all(text: &str) -> impl Iterator<Item = Term> {
    let mut seen = HashSet::default();
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.')
        .map(|word| word.trim_matches(['_', '.']))
        .filter(|word| !word.is_empty() && word.len() <= MAX_WORD_BYTES)
        .map(Term::new)
        .filter(move |term| seen.insert(term.word.clone()))
}

/// Returns at most `limit` of the words that say what `text` is about, with its names first.
pub fn significant(text: &str, limit: usize) -> Vec<Term> {
    let mut terms: Vec<Term> = all(text).filter(Term::is_significant).collect();
    terms.sort_by_key(|term| !term.is_name);
    terms.truncate(limit);
    terms
}

/// Returns the ids of the newest `limit` entries that match `query`.
pub fn matching_ids(
    connection: &Connection,
    query: &str,
    limit: usize,
) -> rusqlite::Result<Vec<i64>> {
    let mut statement = connection.prepare_cached(
        "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?",
    )?;
    statement
        .query_map(params![query, to_sql_integer(limit)], |row| row.get(0))?
        .collect()
}

/// Returns the ids of the newest `limit` entries of one kind that match `query`.
pub fn matching_ids_of_kind(
    connection: &Connection,
    query: &str,
    kind: &str,
    limit: usize,
) -> rusqlite::Result<Vec<i64>> {
    // `CROSS JOIN` makes SQLite start from the index of words.
    let mut statement = connection.prepare_cached(
        "SELECT id FROM words CROSS JOIN entries ON id = words.rowid
         WHERE words MATCH ? AND kind = ? ORDER BY words.rowid DESC LIMIT ?",
    )?;
    statement
        .query_map(params![query, kind, to_sql_integer(limit)], |row| {
            row.get(0)
        })?
        .collect()
}

/// Returns the weight of a word that `matching` of `total` entries have. A rarer word weighs more.
pub fn weight(matching: usize, total: usize) -> f64 {
    (1.0 + to_float(total) / to_float(matching.max(1))).ln()
}

/// Converts a count for use in a score.
#[expect(clippy::cast_precision_loss, reason = "no count comes near 2^52")]
pub fn to_float(count: usize) -> f64 {
    count as f64
}

fn is_camel_case(word: &str) -> bool {
    let has_inner_capital = word
        .chars()
        .zip(word.chars().skip(1))
        .any(|(letter, next)| letter.is_lowercase() && next.is_uppercase());
    has_inner_capital && (word.starts_with(char::is_lowercase) || word.len() > MAX_BRAND_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(terms: impl IntoIterator<Item = Term>) -> Vec<String> {
        terms.into_iter().map(|term| term.word).collect()
    }

    #[test]
    fn words_are_distinct_lower_case_and_free_of_punctuation() {
        let terms = all("Cache, the CACHE: \"main.rs\". _private_ (café)");
        assert_eq!(words(terms), ["cache", "the", "main.rs", "private", "café"]);
    }

    #[test]
    fn a_very_long_word_is_dropped() {
        assert_eq!(all(&"x".repeat(MAX_WORD_BYTES + 1)).count(), 0);
    }

    #[test]
    fn names_in_code_are_told_from_brands_and_abbreviations() {
        for name in ["retry_limit", "main.rs", "retryLimit", "RetryLimitError"] {
            assert!(Term::new(name).is_name, "{name}");
        }
        for word in ["GitHub", "e.g", "iOS", "retry", "HTTPS"] {
            assert!(!Term::new(word).is_name, "{word}");
        }
    }

    #[test]
    fn names_come_first_and_filler_is_dropped() {
        let text = "why does a webhook ignore the retry_limit x";

        assert_eq!(
            words(significant(text, 9)),
            ["retry_limit", "webhook", "ignore"]
        );
        assert_eq!(words(significant(text, 1)), ["retry_limit"]);
    }

    #[test]
    fn a_query_is_quoted_and_only_a_long_word_is_a_prefix() {
        assert_eq!(Term::new("NEAR").exact_query(), "\"near\"");
        assert_eq!(Term::new("NEAR").prefix_query(), "\"near\"*");
        assert_eq!(Term::new("été").prefix_query(), "\"été\"");
    }

    #[test]
    fn a_rarer_word_weighs_more() {
        assert!(weight(1, 100) > weight(50, 100));
        assert!(weight(0, 100).is_finite());
    }
}
