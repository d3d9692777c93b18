//! Finds the sums in running text, such as `16 skills (12 free + 4 Pro)`.

use std::ops::Range;

use super::{Rewrites, Sum, are_subtotals, value_after};
use crate::analysis::conventions::words;
use crate::analysis::markdown::MarkdownPage;
use crate::checks::drift::counts::repair::figures::{Figure, Figures};
use crate::checks::drift::counts::verdict::is_near;
use crate::checks::drift::phrases::Tier;

/// The terms of a sum are looked for this many numbers before and after a rewritten one.
const MAX_FIGURES_EACH_WAY: usize = 16;

/// They are looked for this many bytes before and after it.
const MAX_BYTES_EACH_WAY: usize = 600;

/// One of these beside a number says that it adds up those before it.
const TOTAL_WORDS: [&str; 3] = ["total", "all", "altogether"];

/// Such a word may end this many bytes after the number, as in "16 skills altogether".
const TOTAL_WORD_REACH: usize = 24;

/// Returns the sums that `figure` is a term of, in its paragraph if `wraps`, or else on its line.
pub fn find<'f>(
    page: &MarkdownPage,
    figures: &'f Figures,
    figure: &'f Figure,
    wraps: bool,
    rewrites: &Rewrites,
) -> Vec<Sum<'f>> {
    let nearby = nearest(figures.within(&span_around(page, figure, wraps)), figure);
    let passage = Passage {
        text: &page.text,
        figure,
        runs: runs(&page.text, nearby, rewrites),
        rewrites,
    };

    let mut sums = Vec::new();
    for total in nearby {
        sums.extend(passage.sums_to(total));
    }
    sums.extend(sums_of_tiers(nearby));

    // Each tier and their total may have a paragraph of its own. Where the text states any of them
    // again, nothing says which statements belong together.
    if wraps {
        let mut scattered = sums_of_tiers(nearest(figures.within(&reach_of(figure)), figure));
        if scattered.len() == 1 && scattered[0].total.noun.is_some() {
            sums.append(&mut scattered);
        }
    }

    sums.retain(|sum| sum.terms().any(|term| term.span == figure.span));
    sums
}

/// Returns the sums of `figure` that are true as written, and end in a later block of its section.
pub fn find_below<'f>(
    page: &MarkdownPage,
    figures: &'f Figures,
    figure: &'f Figure,
    rewrites: &Rewrites,
) -> Vec<Sum<'f>> {
    let paragraph = span_around(page, figure, true);
    let headings = &page.headings;
    let next = headings.partition_point(|heading| heading.span.start <= figure.span.start);
    let section_end = headings.get(next).map_or(usize::MAX, |one| one.span.start);

    let span = paragraph.start..section_end.min(reach_of(figure).end);
    let nearby = nearest(figures.within(&span), figure);
    let passage = Passage {
        text: &page.text,
        figure,
        runs: runs(&page.text, nearby, rewrites),
        rewrites,
    };

    // The number is either the total of what follows, or a part of a total that follows.
    let mut sums = passage.exact_sums_to(figure);
    let is_below = |term: &Figure| term.span.start >= paragraph.end;
    for total in nearby.iter().filter(|total| is_below(total)) {
        let mut of_paragraph = passage.exact_sums_to(total);
        of_paragraph.retain(|sum| !sum.parts.iter().any(|part| is_below(part)));
        sums.append(&mut of_paragraph);
    }

    sums.retain(|sum| {
        sum.terms().any(is_below)
            && sum.terms().any(|term| term.span == figure.span)
            && are_subtotals(&page.text, &sum.parts)
    });
    sums
}

/// Returns those of `figures` that are nearest to `figure`, which is among them.
fn nearest<'f>(figures: &'f [Figure], figure: &Figure) -> &'f [Figure] {
    let index = figures.partition_point(|other| other.span.start < figure.span.start);
    let end = figures.len().min(index + MAX_FIGURES_EACH_WAY + 1);
    &figures[index.saturating_sub(MAX_FIGURES_EACH_WAY)..end]
}

fn reach_of(figure: &Figure) -> Range<usize> {
    let offset = figure.span.start;
    offset.saturating_sub(MAX_BYTES_EACH_WAY)..offset + MAX_BYTES_EACH_WAY
}

/// Returns the span in which the other terms of `figure`'s sums may stand.
pub fn span_around(page: &MarkdownPage, figure: &Figure, wraps: bool) -> Range<usize> {
    let offset = figure.span.start;
    let reach = reach_of(figure);
    let mut span = page.line_span(offset);

    if wraps && is_running_text(page.line(offset)) {
        while span.start > reach.start && is_running_text(page.line(span.start - 1)) {
            span.start = page.line_span(span.start - 1).start;
        }
        let rest = offset..reach.end;
        let below = page.lines_in(&rest);
        for (start, line) in below.take_while(|(_, line)| is_running_text(line)) {
            span.end = start + line.len();
        }
    }

    let start = page.text.floor_char_boundary(span.start.max(reach.start));
    start..page.text.floor_char_boundary(span.end.min(reach.end))
}

/// Returns false for a blank line, a heading and a table's row, each of which ends a paragraph.
fn is_running_text(line: &str) -> bool {
    let line = line.trim_start();
    !line.is_empty() && !line.starts_with(['#', '|'])
}

/// A `Run` is two or more figures that follow one another, and so could be the parts of a sum.
#[derive(Clone, Debug)]
struct Run<'f> {
    parts: Vec<&'f Figure>,
    sum_as_written: usize,
    sum_afterwards: usize,
    /// This says whether they are in one sentence, with a comma or the like between each two.
    is_list: bool,
}

/// Returns all the runs of `figures`.
///
/// A run passes over inner brackets, so the 6 follows the 4 in `4 A (3 old, 1 new) / 6 B`.
fn runs<'f>(text: &str, figures: &'f [Figure], rewrites: &Rewrites) -> Vec<Run<'f>> {
    let mut runs = Vec::new();
    for (index, first) in figures.iter().enumerate() {
        let later = figures[index + 1..].iter();
        let in_same_brackets = later
            .take_while(|figure| figure.depth >= first.depth)
            .filter(|figure| figure.depth == first.depth);

        let mut previous = first;
        let mut run = Run {
            parts: vec![first],
            sum_as_written: first.value,
            sum_afterwards: value_after(first, rewrites),
            is_list: true,
        };
        for figure in in_same_brackets {
            run.parts.push(figure);
            run.sum_as_written += figure.value;
            run.sum_afterwards += value_after(figure, rewrites);
            run.is_list = run.is_list && separates_items(between(text, previous, figure));
            runs.push(run.clone());
            previous = figure;
        }
    }
    runs
}

fn separates_items(text: &str) -> bool {
    let has_separator = text.contains(['+', ',', '/', '&', '|', ';', '·', '•', '\n'])
        || words(text).any(|word| word == "and" || word == "plus");
    has_separator && !text.contains(". ")
}

fn between<'t>(text: &'t str, first: &Figure, second: &Figure) -> &'t str {
    let span = first.span.end..second.span.start;
    text.get(span).unwrap_or_default()
}

/// A `Passage` is the text around one rewritten number.
struct Passage<'a, 'f> {
    text: &'a str,
    figure: &'f Figure,
    runs: Vec<Run<'f>>,
    rewrites: &'a Rewrites,
}

impl<'f> Passage<'_, 'f> {
    /// Returns the runs that are meant to add up to `total`.
    fn sums_to(&self, total: &'f Figure) -> Vec<Sum<'f>> {
        let sums = self.exact_sums_to(total);
        if !sums.is_empty() {
            return sums;
        }

        // Numbers that do not add up are a sum only if they are written as one.
        let is_own_total = total.span == self.figure.span;
        let mut untrue = self.sums_where(total, |run| {
            run.is_list && (is_own_total || covers(&run.parts, self.figure))
        });
        untrue.retain(|sum| self.is_written_as_sum(sum));
        untrue
    }

    /// Returns the runs that add up to `total`, either as they are written or afterwards.
    fn exact_sums_to(&self, total: &'f Figure) -> Vec<Sum<'f>> {
        let new_total = value_after(total, self.rewrites);
        let mut sums = self.sums_where(total, |run| run.sum_afterwards == new_total);
        let mut true_as_written = self.sums_where(total, |run| run.sum_as_written == total.value);

        // In "10 skills (5 A, 5 B, 1 C)", a part has been added, and the 5 and 5 are no sum now.
        true_as_written.retain(|old| !sums.iter().any(|new| share_part(old, new)));
        sums.extend(true_as_written);
        sums
    }

    /// Returns the plausible sums of `total` with each run that `is_wanted` accepts.
    fn sums_where(&self, total: &'f Figure, is_wanted: impl Fn(&Run<'f>) -> bool) -> Vec<Sum<'f>> {
        let runs = self.runs.iter();
        runs.filter(|run| is_wanted(run) && !covers(&run.parts, total))
            .map(|run| Sum {
                total,
                parts: run.parts.clone(),
            })
            .filter(Sum::is_plausible)
            .collect()
    }

    /// Returns true for `5 + 4 = 16`, `5 A, 9 B, 16 in all` and `16 skills (5 A, 9 B)`.
    ///
    /// The parts in `66 skills: 12 for A, 10 for B, and more` are too few to be meant as all.
    fn is_written_as_sum(&self, sum: &Sum<'_>) -> bool {
        let total = &sum.total.span;
        let first = sum.parts[0];
        let last = sum.parts[sum.parts.len() - 1];
        let is_close = is_near(sum.parts_as_written(), sum.total.value);

        if total.start < first.span.start {
            let gap = between(self.text, sum.total, first);
            let opens_breakdown = gap.contains(['(', ':', '—', '–', '='])
                && !gap.contains('\n')
                && !gap.contains(". ");
            let has_plus = between(self.text, first, last).contains(" + ");
            return opens_breakdown && (is_close || (has_plus && !gap.contains(',')));
        }

        let gap = between(self.text, last, sum.total);
        let reach = self.text.floor_char_boundary(total.end + TOTAL_WORD_REACH);
        let after = self.text[total.end..reach]
            .split(['\n', ',', '.', '('])
            .next();
        let mut beside = words(gap).chain(words(after.unwrap_or_default()));
        let says_total = beside.any(|word| TOTAL_WORDS.contains(&word.as_str()));
        gap.trim_end_matches([' ', '*']).ends_with('=') || (says_total && is_close)
    }
}

/// Returns whether `figure` is among the parts of `run`, or between them.
fn covers(run: &[&Figure], figure: &Figure) -> bool {
    let span = run[0].span.start..run[run.len() - 1].span.end;
    span.contains(&figure.span.start)
}

fn share_part(one: &Sum<'_>, other: &Sum<'_>) -> bool {
    one.parts.iter().any(|part| covers(&other.parts, part))
}

/// Returns the free and paid counts that add up to a third number, wherever each of them stands.
///
/// An example is "12 skills are free. A key unlocks all 16, with the 4 Pro skills."
fn sums_of_tiers(figures: &[Figure]) -> Vec<Sum<'_>> {
    let of_tier = |tier| figures.iter().filter(move |one| one.tier == Some(tier));

    let mut sums = Vec::new();
    for free in of_tier(Tier::Free) {
        for paid in of_tier(Tier::Paid) {
            let totals = figures
                .iter()
                .filter(|total| total.value == free.value + paid.value);
            sums.extend(totals.map(|total| Sum {
                total,
                parts: vec![free, paid],
            }));
        }
    }
    sums.retain(Sum::is_plausible);
    sums
}
