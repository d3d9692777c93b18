//! Finds what a commit did with a name.

use std::collections::BTreeSet;

use anyhow::Result;
use heck::ToKebabCase;

use super::name::{Name, NameKind, spellings_of};
use super::renames::{self, Successor};
use super::word_search::has_word;
use super::{components, tasks};
use crate::analysis::file_kind::with_text;
use crate::analysis::removal_history::TreeChange;
use crate::analysis::tip::Tip;
use crate::fs::path::RepoPath;
use crate::git::Oid;
use crate::text::lines_containing;

/// No more of the components that a commit adds are tried as a removed one, renamed.
const MAX_ADDED_COMPONENTS: usize = 40;

/// A `Fate` is what became of a name.
pub enum Fate {
    Removed,
    /// The tip still has the new name.
    Renamed(Successor),
    /// The name may still work, in a way that steward cannot see.
    Unknown,
}

/// Returns what became of `name`, which the file `home` declared until `change`.
pub fn find(tip: &Tip<'_>, name: &Name, home: &RepoPath, change: TreeChange) -> Result<Fate> {
    if tip.tree.is_too_large(home)? {
        return Ok(Fate::Unknown);
    }
    let old = text_in(tip, change.old, home)?;

    let mut home_now = present_path(tip, home)?;
    if name.kind == NameKind::Component && home_now.is_none() {
        home_now = renamed_copy(tip, change, &old, &name.text)?;
    }
    let Some(home_now) = home_now else {
        return Ok(Fate::Removed);
    };

    let current = text_in(tip, tip.tree.id, &home_now)?;
    let mut new = text_in(tip, change.new, home)?;
    if new.is_empty() {
        new = text_in(tip, change.new, &home_now)?;
    }
    if is_now_borrowed(&old, &new, &name.text) {
        return Ok(Fate::Unknown);
    }

    let successor = match name.kind {
        NameKind::Component => name_of_component(&home_now, &current).map(Successor::sure),
        NameKind::Task(runner) => tasks::successor(runner, &old, &new, &name.text)
            .filter(|task| has_word(&current, task))
            .map(Successor::sure),
        _ => successor_in_code(name, &old, &new, &current),
    };
    Ok(successor.map_or(Fate::Removed, Fate::Renamed))
}

/// Returns where the file that was at `path` is now, if history leaves no doubt of that.
fn present_path(tip: &Tip<'_>, path: &RepoPath) -> Result<Option<RepoPath>> {
    if tip.tree.has(path.bytes())? {
        return Ok(Some(path.clone()));
    }
    let history = tip.removal_history()?;
    if !history.is_sure_of_successor(path)? {
        return Ok(None);
    }
    history.follow(path)
}

fn text_in(tip: &Tip<'_>, tree: Oid, path: &RepoPath) -> Result<String> {
    let repo = tip.tree.repo();
    let Some(blob) = repo.blob_at(tree, path)? else {
        return Ok(String::new());
    };
    Ok(with_text(repo, blob, str::to_owned)?.unwrap_or_default())
}

/// Returns the component that `change` adds, and that is the text `old` with another name in it.
///
/// A short file that repeats its name changes too much to be followed as a rename.
fn renamed_copy(
    tip: &Tip<'_>,
    change: TreeChange,
    old: &str,
    name: &str,
) -> Result<Option<RepoPath>> {
    let mut added = tip.tree.repo().removed(change.new, change.old)?;
    added.retain(|file| components::is_definition(&file.path));

    let mut copies = Vec::new();
    for file in added.into_iter().take(MAX_ADDED_COMPONENTS) {
        let renamed = old.replace(name, &components::name_by_place(&file.path));
        if text_in(tip, change.new, &file.path)? == renamed && tip.tree.has(file.path.bytes())? {
            copies.push(file.path);
        }
    }
    Ok(if copies.len() == 1 {
        copies.pop()
    } else {
        None
    })
}

/// Returns the name of the component at `path`, unless its place and its own name disagree.
fn name_of_component(path: &RepoPath, text: &str) -> Option<String> {
    let mut names = BTreeSet::from_iter(components::names(path, text));
    if !components::is_definition(path) || names.len() > 1 {
        return None;
    }
    names.pop_first()
}

/// Returns the successor of `name` from the text `old` to `new`, if `current` still has it.
fn successor_in_code(name: &Name, old: &str, new: &str, current: &str) -> Option<Successor> {
    let mut spellings = spellings_of(&name.text);
    spellings.sort_by_key(|spelling| *spelling != name.text);

    for spelling in spellings {
        let Some(mut successor) = renames::find(old, new, &spelling) else {
            continue;
        };
        if !has_word(current, &successor.name) {
            return None;
        }

        // A flag or a subcommand that is not spelled out in a string is derived from an identifier.
        let is_spelled_out = ["\"", "'", "--"]
            .iter()
            .any(|sign| new.contains(&format!("{sign}{}", successor.name)));
        if name.kind != NameKind::Symbol && !is_spelled_out {
            successor.name = successor.name.to_kebab_case();
        } else if spelling != name.text {
            successor.is_sure = false;
        }
        return Some(successor);
    }
    None
}

/// Returns whether `old` has `CONSTANT = "name"`, and `new` takes that constant's value from elsewhere.
fn is_now_borrowed(old: &str, new: &str, name: &str) -> bool {
    let mut assignments =
        lines_containing(old, name).filter_map(|(_, line)| line.split_once(" = "));
    let Some((constant, _)) =
        assignments.find(|(_, value)| value.trim_matches(['"', '\'', ';']) == name)
    else {
        return false;
    };

    let mut values = new.lines().filter_map(|line| line.split_once(" = "));
    values.any(|(left, value)| left.trim() == constant.trim() && !value.contains(['"', '\'']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_may_take_its_text_from_elsewhere() {
        let old = "const (\n\tListEvent  = \"list_changed\"\n)";

        assert!(is_now_borrowed(
            old,
            "\tListEvent = core.ListEvent",
            "list_changed"
        ));
        assert!(!is_now_borrowed(
            old,
            "\tListEvent = \"listed\"",
            "list_changed"
        ));
    }

    #[test]
    fn a_flag_that_comes_from_a_field_gets_hyphens() {
        let old = "#[arg(long)]\ndry_run: bool,\n";
        let new = old.replace("dry_run", "dry_run_only");

        let found = successor_in_code(&Name::new(NameKind::Flag, "dry-run"), old, &new, &new);

        assert_eq!(found, Some(Successor::sure("dry-run-only".into())));
    }
}
