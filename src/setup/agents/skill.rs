//! The `using-steward` skill. Each file ends with a digest of itself, which tells an outdated file from an edited one.

use std::path::Path;

use anyhow::Result;

use super::Site;
use crate::fs::plan::Plan;
use crate::hosts::STAMP;
use crate::setup::InstallSummary;
use crate::text;

pub const FORESTRY: &str = include_str!("../../../templates/using-steward/references/forestry.md");
const FILES: [(&str, &str); 7] = [
    (
        "references/memory.md",
        include_str!("../../../templates/using-steward/references/memory.md"),
    ),
    (
        "SKILL.md",
        include_str!("../../../templates/using-steward/SKILL.md"),
    ),
    (
        "references/pushing.md",
        include_str!("../../../templates/using-steward/references/pushing.md"),
    ),
    (
        "references/secrets.md",
        include_str!("../../../templates/using-steward/references/secrets.md"),
    ),
    (
        "references/rules.md",
        include_str!("../../../templates/using-steward/references/rules.md"),
    ),
    ("references/forestry.md", FORESTRY),
    (
        "references/branches.md",
        include_str!("../../../templates/using-steward/references/branches.md"),
    ),
];

fn stamped(content: &str) -> String {
    format!("{content}{STAMP}{} -->\n", text::digest([content]))
}

/// Git may have changed the line endings.
pub fn is_untouched(source: &str) -> bool {
    let source = source.replace("\r\n", "\n");
    source
        .rsplit_once(STAMP)
        .is_some_and(|(content, _)| stamped(content) == source)
}

fn each(
    site: &Site,
    folder: &Path,
    plan: &mut Plan,
    account: &mut InstallSummary,
    wanted: impl Fn(&str, Option<&str>) -> Option<String>,
) -> Result<()> {
    for (name, content) in FILES {
        let path = folder.join(name);
        if path
            .ancestors()
            .take_while(|inside| *inside != folder)
            .any(Path::is_symlink)
        {
            continue;
        }
        site.rewrite(&path, plan, |source| match source {
            Some(edited) if !is_untouched(edited) => {
                account.warnings.push(format!(
                    "{} has edits, so it was kept; to have steward's own, delete it and run `steward install`",
                    site.shown(&path)
                ));
                Ok(Some(edited.to_owned()))
            }
            _ => Ok(wanted(content, source)),
        })?;
    }
    Ok(())
}

pub fn refreshed(content: &str, source: Option<&str>) -> String {
    let current = stamped(content);
    source
        .filter(|source| source.replace("\r\n", "\n") == current)
        .map_or(current, str::to_owned)
}

pub fn add(
    site: &Site,
    folder: &Path,
    plan: &mut Plan,
    account: &mut InstallSummary,
) -> Result<()> {
    each(site, folder, plan, account, |content, source| {
        Some(refreshed(content, source))
    })
}

pub fn remove(
    site: &Site,
    folder: &Path,
    plan: &mut Plan,
    account: &mut InstallSummary,
) -> Result<()> {
    each(site, folder, plan, account, |_, _| None)
}
