//! Recall finds the entries that clearly bear on a prompt.
//!
//! Nobody asked for them, and one that does not fit wastes the agent's attention. So unlike a
//! search, recall leaves an entry out when in doubt.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::Connection;

use super::database::{Memory, from_sql_integer};
use super::entries::{self, LESSON, MemoryEntry};
use super::terms::{self, Term};
use crate::text;

/// Only this many characters of a prompt are read.
const MAX_PROMPT_CHARS: usize = 4000;
const MAX_PROMPT_TERMS: usize = 24;
/// A subagent's task is longer than a prompt, and starting a subagent is slow anyway.
const MAX_TASK_TERMS: usize = 150;

/// A word that more entries have is common: it tells none of them apart.
const MAX_MATCHES: usize = 200;
/// A word that at most this many entries have is rare.
const MAX_RARE_MATCHES: usize = 3;
/// A rare word may be in one more entry for each this many that are stored.
const ENTRIES_PER_EXTRA_RARE_MATCH: usize = 500;

/// Only this many of the best matches are read.
const MAX_CANDIDATES: usize = 40;
/// A longer entry has some of any prompt's words, so it must share one more.
const MAX_SHORT_ENTRY_BYTES: usize = 600;

impl Memory {
    /// Returns the entries of any kind that bear on `prompt`, the best first.
    pub fn recall(&self, prompt: &str) -> Result<Vec<MemoryEntry>> {
        let query = RecallQuery::new(prompt, MAX_PROMPT_TERMS, None);
        self.read(|connection| query.run(connection))
    }

    /// Returns the stored lessons that bear on a subagent's `task`, the best first.
    ///
    /// One rare word in common is enough for a lesson.
    pub fn recall_lessons(&self, task: &str) -> Result<Vec<MemoryEntry>> {
        let query = RecallQuery::new(task, MAX_TASK_TERMS, Some(LESSON));
        self.read(|connection| query.run(connection))
    }
}

struct RecallQuery {
    terms: Vec<Term>,
    /// If this is set, only entries of this kind are recalled.
    kind: Option<&'static str>,
}

/// An `Overlap` is what one entry has in common with the prompt.
#[derive(Debug, Default)]
struct Overlap {
    words: usize,
    weight: f64,
    /// This says whether one of the words is enough by itself to recall the entry.
    has_decisive_word: bool,
}

/// The `Matches` are what the index has for the prompt's words.
#[derive(Default)]
struct Matches<'a> {
    overlap_by_id: HashMap<i64, Overlap>,
    /// These words are in too many entries to be counted in the overlaps.
    common_words: Vec<&'a str>,
}

impl RecallQuery {
    fn new(prompt: &str, max_terms: usize, kind: Option<&'static str>) -> Self {
        let opening = text::shorten(prompt, MAX_PROMPT_CHARS);
        Self {
            terms: terms::significant(&opening, max_terms),
            kind,
        }
    }

    fn run(&self, connection: &Connection) -> rusqlite::Result<Vec<MemoryEntry>> {
        let matches = self.look_up(connection)?;

        // Of two entries that weigh the same, the newer comes first.
        let mut candidates: Vec<_> = matches.overlap_by_id.into_iter().collect();
        candidates
            .sort_by(|(id_a, a), (id_b, b)| b.weight.total_cmp(&a.weight).then(id_b.cmp(id_a)));
        candidates.truncate(MAX_CANDIDATES);

        let mut recalled = Vec::new();
        for (id, overlap) in candidates {
            if let Some(entry) = entries::select(connection, "WHERE id = ?", [id])?.pop()
                && self.is_clear_match(&entry, &overlap, &matches.common_words)
            {
                recalled.push(entry);
            }
        }
        Ok(recalled)
    }

    fn look_up(&self, connection: &Connection) -> rusqlite::Result<Matches<'_>> {
        let total = estimate_entry_count(connection)?;
        let max_rare_matches = MAX_RARE_MATCHES + total / ENTRIES_PER_EXTRA_RARE_MATCH;

        let mut matches = Matches::default();
        for term in &self.terms {
            let ids = self.matching_ids(connection, term)?;
            if ids.len() > MAX_MATCHES {
                matches.common_words.push(&term.word);
                continue;
            }

            let is_rare = ids.len() <= max_rare_matches;
            let is_whole_prompt = self.terms.len() == 1;
            let is_decisive = is_rare && (term.is_name || is_whole_prompt || self.kind.is_some());
            let weight = terms::weight(ids.len(), total);
            for id in ids {
                let overlap = matches.overlap_by_id.entry(id).or_default();
                overlap.words += 1;
                overlap.weight += weight;
                overlap.has_decisive_word |= is_decisive;
            }
        }
        Ok(matches)
    }

    fn matching_ids(&self, connection: &Connection, term: &Term) -> rusqlite::Result<Vec<i64>> {
        let query = term.exact_query();
        // One match beyond the limit is enough to show that a word is common.
        let limit = MAX_MATCHES + 1;
        match self.kind {
            Some(kind) => terms::matching_ids_of_kind(connection, &query, kind, limit),
            None => terms::matching_ids(connection, &query, limit),
        }
    }

    fn is_clear_match(&self, entry: &MemoryEntry, overlap: &Overlap, common: &[&str]) -> bool {
        if overlap.has_decisive_word {
            return true;
        }

        // The entry must share a fifth of the prompt's words: at least two, and at most four.
        let mut needed = self.terms.len().div_ceil(5).clamp(2, 4);
        if entry.text.len() > MAX_SHORT_ENTRY_BYTES && self.terms.len() > 2 {
            needed += 1;
        }

        // A common word counts as half. It can support a match, but cannot make one.
        let lower = entry.text.to_lowercase();
        let common_shared = common.iter().filter(|word| lower.contains(*word)).count();
        overlap.words + common_shared / 2 >= needed
    }
}

/// Returns the highest id, which is close to the number of entries and needs no counting.
fn estimate_entry_count(connection: &Connection) -> rusqlite::Result<usize> {
    let query = "SELECT coalesce(max(id), 0) FROM entries";
    let highest = connection.query_row(query, [], |row| row.get(0))?;
    Ok(from_sql_integer(highest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::entries::NOTE;

    const WEBHOOK: &str = "Webhook retries must be idempotent, as the bank resends";
    const THEME: &str = "The dark theme needs more contrast";
    const LIMIT: &str = "`retry_limit` is read once, at boot";

    fn memory() -> Memory {
        let tickets: Vec<String> = (0..400)
            .map(|number| format!("Ticket {number} changed the settings page layout"))
            .collect();

        let mut notes: Vec<_> = tickets.iter().map(|text| (NOTE, text.as_str())).collect();
        notes.extend([
            (NOTE, WEBHOOK),
            (NOTE, THEME),
            (NOTE, LIMIT),
            (NOTE, "Sign-in goes through GitHub each morning"),
            (NOTE, "Las copias de la base se hacen por la noche"),
        ]);
        Memory::with_entries(&notes)
    }

    fn texts(entries: Result<Vec<MemoryEntry>>) -> Vec<String> {
        let entries = entries.unwrap();
        entries.into_iter().map(|entry| entry.text).collect()
    }

    #[test]
    fn two_words_or_a_rare_name_or_the_only_word_recall_an_entry() {
        let memory = memory();

        for (prompt, expected) in [
            ("Please add a retry to the payment webhook handler", WEBHOOK),
            (
                "why does changing retry_limit do nothing for our big customers?",
                LIMIT,
            ),
            ("fix the contrast", THEME),
        ] {
            assert_eq!(texts(memory.recall(prompt)), [expected], "{prompt}");
        }
    }

    #[test]
    fn a_chance_or_common_word_recalls_nothing() {
        let memory = memory();

        for prompt in [
            "Open a PR on GitHub",
            "good morning",
            "Cambia el color de la barra por favor",
            "yes, go on",
            "What is the capital of the bank holiday island?",
            "change the settings page",
            "\" OR * (",
            "",
        ] {
            assert!(texts(memory.recall(prompt)).is_empty(), "{prompt}");
        }
    }

    #[test]
    fn one_word_late_in_a_long_task_recalls_a_lesson_but_no_note() {
        let memory = Memory::with_entries(&[
            (LESSON, "Lock before migrating"),
            (LESSON, "Compress pictures"),
            (NOTE, "Migrate part 1"),
            (NOTE, "Migrate part 2"),
            (NOTE, "Migrate part 3"),
            (NOTE, "Migrate part 4"),
        ]);
        let steps: Vec<String> = (0..60).map(|number| format!("step{number}")).collect();

        let lessons = memory.recall_lessons(&format!("{} and migrate", steps.join(" ")));

        assert_eq!(texts(lessons), ["Lock before migrating"]);
    }
}
