//! Installs the `using-steward` skill.

use std::path::Path;

use anyhow::Result;

use super::site::InstallSite;
use super::stamp;
use crate::fs::plan::Plan;
use crate::setup::summary::InstallSummary;

/// Pairs the path of one of the skill's files with its content.
macro_rules! skill_file {
    ($path:literal) => {
        (
            $path,
            include_str!(concat!("../../../templates/using-steward/", $path)),
        )
    };
}

/// This is the skill's reference to the forestry steps.
pub const FORESTRY: &str = include_str!("../../../templates/using-steward/references/forestry.md");

/// These are the skill's files, each by its path in the skill's folder.
pub const FILES: [(&str, &str); 7] = [
    skill_file!("references/memory.md"),
    skill_file!("SKILL.md"),
    skill_file!("references/pushing.md"),
    skill_file!("references/secrets.md"),
    skill_file!("references/rules.md"),
    ("references/forestry.md", FORESTRY),
    skill_file!("references/branches.md"),
];

/// Plans to write or refresh the skill in `folder`. A file that the user has edited is kept.
pub fn add(
    site: &InstallSite,
    folder: &Path,
    plan: &mut Plan,
    summary: &mut InstallSummary,
) -> Result<()> {
    rewrite_unedited(site, folder, plan, summary, |content, existing| {
        Some(stamp::refreshed(content, existing))
    })
}

/// Plans to remove the skill from `folder`. A file that the user has edited is kept.
pub fn remove(
    site: &InstallSite,
    folder: &Path,
    plan: &mut Plan,
    summary: &mut InstallSummary,
) -> Result<()> {
    rewrite_unedited(site, folder, plan, summary, |_, _| None)
}

/// Replaces each file with what `replacement` makes of steward's content and the existing text.
fn rewrite_unedited(
    site: &InstallSite,
    folder: &Path,
    plan: &mut Plan,
    summary: &mut InstallSummary,
    replacement: impl Fn(&str, Option<&str>) -> Option<String>,
) -> Result<()> {
    for (name, content) in FILES {
        let path = folder.join(name);
        let mut steps = path.ancestors().take_while(|step| *step != folder);
        if steps.any(Path::is_symlink) {
            tracing::info!("{} is behind a link, so it is skipped", path.display());
            continue;
        }

        site.rewrite(&path, plan, |existing| {
            if existing.is_none_or(|file| stamp::is_unedited(file, content)) {
                return Ok(replacement(content, existing));
            }

            summary.warn(format!(
                "{} has edits, so it was kept; to have steward's own, delete it and run \
                 `steward install`",
                site.display(&path)
            ));
            Ok(existing.map(str::to_owned))
        })?;
    }
    Ok(())
}
