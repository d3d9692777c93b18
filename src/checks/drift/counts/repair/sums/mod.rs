//! Finds the sums that a rewritten number is a term of.
//!
//! Numbers are known for a sum mainly because they add up, so their words and their order hardly
//! matter. [`passages`] reads sums in running text, and [`series`] those down a table, a list or a
//! row of headings. [`distant`] looks for a number's subtotals and total in the rest of its page. A
//! sum that is found by chance costs a fix, and never makes a wrong one.

pub mod distant;
pub mod passages;
pub mod series;

use std::collections::BTreeMap;

use super::figures::Figure;

/// `Rewrites` map the offset of a number in its file to the number that is to replace it.
pub type Rewrites = BTreeMap<usize, usize>;

/// A `Sum` is a total with its parts. With only one part, it is a number that is stated twice.
#[derive(Debug)]
pub struct Sum<'f> {
    /// The parts should add up to this.
    pub total: &'f Figure,
    /// These are the numbers that are added.
    pub parts: Vec<&'f Figure>,
}

impl<'f> Sum<'f> {
    /// Returns the total and the parts.
    pub fn terms(&self) -> impl Iterator<Item = &'f Figure> {
        self.parts.iter().copied().chain([self.total])
    }

    /// Returns whether `rewrites` change a term, and leave the sum false.
    pub fn is_broken_by(&self, rewrites: &Rewrites) -> bool {
        self.is_touched_by(rewrites) && !self.holds_after(rewrites)
    }

    /// Returns whether `rewrites` change a term.
    pub fn is_touched_by(&self, rewrites: &Rewrites) -> bool {
        self.terms()
            .any(|term| rewrites.contains_key(&term.span.start))
    }

    /// Returns whether the sum is true once `rewrites` are made.
    pub fn holds_after(&self, rewrites: &Rewrites) -> bool {
        let parts = self.parts.iter().map(|part| value_after(part, rewrites));
        parts.sum::<usize>() == value_after(self.total, rewrites)
    }

    fn parts_as_written(&self) -> usize {
        self.parts.iter().map(|part| part.value).sum()
    }

    /// Returns whether there are several parts, and each may count what the total counts.
    fn is_plausible(&self) -> bool {
        let mut parts = self.parts.iter();
        self.parts.len() > 1 && parts.all(|part| part.may_be_part_of(self.total))
    }
}

/// Returns whether `parts` read as subtotals, as they must if they are far from their total.
///
/// They are in digits, have no noun of another kind, and do not merely number some rows.
fn are_subtotals(text: &str, parts: &[&Figure]) -> bool {
    let is_in_digits = |part: &Figure| text.as_bytes()[part.span.start].is_ascii_digit();
    let numbers_rows = parts.iter().map(|part| part.value).eq(1..=parts.len());
    !numbers_rows
        && parts
            .iter()
            .all(|part| part.may_be_subtotal() && is_in_digits(part))
}

fn value_after(figure: &Figure, rewrites: &Rewrites) -> usize {
    let rewritten = rewrites.get(&figure.span.start);
    rewritten.copied().unwrap_or(figure.value)
}
