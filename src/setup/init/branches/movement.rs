//! This module works out from history whether a release branch takes only a work branch's commits.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use crate::checks::commit::merge_subject::merged_branch;
use crate::config::BranchRules;
use crate::git::{BRANCHES, Commit, Oid, Repo};
use crate::setup::init::bots;

/// This many of the release branch's latest first parents are looked at.
const MOVES_READ: usize = 20;

/// A promotion is recognised if it brings one of this many of the work branch's first parents.
const WORK_COMMITS_READ: usize = 2000;

/// A team keeps the rule if at most one move in this many breaks it.
const DIRECT_ONE_IN: usize = 10;

/// A project may make this many commits before its work branch, without that being a habit.
const MAX_STARTING_COMMITS: usize = 3;

/// In git-flow, branches in these folders go into the release branch.
const SIDE_FOLDERS: [&str; 2] = ["release", "hotfix"];

/// A `Move` says how one commit came to be a first parent of the release branch.
#[derive(Debug, PartialEq)]
enum Move {
    /// The work branch had it first.
    FastForward,
    /// It merges the work branch.
    Merge { has_stewards_subject: bool },
    /// It squashes the work branch.
    Squash,
    /// It merges a release or hotfix branch, which this glob matches.
    SideMerge { glob: String },
    /// It was made on the release branch, or merges some other branch.
    Direct,
}

/// A `Movement` says how a release branch has moved lately.
#[derive(Debug, Default)]
pub struct Movement {
    /// These are the moves that people made, newest first.
    moves: Vec<(Oid, Move)>,
    /// These programs commit to the release branch.
    pub bots: BTreeSet<String>,
}

impl Movement {
    /// Reads the moves of the release branch of `rules`, whose branches are at the given tips.
    pub fn read(repo: &Repo, rules: &BranchRules, work_tip: Oid, release_tip: Oid) -> Result<Self> {
        let work_line = repo.first_parents(work_tip, WORK_COMMITS_READ)?;
        let release_line = repo.first_parents(release_tip, MOVES_READ)?;
        let evidence = Evidence {
            rules,
            work_commits: work_line.iter().map(|commit| commit.id).collect(),
            work_trees: own_trees(&work_line, &release_line),
            made_on_release: repo.commits_made_on(&format!("{BRANCHES}{}", rules.release)),
        };

        let mut movement = Self::default();
        for commit in release_line {
            if commit.parents.is_empty() {
                break;
            }

            let kind = evidence.classify(&commit);
            if kind == Move::Direct && !commit.is_merge() && bots::is_program(&commit) {
                movement.bots.insert(commit.author);
            } else {
                movement.moves.push((commit.id, kind));
            }
        }
        Ok(movement)
    }

    /// Returns whether the team already lets the release branch move only by promotion.
    pub fn is_by_promotion(&self) -> bool {
        let recent = self.since_first_promotion();
        let Some((_, latest)) = recent.first() else {
            return self.moves.len() < MAX_STARTING_COMMITS;
        };

        // One promotion after a long time without any may have been an exception.
        let direct = self.direct_commits().count();
        let earlier = self.moves.len() - recent.len();
        let is_habit = recent.len() - direct > 1 || earlier < MAX_STARTING_COMMITS;

        is_habit && *latest != Move::Direct && direct * DIRECT_ONE_IN <= recent.len()
    }

    /// Yields the commits that went around the work branch, once promotions had begun.
    pub fn direct_commits(&self) -> impl Iterator<Item = Oid> {
        let recent = self.since_first_promotion().iter();
        recent.filter_map(|(id, kind)| (*kind == Move::Direct).then_some(*id))
    }

    /// Returns whether a promotion has been squashed.
    pub fn squashes(&self) -> bool {
        self.kinds().any(|kind| *kind == Move::Squash)
    }

    /// Returns whether every merge has the subject that steward asks for, or `None` if there is none.
    pub fn keeps_merge_message(&self) -> Option<bool> {
        let verdicts = self.kinds().filter_map(|kind| match kind {
            Move::Merge {
                has_stewards_subject,
            } => Some(*has_stewards_subject),
            Move::SideMerge { .. } => Some(false),
            _ => None,
        });
        verdicts.reduce(|all, one| all && one)
    }

    /// Returns the globs of the branches besides the work branch that may be merged.
    ///
    /// A team that has merged one kind of git-flow's branches will some day merge the other.
    pub fn side_branches(&self) -> BTreeSet<String> {
        let mut globs = BTreeSet::new();
        for kind in self.kinds() {
            if let Move::SideMerge { glob } = kind {
                globs.insert(glob.clone());
                globs.extend(SIDE_FOLDERS.map(|folder| format!("{folder}/**")));
            }
        }
        globs
    }

    fn kinds(&self) -> impl Iterator<Item = &Move> {
        self.moves.iter().map(|(_, kind)| kind)
    }

    fn since_first_promotion(&self) -> &[(Oid, Move)] {
        let oldest = self
            .moves
            .iter()
            .rposition(|(_, kind)| *kind != Move::Direct);
        &self.moves[..oldest.map_or(0, |index| index + 1)]
    }
}

/// `Evidence` is what tells a promotion from a commit that went around the work branch.
struct Evidence<'a> {
    rules: &'a BranchRules,
    /// These are the work branch's first parents.
    work_commits: HashSet<Oid>,
    /// The work branch had these trees without taking them from the release branch.
    work_trees: HashSet<Oid>,
    /// By the reflog, these commits were made while the release branch was checked out.
    made_on_release: HashSet<Oid>,
}

impl Evidence<'_> {
    fn classify(&self, commit: &Commit) -> Move {
        if let Some(&merged) = commit.parents.get(1) {
            return self.classify_merge(commit, merged);
        }

        if self.work_commits.contains(&commit.id) {
            // A work branch that was cut from the release branch has its commits too.
            if self.made_on_release.contains(&commit.id) {
                return Move::Direct;
            }
            return Move::FastForward;
        }

        if self.work_trees.contains(&commit.tree) {
            return Move::Squash;
        }
        Move::Direct
    }

    fn classify_merge(&self, merge: &Commit, merged: Oid) -> Move {
        let promoted = self.rules.promoted_from(merge.subject());
        let named = promoted.or_else(|| merged_branch(merge.subject()));

        if let Some(glob) = named.and_then(side_glob) {
            return Move::SideMerge { glob };
        }
        if named == Some(&self.rules.work) || self.work_commits.contains(&merged) {
            return Move::Merge {
                has_stewards_subject: promoted.is_some(),
            };
        }

        // Git adds "into BRANCH" to the subject of a merge that is made on any but the main branch.
        let is_made_on_release = self.made_on_release.contains(&merge.id)
            || (merge.subject().starts_with("Merge branch '")
                && !merge.subject().contains(" into "));
        if self.work_commits.contains(&merge.id) && !is_made_on_release {
            return Move::FastForward;
        }
        Move::Direct
    }
}

/// Returns the trees of `work_line`, but for those that came of merging `release_line` back.
fn own_trees(work_line: &[Commit], release_line: &[Commit]) -> HashSet<Oid> {
    let released: HashSet<Oid> = release_line.iter().map(|commit| commit.id).collect();
    let merges_back = |commit: &Commit| {
        commit
            .parents
            .iter()
            .skip(1)
            .any(|id| released.contains(id))
    };

    let own = work_line.iter().filter(|commit| !merges_back(commit));
    own.map(|commit| commit.tree).collect()
}

/// Returns the glob for a branch such as `release/1.2` or `hotfix-cart`, or `None` for any other.
fn side_glob(branch: &str) -> Option<String> {
    let (folder, rest) = branch.split_at(branch.find(['/', '-', '_'])?);
    let is_named_after = |known: &str| matches!(folder.strip_prefix(known), Some("" | "s" | "es"));
    if !SIDE_FOLDERS.into_iter().any(is_named_after) {
        return None;
    }

    match &rest[..1] {
        "/" => Some(format!("{folder}/**")),
        separator => Some(format!("{folder}{separator}*")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::sample_id;

    /// Returns whether these moves, oldest first, are kept. `p` is a promotion, and `d` is direct.
    fn is_by_promotion(moves: &str) -> bool {
        let kind = |letter| match letter {
            'p' => (sample_id(1), Move::FastForward),
            _ => (sample_id(2), Move::Direct),
        };
        let movement = Movement {
            moves: moves.chars().rev().map(kind).collect(),
            ..Movement::default()
        };
        movement.is_by_promotion()
    }

    #[test]
    fn promotions_must_be_the_habit_and_the_latest_move() {
        for moves in ["", "dd", "p", "ddp", "ddddddpp", "pppppdpppp"] {
            assert!(is_by_promotion(moves), "{moves}");
        }
        for moves in ["ddd", "dddp", "pdp", "pppppppppd", "pppppddddd"] {
            assert!(!is_by_promotion(moves), "{moves}");
        }
    }

    #[test]
    fn a_release_or_hotfix_branch_has_a_glob() {
        assert_eq!(side_glob("release/1.2").unwrap(), "release/**");
        assert_eq!(side_glob("hotfixes/cart").unwrap(), "hotfixes/**");
        assert_eq!(side_glob("release-1.2").unwrap(), "release-*");
        assert_eq!(side_glob("feature/release"), None);
        assert_eq!(side_glob("released-notes"), None);
    }
}
