//! Ranking entries, and the sections of the instruction files, for what a person asks.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::params;

use super::Memory;
use super::entries::{self, Entry};
use super::terms::{self, Term};
use crate::analysis::disk::Disk;
use crate::analysis::markdown::Page;
use crate::config;
use crate::fs::path::RepoPath;
use crate::hosts;

const PAGES: [(&str, &str); 3] = [
    ("", "CLAUDE.md"),
    (".claude", "CLAUDE.md"),
    ("", "AGENTS.md"),
];
const MOST_TERMS: usize = 64;
/// How many more entries than are wanted are ranked in full.
const SPARE: usize = 300;

pub fn sections(disk: &Disk) -> Vec<Entry> {
    let locate = |(folder, name): &(&str, &str)| {
        let found = config::find_on_disk(&disk.root().join(folder), name).ok()??;
        disk.real(&RepoPath::within(disk.root(), &found)?)
    };
    let mut sections = Vec::new();
    for path in PAGES
        .iter()
        .filter_map(locate)
        .collect::<std::collections::BTreeSet<_>>()
    {
        let page = Page::parse(
            disk.text(&path)
                .unwrap_or_default()
                .replace("\r\n", "\n")
                .into(),
        );
        let own = page
            .text
            .find(hosts::BLOCK_START)
            .zip(page.text.find(hosts::BLOCK_END));
        let starts: Vec<_> = [0]
            .into_iter()
            .chain(page.headings.iter().map(|heading| heading.span.start))
            .collect();
        for (&start, &end) in starts
            .iter()
            .zip(starts.iter().skip(1).chain([&page.text.len()]))
        {
            let start = own
                .filter(|(open, close)| (open..close).contains(&&start))
                .map_or(start, |(_, close)| close + hosts::BLOCK_END.len());
            let text = page
                .text
                .get(start..end)
                .unwrap_or_default()
                .replace(hosts::BLOCK_START, "")
                .trim()
                .to_owned();
            let source = Some(format!("{path}:{}", page.line_at(start).0));
            sections.extend((!text.is_empty()).then(|| Entry {
                kind: "section".into(),
                text,
                source,
                ..Entry::default()
            }));
        }
    }
    sections
}

/// The index parts words at spaces, which some scripts do not have, so those are sought in pairs of letters.
/// And a word such as `c++` is mostly punctuation.
fn literals(asked: &str) -> Vec<String> {
    let runs = asked
        .split(|c: char| c <= '\u{e00}' || !c.is_alphanumeric())
        .map(|run| Vec::from_iter(run.chars()));
    let pairs = runs.flat_map(|run| {
        run.windows(run.len().clamp(1, 2))
            .map(String::from_iter)
            .collect::<Vec<_>>()
    });
    asked
        .split_whitespace()
        .filter(|word| word.ends_with(['+', '#']))
        .map(str::to_owned)
        .chain(pairs)
        .take(24)
        .collect()
}

impl Memory {
    /// The best `most` of the stored entries and `others`. With nothing asked, the newest.
    pub fn search(
        &self,
        asked: &str,
        kind: Option<&str>,
        mut others: Vec<Entry>,
        most: usize,
    ) -> Result<Vec<Entry>> {
        const OF_KIND: &str = "(?1 IS NULL OR kind = ?1)";
        let (asked, limit) = (
            asked.trim().to_lowercase(),
            most.saturating_add(SPARE).min(1 << 30) as i64,
        );
        others.retain(|other| kind.is_none_or(|kind| other.kind == kind));
        if asked.is_empty() {
            others.retain(|other| other.kind == "lesson");
            others.extend(self.read(|connection| {
                entries::select(
                    connection,
                    &format!("WHERE {OF_KIND} ORDER BY created DESC, id DESC LIMIT ?2"),
                    params![kind, limit],
                )
            })?);
            others.truncate(most);
            return Ok(others);
        }
        let mut terms = terms::output(&asked, MOST_TERMS);
        let is_vague = terms.is_empty();
        terms.extend(terms::all(&asked).take(if is_vague { MOST_TERMS } else { 0 }));
        let mut literals = literals(&asked);
        literals.extend(terms.is_empty().then(|| asked.clone()));
        let any_word = terms
            .iter()
            .map(|term| term.query(true))
            .collect::<Vec<_>>()
            .join(" OR ");

        let mut candidates = Vec::new();
        self.read(|connection| {
            if !terms.is_empty() {
                let ranked = format!("JOIN (SELECT rowid AS found, rank FROM words WHERE words MATCH ?2) ON found = id WHERE {OF_KIND} ORDER BY rank, id DESC LIMIT ?3");
                candidates = entries::select(connection, &ranked, params![kind, any_word, limit])?;
            }
            for literal in &literals {
                let holding = format!("WHERE {OF_KIND} AND instr(lower(text), ?2) ORDER BY id DESC LIMIT ?3");
                let found = entries::select(connection, &holding, params![kind, literal, limit])?;
                candidates.extend(found.into_iter().filter(|entry| candidates.iter().all(|known| known.id != entry.id)).collect::<Vec<_>>());
            }
            Ok(())
        })?;
        candidates.extend(others);
        let mut scores = scores(&candidates, &terms)?;
        for (index, candidate) in candidates.iter().enumerate() {
            let lower = candidate.text.to_lowercase();
            let is_verbatim =
                scores.contains_key(&index) && terms.len() > 1 && lower.contains(&asked);
            let bonus = literals
                .iter()
                .filter(|literal| lower.contains(*literal))
                .count()
                + usize::from(is_verbatim);
            if bonus > 0 {
                *scores.entry(index).or_default() +=
                    bonus as f64 * terms::weight(1, candidates.len());
            }
        }
        let mut ranked: Vec<_> = scores.into_iter().collect();
        ranked.sort_by(|(a, of_a), (b, of_b)| of_b.total_cmp(of_a).then(a.cmp(b)));
        Ok(ranked
            .into_iter()
            .take(most)
            .map(|(index, _)| candidates[index].clone())
            .collect())
    }
}

/// Entries and sections get one index, so that they are scored on one scale. A short text gains a little.
fn scores(candidates: &[Entry], terms: &[Term]) -> Result<HashMap<usize, f64>> {
    Memory::scratch()?.write(true, |connection| {
        let mut add = connection.prepare("INSERT INTO words (rowid, text) VALUES (?, ?)")?;
        for (index, candidate) in candidates.iter().enumerate() {
            add.execute(params![index as i64, candidate.text])?;
        }
        let mut scores = HashMap::default();
        for term in terms {
            let having = terms::having(connection, &term.query(true), candidates.len())?;
            for index in having.iter().map(|&index| index as usize) {
                let brevity = 1.0 + 50.0 / (200 + candidates[index].text.len()) as f64;
                *scores.entry(index).or_default() +=
                    terms::weight(having.len(), candidates.len()) * brevity;
            }
        }
        Ok(scores)
    })
}
