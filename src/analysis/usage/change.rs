//! Finds what a change does to the use of files: what it orphans, and what it clears.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashSet;

use super::component::{Assessment, UsageComponent, UsageKind};
use super::flagging::flag_unused;
use super::graph::{UsageGraph, list_files};
use super::lost_references::is_working_note;
use super::successors::find_successors;
use crate::analysis::cache::Analysis;
use crate::analysis::file_role::FileRole;
use crate::analysis::history::History;
use crate::analysis::tip::Tip;
use crate::config::Class;
use crate::fs::path::RepoPath;

/// `ChangeUsage` says how files are used after a change, and how they were used before it.
pub struct ChangeUsage<'a> {
    /// This is the graph of the tip's own tree.
    pub after: UsageGraph<'a>,
    /// There is one graph for each base of the tip. There is none if the tip changes nothing.
    pub before: Vec<UsageGraph<'a>>,
}

impl<'a> ChangeUsage<'a> {
    /// Reads the tip's tree and each of its bases, all under the tip's settings.
    pub fn read(analysis: &Analysis<'_>, tip: &Tip<'a>) -> Result<Self> {
        let settings = &tip.update.config().forest;
        let after = UsageGraph::read(analysis, &tip.tree, settings)?;

        let mut before = Vec::new();
        if !tip.is_unchanged() {
            for base in &tip.bases {
                before.push(UsageGraph::read(analysis, base, settings)?);
            }
        }
        Ok(Self { after, before })
    }

    /// Returns whether the change adds the file at `path`.
    pub fn adds(&self, path: &RepoPath) -> bool {
        self.after.has_file(path) && !self.before.iter().any(|base| base.has_file(path))
    }

    /// Returns the files that the change leaves unreferenced, and then those that only they used.
    fn find_orphans(&self) -> Vec<UsageComponent> {
        let bases = self.before.iter();
        let known: HashSet<&RepoPath> = bases.flat_map(UsageGraph::unreferenced).collect();

        let mut orphans = Vec::new();
        let mut dead = HashSet::default();
        loop {
            let found: Vec<UsageComponent> = self
                .after
                .unreferenced_without(&dead)
                .into_iter()
                .filter(|path| !known.contains(path))
                .filter_map(|path| self.as_orphan(path))
                .collect();
            if found.is_empty() {
                return orphans;
            }

            dead.extend(found.iter().map(|orphan| orphan.path.clone()));
            orphans.extend(found);
        }
    }

    /// Returns a newly unreferenced file as a component, if it is a suspect or worse.
    fn as_orphan(&self, path: &RepoPath) -> Option<UsageComponent> {
        let assessment = match self.after.roles[path] {
            FileRole::Leftover(leftover) => self.after.assess_leftover(path, leftover),
            // Tools look for their settings at the root, whatever names them.
            FileRole::Unknown if path.parent().is_root() => return None,
            _ => self.assess_lost_references(path)?,
        };

        let assessment = self.after.apply_settings(path, assessment);
        if assessment.class < Class::Suspect {
            return None;
        }
        Some(UsageComponent::new(
            path.clone(),
            UsageKind::File,
            assessment,
        ))
    }

    /// Assesses a file by what referred to it before, or returns `None` if only notes did.
    fn assess_lost_references(&self, path: &RepoPath) -> Option<Assessment> {
        let referrers = self
            .before
            .iter()
            .map(|base| base.references.referrers(path))
            .find(|referrers| !referrers.is_empty())?;
        if referrers.iter().all(is_working_note) {
            return None;
        }

        let referrers = list_files(referrers);
        let evidence = [
            format!("before this change it was referred to by {referrers}"),
            self.after.describe_unreferenced(path),
        ];
        Some(Assessment::new(Class::Suspect, evidence))
    }
}

/// Returns the files that a change orphans, and the leftovers and misplaced files that it adds.
pub fn orphaned(tip: &Tip<'_>, usage: &ChangeUsage<'_>) -> Result<Vec<UsageComponent>> {
    let mut components = usage.find_orphans();
    let orphans: HashSet<RepoPath> = components.iter().map(|one| one.path.clone()).collect();

    for path in tip.touched()?.iter() {
        if !usage.adds(path) || orphans.contains(path) {
            continue;
        }

        let active = Assessment::new(Class::Active, []);
        let assessment = usage.after.apply_settings(path, active);
        if assessment.class == Class::Divergent {
            components.push(UsageComponent::new(
                path.clone(),
                UsageKind::File,
                assessment,
            ));
        }
    }

    components.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(components)
}

/// Returns the files that were suspects before a change and no longer are, each with the reason.
pub fn cleared(analysis: &Analysis<'_>, tip: &Tip<'_>) -> Result<BTreeMap<RepoPath, &'static str>> {
    let usage = ChangeUsage::read(analysis, tip)?;
    let mut cleared = BTreeMap::new();
    let Some(before) = usage.before.first() else {
        return Ok(cleared);
    };

    // Reading the history is slow, and most changes clear nothing.
    let unreferenced: HashSet<&RepoPath> = usage.after.unreferenced().into_iter().collect();
    let unreferenced_before = before.unreferenced();
    if unreferenced_before
        .iter()
        .all(|path| unreferenced.contains(path))
    {
        return Ok(cleared);
    }

    let base = &tip.bases[0];
    let successors = find_successors(before.references.index.paths());
    let history = History::read(base, &tip.update.baselines()[..1])?;
    for path in flag_unused(base, before, &history, &successors)?.into_keys() {
        if unreferenced.contains(&path) || !before.stays_suspect(&path) {
            continue;
        }
        if usage.after.has_file(&path) {
            cleared.insert(path, "it is in use again");
            continue;
        }

        // Moving an unused file clears nothing.
        let moved_to = tip.removal_history()?.follow(&path)?;
        if !moved_to.is_some_and(|new_path| unreferenced.contains(&new_path)) {
            cleared.insert(path, "it is removed");
        }
    }
    Ok(cleared)
}
