//! What names and words say about a file, by the lists of `rules/words.toml`.

use std::sync::LazyLock;

use bstr::ByteSlice;
use foldhash::HashSet;
use serde::Deserialize;

use crate::fs::path::RepoPath;

#[derive(Deserialize)]
#[serde(from = "String")]
pub struct List(HashSet<String>);

impl From<String> for List {
    fn from(words: String) -> Self {
        Self(words.split_whitespace().map(str::to_owned).collect())
    }
}

impl List {
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    pub fn is_in(&self, text: &str) -> bool {
        let mut words = text
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        words.any(|word| {
            if word.contains(char::is_uppercase) {
                self.has(&word.to_lowercase())
            } else {
                self.has(word)
            }
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Words {
    samples: List,
    sample_fillers: List,
    foreign_folders: List,
    editions: List,
    retired: List,
    histories: List,
    records: List,
    statuses: List,
    pub aside_headings: List,
    pub front_pages: List,
    pub gone: List,
    pub unmade: List,
    pub common_names: List,
    pub made_up: List,
    pub counts: CountWords,
    pub indexes: IndexWords,
    pub forestry: ForestryWords,
    pub memory: MemoryWords,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MemoryWords {
    pub empty: List,
    pub denials: List,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ForestryWords {
    pub worn: List,
    pub tries: List,
    pub one_off_pages: List,
    pub outputs: List,
    pub output_suffixes: List,
    pub output_folders: List,
    pub loaded_folders: List,
    pub loaded_names: List,
    pub vague: List,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CountWords {
    pub fillers: List,
    pub spoilers: List,
    pub leads: List,
    pub verbs: List,
    pub selves: List,
    pub wholes: List,
    pub narrowers: List,
    pub qualifiers: List,
    pub summaries: List,
    pub asides: List,
    pub hosts: List,
    pub paid: List,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IndexWords {
    pub fillers: List,
    pub absentees: List,
    pub partial: List,
}

pub static WORDS: LazyLock<Words> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("../../rules/words.toml"))
        .expect("the tests load the lists")
});

/// In lower case: `Test_data-2.md` has `test`, `data`, `2` and `md`.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

/// Equal for `SEO & GEO` and `seo-geo`.
pub fn slug(text: &str) -> String {
    let mut slug = String::with_capacity(text.len());
    for word in text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        slug.extend((!slug.is_empty()).then_some('-'));
        slug.extend(word.chars().flat_map(char::to_lowercase));
    }
    slug
}

/// Whether `text` has `phrase` as whole words. Both are slugs.
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    !phrase.is_empty()
        && text.as_bytes().find_iter(phrase).any(|at| {
            (at == 0 || text[..at].ends_with('-'))
                && text[at + phrase.len()..]
                    .chars()
                    .next()
                    .is_none_or(|c| c == '-')
        })
}

/// Whether a folder of this name holds samples or another project's files.
pub fn is_sample_name(name: &str) -> bool {
    WORDS.foreign_folders.has(name)
        || name.ends_with("fixtures")
        || (WORDS.samples.is_in(name)
            && words(name).all(|word| WORDS.samples.has(&word) || WORDS.sample_fillers.has(&word)))
}

/// Whether `folder` is, or is below, a folder of samples. A skill may itself be called `test` or `demo`.
pub fn holds_samples(folder: &RepoPath) -> bool {
    let path = folder.text();
    let names: Vec<_> = path.split('/').collect();
    // A host loads whatever is in its own folder.
    let is_loaded =
        |at: usize| !is_pattern_name(names[at]) || (at > 1 && names[at - 2].starts_with('.'));
    let is_skills_own =
        |at: usize| at + 1 == names.len() && at > 0 && names[at - 1] == "skills" && is_loaded(at);
    names
        .iter()
        .enumerate()
        .any(|(at, name)| is_sample_name(name) && !is_skills_own(at))
}

/// Whether a file or folder of this name is there to be copied.
pub fn is_pattern_name(name: &str) -> bool {
    words(name).any(|word| ["template", "example", "sample"].contains(&word.trim_end_matches('s')))
}

/// Whether `path` is in a folder of generated or translated copies. A skill or plugin may be about exporting, so only the top counts.
pub fn is_edition(path: &RepoPath) -> bool {
    path.folders()
        .next()
        .is_some_and(|top| WORDS.editions.is_in(&top.to_str_lossy()))
        && path.folders().nth(1).is_some()
}

pub fn is_retired(path: &RepoPath) -> bool {
    let is_marked = |name: &str| WORDS.retired.has(&slug(name.trim_end_matches("skills")));
    path.parent().text().split('/').any(is_marked)
}

/// Whether `text` has a date such as `2026-03` or `20260301`.
pub fn has_date(text: &str) -> bool {
    let is_number =
        |word: &str, length| word.len() == length && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_year = |word: &str| word.starts_with("20") && is_number(word, 4);
    let months =
        "january february march april may june july august september october november december";
    let is_month =
        |word: &str| word.len() >= 3 && months.split(' ').any(|month| month.starts_with(word));
    let words: Vec<_> = if text.contains("20") {
        words(text).collect()
    } else {
        Vec::new()
    };
    words
        .iter()
        .any(|word| word.starts_with("20") && is_number(word, 8))
        || words.windows(2).any(|pair| {
            (is_year(&pair[0]) && is_number(&pair[1], 2))
                || (is_month(&pair[0]) && is_year(&pair[1]))
        })
        || words.windows(3).any(|three| {
            (is_month(&three[0]) || (is_number(&three[0], 2) && is_number(&three[1], 2)))
                && is_year(&three[2])
        })
}

/// Whether `text` has a version such as `v2` or `1.4.0`.
pub fn has_version(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '.')
        .any(|word| {
            let digits = word.trim_start_matches(['v', 'V']);
            let parts: Vec<_> = digits
                .split('.')
                .take_while(|part| part.parse::<u32>().is_ok())
                .collect();
            parts.len() >= if digits.len() < word.len() { 1 } else { 3 }
        })
}

/// Whether a page tells of the past, so that nobody would bring it up to date.
pub fn is_history(path: &RepoPath) -> bool {
    let text = path.text();
    WORDS.histories.is_in(&text)
        || has_date(&text)
        || has_version(&text)
        || ["release-notes", "docs-prompts"]
            .iter()
            .any(|words| slug(&text).contains(words))
}

/// Whether a page tells how things were or might be, and not how they are.
pub fn is_record(path: &RepoPath) -> bool {
    let text = path.text();
    // Below a plugin or a skill, such a word is its subject.
    let is_about =
        |name: &&str| words(name).count() == 1 || !path.lower_name().starts_with("readme");
    is_history(path)
        || text
            .split('/')
            .filter(is_about)
            .any(|name| WORDS.records.is_in(name))
}

/// Whether a page shows itself to be a record: by a status at its top, or by the marks that an agent's terminal prints.
pub fn reads_as_record(text: &str) -> bool {
    let is_status = |line: &str| {
        (line.starts_with(['>', '*', '#']) || line.to_lowercase().starts_with("status"))
            && words(line).take(4).any(|word| WORDS.statuses.has(&word))
    };
    text.lines().take(8).any(is_status) || text.as_bytes().find_iter("⎿").nth(1).is_some()
}

pub fn is_markdown(path: &RepoPath) -> bool {
    [".md", ".mdx", ".mdc", ".markdown"].iter().any(|suffix| {
        path.bytes()
            .len()
            .checked_sub(suffix.len())
            .is_some_and(|at| path.bytes()[at..].eq_ignore_ascii_case(suffix.as_bytes()))
    })
}
