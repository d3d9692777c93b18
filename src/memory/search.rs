//! A search ranks entries by how well they answer what a person asks.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{Connection, params};

use super::database::{Memory, WriteMode, from_sql_integer, to_sql_integer};
use super::entries::{self, LESSON, MemoryEntry};
use super::terms::{self, Term};

const MAX_TERMS: usize = 64;
const MAX_LITERALS: usize = 24;

/// This many more entries than were asked for are fetched and scored.
const EXTRA_CANDIDATES: usize = 300;
const MAX_CANDIDATES: usize = 1 << 30;

/// Thai starts after this character. From there on come the scripts that are written without spaces.
const LAST_SPACED_CHARACTER: char = '\u{e00}';

/// This condition keeps the entries of the kind `?1`, or all entries if that is null.
const HAS_KIND: &str = "(?1 IS NULL OR kind = ?1)";

impl Memory {
    /// Returns the best `limit` entries for `question`, or the newest ones if it is blank.
    ///
    /// `unstored` are ranked together with the stored entries. A `kind` leaves out all other kinds.
    pub fn search(
        &self,
        question: &str,
        kind: Option<&str>,
        mut unstored: Vec<MemoryEntry>,
        limit: usize,
    ) -> Result<Vec<MemoryEntry>> {
        if let Some(kind) = kind {
            unstored.retain(|entry| entry.kind == kind);
        }
        let fetch_limit =
            to_sql_integer(limit.saturating_add(EXTRA_CANDIDATES).min(MAX_CANDIDATES));

        let question = question.trim().to_lowercase();
        if question.is_empty() {
            // A section has no date, so of what is unstored only the lessons count as new.
            let mut newest = unstored;
            newest.retain(|entry| entry.kind == LESSON);
            newest.extend(self.read(|connection| fetch_newest(connection, kind, fetch_limit))?);
            newest.truncate(limit);
            return Ok(newest);
        }

        let query = SearchQuery::parse(question);
        let mut candidates = self.read(|connection| query.fetch(connection, kind, fetch_limit))?;
        candidates.extend(unstored);

        let mut ranked: Vec<(usize, f64)> = query.score(&candidates)?.into_iter().collect();
        ranked.sort_by(|(index_a, a), (index_b, b)| b.total_cmp(a).then(index_a.cmp(index_b)));
        ranked.truncate(limit);
        Ok(ranked
            .into_iter()
            .map(|(index, _)| candidates[index].clone())
            .collect())
    }
}

/// These are the scores of the candidates that match, by their index among all candidates.
type Scores = HashMap<usize, f64>;

struct SearchQuery {
    /// This is the whole question, in lower case.
    question: String,
    /// These are looked up in the index.
    terms: Vec<Term>,
    /// The index cannot find these, so they are looked for in the text itself.
    literals: Vec<String>,
}

impl SearchQuery {
    fn parse(question: String) -> Self {
        let mut terms = terms::significant(&question, MAX_TERMS);
        if terms.is_empty() {
            terms.extend(terms::all(&question).take(MAX_TERMS));
        }

        let mut literals = find_literals(&question);
        if terms.is_empty() {
            literals.push(question.clone());
        }

        Self {
            question,
            terms,
            literals,
        }
    }

    /// Returns the stored entries that have any of the terms or literals.
    fn fetch(
        &self,
        connection: &Connection,
        kind: Option<&str>,
        limit: i64,
    ) -> rusqlite::Result<Vec<MemoryEntry>> {
        let mut candidates = Vec::new();

        if !self.terms.is_empty() {
            let queries: Vec<String> = self.terms.iter().map(Term::prefix_query).collect();
            let any_term = queries.join(" OR ");
            let clause = format!(
                "JOIN (SELECT rowid AS found, rank FROM words WHERE words MATCH ?2) ON found = id
                 WHERE {HAS_KIND} ORDER BY rank, id DESC LIMIT ?3"
            );
            candidates = entries::select(connection, &clause, params![kind, any_term, limit])?;
        }

        let clause =
            format!("WHERE {HAS_KIND} AND instr(lower(text), ?2) ORDER BY id DESC LIMIT ?3");
        for literal in &self.literals {
            let mut found = entries::select(connection, &clause, params![kind, literal, limit])?;
            found.retain(|entry| candidates.iter().all(|known| known.id != entry.id));
            candidates.extend(found);
        }
        Ok(candidates)
    }

    fn score(&self, candidates: &[MemoryEntry]) -> Result<Scores> {
        // Stored and unstored entries go into one new index, so that they are scored on one scale.
        let mut scores = Memory::in_ram()?.write(WriteMode::DryRun, |connection| {
            self.score_terms(connection, candidates)
        })?;

        // Each literal, and the question word for word, counts as much as the rarest term does.
        let bonus = terms::weight(1, candidates.len());
        for (index, candidate) in candidates.iter().enumerate() {
            let lower = candidate.text.to_lowercase();
            let literals = self.literals.iter();
            let mut hits = literals.filter(|literal| lower.contains(*literal)).count();
            if scores.contains_key(&index) && self.terms.len() > 1 && lower.contains(&self.question)
            {
                hits += 1;
            }

            if hits > 0 {
                *scores.entry(index).or_default() += terms::to_float(hits) * bonus;
            }
        }
        Ok(scores)
    }

    /// Indexes `candidates` in the empty database of `connection`, and scores them by their terms.
    fn score_terms(
        &self,
        connection: &Connection,
        candidates: &[MemoryEntry],
    ) -> rusqlite::Result<Scores> {
        let mut add = connection.prepare("INSERT INTO words (rowid, text) VALUES (?, ?)")?;
        for (index, candidate) in candidates.iter().enumerate() {
            add.execute(params![to_sql_integer(index), candidate.text])?;
        }

        let mut scores = Scores::default();
        for term in &self.terms {
            let rows = terms::matching_ids(connection, &term.prefix_query(), candidates.len())?;
            let weight = terms::weight(rows.len(), candidates.len());
            for row in rows {
                let index = from_sql_integer(row);
                *scores.entry(index).or_default() += weight * brevity(&candidates[index].text);
            }
        }
        Ok(scores)
    }
}

fn fetch_newest(
    connection: &Connection,
    kind: Option<&str>,
    limit: i64,
) -> rusqlite::Result<Vec<MemoryEntry>> {
    let clause = format!("WHERE {HAS_KIND} ORDER BY created DESC, id DESC LIMIT ?2");
    entries::select(connection, &clause, params![kind, limit])
}

/// Returns a factor between 1 and 1.25 that favours a short text.
fn brevity(text: &str) -> f64 {
    1.0 + 50.0 / terms::to_float(200 + text.len())
}

/// Returns the parts of `question` that the index cannot find.
fn find_literals(question: &str) -> Vec<String> {
    // The index drops punctuation, which is most of a word such as `c++`.
    let mut literals: Vec<String> = question
        .split_whitespace()
        .filter(|word| word.ends_with(['+', '#']))
        .map(str::to_owned)
        .collect();

    // The index splits words at spaces. A script without spaces is looked for in pairs of letters.
    for run in question.split(|c: char| c <= LAST_SPACED_CHARACTER || !c.is_alphanumeric()) {
        let letters: Vec<char> = run.chars().collect();
        let width = letters.len().clamp(1, 2);
        literals.extend(letters.windows(width).map(String::from_iter));
    }

    literals.truncate(MAX_LITERALS);
    literals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::entries::{HANDOFF, NOTE, SECTION};

    const WARMED: &str = "The cache is warmed at night";
    const MIXED: &str = "- C++ builds need 数据库迁移, café";
    const SQLITE: &str = "Cache entries live in SQLite";
    const PARSER: &str = "Done: the parser\nNext: its tests\nBlockers: no samples";

    fn search(question: &str, kind: Option<&str>, unstored: Vec<MemoryEntry>) -> Vec<String> {
        let memory = Memory::with_entries(&[
            (NOTE, WARMED),
            (NOTE, MIXED),
            ("decision", SQLITE),
            (HANDOFF, PARSER),
        ]);
        let found = memory.search(question, kind, unstored, 10).unwrap();
        found.into_iter().map(|entry| entry.text).collect()
    }

    #[test]
    fn the_entry_with_more_of_the_words_comes_first() {
        let found = search("why is the cache in sqlite?", None, Vec::new());
        assert_eq!(found, [SQLITE, WARMED]);
    }

    #[test]
    fn a_word_matches_its_other_forms_within_the_kind_asked_for() {
        assert_eq!(search("cached", Some(NOTE), Vec::new()), [WARMED]);
        assert_eq!(search("sample", None, Vec::new()), [PARSER]);
    }

    #[test]
    fn punctuation_accents_and_scripts_without_spaces_are_found() {
        for question in ["c++", "迁移", "什么时候迁移数据库", "CAFE"] {
            assert_eq!(search(question, None, Vec::new())[0], MIXED, "{question}");
        }
    }

    #[test]
    fn no_question_is_read_as_query_syntax() {
        for question in [
            "\"",
            "a AND OR NOT (",
            "text: NEAR(x y)",
            "*",
            "-x ^y",
            "'; DROP TABLE entries; --",
        ] {
            search(question, None, Vec::new());
        }
    }

    #[test]
    fn a_blank_question_lists_the_lessons_and_then_the_newest_entries() {
        let unstored = vec![
            MemoryEntry::new(SECTION, "Intro"),
            MemoryEntry::new(LESSON, "Lock first"),
        ];

        let found = search(" ", None, unstored);

        assert_eq!(found, ["Lock first", PARSER, SQLITE, MIXED, WARMED]);
    }

    #[test]
    fn unstored_entries_are_ranked_among_the_stored() {
        let unstored = vec![MemoryEntry::new(SECTION, "At night")];
        assert_eq!(search("night", None, unstored), ["At night", WARMED]);
    }

    #[test]
    fn literals_are_punctuated_words_and_pairs_of_letters() {
        assert_eq!(
            find_literals("c# 数据库 or 库"),
            ["c#", "数据", "据库", "库"]
        );
    }
}
