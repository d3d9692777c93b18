//! Finds the names and values that an edit brings into a file, and the lists that they join.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use foldhash::HashSet;
use foldhash::fast::FixedState;
use regex::Regex;

use crate::fs::path::RepoPath;

/// This matches a number with dots, such as a version, or else a name.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[0-9]+(?:\.[0-9]+)+|[A-Za-z0-9][A-Za-z0-9_-]*").expect("the pattern is valid")
});

const MIN_WORD_LENGTH: usize = 3;
/// A word further into its line than this is part of a sentence.
const MAX_LEAD_BYTES: usize = 120;

/// A file with one of these stems goes by the name of its folder.
const FOLDER_STEMS: [&str; 7] = [
    "skill", "index", "mod", "readme", "__init__", "main", "plugin",
];

/// A `Word` is a name or a value.
#[derive(Clone, Debug)]
pub struct Word {
    /// This is the word as it is written.
    pub text: String,
    /// This hash is equal for `dryRun`, `dry-run` and `DRY_RUN`.
    key: u64,
}

impl Word {
    fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            key: key_of(text),
        }
    }
}

fn key_of(word: &str) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    for byte in word.bytes().filter(|byte| !matches!(byte, b'-' | b'_')) {
        hasher.write_u8(byte.to_ascii_lowercase());
    }
    hasher.finish()
}

/// A `Vocabulary` holds the words of a text.
#[derive(Debug)]
pub struct Vocabulary(HashSet<u64>);

impl Vocabulary {
    /// Reads the words of `text`.
    pub fn of(text: &str) -> Self {
        Self(
            WORD.find_iter(text)
                .map(|word| key_of(word.as_str()))
                .collect(),
        )
    }

    /// Returns whether the text has `word`, in any of its spellings.
    pub fn has(&self, word: &Word) -> bool {
        self.0.contains(&word.key)
    }
}

/// A `Slot` is a place in a line. The entries of one list have their names in the same slot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// The line starts with this text, such as `  .option('--`.
    pub lead: String,
    /// This character follows the word.
    trail: Option<char>,
}

impl Slot {
    /// Returns the words that `text` has in this slot, with those nearest to `line` first.
    pub fn words_near(&self, text: &str, line: usize) -> Vec<Word> {
        let mut found = Vec::new();
        for (index, candidate) in text.lines().enumerate() {
            if let Some(rest) = candidate.strip_prefix(&self.lead)
                && let Some(word) = WORD.find(rest)
                && word.start() == 0
                && rest[word.end()..].chars().next() == self.trail
            {
                found.push((line.abs_diff(index + 1), Word::new(word.as_str())));
            }
        }
        found.sort_by_key(|(distance, _)| *distance);

        let mut seen = HashSet::default();
        let words = found.into_iter().map(|(_, word)| word);
        words.filter(|word| seen.insert(word.key)).collect()
    }
}

/// `Entries` are the new words in one slot of a file.
#[derive(Debug)]
pub struct Entries {
    /// The first of them is on this line, counted from 1.
    pub line: usize,
    /// There is at least one word.
    pub words: Vec<Word>,
}

/// Returns the first word of each line of `new` that the `old` text lacks, by slot.
pub fn new_entries(old: &Vocabulary, new: &str) -> BTreeMap<Slot, Entries> {
    let mut slots = BTreeMap::new();
    for (index, line) in new.lines().enumerate() {
        let mut words = WORD.find_iter(line);
        let Some(word) = words.find(|word| !old.0.contains(&key_of(word.as_str()))) else {
            continue;
        };
        if word.len() < MIN_WORD_LENGTH || word.start() > MAX_LEAD_BYTES {
            continue;
        }

        let slot = Slot {
            lead: line[..word.start()].to_owned(),
            trail: line[word.end()..].chars().next(),
        };
        let entries = slots.entry(slot).or_insert(Entries {
            line: index + 1,
            words: Vec::new(),
        });
        entries.words.push(Word::new(word.as_str()));
    }
    slots
}

/// Returns the number of the first line of `text` that has `word`.
pub fn line_with(text: &str, word: &Word) -> Option<usize> {
    let has_word = |line: &str| {
        WORD.find_iter(line)
            .any(|one| key_of(one.as_str()) == word.key)
    };
    text.lines().position(has_word).map(|index| index + 1)
}

/// Returns the pattern that a file shares with others of its kind, and the name that it goes by.
///
/// `docs/usage.md` gives `docs/*.md` and `usage`, and `skills/fix/SKILL.md` gives
/// `skills/*/SKILL.md` and `fix`.
pub fn as_member(path: &RepoPath) -> Option<(String, Word)> {
    let folder = path.parent();
    let name = path.name();
    let (stem, extension) = name.split_once('.')?;

    let (pattern, own_name) = if FOLDER_STEMS.contains(&path.lower_stem().as_str()) {
        (
            format!("{}/*/{name}", folder.parent()),
            folder.name().into_owned(),
        )
    } else {
        (format!("{folder}/*.{extension}"), stem.to_owned())
    };

    // This also leaves out a name such as `_helpers`, which marks a file as no member.
    let is_one_word = WORD.find(&own_name)?.len() == own_name.len();
    (is_one_word && !folder.is_root()).then(|| (pattern, Word::new(&own_name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLAGS: &str = "add('--quiet', 1)\nadd('--dry-run', 2)\nrun(it)\n";

    #[test]
    fn a_word_is_the_same_in_any_case_style() {
        let vocabulary = Vocabulary::of("DRY_RUN=1.2.3");

        assert!(vocabulary.has(&Word::new("dryRun")));
        assert!(vocabulary.has(&Word::new("1.2.3")));
        assert!(!vocabulary.has(&Word::new("1.2")));
    }

    #[test]
    fn a_new_entry_joins_the_lines_that_start_as_it_does() {
        let new = format!("{FLAGS}add('--force', 3)\r\n");

        let slots = new_entries(&Vocabulary::of(FLAGS), &new);

        let (slot, entries) = slots.first_key_value().unwrap();
        let siblings = slot.words_near(FLAGS, entries.line);
        let siblings: Vec<_> = siblings.iter().map(|word| &word.text).collect();
        assert_eq!(slots.len(), 1);
        assert_eq!(entries.words[0].text, "force");
        assert_eq!(siblings, ["dry-run", "quiet"]);
    }

    #[test]
    fn a_file_goes_by_its_stem_or_by_its_folder() {
        let member =
            |path| as_member(&RepoPath::new(path)).map(|(kind, name)| kind + " " + &name.text);

        assert_eq!(member("docs/usage.md").unwrap(), "docs/*.md usage");
        assert_eq!(
            member("skills/fix/SKILL.md").unwrap(),
            "skills/*/SKILL.md fix"
        );
        assert_eq!(member("src/_helpers.ts"), None);
        assert_eq!(member("README.md"), None);
    }
}
