//! This module says which skills, agents and other components a change adds and removes.

use std::collections::HashSet;

use anyhow::Result;

use crate::analysis::Analysis;
use crate::analysis::inventory::{Component, InventoryKind};
use crate::git::Oid;
use crate::text::{count, join_with_and};

/// A sentence names this many components, and only counts more.
const MAX_NAMED: usize = 3;

/// A `ComponentChange` holds the components of one kind that came and went.
pub struct ComponentChange {
    pub kind: InventoryKind,
    pub added: Vec<Component>,
    pub removed: Vec<Component>,
}

impl ComponentChange {
    /// Returns a change for each kind whose names differ between the trees `old` and `new`.
    pub fn between(analysis: &Analysis<'_>, old: Oid, new: Oid) -> Result<Vec<Self>> {
        let old = analysis.inventory(old)?;
        let new = analysis.inventory(new)?;

        let mut changes = Vec::new();
        for kind in InventoryKind::ALL {
            let added = only_in(new.of(kind), old.of(kind));
            let removed = only_in(old.of(kind), new.of(kind));
            if !added.is_empty() || !removed.is_empty() {
                changes.push(Self {
                    kind,
                    added,
                    removed,
                });
            }
        }
        Ok(changes)
    }

    /// Returns a sentence such as "This change adds the skill `release`".
    pub fn describe(&self) -> String {
        let mut deeds = Vec::new();
        for (verb, components) in [("adds", &self.added), ("removes", &self.removed)] {
            let what = match components.len() {
                0 => continue,
                1 => format!("the {} {}", self.kind.singular(), names_of(components)),
                2..=MAX_NAMED => format!("the {} {}", self.kind.plural(), names_of(components)),
                many => count(many, self.kind.singular()),
            };
            deeds.push(format!("{verb} {what}"));
        }
        format!("This change {}", deeds.join(", and "))
    }
}

/// Lists the names of `components`, each as code.
pub fn names_of(components: &[Component]) -> String {
    let names = components.iter().map(|one| format!("`{}`", one.name));
    join_with_and(&names.collect::<Vec<_>>())
}

/// Returns those of `these` that `others` lacks. One that only moved is in both.
fn only_in(these: &[Component], others: &[Component]) -> Vec<Component> {
    let own_paths: HashSet<_> = these.iter().map(|one| &one.path).collect();
    let kept: HashSet<_> = others.iter().map(|one| (&one.name, &one.path)).collect();
    // Two plugins may each have a component of one name, so a name alone proves no move.
    let moved: HashSet<_> = others
        .iter()
        .filter(|other| !own_paths.contains(&other.path))
        .map(|other| &other.name)
        .collect();

    these
        .iter()
        .filter(|one| !kept.contains(&(&one.name, &one.path)) && !moved.contains(&one.name))
        .cloned()
        .collect()
}
