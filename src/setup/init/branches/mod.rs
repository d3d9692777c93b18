//! This module tells trunk-based work, dev→master and git-flow apart, and drafts `[branch]`.

mod movement;
mod table;

use anyhow::{Result, ensure};

pub use self::table::{add_to_existing, draft};

use self::movement::Movement;
use super::main_line;
use crate::config::{BranchRules, USUAL_TRUNKS};
use crate::git::{Oid, Repo};

/// These are the usual names of a work branch. The first is the default.
const WORK_NAMES: [&str; 3] = ["dev", "develop", "development"];

/// `BranchOptions` are what the user asked of the branch policy.
#[derive(Debug, Default)]
pub struct BranchOptions {
    /// This says whether to set up promotions even if history shows none.
    pub force: bool,
    pub work: Option<String>,
    pub release: Option<String>,
    /// This says whether a promotion needs an approval.
    pub review: bool,
}

impl BranchOptions {
    /// Returns whether the user asked for promotions, which each of the options implies.
    pub(super) fn is_requested(&self) -> bool {
        self.force || self.review || self.work.is_some() || self.release.is_some()
    }
}

/// A `Workflow` is the way in which a team uses its branches.
#[derive(Debug)]
pub struct Workflow {
    /// This branch is guarded whatever else is.
    default_branch: String,
    /// These rules are `None` for a team that works on its default branch.
    promotion: Option<BranchRules>,
    /// This branch is named like a work branch, but the default branch does not move by it.
    bypassed_branch: Option<String>,
    /// This is how the release branch has moved. It is empty if there is none.
    movement: Movement,
}

impl Workflow {
    /// Finds the workflow that history shows, or else the one that `options` ask for.
    pub fn detect(repo: &Repo, options: &BranchOptions) -> Result<Self> {
        let mut workflow = Self {
            default_branch: main_line::default_branch(repo),
            promotion: None,
            bypassed_branch: None,
            movement: Movement::default(),
        };

        for work in workflow.work_candidates(repo, options) {
            let Some(release) = workflow.choose_release(repo, options, &work) else {
                continue;
            };
            ensure!(
                work != release && repo.is_branch_name(&work) && repo.is_branch_name(&release),
                "--work and --release name two different branches, like dev and master"
            );
            let rules = BranchRules {
                work,
                release,
                review: options.review,
                ..BranchRules::default()
            };

            let movement = read_movement(repo, &rules)?;
            tracing::info!("{} has moved like this: {movement:?}", rules.release);
            if options.is_requested() || movement.is_by_promotion() {
                workflow.promotion = Some(fitted_to(&movement, rules, options));
                workflow.movement = movement;
                break;
            }
            if rules.work != workflow.default_branch {
                workflow.bypassed_branch = Some(rules.work);
            }
        }
        Ok(workflow)
    }

    /// Returns the branch that the team commits its work to.
    pub fn work_branch(&self) -> &str {
        let rules = self.promotion.as_ref();
        rules.map_or(&self.default_branch, |rules| &rules.work)
    }

    /// Yields the programs that commit to the release branch.
    pub fn release_bots(&self) -> impl Iterator<Item = &String> {
        self.movement.bots.iter()
    }

    /// Yields the recent commits that the policy would have kept off the release branch.
    pub fn direct_commits(&self) -> impl Iterator<Item = Oid> {
        self.movement.direct_commits()
    }

    /// Returns the branches that may be the work branch, with the likeliest first.
    fn work_candidates(&self, repo: &Repo, options: &BranchOptions) -> Vec<String> {
        if let Some(name) = &options.work {
            return vec![name.clone()];
        }

        let mut names = WORK_NAMES.map(str::to_owned).to_vec();
        names.retain(|name| main_line::tip(repo, name).is_some());
        names.sort_by_key(|name| *name != self.default_branch);

        if names.is_empty() && options.is_requested() {
            names.push(WORK_NAMES[0].to_owned());
        }
        names
    }

    fn choose_release(&self, repo: &Repo, options: &BranchOptions, work: &str) -> Option<String> {
        if options.release.is_some() {
            return options.release.clone();
        }
        if self.default_branch != work {
            return Some(self.default_branch.clone());
        }

        let mut usual = USUAL_TRUNKS.into_iter();
        match usual.find(|name| *name != work && main_line::tip(repo, name).is_some()) {
            Some(name) => Some(name.to_owned()),
            None => options
                .is_requested()
                .then(|| BranchRules::default().release),
        }
    }
}

fn read_movement(repo: &Repo, rules: &BranchRules) -> Result<Movement> {
    let work = main_line::tip(repo, &rules.work);
    let release = main_line::tip(repo, &rules.release);

    match work.zip(release) {
        Some((work, release)) => Movement::read(repo, rules, work, release),
        None => Ok(Movement::default()),
    }
}

/// Returns `rules` with room for each way in which the team promotes.
fn fitted_to(movement: &Movement, rules: BranchRules, options: &BranchOptions) -> BranchRules {
    let side_branches = Vec::from_iter(movement.side_branches());

    BranchRules {
        squash: movement.squashes(),
        hotfix: side_branches.try_into().expect("these globs are valid"),
        // With no merge to go by, only a team that asks for the policy gets this part of it.
        merge_message: movement
            .keeps_merge_message()
            .unwrap_or(options.is_requested()),
        ..rules
    }
}
