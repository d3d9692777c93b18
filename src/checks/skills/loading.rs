//! `skills/frontmatter`: what makes a host pass over a skill or an agent, without a word.

use anyhow::Result;

use super::codes;
use crate::analysis::frontmatter::Flaw;
use crate::analysis::inventory::{Component, Inventory, Kind};
use crate::analysis::tree::Tree;
use crate::checks::tip_findings::Instance;
use crate::finding::Finding;
use crate::hosts::Host::{self, Claude, Codex, Copilot, Gemini};

/// From this many, files with one kind of fault are one finding.
pub const ALIKE: usize = 5;
const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;

struct Fault {
    kind: &'static str,
    hosts: Vec<Host>,
    what: String,
    help: String,
    line: Option<usize>,
}

fn fault(
    kind: &'static str,
    hosts: &[Host],
    what: impl Into<String>,
    help: impl Into<String>,
    line: Option<usize>,
) -> Option<Fault> {
    Some(Fault {
        kind,
        hosts: hosts.to_vec(),
        what: what.into(),
        help: help.into(),
        line,
    })
}

/// `is_for_gemini` says whether Gemini CLI is meant to load it. The others' limits are those of the Agent Skills specification.
fn of_skill(skill: &Component, is_for_gemini: bool) -> Option<Fault> {
    let all = [Claude, Codex, Gemini, Copilot];
    let collection = skill.path.parent().parent();
    let is_grouped = |host: &str| {
        skill.host_folder() == Some(host)
            && collection.name() != "skills"
            && collection.text().contains("skills/")
    };
    let length = skill.description.chars().count();
    match &skill.flaw {
        _ if skill.path.name() != "SKILL.md" => {
            let rename = format!(
                "git mv {} {}",
                skill.path,
                skill.path.parent().join(b"SKILL.md")
            );
            fault(
                "file",
                &all,
                "its file is not named SKILL.md",
                format!("rename it: `{rename}`"),
                None,
            )
        }
        Some(Flaw::Broken { reason, line }) => {
            let what = format!("its frontmatter cannot be read ({reason})");
            fault(
                "broken",
                &[Codex, Gemini, Copilot],
                what,
                "mend the YAML between the `---` lines",
                Some(*line),
            )
        }
        Some(Flaw::Unquoted { key, line }) => {
            let help = "put the value in double quotes, with a `\\` only before `\"` and `\\`";
            fault(
                "unquoted",
                &[Copilot],
                format!("its `{key}:` is not valid YAML"),
                help,
                Some(*line),
            )
        }
        None if length == 0 => {
            let help = "add a `description:` to its frontmatter, which says when to use it";
            fault(
                "description",
                &[Codex, Gemini],
                "it has no description",
                help,
                Some(1),
            )
        }
        None if !skill.has_name && is_for_gemini => fault(
            "name",
            &[Gemini],
            "it has no name",
            "add a `name:`, the same as its folder's",
            Some(1),
        ),
        None if skill.name.chars().count() > LONGEST_NAME => {
            let what = format!("its name is over {LONGEST_NAME} characters");
            fault(
                "long-name",
                &[Codex, Copilot],
                what,
                "shorten it",
                skill.line_of("name"),
            )
        }
        None if length > LONGEST_DESCRIPTION && skill.line_of("when_to_use").is_none() => {
            let what = format!("its description is over {LONGEST_DESCRIPTION} characters");
            fault(
                "long-description",
                &[Copilot],
                what,
                "shorten it, and move the detail into the body",
                skill.line_of("description"),
            )
        }
        None if is_grouped(".claude")
            || (is_for_gemini && (is_grouped(".gemini") || is_grouped(".agents"))) =>
        {
            let host = if is_grouped(".claude") {
                Claude
            } else {
                Gemini
            };
            fault(
                "grouped",
                &[host],
                "its folder is not directly in `skills`",
                "move it up, or link to it from there",
                None,
            )
        }
        None => None,
    }
}

fn of_agent(agent: &Component) -> Option<Fault> {
    let host = match agent.host_folder() {
        Some(".gemini") => Gemini,
        Some(".claude") => Claude,
        // A plugin's agent falls back on its file's name.
        None if agent.has_name || agent.flaw.is_some() => Claude,
        _ => return None,
    };
    let is_misnamed = match host {
        Gemini => {
            !agent.has_name
                || !agent
                    .name
                    .chars()
                    .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "_-".contains(c))
        }
        _ => agent.name.contains(':') || agent.name.starts_with('-'),
    };
    match &agent.flaw {
        Some(Flaw::Broken { reason, line }) => {
            let what = format!("its frontmatter cannot be read ({reason})");
            fault(
                "broken",
                &[host],
                what,
                "mend the YAML between the `---` lines",
                Some(*line),
            )
        }
        _ if agent.description.is_empty() => fault(
            "description",
            &[host],
            "it has no description",
            "add a `description:`",
            Some(1),
        ),
        _ if is_misnamed => fault(
            "name",
            &[host],
            "it has no valid name",
            "give it a `name:` of a-z, 0-9 and `-`",
            agent.line_of("name"),
        ),
        _ => None,
    }
}

pub fn faults(inventory: &Inventory, tree: &Tree<'_>) -> Result<Vec<Instance>> {
    let uses_gemini =
        tree.has(b".gemini")? || tree.has(b"GEMINI.md")? || tree.has(b"gemini-extension.json")?;
    let mut found = Vec::new();
    for one in inventory
        .of(Kind::Skill)
        .iter()
        .chain(inventory.of(Kind::Agent))
    {
        let is_for_gemini = match one.host_folder() {
            Some(host) => matches!(host, ".gemini" | ".agents"),
            None => uses_gemini || one.plugin.is_none(),
        };
        let fault = if one.kind == Kind::Skill {
            of_skill(one, is_for_gemini)
        } else {
            of_agent(one)
        };
        let Some(Fault {
            kind,
            hosts,
            what,
            help,
            line,
        }) = fault
        else {
            continue;
        };
        let titles: Vec<_> = hosts.iter().map(|host| host.title()).collect();
        let verb = if titles.len() == 1 { "drops" } else { "drop" };
        let message = format!(
            "{} {verb} the {} `{}`: {what}",
            crate::text::listed(&titles),
            one.kind.singular(),
            one.stem()
        );
        let group = format!("{}\0{kind}", one.kind.singular());
        let identity = format!("{group}\0{}", one.stem());
        let finding = Finding::new(codes::FRONTMATTER, identity.as_bytes(), message, help);
        found.push(Instance {
            finding: finding.at(&one.path, line),
            group,
            cause: None,
        });
    }
    Ok(found)
}
