//! Gives an agent the rules for the files that it touches, unless its host loads them itself.

mod delivery;
mod forbidden;
mod touches;
mod tree;

use std::path::Path;

use anyhow::Result;

use super::failure;
use super::request::{Action, HookRequest};
use crate::fs::path::{self, RepoPath, working_tree_root};
use crate::git::Repo;
use crate::hooks::shell::Call;
use crate::hosts;
use touches::{Touch, TouchedFile};
use tree::RuleTree;

/// `TouchedTree` is a working tree, with those of its files that one tool call touches.
struct TouchedTree {
    tree: RuleTree,
    files: Vec<TouchedFile>,
}

/// Returns the paragraphs to add to a reply that already has `bytes_used` of context.
pub fn context(
    request: &HookRequest,
    calls: &[Call],
    mut bytes_used: usize,
) -> Result<Vec<String>> {
    let here = path::resolve_folders(&request.dir);
    if let Action::Start { .. } = request.action {
        let rules = at_session_start(request, &here, bytes_used)?;
        return Ok(rules.into_iter().collect());
    }

    let mut paragraphs = Vec::new();
    for TouchedTree { mut tree, files } in touched_trees(request, calls, &here)? {
        if request.is_after_tool() {
            let warning = forbidden::in_edits(&mut tree, &files, calls);
            let warning = failure::value_or_record(request, "look for forbidden lines", warning);
            if let Some(warning) = warning.flatten() {
                bytes_used += warning.len();
                paragraphs.push(warning);
            }
        }

        if !files.is_empty()
            && let Some(rules) = delivery::deliver(request.host, &mut tree, &files, bytes_used)?
        {
            bytes_used += rules.len();
            paragraphs.push(rules);
        }
        tree.session.save();
    }
    Ok(paragraphs)
}

/// Returns the rules that always apply. After a compaction, every rule becomes due again.
fn at_session_start(
    request: &HookRequest,
    here: &Path,
    bytes_used: usize,
) -> Result<Option<String>> {
    let Some(root) = working_tree_root(here) else {
        return Ok(None);
    };
    let mut tree = RuleTree::new(request, root);

    if let Action::Start {
        is_forgetting: true,
        ..
    } = request.action
    {
        tree.session.forget()?;
    }
    let rules = match request.action {
        Action::Start {
            has_reply: true, ..
        } => delivery::deliver(request.host, &mut tree, &[], bytes_used)?,
        _ => None,
    };

    tree.session.save();
    Ok(rules)
}

/// Returns the files that the tool call touches, grouped by working tree.
fn touched_trees(request: &HookRequest, calls: &[Call], here: &Path) -> Result<Vec<TouchedTree>> {
    let mut touches = touches::named(request, calls);
    let mut trees = Vec::new();

    if touches::may_edit_unnamed(request, calls)
        && let Some(root) = working_tree_root(here)
        && has_rules_near(root, here)
    {
        let mut tree = RuleTree::new(request, root);
        if request.is_after_tool() {
            touches.extend(touches::unnamed(calls, root, &mut tree.session)?);
        } else {
            touches::note_command_start(&mut tree.session)?;
        }
        trees.push(TouchedTree {
            tree,
            files: Vec::new(),
        });
    }

    let model_is_listening =
        request.is_after_tool() || request.host.facts().behaviour.takes_context_before_tool;
    if model_is_listening {
        for touch in &touches {
            add_to_its_tree(request, here, touch, &mut trees);
        }
    }
    Ok(trees)
}

fn add_to_its_tree(
    request: &HookRequest,
    here: &Path,
    touch: &Touch,
    trees: &mut Vec<TouchedTree>,
) {
    let full_path = path::resolve_folders(&touch.path);
    let Some(root) = working_tree_root(&full_path).filter(|root| is_related(root, here)) else {
        return;
    };
    let Some(path) = RepoPath::from_disk_path(root, &full_path).filter(|path| !path.is_root())
    else {
        return;
    };

    let file = TouchedFile {
        path,
        access: touch.access,
    };
    match trees
        .iter_mut()
        .find(|known| known.tree.disk.root() == root)
    {
        Some(known) => known.files.push(file),
        None => trees.push(TouchedTree {
            tree: RuleTree::new(request, root),
            files: vec![file],
        }),
    }
}

/// Returns whether the working tree at `root` belongs to the session that runs in `here`. The rules
/// of an unrelated clone are not delivered.
fn is_related(root: &Path, here: &Path) -> bool {
    if here.starts_with(root) || root.starts_with(here) {
        return true;
    }
    match (Repo::at(root), Repo::at(here)) {
        (Ok(one), Ok(other)) => one.common_dir() == other.common_dir(),
        _ => false,
    }
}

/// Returns whether some folder from `here` up to `root` has a folder of rules.
fn has_rules_near(root: &Path, here: &Path) -> bool {
    let has_rules = |folder: &Path| {
        let mut formats = hosts::rule_formats().iter();
        formats.any(|rules| folder.join(rules.facts.folder).is_dir())
    };
    here.ancestors()
        .take_while(|folder| folder.starts_with(root))
        .any(has_rules)
}
