//! The ways in which a change makes an enforced rule let more through.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use crate::analysis::rules::{Enforcement, Format, Rule};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::checks::context::Context;
use crate::fs::path::RepoPath;

/// Each with the rule's path. What one base has loosened already is someone else's doing.
pub fn loosenings(
    context: &Context<'_, '_>,
    tip: &Tip<'_>,
) -> Result<BTreeSet<(RepoPath, String)>> {
    let mut loosened: Option<BTreeSet<_>> = None;
    for base in &tip.bases {
        let against_base = against(context, tip, base)?;
        loosened =
            Some(loosened.map_or_else(|| against_base.clone(), |so_far| &so_far & &against_base));
    }
    Ok(loosened.unwrap_or_default())
}

fn against(
    context: &Context<'_, '_>,
    tip: &Tip<'_>,
    base: &Tree<'_>,
) -> Result<BTreeSet<(RepoPath, String)>> {
    let touched = tip.touched()?;
    let (old_book, new_book) = (
        context.analysis.rules(base.id),
        context.analysis.rules(tip.tree.id),
    );
    let is_linked_to = |path: &RepoPath| -> Result<bool> {
        Ok(new_book
            .at(&RepoPath::default())?
            .iter()
            .any(|rule| rule.real == *path))
    };
    let mut is_affected = !tip.lost()?.is_empty();
    for path in touched.iter() {
        is_affected = is_affected || Format::locate(path).is_some() || is_linked_to(path)?;
    }
    let mut loosened = BTreeSet::new();
    for old in if is_affected {
        old_book.all(touched.iter())?
    } else {
        Vec::new()
    } {
        let Some(demands) = old.enforcement.as_ref().filter(|_| !old.is_private) else {
            continue;
        };
        if new_book
            .at(&old.base)?
            .iter()
            .any(|new| new.path == old.path && new.text == old.text)
        {
            continue;
        }
        // Judged on the files themselves, so that renaming, splitting or respelling a rule loosens nothing.
        for file in tip
            .tree
            .files()?
            .iter()
            .filter(|file| old.governs(&file.path))
        {
            if let Some(what) = lost_demand(demands, &new_book.governing(&file.path)?) {
                loosened.insert((
                    old.path.clone(),
                    format!("{} no longer {what} in {}", old.path, file.path),
                ));
                break;
            }
        }
    }
    Ok(loosened)
}

fn lost_demand(old: &Enforcement, rules: &[Arc<Rule>]) -> Option<String> {
    let shared = rules
        .iter()
        .filter(|rule| !rule.is_private)
        .filter_map(|rule| rule.enforcement.as_ref());
    let (as_grave, lighter): (Vec<_>, Vec<_>) =
        shared.partition(|new| new.severity >= old.severity);
    let lost = |kept: &[&Enforcement]| {
        let is_kept = |pattern: &String| {
            kept.iter()
                .flat_map(|new| &new.forbid)
                .any(|ban| ban.pattern == *pattern)
        };
        let ban = old
            .forbid
            .iter()
            .find(|ban| ban.regex().is_ok() && !is_kept(&ban.pattern));
        let partners = old.changes_with.as_ref().filter(|partners| {
            let mut now = kept.iter().filter_map(|new| new.changes_with.as_ref());
            !now.any(|now| {
                now.written
                    .iter()
                    .all(|glob| partners.written.contains(glob))
            })
        });
        ban.map(|ban| format!("forbids `{}`", ban.pattern))
            .or_else(|| {
                partners.map(|partners| {
                    format!("requires {} for a change", partners.written.join(" or "))
                })
            })
    };
    let what = lost(&as_grave)?;
    let is_only_lowered = lost(&[as_grave, lighter].concat()).is_none();
    Some(if is_only_lowered {
        format!("{what} as {}", old.severity.name())
    } else {
        what
    })
}
