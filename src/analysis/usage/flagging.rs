//! Flags the unreferenced files that show a second signal of disuse.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::component::Assessment;
use super::graph::UsageGraph;
use super::lost_references::{LostReference, find_lost_references};
use super::names;
use super::successors::Successors;
use crate::analysis::conventions;
use crate::analysis::file_role::FileRole;
use crate::analysis::history::{Age, History};
use crate::analysis::near_duplicates::{self, NEAR_DUPLICATE_SIMILARITY};
use crate::analysis::tree::Tree;
use crate::config::Class;
use crate::fs::path::RepoPath;
use crate::git::{self, Ignores};
use crate::text::count;

/// Flagging follows the references of flagged files for this many steps.
const MAX_ROUNDS: usize = 4;
/// With this many signals, an old file is deadwood rather than a suspect.
const MIN_DEADWOOD_SIGNALS: usize = 2;

/// Returns the files of `tree` that seem unused, before `steward.toml`'s verdicts apply to them.
pub fn flag_unused(
    tree: &Tree<'_>,
    usage: &UsageGraph<'_>,
    history: &History,
    successors: &Successors<'_>,
) -> Result<HashMap<RepoPath, Assessment>> {
    let orphans = usage.unreferenced();
    let mut traceable = orphans.clone();
    traceable.retain(|path| usage.roles[*path].expects_reference());
    let index = &usage.references.index;

    let signals = UsageSignals {
        usage,
        history,
        successors,
        lost_references: find_lost_references(tree.repo(), index, history, &traceable)?,
        copies: find_copies(tree, usage, &orphans)?,
        ignored: find_ignored(tree, usage)?,
    };
    Ok(signals.flag(&orphans))
}

/// `UsageSignals` holds all that is known against the files of one tree.
struct UsageSignals<'a> {
    usage: &'a UsageGraph<'a>,
    history: &'a History,
    successors: &'a Successors<'a>,
    lost_references: HashMap<RepoPath, LostReference>,
    /// This holds the evidence for each file that is a near copy of one in use.
    copies: HashMap<RepoPath, String>,
    /// These are the files that a `.gitignore` excludes.
    ignored: HashSet<&'a RepoPath>,
}

impl UsageSignals<'_> {
    fn flag(&self, orphans: &[&RepoPath]) -> HashMap<RepoPath, Assessment> {
        let mut flagged = HashMap::default();
        self.flag_each(orphans, &mut flagged);

        // What only flagged files refer to goes with them, if it has a signal of its own.
        for _ in 0..MAX_ROUNDS {
            let dead: HashSet<RepoPath> = flagged
                .keys()
                .filter(|path| self.usage.stays_suspect(path))
                .cloned()
                .collect();

            let count_before = flagged.len();
            self.flag_each(&self.usage.unreferenced_without(&dead), &mut flagged);
            if flagged.len() == count_before {
                break;
            }
        }
        flagged
    }

    fn flag_each(&self, paths: &[&RepoPath], flagged: &mut HashMap<RepoPath, Assessment>) {
        for &path in paths {
            if !flagged.contains_key(path)
                && let Some(assessment) = self.assess(path)
            {
                flagged.insert(path.clone(), assessment);
            }
        }
    }

    /// Assesses an unreferenced file, or returns `None` if nothing else speaks against it.
    fn assess(&self, path: &RepoPath) -> Option<Assessment> {
        let role = self.usage.roles[path];
        if let FileRole::Leftover(leftover) = role {
            return Some(self.usage.assess_leftover(path, leftover));
        }

        let age = self.history.age(path);
        let signals = self.signals_against(path, role, age);
        if signals.is_empty() && !is_age_a_signal(path, role, age) {
            return None;
        }

        let class = if signals.len() >= MIN_DEADWOOD_SIGNALS && age.is_old {
            Class::Deadwood
        } else {
            Class::Suspect
        };
        let mut evidence = vec![self.usage.describe_unreferenced(path)];
        evidence.extend(signals);
        if age.is_settled() {
            evidence.push(describe_age(age));
        }
        Some(Assessment::new(class, evidence))
    }

    /// Returns the evidence of each signal other than age.
    fn signals_against(&self, path: &RepoPath, role: FileRole, age: Age) -> Vec<String> {
        let mut signals = Vec::new();

        if let Some(lost) = self.lost_references.get(path)
            && is_loss_a_signal(lost, path, role, age)
        {
            let commit = git::short_id(lost.commit);
            let from = &lost.from;
            signals.push(format!(
                "{commit} removed the last reference to it, from {from}"
            ));
        }

        // Pages and data are often alike by design, so for them the name has to agree.
        let name_signal = self.name_signal(path, role, age);
        if name_signal.is_some() || !matches!(role, FileRole::Unknown | FileRole::Page) {
            signals.extend(self.copies.get(path).cloned());
        }
        signals.extend(name_signal);

        if self.ignored.contains(path) {
            signals.push("it is tracked, though a .gitignore excludes it".to_owned());
        }
        signals
    }

    fn name_signal(&self, path: &RepoPath, role: FileRole, age: Age) -> Option<String> {
        let successor = self.successors.get(path).copied();
        if let Some(evidence) = names::marked_as_disused(path, role, successor) {
            return Some(evidence);
        }

        // A second try or a note is in use for as long as the work goes on.
        if !age.is_settled() {
            return None;
        }
        names::second_try(path, &self.usage.references.index).or_else(|| names::one_off(path, role))
    }
}

/// Returns whether losing its last reference speaks against the file at `path`.
fn is_loss_a_signal(lost: &LostReference, path: &RepoPath, role: FileRole, age: Age) -> bool {
    // A file that was edited since is plainly still wanted.
    if age.commits < lost.commits_ago {
        return false;
    }

    // Pages are rewritten for many reasons. A script needs no page in order to be run, and one at
    // the root needs no reference at all.
    let was_in_page = conventions::is_markdown(&lost.from);
    match role {
        FileRole::Script => !was_in_page && !path.parent().is_root(),
        FileRole::Module => !was_in_page || age.is_old,
        _ => true,
    }
}

/// Returns whether its age alone makes an unreferenced file a suspect.
fn is_age_a_signal(path: &RepoPath, role: FileRole, age: Age) -> bool {
    let is_stray_media = role == FileRole::Media && path.parent().is_root();
    if is_stray_media {
        age.is_settled()
    } else {
        age.is_old && role.needs_reference()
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

/// Returns the evidence for each file that is a near copy of a file that is not among `orphans`.
fn find_copies(
    tree: &Tree<'_>,
    usage: &UsageGraph<'_>,
    orphans: &[&RepoPath],
) -> Result<HashMap<RepoPath, String>> {
    let orphans: HashSet<&RepoPath> = orphans.iter().copied().collect();
    let mut copies = HashMap::default();

    // The most similar pair comes first, and is the one to report.
    for pair in near_duplicates::find(tree, NEAR_DUPLICATE_SIMILARITY)? {
        let [first, second] = &pair.paths;
        for (copy, original) in [(first, second), (second, first)] {
            // One name in two folders is a mirror or a translation more often than a leftover.
            let is_mirror = copy.name() == original.name() && usage.roles[copy] != FileRole::Module;
            if is_mirror || orphans.contains(original) || copies.contains_key(copy) {
                continue;
            }

            let percent = pair.percent();
            let evidence = format!("it is {percent:.0}% the same as {original}, which is in use");
            copies.insert(copy.clone(), evidence);
        }
    }
    Ok(copies)
}

/// Returns the files that the tree's own `.gitignore` files exclude, and that nothing loads.
fn find_ignored<'u>(tree: &Tree<'_>, usage: &'u UsageGraph<'_>) -> Result<HashSet<&'u RepoPath>> {
    let mut ignores = Ignores::of(tree.repo(), tree.id);
    let mut ignored = HashSet::default();
    for (path, role) in &usage.roles {
        if !role.is_loaded() && ignores.excluding_pattern(path)?.is_some() {
            ignored.insert(path);
        }
    }
    Ok(ignored)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Forest;

    /// Flags `files` by their names and ages alone, and returns each as `CLASS PATH`.
    fn flagged(files: &[(&str, FileRole, &str)], history: &History) -> Vec<String> {
        let settings = Forest::default();
        let usage = UsageGraph::sample(&settings, files);
        let signals = UsageSignals {
            usage: &usage,
            history,
            successors: &Successors::default(),
            lost_references: HashMap::default(),
            copies: HashMap::default(),
            ignored: HashSet::default(),
        };

        let mut lines: Vec<_> = signals
            .flag(&usage.unreferenced())
            .iter()
            .map(|(path, assessment)| format!("{} {path}", assessment.class.name()))
            .collect();
        lines.sort();
        lines
    }

    #[test]
    fn age_alone_flags_modules_and_media_only() {
        let files = [
            ("src/a.py", FileRole::Module, ""),
            ("art/b.png", FileRole::Media, ""),
            ("ops/c.sh", FileRole::Script, ""),
            ("docs/d.md", FileRole::Page, ""),
            ("data/e.csv", FileRole::Unknown, ""),
        ];

        assert!(flagged(&files, &History::sample(9, 0, &[])).is_empty());
        assert_eq!(
            flagged(&files, &History::sample(10, 0, &[])),
            ["SUSPECT art/b.png", "SUSPECT src/a.py"]
        );
    }

    #[test]
    fn a_picture_at_the_root_needs_only_thirty_quiet_commits() {
        let files = [
            ("README.md", FileRole::Page, "![](logo.png)"),
            ("logo.png", FileRole::Media, ""),
            ("shot.png", FileRole::Media, ""),
            ("docs/shot2.png", FileRole::Media, ""),
        ];
        let history = |age| History::sample(71, 0, &files.map(|(path, ..)| (path, age)));

        assert!(flagged(&files, &history(29)).is_empty());
        assert_eq!(flagged(&files, &history(30)), ["SUSPECT shot.png"]);
    }

    #[test]
    fn what_a_flagged_file_refers_to_needs_a_signal_of_its_own() {
        let files = [
            ("src/a_old.py", FileRole::Module, "import b_old, c"),
            ("src/b_old.py", FileRole::Module, ""),
            ("src/c.py", FileRole::Module, ""),
        ];

        assert_eq!(
            flagged(&files, &History::sample(1, 0, &[])),
            ["SUSPECT src/a_old.py", "SUSPECT src/b_old.py"]
        );
    }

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
