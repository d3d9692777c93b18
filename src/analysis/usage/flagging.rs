//! Flags the files that nothing in use reaches.
//!
//! A module can be used only through an import, so it is flagged for that alone. A script, a page
//! or data can be used by hand, so it takes a second signal.

use anyhow::Result;
use foldhash::HashMap;

use super::component::Assessment;
use super::evidence::describe_referrers;
use super::graph::{DeadFiles, UsageGraph};
use super::hold::Hold;
use super::islands::find_islands;
use super::names;
use super::reach::Reach;
use super::signals::Signals;
use crate::analysis::file_role::FileRole;
use crate::analysis::file_set::FileId;
use crate::analysis::history::{Age, History};
use crate::analysis::inventory::Inventory;
use crate::analysis::language;
use crate::analysis::tree::Tree;
use crate::config::Class;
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
    let flagger = Flagger {
        usage,
        inventory: sources.inventory,
        signals: Signals::gather(tree, usage, sources.history, &reach)?,
    };

    let mut files = HashMap::default();
    for _ in 0..MAX_ROUNDS {
        let mut found = flagger.flag_unreached(&reach, &dead);
        found.extend(flagger.flag_islands(&reach, &dead));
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

/// A `Flagger` decides which unreached files to flag.
struct Flagger<'a> {
    usage: &'a UsageGraph<'a>,
    inventory: &'a Inventory,
    signals: Signals<'a>,
}

impl Flagger<'_> {
    fn flag_unreached(&self, reach: &Reach, dead: &DeadFiles) -> Vec<(FileId, Assessment)> {
        let ids = self.usage.files().ids();
        ids.filter(|id| reach.is_unreached(*id) && !dead.contains(id))
            .filter_map(|id| Some((id, self.assess(id, reach, dead)?)))
            .collect()
    }

    fn flag_islands(&self, reach: &Reach, dead: &DeadFiles) -> Vec<(FileId, Assessment)> {
        let usage = self.usage;
        let mut found = Vec::new();

        for folder in find_islands(usage, reach, dead, self.inventory) {
            // A program is in use for as long as the work on it goes on.
            let is_being_worked_on = usage
                .files()
                .below(&folder)
                .any(|id| usage.role(id) == FileRole::Script && !self.signals.age(id).is_settled());
            if is_being_worked_on {
                continue;
            }

            let is_alone = format!("nothing outside {folder}/ puts anything in it to use");
            for id in usage.files().below(&folder).filter(|id| !dead.contains(id)) {
                let evidence = [describe_referrers(usage, id), is_alone.clone()];
                found.push((id, Assessment::new(Class::Suspect, evidence)));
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
        let age = self.signals.age(id);
        let mut signals = self.signals.against(id);
        let is_suspect = match role {
            FileRole::Module if !reach.lacks_entry(id) => true,
            FileRole::Asset if age.is_settled() && !names::is_emblem(self.usage.path(id)) => true,
            FileRole::OnDemand(_) if language::is_asset(self.usage.path(id)) => {
                signals.extend(self.signals.odd_one_out(id));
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
}

fn describe_age(age: Age) -> String {
    // Commits' clocks can run backwards, which makes the days negative.
    let days = count(usize::try_from(age.days).unwrap_or(0), "day");
    let commits = count(age.commits, "commit");

    let mut evidence = format!("it is unchanged for at least {commits} and {days}");
    if age.is_old {
        evidence += ", over half of the history read";
    }
    evidence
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
            "it is unchanged for at least 30 commits and 0 days"
        );
    }
}
