//! Finds the subtotals and the total rows that restate a number anywhere in its page.

use std::collections::{HashMap, HashSet};

use super::{Sum, are_subtotals, series};
use crate::analysis::conventions::words;
use crate::analysis::markdown::MarkdownPage;
use crate::checks::drift::counts::repair::figures::{Figure, Figures};

/// A longer column is not taken for a list of subtotals.
const MAX_PARTS: usize = 100;

/// A number is compared with no more columns, and no more totals, than this.
const MAX_MATCHES: usize = 8;

/// A line with one of these states a total.
const TOTAL_WORDS: [&str; 4] = ["total", "totals", "sum", "altogether"];

/// `Restatements` are the columns and the totals of one page, by the number that they come to.
pub struct Restatements<'f> {
    columns: HashMap<usize, Vec<Vec<&'f Figure>>>,
    totals: HashMap<usize, Vec<&'f Figure>>,
}

impl<'f> Restatements<'f> {
    /// Reads `page`. The claims at the `right` offsets have counts of their own, and are no totals.
    pub fn read(page: &MarkdownPage, figures: &'f Figures, right: &HashSet<usize>) -> Self {
        let mut columns: HashMap<usize, Vec<_>> = HashMap::new();
        for column in series::all_columns(page, figures) {
            let parts = without_own_total(&column);
            if parts.len() <= MAX_PARTS && are_subtotals(&page.text, parts) {
                columns
                    .entry(add_up(parts))
                    .or_default()
                    .push(parts.to_vec());
            }
        }

        let mut totals: HashMap<usize, Vec<_>> = HashMap::new();
        for on_line in figures.all().chunk_by(|one, next| one.line == next.line) {
            for total in totals_among(page, on_line) {
                if !right.contains(&total.span.start) {
                    totals.entry(total.value).or_default().push(total);
                }
            }
        }
        Self { columns, totals }
    }

    /// Returns the sums in which the page states the old value of `figure` a second time.
    pub fn of(&self, figure: &'f Figure) -> Vec<Sum<'f>> {
        let mut sums = Vec::new();
        let columns = self.columns.get(&figure.value).into_iter().flatten();
        for parts in columns.take(MAX_MATCHES) {
            let sum = Sum {
                total: figure,
                parts: parts.clone(),
            };
            if sum.is_plausible() && !parts.iter().any(|part| part.span == figure.span) {
                sums.push(sum);
            }
        }

        let totals = self.totals.get(&figure.value).into_iter().flatten();
        for &total in totals.take(MAX_MATCHES) {
            if total.line != figure.line && figure.may_be_part_of(total) {
                sums.push(Sum {
                    total,
                    parts: vec![figure],
                });
            }
        }
        sums
    }
}

/// Returns `column` without its first or last number, if that is the sum of the others.
fn without_own_total<'c, 'f>(column: &'c [&'f Figure]) -> &'c [&'f Figure] {
    let splits = [column.split_last(), column.split_first()];
    for (total, others) in splits.into_iter().flatten() {
        if others.len() > 1 && add_up(others) == total.value {
            return others;
        }
    }
    column
}

fn add_up(parts: &[&Figure]) -> usize {
    parts.iter().map(|part| part.value).sum()
}

/// Returns those of one line's figures that it calls a total.
///
/// A claim in a sentence is not among them, because it gets a finding of its own.
fn totals_among<'f>(page: &MarkdownPage, on_line: &'f [Figure]) -> Vec<&'f Figure> {
    let line = page.line(on_line[0].span.start);
    let Some(position) = words(line).position(|word| TOTAL_WORDS.contains(&word.as_str())) else {
        return Vec::new();
    };

    let is_total_row = position == 0;
    on_line
        .iter()
        .filter(|figure| figure.may_be_subtotal() && (is_total_row || figure.noun.is_none()))
        .collect()
}
