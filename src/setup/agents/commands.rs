//! Installs the forestry steps as slash commands. Each is one section of the skill's reference.

use anyhow::Result;

use super::site::InstallSite;
use super::skill;
use super::stamped_file::{self, AddOutcome};
use crate::fs::plan::Plan;
use crate::hosts::Host;
use crate::setup::summary::InstallSummary;
use crate::text;

/// These are the names of the slash commands.
pub const FORESTRY_STEPS: [&str; 8] = [
    "prescribe",
    "canopy",
    "deadwood",
    "coppice",
    "undergrowth",
    "greenwood",
    "grove",
    "mycelium",
];

/// A host's menu says this of each of [`FORESTRY_STEPS`], in the same order.
const DESCRIPTIONS: [&str; FORESTRY_STEPS.len()] = [
    "Agree on what this work is for, and record it",
    "Survey the repository before starting work",
    "Find what is no longer used, and archive what may return",
    "Review the archived suspects",
    "Find near copies, or answer one question in a time box",
    "Check the season, the name and the place of something new",
    "Check that the finished work left the repository coherent",
    "Show the season, or log a session",
];

/// Plans to add the commands that `requested` names, and to refresh those that are there already.
pub fn add(
    site: &InstallSite,
    hosts: &[Host],
    requested: &[String],
    plan: &mut Plan,
    summary: &mut InstallSummary,
) -> Result<()> {
    if !requested.is_empty() && folders(hosts).next().is_none() {
        let names: Vec<&str> = folders(&Host::ALL).map(|(host, _)| host.name()).collect();
        summary.warn(format!(
            "slash commands are for {}; name one with --host",
            text::join_with_and(&names)
        ));
    }

    for (host, folder) in folders(hosts) {
        let folder = site.place(host, folder);
        let mut added = Vec::new();
        for (step, description) in FORESTRY_STEPS.into_iter().zip(DESCRIPTIONS) {
            let file = folder.join(format!("{step}.md"));
            let content = content(step, description);

            if !requested.iter().any(|name| name == "all" || name == step) {
                stamped_file::refresh(site, &file, &content, plan)?;
                continue;
            }

            // A skill answers to a slash and its name too, so a new command would compete with it.
            let skill = site.base().join(site.skills_folder(host)).join(step);
            let is_new = site.locate(&file).is_some_and(|path| !path.is_file());
            let outcome = if is_new && skill.exists() {
                AddOutcome::UsersOwn
            } else {
                stamped_file::add(site, &file, &content, plan, summary)?
            };

            match outcome {
                AddOutcome::Written => added.push(format!("/{step}")),
                AddOutcome::UsersOwn => summary.warn(format!(
                    "/{step} is your own in {}, so it was kept",
                    host.title()
                )),
                AddOutcome::OutOfReach => {}
            }
        }

        if !added.is_empty() {
            let folder = site.display(&folder);
            summary.note(format!("{}: {} in {folder}", host.name(), added.join(", ")));
        }
    }
    Ok(())
}

/// Plans to remove the commands that the user has not edited.
pub fn remove(site: &InstallSite, hosts: &[Host], plan: &mut Plan) -> Result<()> {
    for (host, folder) in folders(hosts) {
        let folder = site.place(host, folder);
        for (name, content) in files() {
            stamped_file::remove(site, &folder.join(name), &content, plan)?;
        }
    }
    Ok(())
}

/// Yields the name and the content of each command's file.
pub fn files() -> impl Iterator<Item = (String, String)> {
    let steps = FORESTRY_STEPS.into_iter().zip(DESCRIPTIONS);
    steps.map(|(step, description)| (format!("{step}.md"), content(step, description)))
}

/// Returns those of `hosts` that have slash commands, each with its folder for them.
fn folders(hosts: &[Host]) -> impl Iterator<Item = (Host, &'static str)> {
    hosts
        .iter()
        .filter_map(|&host| Some((host, host.facts().install.commands_folder?)))
}

fn content(step: &str, description: &str) -> String {
    let section = section_of(step).unwrap_or_default().trim();
    format!(
        "---\ndescription: {description}\n---\n\n{section}\n\n\
         Delete nothing without the person's consent.\n"
    )
}

fn section_of(step: &str) -> Option<&'static str> {
    let mut sections = skill::FORESTRY.split("\n## ");
    sections.find_map(|section| section.strip_prefix(step))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_step_has_a_section_in_the_skill() {
        for step in FORESTRY_STEPS {
            assert!(section_of(step).is_some(), "{step}");
        }
    }
}
