//! Finds the counts that `steward init` can safely declare.

use anyhow::Result;

use super::declared;
use super::tree_counts::TreeCounts;
use crate::analysis::Analysis;
use crate::analysis::inventory::InventoryKind;
use crate::checks::drift::claims::{Claim, Strength};
use crate::checks::drift::files;
use crate::checks::drift::phrases::FREE;
use crate::config::Count;
use crate::git::Oid;

/// A `SuggestedCount` is a `[[count]]` that `init` may declare.
#[derive(Debug)]
pub struct SuggestedCount {
    /// This is the plural noun with any label, such as "skills" or "free skills".
    pub name: String,
    /// This matches the files to count.
    pub glob: String,
}

/// Returns the counts that `init` may declare for `tree`.
///
/// It suggests one if a file at the top states the right total, and one glob finds exactly those.
pub fn suggest_counts(analysis: &Analysis<'_>, tree: Oid) -> Result<Vec<SuggestedCount>> {
    let inventory = analysis.inventory(tree)?;
    if inventory.is_empty() {
        return Ok(Vec::new());
    }

    let tree = analysis.tree(tree);
    let mut paths = tree.paths()?;
    paths.retain(|path| {
        path.parent().is_root()
            && files::may_hold_claims(path)
            && files::describes_repository(&inventory, path)
    });
    let claims = TreeCounts::new(analysis, tree.id, &[]).claims(&paths)?;

    let mut suggestions = Vec::new();
    for kind in [
        InventoryKind::Skill,
        InventoryKind::Agent,
        InventoryKind::Command,
    ] {
        let components = inventory.of(kind);
        let paths: Vec<String> = components.iter().map(|one| one.path.to_string()).collect();
        let Some(glob) = common_glob(&paths, kind) else {
            continue;
        };

        let total = components.len();
        let Some(name) = stated_name(&claims, kind, total) else {
            continue;
        };
        if declared::total(&tree, &inventory, &Count::of_paths(&name, &glob)?)? == total {
            suggestions.push(SuggestedCount { name, glob });
        }
    }
    Ok(suggestions)
}

/// Returns the name under which `claims` state `total`, if they state it.
///
/// Where they call these the free ones and sell others, the plain noun stands for a larger number.
fn stated_name(claims: &[Claim], kind: InventoryKind, total: usize) -> Option<String> {
    let stating: Vec<&Claim> = claims
        .iter()
        .filter(|claim| states_total(claim, kind, total))
        .collect();
    if stating.is_empty() {
        return None;
    }

    let are_called_free = stating.iter().any(|claim| claim.phrase.has_free_label());
    let counts_paid = |claim: &Claim| claim.phrase.counts(kind) && claim.phrase.has_paid_label();
    if are_called_free && claims.iter().any(counts_paid) {
        return Some(format!("{FREE} {}", kind.plural()));
    }
    Some(kind.plural().to_owned())
}

fn states_total(claim: &Claim, kind: InventoryKind, total: usize) -> bool {
    claim.phrase.counts(kind)
        && claim.phrase.number == total
        && !claim.phrase.is_lower_bound
        && claim.strength > Strength::Weak
}

/// Returns a glob such as `plugins/*/agents/**/*.md` that matches all of `paths`.
///
/// There is one only if each path has the folder of its kind at the same depth.
fn common_glob(paths: &[String], kind: InventoryKind) -> Option<String> {
    let (first, others) = paths.split_first()?;

    let mut common = names_down_to_collection(first, kind)?;
    for path in others {
        let names = names_down_to_collection(path, kind)?;
        if names.len() != common.len() {
            return None;
        }
        for (kept, name) in common.iter_mut().zip(names) {
            if *kept != name {
                *kept = "*";
            }
        }
    }

    let file = if kind == InventoryKind::Skill {
        "SKILL.md"
    } else {
        "*.md"
    };
    Some(format!("{}/**/{file}", common.join("/")))
}

/// Returns `["plugins", "web", "agents"]` for `plugins/web/agents/review/a.md`.
fn names_down_to_collection(path: &str, kind: InventoryKind) -> Option<Vec<&str>> {
    let mut names: Vec<&str> = path.split('/').collect();
    let collection = names.iter().position(|name| *name == kind.plural())?;
    names.truncate(collection + 1);
    Some(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn glob(paths: &[&str], kind: InventoryKind) -> Option<String> {
        let paths: Vec<String> = paths.iter().map(ToString::to_string).collect();
        common_glob(&paths, kind)
    }

    #[test]
    fn folders_that_differ_become_a_star() {
        let agents = ["plugins/a/agents/x.md", "plugins/b/agents/deep/y.md"];
        let skills = ["skills/a/SKILL.md"];

        assert_eq!(
            glob(&agents, InventoryKind::Agent).unwrap(),
            "plugins/*/agents/**/*.md"
        );
        assert_eq!(
            glob(&skills, InventoryKind::Skill).unwrap(),
            "skills/**/SKILL.md"
        );
    }

    #[test]
    fn collections_at_different_depths_have_no_glob() {
        assert_eq!(
            glob(&["agents/x.md", "a/agents/y.md"], InventoryKind::Agent),
            None
        );
        assert_eq!(glob(&["lib/a/SKILL.md"], InventoryKind::Skill), None);
        assert_eq!(glob(&[], InventoryKind::Skill), None);
    }
}
