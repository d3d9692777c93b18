//! Gathers the second signals: what speaks against a file, besides that nothing reaches it.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::graph::UsageGraph;
use super::lost_references::{LostReference, find_lost_references};
use super::names;
use super::peers::Peers;
use super::reach::Reach;
use super::successors::{Successors, find_successors};
use crate::analysis::file_role::FileRole;
use crate::analysis::file_set::FileId;
use crate::analysis::history::{Age, History};
use crate::analysis::near_duplicates::{self, NEAR_DUPLICATE_SIMILARITY};
use crate::analysis::tree::Tree;
use crate::analysis::{conventions, language};
use crate::git::{self, Ignores};

/// `Signals` holds all that is known against the files of one tree.
pub struct Signals<'a> {
    usage: &'a UsageGraph<'a>,
    history: &'a History,
    successors: Successors,
    peers: Peers,
    lost_references: HashMap<FileId, LostReference>,
    /// This holds the evidence for each file that is a near copy of one in use.
    copies: HashMap<FileId, String>,
    /// These are the files that a `.gitignore` excludes.
    ignored: HashSet<FileId>,
}

impl<'a> Signals<'a> {
    /// Gathers the signals against the files that `reach` does not show to be in use.
    pub fn gather(
        tree: &Tree<'_>,
        usage: &'a UsageGraph<'a>,
        history: &'a History,
        reach: &Reach,
    ) -> Result<Self> {
        let files = usage.files();
        let is_traceable = |id| usage.role(id).is_code() || language::is_asset(usage.path(id));
        let orphans: Vec<FileId> = files
            .ids()
            .filter(|&id| reach.is_unreached(id) && is_traceable(id))
            .collect();

        Ok(Self {
            usage,
            history,
            successors: find_successors(files),
            peers: Peers::count(usage),
            lost_references: find_lost_references(tree.repo(), files, history, &orphans)?,
            copies: find_copies(tree, usage, reach)?,
            ignored: find_ignored(tree, usage, reach)?,
        })
    }

    /// Returns the evidence if the asset's name is nowhere, though those beside it are named.
    pub fn odd_one_out(&self, id: FileId) -> Option<String> {
        let path = self.usage.path(id);
        let is_spelled = self.usage.references.is_spelled_elsewhere(id);
        if is_spelled || !self.age(id).is_settled() || names::is_emblem(path) {
            return None;
        }
        self.peers.odd_one_out(path)
    }

    /// Returns the evidence of each signal other than age.
    pub fn against(&self, id: FileId) -> Vec<String> {
        let (role, age) = (self.usage.role(id), self.age(id));
        let mut signals = Vec::new();

        if let Some(lost) = self.lost_references.get(&id)
            && self.is_loss_a_signal(lost, id, age)
        {
            let commit = git::short_id(lost.commit);
            let from = &lost.from;
            let reference = if self.usage.references.links_to(id).is_empty() {
                "the last reference"
            } else {
                "a reference"
            };
            signals.push(format!("{commit} removed {reference} to it, from {from}"));
        }

        // Pages and data are often alike by design, so for them the name has to agree.
        let name_signal = self.name_signal(id, role, age);
        if name_signal.is_some() || !matches!(role, FileRole::Other | FileRole::Page) {
            signals.extend(self.copies.get(&id).cloned());
        }
        signals.extend(name_signal);

        if self.ignored.contains(&id) {
            signals.push("it is tracked, though a .gitignore excludes it".to_owned());
        }
        signals
    }

    fn name_signal(&self, id: FileId, role: FileRole, age: Age) -> Option<String> {
        let path = self.usage.path(id);
        let successor = self.successors.get(&id).map(|&id| self.usage.path(id));
        let marked = names::marked_as_disused(path, role, successor);
        if let Some(evidence) = marked.or_else(|| names::experiment(path, role)) {
            return Some(evidence);
        }

        // A second try or a note is in use for as long as the work goes on.
        if !age.is_settled() {
            return None;
        }
        names::second_try(path, self.usage.files()).or_else(|| names::one_off(path, role))
    }

    /// Returns whether losing a reference speaks against the file `id`.
    fn is_loss_a_signal(&self, lost: &LostReference, id: FileId, age: Age) -> bool {
        // A file that was edited since was plainly still wanted then.
        if age.commits < lost.commits_ago {
            return false;
        }

        // Pages are rewritten for many reasons. A script needs no page in order to be run, and one
        // at the root needs no reference at all.
        let was_in_page = conventions::is_markdown(&lost.from);
        match self.usage.role(id) {
            FileRole::Script => !was_in_page && !self.usage.path(id).parent().is_root(),
            FileRole::Module => !was_in_page,
            _ => true,
        }
    }

    /// Returns how long the file `id` has gone unchanged.
    pub fn age(&self, id: FileId) -> Age {
        self.history.age(self.usage.path(id))
    }
}

/// Returns the evidence for each file that is a near copy of a file that is surely in use.
fn find_copies(
    tree: &Tree<'_>,
    usage: &UsageGraph<'_>,
    reach: &Reach,
) -> Result<HashMap<FileId, String>> {
    let mut copies = HashMap::default();

    // The most similar pair comes first, and is the one to report.
    for pair in near_duplicates::find(tree, NEAR_DUPLICATE_SIMILARITY)? {
        let [Some(first), Some(second)] =
            pair.paths.each_ref().map(|path| usage.files().find(path))
        else {
            continue;
        };

        for (copy, original) in [(first, second), (second, first)] {
            // One name in two folders is a mirror or a translation more often than a leftover.
            let is_namesake = usage.path(copy).name() == usage.path(original).name();
            let is_mirror = is_namesake && usage.role(copy) != FileRole::Module;
            if is_mirror || !reach.is_firm(original) {
                continue;
            }

            let (percent, original) = (pair.percent(), usage.path(original));
            let evidence = format!("it is {percent:.0}% the same as {original}, which is in use");
            copies.entry(copy).or_insert(evidence);
        }
    }
    Ok(copies)
}

/// Returns the files that the tree's own `.gitignore` files exclude, and that may be unused.
fn find_ignored(tree: &Tree<'_>, usage: &UsageGraph<'_>, reach: &Reach) -> Result<HashSet<FileId>> {
    let mut ignores = Ignores::of(tree.repo(), tree.id);
    let mut ignored = HashSet::default();
    for id in usage.files().ids() {
        if !reach.is_firm(id) && ignores.excluding_pattern(usage.path(id))?.is_some() {
            ignored.insert(id);
        }
    }
    Ok(ignored)
}
