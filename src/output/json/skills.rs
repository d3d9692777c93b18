//! This module defines the JSON that `steward skills list` and `steward skills match` print.

use serde::Serialize;

use crate::analysis::inventory::{Component, Inventory, InventoryKind};
use crate::analysis::triggers::SkillMatch;

/// An `InventoryJson` is what `steward skills list` prints.
#[derive(Debug, Serialize)]
pub struct InventoryJson {
    skills: Vec<ComponentJson>,
    agents: Vec<ComponentJson>,
    commands: Vec<ComponentJson>,
    rules: Vec<ComponentJson>,
    hooks: Vec<ComponentJson>,
    plugins: Vec<ComponentJson>,
    deprecated: Vec<ComponentJson>,
}

#[derive(Debug, Serialize)]
struct ComponentJson {
    name: String,
    path: String,
}

/// A `SkillMatchesJson` is what `steward skills match` prints.
#[derive(Debug, Serialize)]
pub struct SkillMatchesJson {
    matches: Vec<SkillMatchJson>,
}

#[derive(Debug, Serialize)]
struct SkillMatchJson {
    name: String,
    path: String,
    why: Vec<String>,
}

impl From<&Inventory> for InventoryJson {
    fn from(inventory: &Inventory) -> Self {
        Self {
            skills: list(inventory.of(InventoryKind::Skill)),
            agents: list(inventory.of(InventoryKind::Agent)),
            commands: list(inventory.of(InventoryKind::Command)),
            rules: list(inventory.of(InventoryKind::Rule)),
            hooks: list(inventory.of(InventoryKind::Hook)),
            plugins: list(inventory.of(InventoryKind::Plugin)),
            deprecated: list(&inventory.deprecated),
        }
    }
}

impl From<&[SkillMatch<'_>]> for SkillMatchesJson {
    fn from(matches: &[SkillMatch<'_>]) -> Self {
        let matches = matches.iter().map(|found| SkillMatchJson {
            name: found.skill.name.clone(),
            path: found.skill.path.to_string(),
            why: found.reasons.clone(),
        });
        Self {
            matches: matches.collect(),
        }
    }
}

fn list(components: &[Component]) -> Vec<ComponentJson> {
    components
        .iter()
        .map(|component| ComponentJson {
            name: component.name.clone(),
            path: component.path.to_string(),
        })
        .collect()
}
