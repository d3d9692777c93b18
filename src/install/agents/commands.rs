//! The eight forestry steps as slash commands. Each is its section of the skill's reference.

use anyhow::Result;

use super::{Site, skill};
use crate::hosts::Host;
use crate::install::Account;
use crate::plan::Plan;

pub const STEPS: [&str; 8] =
    ["prescribe", "canopy", "deadwood", "coppice", "undergrowth", "greenwood", "grove", "mycelium"];

fn folder(host: Host) -> Option<&'static str> {
    match host {
        Host::Claude => Some(".claude/commands"),
        Host::Cursor => Some(".cursor/commands"),
        _ => None,
    }
}

fn content(step: &str) -> String {
    let section = skill::FORESTRY.split("\n## ").find_map(|section| section.strip_prefix(step)).unwrap_or_default();
    format!(
        "---\ndescription: The {step} step of steward's forestry cycle\n---\n{}\n\nDelete nothing without the person's consent.\n",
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
        account: &mut Account,
    ) -> Result<()> {
        let is_asked =
            |step: &str| wanted.is_some_and(|wanted| wanted.iter().any(|name| name == "all" || name == step));
        if STEPS.iter().any(|step| is_asked(step)) && !hosts.iter().any(|&host| folder(host).is_some()) {
            account.warnings.push("slash commands are for claude and cursor; name one with --host".into());
        }
        for (host, folder) in hosts.iter().filter_map(|&host| Some((host, folder(host)?))) {
            for step in STEPS {
                let Some(path) =
                    self.locate(&format!("{folder}/{step}.md")).filter(|path| is_asked(step) || path.is_file())
                else {
                    continue;
                };
                // A skill of that name answers to the same slash.
                let has_skill = self.base.join(self.places(host).skills).join(step).exists();
                self.rewrite(&path, plan, |source| {
                    if source.map_or(has_skill, |source| !skill::is_untouched(source)) {
                        account.warnings.extend(
                            is_asked(step).then(|| format!("/{step} is your own in {}, so it was kept", host.title())),
                        );
                        return Ok(source.map(str::to_owned));
                    }
                    Ok(wanted.map(|_| skill::refreshed(&content(step), source)))
                })?;
            }
        }
        Ok(())
    }
}
