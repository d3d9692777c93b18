//! This module loads the lists of words in `rules/words.toml`. That file says what each list means.

use std::sync::LazyLock;

use foldhash::HashSet;
use serde::Deserialize;

/// These are all the lists. They are parsed on first use.
pub static WORDS: LazyLock<Words> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("../../rules/words.toml"))
        .expect("the tests load the lists")
});

/// A `WordList` is a set of words in lower case.
#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub struct WordList(HashSet<String>);

/// `Words` holds the lists about files and pages in general, and a table for each other subject.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Words {
    pub(super) samples: WordList,
    pub(super) sample_fillers: WordList,
    pub(super) foreign_folders: WordList,
    pub(super) derived_folders: WordList,
    pub(super) retired: WordList,
    pub(super) histories: WordList,
    pub(super) doubtful_records: WordList,
    pub(super) records: WordList,
    pub(super) statuses: WordList,
    pub aside_headings: WordList,
    pub front_pages: WordList,
    pub(super) removals: WordList,
    pub(super) upgrades: WordList,
    pub gone: WordList,
    pub unmade: WordList,
    pub common_names: WordList,
    pub made_up: WordList,
    pub variable_owners: WordList,
    pub counts: CountWords,
    pub(super) dating: DatingWords,
    pub(super) generated: GeneratedWords,
    pub indexes: IndexWords,
    pub forestry: ForestryWords,
    pub memory: MemoryWords,
}

/// `CountWords` tell whether a number in a page is a claim about the repository.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CountWords {
    pub fillers: WordList,
    pub spoilers: WordList,
    pub leads: WordList,
    pub verbs: WordList,
    pub selves: WordList,
    pub wholes: WordList,
    pub narrowers: WordList,
    pub qualifiers: WordList,
    pub summaries: WordList,
    pub asides: WordList,
    pub hosts: WordList,
    pub paid: WordList,
}

/// `DatingWords` tell a record of some date from a page that is kept current.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DatingWords {
    pub updates: WordList,
    pub releases: WordList,
    pub fields: WordList,
}

/// `GeneratedWords` tell whether a file says that a program writes it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct GeneratedWords {
    pub wholes: WordList,
    pub parts: WordList,
    pub markers: WordList,
    pub keys: WordList,
    pub comment_keys: WordList,
    pub non_generators: WordList,
    pub script_extensions: WordList,
}

/// `IndexWords` tell whether a list in a page is meant to be complete.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IndexWords {
    pub fillers: WordList,
    pub absentees: WordList,
    pub partial: WordList,
}

/// `ForestryWords` tell from a file's name whether it is still in use.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ForestryWords {
    pub worn: WordList,
    pub tries: WordList,
    pub one_off_pages: WordList,
    pub outputs: WordList,
    pub output_suffixes: WordList,
    pub experiments: WordList,
    pub linters: WordList,
    pub snapshots: WordList,
    pub fixtures: WordList,
    pub emblems: WordList,
    pub script_folders: WordList,
    pub collections: WordList,
    pub test_support: WordList,
    pub vague: WordList,
}

/// `MemoryWords` are the words that carry no meaning in a prompt or in a handoff.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MemoryWords {
    pub empty: WordList,
    pub denials: WordList,
}

impl WordList {
    /// Returns whether `word`, which must be in lower case, is in the list.
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    /// Returns whether `text` has any word of the list, in any letter case.
    pub fn is_in(&self, text: &str) -> bool {
        split_words(text).any(|word| {
            // Most words are in lower case already, and need no copy.
            if word.contains(char::is_uppercase) {
                self.has(&word.to_lowercase())
            } else {
                self.has(word)
            }
        })
    }
}

impl From<String> for WordList {
    fn from(words: String) -> Self {
        Self(words.split_whitespace().map(str::to_owned).collect())
    }
}

/// Returns the runs of letters and digits in `text`.
pub fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_whole_and_in_any_case() {
        assert!(WORDS.retired.is_in("docs/OLD_notes.md"));
        assert!(!WORDS.retired.is_in("docs/golden.md"));
    }
}
