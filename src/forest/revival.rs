//! An archived suspect's revival conditions: those that a machine can test, and the rest.

use std::path::Path;

use foldhash::HashSet;

use super::records::{Archived, Records, today};
use crate::analysis::references::Graph;
use crate::fs::path::RepoPath;

pub const REFERENCED_AGAIN: &str = "referenced again";
const FILLERS: [&str; 12] = [
    "revive", "if", "when", "once", "it", "is", "the", "file", "folder", "path", "date", "has",
];

pub struct Condition {
    pub text: String,
    /// None for prose, which needs judgement.
    pub is_met: Option<bool>,
}

/// Alternatives, each of which needs all its conditions.
pub struct Review(pub Vec<Vec<Condition>>);

impl Review {
    /// None where it turns on prose, or there is no condition.
    pub fn is_due(&self) -> Option<bool> {
        let holds = |all: &Vec<Condition>| all.iter().all(|one| one.is_met == Some(true));
        let fails = |all: &Vec<Condition>| all.iter().any(|one| one.is_met == Some(false));
        if self.0.iter().any(holds) {
            Some(true)
        } else {
            (!self.0.is_empty() && self.0.iter().all(fails)).then_some(false)
        }
    }
}

pub struct Reviewer<'a> {
    root: &'a Path,
    graph: &'a Graph,
    /// The files that the records hold for dead or dormant. A reference from one of them revives nothing.
    set_aside: HashSet<&'a RepoPath>,
}

impl<'a> Reviewer<'a> {
    pub fn new(root: &'a Path, graph: &'a Graph, records: &Records) -> Self {
        let (entries, listed) = (
            records.archive.entries(),
            ["suspects", "deadwood_proposed"].map(|key| records.state.names(key)),
        );
        let names = entries
            .iter()
            .flat_map(Archived::paths)
            .chain(listed.iter().flatten().map(String::as_str));
        Self {
            root,
            graph,
            set_aside: names.flat_map(|name| files_at(name, graph)).collect(),
        }
    }

    /// The files that `entry` names, or that are in the folders it names.
    pub fn files_of(&self, entry: &Archived) -> Vec<&'a RepoPath> {
        entry
            .paths()
            .flat_map(|name| files_at(name, self.graph))
            .collect()
    }

    /// On disk, so that an ignored file counts. None for a path that is not of this repository.
    fn exists(&self, path: &str) -> Option<bool> {
        let inside = RepoPath::new(path)
            .normalised()
            .filter(|_| !path.starts_with(['/', '~']) && !path.contains([':', '*']))?;
        Some(
            self.root.join(inside.as_path()).symlink_metadata().is_ok()
                || !files_at(path, self.graph).is_empty(),
        )
    }

    fn test(&self, condition: &str, entry: &Archived) -> Option<bool> {
        // Each word in lower case, with the path that it may be. What is between backticks is one word.
        let mut words = Vec::new();
        for (index, part) in condition.split('`').enumerate() {
            if index % 2 == 1 {
                words.push((part.to_lowercase(), Some(part)));
                continue;
            }
            let plain = part
                .split_whitespace()
                .map(|word| word.trim_end_matches(['.', ':']));
            let output =
                plain.filter(|word| !word.is_empty() && !FILLERS.contains(&&*word.to_lowercase()));
            words.extend(output.map(|word| {
                (
                    word.to_lowercase(),
                    word.contains(['/', '.']).then_some(word),
                )
            }));
        }
        let [(first, first_path), (second, second_path)] = &words[..] else {
            return None;
        };
        match (first.as_str(), second.as_str()) {
            ("referenced", "again") => {
                let mut referrers = self
                    .files_of(entry)
                    .into_iter()
                    .flat_map(|file| self.graph.referrers(file));
                Some(referrers.any(|referrer| !self.set_aside.contains(referrer)))
            }
            (_, "exists") => self.exists((*first_path)?),
            ("exists", _) => self.exists((*second_path)?),
            ("after", date) | (date, "passed" | "passes") => (date.len() == 10
                && date.parse::<jiff::civil::Date>().is_ok())
            .then(|| *today() > *date),
            _ => None,
        }
    }

    /// `;` and `OR` part alternatives, and `AND` joins conditions within one.
    pub fn review(&self, entry: &Archived) -> Review {
        let condition = |text: &str| Condition {
            text: text.to_owned(),
            is_met: self.test(text, entry),
        };
        let all_of = |part: &str| {
            part.split(" AND ")
                .map(str::trim)
                .filter(|text| !text.is_empty())
                .map(condition)
                .collect()
        };
        let alternatives = entry
            .conditions
            .split(';')
            .flat_map(|part| part.split(" OR "))
            .map(all_of);
        Review(
            alternatives
                .filter(|all: &Vec<_>| !all.is_empty())
                .collect(),
        )
    }
}

fn files_at<'g>(name: &str, graph: &'g Graph) -> &'g [RepoPath] {
    let Some(path) = RepoPath::new(name)
        .normalised()
        .filter(|path| !path.is_root())
    else {
        return &[];
    };
    let paths = graph.index.paths();
    paths
        .binary_search(&path)
        .map_or_else(|_| graph.index.below(&path), |at| &paths[at..=at])
}
