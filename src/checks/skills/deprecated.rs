//! `skills/deprecated`: something live that still sends its reader to a deprecated skill.

use anyhow::Result;

use super::codes;
use crate::analysis::conventions::{self, WORDS};
use crate::analysis::inventory::{Component, Inventory, Kind};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::tip_findings::Instance;
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::parallel;
use crate::text::{self, lines_with};

/// How many bytes before a name may show that it is a skill's.
const REACH: usize = 300;

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}

/// The names on `line` that are written as a skill's is: `/name`, `skills/name`, "the name skill", or in code if hyphenated.
fn pointers(line: &str) -> Vec<String> {
    let lower = line.to_lowercase();
    let is_key = lower.trim_start().starts_with("skills:");
    let mut found = Vec::new();
    let mut at = 0_usize;
    for name in lower.split(|c| !is_name_part(c)) {
        let (before, after) = (
            &lower[lower.floor_char_boundary(at.saturating_sub(REACH))..at],
            &lower[at + name.len()..],
        );
        at += name.len() + after.chars().next().map_or(0, char::len_utf8);
        if name.len() < 2 {
            continue;
        }
        let bare_before = before.trim_end_matches(['`', '*', '"', '\'', ' ', '(', ':', '=']);
        let is_command = before
            .strip_suffix('/')
            .is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', '`', '(', '*']))
            && !after.starts_with('/');
        let is_path = before.ends_with('/')
            && (after.starts_with("/skill.md")
                || before
                    .rsplit(' ')
                    .next()
                    .is_some_and(|path| path.contains("skills/")));
        let is_called_skill = after
            .trim_start_matches(['`', '*', '"', '\''])
            .starts_with(" skill")
            || (bare_before.ends_with("skill") && before.ends_with(['`', '"', '\'', '(']));
        let is_code = before.ends_with(['`', ':']) && after.starts_with('`') && name.contains('-');
        found.extend(
            (is_key || is_command || is_path || is_called_skill || is_code)
                .then(|| name.to_owned()),
        );
    }
    found
}

pub fn check(
    context: &Context<'_, '_>,
    tip: &Tip<'_>,
    is_everywhere: bool,
    outcome: &mut Outcome,
) -> Result<()> {
    let edits = if is_everywhere {
        Default::default()
    } else {
        tip.edited_pages()?
    };
    let pointing = edits
        .iter()
        .filter(|edit| edit.added.iter().any(|line| !pointers(line).is_empty()));
    let pages: Vec<_> = pointing.map(|edit| edit.path.clone()).collect();
    if !is_everywhere && pages.is_empty() {
        return Ok(());
    }
    outcome.emit_new_grouped(tip, 2, |tree| {
        let inventory = context.analysis.inventory(tree.id)?;
        if !inventory
            .deprecated
            .iter()
            .any(|gone| gone.kind == Kind::Skill)
        {
            return Ok(Vec::new());
        }
        let all = || {
            Ok(tree
                .files()?
                .iter()
                .filter(|file| !file.is_link)
                .map(|file| file.path.clone())
                .collect())
        };
        let pages: Result<Vec<_>> = if is_everywhere {
            all()
        } else {
            Ok(pages.clone())
        };
        let pages: Vec<_> = pages?
            .into_iter()
            .filter(conventions::is_markdown)
            .collect();
        Ok(
            parallel::try_map(&pages, |path| in_page(&inventory, tree, path))?
                .into_iter()
                .flatten()
                .collect(),
        )
    })
}

/// Such a name is often a common word, and then has a space before it and no `skill` near.
fn may_point(line: &str, name: &str) -> bool {
    let has_skill = line.contains("skill");
    line.match_indices(name).any(|(at, _)| {
        !line[..at].ends_with(char::is_alphanumeric) && (has_skill || !line[..at].ends_with(' '))
    })
}

fn in_page(inventory: &Inventory, tree: &Tree<'_>, path: &RepoPath) -> Result<Vec<Instance>> {
    let text = tree.text_at(path)?.unwrap_or_default();
    let lower = text.to_ascii_lowercase();
    let mut found = Vec::new();
    for gone in inventory
        .deprecated
        .iter()
        .filter(|gone| gone.kind == Kind::Skill)
    {
        let names = [gone.name.to_lowercase(), gone.stem().to_lowercase()];
        let is_named = |line: &str| pointers(line).iter().any(|pointer| names.contains(pointer));
        let is_aware = |line: &str| {
            let is_remark =
                |word: &&str| !word.contains('/') && !names.iter().any(|name| word.contains(name));
            line.contains("~~")
                || line
                    .split(' ')
                    .filter(is_remark)
                    .any(|word| WORDS.gone.is_in(word))
        };
        let first = |name| {
            lines_with(&lower, name)
                .find(|(_, line)| may_point(line, name) && is_named(line) && !is_aware(line))
        };
        let pointing = names
            .iter()
            .filter_map(|name| first(name))
            .map(|(at, _)| at)
            .min();
        let Some(at) = pointing else { continue };
        let is_live = inventory.described().any(|one| one.path == *path)
            || !(conventions::is_record(path)
                || conventions::reads_as_record(&text)
                || names.iter().any(|name| path.lower().contains(name)));
        let is_retired = |other: &Component| {
            other.path == *path
                || (other.path.ends_with("skill.md") && path.is_below(&other.path.parent()))
        };
        let has_namesake = inventory
            .described()
            .any(|one| names.contains(&one.stem().to_lowercase()));
        if is_live
            && !has_namesake
            && !inventory.deprecated.iter().any(is_retired)
            && !conventions::holds_samples(&path.parent())
        {
            let message = format!(
                "points to the deprecated skill `{}` ({})",
                gone.name, gone.path
            );
            let help = match &gone.replaced_by {
                Some(replacement) => format!("point to its replacement, {replacement}"),
                None => {
                    "point to what replaces it, and name that in the skill's `replaced_by:`".into()
                }
            };
            let identity = format!("{}\0{path}", gone.name);
            let finding = Finding::new(codes::DEPRECATED, identity.as_bytes(), message, help);
            found.push(Instance {
                finding: finding.at(path, Some(text::line_at(lower.as_bytes(), at))),
                group: gone.name.clone(),
                cause: None,
            });
        }
    }
    Ok(found)
}
