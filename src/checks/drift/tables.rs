//! A table with a column such as `Skills`, whose cells are bare numbers.

use std::ops::Range;

use bstr::ByteSlice;

use super::nouns::Nouns;
use super::phrases::{Footing, Phrase};
use crate::analysis::conventions::{WORDS, slug, words};
use crate::analysis::inventory::Inventory;
use crate::text::line_around;

fn cells(row: &str) -> impl Iterator<Item = Range<usize>> {
    let bars = row
        .match_indices('|')
        .map(|(at, _)| at)
        .filter(|at| !row[..*at].ends_with('\\'));
    bars.clone()
        .zip(bars.skip(1).chain([row.len()]))
        .map(|(open, close)| open + 1..close)
}

/// The noun of a heading such as `Skills`, `# Skills` or `Skill count`.
fn counted(heading: &str, nouns: &Nouns) -> Option<String> {
    let mut output =
        words(heading).filter(|word| nouns.get(word).is_some() || !WORDS.counts.fillers.has(word));
    let noun = output.next()?;
    match (output.next().as_deref(), output.next()) {
        (None, _) if noun.ends_with('s') => nouns.get(&noun),
        (Some("count"), None) => nouns.get(&noun),
        _ => None,
    }
}

/// The tables that count: where each one's header ends, and the noun of each column.
fn headers(text: &str, nouns: &Nouns) -> impl Iterator<Item = (usize, Vec<Option<String>>)> {
    let is_rule =
        |line: &str| line.bytes().all(|byte| b"|-: \t".contains(&byte)) && line.contains("--");
    let ends = text.as_bytes().find_iter("\n|").filter(move |end| {
        text[end + 2..].trim_start().starts_with(['-', ':']) && is_rule(line_around(text, end + 1))
    });
    let columns = |end| {
        let header = line_around(text, end);
        let columns: Vec<_> = cells(header)
            .filter(|_| nouns.is_in(header))
            .map(|cell| counted(&header[cell], nouns))
            .collect();
        columns
            .iter()
            .any(Option::is_some)
            .then_some((end, columns))
    };
    ends.filter_map(columns)
}

pub fn has_column(text: &str, nouns: &Nouns) -> bool {
    headers(text, nouns).next().is_some()
}

/// Each number with the offset of its row, which is a plugin's, a folder's, the total, or a table's only one.
pub fn find(text: &str, nouns: &Nouns, inventory: &Inventory) -> Vec<(usize, Phrase)> {
    let (mut found, mut read_to) = (Vec::new(), 0);
    for (end, columns) in headers(text, nouns) {
        // What looks like a header inside a table is one of its rows.
        if end < read_to {
            continue;
        }
        let lines = text[end + 1..]
            .split_inclusive('\n')
            .scan(end + 1, |start, line| {
                *start += line.len();
                Some((*start - line.len(), line.trim_end()))
            });
        let rows: Vec<_> = lines
            .take_while(|(_, line)| line.starts_with('|'))
            .skip(1)
            .collect();
        read_to = rows.last().map_or(end, |(start, row)| start + row.len());
        let label = |row: &str| {
            cells(row)
                .next()
                .map(|cell| slug(row[cell].split(']').next().unwrap_or_default()))
        };
        let is_place =
            |row: &str| label(row).is_some_and(|label| inventory.place_named(&label).is_some());
        for &(start, row) in &rows {
            // A total of anything but the repository's own parts may be of a selection.
            let is_total =
                || label(row).is_some_and(|label| label == "total") && is_place(rows[0].1);
            if !(is_place(row) || is_total() || (rows.len() == 1 && columns[0].is_some())) {
                continue;
            }
            for (cell, noun) in cells(row).zip(&columns) {
                let written = row[cell.clone()].trim_matches([' ', '*', '\t']);
                let (Some(noun), Ok(number)) = (noun, written.parse()) else {
                    continue;
                };
                let at = cell.start + row[cell].find(written).unwrap_or(0);
                found.push((
                    start,
                    Phrase::new(
                        number,
                        at..at + written.len(),
                        noun.clone(),
                        Footing::Prominent,
                    ),
                ));
            }
        }
    }
    found
}
