//! Weighs a claim in a page by the headings above it, its line's label, and the kind of page.

use super::claim::{Claim, Strength, Subject};
use super::layout::Layout;
use crate::analysis::conventions::{WORDS, is_readme, slug, words};
use crate::analysis::inventory::InventoryKind;
use crate::analysis::markdown::{Heading, MarkdownPage};
use crate::checks::drift::files;

/// A number this many bytes into a paragraph is a detail, even at the top of a README.
const HEADLINE_REACH: usize = 250;

/// With more words than this, what stands before a colon is a clause, and not a label.
const MAX_LABEL_WORDS: usize = 3;

/// A `Position` says how prominent a claim's place in its page is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// It is in the prose before the first section.
    Introduction,
    /// It is in a section, or in a table's column of counts.
    Body,
}

/// Returns `claim` with the strength and the subject that its place in `page` gives it.
pub fn weigh(
    mut claim: Claim,
    page: &MarkdownPage,
    position: Position,
    layout: &dyn Layout,
) -> Claim {
    // The page's title is about all of it, so it says nothing of one claim.
    let headings = page
        .headings_at(claim.line_start)
        .filter(|heading| heading.level > 1)
        .collect();
    let context = ClaimContext {
        claim: &claim,
        headings,
        position,
    };

    let place_above = context.place_above(layout);
    let strength = context.strength(place_above.as_deref());
    let place = place_above.or_else(|| place_in_modifiers(&claim, layout));

    let category = context.category();
    let titles = context.headings.iter().map(|heading| &heading.text);
    let topic = titles.flat_map(|title| own_words(title)).collect();

    claim.strength = strength;
    claim.category = category;
    claim.topic = topic;
    claim.subject = place.map_or(Subject::Surroundings, Subject::Named);
    claim
}

/// A `ClaimContext` is a claim together with its place in its page.
struct ClaimContext<'a> {
    claim: &'a Claim,
    /// These are the headings that the claim is in or under, the innermost first.
    headings: Vec<&'a Heading>,
    position: Position,
}

impl ClaimContext<'_> {
    /// Returns the plugin or folder that the line's label or a heading names: `## Web (3 skills)`.
    fn place_above(&self, layout: &dyn Layout) -> Option<String> {
        let titles = self.headings.iter().map(|heading| {
            let mut parts = heading.text.split(['(', '—', ':']);
            parts.next().unwrap_or_default()
        });
        std::iter::once(self.line_label())
            .chain(titles)
            .map(slug)
            .find(|name| layout.is_place(name))
    }

    fn strength(&self, place_above: Option<&str>) -> Strength {
        let claim = self.claim;
        if !claim.phrase.is_narrowed() {
            // A count under a plugin's name is of that plugin, whatever its wording.
            if place_above.is_some() {
                return Strength::Medium;
            }
            // "86 free skills" counts exactly what the repository holds.
            if claim.phrase.has_free_label() && !self.is_in_category_heading() {
                return claim.strength.max(Strength::Medium);
            }
        }

        match claim.strength {
            Strength::Weak if self.is_headline() && self.has_only_fillers() => Strength::Medium,
            Strength::Medium if self.is_subtotal() => Strength::Weak,
            Strength::Medium
                if self.is_headline() && claim.phrase.digits.start < HEADLINE_REACH =>
            {
                Strength::Strong
            }
            Strength::Strong if self.may_be_about_a_part() => Strength::Medium,
            unchanged => unchanged,
        }
    }

    /// Returns whether the claim is at the top of a README, where a project states its totals.
    fn is_headline(&self) -> bool {
        self.position == Position::Introduction && is_readme(&self.claim.path)
    }

    /// Returns true for "12 curated skills for writers", but not for "12 writing skills" or "twelve
    /// skills".
    fn has_only_fillers(&self) -> bool {
        let phrase = &self.claim.phrase;
        let mut labels = phrase.labels.iter();
        !phrase.is_spelled && labels.all(|word| WORDS.counts.fillers.has(word))
    }

    /// Returns true for "It has 12 skills" on an inner page, where "it" may be anything. A marker
    /// is sure.
    fn may_be_about_a_part(&self) -> bool {
        !files::is_front_page(&self.claim.path) && !self.claim.line.contains("<!--")
    }

    fn is_subtotal(&self) -> bool {
        self.is_in_category_heading() || self.is_in_category_entry() || self.is_for_one_host()
    }

    /// Returns the words that may name the claim's category, in its heading or its line's label.
    fn category(&self) -> Vec<String> {
        if self.is_in_category_heading() {
            return own_words(&self.headings[0].text).collect();
        }

        if self.is_in_category_entry() || self.has_label_before_count() {
            return own_words(self.line_label()).collect();
        }
        Vec::new()
    }

    /// Returns true for "Editing: 2 skills", but not for "Note: it has 2 skills".
    fn has_label_before_count(&self) -> bool {
        let Some((label, rest)) = self.claim.line.split_once(':') else {
            return false;
        };
        let opens_with_number = rest
            .trim_start_matches([' ', '*'])
            .starts_with(|c: char| c.is_ascii_digit());

        opens_with_number
            && label.len() < self.claim.phrase.digits.start
            && words(label).count() <= MAX_LABEL_WORDS
    }

    /// Returns true for `### Writing (4 skills)`, but not for `## All skills (12)`.
    fn is_in_category_heading(&self) -> bool {
        self.headings.first().is_some_and(|heading| {
            heading.span.contains(&self.claim.line_start) && names_category(&heading.text)
        })
    }

    /// Returns true for `- Editing (2 skills)` and `| Editing | 2 skills |`.
    fn is_in_category_entry(&self) -> bool {
        let label = self.line_label();
        let is_entry = self.claim.line.trim_start().starts_with(['|', '-', '*']);
        let follows_label = self
            .claim
            .text_before_number()
            .contains(['(', '|', '—', ':']);

        is_entry
            && follows_label
            && !label.contains(|c: char| c.is_ascii_digit())
            && names_category(label)
    }

    /// Returns true for "6 skills" under a heading that names a host, but not for "all 6 skills".
    fn is_for_one_host(&self) -> bool {
        let names_host = |heading: &&Heading| WORDS.counts.hosts.is_in(&heading.text);
        self.headings.iter().any(names_host) && !self.claim.line.to_lowercase().contains("all ")
    }

    /// Returns the words that open the line, such as "Editing" in `- Editing: 2 skills`.
    fn line_label(&self) -> &str {
        self.claim
            .line
            .trim_start_matches(['|', '-', '*', ' ', '#', '[', '`'])
            .split(['|', ':', '(', ']', '—'])
            .next()
            .unwrap_or_default()
    }
}

/// Returns `marketing` for "12 marketing skills" in a page at the top, if there is such a place.
///
/// This is only a guess, which the claim's history may confirm.
fn place_in_modifiers(claim: &Claim, layout: &dyn Layout) -> Option<String> {
    let name = slug(&claim.phrase.narrowed_by.join(" "));
    (layout.is_place(&name) && claim.path.parent().is_root()).then_some(name)
}

/// Returns true for a title with a word of its own, such as "Writing", but not for "Available
/// skills (12)".
fn names_category(title: &str) -> bool {
    own_words(title).next().is_some()
}

/// Returns the words of `title` that a title over all the skills would not have.
fn own_words(title: &str) -> impl Iterator<Item = String> {
    words(title).filter(|word| {
        !WORDS.indexes.fillers.has(word)
            && !WORDS.counts.fillers.has(word)
            && !WORDS.counts.summaries.has(word)
            && word.parse::<u32>().is_err()
            && InventoryKind::named(word).is_none()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_category_has_a_word_of_its_own() {
        assert!(names_category("Writing (4 skills)"));
        assert!(!names_category("Available skills (12)"));
        assert!(!names_category("Contents"));
        assert!(!names_category(""));
    }
}
