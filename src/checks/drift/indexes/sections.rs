//! Finds the parts of a page whose title suggests an index, such as `## Available skills`.

use std::cmp::Reverse;
use std::ops::Range;

use bstr::ByteSlice;

use crate::analysis::conventions::{WORDS, slug, words};
use crate::analysis::inventory::InventoryKind;
use crate::analysis::markdown::{Listing, MarkdownPage};
use crate::checks::drift::asides;
use crate::checks::drift::limits::MAX_PER_FILE;

/// Only these kinds of component are listed in an index.
pub const INDEXED_KINDS: [InventoryKind; 3] = [
    InventoryKind::Skill,
    InventoryKind::Agent,
    InventoryKind::Command,
];

/// Every title of an index has one of these. Each lacks its first letter, whose case varies.
const NOUN_ENDINGS: [&str; 6] = ["kill", "gent", "ommand", "KILL", "GENT", "OMMAND"];

/// A line of this many bytes is a sentence, and not a title.
const SENTENCE_LENGTH: usize = 100;

/// The line that introduces a list is looked for this many lines above its first entry.
const MAX_LINES_TO_INTRODUCTION: usize = 6;

/// This many lines at the top of a section may say that it is only a selection.
const MAX_PREAMBLE_LINES: usize = 8;

/// A line of this many bytes is an entry of its own, even if it says "and more".
const ENTRY_LENGTH: usize = 80;

/// A `Signal` is what makes a part of a page look like an index. The stronger is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    /// A heading or an introductory line promises all of them.
    Title,
    /// The first column of a table is named after them.
    Column,
}

/// An `IndexSection` is a part of a page that may name all the components of one kind.
pub struct IndexSection {
    /// This is the kind of component that its title names.
    pub kind: InventoryKind,
    /// This is where it is in the page.
    pub span: Range<usize>,
    /// This is what makes it look like an index.
    pub signal: Signal,
}

impl IndexSection {
    /// Returns whether it says that it is a selection, as "Some favourites:" or a last "..." does.
    pub fn admits_gaps(&self, page: &MarkdownPage) -> bool {
        let text = &page.text[self.span.clone()];
        let mut preamble = text
            .lines()
            .take_while(|line| !line.starts_with(['|', '-', '*']))
            .take(MAX_PREAMBLE_LINES);
        preamble.any(announces_selection) || text.lines().any(stands_for_the_rest)
    }

    /// Returns the tables and lists that start in it.
    pub fn listings<'p>(&self, page: &'p MarkdownPage) -> impl Iterator<Item = &'p Listing> {
        page.listings.iter().filter(|listing| {
            let first = listing.entries.first();
            first.is_some_and(|first| self.span.contains(&first.start))
        })
    }
}

/// Returns whether any line of `text` could be the title of an index. This needs no parsing.
pub fn has_index_title(text: &str) -> bool {
    text.lines().any(is_index_title)
}

/// Returns the sections of `page` that look like an index, or `None` if there are too many.
pub fn find(page: &MarkdownPage) -> Option<Vec<IndexSection>> {
    let mut candidates = Vec::new();
    for (index, heading) in page.headings.iter().enumerate() {
        if let Some(kind) = promised_kind(&heading.text) {
            candidates.push(IndexSection {
                kind,
                span: page.section(index),
                signal: Signal::Title,
            });
        }
    }
    for listing in &page.listings {
        candidates.extend(section_of_listing(page, listing));
    }
    if candidates.len() > MAX_PER_FILE {
        return None;
    }

    // A title outranks a column's name, and a section outranks the parts of it.
    candidates.sort_by_key(|section| (section.signal, Reverse(section.span.len())));

    let mut sections: Vec<IndexSection> = Vec::new();
    for candidate in candidates {
        let start = candidate.span.start;
        let is_inside_another = sections
            .iter()
            .any(|outer| outer.kind == candidate.kind && outer.span.contains(&start));
        if !is_inside_another && !asides::is_in_aside(page, start) {
            sections.push(candidate);
        }
    }
    Some(sections)
}

/// Returns true for `## Skills`, `**All agents:**` and `| Command | Use |`.
fn is_index_title(line: &str) -> bool {
    let title = match line.strip_prefix('|') {
        Some(row) => row.split('|').next().unwrap_or_default(),
        None => line,
    };
    let looks_like_title = line.starts_with(['#', '|']) || line.trim_end().ends_with([':', '*']);
    if title.len() >= SENTENCE_LENGTH || !looks_like_title {
        return false;
    }

    // Splitting into words is slow, so a plain search rules out most titles first.
    let may_have_noun = NOUN_ENDINGS
        .iter()
        .any(|ending| title.as_bytes().contains_str(ending));
    may_have_noun && promised_kind(title).is_some()
}

/// Returns the kind that `title` promises all of: "Available skills", but not "Testing skills".
fn promised_kind(title: &str) -> Option<InventoryKind> {
    let words: Vec<String> = words(title)
        .filter(|word| word.parse::<u32>().is_err())
        .collect();

    let kind = words
        .iter()
        .rev()
        .find_map(|word| InventoryKind::named(word))?;
    let has_only_fillers = words
        .iter()
        .all(|word| InventoryKind::named(word) == Some(kind) || WORDS.indexes.fillers.has(word));
    (INDEXED_KINDS.contains(&kind) && has_only_fillers).then_some(kind)
}

/// Returns `listing` as a section, if the line above it or its first column names a kind.
fn section_of_listing(page: &MarkdownPage, listing: &Listing) -> Option<IndexSection> {
    let span = listing.entries.first()?.start..listing.entries.last()?.end;

    if let Some(kind) = introduction(page, span.start).and_then(promised_kind) {
        return Some(IndexSection {
            kind,
            span,
            signal: Signal::Title,
        });
    }
    Some(IndexSection {
        kind: promised_kind(listing.first_column.as_deref()?)?,
        span,
        signal: Signal::Column,
    })
}

/// Returns the line of prose above the entry at `offset`. A heading makes a section of its own.
fn introduction(page: &MarkdownPage, offset: usize) -> Option<&str> {
    page.text[..offset]
        .lines()
        .rev()
        .take(MAX_LINES_TO_INTRODUCTION)
        .find(|line| !line.trim().is_empty() && !line.starts_with('|'))
        .filter(|line| !line.starts_with('#'))
}

/// Returns true for "Some favourites:" and "These include...".
fn announces_selection(line: &str) -> bool {
    WORDS.indexes.partial.is_in(line) || line.contains("...") || line.contains('…')
}

/// Returns true for `- and more` and `| ... |`.
fn stands_for_the_rest(line: &str) -> bool {
    line.len() < ENTRY_LENGTH
        && (slug(line).contains("and-more")
            || line.trim_matches(['|', ' ', '-']).starts_with("..."))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: &str = "| Skill | Use |\n|---|---|\n| a | x |\n";

    fn signals(text: &str) -> Vec<Signal> {
        let sections = find(&MarkdownPage::parse(text.into())).unwrap();
        sections.iter().map(|section| section.signal).collect()
    }

    #[test]
    fn a_title_with_only_fillers_promises_all_of_its_kind() {
        for (title, expected) in [
            ("Available skills (12)", Some("skill")),
            ("All subagents", Some("agent")),
            ("Testing skills", None),
            ("Skills and agents", None),
            ("Hooks", None),
        ] {
            assert_eq!(
                promised_kind(title).map(InventoryKind::singular),
                expected,
                "{title}"
            );
        }
    }

    #[test]
    fn a_heading_a_label_or_a_column_may_be_a_title() {
        for line in [
            "## SKILLS",
            "**All agents**",
            "Commands:",
            "| Skill | Use |",
        ] {
            assert!(is_index_title(line), "{line}");
        }
        for line in ["All skills", "| Use | Skill |", "## Testing skills"] {
            assert!(!is_index_title(line), "{line}");
        }
    }

    #[test]
    fn a_title_takes_in_the_tables_below_it() {
        assert_eq!(signals(TABLE), [Signal::Column]);
        assert_eq!(signals("All skills:\n\n- a\n"), [Signal::Title]);
        assert_eq!(signals(&format!("## Skills\n\n{TABLE}")), [Signal::Title]);
        assert!(signals(&format!("## Roadmap\n\n{TABLE}")).is_empty());
    }

    #[test]
    fn a_section_may_admit_that_it_is_a_selection() {
        for (body, expected) in [
            ("Some favourites:\n\n- a\n", true),
            ("- a\n- and more\n", true),
            ("- a\n- ...\n", true),
            ("- a: does some things...\n", false),
        ] {
            let page = MarkdownPage::parse(format!("## Skills\n\n{body}").into());

            assert_eq!(
                find(&page).unwrap()[0].admits_gaps(&page),
                expected,
                "{body}"
            );
        }
    }

    #[test]
    fn a_page_with_too_many_sections_is_not_read() {
        let page = |sections| MarkdownPage::parse("## Skills\n".repeat(sections).into());

        assert!(find(&page(MAX_PER_FILE)).is_some());
        assert!(find(&page(MAX_PER_FILE + 1)).is_none());
    }
}
