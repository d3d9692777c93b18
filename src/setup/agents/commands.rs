//! The eight forestry steps as slash commands. Each is its section of the skill's reference.

use anyhow::Result;

use super::{Site, skill};
use crate::fs::plan::Plan;
use crate::hosts::Host;
use crate::setup::InstallSummary;

pub const STEPS: [&str; 8] = [
    "prescribe",
    "canopy",
    "deadwood",
    "coppice",
    "undergrowth",
    "greenwood",
    "grove",
    "mycelium",
];

/// What a host's menu says of each step.
const PURPOSES: [&str; 8] = [
    "Agree on what this work is for, and record it",
    "Survey the repository before starting work",
    "Find what is no longer used, and archive what may return",
    "Review the archived suspects",
    "Find near copies, or answer one question in a time box",
    "Check the season, the name and the place of something new",
    "Check that the finished work left the repository coherent",
    "Log the session, and show the season",
];

fn folder(host: Host) -> Option<&'static str> {
    match host {
        Host::Claude => Some(".claude/commands"),
        Host::Cursor => Some(".cursor/commands"),
        _ => None,
    }
}

fn content(step: &str, purpose: &str) -> String {
    let section = skill::FORESTRY
        .split("\n## ")
        .find_map(|section| section.strip_prefix(step))
        .unwrap_or_default();
    format!(
        "---\ndescription: {purpose}\n---\n{}\n\nDelete nothing without the person's consent.\n",
        section.trim()
    )
}

impl Site {
    /// Adds the commands in `wanted`, and refreshes those that are there. With none, removes them.
    pub(super) fn commands(
        &self,
        hosts: &[Host],
        wanted: Option<&[String]>,
        plan: &mut Plan,
        account: &mut InstallSummary,
    ) -> Result<()> {
        let is_asked = |step: &str| {
            wanted.is_some_and(|wanted| wanted.iter().any(|name| name == "all" || name == step))
        };
        if STEPS.iter().any(|step| is_asked(step))
            && !hosts.iter().any(|&host| folder(host).is_some())
        {
            account
                .warnings
                .push("slash commands are for claude and cursor; name one with --host".into());
        }
        for (host, folder) in hosts.iter().filter_map(|&host| Some((host, folder(host)?))) {
            let mut added = Vec::new();
            for (step, purpose) in STEPS.into_iter().zip(PURPOSES) {
                let relative = format!("{folder}/{step}.md");
                let Some(path) = self.locate(&relative) else {
                    let warning = || {
                        format!(
                            "{relative} is behind a link that leads out of the repository, so it was left alone"
                        )
                    };
                    account.warnings.extend(is_asked(step).then(warning));
                    continue;
                };
                if !is_asked(step) && !path.is_file() {
                    continue;
                }
                // A skill of that name answers to the same slash.
                let has_skill = self.base.join(self.places(host).skills).join(step).exists();
                self.rewrite(&path, plan, |source| {
                    if source.map_or(has_skill, |source| !skill::is_untouched(source)) {
                        account.warnings.extend(is_asked(step).then(|| {
                            format!("/{step} is your own in {}, so it was kept", host.title())
                        }));
                        return Ok(source.map(str::to_owned));
                    }
                    added.extend(is_asked(step).then(|| format!("/{step}")));
                    Ok(wanted.map(|_| skill::refreshed(&content(step, purpose), source)))
                })?;
            }
            account.notes.extend(
                (!added.is_empty())
                    .then(|| format!("{}: {} in {folder}", host.name(), added.join(", "))),
            );
        }
        Ok(())
    }
}
