//! `skills`: skills and agents that a host would drop, confuse, or be sent to in vain.

mod clashes;
pub mod codes;
mod deprecated;
mod loading;

use anyhow::Result;

use crate::analysis::inventory::plugins;
use crate::analysis::rules::Format;
use crate::analysis::tip::Tip;
use crate::analysis::{Analysis, conventions, hooks};
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::spec::CheckSpec;
use crate::fs::path::RepoPath;
use crate::text;

/// Manifests and settings that are no JSON add nothing to the inventory, and their hooks are not checked.
fn note_unreadable(tip: &Tip<'_>, outcome: &mut Outcome) -> Result<()> {
    let mut unreadable = Vec::new();
    for path in tip.paths_in_view()?.iter() {
        let home = plugins::root_of(path).or_else(|| hooks::home_of(path));
        if home.is_some_and(|home| !conventions::holds_samples(&home))
            && let Some(file) = tip.tree.file(path)?
            && tip
                .tree
                .text(file.blob)?
                .is_none_or(|text| !text.trim().is_empty() && hooks::parse_json(&text).is_none())
        {
            unreadable.push(path.to_string());
        }
    }
    if !unreadable.is_empty() {
        let paths = text::listed(&unreadable);
        outcome.note(format!(
            "the plugins and hooks of {paths} are not checked: it is not valid JSON of up to 4 MiB. Mend it"
        ));
    }
    Ok(())
}

/// Such a file works for its author on macOS or Windows, and is nothing to steward or to a host on Linux.
fn note_miscased(tip: &Tip<'_>, outcome: &mut Outcome) -> Result<()> {
    let is_read = |path: &RepoPath| {
        Format::locate(path).is_some()
            || plugins::root_of(path)
                .or_else(|| hooks::home_of(path))
                .is_some()
    };
    let mut miscased = Vec::new();
    for path in tip
        .paths_in_view()?
        .iter()
        .filter(|path| path.bytes().starts_with(b"."))
    {
        if !is_read(path)
            && is_read(&RepoPath::new(&*path.lower()))
            && tip.tree.has(path.bytes())?
        {
            miscased.push(path.to_string());
        }
    }
    if !miscased.is_empty() {
        outcome.note(format!(
            "not read, because of the letter case: {}. Rename to lower case",
            text::listed(&miscased)
        ));
    }
    Ok(())
}

pub struct SkillsCheck;

impl Check for SkillsCheck {
    fn spec(&self) -> &'static CheckSpec {
        &codes::SPEC
    }

    fn prepare(&self, analysis: &Analysis<'_>, tip: &Tip<'_>) {
        // A failure shows when it is needed.
        let _ = analysis.inventory(tip.tree.id);
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for tip in context.tips() {
            note_miscased(tip, outcome)?;
            let is_everywhere = tip.is_full_scan || tip.changes_inventory()?;
            let inventory = |tree| context.analysis.inventory(tree);
            if is_everywhere {
                note_unreadable(tip, outcome)?;
                outcome.emit_new_grouped(tip, loading::ALIKE, |tree| {
                    loading::faults(&*inventory(tree.id)?, tree)
                })?;
                outcome.emit_new(tip, |tree| {
                    let (inventory, owners) =
                        (inventory(tree.id)?, &tip.update.config().skills.owners);
                    Ok([
                        clashes::duplicates(&inventory),
                        clashes::overlaps(&inventory, owners),
                    ]
                    .concat())
                })?;
            }
            deprecated::check(context, tip, is_everywhere, outcome)?;
        }
        Ok(())
    }
}
