//! Finds the sums whose parts are on lines of their own: in a table, a list or a row of headings.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Rewrites, Sum, value_after};
use crate::analysis::conventions::words;
use crate::analysis::markdown::MarkdownPage;
use crate::checks::drift::counts::repair::figures::{Figure, Figures};

/// A total is looked for among this many numbers of one stretch of text above or below its parts.
const MAX_TOTALS: usize = 16;

/// A line that opens with one of these labels what follows it.
const LABEL_OPENINGS: [&str; 6] = ["<summary", "<h", "<li", "<tr", "<td", "**"];

/// Returns the sums down the tables, lists and headings of `page` that `rewrites` touch.
pub fn find<'f>(page: &MarkdownPage, figures: &'f Figures, rewrites: &Rewrites) -> Vec<Sum<'f>> {
    let mut sums = Vec::new();
    for series in listings(page).into_iter().chain(sibling_sections(page)) {
        let beside = series.surroundings.iter();
        let totals: Vec<&Figure> = beside
            .flat_map(|span| figures.within(span).iter().rev().take(MAX_TOTALS))
            .collect();

        for column in columns(page, figures, &series.entries) {
            sums.extend(sums_of_column(page, &column, &totals, rewrites));
        }
    }
    sums
}

/// Returns each set of numbers that stand one below the other in `page`, wherever that is.
pub fn all_columns<'f>(page: &MarkdownPage, figures: &'f Figures) -> Vec<Vec<&'f Figure>> {
    let series = listings(page).into_iter().chain(sibling_sections(page));
    let mut sets: Vec<_> = series.map(|series| series.entries).collect();
    sets.extend(
        page.fences
            .iter()
            .map(|fence| line_spans(page, &fence.span, |_| true)),
    );

    // Labels of one style stand for headings, as `<summary>Web (10)</summary>` does.
    for opening in LABEL_OPENINGS {
        let is_label = |line: &str| {
            line.trim_start()
                .trim_start_matches("<details>")
                .starts_with(opening)
        };
        sets.push(line_spans(page, &(0..page.text.len()), is_label));
    }

    sets.iter()
        .flat_map(|entries| columns(page, figures, entries))
        .collect()
}

/// Returns the spans of the lines in `span` that `is_wanted` accepts.
fn line_spans(
    page: &MarkdownPage,
    span: &Range<usize>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Range<usize>> {
    let lines = page.lines_in(span).filter(|(_, line)| is_wanted(line));
    lines
        .map(|(start, line)| start..start + line.len())
        .collect()
}

/// A `Series` is the rows of a table, the items of a list, or the sections under one heading.
#[derive(Debug, Default)]
struct Series {
    entries: Vec<Range<usize>>,
    /// A total of the entries may stand in these spans.
    surroundings: Vec<Range<usize>>,
}

/// Returns each table and list, with its headings, the text that leads to it, and the next line.
fn listings(page: &MarkdownPage) -> Vec<Series> {
    let mut all = Vec::new();
    let mut previous_end = 0;
    for listing in &page.listings {
        let (Some(first), Some(last)) = (listing.entries.first(), listing.entries.last()) else {
            continue;
        };

        let headings = page.headings_at(first.start);
        let mut surroundings: Vec<_> = headings.map(|heading| heading.span.clone()).collect();
        let section_start = surroundings.first().map_or(0, |heading| heading.end);
        surroundings.push(section_start.max(previous_end)..first.start);

        let rest = last.end..page.text.len();
        let mut below = page.lines_in(&rest);
        if let Some((start, line)) = below.find(|(at, line)| *at >= last.end && !line.is_empty())
            && !line.starts_with('#')
        {
            surroundings.push(start..start + line.len());
        }

        previous_end = last.end;
        all.push(Series {
            entries: listing.entries.clone(),
            surroundings,
        });
    }
    all
}

/// Returns the sections under each heading, with that heading and the text before the first one.
fn sibling_sections(page: &MarkdownPage) -> Vec<Series> {
    let mut by_parent: BTreeMap<Option<usize>, Series> = BTreeMap::new();
    for (index, heading) in page.headings.iter().enumerate() {
        let start = heading.span.start;
        let parent = page.headings_at(start).nth(1).map(|one| one.span.start);
        let series = by_parent.entry(parent).or_default();
        if series.entries.is_empty() {
            series.surroundings.push(parent.unwrap_or(0)..start);
        }

        let next = page.headings.get(index + 1);
        let end = next.map_or(page.text.len(), |next| next.span.start);
        series.entries.push(start..end);
    }
    by_parent.into_values().collect()
}

/// A `Column` says which number of each entry is a part.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Column<'f> {
    /// It is the number at this position in this cell of the entry's first line.
    Place { cell: usize, position: usize },
    /// It is the entry's first claim with this noun.
    Noun(&'f str),
    /// It is every number of the entry's first line, as in a table that is laid out as a grid.
    Every,
}

/// Returns each set of numbers that stand in the same place in their entries.
fn columns<'f>(
    page: &MarkdownPage,
    figures: &'f Figures,
    entries: &[Range<usize>],
) -> Vec<Vec<&'f Figure>> {
    let mut columns: BTreeMap<Column<'f>, Vec<&Figure>> = BTreeMap::new();
    for entry in entries {
        let mut in_entry = BTreeMap::new();

        let mut cell_start = entry.start;
        let first_line = page.text[entry.clone()].lines().next().unwrap_or_default();
        for (cell, text) in first_line.split_inclusive('|').enumerate() {
            let in_cell = figures.within(&(cell_start..cell_start + text.len()));
            for (position, figure) in in_cell.iter().enumerate() {
                in_entry.insert(Column::Place { cell, position }, figure);
            }
            cell_start += text.len();
        }

        for figure in figures.within(entry) {
            if let Some(noun) = &figure.noun {
                in_entry.entry(Column::Noun(noun)).or_insert(figure);
            }
        }
        for figure in figures.within(&(entry.start..cell_start)) {
            columns.entry(Column::Every).or_default().push(figure);
        }
        for (column, figure) in in_entry {
            columns.entry(column).or_default().push(figure);
        }
    }
    columns.into_values().collect()
}

/// Returns the sums of `column`, whose total is its first or last number, or else one of `totals`.
fn sums_of_column<'f>(
    page: &MarkdownPage,
    column: &[&'f Figure],
    totals: &[&'f Figure],
    rewrites: &Rewrites,
) -> Vec<Sum<'f>> {
    let sum_of = |total: &'f Figure, parts: &[&'f Figure]| Sum {
        total,
        parts: parts.to_vec(),
    };

    // A total row sums each of its columns, and never the whole of a grid.
    let has_one_per_line = column.windows(2).all(|pair| pair[0].line != pair[1].line);

    let mut sums = Vec::new();
    let mut parts = column;
    for (total, others) in [column.split_last(), column.split_first()]
        .into_iter()
        .flatten()
    {
        let sum = sum_of(total, others);
        if (is_in_total_row(page, total) && has_one_per_line) || adds_up(&sum, rewrites) {
            sums.push(sum);
            parts = others;
            break;
        }
    }

    let outer = totals.iter().map(|total| sum_of(total, parts));
    sums.extend(outer.filter(|sum| adds_up(sum, rewrites)));
    sums.retain(|sum| sum.is_plausible() && sum.is_touched_by(rewrites));
    sums
}

/// Returns whether the parts come to the old total, to the new one, or to a number between them.
///
/// They are between them when someone has added two skills, and counted one.
fn adds_up(sum: &Sum<'_>, rewrites: &Rewrites) -> bool {
    let old = sum.total.value;
    let new = value_after(sum.total, rewrites);
    (old.min(new)..=old.max(new)).contains(&sum.parts_as_written()) || sum.holds_after(rewrites)
}

/// Returns true for `| **Total** | 12 |` and `- Total: 12`.
fn is_in_total_row(page: &MarkdownPage, figure: &Figure) -> bool {
    let first_word = words(page.line(figure.span.start)).next();
    first_word.is_some_and(|word| word == "total")
}
