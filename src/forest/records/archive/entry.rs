//! An entry of the archive describes one suspect, under a heading that names its paths.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::ops::Range;

use crate::text::printable;

/// `ArchiveEntry` is one entry as it is written. It does not derive `Debug`, because it holds file
/// content.
#[derive(Default)]
pub struct ArchiveEntry {
    /// This is a path, several paths joined by ` + `, or prose.
    pub name: String,
    /// An entry is retired if its heading is struck through.
    pub is_retired: bool,
    /// The revival conditions say what would bring the suspect back.
    pub conditions: String,
    /// This is the date on which it was archived. It is empty if the entry gives none.
    pub archived: String,
    /// This is the line of the heading.
    pub line: usize,
    pub(super) span: Range<usize>,
}

impl ArchiveEntry {
    /// Makes a stand-in for a suspect that only the state describes.
    pub fn unlisted(name: &str, conditions: String) -> Self {
        Self {
            name: name.to_owned(),
            conditions,
            ..Self::default()
        }
    }

    /// Returns the stand-in with the date on which its suspect was archived.
    #[must_use]
    pub fn archived_on(self, date: &str) -> Self {
        Self {
            archived: date.to_owned(),
            ..self
        }
    }

    /// Returns the paths that the name may mean. The first is all of it, which may be one file's.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let parts = self
            .name
            .split(" + ")
            .map(|part| without_remark(part).trim().trim_matches('`'))
            .filter(|path| *path != self.name);
        iter::once(self.name.as_str()).chain(parts)
    }

    /// Returns whether `name` is one of the entry's paths.
    pub fn is_for(&self, name: &str) -> bool {
        let name = comparable(name);
        self.paths().any(|path| comparable(path) == name)
    }
}

/// Returns `part` of a heading without a closing remark, as in "lib/csv.py (the old importer)".
fn without_remark(part: &str) -> &str {
    match part.rsplit_once(" (") {
        Some((path, remark)) if remark.ends_with(')') => path,
        _ => part,
    }
}

/// A `SuspectIndex` matches the archive's entries with the state's suspects, in either direction.
pub struct SuspectIndex<'a> {
    entries: HashMap<String, &'a ArchiveEntry>,
    suspects: HashSet<String>,
}

impl<'a> SuspectIndex<'a> {
    /// Indexes the archive's `entries` and the names of the state's `suspects`.
    pub fn new(entries: &'a [ArchiveEntry], suspects: &[String]) -> Self {
        let mut by_path = HashMap::new();
        for entry in entries {
            for path in entry.paths() {
                by_path.entry(comparable(path)).or_insert(entry);
            }
        }

        Self {
            entries: by_path,
            suspects: suspects.iter().map(|name| comparable(name)).collect(),
        }
    }

    /// Returns the first entry for `name`.
    pub fn entry_for(&self, name: &str) -> Option<&'a ArchiveEntry> {
        self.entries.get(&comparable(name)).copied()
    }

    /// Returns whether the state lists one of the paths of `entry` as a suspect.
    pub fn is_suspect(&self, entry: &ArchiveEntry) -> bool {
        entry
            .paths()
            .any(|path| self.suspects.contains(&comparable(path)))
    }
}

/// Returns what the different ways of writing one path have in common.
fn comparable(path: &str) -> String {
    printable(path.trim_start_matches("./").trim_end_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_for_its_whole_name_and_for_each_part() {
        let entry = ArchiveEntry::unlisted("`lib/` + c.md", String::new());

        for name in ["`lib/` + c.md", "lib", "./lib/", "c.md"] {
            assert!(entry.is_for(name), "{name}");
        }
        assert!(!entry.is_for("lib/a.py"));
    }

    #[test]
    fn the_first_entry_for_a_path_wins() {
        let entries = ["a + b", "b"].map(|name| ArchiveEntry::unlisted(name, String::new()));

        let index = SuspectIndex::new(&entries, &["./a".into()]);

        assert_eq!(index.entry_for("b").unwrap().name, "a + b");
        assert!(index.is_suspect(&entries[0]));
        assert!(!index.is_suspect(&entries[1]));
    }
}
