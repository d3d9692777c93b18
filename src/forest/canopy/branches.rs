//! Counts the commits of each branch that are not released yet.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::config::Config;
use crate::git::{BRANCHES, Oid, Repo, TRACKING_REFS};
use crate::scope;

/// `Branches` holds the local branches and the work branch, compared with the release branch.
#[derive(Debug, Default)]
pub struct Branches {
    /// This is the branch that the others are compared with, such as `origin/master`. It is the
    /// work branch if there is no release branch, and `None` if there is neither.
    pub release: Option<String>,
    /// For each branch, this counts the commits that `release` lacks.
    pub unpromoted: BTreeMap<String, usize>,
}

impl Branches {
    /// Compares the branches of `repo`.
    pub(super) fn compare(repo: &Repo, config: &Config) -> Result<Self> {
        let (work_name, release_name) = match config.protected_branches()[..] {
            [work, release, ..] => (work, release),
            [trunk] => (trunk, trunk),
            [] => return Ok(Self::default()),
        };
        let work = find_branch(repo, work_name);
        let Some(release) = find_branch(repo, release_name).or_else(|| work.clone()) else {
            return Ok(Self::default());
        };

        // A local work branch takes the place of origin's.
        let mut tips = BTreeMap::new();
        if let Some(work) = work {
            tips.insert(work_name.to_owned(), work.commit);
        }
        for local in repo.refs(BRANCHES)? {
            tips.insert(scope::short_name(&local.name).to_owned(), local.id);
        }

        let mut unpromoted = BTreeMap::new();
        for (name, tip) in tips {
            unpromoted.insert(name, repo.walk(&[tip], &[release.commit])?.len());
        }
        Ok(Self {
            release: Some(release.short_name),
            unpromoted,
        })
    }
}

#[derive(Clone, Debug)]
struct FoundBranch {
    short_name: String,
    commit: Oid,
}

/// Finds the branch called `name` as `origin` has it, or else the local one.
fn find_branch(repo: &Repo, name: &str) -> Option<FoundBranch> {
    find_below(repo, TRACKING_REFS, format!("origin/{name}"))
        .or_else(|| find_below(repo, BRANCHES, name.to_owned()))
}

fn find_below(repo: &Repo, prefix: &str, short_name: String) -> Option<FoundBranch> {
    let target = repo.find_ref(&format!("{prefix}{short_name}"))?;
    let commit = repo.as_commit(target)?;
    Some(FoundBranch { short_name, commit })
}
