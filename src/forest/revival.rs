//! Tests the revival conditions of an archived suspect, as far as a program can.
//!
//! Three kinds of condition can be tested: `referenced again`, `PATH exists` and a time. Any other
//! is prose, which a person has to decide.

use std::path::Path;

use foldhash::HashSet;
use jiff::civil::Date;

use super::deadline::{Deadline, first_date, iso_date, opens_a_condition};
use super::records::{ArchiveEntry, ForestryState, NameList, today};
use crate::analysis::file_set::FileId;
use crate::analysis::references::ReferenceGraph;
use crate::fs::path::RepoPath;

/// A suspect gets this condition unless the user gives another.
pub const REFERENCED_AGAIN: &str = "referenced again";

/// These are skipped, so that "Revive if the file a.txt exists" is read as "a.txt exists".
const FILLER_WORDS: [&str; 12] = [
    "revive", "if", "when", "once", "it", "is", "the", "file", "folder", "path", "date", "has",
];

/// `RevivalCondition` is one revival condition. It does not derive `Debug`, because it holds file
/// content.
pub struct RevivalCondition {
    /// This is the condition as it is written.
    pub text: String,
    /// This is `None` if the condition cannot be tested.
    pub is_met: Option<bool>,
    /// For a condition of time, this is the first day on which that time has come.
    pub due: Option<Date>,
}

/// `RevivalStatus` says whether a suspect should come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RevivalStatus {
    /// All conditions of one alternative are met.
    Due,
    /// Each alternative has a condition that is not met.
    Dormant,
    /// The answer depends on prose, or there is no condition.
    Undecided,
}

/// `Revival` holds the tested conditions of one suspect.
pub struct Revival {
    /// Any alternative revives the suspect, once all of its conditions are met.
    pub alternatives: Vec<Vec<RevivalCondition>>,
}

impl Revival {
    /// Returns what the conditions add up to.
    pub fn status(&self) -> RevivalStatus {
        if self.alternatives.is_empty() {
            return RevivalStatus::Undecided;
        }

        let mut status = RevivalStatus::Dormant;
        for conditions in &self.alternatives {
            if conditions.iter().all(|one| one.is_met == Some(true)) {
                return RevivalStatus::Due;
            }
            if conditions.iter().all(|one| one.is_met != Some(false)) {
                status = RevivalStatus::Undecided;
            }
        }
        status
    }
}

/// A `RevivalTester` tests conditions against the working tree.
pub struct RevivalTester<'a> {
    root: &'a Path,
    references: &'a ReferenceGraph<'a>,
    /// The records list these files as dead or dormant, so a reference from one revives nothing.
    unused: HashSet<FileId>,
}

impl<'a> RevivalTester<'a> {
    /// Makes a tester for the working tree at `root`, whose records are `state` and `entries`.
    pub fn new(
        root: &'a Path,
        references: &'a ReferenceGraph<'a>,
        state: &ForestryState,
        entries: &[ArchiveEntry],
    ) -> Self {
        let mut unused = HashSet::default();
        for name in entries.iter().flat_map(ArchiveEntry::paths) {
            unused.extend(files_named(name, references));
        }
        for list in [NameList::Suspects, NameList::DeadwoodProposed] {
            for name in state.names(list) {
                unused.extend(files_named(&name, references));
            }
        }

        Self {
            root,
            references,
            unused,
        }
    }

    /// Makes the references in the files at `paths` revive nothing.
    pub fn ignoring(mut self, paths: &[RepoPath]) -> Self {
        let files = &self.references.files;
        self.unused
            .extend(paths.iter().filter_map(|path| files.find(path)));
        self
    }

    /// Tests the conditions of `entry`. `AND` joins the conditions of one alternative.
    pub fn test(&self, entry: &ArchiveEntry) -> Revival {
        let mut alternatives = Vec::new();
        for alternative in split_alternatives(&entry.conditions) {
            let conditions: Vec<RevivalCondition> = alternative
                .split(" AND ")
                .map(str::trim)
                .filter(|text| !text.is_empty())
                .map(|text| self.test_condition(text, entry))
                .collect();
            if !conditions.is_empty() {
                alternatives.push(conditions);
            }
        }
        Revival { alternatives }
    }

    /// Returns the files that `entry` names, or that are in the folders that it names.
    pub fn files_of(&self, entry: &ArchiveEntry) -> Vec<FileId> {
        entry
            .paths()
            .flat_map(|name| files_named(name, self.references))
            .collect()
    }

    fn test_condition(&self, text: &str, entry: &ArchiveEntry) -> RevivalCondition {
        let deadline = Deadline::parse(text, first_date(&entry.archived));
        let is_met = match &deadline {
            Some(deadline) => self.is_deadline_met(deadline, entry),
            None => self.is_met(text, entry),
        };
        RevivalCondition {
            text: text.to_owned(),
            is_met,
            due: deadline.map(|deadline| deadline.day),
        }
    }

    fn is_deadline_met(&self, deadline: &Deadline, entry: &ArchiveEntry) -> Option<bool> {
        if today() < deadline.day || (deadline.needs_disuse && self.is_referenced(entry)) {
            return Some(false);
        }
        if deadline.needs_judgement {
            return None;
        }
        Some(true)
    }

    fn is_met(&self, condition: &str, entry: &ArchiveEntry) -> Option<bool> {
        let words = meaningful_words(condition);
        let [first, second] = words.as_slice() else {
            return None;
        };

        match (first.lower.as_str(), second.lower.as_str()) {
            ("referenced", "again") => Some(self.is_referenced(entry)),
            (_, "exists") => self.exists(first.as_path?),
            ("exists", _) => self.exists(second.as_path?),
            ("after", date) | (date, "passed" | "passes") => Some(today() > iso_date(date)?),
            _ => None,
        }
    }

    fn is_referenced(&self, entry: &ArchiveEntry) -> bool {
        self.files_of(entry)
            .into_iter()
            .flat_map(|file| self.references.referrers(file))
            .any(|referrer| !self.unused.contains(&referrer))
    }

    /// Returns `None` for a glob, a URL or a path outside the repository.
    fn exists(&self, written: &str) -> Option<bool> {
        if written.starts_with(['/', '~']) || written.contains([':', '*']) {
            return None;
        }
        let path = RepoPath::new(written).normalised()?;

        // The disk has the ignored files too.
        let is_on_disk = self.root.join(path.as_path()).symlink_metadata().is_ok();
        Some(is_on_disk || !files_named(written, self.references).is_empty())
    }
}

/// `ConditionWord` is one word of a condition.
struct ConditionWord<'t> {
    lower: String,
    /// This is the word as it is written, if it looks like a path.
    as_path: Option<&'t str>,
}

/// Returns the words of `condition` but the fillers. What is between backticks is one word.
fn meaningful_words(condition: &str) -> Vec<ConditionWord<'_>> {
    let mut words = Vec::new();
    for (index, part) in condition.split('`').enumerate() {
        let is_in_backticks = index % 2 == 1;
        if is_in_backticks {
            words.push(ConditionWord {
                lower: part.to_lowercase(),
                as_path: Some(part),
            });
            continue;
        }

        for word in part.split_whitespace() {
            let word = word.trim_end_matches(['.', ':']);
            let lower = word.to_lowercase();
            if !word.is_empty() && !FILLER_WORDS.contains(&lower.as_str()) {
                let as_path = word.contains(['/', '.']).then_some(word);
                words.push(ConditionWord { lower, as_path });
            }
        }
    }
    words
}

/// Splits `conditions` at each `;` and `OR`, and before a sentence such as "Retire in a year".
fn split_alternatives(conditions: &str) -> Vec<&str> {
    let mut alternatives = Vec::new();
    for part in conditions.split(';').flat_map(|part| part.split(" OR ")) {
        let mut start = 0;
        for (end, full_stop) in part.match_indices(". ") {
            let next = end + full_stop.len();
            if opens_a_condition(&part[next..]) {
                alternatives.push(&part[start..end]);
                start = next;
            }
        }
        alternatives.push(&part[start..]);
    }
    alternatives
}

/// Returns the file that a record calls `name`, or the files below that folder.
fn files_named(name: &str, references: &ReferenceGraph<'_>) -> Vec<FileId> {
    match RepoPath::new(name).normalised() {
        Some(path) if !path.is_root() => references.files.at_or_below(&path),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::RevivalStatus::{Dormant, Due, Undecided};
    use super::*;

    fn status(conditions: &str) -> RevivalStatus {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("ignored.db"), "").unwrap();
        let files = [("b.txt", ""), ("Makefile", ""), ("my docs/[id].md", "")];
        let references = ReferenceGraph::sample(&files);

        let tester = RevivalTester::new(root.path(), &references, &ForestryState::default(), &[]);
        tester
            .test(
                &ArchiveEntry::unlisted("old.py", conditions.to_owned()).archived_on("2001-01-01"),
            )
            .status()
    }

    #[test]
    fn a_path_or_a_date_is_tested_and_prose_is_not() {
        let cases = [
            ("b.txt exists", Due),
            ("Revive if the file ./b.txt Exists.", Due),
            ("c.txt exists", Dormant),
            ("ignored.db exists", Due),
            ("`Makefile` exists", Due),
            ("`my docs/[id].md` exists", Due),
            ("../message exists", Undecided),
            ("demand exists", Undecided),
            ("b.txt no longer exists", Undecided),
            ("after 2001-01-01", Due),
            ("2001-01-01 has passed", Due),
            ("after 2999-01-01", Dormant),
            ("after 2001-13-01", Undecided),
            ("in three months", Due),
            ("in 900 years", Dormant),
            ("Revive if unused after two months", Due),
            ("Retire in 3+ months if it stays stable", Undecided),
            ("Revive if c.txt exists. Retire in 900 years", Dormant),
            ("referenced again", Dormant),
            ("not referenced again", Undecided),
            ("", Undecided),
        ];
        for (conditions, expected) in cases {
            assert_eq!(status(conditions), expected, "{conditions}");
        }
    }

    #[test]
    fn one_alternative_needs_all_of_its_conditions() {
        let cases = [
            ("b.txt exists AND after 2999-01-01", Dormant),
            ("b.txt exists AND a shop asks", Undecided),
            ("c.txt exists AND a shop asks", Dormant),
            ("c.txt exists OR after 2001-01-01", Due),
            ("a shop asks; b.txt exists", Due),
            ("a shop asks; c.txt exists", Undecided),
        ];
        for (conditions, expected) in cases {
            assert_eq!(status(conditions), expected, "{conditions}");
        }
    }
}
