//! Decides whether a branch writes to the state and the archive, or adds a pending record.
//!
//! Git cannot merge two changes to those files, so one branch at a time keeps them.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;

use crate::analysis::record_files::{ARCHIVE, PENDING, STATE};
use crate::config::{BranchPolicy, USUAL_TRUNKS, is_by_app};
use crate::fs::path::RepoPath;
use crate::git::{BRANCHES, Oid, Repo, TRACKING_REFS};

/// A branch with no commit for this long is taken to be abandoned.
const ABANDONED_AFTER_SECONDS: i64 = 30 * 24 * 60 * 60;
/// Whoever made all of this many of the latest commits is taken to work alone.
const COMMITS_OF_A_SOLE_AUTHOR: usize = 50;

/// A `Placement` says where a step's events are written.
#[derive(Debug)]
pub enum Placement {
    /// They go into the state and the archive. A side branch that keeps those is named in the state.
    Files { side_branch: Option<String> },
    /// They go into a pending record. The reason is worded to follow "because".
    Pending { reason: String },
}

/// `BranchView` holds what this clone knows of the branches.
#[derive(Debug)]
pub struct BranchView<'r> {
    repo: &'r Repo,
    /// This is the checked-out branch.
    current: Option<String>,
    /// This is the work branch, or else the default branch.
    main: Option<String>,
}

impl<'r> BranchView<'r> {
    /// Looks at `repo`, whose `[branch]` table is `policy`.
    pub fn new(repo: &'r Repo, policy: Option<&BranchPolicy>) -> Self {
        let head = repo.head_branch();
        let current = head.as_deref().and_then(|it| it.strip_prefix(BRANCHES));

        let origin_head = repo.full_name(&format!("{TRACKING_REFS}origin/HEAD"));
        let origin = format!("{TRACKING_REFS}origin/");
        let mut candidates = policy.map(BranchPolicy::guarded).unwrap_or_default();
        candidates.extend(
            origin_head
                .as_deref()
                .and_then(|it| it.strip_prefix(&origin)),
        );
        candidates.extend(USUAL_TRUNKS);
        let main = candidates
            .into_iter()
            .find(|name| !tips_of(repo, name).is_empty());

        Self {
            repo,
            current: current.map(str::to_owned),
            main: main.map(str::to_owned),
        }
    }

    /// Returns the placement that makes the checked-out branch keep the two files.
    pub fn take_over(&self) -> Placement {
        let side_branch = if self.is_on_main() {
            None
        } else {
            self.current.clone()
        };
        Placement::Files { side_branch }
    }

    /// Chooses the placement. `kept_on` is the side branch that the state names.
    pub fn choose(&self, kept_on: Option<&str>) -> Result<Placement> {
        let Some(head) = self.repo.head()? else {
            return Ok(self.take_over());
        };

        let reason = match self.other_keeper(head, kept_on)? {
            Some(keeper) => format!("the records are kept on {keeper}"),
            None => match self.rival(head)? {
                Some(rival) => format!("{rival} has changes to the records that are not here yet"),
                None => return Ok(self.take_over()),
            },
        };

        // Records that are not committed cannot conflict, and an ignored pending one would be lost.
        let paths = [STATE, &format!("{PENDING}/0.json")].map(RepoPath::new);
        if !self.repo.ignored_among(&paths)?.is_empty() {
            return Ok(self.take_over());
        }
        Ok(Placement::Pending { reason })
    }

    /// Returns whether the main branch is checked out. With no main branch, any branch counts as it.
    fn is_on_main(&self) -> bool {
        self.main.is_none() || self.main == self.current
    }

    /// Returns the branch that keeps the two files, unless the checked-out one may.
    fn other_keeper<'a>(&'a self, head: Oid, kept_on: Option<&'a str>) -> Result<Option<&'a str>> {
        let Some(main) = self.main.as_deref() else {
            return Ok(None);
        };
        if self.is_on_main() {
            return Ok(None);
        }

        if let Some(name) = kept_on {
            if self.current.as_deref() == Some(name) {
                return Ok(None);
            }
            if !tips_of(self.repo, name).is_empty() {
                return Ok(Some(name));
            }
        }

        // Someone who works alone may start the records on any branch. In a team, two people could
        // both start them before either has seen the other's branch.
        if self.has_state(main)? || !self.is_sole_author(head)? {
            return Ok(Some(main));
        }
        Ok(None)
    }

    fn has_state(&self, branch: &str) -> Result<bool> {
        for tip in tips_of(self.repo, branch) {
            if self.blob(tip, STATE)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_sole_author(&self, head: Oid) -> Result<bool> {
        let own_email = self.repo.committer_email().unwrap_or_default();
        for id in self
            .repo
            .latest_commits(&[head], &[], COMMITS_OF_A_SOLE_AUTHOR)?
        {
            let commit = self.repo.commit(id)?;
            if !commit.email.eq_ignore_ascii_case(&own_email) && !is_by_app(&commit) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns a branch or a working tree that a write to the two files here would conflict with.
    fn rival(&self, head: Oid) -> Result<Option<String>> {
        let mut names_by_tip = BTreeMap::new();
        for prefix in [BRANCHES, TRACKING_REFS] {
            for branch in self.repo.refs(prefix)? {
                let name = branch.name.trim_start_matches(prefix).to_owned();
                names_by_tip.entry(branch.id).or_insert(name);
            }
        }

        let abandoned_before = Timestamp::now().as_second() - ABANDONED_AFTER_SECONDS;
        for (tip, name) in names_by_tip {
            let outline = self.repo.outline_in_clone(tip);
            let is_active = outline.is_ok_and(|it| it.committed >= abandoned_before);
            if is_active && self.is_ahead_in_records(tip, head)? {
                return Ok(Some(name));
            }
        }
        self.rival_worktree()
    }

    /// Returns whether `tip` has changed one of the two files, and `head` has not.
    ///
    /// If both have, the branch was squashed or rebased, or there is a conflict already.
    fn is_ahead_in_records(&self, tip: Oid, head: Oid) -> Result<bool> {
        for name in [STATE, ARCHIVE] {
            let theirs = self.blob(tip, name)?;
            let ours = self.blob(head, name)?;
            if theirs == ours {
                continue;
            }

            // A branch with no shared history, such as a website's, is never merged.
            if let Some(base) = self.repo.merge_base(tip, head)?
                && self.blob(base, name)? == ours
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns another working tree whose state has changes that are not committed yet.
    fn rival_worktree(&self) -> Result<Option<String>> {
        let others = self.repo.other_worktrees()?;

        // Once this one has changed the state too, holding back would prevent nothing.
        if others.is_empty() || has_uncommitted_state(self.repo) {
            return Ok(None);
        }
        let rival = others
            .iter()
            .find(|root| Repo::at(root).is_ok_and(|other| has_uncommitted_state(&other)));
        Ok(rival.map(|root| format!("the working tree at {}", root.display())))
    }

    fn blob(&self, commit: Oid, name: &str) -> Result<Option<Oid>> {
        self.repo.blob_in_commit(Some(commit), &RepoPath::new(name))
    }
}

/// Returns the commits of the branch called `name`, here and on `origin`.
fn tips_of(repo: &Repo, name: &str) -> Vec<Oid> {
    let refs = [
        format!("{BRANCHES}{name}"),
        format!("{TRACKING_REFS}origin/{name}"),
    ];
    refs.iter().filter_map(|name| repo.find_ref(name)).collect()
}

fn has_uncommitted_state(repo: &Repo) -> bool {
    repo.changed_files()
        .is_ok_and(|changed| changed.contains(&RepoPath::new(STATE)))
}
