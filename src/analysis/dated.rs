//! This module tells whether a page, or a part of one, records how things stood at some time.
//!
//! What such a text says was right for its date, so nothing should bring it up to date. A date on
//! which a living page was last updated does not make it such a record.

use super::conventions::{self, WORDS, slug, words};
use super::frontmatter;
use super::inventory::places;
use super::markdown::MarkdownPage;
use crate::fs::path::RepoPath;

/// A line such as `Date: 2026-03-01` is looked for among this many at the top of a page.
const OPENING_LINES: usize = 10;

/// Returns whether all of `page`, the file at `path`, is dated.
pub fn is_dated_page(path: &RepoPath, page: &MarkdownPage) -> bool {
    if conventions::has_date(&path.text()) || conventions::reads_as_record(&page.text) {
        return true;
    }

    // These speak of the present, whichever release or date they show.
    if WORDS.front_pages.has(&path.lower_stem()) || places::may_be_listed(path) {
        return false;
    }

    let title = page.headings.first().filter(|heading| heading.level == 1);
    conventions::is_history(&RepoPath::new(path.lower_name()))
        || title.is_some_and(|title| is_dated_heading(&title.text))
        || has_dating_field(&page.text)
}

/// Returns whether the text at `offset` is under a dated heading, or in an entry that opens with a date.
pub fn is_in_dated_part(page: &MarkdownPage, offset: usize) -> bool {
    let mut headings = page.headings_at(offset);
    if headings.any(|heading| heading.level > 1 && is_dated_heading(&heading.text)) {
        return true;
    }

    let entry = page
        .line(offset)
        .trim_start_matches(['-', '*', '|', '>', ' ']);
    let Some((opening, _)) = entry.split_once([':', '|', '—']) else {
        return false;
    };
    let is_only_a_label = words(opening).count() <= 4 && !opening.contains(['/', '`', '[']);
    is_only_a_label && is_dated_heading(opening)
}

/// Returns true for "March 2026", "v1.2 highlights", "Release v2" and "Changelog".
fn is_dated_heading(text: &str) -> bool {
    if WORDS.dating.updates.is_in(text) {
        return false;
    }

    let slug = slug(text);
    let is_changelog = [
        "changelog",
        "change-log",
        "release-notes",
        "version-history",
    ]
    .contains(&slug.as_str());
    names_release(text) || is_changelog || conventions::has_date(text)
}

/// Returns true for "v1.2", "Kit 1.4.0" and "Release v2", but not for the section "1.4.2 Colours".
fn names_release(text: &str) -> bool {
    if !conventions::has_version(text) {
        return false;
    }
    if WORDS.dating.releases.is_in(text) {
        return true;
    }

    let is_numbered_section =
        text.starts_with(|c: char| c.is_ascii_digit()) && text.contains(char::is_alphabetic);
    text.contains('.') && !is_numbered_section
}

/// Returns whether the frontmatter or the first lines give the page a date, and no later update.
fn has_dating_field(text: &str) -> bool {
    let header = frontmatter::header(text);
    let opening = text[header.len()..].lines().take(OPENING_LINES);

    let mut is_dated = false;
    for line in header.lines().chain(opening) {
        let Some((label, value)) = line.split_once(':') else {
            continue;
        };
        if WORDS.dating.updates.is_in(label) && conventions::has_date(value) {
            return false;
        }

        let label = slug(label).replace('-', "");
        is_dated |= match label.as_str() {
            "title" => is_dated_heading(value),
            "release" => conventions::has_version(value) || conventions::has_date(value),
            _ => WORDS.dating.fields.has(&label) && conventions::has_date(value),
        };
    }
    is_dated
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_dated(path: &str, text: &str) -> bool {
        is_dated_page(&RepoPath::new(path), &MarkdownPage::parse(text.into()))
    }

    #[test]
    fn a_page_is_dated_by_its_name_its_title_or_a_field() {
        for (path, text) in [
            ("17JUL26-B.md", "# Kit"),
            ("docs/2026-07-17/README.md", "# Kit"),
            ("CHANGELOG.md", "# Kit"),
            ("a.md", "# Where we are (July 17, 2026)"),
            ("a.md", "Kit v0.83\n===\n"),
            ("a.md", "# Release v2"),
            ("a.md", "---\r\ndate: 2026-07-17\r\n---\r\n# Kit"),
            ("a.md", "---\ntitle: Kit 1.4.0\n---\n"),
            ("a.md", "# Kit\n\n**Date:** 17 July 2026\n"),
        ] {
            assert!(is_dated(path, text), "{path}: {text}");
        }
    }

    #[test]
    fn a_living_page_may_show_a_date_or_a_version() {
        for (path, text) in [
            ("a.md", "# Kit\n\nLast updated: 2026-07-17\n"),
            ("a.md", "# Kit (updated July 2026)"),
            ("a.md", "---\ndate: 2026-01-01\nlastmod: 2026-07-17\n---\n"),
            ("a.md", "---\nversion: 1.4.0\n---\n# The v2 API"),
            ("README.md", "# Kit v1.4.0"),
            ("skills/a/SKILL.md", "---\ncreated: 2026-07-17\n---\n"),
        ] {
            assert!(!is_dated(path, text), "{path}: {text}");
        }
    }

    #[test]
    fn a_heading_or_the_opening_of_an_entry_dates_a_part() {
        for (text, expected) in [
            ("## v1.2.0\n### Added\nhere", true),
            ("## Changelog\nhere", true),
            ("- **2026-03-01**: here", true),
            ("| 1.4.0 | here |", true),
            ("## 1.4.2 Colours\nhere", false),
            ("## March 2026\n## Use\nhere", false),
            ("Last updated 2026-03-01: here", false),
            ("- [v1.2](a.md): here", false),
        ] {
            let page = MarkdownPage::parse(text.into());

            assert_eq!(
                is_in_dated_part(&page, text.find("here").unwrap()),
                expected,
                "{text}"
            );
        }
    }
}
