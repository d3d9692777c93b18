//! Recognises the claims that count only a part of what they were compared with.
//!
//! "9 skills" under one heading and "4 skills" under the next are no wrong totals of 13 skills.

use std::collections::{HashMap, HashSet};

use super::past::Past;
use super::tally::{Basis, Tally};
use super::tree_counts::Mismatch;
use crate::analysis::conventions::{WORDS, slug, words};
use crate::checks::drift::claims::{Claim, Strength, Subject};

/// Paid skills come on top of the free ones, so these words describe them all.
const ON_TOP: [&str; 3] = ["additional", "extra", "more"];

/// Returns whether the words of `claim` may pick out some of what `tally` counts.
///
/// They do in "3 free writing skills", "3 of the free skills" and "### Core (7 free + 9 Pro)".
pub fn is_worded_as_part(claim: &Claim, tally: &Tally) -> bool {
    let phrase = &claim.phrase;
    let is_foreign = |word: &String| {
        !tally.labels.contains(word)
            && !WORDS.counts.paid.has(word)
            && !ON_TOP.contains(&word.as_str())
            && word.trim_end_matches('s') != phrase.noun
    };

    let modifiers = phrase.narrowed_by.join(" ");
    let names_subject = claim.subject == Subject::Named(slug(&modifiers));
    let is_narrowed = !names_subject && words(&modifiers).any(|word| is_foreign(&word));

    let is_spoiler = |word: &String| WORDS.counts.spoilers.has(word) && is_foreign(word);
    let is_spoiled = phrase.needs_declaration && phrase.labels.iter().any(is_spoiler);
    let is_selection = claim.text_after_number().starts_with(" of ");

    let is_category =
        claim.subject == Subject::Surroundings && claim.category.iter().any(is_foreign);
    is_narrowed || is_spoiled || is_selection || is_category
}

/// Returns the offsets of the `mismatches` of one file that add up to what they were compared with.
///
/// The total may be that of a base, since one subtotal lags when a skill is added.
pub fn find(claims: &[Claim], mismatches: &[Mismatch], past: &Past<'_, '_>) -> HashSet<usize> {
    let mut by_count: HashMap<_, Vec<&Mismatch>> = HashMap::new();
    for mismatch in mismatches {
        let Mismatch { claim, tally, .. } = mismatch;
        let count = (&claim.phrase.noun, &tally.folder, &tally.labels);
        by_count.entry(count).or_default().push(mismatch);
    }

    let mut by_line: HashMap<_, Vec<&Claim>> = HashMap::new();
    for claim in claims {
        let line = (&claim.phrase.noun, claim.line_number);
        by_line.entry(line).or_default().push(claim);
    }

    let mut subtotals = HashSet::new();
    for group in by_count.values() {
        let Mismatch { claim, tally, .. } = group[0];
        let mut totals: HashSet<usize> = tally.numbers().collect();
        for earlier in past.tallies_in_bases(claim) {
            totals.extend(earlier.numbers());
        }

        for parts in candidates_in_file(group, &totals) {
            subtotals.extend(offsets_if_they_add_up(&parts, &totals));
        }
        if tally.basis == Basis::DeclaredWithLabels {
            continue;
        }

        // The other parts on a line may have no count, as in "16 skills (12 free + 4 Pro)".
        let lines: HashSet<usize> = group.iter().map(|one| one.claim.line_number).collect();
        let mut on_lines = HashSet::new();
        for line in lines {
            let mut parts = by_line[&(&claim.phrase.noun, line)].clone();
            parts.retain(|part| !totals.contains(&part.phrase.number));
            on_lines.extend(offsets_if_they_add_up(&parts, &totals));
        }

        // A part that has a count of its own is in another group, and must still match that count.
        let offsets = group.iter().map(|one| one.claim.offset());
        subtotals.extend(offsets.filter(|offset| on_lines.contains(offset)));
    }
    subtotals
}

/// Returns the sets of claims in `group` that could be all the subtotals of one of `totals`.
fn candidates_in_file<'m>(group: &[&'m Mismatch], totals: &HashSet<usize>) -> [Vec<&'m Claim>; 2] {
    let mut worded_as_parts = Vec::new();
    let mut unnamed = Vec::new();

    for Mismatch { claim, tally, .. } in group.iter().copied() {
        // A category that held everything until now has the old total for its number.
        if is_worded_as_part(claim, tally) {
            worded_as_parts.push(claim);
        }

        // Only their sections tell these apart. A subset that is named in passing is none of them.
        let is_headline = claim.strength == Strength::Strong && claim.topic.is_empty();
        let is_total = is_headline || totals.contains(&claim.phrase.number);
        if !is_total && !claim.phrase.is_narrowed() && claim.subject == Subject::Surroundings {
            unnamed.push(claim);
        }
    }
    [worded_as_parts, unnamed]
}

fn offsets_if_they_add_up(parts: &[&Claim], totals: &HashSet<usize>) -> Vec<usize> {
    let sum: usize = parts.iter().map(|part| part.phrase.number).sum();
    if parts.len() < 2 || !totals.contains(&sum) {
        return Vec::new();
    }
    parts.iter().map(|part| part.offset()).collect()
}
