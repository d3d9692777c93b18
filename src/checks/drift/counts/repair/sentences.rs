//! Tells whether the words around a number say something else that depends on it.
//!
//! Arithmetic can be written in too many ways to recognise each one. So a number is rewritten only
//! if every other number of its sentence plainly has nothing to do with it.

use std::collections::HashSet;
use std::ops::Range;

use super::figures::{Figure, Figures};
use super::roles::Role;
use super::sums::passages;
use crate::analysis::conventions::words;
use crate::analysis::markdown::MarkdownPage;

/// These end a sentence that another may continue.
const FULL_STOPS: [&str; 7] = [". ", ".\n", ".\r", "! ", "!\n", "? ", "。"];

/// These part texts that have nothing to do with each other: strings, cells and images.
const DIVIDERS: [&str; 3] = ["\"", "|", "!["];

/// These state a share of a number without any digits.
const FRACTIONS: [&str; 6] = ["half", "thirds", "quarter", "quarters", "dozen", "percent"];

/// With a second number in the sentence, one of these multiplies or divides.
const RATES: [&str; 6] = ["each", "apiece", "per", "times", "x", "average"];

/// A list with one of these does not claim to be complete.
const OPEN_ENDS: [&str; 3] = [", plus ", " and more", " etc"];

/// A `Sentence` is the text around one number that is to be rewritten.
pub struct Sentence<'a> {
    page: &'a MarkdownPage,
    figures: &'a Figures,
    figure: &'a Figure,
    span: Range<usize>,
    /// This is the next sentence of the paragraph. It is empty if there is none.
    sequel: Range<usize>,
}

impl<'a> Sentence<'a> {
    /// Finds the sentence of `figure`, which may go on over several lines if it `wraps`.
    pub fn around(
        page: &'a MarkdownPage,
        figures: &'a Figures,
        figure: &'a Figure,
        wraps: bool,
    ) -> Self {
        let offset = figure.span.start;
        let wraps = wraps && page.fence_at(offset).is_none();
        let paragraph = passages::span_around(page, figure, wraps);

        let item = item_around(page, &paragraph, offset);
        let piece = piece_around(&page.text, &item, offset, &DIVIDERS);
        let span = piece_around(&page.text, &piece, offset, &FULL_STOPS);
        let rest = span.end..piece.end;
        let sequel = piece_around(&page.text, &rest, rest.start, &FULL_STOPS);
        Self {
            page,
            figures,
            figure,
            span,
            sequel,
        }
    }

    /// Returns whether a share, a product or another number may depend on the number.
    ///
    /// `is_settled` says whether a figure is known to be true afterwards.
    pub fn has_dependents(&self, is_settled: impl Fn(&Figure) -> bool) -> bool {
        if self.states_share_or_rate() || self.has_product() {
            return true;
        }

        let is_open = |other: &&Figure| !is_settled(other) && !self.is_incidental(other);
        let mut own = self.figures.within(&self.span).iter().filter(is_open);
        let mut later = self.figures.within(&self.sequel).iter().filter(is_open);
        own.any(|other| self.may_depend(other))
            || later.any(|other| other.value <= self.figure.value && is_bare(other))
    }

    fn states_share_or_rate(&self) -> bool {
        let before = self.prose(self.span.start..self.figure.span.start);
        let after = self.prose(self.figure.span.end..self.span.end);
        let rest = format!("{before} {after}");

        // "100% free" is no share that one more could change.
        let has_percentage = rest.replace("100%", "").contains('%');
        let has_fraction = words(&rest).any(|word| FRACTIONS.contains(&word.as_str()));
        let has_rate = rest.contains(['×', '÷'])
            || rest.contains(" * ")
            || words(&rest).any(|word| RATES.contains(&word.as_str()));
        let has_number = rest.contains('$') || self.figures.within(&self.span).len() > 1;

        has_percentage || has_fraction || (has_rate && has_number)
    }

    /// Returns true for "4 skills on 3 hosts make 12 runs".
    fn has_product(&self) -> bool {
        let others = self.figures.within(&(self.span.start..self.sequel.end));
        let results: HashSet<usize> = others
            .iter()
            .filter(|other| other.noun.is_none() && other.role != Role::Scope)
            .map(|other| other.value)
            .collect();

        let mut factors = others.iter().filter(|other| other.span != self.figure.span);
        factors.any(|factor| {
            let product = factor.value.saturating_mul(self.figure.value);
            factor.value > 1 && self.figure.value > 1 && results.contains(&product)
        })
    }

    /// Returns true for the number itself, for one in code, and for the "one" of "pick one".
    fn is_incidental(&self, other: &Figure) -> bool {
        other.span == self.figure.span
            || self.page.code_at(other.span.start).is_some()
            || self.page.text[other.span.clone()].eq_ignore_ascii_case("one")
    }

    fn may_depend(&self, other: &Figure) -> bool {
        let figure = self.figure;
        if other.noun.is_some() {
            let is_other_tier =
                figure.tier.is_some() && other.tier.is_some() && figure.tier != other.tier;
            return other.noun == figure.noun && !is_other_tier;
        }

        // The noun may be another name for most of them: "24 skills: a router and 23 workers".
        let gap = self.page.text.get(figure.span.end..other.span.start);
        let gap = gap.unwrap_or_default();
        let is_most = other.value < figure.value && other.value * 2 > figure.value;
        let is_breakdown = other.role == Role::Count && is_most && gap.contains([':', '(', '—']);

        let is_result = gap.trim_end_matches([' ', '*']).ends_with('=');
        if is_breakdown || is_result {
            return true;
        }
        is_bare(other) && !self.breaks_down_other_claim(other) && !self.is_example(other)
    }

    /// Returns true for the 5 in "24 skills and 6 agents (5 local)".
    fn breaks_down_other_claim(&self, part: &Figure) -> bool {
        let earlier = self.figures.within(&(self.span.start..part.span.start));
        let Some(owner) = earlier.iter().rfind(|one| one.depth < part.depth) else {
            return false;
        };
        owner.noun.is_some() && owner.noun != self.figure.noun && part.value < owner.value
    }

    /// Returns true for a small part in a list that is left open: "66 skills: 9 for web, and more".
    fn is_example(&self, part: &Figure) -> bool {
        let rest = self.page.text.get(part.span.end..self.span.end);
        let rest = rest.unwrap_or_default();
        part.value * 4 < self.figure.value && OPEN_ENDS.iter().any(|end| rest.contains(end))
    }

    /// Returns the text of `span` without the addresses of its links.
    fn prose(&self, span: Range<usize>) -> String {
        let pieces = self.page.text.get(span).unwrap_or_default().split(' ');
        let pieces = pieces.map(|piece| piece.split("](").next().unwrap_or_default());
        let kept: Vec<&str> = pieces.filter(|piece| !piece.contains("://")).collect();
        kept.join(" ").trim_start_matches([' ', '*']).to_owned()
    }
}

fn is_bare(figure: &Figure) -> bool {
    figure.noun.is_none() && figure.role == Role::Bare
}

/// Returns the item of a list that holds `offset`, or else all of `paragraph`.
fn item_around(page: &MarkdownPage, paragraph: &Range<usize>, offset: usize) -> Range<usize> {
    let mut item = paragraph.clone();
    for (start, line) in page.lines_in(paragraph) {
        let marker = line.trim_start().split(' ').next().unwrap_or_default();
        let marker = marker.trim_start_matches(|c: char| c.is_ascii_digit());
        if !["-", "*", "+", ".", ")"].contains(&marker) {
            continue;
        }
        if start > offset {
            item.end = item.end.min(start);
            break;
        }
        item.start = item.start.max(start);
    }
    item
}

/// Returns the part of `span` around `offset` that no mark divides. It includes its closing mark.
fn piece_around(text: &str, span: &Range<usize>, offset: usize, marks: &[&str]) -> Range<usize> {
    let before = &text[span.start..offset];
    let after = &text[offset..span.end];

    let mut piece = span.clone();
    for mark in marks {
        if let Some(at) = before.rfind(mark) {
            piece.start = piece.start.max(span.start + at + mark.len());
        }
        if let Some(at) = after.find(mark) {
            piece.end = piece.end.min(offset + at + mark.len());
        }
    }
    piece
}
