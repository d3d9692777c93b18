//! Finds the counts in a table that has a column such as `Skills`, whose cells are bare numbers.
//!
//! The tables are found in the text itself, so that a page without one need not be parsed.

use std::ops::Range;

use bstr::ByteSlice;

use super::nouns::Nouns;
use super::phrase::{Phrase, Wording};
use crate::analysis::conventions::{WORDS, slug, words};
use crate::text::line_around;

/// A `CountCell` is a cell that holds a count.
pub struct CountCell {
    /// This is where its row starts in the page. The phrase's digits are counted from there.
    pub row_start: usize,
    /// This is the cell's number, with the noun of its column.
    pub phrase: Phrase,
}

/// Returns whether `text` has a table with a column of counts.
pub fn has_count_column(text: &str, nouns: &Nouns) -> bool {
    headers(text, nouns).next().is_some()
}

/// Returns the counts in the tables of `text`.
///
/// `is_place` says whether a slug is the name of one of the repository's plugins or folders.
pub fn find(text: &str, nouns: &Nouns, is_place: impl Fn(&str) -> bool) -> Vec<CountCell> {
    let mut found = Vec::new();
    let mut table_end = 0;

    for header in headers(text, nouns) {
        // What looks like a header inside a table is one of its rows.
        if header.end < table_end {
            continue;
        }

        let rows = rows_below(text, &header);
        table_end = match rows.last() {
            Some(last) => last.start + last.text.len(),
            None => header.end,
        };
        for row in &rows {
            if is_about_repository(row, &rows, &header, &is_place) {
                found.extend(count_cells(row, &header));
            }
        }
    }
    found
}

/// A `Header` is the first row of a table that has a column of counts.
#[derive(Debug)]
struct Header<'n> {
    /// This is the offset of the newline that ends it.
    end: usize,
    /// This holds the noun that each column counts, if it counts any.
    columns: Vec<Option<&'n str>>,
}

struct Row<'t> {
    start: usize,
    text: &'t str,
}

impl Row<'_> {
    /// Returns the slug of the first cell, without the target of a link.
    fn label(&self) -> Option<String> {
        let cell = &self.text[cells(self.text).next()?];
        Some(slug(cell.split(']').next().unwrap_or_default()))
    }
}

fn headers<'n>(text: &str, nouns: &'n Nouns) -> impl Iterator<Item = Header<'n>> {
    text.as_bytes()
        .find_iter("\n|")
        .filter(move |newline| is_delimiter_row_at(text, newline + 1))
        .filter_map(move |newline| read_header(text, newline, nouns))
}

/// Returns whether the row at `start` is like `|---|:--:|`.
fn is_delimiter_row_at(text: &str, start: usize) -> bool {
    // Most rows fail on their first character, which spares finding their end.
    if !text[start + 1..].trim_start().starts_with(['-', ':']) {
        return false;
    }

    let row = line_around(text, start);
    row.bytes().all(|byte| b"|-: \t".contains(&byte)) && row.contains("--")
}

fn read_header<'n>(text: &str, end: usize, nouns: &'n Nouns) -> Option<Header<'n>> {
    let row = line_around(text, end);
    if !nouns.is_in(row) {
        return None;
    }

    let columns: Vec<_> = cells(row)
        .map(|cell| column_noun(&row[cell], nouns))
        .collect();
    let has_count_column = columns.iter().any(Option::is_some);
    has_count_column.then_some(Header { end, columns })
}

/// Returns the noun of a column's title such as `Skills`, `# Skills` or `Skill count`.
fn column_noun<'n>(title: &str, nouns: &'n Nouns) -> Option<&'n str> {
    let significant: Vec<String> = words(title)
        .filter(|word| nouns.has(word) || !WORDS.counts.fillers.has(word))
        .take(3)
        .collect();

    match significant.as_slice() {
        [plural] if plural.ends_with('s') => nouns.singular(plural),
        [noun, count] if count == "count" => nouns.singular(noun),
        _ => None,
    }
}

/// Returns the rows of the table's body.
fn rows_below<'t>(text: &'t str, header: &Header<'_>) -> Vec<Row<'t>> {
    let mut lines = text[header.end + 1..].split_inclusive('\n');
    let delimiter_row = lines.next().unwrap_or_default();

    let mut rows = Vec::new();
    let mut start = header.end + 1 + delimiter_row.len();
    for line in lines.take_while(|line| line.starts_with('|')) {
        rows.push(Row {
            start,
            text: line.trim_end(),
        });
        start += line.len();
    }
    rows
}

/// Returns true for the row of a plugin or a folder, their total, and the only row of a table of
/// counts.
fn is_about_repository(
    row: &Row<'_>,
    all_rows: &[Row<'_>],
    header: &Header<'_>,
    is_place: &impl Fn(&str) -> bool,
) -> bool {
    let names_place = |row: &Row<'_>| row.label().is_some_and(|label| is_place(&label));
    if names_place(row) {
        return true;
    }

    // A total of anything but the repository's own parts may be of a selection.
    if row.label().as_deref() == Some("total") && names_place(&all_rows[0]) {
        return true;
    }
    all_rows.len() == 1 && header.columns[0].is_some()
}

fn count_cells(row: &Row<'_>, header: &Header<'_>) -> Vec<CountCell> {
    let mut found = Vec::new();
    for (cell, noun) in cells(row.text).zip(&header.columns) {
        let Some(noun) = *noun else {
            continue;
        };
        let content = &row.text[cell.clone()];
        let written = content.trim_matches([' ', '*', '\t']);
        let Ok(number) = written.parse() else {
            continue;
        };

        let start = cell.start + content.find(written).unwrap_or(0);
        let digits = start..start + written.len();
        found.push(CountCell {
            row_start: row.start,
            phrase: Phrase::new(number, digits, noun.to_owned(), Wording::Prominent),
        });
    }
    found
}

/// Returns the span of what follows each unescaped bar in `row`.
fn cells(row: &str) -> impl Iterator<Item = Range<usize>> {
    let bars = row
        .match_indices('|')
        .map(|(at, _)| at)
        .filter(|at| !row[..*at].ends_with('\\'));
    let ends = bars.clone().skip(1).chain([row.len()]);
    bars.zip(ends).map(|(bar, end)| bar + 1..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns each count as it is written in `text`, with its noun.
    fn counts(text: &str) -> Vec<String> {
        let nouns = Nouns::new(&[]).unwrap();
        let cells = find(text, &nouns, |name| name == "web" || name == "data");

        let describe = |cell: CountCell| {
            let row = &text[cell.row_start..];
            format!("{} {}", &row[cell.phrase.digits], cell.phrase.noun)
        };
        cells.into_iter().map(describe).collect()
    }

    #[test]
    fn the_rows_of_plugins_and_their_total_are_counts() {
        let text = "| Plugin | Skills | Agent count |\n|---|--:|---|\n| [web](a/b) | 3 | - |\n\
            | other | 9 | 9 |\n| data | 2 | 1 |\n| **Total** | **5** | |\n";

        assert_eq!(counts(text), ["3 skill", "2 skill", "1 agent", "5 skill"]);
    }

    #[test]
    fn the_only_row_of_a_table_of_counts_is_read() {
        let text = "| # Skills | Pages |\r\n|---|---|\r\n| 6 | 2 |\r\n";

        assert_eq!(counts(text), ["6 skill"]);
    }

    #[test]
    fn other_tables_have_no_counts() {
        for text in [
            "| Level | Skills |\n|---|---|\n| Easy | 6 |\n| Total | 6 |\n",
            "| Plugin | Skill |\n|---|---|\n| web | 6 |\n",
            "| Plugin | New skills |\n|---|---|\n| web | 6 |\n",
            "| Plugin | Skills |\n| web | 6 |\n",
            "| Skills |\n|---|",
        ] {
            assert!(counts(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn an_escaped_bar_does_not_end_a_cell() {
        let row = r"| a \| b | c";

        let found: Vec<&str> = cells(row).map(|cell| &row[cell]).collect();

        assert_eq!(found, [r" a \| b ", " c"]);
    }
}
