//! This module tells whether a page, or a part of one, records how things stood at some time.
//!
//! What such a text says was right for its date, so nothing should bring it up to date. A date on
//! which a living page was last updated does not make it such a record.

use super::conventions::{self, WORDS, slug, words};
use super::frontmatter;
use super::inventory::places;
use super::markdown::MarkdownPage;
use super::releases::Release;
use crate::fs::path::RepoPath;

/// A line such as `Date: 2026-03-01` is looked for among this many at the top of a page.
const OPENING_LINES: usize = 10;

/// A longer text that opens with a date is a sentence, and no byline.
const MAX_BYLINE_WORDS: usize = 8;

/// A heading with one of these slugs is over a list of past changes.
const CHANGELOG_HEADINGS: [&str; 4] = [
    "changelog",
    "change-log",
    "release-notes",
    "version-history",
];

/// Returns whether all of `page`, the file at `path`, is dated.
pub fn is_dated_page(path: &RepoPath, page: &MarkdownPage) -> bool {
    if conventions::has_date(&path.text()) || conventions::reads_as_record(&page.text) {
        return true;
    }

    // A skill, an agent or a command speaks of the present, whichever date it shows.
    if places::may_be_listed(path) {
        return false;
    }

    // A front page may say when the project began, and which release is the current one.
    let title = title_of(page).unwrap_or_default();
    if WORDS.front_pages.has(&path.lower_stem()) {
        let is_about_page = |line: &str| !is_about_project(line);
        return (is_about_page(title) && names_time(title)) || has_dating_line(page, is_about_page);
    }

    has_dated_name(path) || is_dated_title(title) || has_dating_line(page, |_| true)
}

/// Returns whether the text at `offset` is under a dated heading, or in an entry that opens with a date.
pub fn is_in_dated_part(page: &MarkdownPage, offset: usize) -> bool {
    let mut headings = page.headings_at(offset);
    if headings.any(|heading| heading.level > 1 && is_dated_heading(page, &heading.text)) {
        return true;
    }

    let line = page.line(offset);
    if let Some((_, time)) = line.to_lowercase().split_once("as of ")
        && !conventions::tells_last_update(line)
        && opens_with_time(time)
    {
        return true;
    }

    let entry = line.trim_start_matches(['-', '*', '|', '>', ' ']);
    let Some((opening, _)) = entry.split_once([':', '|', '—']) else {
        return false;
    };
    let is_only_a_label = words(opening).count() <= 4 && !opening.contains(['/', '`', '[']);
    is_only_a_label && is_dated_heading(page, opening)
}

fn opens_with_time(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or_default();
    conventions::has_version(first)
        || conventions::words_before_date(text).is_some_and(|lead| lead.is_empty())
}

fn is_about_project(line: &str) -> bool {
    conventions::has_version(line)
        || WORDS.dating.releases.is_in(line)
        || words(line).any(|word| word == "created" || word == "version")
}

/// Returns true for `CHANGELOG.md`, `status-jul-17.md` and `status-260717.md`.
fn has_dated_name(path: &RepoPath) -> bool {
    let name = path.lower_name();
    conventions::is_history(&RepoPath::new(&name))
        || conventions::has_day_of_month(&name)
        || words(&name).any(|word| is_six_digit_date(&word))
}

fn is_six_digit_date(word: &str) -> bool {
    let Ok(number) = word.parse::<u32>() else {
        return false;
    };
    let month = number / 100 % 100;
    let day = number % 100;
    word.len() == 6 && word.starts_with('2') && (1..=12).contains(&month) && (1..=31).contains(&day)
}

fn title_of(page: &MarkdownPage) -> Option<&str> {
    let first = page.headings.first();
    let title = first.filter(|heading| heading.level == 1)?;
    Some(&title.text)
}

/// Returns true for what dates a heading, and for "Kit 1.4.0", but not for "Kit for Python 3.12.1".
fn is_dated_title(text: &str) -> bool {
    names_time(text) || Release::named_in(text).is_some()
}

/// Returns true for "March 2026", "v1.2 highlights", "Release v2" and "Changelog".
///
/// A version after a name is a release only if the title of `page` has that name too.
fn is_dated_heading(page: &MarkdownPage, text: &str) -> bool {
    if names_time(text) {
        return true;
    }
    match Release::named_in(text) {
        Some(Release::Own) => true,
        Some(Release::Of(name)) => {
            title_of(page).is_some_and(|title| words(title).next() == Some(name))
        }
        None => false,
    }
}

/// Returns whether `text` heads a changelog, or has a date other than that of its latest update.
fn names_time(text: &str) -> bool {
    if conventions::has_date(text) {
        return !conventions::tells_last_update(text);
    }

    let is_kept_current = words(text).any(|word| word == "updated" || word == "last");
    let has_day = conventions::has_day_of_month(text) && !is_kept_current;
    has_day || CHANGELOG_HEADINGS.contains(&slug(text).as_str())
}

/// Returns whether the frontmatter or the first lines give the page a date, and no later update.
///
/// Only a line that `may_date` accepts can give the date.
fn has_dating_line(page: &MarkdownPage, may_date: impl Fn(&str) -> bool) -> bool {
    let header = header_of(&page.text);
    let body = header.len()..page.text.len();
    let first_section = page
        .headings
        .iter()
        .find(|heading| heading.level > 1 && heading.span.start > body.start);
    let introduction_end = first_section.map_or(body.end, |heading| heading.span.start);

    let mut is_dated = false;
    for line in header.lines() {
        if conventions::tells_last_update(line) {
            return false;
        }
        is_dated |= may_date(line) && is_dating_field(line);
    }
    for (start, line) in page.lines_in(&body).take(OPENING_LINES) {
        if conventions::tells_last_update(line) {
            return false;
        }
        let may_be_byline = start < introduction_end && page.fence_at(start).is_none();
        is_dated |= may_date(line) && (is_dating_field(line) || (may_be_byline && is_byline(line)));
    }
    is_dated
}

/// Returns the frontmatter of `text`, which may be TOML between two lines of `+++`.
fn header_of(text: &str) -> &str {
    if text.starts_with("+++")
        && let Some(end) = text.find("\n+++")
    {
        return &text[..=end];
    }
    frontmatter::header(text)
}

/// Returns true for `date: 2026-07-17`, `date = 2026-07-17` and `| Date | 2026-07-17 |`.
fn is_dating_field(line: &str) -> bool {
    let Some((label, value)) = line.trim_start_matches('|').split_once([':', '=', '|']) else {
        return false;
    };

    let label = slug(label).replace('-', "");
    match label.as_str() {
        "title" => is_dated_title(value),
        "release" => conventions::has_version(value) || conventions::has_date(value),
        _ => WORDS.dating.fields.has(&label) && conventions::has_date(value),
    }
}

/// Returns true for "*July 17, 2026*", "Ann · July 17, 2026", "Posted on…" and "Snapshot as of…".
fn is_byline(line: &str) -> bool {
    // The date in an item or a row is that of one entry.
    if line.starts_with(['|', '#']) || line.starts_with("- ") || line.starts_with("* ") {
        return false;
    }

    line.split(['·', '•', '—', '–', '|']).any(|part| {
        let Some(lead) = conventions::words_before_date(part) else {
            return false;
        };
        match &lead[..] {
            [] => words(part).count() <= MAX_BYLINE_WORDS,
            [.., first, second] if first == "as" && second == "of" => true,
            [first, ..] => WORDS.dating.fields.has(first),
        }
    })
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
            ("17JUL26-B.md", "Notes."),
            ("week-2026-W29.md", "# Kit"),
            ("status-jul-17.md", "# Kit"),
            ("STATUS_260717.md", "# Kit"),
            ("OVERVIEW.md", "# Status update, July 17, 2026"),
            ("README.md", "# Kit\n\nSnapshot as of 2026-07-17.\n"),
            ("a.md", "# Status update, July 17, 2026"),
            ("a.md", "# Current status, July 17th"),
            ("a.md", "# Kit 7/17/2026"),
            ("a.md", "# Kit\n\n*July 17, 2026*\n"),
            ("a.md", "# Kit\n\nAnn Lee · Friday, 17 July 2026\n"),
            ("a.md", "# Kit\n\n_Posted on 17 July 2026 by Ann_\n"),
            ("a.md", "# Kit\n\nSnapshot as of 2026-07-17.\n"),
            ("a.md", "# Kit\n\n| Date | 2026-07-17 |\n|-|-|\n"),
            ("a.md", "+++\ndate = 2026-07-17\n+++\n# Kit"),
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
            (
                "README.md",
                "# Kit\n\nv1.4.0 · July 2026\nCreated: 2025-01-01",
            ),
            ("a.md", "# Setup with Python 3.12.1"),
            ("a.md", "# Kit\n\n*Last update: 17 July 2026*\n"),
            ("a.md", "# Kit\n\nUpdated by Ann · July 17, 2026\n"),
            ("a.md", "# Kit\n\nCurrent as of July 2026.\n"),
            ("a.md", "# Kit\n\nIt needs API version 2023-06-01.\n"),
            ("a.md", "# Kit\n\n- 2026-03-01: a first draft\n"),
            (
                "a.md",
                "+++\ndate = 2026-01-01\nlastmod = 2026-07-17\n+++\n",
            ),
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
            ("## 2026-07-17 update\nhere", true),
            ("It is here (as of v1.2.0).", true),
            ("## New in 1.4.0\nhere", true),
            ("# Kit\n## Kit 1.4.0\nhere", true),
            ("# Kit\n## OAuth v2.0\nhere", false),
            ("## Setup with Python 3.12.1\nhere", false),
            ("## Serve on 127.0.0.1\nhere", false),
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
