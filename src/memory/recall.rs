//! The entries that clearly bear on a prompt. One that does not costs the reader's attention, so doubt means no.

use anyhow::Result;
use foldhash::HashMap;

use super::entries::{self, Entry};
use super::{Memory, terms};

/// Of a prompt, in characters, and of its words.
const READ: usize = 4000;
const MOST_TERMS: usize = 24;
/// A subagent's task is longer, and starting one is slow anyway.
const MOST_TERMS_OF_A_TASK: usize = 150;
/// A word that more entries have tells none of them apart.
const COMMON: usize = 200;
const CANDIDATES: usize = 40;
/// A longer entry has some of any prompt's words.
const LONG_ENTRY: usize = 600;

#[derive(Default)]
struct Overlap {
    words: usize,
    weight: f64,
    /// One of the words is rare, and is a name or all that the prompt says.
    is_singled_out: bool,
}

impl Memory {
    /// The best first. `kind` keeps to one kind, of which one rare word in common is then enough.
    pub fn recall(&self, prompt: &str, kind: Option<&str>) -> Result<Vec<Entry>> {
        let most = if kind.is_some() {
            MOST_TERMS_OF_A_TASK
        } else {
            MOST_TERMS
        };
        let terms = terms::output(&crate::text::shorten(prompt, READ), most);
        self.read(|connection| {
            let all: i64 =
                connection.query_row("SELECT coalesce(max(id), 0) FROM entries", [], |row| {
                    row.get(0)
                })?;
            let (mut overlaps, mut common) = (HashMap::<i64, Overlap>::default(), Vec::new());
            for term in &terms {
                let ids = match kind {
                    Some(kind) => {
                        terms::having_among(connection, &term.query(false), kind, COMMON + 1)?
                    }
                    None => terms::having(connection, &term.query(false), COMMON + 1)?,
                };
                if ids.len() > COMMON {
                    common.push(&term.word);
                    continue;
                }
                let is_rare = ids.len() <= 3 + all as usize / 500;
                for &id in &ids {
                    let overlap = overlaps.entry(id).or_default();
                    overlap.words += 1;
                    overlap.weight += terms::weight(ids.len(), all as usize);
                    overlap.is_singled_out |=
                        is_rare && (term.is_name || terms.len() == 1 || kind.is_some());
                }
            }
            let mut candidates: Vec<_> = overlaps.into_iter().collect();
            candidates
                .sort_by(|(a, of_a), (b, of_b)| of_b.weight.total_cmp(&of_a.weight).then(b.cmp(a)));
            let mut recalled = Vec::new();
            for (id, overlap) in candidates.into_iter().take(CANDIDATES) {
                let Some(entry) = entries::select(connection, "WHERE id = ?", [id])?.pop() else {
                    continue;
                };
                let lower = entry.text.to_lowercase();
                // A common word can back a match, and cannot make one.
                let backing = common
                    .iter()
                    .filter(|word| lower.contains(word.as_str()))
                    .count()
                    / 2;
                let needed = terms.len().div_ceil(5).clamp(2, 4)
                    + usize::from(entry.text.len() > LONG_ENTRY && terms.len() > 2);
                let is_clear = overlap.is_singled_out || overlap.words + backing >= needed;
                recalled.extend(is_clear.then_some(entry));
            }
            Ok(recalled)
        })
    }
}
