//! Finds what a change does to the use of files: what it orphans, adds unused, and clears.

use std::collections::BTreeMap;

use anyhow::Result;

use super::clusters;
use super::component::{Assessment, UsageComponent, UsageKind};
use super::evidence::{describe_referrers, list_files};
use super::flagging::{MAX_ROUNDS, Sources, assess_leftover, flag_unused};
use super::graph::{DeadFiles, UsageGraph};
use super::hold::Hold;
use super::lost_references::is_working_note;
use super::reach::Reach;
use crate::analysis::cache::Analysis;
use crate::analysis::file_role::FileRole;
use crate::analysis::file_set::FileId;
use crate::analysis::history::History;
use crate::analysis::language;
use crate::analysis::link::{Link, LinkKind};
use crate::analysis::references::{ReferenceGraph, line_at};
use crate::analysis::tip::Tip;
use crate::config::Class;
use crate::fs::path::RepoPath;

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
    fn adds(&self, id: FileId) -> bool {
        let path = self.after.path(id);
        self.before
            .iter()
            .all(|base| base.files().find(path).is_none())
    }

    /// Returns the files that the change leaves unreached, and then those that only they used.
    fn find_orphans(&self) -> Vec<(FileId, Assessment)> {
        let traced = |base| (base, Reach::trace(base, &DeadFiles::default()));
        let before: Vec<_> = self.before.iter().map(traced).collect();

        let mut orphans = Vec::new();
        let mut dead = DeadFiles::default();
        for _ in 0..MAX_ROUNDS {
            let reach = Reach::trace(&self.after, &dead);
            let found: Vec<_> = self
                .after
                .files()
                .ids()
                .filter(|id| reach.is_unreached(*id) && !dead.contains(id))
                .filter_map(|id| Some((id, self.assess_orphan(id, &before)?)))
                .collect();
            if found.is_empty() {
                break;
            }

            dead.extend(found.iter().map(|(id, _)| *id));
            orphans.extend(found);
        }
        orphans
    }

    /// Assesses an unreached file, or returns `None` if the change is not the cause.
    fn assess_orphan(&self, id: FileId, before: &[(&UsageGraph<'_>, Reach)]) -> Option<Assessment> {
        let path = self.after.path(id);
        match self.after.role(id) {
            FileRole::Leftover(_) if self.adds(id) => return assess_leftover(&self.after, id),
            FileRole::OnDemand(_) | FileRole::Sample => return None,
            // Tools look for their settings at the root, whatever names them.
            FileRole::Other if path.parent().is_root() => return None,
            _ => {}
        }

        let mut users = Vec::new();
        for (base, reach) in before {
            let Some(old) = base.files().find(path) else {
                continue;
            };
            if reach.is_unreached(old) {
                return None;
            }
            if users.is_empty() {
                users = former_users(base, old);
            }
        }
        if users.iter().all(|user| is_working_note(user)) {
            return None;
        }

        let evidence = [
            format!(
                "before this change it was referred to by {}",
                list_files(&users)
            ),
            describe_referrers(&self.after, id),
        ];
        Some(Assessment::new(Class::Suspect, evidence))
    }

    /// Returns the components of `assessed`, sorted, with their clusters.
    fn components(&self, assessed: Vec<(FileId, Assessment)>) -> Vec<UsageComponent> {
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

/// Returns the files that used the file `id` of `base`, by its path or by a name that they built.
fn former_users<'u>(base: &'u UsageGraph<'_>, id: FileId) -> Vec<&'u RepoPath> {
    let is_asset = base.role(id) == FileRole::Asset;
    let names_own_folder = |link: &Link| {
        let referrers = base.references.referrers_of_folder(&base.path(id).parent());
        referrers.contains(&link.from) && !language::is_page(base.path(link.from))
    };

    let uses = base.holds_on(id).filter(|(link, hold)| match link.kind {
        LinkKind::Computed => true,
        LinkKind::Folder => is_asset && names_own_folder(link),
        _ => *hold == Hold::Firm,
    });
    let mut users: Vec<&RepoPath> = uses.map(|(link, _)| base.path(link.from)).collect();
    users.dedup();
    users
}

/// Returns the files that a change orphans, and the leftovers and misplaced files that it adds.
pub fn orphaned(change: &ChangeUsage<'_>) -> Vec<UsageComponent> {
    let after = &change.after;
    let mut assessed: BTreeMap<FileId, Assessment> = change.find_orphans().into_iter().collect();
    for id in after
        .files()
        .ids()
        .filter(|&id| change.adds(id) && !after.has_verdict(id))
    {
        assessed
            .entry(id)
            .or_insert(Assessment::new(Class::Active, []));
    }

    let settled = assessed
        .into_iter()
        .map(|(id, one)| (id, after.apply_settings(id, one)));
    change.components(
        settled
            .filter(|(_, one)| one.class >= Class::Divergent)
            .collect(),
    )
}

/// Returns the modules, scripts and pictures that a change adds, and that nothing in use reaches.
pub fn unconnected(
    analysis: &Analysis<'_>,
    tip: &Tip<'_>,
    change: &ChangeUsage<'_>,
) -> Result<Vec<UsageComponent>> {
    let after = &change.after;
    let reach = Reach::trace(after, &DeadFiles::default());

    // A file that only moved was as unused before.
    let mut moved = Vec::new();
    if !change.before.is_empty() {
        for lost in tip.lost_paths()? {
            moved.extend(tip.removal_history()?.follow(&lost)?);
        }
    }
    moved.sort_unstable();

    let inventory = analysis.inventory(tip.tree.id)?;
    let is_never_run_by_hand = |id| {
        let path = after.path(id);
        inventory.is_part_of_component(path) || path.parent().lower_name() == "hooks"
    };

    let mut assessed = Vec::new();
    for id in after.files().ids() {
        let is_unused = match after.role(id) {
            FileRole::Module => !reach.lacks_entry(id),
            FileRole::Asset => true,
            FileRole::Script => {
                is_never_run_by_hand(id) && after.references.links_to(id).is_empty()
            }
            _ => false,
        };
        let is_new = || change.adds(id) && moved.binary_search(after.path(id)).is_err();

        if is_unused && reach.is_unreached(id) && is_new() && !after.has_verdict(id) {
            let evidence = [describe_referrers(after, id)];
            assessed.push((id, Assessment::new(Class::Suspect, evidence)));
        }
    }
    Ok(change.components(assessed))
}

/// Returns the files that were suspects before a change and no longer are, each with the reason.
pub fn cleared<'a>(
    analysis: &Analysis<'a>,
    tip: &Tip<'a>,
) -> Result<BTreeMap<RepoPath, &'static str>> {
    let change = ChangeUsage::read(analysis, tip)?;
    let mut cleared = BTreeMap::new();
    let Some(before) = change.before.first() else {
        return Ok(cleared);
    };

    let reach_after = Reach::trace(&change.after, &DeadFiles::default());
    let is_unreached_after = |path: &RepoPath| {
        let id = change.after.files().find(path);
        id.is_some_and(|id| reach_after.is_unreached(id))
    };

    // Reading the history is slow, and most changes clear nothing.
    let reach_before = Reach::trace(before, &DeadFiles::default());
    let mut unreached = before
        .files()
        .ids()
        .filter(|&id| reach_before.is_unreached(id));
    if unreached.all(|id| is_unreached_after(before.path(id))) {
        return Ok(cleared);
    }

    let base = &tip.bases[0];
    let sources = Sources {
        inventory: &*analysis.inventory(base.id)?,
        history: &History::read(base, &tip.update.baselines()[..1])?,
    };
    for id in flag_unused(base, before, sources, DeadFiles::default())?
        .files
        .into_keys()
    {
        let path = before.path(id);
        if let Some(kept) = change.after.files().find(path) {
            if reach_after.is_firm(kept) && !reach_before.is_firm(id) {
                cleared.insert(path.clone(), "it is in use again");
            }
            continue;
        }

        // Moving an unused file clears nothing.
        let moved_to = tip.removal_history()?.follow(path)?;
        if !moved_to.is_some_and(|new_path| is_unreached_after(&new_path)) {
            cleared.insert(path.clone(), "it is removed");
        }
    }
    Ok(cleared)
}
