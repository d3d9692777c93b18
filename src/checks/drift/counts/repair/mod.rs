//! Decides which of a file's wrong numbers can be rewritten without making its text false.
//!
//! A number is left if [`grammar`] says that its sentence must change too, if [`anchors`] finds a
//! link to its heading, if one of its [`sums`] or [`repeats`] would be untrue afterwards, or if
//! [`sentences`] finds anything else that may depend on it. No term of a sum is ever worked out from
//! the others: one more free skill may be one less that is paid.

mod anchors;
mod figures;
mod grammar;
mod repeats;
mod roles;
mod sentences;
mod sums;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;

use crate::analysis::markdown::MarkdownPage;
use crate::checks::drift::claims::Claim;
use crate::checks::drift::files;
use figures::Figures;
use sentences::Sentence;
use sums::distant::Restatements;
use sums::{Rewrites, Sum, passages, series};

pub use anchors::LinkedAnchors;

/// A `Treatment` says what becomes of one wrong number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// The digits at these spans of its line are rewritten. The first are its own.
    Rewrite(Vec<Range<usize>>),
    /// It is left, because it may not count what steward counted.
    Unsure,
    /// It is left, because words must change with it.
    Wording,
    /// It is left, because its sentence names each of the things that it counts.
    Names,
    /// It is left, because a link names its heading.
    Anchor,
    /// It is left, because its line repeats it where it cannot be rewritten.
    Repeated,
    /// It is left, because a share or another number beside it may depend on it.
    Dependents,
    /// It is left, because this line states it as a total that cannot be rewritten.
    Total { line: usize },
    /// It is left, because it is a term of a sum that stands on these lines.
    Sum { first_line: usize, last_line: usize },
}

/// A `Proposal` is a wrong claim, with the number that it should surely state.
#[derive(Clone, Copy)]
pub struct Proposal<'c> {
    /// This is the claim that is wrong.
    pub claim: &'c Claim,
    /// This is the number to write.
    pub actual: usize,
}

/// A `CountedFile` is one file with all that it claims.
pub struct CountedFile<'a> {
    /// This is the file's text, with its structure if it is Markdown.
    pub page: &'a MarkdownPage,
    /// These are all of its claims.
    pub claims: &'a [Claim],
    /// These are the offsets of those that are known to be right.
    pub right: &'a HashSet<usize>,
}

/// Returns the treatment of each of `proposals`, by the offset of its claim.
///
/// `is_link_target` says whether a link leads to the heading that a claim is in.
pub fn plan(
    file: &CountedFile<'_>,
    proposals: &[Proposal<'_>],
    is_link_target: impl Fn(&Claim) -> Result<bool>,
) -> Result<HashMap<usize, Treatment>> {
    let figures = Figures::read(file.page, file.claims);
    let mut treatments = HashMap::new();
    let mut rewrites = Rewrites::new();

    for &Proposal { claim, actual } in proposals {
        let treatment = if is_link_target(claim)? {
            Treatment::Anchor
        } else {
            treatment_alone(&figures, claim, actual)
        };
        if let Treatment::Rewrite(spans) = &treatment {
            rewrites.extend(
                spans
                    .iter()
                    .map(|span| (claim.line_start + span.start, actual)),
            );
        }
        treatments.insert(claim.offset(), treatment);
    }

    let sums = find_sums(file, &figures, proposals, &rewrites);
    withdraw_from_broken_sums(&sums, &mut rewrites, &mut treatments);

    // A sum gives the better advice, so it comes first. What is left now can break one too.
    for offset in with_dependents(file, &figures, proposals, &sums, &rewrites) {
        rewrites.remove(&offset);
        treatments.insert(offset, Treatment::Dependents);
    }
    withdraw_from_broken_sums(&sums, &mut rewrites, &mut treatments);
    Ok(treatments)
}

/// Returns the treatment that `claim` would get if no other number depended on it.
fn treatment_alone(figures: &Figures, claim: &Claim, actual: usize) -> Treatment {
    if grammar::needs_other_words(claim, actual) {
        return Treatment::Wording;
    }
    if grammar::names_each_one(claim, actual) {
        return Treatment::Names;
    }
    if repeats::is_in_unread_image(claim, figures) {
        return Treatment::Repeated;
    }

    let mut spans = vec![claim.phrase.digits.clone()];
    for repeat in repeats::in_alt_text(claim, figures) {
        spans.push(repeat.span.start - claim.line_start..repeat.span.end - claim.line_start);
    }
    Treatment::Rewrite(spans)
}

/// Returns the sums and the repeats that have a term among `proposals`.
fn find_sums<'f>(
    file: &CountedFile<'_>,
    figures: &'f Figures,
    proposals: &[Proposal<'_>],
    rewrites: &Rewrites,
) -> Vec<Sum<'f>> {
    let mut sums = series::find(file.page, figures, rewrites);
    let restatements = Restatements::read(file.page, figures, file.right);

    for Proposal { claim, .. } in proposals {
        let Some(figure) = figures.at(claim.offset()) else {
            continue;
        };
        let wraps = files::is_page(&claim.path);
        sums.extend(passages::find(file.page, figures, figure, wraps, rewrites));

        // A badge or a marker asks to be kept current, whatever the rest of its page says.
        if wraps && !claim.is_marked() && !repeats::is_in_image(claim) {
            sums.extend(passages::find_below(file.page, figures, figure, rewrites));
            sums.extend(restatements.of(figure));
        }

        let mut repeats = repeats::on_line(claim, figures);
        repeats.extend(repeats::in_alt_text(claim, figures));
        for repeat in repeats {
            // In "Web has 3 skills, and Data has 3 skills", each number has a count of its own.
            if !file.right.contains(&repeat.span.start) {
                sums.push(Sum {
                    total: repeat,
                    parts: vec![figure],
                });
            }
        }
    }
    sums
}

/// Returns the offsets of those `rewrites` on which something else in their sentence may depend.
fn with_dependents(
    file: &CountedFile<'_>,
    figures: &Figures,
    proposals: &[Proposal<'_>],
    sums: &[Sum<'_>],
    rewrites: &Rewrites,
) -> Vec<usize> {
    let mut settled = file.right.clone();
    settled.extend(rewrites.keys());
    for sum in sums {
        if sum.is_touched_by(rewrites) && sum.holds_after(rewrites) {
            settled.extend(sum.terms().map(|term| term.span.start));
        }
    }

    let mut offsets = Vec::new();
    for Proposal { claim, .. } in proposals {
        let offset = claim.offset();
        if !rewrites.contains_key(&offset) || repeats::is_in_image(claim) {
            continue;
        }
        let Some(figure) = figures.at(offset) else {
            continue;
        };

        let sentence = Sentence::around(file.page, figures, figure, files::is_page(&claim.path));
        if sentence.has_dependents(|other| settled.contains(&other.span.start)) {
            offsets.push(offset);
        }
    }
    offsets
}

/// Leaves every term of each sum that would be false. That can break another sum in turn.
fn withdraw_from_broken_sums(
    sums: &[Sum<'_>],
    rewrites: &mut Rewrites,
    treatments: &mut HashMap<usize, Treatment>,
) {
    let mut sums_by_term: HashMap<usize, Vec<&Sum<'_>>> = HashMap::new();
    for sum in sums {
        for term in sum.terms() {
            sums_by_term.entry(term.span.start).or_default().push(sum);
        }
    }

    let mut to_check: Vec<&Sum<'_>> = sums.iter().collect();
    while let Some(sum) = to_check.pop() {
        if !sum.is_broken_by(rewrites) {
            continue;
        }

        let reason = reason_to_leave(sum);
        for offset in sum.terms().map(|term| term.span.start) {
            if rewrites.remove(&offset).is_some() {
                treatments.insert(offset, reason.clone());
                to_check.extend(sums_by_term.remove(&offset).unwrap_or_default());
            }
        }
    }
}

fn reason_to_leave(sum: &Sum<'_>) -> Treatment {
    if let [only] = sum.parts[..] {
        if only.line == sum.total.line {
            return Treatment::Repeated;
        }
        return Treatment::Total {
            line: sum.total.line,
        };
    }

    let lines = || sum.terms().map(|term| term.line);
    Treatment::Sum {
        first_line: lines().min().unwrap_or_default(),
        last_line: lines().max().unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests;
