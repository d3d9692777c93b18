//! Finds `skills/deprecated`: a live page that still sends its reader to a deprecated skill.

use anyhow::Result;

use super::{codes, mentions};
use crate::analysis::conventions;
use crate::analysis::inventory::{Component, Inventory, InventoryKind};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::tip_findings::Instance;
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::{parallel, text};

/// This many pages that point to one skill are reported as one finding.
const MIN_GROUP: usize = 2;

/// Checks every page, as is needed when a skill may just have been deprecated.
pub fn check_all_pages(
    context: &Context<'_, '_>,
    tip: &Tip<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    outcome.emit_new_grouped(tip, MIN_GROUP, |tree| {
        let inventory = context.analysis.inventory(tree.id)?;
        if deprecated_skills(&inventory).next().is_none() {
            return Ok(Vec::new());
        }

        let pages: Vec<RepoPath> = tree
            .files()?
            .iter()
            .filter(|file| !file.is_link && conventions::is_markdown(&file.path))
            .map(|file| file.path.clone())
            .collect();
        find_in_pages(&inventory, tree, &pages)
    })
}

/// Checks only the pages to which the change adds something that looks like a skill's name.
pub fn check_edited_pages(
    context: &Context<'_, '_>,
    tip: &Tip<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let mut pages = Vec::new();
    for edit in tip.edited_pages()?.iter() {
        if edit
            .added
            .iter()
            .any(|line| !mentions::skill_names(line).is_empty())
        {
            pages.push(edit.path.clone());
        }
    }
    // Most changes end here, and never need the inventory.
    if pages.is_empty() {
        return Ok(());
    }

    outcome.emit_new_grouped(tip, MIN_GROUP, |tree| {
        let inventory = context.analysis.inventory(tree.id)?;
        if deprecated_skills(&inventory).next().is_none() {
            return Ok(Vec::new());
        }
        find_in_pages(&inventory, tree, &pages)
    })
}

fn deprecated_skills(inventory: &Inventory) -> impl Iterator<Item = &Component> {
    inventory
        .deprecated
        .iter()
        .filter(|component| component.kind == InventoryKind::Skill)
}

fn find_in_pages(
    inventory: &Inventory,
    tree: &Tree<'_>,
    pages: &[RepoPath],
) -> Result<Vec<Instance>> {
    let by_page = parallel::try_map(pages, |path| {
        let text = tree.text_at(path)?.unwrap_or_default();
        Ok(find_in_page(inventory, path, &text))
    })?;
    Ok(by_page.into_iter().flatten().collect())
}

/// Returns the first mention of each deprecated skill in one page.
fn find_in_page(inventory: &Inventory, path: &RepoPath, page: &str) -> Vec<Instance> {
    let lower = page.to_ascii_lowercase();
    let mut instances = Vec::new();
    for skill in deprecated_skills(inventory) {
        let names = [skill.name.to_lowercase(), skill.stem().to_lowercase()];
        let Some(offset) = mentions::find_unaware_mention(&lower, &names) else {
            continue;
        };

        let has_live_namesake = inventory
            .described()
            .any(|live| names.contains(&live.stem().to_lowercase()));
        if !has_live_namesake && is_live_page(inventory, path, page, &names) {
            instances.push(instance(
                skill,
                path,
                text::line_number_at(lower.as_bytes(), offset),
            ));
        }
    }
    instances
}

/// Returns whether somebody would follow what the page says of the skill with these `names`.
fn is_live_page(inventory: &Inventory, path: &RepoPath, page: &str, names: &[String]) -> bool {
    let is_deprecated_too = inventory
        .deprecated
        .iter()
        .any(|other| is_part_of(path, other));
    if is_deprecated_too || conventions::holds_samples(&path.parent()) {
        return false;
    }
    if inventory.described().any(|live| live.path == *path) {
        return true;
    }

    let is_about_the_skill = names.iter().any(|name| path.lower_text().contains(name));
    !is_about_the_skill && !conventions::is_record(path) && !conventions::reads_as_record(page)
}

/// Returns whether `path` is the file of `component`, or is in its folder if it is a skill.
fn is_part_of(path: &RepoPath, component: &Component) -> bool {
    let own = &component.path;
    own == path || (own.ends_with("skill.md") && path.is_below(&own.parent()))
}

fn instance(skill: &Component, page: &RepoPath, line: usize) -> Instance {
    let message = format!(
        "points to the deprecated skill `{}` ({})",
        skill.name, skill.path
    );
    let help = match &skill.replaced_by {
        Some(replacement) => format!("point to its replacement, {replacement}"),
        None => "point to what replaces it, and name that in the skill's `replaced_by:`".into(),
    };

    let identity = format!("{}\0{page}", skill.name);
    let finding = Finding::new(codes::DEPRECATED, identity.as_bytes(), message, help);
    Instance {
        finding: finding.at(page, Some(line)),
        group: skill.name.clone(),
        cause: None,
    }
}
