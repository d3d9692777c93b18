//! Reads the usage graphs on both sides of a change.

use anyhow::Result;

use crate::analysis::cache::Analysis;
use crate::analysis::file_set::FileId;
use crate::analysis::language;
use crate::analysis::link::{Link, LinkKind};
use crate::analysis::references::{ReferenceGraph, line_at};
use crate::analysis::tip::Tip;
use crate::analysis::usage::clusters;
use crate::analysis::usage::component::{Assessment, UsageComponent, UsageKind};
use crate::analysis::usage::graph::UsageGraph;

/// `ChangeUsage` says how files are used after a change, and how they were used before it.
///
/// A mention leaves a module in doubt in a full scan. It does not hide that a change dropped its import.
pub struct ChangeUsage<'a> {
    /// This is the graph of the tip's own tree.
    pub after: UsageGraph<'a>,
    /// There is one graph for each base of the tip. There is none if the tip changes nothing.
    pub before: Vec<UsageGraph<'a>>,
}

impl<'a> ChangeUsage<'a> {
    /// Reads the tip's tree and each of its bases, all under the tip's settings.
    pub fn read(analysis: &Analysis<'a>, tip: &Tip<'a>) -> Result<Self> {
        let settings = &tip.update.config().forest;

        let mut before = Vec::new();
        if !tip.is_unchanged() {
            for base in &tip.bases {
                let usage = UsageGraph::read(analysis, base, settings)?;
                let references = usage.references.clone();
                before.push(usage.without_loose_holds(|link| is_mere_mention(&references, link)));
            }
        }

        // A name that the change itself writes may well be how the module is loaded.
        let usage = UsageGraph::read(analysis, &tip.tree, settings)?;
        let references = usage.references.clone();
        let after = usage.without_loose_holds(|link| {
            let is_in_page = language::is_page(references.files.path(link.from));
            let is_old = || {
                before
                    .iter()
                    .any(|base| was_written(base, &references, link))
            };
            is_mere_mention(&references, link) && (is_in_page || is_old())
        });
        Ok(Self { after, before })
    }

    /// Returns whether the change adds the file `id` of the tip.
    pub(super) fn adds(&self, id: FileId) -> bool {
        let path = self.after.path(id);
        self.before
            .iter()
            .all(|base| base.files().find(path).is_none())
    }

    /// Returns the components of `assessed`, sorted, with their clusters.
    pub(super) fn components(&self, assessed: Vec<(FileId, Assessment)>) -> Vec<UsageComponent> {
        let mut components = Vec::new();
        for (id, assessment) in assessed {
            let path = self.after.path(id).clone();
            components.push(UsageComponent::new(path, UsageKind::File, assessment));
        }

        components.sort_by(|a, b| a.path.cmp(&b.path));
        clusters::assign(&self.after, &mut components);
        components
    }
}

/// Returns whether a loose `link` is a page's mention, or a string in code that is like a module's name.
fn is_mere_mention(references: &ReferenceGraph<'_>, link: Link) -> bool {
    let from = references.files.path(link.from);
    language::is_page(from) || (link.kind == LinkKind::Name && language::is_source(from))
}

/// Returns whether the word that makes `link` was in the same file in `base`.
fn was_written(base: &UsageGraph<'_>, references: &ReferenceGraph<'_>, link: Link) -> bool {
    let Some(old) = base.files().find(references.files.path(link.from)) else {
        return false;
    };
    let texts = (references.files.text(link.from), base.files().text(old));
    match (texts, link.offset) {
        ((Ok(Some(text)), Ok(Some(old_text))), Some(offset)) => {
            old_text.contains(line_at(&text, offset))
        }
        _ => false,
    }
}
