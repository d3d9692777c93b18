//! This module traces the cause that a check gave a finding to what the change did.
//!
//! A check knows that a count is wrong, or that a path leads nowhere. Only the change as a whole
//! shows that both come from one skill that was removed.

use std::collections::HashMap;

use anyhow::Result;

use super::components::ComponentChange;
use crate::analysis::Analysis;
use crate::analysis::inventory::InventoryKind;
use crate::analysis::tip::Tip;
use crate::finding::Cause;
use crate::fs::path::RepoPath;

/// A `Deed` is something that the change did, and that findings can come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Deed {
    /// This is a sentence such as "This change moves `docs` to `manual`".
    pub statement: String,
    /// This says what to do about all of its findings.
    pub help: &'static str,
}

/// A `Tracer` knows what the change to one tip did.
pub struct Tracer<'a, 'r> {
    tip: &'a Tip<'r>,
    by_kind: HashMap<InventoryKind, Deed>,
    /// This gives the kind of each removed component, by its folder or its file.
    removed_extents: HashMap<RepoPath, InventoryKind>,
    /// This does the same by its name.
    removed_names: HashMap<String, InventoryKind>,
}

impl<'a, 'r> Tracer<'a, 'r> {
    /// Compares the components of `tip` with those of its base.
    pub fn new(analysis: &Analysis<'r>, tip: &'a Tip<'r>) -> Result<Self> {
        let mut tracer = Self {
            tip,
            by_kind: HashMap::new(),
            removed_extents: HashMap::new(),
            removed_names: HashMap::new(),
        };
        let Some(base) = tip.bases.first() else {
            return Ok(tracer);
        };

        for change in ComponentChange::between(analysis, base.id, tip.tree.id)? {
            let deed = Deed {
                statement: change.describe(),
                help: "bring each place up to date",
            };
            tracer.by_kind.insert(change.kind, deed);

            if InventoryKind::DESCRIBED.contains(&change.kind) {
                for component in &change.removed {
                    tracer
                        .removed_extents
                        .insert(component.extent(), change.kind);
                    tracer
                        .removed_names
                        .insert(component.name.clone(), change.kind);
                }
            }
        }
        Ok(tracer)
    }

    /// Returns what the change did to bring `cause` about, or `None` if that is not known.
    pub fn trace(&self, cause: &Cause) -> Result<Option<Deed>> {
        let kind = match cause {
            Cause::Count { noun, .. } => InventoryKind::named(&noun.to_lowercase()),
            Cause::Listing(noun) => InventoryKind::named(noun),
            Cause::MissingName(name) => self.removed_names.get(name).copied(),
            Cause::MissingPath(path) => match self.removed_component_at(path) {
                Some(kind) => Some(kind),
                None => return self.trace_path(path),
            },
            Cause::Fault { .. } => None,
        };
        Ok(kind.and_then(|kind| self.by_kind.get(&kind).cloned()))
    }

    fn removed_component_at(&self, path: &RepoPath) -> Option<InventoryKind> {
        let mut below_root = path.ancestors().take_while(|step| !step.is_root());
        below_root.find_map(|step| self.removed_extents.get(&step).copied())
    }

    fn trace_path(&self, path: &RepoPath) -> Result<Option<Deed>> {
        let Some(base) = self.tip.bases.first() else {
            return Ok(None);
        };
        if !base.has(path.bytes())? {
            return Ok(None);
        }

        let deed = match self.tip.removal_history()?.successor(path)? {
            Some(successor) => Deed {
                statement: self.describe_move(path.clone(), successor)?,
                help: "point each place at the new path",
            },
            None => Deed {
                statement: format!("This change removes `{}`", self.removed_folder(path)?),
                help: "remove each reference, or point it at what takes its place",
            },
        };
        Ok(Some(deed))
    }

    /// Describes the move of `old` to `new`, as that of a folder if the file only went with it.
    fn describe_move(&self, mut old: RepoPath, mut new: RepoPath) -> Result<String> {
        while old.name() == new.name() && !new.parent().is_root() && self.is_gone(&old.parent())? {
            old = old.parent();
            new = new.parent();
        }
        Ok(format!("This change moves `{old}` to `{new}`"))
    }

    /// Returns the highest folder that went with `path`, or else `path` itself.
    fn removed_folder(&self, path: &RepoPath) -> Result<RepoPath> {
        let mut highest = path.clone();
        while self.is_gone(&highest.parent())? {
            highest = highest.parent();
        }
        Ok(highest)
    }

    fn is_gone(&self, folder: &RepoPath) -> Result<bool> {
        Ok(!folder.is_root() && !self.tip.tree.has(folder.bytes())?)
    }
}
