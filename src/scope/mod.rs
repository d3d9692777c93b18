//! What a run looks at. Every door turns its caller's request into a `Scope`.

pub mod approvals;
pub mod ci;
mod destination;
pub mod local;
pub mod pull_request;
mod push;
mod steps;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

pub use destination::{Destination, RemoteLookup, remember_remotes};
use pull_request::PullRequestContext;
pub use push::{Push, RefLine};
pub use steps::{Reach, Step};

use crate::config::{Config, Policy, Reading};
use crate::finding::Catalog;
use crate::git::{Commit, Node, Oid, Repo};
use crate::parallel;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Push,
    /// Unpushed commits and the working tree.
    WorkingTree,
    /// A revision's unpushed commits and its tree.
    Revision,
    Range,
    Staged,
    /// The commit that was just made.
    LastCommit,
    /// The message of the commit being made.
    Message,
    History,
    /// Also a merge queue's entry.
    PullRequest,
    /// A push that the server has taken.
    Landed,
}

impl Kind {
    /// Whether it is about one person's own work, on their own machine.
    pub fn is_personal(self) -> bool {
        matches!(self, Self::Push | Self::WorkingTree | Self::Staged)
    }
}

#[derive(Clone)]
pub struct Scope {
    pub kind: Kind,
    pub updates: Vec<Update>,
    /// The configured remote that a push goes to.
    pub remote: Option<String>,
    /// Read all of each tip too, to count or report old debt.
    pub full_scan: bool,
    /// Why part of the scope could not be read. Any of these makes the run incomplete.
    pub gaps: Vec<String>,
    pub notes: Vec<String>,
    /// The variables that a build does not get.
    pub withheld: Vec<std::ffi::OsString>,
}

/// One ref's move, or the nearest thing to it.
#[derive(Clone)]
pub struct Update {
    /// The ref's full name at the destination.
    pub name: Option<String>,
    /// The destination's tip before the move. This clone may not have it.
    pub old: Option<Oid>,
    /// The commit that the destination is known to hold under this name: `old`, or the tracking ref in its place.
    pub known_old: Option<Oid>,
    /// The new tip. None for a deletion, before the first commit, and for a tag of a tree or blob.
    pub new: Option<Oid>,
    pub is_deletion: bool,
    /// The tree at which the tip is judged. None where the tip is not judged.
    pub tree: Option<Oid>,
    /// Set when `tree` is not committed, to the commits it would follow.
    pub pending_on: Option<Vec<Oid>>,
    /// What the destination lacks, parents first. A commit belongs to the first update that carries it.
    pub commits: Vec<Commit>,
    /// Those of `commits` that some other remote has.
    pub published_elsewhere: HashSet<Oid>,
    pub tags: Vec<Oid>,
    /// A tree or blob that a ref names with no commit between.
    pub bare_tree: Option<Oid>,
    pub bare_blob: Option<Oid>,
    /// The published commits that the tip builds on.
    pub bases: Vec<Oid>,
    pub policy: Arc<Policy>,
    /// The policy at `known_old`, where it may differ.
    pub old_policy: Option<Arc<Policy>>,
    pub pr_context: PullRequestContext,
}

impl Update {
    fn new(name: Option<String>, policy: Arc<Policy>) -> Self {
        Self {
            name,
            old: None,
            known_old: None,
            new: None,
            is_deletion: false,
            tree: None,
            pending_on: None,
            commits: Vec::new(),
            published_elsewhere: HashSet::new(),
            tags: Vec::new(),
            bare_tree: None,
            bare_blob: None,
            bases: Vec::new(),
            policy,
            old_policy: None,
            pr_context: PullRequestContext::default(),
        }
    }

    /// A published file cannot be mended, so whatever can be read of it is used.
    fn read_old_policy(&mut self, repo: &Repo, catalog: &Catalog) -> Result<()> {
        let Some(old) = self
            .known_old
            .filter(|_| self.branch().is_some())
            .map(|old| repo.tree_of(old))
            .transpose()?
        else {
            return Ok(());
        };
        let file = |tree| Policy::blobs(repo, tree).ok().and_then(|blobs| blobs[0]);
        if file(old).is_some_and(|old_file| Some(old_file) != self.tree.and_then(file)) {
            self.old_policy = Some(Arc::new(Policy::in_tree(
                repo,
                catalog,
                old,
                Reading::Lenient,
                "the old tip",
            )?));
        }
        Ok(())
    }

    pub fn config(&self) -> &Config {
        &self.policy.config
    }

    pub fn branch(&self) -> Option<&str> {
        self.name.as_deref()?.strip_prefix("refs/heads/")
    }

    /// Refs such as notes hold no project history, so only secrets and private files are sought in them.
    pub fn holds_project(&self) -> bool {
        self.name
            .as_ref()
            .is_none_or(|name| name.starts_with("refs/heads/") || name.starts_with("refs/tags/"))
    }

    /// The commits that a tip's finding must be absent from to be new.
    pub fn baselines(&self) -> Vec<Oid> {
        self.known_old
            .into_iter()
            .chain(
                self.bases
                    .iter()
                    .copied()
                    .filter(|&base| Some(base) != self.known_old),
            )
            .collect()
    }

    /// The trees whose rules are enforced.
    pub fn rule_trees(&self) -> &[Oid] {
        if self.pr_context.rule_trees.is_empty() || self.tree.is_none() {
            self.tree.as_slice()
        } else {
            &self.pr_context.rule_trees
        }
    }

    /// The tip's commit, unless the judged tree is not committed.
    pub fn tip_commit(&self) -> Option<Oid> {
        self.new.filter(|_| self.pending_on.is_none())
    }
}

impl Scope {
    fn new(kind: Kind, updates: Vec<Update>) -> Self {
        Self {
            kind,
            updates,
            remote: None,
            full_scan: false,
            gaps: Vec::new(),
            notes: Vec::new(),
            withheld: Vec::new(),
        }
    }

    pub fn commit_count(&self) -> usize {
        self.updates.iter().map(|update| update.commits.len()).sum()
    }

    /// What was looked at, for the report's last line.
    pub fn describe(&self) -> String {
        let commits = self.commit_count();
        match (self.kind, &self.updates[..]) {
            (Kind::Push, []) => "nothing to push".into(),
            (
                Kind::PullRequest | Kind::Landed,
                [
                    Update {
                        name: Some(name),
                        is_deletion: false,
                        ..
                    },
                ],
            ) if commits == 0 => {
                format!("what this brings to {}", short_name(name))
            }
            (
                Kind::Push | Kind::Landed,
                [
                    Update {
                        name: Some(name),
                        is_deletion: true,
                        ..
                    },
                ],
            ) => {
                format!("deleting {}", short_name(name))
            }
            (
                Kind::Push | Kind::Landed | Kind::PullRequest,
                [
                    Update {
                        name: Some(name), ..
                    },
                ],
            ) => {
                format!("{} to {}", text::count(commits, "commit"), short_name(name))
            }
            (Kind::Push, updates) => format!(
                "{} to {} refs",
                text::count(commits, "commit"),
                updates.len()
            ),
            (Kind::WorkingTree, _) => format!(
                "{} and the working tree",
                text::count(commits, "unpushed commit")
            ),
            (Kind::Revision, _) if commits == 0 => "the whole tree".into(),
            (Kind::Revision, _) => text::count(commits, "unpushed commit"),
            (Kind::Range | Kind::History | Kind::Landed | Kind::PullRequest, _) => {
                text::count(commits, "commit")
            }
            (Kind::Staged, _) => "the staged changes".into(),
            (Kind::LastCommit, _) => "the new commit".into(),
            (Kind::Message, _) => "the commit message".into(),
        }
    }
}

pub fn short_name(reference: &str) -> &str {
    ["refs/heads/", "refs/tags/", "refs/remotes/"]
        .iter()
        .find_map(|folder| reference.strip_prefix(folder))
        .unwrap_or(reference)
}

fn read_commits(repo: &Repo, nodes: &[Node]) -> Result<Vec<Commit>> {
    parallel::try_map(nodes, |node| repo.commit(node.id))
}

/// For each tip, the commits outside `nodes` that it reaches first.
fn boundaries(nodes: &[Node], tips: &[Oid]) -> Vec<Vec<Oid>> {
    let mut below: HashMap<Oid, Rc<BTreeSet<Oid>>> = HashMap::new();
    let of = |below: &HashMap<_, Rc<_>>, id| {
        below
            .get(&id)
            .cloned()
            .unwrap_or_else(|| Rc::new(BTreeSet::from([id])))
    };
    for node in nodes {
        let merge = |all: Rc<BTreeSet<Oid>>, more: Rc<BTreeSet<Oid>>| {
            if more.is_subset(&all) {
                all
            } else {
                Rc::new(&*all | &*more)
            }
        };
        let set = node
            .parents
            .iter()
            .map(|&parent| of(&below, parent))
            .reduce(merge)
            .unwrap_or_default();
        below.insert(node.id, set);
    }
    tips.iter()
        .map(|&tip| of(&below, tip).iter().copied().collect())
        .collect()
}

/// The commits at the tips of every remote's tracking refs.
pub fn published_anywhere(repo: &Repo) -> Result<Vec<Oid>> {
    Ok(commits_of(
        repo,
        repo.refs("refs/remotes/")?
            .iter()
            .map(|tracking| tracking.id),
    ))
}

pub fn is_published(repo: &Repo, commit: Oid) -> Result<bool> {
    Ok(repo.walk(&[commit], &published_anywhere(repo)?)?.is_empty())
}

/// The distinct commits that `ids` are or tag, less those that this clone lacks.
fn commits_of(repo: &Repo, ids: impl IntoIterator<Item = Oid>) -> Vec<Oid> {
    let distinct: Vec<Oid> = ids
        .into_iter()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    parallel::map(&distinct, |&id| repo.as_commit(id))
        .into_iter()
        .flatten()
        .collect()
}
