//! How a change comes to its branch through a forge, which decides whose policy judges it.

use std::collections::HashMap;
use std::sync::Arc;

use crate::config::BranchRules;
use crate::git::{Commit, Oid};

/// With this label, what a pull request loosens is honoured.
pub const LABEL: &str = "steward-approved";

#[derive(Clone, PartialEq)]
pub enum Review {
    /// By this person, who has write access.
    Approved(String),
    Lacking,
    /// With why it could not be learnt.
    Unknown(String),
}

/// A pull request.
pub struct PullRequest {
    pub number: u64,
    pub title: Option<String>,
    pub author: String,
    /// Its branch's short name.
    pub source: String,
    pub is_from_fork: bool,
    pub head: Oid,
    pub review: Review,
    pub has_label: bool,
}

impl PullRequest {
    pub fn is_promotion(&self, rules: &BranchRules, target: Option<&str>) -> bool {
        !self.is_from_fork && self.source == rules.work && target == Some(&rules.release)
    }

    /// On whose word its loosenings count, if on any.
    pub fn backing(&self) -> Option<String> {
        match &self.review {
            Review::Approved(login) => Some(format!("{login} approved this commit")),
            _ => self
                .has_label
                .then(|| format!("the pull request has the label `{LABEL}`")),
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub enum Approval {
    /// Its own policy judges it.
    #[default]
    Own,
    /// The base's policy judges it, and what it loosens waits.
    Held,
    /// What it loosens counts, for this reason.
    Backed(String),
}

#[derive(Clone, Default)]
pub struct PullRequestContext {
    pub approval: Approval,
    /// The open pull request that is being judged.
    pub pull_request: Option<Arc<PullRequest>>,
    /// What merging it would give, which is what is built.
    pub merge: Option<Oid>,
    /// Squashed promotions, of which only the message is new.
    pub squashes: Vec<Commit>,
    /// The commits that merging a pull request put on the branch.
    pub landings: HashMap<Oid, Arc<PullRequest>>,
    /// Why the server could not say which those are.
    pub unasked: Option<String>,
    /// The trees whose rules are enforced, if not the tip's.
    pub rule_trees: Vec<Oid>,
}
