//! This module reads what names and words say about a file, going by the lists in
//! `rules/words.toml`.

use bstr::ByteSlice;

use super::word_lists::split_words;
pub use super::word_lists::{WORDS, WordList};
use crate::fs::path::RepoPath;

/// The marker that opens an index starts with this. The kind, an optional folder and `-->` follow.
pub const INDEX_OPENING: &str = "<!-- steward:index";

const LOCK_FILE_SUFFIXES: [&str; 6] = [
    ".lock",
    ".lockb",
    "-lock.json",
    "-lock.yaml",
    ".sum",
    "-shrinkwrap.json",
];

const MARKDOWN_SUFFIXES: [&str; 4] = [".md", ".mdx", ".mdc", ".markdown"];

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A page's status is looked for in this many lines at its top.
const STATUS_LINES: usize = 8;

/// A status is looked for in this many words at the start of a line.
const STATUS_WORDS: usize = 4;

/// An agent's terminal prints this before each result of a tool.
const TRANSCRIPT_MARK: &str = "⎿";

/// Returns the words of `text` in lower case: `Test_data-2.md` has `test`, `data`, `2` and `md`.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    split_words(text).map(str::to_lowercase)
}

/// Returns the words of `text` in lower case, joined by hyphens: `SEO & GEO` becomes `seo-geo`.
pub fn slug(text: &str) -> String {
    let mut slug = String::with_capacity(text.len());
    for word in split_words(text) {
        if !slug.is_empty() {
            slug.push('-');
        }
        slug.extend(word.chars().flat_map(char::to_lowercase));
    }
    slug
}

/// Returns whether `text` has `phrase` as whole words. Both must be slugs.
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    if phrase.is_empty() {
        return false;
    }
    text.as_bytes().find_iter(phrase).any(|start| {
        let end = start + phrase.len();
        let starts_word = start == 0 || text[..start].ends_with('-');
        let ends_word = end == text.len() || text[end..].starts_with('-');
        starts_word && ends_word
    })
}

/// Returns whether `path` has a Markdown extension, in any letter case.
pub fn is_markdown(path: &RepoPath) -> bool {
    let path = path.bytes();
    MARKDOWN_SUFFIXES.iter().any(|suffix| {
        let start = path.len().saturating_sub(suffix.len());
        path[start..].eq_ignore_ascii_case(suffix.as_bytes())
    })
}

/// Returns whether `path` is a file in which a package manager pins its packages.
pub fn is_lock_file(path: &RepoPath) -> bool {
    let name = path.lower_name();
    LOCK_FILE_SUFFIXES.iter().any(|end| name.ends_with(end))
}

/// Returns whether `path` is a README, in any language or markup.
pub fn is_readme(path: &RepoPath) -> bool {
    path.lower_name().starts_with("readme")
}

/// Returns whether a folder of this name holds samples or another project's files.
pub fn is_sample_name(name: &str) -> bool {
    if WORDS.foreign_folders.has(name) || name.ends_with("fixtures") {
        return true;
    }
    WORDS.samples.is_in(name)
        && words(name).all(|word| WORDS.samples.has(&word) || WORDS.sample_fillers.has(&word))
}

/// Returns whether `folder` is a folder of samples, or is below one.
pub fn holds_samples(folder: &RepoPath) -> bool {
    let path = folder.text();
    let names: Vec<&str> = path.split('/').collect();

    // A skill may itself be called `test` or `demo`, so its own name does not count.
    let counted = if is_real_skill_folder(&names) {
        &names[..names.len() - 1]
    } else {
        &names[..]
    };
    counted.iter().any(|name| is_sample_name(name))
}

/// Returns whether a file or folder of this name is there to be copied.
pub fn is_template_name(name: &str) -> bool {
    words(name).any(|word| {
        matches!(
            word.trim_end_matches('s'),
            "template" | "example" | "sample"
        )
    })
}

/// Returns whether `path` is in a subfolder of a folder of generated or translated copies.
///
/// Only the top folder counts, because a skill or a plugin may be about exporting or translating.
pub fn is_derived_copy(path: &RepoPath) -> bool {
    let mut folders = path.folders();
    let Some(top) = folders.next() else {
        return false;
    };
    WORDS.derived_folders.is_in(&top.to_str_lossy()) && folders.next().is_some()
}

/// Returns whether `path` is in a folder for what is no longer in use, such as `old-skills`.
pub fn is_retired(path: &RepoPath) -> bool {
    let folder = path.parent();
    let folder = folder.text();
    folder
        .split('/')
        .any(|name| WORDS.retired.has(&slug(name.trim_end_matches("skills"))))
}

/// Returns whether `text` has a date such as `2026-03`, `20260301`, `01MAR26` or `March 1, 2026`.
pub fn has_date(text: &str) -> bool {
    if split_words(text).any(is_compact_date) {
        return true;
    }
    if !text.contains("20") {
        return false;
    }
    words_before_date(text).is_some()
}

/// Returns the words of `text` that come before its first date, or `None` if it has no date.
pub fn words_before_date(text: &str) -> Option<Vec<String>> {
    let mut words: Vec<String> = words(text).collect();
    let start = (0..words.len()).find(|&start| starts_with_date(&words[start..]))?;
    words.truncate(start);

    // The date may have begun earlier, as in "Friday, 17 July 2026".
    let is_of_date =
        |word: &mut String| word.ends_with("day") || word.starts_with(char::is_numeric);
    while words.pop_if(is_of_date).is_some() {}
    Some(words)
}

/// Returns whether the first date of `text` is given as that of its latest update.
///
/// "Last updated: July 2026" does so, but "Status update, July 2026" does not.
pub fn tells_last_update(text: &str) -> bool {
    let Some(mut lead) = words_before_date(text) else {
        return false;
    };
    lead.retain(|word| !["on", "at", "in", "as", "of", "date"].contains(&word.as_str()));

    let is_update = |word: &String| WORDS.dating.updates.has(word);
    lead.last().is_some_and(is_update)
        || lead.windows(2).any(|pair| {
            let is_last = pair[0] == "last" && (pair[1] == "update" || is_update(&pair[1]));
            is_last || (is_update(&pair[0]) && pair[1] == "by")
        })
}

/// Returns whether `text` has a day without a year, such as `July 17` or `jul-17`.
pub fn has_day_of_month(text: &str) -> bool {
    let words: Vec<String> = words(text).collect();
    let is_day = |word: &str| is_day(word.trim_end_matches(['s', 't', 'n', 'r', 'd', 'h']));
    words
        .windows(2)
        .any(|pair| is_month(&pair[0]) && is_day(&pair[1]))
}

/// Returns whether `text` has a version such as `v2` or `1.4.0`.
pub fn has_version(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '.')
        .any(is_version)
}

/// Returns whether a page's path shows it to be about the past, so that nobody would update it.
pub fn is_history(path: &RepoPath) -> bool {
    let text = path.text();
    if WORDS.histories.is_in(&text) || has_date(&text) || has_version(&text) {
        return true;
    }
    let slug = slug(&text);
    slug.contains("release-notes") || slug.contains("docs-prompts")
}

/// Returns whether a page's path suggests that it tells how things were or might be, not how they are.
pub fn is_record(path: &RepoPath) -> bool {
    is_plainly_record(path) || is_named_with(path, &WORDS.doubtful_records)
}

/// Works like [`is_record`], but rejects a name such as `design.md`, which a living page may have.
pub fn is_plainly_record(path: &RepoPath) -> bool {
    is_history(path) || is_named_with(path, &WORDS.records)
}

/// Returns whether `title` has a word such as "plan", "report" or "notes".
fn names_record(title: &str) -> bool {
    WORDS.records.is_in(title) || WORDS.doubtful_records.is_in(title)
}

/// Returns whether a page's text shows it to be a record.
///
/// Such a page has a status like "superseded" or a title like "Handoff, March 2026" at its top, or is
/// pasted from an agent's terminal.
pub fn reads_as_record(text: &str) -> bool {
    let mut top = text.lines().take(STATUS_LINES);
    if top.any(|line| is_outdated_status(line) || is_title_of_record(line)) {
        return true;
    }
    text.as_bytes().find_iter(TRANSCRIPT_MARK).nth(1).is_some()
}

fn is_named_with(path: &RepoPath, list: &WordList) -> bool {
    // Above a README, a name such as `code-review` is the subject of a plugin or a skill.
    let is_readme = is_readme(path);
    path.text()
        .split('/')
        .filter(|name| !is_readme || split_words(name).count() == 1)
        .any(|name| list.is_in(name))
}

/// Returns whether the path with these components is the folder of a skill that is meant for use.
fn is_real_skill_folder(names: &[&str]) -> bool {
    let [above @ .., "skills", name] = names else {
        return false;
    };
    // A host loads whatever is in its own folder, even a skill called `template`.
    let is_in_host_folder = above.last().is_some_and(|folder| folder.starts_with('.'));
    is_in_host_folder || !is_template_name(name)
}

fn starts_with_date(words: &[String]) -> bool {
    match words {
        [date, ..] if is_compact_date(date) => true,
        [date, ..]
            if date
                .split_once(['w', 'q', '年'])
                .is_some_and(is_part_of_year) =>
        {
            true
        }
        [date, ..] if date.starts_with("20") && is_number(date, 8) => true,
        [year, month, ..] if is_year(year) && is_number(month, 2) => true,
        [year, month, day, ..] if is_year(year) && is_number(month, 1) && is_day(day) => true,
        [month, year, ..] if is_month(month) && is_year(year) => true,
        [year, period, ..] | [period, year, ..] if is_year(year) && is_period(period) => true,
        [first, second, year, ..] if is_year(year) => {
            is_month(first) || ((is_day(first) || first == "week") && is_day(second))
        }
        _ => false,
    }
}

/// Returns true for `1MAR26` and `01Mar2026`.
fn is_compact_date(word: &str) -> bool {
    let Some(month_start) = word.bytes().position(|byte| !byte.is_ascii_digit()) else {
        return false;
    };
    let (day, rest) = word.split_at(month_start);
    if !is_day(day) {
        return false;
    }

    let month = rest.trim_end_matches(|c: char| c.is_ascii_digit());
    let year = &rest[month.len()..];
    (is_number(year, 2) || is_year(year)) && is_month(&month.to_lowercase())
}

fn is_day(word: &str) -> bool {
    is_number(word, 1) || is_number(word, 2)
}

/// Returns true for the quarter `q3` and the week `w29`.
fn is_period(word: &str) -> bool {
    matches!(word, "q1" | "q2" | "q3" | "q4") || word.strip_prefix('w').is_some_and(is_day)
}

/// Returns true for the two halves of `2026w29`.
fn is_part_of_year((year, part): (&str, &str)) -> bool {
    is_year(year) && part.starts_with(|c: char| c.is_ascii_digit())
}

fn is_number(word: &str, digits: usize) -> bool {
    word.len() == digits && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_year(word: &str) -> bool {
    word.starts_with("20") && is_number(word, 4)
}

/// Returns the number of the month that `word` names in lower case, by its first three letters or more.
pub fn month_number(word: &str) -> Option<i8> {
    let (number, _) = (1..)
        .zip(MONTHS)
        .find(|(_, name)| word.len() >= 3 && name.starts_with(word))?;
    Some(number)
}

fn is_month(word: &str) -> bool {
    month_number(word).is_some()
}

/// Returns whether `word` starts with a `v` and a number, or with three numbers joined by dots.
fn is_version(word: &str) -> bool {
    let digits = word.trim_start_matches(['v', 'V']);
    let numbers = digits
        .split('.')
        .take_while(|part| part.parse::<u32>().is_ok())
        .count();
    let has_prefix = digits.len() < word.len();
    numbers >= 3 || (has_prefix && numbers >= 1)
}

fn is_title_of_record(line: &str) -> bool {
    line.starts_with("# ") && names_record(line) && has_date(line) && !tells_last_update(line)
}

fn is_outdated_status(line: &str) -> bool {
    let stands_out = line.starts_with(['>', '*', '#']) || line.to_lowercase().starts_with("status");
    stands_out
        && words(line)
            .take(STATUS_WORDS)
            .any(|word| WORDS.statuses.has(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_texts(test: fn(&str) -> bool, accepted: &[&str], rejected: &[&str]) {
        for text in accepted {
            assert!(test(text), "{text} should be accepted");
        }
        for text in rejected {
            assert!(!test(text), "{text} should be rejected");
        }
    }

    #[test]
    fn words_and_slugs_ignore_punctuation_and_letter_case() {
        assert!(words("Test_data-2.md").eq(["test", "data", "2", "md"]));
        assert_eq!(slug(" SEO & GEO!"), "seo-geo");
        assert_eq!(slug("--"), "");
    }

    #[test]
    fn a_phrase_is_found_only_as_whole_words() {
        assert_texts(
            |phrase| has_phrase("ok-ship-it", phrase),
            &["ok", "ship", "ship-it"],
            &["", "hip", "ship-i"],
        );
    }

    #[test]
    fn markdown_is_known_by_its_extension_in_any_case() {
        assert_texts(
            |path| is_markdown(&RepoPath::new(path)),
            &["a.md", "docs/A.MDX", "r.mdc", "a.markdown"],
            &["md", "a.cmd", "a.md/b"],
        );
    }

    #[test]
    fn a_skills_own_name_does_not_make_it_a_sample() {
        assert_texts(
            |path| holds_samples(&RepoPath::new(path)),
            &[
                "examples/skills/a",
                "test-data",
                "a/node_modules/b",
                "skills/template",
            ],
            &["", "skills/test", ".claude/skills/templates", "test-runner"],
        );
    }

    #[test]
    fn only_a_top_folder_holds_derived_copies() {
        assert_texts(
            |path| is_derived_copy(&RepoPath::new(path)),
            &["exports/host/a.md"],
            &["exports/a.md", "skills/export/a.md", "export.md"],
        );
    }

    #[test]
    fn a_file_is_retired_by_its_folder_and_not_by_its_name() {
        assert_texts(
            |path| is_retired(&RepoPath::new(path)),
            &["skills/_deprecated/a", "old-skills/a"],
            &["skills/old", "old-deploy/a"],
        );
    }

    #[test]
    fn dates_are_found_in_the_usual_forms() {
        assert_texts(
            has_date,
            &[
                "a-2026-03",
                "20260301.md",
                "Mar 2026",
                "March 1, 2026",
                "01-03-2026",
                "17JUL26.md",
                "2026-3-1",
                "Q3 2026",
                "7/17/2026",
                "week-2026-W29.md",
                "2026W29",
            ],
            &["2026", "port 2048", "ma 2026", "1999-03", "3d20", "12march"],
        );
    }

    #[test]
    fn a_version_has_a_prefix_or_three_numbers() {
        assert_texts(has_version, &["api-v2.md", "1.4.0"], &["1.4", "v", "vim2"]);
    }

    #[test]
    fn a_readme_about_reviews_is_no_record() {
        assert_texts(
            |path| is_record(&RepoPath::new(path)),
            &["CHANGELOG.md", "plans/README.md", "code-review/usage.md"],
            &["code-review/README.md", "docs/usage.md"],
        );
    }

    #[test]
    fn a_status_or_a_transcript_shows_a_record() {
        assert_texts(
            reads_as_record,
            &[
                "# A\n> Superseded by B.",
                "Status: archived",
                "# Audit, May 2026",
                "⎿ a\n⎿ b",
            ],
            &[
                "Archived files go here.",
                "⎿ once",
                "# Plans (updated May 2026)",
            ],
        );
    }
}
