//! Any text that a person types, as words that the index can be asked for.

use foldhash::HashSet;
use rusqlite::{Connection, params};

use crate::analysis::conventions::WORDS;

pub struct Term {
    /// In lower case.
    pub word: String,
    /// It is written as code is, such as `retry_limit` or `main.rs`.
    pub is_name: bool,
}

/// At most `most` distinct words of `text` that say something: its names, and then the first of the rest.
pub fn output(text: &str, most: usize) -> Vec<Term> {
    let says_something =
        |term: &Term| term.is_name || (term.word.len() > 1 && !WORDS.memory.empty.has(&term.word));
    let mut terms: Vec<_> = all(text).filter(says_something).collect();
    terms.sort_by_key(|term| !term.is_name);
    terms.truncate(most);
    terms
}

pub fn all(text: &str) -> impl Iterator<Item = Term> {
    let words = text
        .split(|c: char| !c.is_alphanumeric() && !"_.".contains(c))
        .map(|word| word.trim_matches(['_', '.']));
    let term = |word: &str| {
        let has_hump = word
            .chars()
            .zip(word.chars().skip(1))
            .any(|(one, next)| one.is_lowercase() && next.is_uppercase());
        // A short word with a capital and a hump is a brand, such as GitHub.
        let is_identifier = has_hump && (word.starts_with(char::is_lowercase) || word.len() > 10);
        Term {
            word: word.to_lowercase(),
            is_name: word.len() > 4 && (is_identifier || word.contains(['_', '.'])),
        }
    };
    let mut seen = HashSet::default();
    words
        .filter(|word| !word.is_empty() && word.len() <= 100)
        .map(term)
        .filter(move |term| seen.insert(term.word.clone()))
}

impl Term {
    /// In quotes, so that no word is read as an operator.
    pub fn query(&self, is_prefix: bool) -> String {
        format!(
            "\"{}\"{}",
            self.word,
            if is_prefix && self.word.chars().count() >= 4 {
                "*"
            } else {
                ""
            }
        )
    }
}

/// The ids of the newest `most` entries that match.
pub fn having(connection: &Connection, query: &str, most: usize) -> rusqlite::Result<Vec<i64>> {
    let mut matching = connection.prepare_cached(
        "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?",
    )?;
    matching
        .query_map(params![query, most as i64], |row| row.get(0))?
        .collect()
}

/// The same, among the entries of one kind.
pub fn having_among(
    connection: &Connection,
    query: &str,
    kind: &str,
    most: usize,
) -> rusqlite::Result<Vec<i64>> {
    let mut matching = connection.prepare_cached(
        "SELECT id FROM words CROSS JOIN entries ON id = words.rowid WHERE words MATCH ? AND kind = ? ORDER BY words.rowid DESC LIMIT ?",
    )?;
    matching
        .query_map(params![query, kind, most as i64], |row| row.get(0))?
        .collect()
}

/// How much it says that an entry has a word which `some` of `all` entries have.
pub fn weight(some: usize, all: usize) -> f64 {
    (1.0 + all as f64 / some.max(1) as f64).ln()
}
