//! Lists the files and folders that a tree's records have set aside or retired.

use std::collections::BTreeMap;

use anyhow::Result;

use super::records::{ARCHIVE, Archive, ForestryState, NameList, STATE};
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
    let state = ForestryState::salvage(&text_of(tree, STATE)?);
    let archive = Archive::new(&text_of(tree, ARCHIVE)?);

    let mut found: BTreeMap<RepoPath, SetAside> = BTreeMap::new();
    for listed in listed_in(&state, &archive) {
        let is_outranked = found
            .get(&listed.path)
            .is_some_and(|known| rank(known.standing) >= rank(listed.standing));
        if !is_outranked && tree.has(listed.path.bytes())? {
            found.insert(listed.path.clone(), listed);
        }
    }
    Ok(found.into_values().collect())
}

fn text_of(tree: &Tree<'_>, name: &str) -> Result<String> {
    let Some(file) = tree.file(&RepoPath::new(name))? else {
        return Ok(String::new());
    };
    Ok(tree
        .text_if_fetched(file.blob)?
        .unwrap_or_default()
        .to_string())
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

/// Ranks a person's decision above a proposal, and a final one above one that may be taken back.
fn rank(standing: Standing) -> u8 {
    match standing {
        Standing::Proposed => 0,
        Standing::Archived => 1,
        Standing::Retired => 2,
    }
}
