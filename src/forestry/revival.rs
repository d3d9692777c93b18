//! An archived suspect's revival conditions: those that a machine can test, and the rest.

use anyhow::Result;

use super::records::{Archived, today};
use super::references::Graph;
use crate::knowledge::tree::Tree;
use crate::path::RepoPath;

pub const REFERENCED_AGAIN: &str = "referenced again";

pub struct Condition {
    pub text: String,
    /// None for prose, which needs judgement.
    pub is_met: Option<bool>,
}

pub struct Review {
    pub conditions: Vec<Condition>,
    /// None where it turns on prose.
    pub is_due: Option<bool>,
}

/// The files that `entry` names, or that are in the folders it names.
pub fn files_of<'g>(entry: &Archived, graph: &'g Graph) -> Vec<&'g RepoPath> {
    let of = |name: &str| {
        let path = RepoPath::new(name.trim_end_matches('/'));
        let paths = graph.index.paths();
        paths.binary_search(&path).map_or_else(|_| graph.index.below(&path), |at| &paths[at..=at])
    };
    entry.paths().filter(|name| !name.is_empty()).flat_map(of).collect()
}

fn test(condition: &str, entry: &Archived, tree: &Tree<'_>, graph: &Graph) -> Result<Option<bool>> {
    let lower = condition.to_lowercase();
    let fillers = ["revive", "if", "when", "once", "it", "is", "the", "file", "path", "date", "has"];
    let words: Vec<_> = condition
        .split([' ', ':', '`'])
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| !word.is_empty() && !fillers.contains(&&*word.to_lowercase()))
        .collect();
    let is_date = |word: &str| word.len() == 10 && word.parse::<jiff::civil::Date>().is_ok();
    Ok(match words[..] {
        [_, _] if lower.contains(REFERENCED_AGAIN) => {
            let own = files_of(entry, graph);
            Some(own.iter().flat_map(|file| graph.referrers(file)).any(|referrer| !own.contains(&referrer)))
        }
        [path, "exists"] | ["exists", path] if path.contains(['/', '.']) => Some(tree.has(path.as_bytes())?),
        ["after" | "After", date] | [date, "passed" | "passes"] if is_date(date) => Some(*today() > *date),
        _ => None,
    })
}

/// `;` and `OR` part alternatives, and `AND` joins conditions within one.
pub fn review(entry: &Archived, tree: &Tree<'_>, graph: &Graph) -> Result<Review> {
    let mut review = Review { conditions: Vec::new(), is_due: Some(false) };
    for alternative in entry.conditions.split(';').flat_map(|part| part.split(" OR ")) {
        let mut results = Vec::new();
        for text in alternative.split(" AND ").map(str::trim).filter(|text| !text.is_empty()) {
            let is_met = test(text, entry, tree, graph)?;
            results.push(is_met);
            review.conditions.push(Condition { text: text.to_owned(), is_met });
        }
        review.is_due = match review.is_due {
            _ if results.contains(&Some(false)) => review.is_due,
            Some(true) => Some(true),
            _ if results.is_empty() && !review.conditions.is_empty() => review.is_due,
            _ => (!results.is_empty() && !results.contains(&None)).then_some(true),
        };
    }
    Ok(review)
}
