//! Finds every number of a file that could be a term of a sum, whatever it counts.

use std::collections::BTreeMap;
use std::ops::Range;

use super::roles::{self, Role};
use crate::analysis::markdown::MarkdownPage;
use crate::checks::drift::claims::Claim;
use crate::checks::drift::phrases::{self, Tier};

/// After one of these, a number says which one is meant, and not how many there are.
const NUMBERED_THINGS: [&str; 8] = [
    "step", "phase", "stage", "part", "level", "tier", "option", "version",
];

/// A `Figure` is a number in a file.
#[derive(Clone, Debug)]
pub struct Figure {
    /// This is where it is written in the file.
    pub span: Range<usize>,
    /// This is the number that it states.
    pub value: usize,
    /// This is the number of its line, counted from 1.
    pub line: usize,
    /// This many brackets are open before it on its line.
    pub depth: usize,
    /// This is what it counts, if it is a claim.
    pub noun: Option<String>,
    /// This is the tier that it counts, if it is a claim about one.
    pub tier: Option<Tier>,
    /// This is what the words beside it make of it.
    pub role: Role,
}

impl Figure {
    /// Returns false if both are claims, of different things. Skills do not add up to agents, nor
    /// paid skills to free ones. Nor is the 4 of "in 4 categories" a part of anything.
    pub fn may_be_part_of(&self, total: &Figure) -> bool {
        if total.tier == Some(Tier::Free) && self.tier == Some(Tier::Paid) {
            return false;
        }
        match (&self.noun, &total.noun) {
            (Some(own), Some(of_total)) => own == of_total,
            (Some(_), None) => true,
            (None, _) => self.role != Role::Scope,
        }
    }

    /// Returns whether it is a claim, or else has no noun and so may count what a claim counts.
    pub fn may_be_subtotal(&self) -> bool {
        self.noun.is_some() || self.role == Role::Bare
    }
}

/// `Figures` are the numbers of one file, in order.
#[derive(Debug)]
pub struct Figures(Vec<Figure>);

impl Figures {
    /// Reads the numbers of `page`. Each of its `claims` is one, even in a badge's address.
    pub fn read(page: &MarkdownPage, claims: &[Claim]) -> Self {
        let mut by_offset = BTreeMap::new();
        for (index, (start, line)) in page.lines().enumerate() {
            for figure in figures_in(line, start, index + 1) {
                by_offset.insert(figure.span.start, figure);
            }
        }

        for claim in claims {
            let figure = by_offset.entry(claim.offset()).or_insert_with(|| Figure {
                span: claim.offset()..claim.offset() + claim.phrase.digits.len(),
                value: claim.phrase.number,
                line: claim.line_number,
                depth: 0,
                noun: None,
                tier: None,
                role: Role::Count,
            });
            figure.noun = Some(claim.phrase.noun.clone());
            figure.tier = claim.phrase.tier();
        }
        Self(by_offset.into_values().collect())
    }

    /// Returns all the figures.
    pub fn all(&self) -> &[Figure] {
        &self.0
    }

    /// Returns the figures that start in `span`.
    pub fn within(&self, span: &Range<usize>) -> &[Figure] {
        let start = self.0.partition_point(|one| one.span.start < span.start);
        let length = self.0[start..].partition_point(|one| one.span.start < span.end);
        &self.0[start..start + length]
    }

    /// Returns the figure that starts at `offset`.
    pub fn at(&self, offset: usize) -> Option<&Figure> {
        self.within(&(offset..offset + 1)).first()
    }
}

/// Returns the numbers of `line`, which starts at `line_start` in its file.
fn figures_in(line: &str, line_start: usize, line_number: usize) -> Vec<Figure> {
    let mut figures = Vec::new();
    let mut depth: usize = 0;
    let mut previous_word = "";
    let mut at = 0;

    while let Some(first) = line[at..].chars().next() {
        let rest = &line[at..];
        if let Some(length) = address_length(rest) {
            at += length;
            continue;
        }
        if !first.is_alphanumeric() {
            match first {
                '(' => depth += 1,
                ')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            at += first.len_utf8();
            continue;
        }

        let word = &rest[..word_length(rest)];
        let (before, after) = (&line[..at], &rest[word.len()..]);
        if let Some(value) = value_of(word)
            && is_quantity(before, previous_word, after)
        {
            figures.push(Figure {
                span: line_start + at..line_start + at + word.len(),
                value,
                line: line_number,
                depth,
                noun: None,
                tier: None,
                role: roles::of(value, before, after),
            });
        }
        previous_word = word;
        at += word.len();
    }
    figures
}

/// Returns the length of the link's target or the URL that `rest` starts with, if any.
fn address_length(rest: &str) -> Option<usize> {
    if rest.starts_with("](") {
        return Some(rest.find(')').map_or(rest.len(), |end| end + 1));
    }
    if rest.starts_with("://") {
        return Some(rest.find([' ', '"', '>', ')']).unwrap_or(rest.len()));
    }
    None
}

/// Returns the length of the word that `rest` starts with. `1,200`, `1.2` and `2-6` are one word.
fn word_length(rest: &str) -> usize {
    let mut follows_digit = false;
    for (at, c) in rest.char_indices() {
        let precedes_digit = rest[at + c.len_utf8()..].starts_with(|c: char| c.is_ascii_digit());
        let joins_digits = ",.-–".contains(c) && follows_digit && precedes_digit;

        // Chinese and Japanese put no space between a number and a word.
        let changes_script = at > 0
            && c.is_ascii_digit() != follows_digit
            && !(c.is_ascii() && rest.as_bytes()[at - 1].is_ascii());
        if (!c.is_alphanumeric() || changes_script) && !joins_digits {
            return at;
        }
        follows_digit = c.is_ascii_digit();
    }
    rest.len()
}

/// Returns the number that `word` writes. A part of a sum may be smaller than any claim.
fn value_of(word: &str) -> Option<usize> {
    if word == "0" {
        return Some(0);
    }
    if word.eq_ignore_ascii_case("one") {
        return Some(1);
    }
    phrases::parse_number(word)
}

/// Returns false for `#3`, `$3`, `3%`, `3+`, `Step 3` and the `3.` that numbers an item.
fn is_quantity(before: &str, previous_word: &str, after: &str) -> bool {
    let numbers_item = previous_word.is_empty() && after.starts_with(". ");
    let follows_word = before.trim_end().ends_with(previous_word);
    let mut numbered_things = NUMBERED_THINGS.iter();
    let is_ordinal =
        follows_word && numbered_things.any(|thing| previous_word.eq_ignore_ascii_case(thing));

    let is_bound = after.starts_with("+ ") && !after["+ ".len()..].starts_with(char::is_numeric);
    let is_other_unit = before.ends_with(['#', '$']) || after.starts_with('%');

    !numbers_item && !is_bound && !is_ordinal && !is_other_unit
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(line: &str) -> Vec<usize> {
        let figures = figures_in(line, 0, 1);
        figures.iter().map(|figure| figure.value).collect()
    }

    #[test]
    fn a_figure_is_in_digits_or_in_words() {
        assert_eq!(values("1,200 (4 A/6 B), 45+37"), [1200, 4, 6, 45, 37]);
        assert_eq!(values("共10个+14个"), [10, 14]);
        assert_eq!(values("One, twelve and 0"), [1, 12, 0]);
    }

    #[test]
    fn a_number_that_is_no_quantity_is_no_figure() {
        for line in [
            "## 1. Install",
            "Step 2: v3, 3.5, 2026-03-01, 2-6",
            "#7 costs $5, or 10% of 40+ models",
            "[a](b/4) https://example.invalid/5",
        ] {
            assert!(values(line).is_empty(), "{line}");
        }
    }

    #[test]
    fn a_figure_knows_how_many_brackets_are_open() {
        let figures = figures_in("9 (5 [a](b) (2), 4) 1", 0, 1);

        let depths: Vec<usize> = figures.iter().map(|figure| figure.depth).collect();

        assert_eq!(depths, [0, 1, 2, 1, 0]);
    }
}
