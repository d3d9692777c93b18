//! Lists the files and folders that a tree's records have set aside or retired.

use std::collections::BTreeMap;

use anyhow::Result;

use super::records::{ARCHIVE, Archive, CommittedRecords, Event, ForestryState, NameList, STATE};
use crate::analysis::tree::Tree;
use crate::analysis::usage::{SetAside, Standing};
use crate::fs::path::RepoPath;

const LISTS: [(NameList, Standing); 3] = [
    (NameList::Suspects, Standing::Archived),
    (NameList::Retired, Standing::Retired),
    (NameList::DeadwoodProposed, Standing::Proposed),
];

/// Returns each file or folder of `tree` that its records list, once, and sorted by path.
///
/// Prose, and names of files that are gone, are left out. A damaged record gives what can be read.
pub fn read(tree: &Tree<'_>) -> Result<Vec<SetAside>> {
    let records = CommittedRecords::read(tree)?;

    let mut found: BTreeMap<RepoPath, SetAside> = BTreeMap::new();
    for listed in listed_in(&records.state, &records.archive) {
        let is_outranked = found
            .get(&listed.path)
            .is_some_and(|known| known.standing >= listed.standing);
        if !is_outranked && tree.has(listed.path.bytes())? {
            found.insert(listed.path.clone(), listed);
        }
    }

    // What a pending record says is not in the two files yet, so that record is the one to name.
    for record in &records.pending {
        for (name, standing) in record.events().iter().flat_map(names_in) {
            if let Some(said) = named(name, standing, &record.path.text())
                && let Some(known) = found.get_mut(&said.path)
                && known.standing == standing
            {
                known.record = said.record;
            }
        }
    }
    Ok(found.into_values().collect())
}

/// Returns every name in the two records that could be a path, with those of the archive first.
fn listed_in(state: &ForestryState, archive: &Archive) -> Vec<SetAside> {
    let mut listed = Vec::new();
    for entry in archive.entries() {
        let standing = if entry.is_retired {
            Standing::Retired
        } else {
            Standing::Archived
        };
        listed.extend(
            entry
                .paths()
                .filter_map(|name| named(name, standing, ARCHIVE)),
        );
    }

    for (list, standing) in LISTS {
        for name in state.names(list) {
            listed.extend(named(&name, standing, STATE));
        }
    }
    listed
}

/// Returns the names that `event` gives a standing.
fn names_in(event: &Event) -> Vec<(&str, Standing)> {
    let (names, standing): (Vec<&String>, _) = match event {
        Event::Archive { entries, .. } => (
            entries.iter().map(|it| &it.name).collect(),
            Standing::Archived,
        ),
        Event::Review(review) => (review.retire.iter().collect(), Standing::Retired),
        Event::Pass { proposed } => (proposed.iter().collect(), Standing::Proposed),
        _ => return Vec::new(),
    };
    names
        .into_iter()
        .map(|name| (name.as_str(), standing))
        .collect()
}

fn named(name: &str, standing: Standing, record: &str) -> Option<SetAside> {
    let path = RepoPath::new(name.trim()).normalised()?;
    if path.is_root() {
        return None;
    }
    Some(SetAside {
        path,
        standing,
        record: RepoPath::new(record),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Analysis;
    use crate::git::{Repo, TreeEdits, TreeEntry};

    /// Returns a line for each thing that is set aside in a tree of `records` and some other files.
    fn set_aside(records: &[(&str, &str)]) -> Vec<String> {
        let repo = Repo::temporary().unwrap();
        let others = ["a.py", "a.md", "b.py", "c.py", "lib/d.py"].map(|path| (path, ""));

        let mut edits = TreeEdits::new();
        for (path, text) in records.iter().chain(&others) {
            let blob = repo.write_blob(text.as_bytes()).unwrap();
            edits.insert(RepoPath::new(path), Some(TreeEntry::plain_file(blob)));
        }
        let tree = repo.edit_tree(repo.empty_tree(), &edits).unwrap();

        let found = read(&Analysis::new(&repo).tree(tree)).unwrap();
        let line = |it: &SetAside| format!("{} {:?} {}", it.path, it.standing, it.record.name());
        found.iter().map(line).collect()
    }

    #[test]
    fn each_path_has_its_strongest_standing_and_the_record_that_says_so() {
        let archive = "## Archive\n## a.py + `a.md`\n## ~~lib/~~ → RETIRED\n## Old notes\n";
        let state = r#"{"suspects": ["a.py", "lib", "gone.py"], "deadwood_proposed": ["./b.py"],
            "retired": ["c.py :one endpoint", "/"]}"#;
        let pending = r#"{"at": "2027-01-01", "events": [{"type": "pass", "proposed": ["c.py"]}]}"#;

        assert_eq!(
            set_aside(&[
                (ARCHIVE, archive),
                (STATE, state),
                ("forestry-pending/1.json", pending)
            ]),
            [
                "a.md Archived SUSPECT_ARCHIVE.md",
                "a.py Archived SUSPECT_ARCHIVE.md",
                "b.py Proposed forestry-state.json",
                "c.py Proposed 1.json",
                "lib Retired SUSPECT_ARCHIVE.md",
            ]
        );
    }

    #[test]
    fn a_damaged_record_gives_what_can_be_read() {
        let records = [
            (ARCHIVE, "## Archive\n<<<<<<< ours\n\n## a.py\n"),
            (STATE, r#"{"suspects": 1, "retired": ["b.py"]}"#),
            ("forestry-pending/1.json", "{"),
        ];

        assert_eq!(
            set_aside(&records),
            [
                "a.py Archived SUSPECT_ARCHIVE.md",
                "b.py Retired forestry-state.json"
            ]
        );
    }
}
