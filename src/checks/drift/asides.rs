//! Recognises text that is not about the repository as it is now.
//!
//! Release notes, plans, quotations and remarks on other projects all have numbers that nobody
//! should bring up to date.

use crate::analysis::conventions::{self, WORDS, slug, words};
use crate::analysis::markdown::MarkdownPage;
use crate::analysis::releases;

/// The label of a list is looked for this many lines above an entry.
const MAX_LINES_TO_LABEL: usize = 60;

/// A line of this many bytes is a paragraph, and not a label.
const PARAGRAPH_LENGTH: usize = 100;

/// Text of this many bytes before a colon or a dash is a clause, and not a line's opening.
const CLAUSE_LENGTH: usize = 60;

/// A sentence that names a version is about that version only if it is shorter than this.
const VERSION_REACH: usize = 40;

/// Returns whether the text at `offset` is in a section or list about a release, a plan or others.
///
/// `## v1.2.0` and `## Related projects` open such sections. The page's title never does.
pub fn is_in_aside(page: &MarkdownPage, offset: usize) -> bool {
    let is_under_aside_heading = page
        .headings_at(offset)
        .any(|heading| heading.level > 1 && announces_aside(&heading.text));
    is_under_aside_heading || list_label(page, offset).is_some_and(announces_aside)
}

/// Returns whether the number that follows `before` on its line is quoted, past or someone else's.
pub fn is_remark(before: &str) -> bool {
    let sentence = before.rsplit(". ").next().unwrap_or_default();
    follows_external_link(sentence)
        || is_inside_quotes(before)
        || is_struck_through(before)
        || opens_with_version(before)
        || conventions::has_date(before)
        || has_aside_word(sentence)
        || names_numbered_version(sentence)
        || has_release_as_subject(sentence)
}

/// Returns true for "Roadmap", "v1.1 highlights", "March 2026" and "What's new".
fn announces_aside(title: &str) -> bool {
    WORDS.aside_headings.is_in(title)
        || releases::may_have_own_version(title)
        || conventions::has_date(title)
        || slug(title).contains("what-s-new")
}

/// Returns the label, such as `**v1.1 highlights:**`, of the list that has an entry at `offset`.
fn list_label(page: &MarkdownPage, offset: usize) -> Option<&str> {
    if !is_entry_or_blank(page.line(offset)) {
        return None;
    }

    let heading = page.headings_at(offset).next();
    let section_start = heading.map_or(0, |heading| heading.span.end).min(offset);
    let line = page.line_span(offset);
    let above = &page.text[section_start..line.start.max(section_start)];

    let mut lines_upwards = above.lines().rev().take(MAX_LINES_TO_LABEL);
    let label = lines_upwards.find(|line| !is_entry_or_blank(line))?;
    let is_label = label.len() < PARAGRAPH_LENGTH && label.trim_end().ends_with(['*', ':']);
    is_label.then_some(label)
}

fn is_entry_or_blank(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with(['-', '|', '>']) || line.starts_with("* ")
}

/// Returns true for `[Other](https://example.com) - 6 skills`. An image, such as a badge, is no
/// link.
fn follows_external_link(sentence: &str) -> bool {
    sentence
        .match_indices("](http")
        .any(|(at, _)| !sentence[..at].contains("!["))
}

/// Returns true for `It prints "6 skills"`. The quotes of an HTML attribute or a description do not
/// count.
fn is_inside_quotes(before: &str) -> bool {
    if before.contains('<') {
        return false;
    }

    let has_open_straight_quote =
        before.matches('"').count() % 2 == 1 && !before.contains("description:");
    let has_open_curly_quote = before.matches('“').count() > before.matches('”').count();
    has_open_straight_quote || has_open_curly_quote
}

/// Returns true for `~~6 skills~~`.
fn is_struck_through(before: &str) -> bool {
    before.matches("~~").count() % 2 == 1
}

/// Returns true for "v2.1: 6 skills" and "1.4.0 — 6 skills".
fn opens_with_version(before: &str) -> bool {
    before.split_once([':', '—']).is_some_and(|(opening, _)| {
        opening.len() < CLAUSE_LENGTH && conventions::has_version(opening)
    })
}

/// Returns true for "We started with 6 skills". A word of a path, as in `docs/example.md`, does not
/// count.
fn has_aside_word(sentence: &str) -> bool {
    sentence
        .split(' ')
        .any(|word| !word.contains('/') && WORDS.counts.asides.is_in(word))
}

/// Returns true for "Version 1 came with 6 skills", but not for the status line "Version 3 | 6
/// skills".
fn names_numbered_version(sentence: &str) -> bool {
    if sentence.len() >= VERSION_REACH || sentence.contains(['|', '·', '•']) {
        return false;
    }

    let mut pairs = words(sentence).zip(words(sentence).skip(1));
    pairs.any(|(word, next)| word == "version" && next.parse::<u32>().is_ok())
}

/// Returns true for "v2 ships 6 skills".
fn has_release_as_subject(sentence: &str) -> bool {
    conventions::has_version(sentence) && WORDS.counts.verbs.is_in(sentence)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_count_in_aside(text: &str) -> bool {
        is_in_aside(
            &MarkdownPage::parse(text.into()),
            text.find("6 skills").unwrap(),
        )
    }

    #[test]
    fn a_heading_or_a_lists_label_opens_an_aside() {
        for text in [
            "## v1.2.0\n\n6 skills\n",
            "## Roadmap\n\n### Soon\n\n6 skills\n",
            "## What's new\n\n6 skills\n",
            "**v1.1 highlights:**\n- faster\n- 6 skills\n",
        ] {
            assert!(is_count_in_aside(text), "{text}");
        }
    }

    #[test]
    fn an_aside_ends_with_its_section_or_list() {
        for text in [
            "# Kit v2\n\n6 skills\n",
            "## Roadmap\n\n## Use\n\n6 skills\n",
            "**v1.1 highlights:**\n- faster\n\n6 skills\n",
            "Planned:\n\n## Now\n\n- 6 skills\n",
        ] {
            assert!(!is_count_in_aside(text), "{text}");
        }
    }

    #[test]
    fn what_is_quoted_past_or_someone_elses_is_a_remark() {
        for before in [
            "- [Other](https://example.invalid) - ",
            "It prints \"",
            "It prints “",
            "~~",
            "v2.1: ",
            "On 2026-03-01 the kit reached ",
            "We started with ",
            "Version 1 came with ",
            "v2 ships ",
        ] {
            assert!(is_remark(before), "{before}");
        }
    }

    #[test]
    fn what_only_resembles_a_remark_is_none() {
        for before in [
            "",
            "![logo](https://example.invalid/a.png) ",
            "<img alt=\"",
            "description: \"",
            "~~5~~ ",
            "We started small. It has ",
            "See docs/example.md for all ",
            "Version 3 | ",
        ] {
            assert!(!is_remark(before), "{before}");
        }
    }
}
