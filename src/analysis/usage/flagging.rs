//! Flags the files that nothing in use reaches.
//!
//! A module can be used only through an import, so it is flagged for that alone. A script, a page
//! or data can be used by hand, so it takes a second signal.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::component::Assessment;
use super::evidence::describe_referrers;
use super::graph::{DeadFiles, UsageGraph};
use super::hold::Hold;
use super::islands::find_islands;
use super::lost_references::{LostReference, find_lost_references};
use super::names;
use super::peers::Peers;
use super::reach::Reach;
use super::successors::{Successors, find_successors};
use crate::analysis::file_role::FileRole;
use crate::analysis::file_set::FileId;
use crate::analysis::history::{Age, History};
use crate::analysis::inventory::Inventory;
use crate::analysis::near_duplicates::{self, NEAR_DUPLICATE_SIMILARITY};
use crate::analysis::tree::Tree;
use crate::analysis::{conventions, language};
use crate::config::Class;
use crate::git::{self, Ignores};
use crate::text::count;

/// Flagging one script can leave another with no reference. This is followed for so many steps.
pub(super) const MAX_ROUNDS: usize = 8;
/// With this many signals, an old file is deadwood rather than a suspect.
const MIN_DEADWOOD_SIGNALS: usize = 2;

/// `Flagged` holds the files that seem unused, and what is reached without them.
#[derive(Debug)]
pub struct Flagged {
    /// This holds each such file, before the records and `steward.toml` have their say.
    pub files: HashMap<FileId, Assessment>,
    /// This says what is reached once those files are gone.
    pub reach: Reach,
}

/// `Sources` holds what flagging reads, besides the tree and its graph.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub inventory: &'a Inventory,
    pub history: &'a History,
}

/// Flags the files of `usage` that seem unused. The `dead` files keep nothing in use.
pub fn flag_unused(
    tree: &Tree<'_>,
    usage: &UsageGraph<'_>,
    sources: Sources<'_>,
    mut dead: DeadFiles,
) -> Result<Flagged> {
    let mut reach = Reach::trace(usage, &dead);
    let signals = Signals::gather(tree, usage, sources, &reach)?;

    let mut files = HashMap::default();
    for _ in 0..MAX_ROUNDS {
        let mut found = signals.flag_unreached(&reach, &dead);
        found.extend(signals.flag_islands(&reach, &dead));
        if found.is_empty() {
            break;
        }

        for (id, assessment) in found {
            dead.insert(id);
            files.entry(id).or_insert(assessment);
        }
        reach = Reach::trace(usage, &dead);
    }
    Ok(Flagged { files, reach })
}

/// Assesses a leftover that nothing in use needs, which takes no other signal.
pub(super) fn assess_leftover(usage: &UsageGraph<'_>, id: FileId) -> Option<Assessment> {
    let FileRole::Leftover(leftover) = usage.role(id) else {
        return None;
    };
    let evidence = [leftover.evidence.to_owned(), describe_referrers(usage, id)];
    Some(Assessment::new(Class::Deadwood, evidence))
}

/// `Signals` holds all that is known against the files of one tree.
struct Signals<'a> {
    usage: &'a UsageGraph<'a>,
    sources: Sources<'a>,
    successors: Successors,
    peers: Peers,
    lost_references: HashMap<FileId, LostReference>,
    /// This holds the evidence for each file that is a near copy of one in use.
    copies: HashMap<FileId, String>,
    /// These are the files that a `.gitignore` excludes.
    ignored: HashSet<FileId>,
}

impl<'a> Signals<'a> {
    fn gather(
        tree: &Tree<'_>,
        usage: &'a UsageGraph<'a>,
        sources: Sources<'a>,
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
            sources,
            successors: find_successors(files),
            peers: Peers::count(usage),
            lost_references: find_lost_references(tree.repo(), files, sources.history, &orphans)?,
            copies: find_copies(tree, usage, reach)?,
            ignored: find_ignored(tree, usage, reach)?,
        })
    }

    fn flag_unreached(&self, reach: &Reach, dead: &DeadFiles) -> Vec<(FileId, Assessment)> {
        let ids = self.usage.files().ids();
        ids.filter(|id| reach.is_unreached(*id) && !dead.contains(id))
            .filter_map(|id| Some((id, self.assess(id, reach, dead)?)))
            .collect()
    }

    fn flag_islands(&self, reach: &Reach, dead: &DeadFiles) -> Vec<(FileId, Assessment)> {
        let usage = self.usage;
        let mut found = Vec::new();

        for folder in find_islands(usage, reach, dead, self.sources.inventory) {
            // A program is in use for as long as the work on it goes on.
            let is_being_worked_on = usage
                .files()
                .below(&folder)
                .any(|id| usage.role(id) == FileRole::Script && !self.age(id).is_settled());
            if is_being_worked_on {
                continue;
            }

            let evidence = format!("nothing in use outside {folder}/ refers to anything in it");
            for id in usage.files().below(&folder).filter(|id| !dead.contains(id)) {
                found.push((id, Assessment::new(Class::Suspect, [evidence.clone()])));
            }
        }
        found
    }

    /// Assesses an unreached file, or returns `None` if it may be in use all the same.
    fn assess(&self, id: FileId, reach: &Reach, dead: &DeadFiles) -> Option<Assessment> {
        if let Some(leftover) = assess_leftover(self.usage, id) {
            return Some(leftover);
        }

        let role = self.usage.role(id);
        let age = self.age(id);
        let mut signals = self.signals_against(id, role, age);
        let is_suspect = match role {
            FileRole::Module if !reach.lacks_entry(id) => true,
            FileRole::Asset if age.is_settled() && !names::is_emblem(self.usage.path(id)) => true,
            FileRole::OnDemand(_) if language::is_asset(self.usage.path(id)) => {
                signals.extend(self.odd_one_out(id, age));
                !signals.is_empty()
            }
            FileRole::OnDemand(_) | FileRole::Sample | FileRole::Start(_) | FileRole::Test => false,
            _ => !signals.is_empty() || self.goes_with_dead_file(id, dead),
        };
        if !is_suspect {
            return None;
        }

        let class = if signals.len() >= MIN_DEADWOOD_SIGNALS && age.is_old {
            Class::Deadwood
        } else if signals.is_empty() && !age.is_settled() && self.usage.is_outside_topology(id) {
            // A new file in the wrong place is first of all misplaced.
            Class::Divergent
        } else {
            Class::Suspect
        };
        let mut evidence = vec![describe_referrers(self.usage, id)];
        evidence.extend(signals);
        if age.is_settled() {
            evidence.push(describe_age(age));
        }
        Some(Assessment::new(class, evidence))
    }

    /// Returns whether dead code used the unreached file `id`, or a dead page showed it.
    fn goes_with_dead_file(&self, id: FileId, dead: &DeadFiles) -> bool {
        let usage = self.usage;
        let role = usage.role(id);

        // Tools find the settings at the root, whatever else reads them.
        if role == FileRole::Other && usage.path(id).parent().is_root() {
            return false;
        }
        usage.holds_on(id).any(|(link, hold)| {
            let is_use = usage.role(link.from).is_code() || role == FileRole::Asset;
            hold == Hold::Firm && dead.contains(&link.from) && is_use && role != FileRole::Page
        })
    }

    /// Returns the evidence if the asset's name is nowhere, though those beside it are named.
    fn odd_one_out(&self, id: FileId, age: Age) -> Option<String> {
        let path = self.usage.path(id);
        let is_spelled = self.usage.references.is_spelled_elsewhere(id);
        if is_spelled || !age.is_settled() || names::is_emblem(path) {
            return None;
        }
        self.peers.odd_one_out(path)
    }

    /// Returns the evidence of each signal other than age.
    fn signals_against(&self, id: FileId, role: FileRole, age: Age) -> Vec<String> {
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

    fn age(&self, id: FileId) -> Age {
        self.sources.history.age(self.usage.path(id))
    }
}

fn describe_age(age: Age) -> String {
    // Commits' clocks can run backwards, which makes the days negative.
    let days = count(usize::try_from(age.days).unwrap_or(0), "day");
    let commits = count(age.commits, "commit");

    let mut evidence = format!("it is unchanged for {commits} and {days}");
    if age.is_old {
        evidence += ", over half of the history read";
    }
    evidence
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_is_never_negative() {
        let age = Age {
            commits: 30,
            days: -2,
            is_old: false,
        };
        assert_eq!(
            describe_age(age),
            "it is unchanged for 30 commits and 0 days"
        );
    }
}
