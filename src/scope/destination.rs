//! What the other end of a push already has.
//!
//! Git tells a hook only the old tips of the pushed refs. Tracking refs say more, for free, but
//! can be stale; asking the remote is exact, but costs a second connection. Knowing too little
//! only means reading more, so each source is tried only when the one before was not enough.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{RefLine, commits_of};
use crate::fs::plan::{Entry, PLAIN, Plan};
use crate::git::{Oid, Ref, Repo};
use crate::text;

/// The longest straight run of commits that is read without consulting any ref.
const SMALL_PUSH: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RemoteLookup {
    OldTips,
    TrackingRefs,
    Remote,
}

/// What steward last saw of a remote. Losing it costs one `git ls-remote`.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Record {
    /// A digest, since a URL can hold a password.
    url: String,
    /// Whether the tracking refs were ever compared with the remote at this URL.
    compared: bool,
    /// Tracking refs, each with its id, whose commits the remote lacked then.
    stale: Vec<String>,
}

impl Record {
    fn path(repo: &Repo, remote: &str) -> PathBuf {
        repo.state_dir()
            .join("remotes")
            .join(text::digest([remote]))
    }

    fn read(repo: &Repo, remote: &str) -> Option<Self> {
        serde_json::from_slice(&fs::read(Self::path(repo, remote)).ok()?).ok()
    }

    fn entry(&self) -> Entry {
        Entry::file(
            serde_json::to_string(self).unwrap_or_default() + "\n",
            PLAIN,
        )
    }
}

/// Notes each remote's URL, so that a later change is noticed.
pub fn remember_remotes(repo: &Repo, plan: &mut Plan) -> Result<()> {
    for remote in repo
        .remotes()
        .iter()
        .filter(|remote| Record::read(repo, remote).is_none())
    {
        if let Ok(url) = repo.push_url(remote) {
            plan.set(
                &Record::path(repo, remote),
                Record {
                    url: text::digest([url]),
                    ..Record::default()
                }
                .entry(),
            )?;
        }
    }
    Ok(())
}

pub struct Destination<'a> {
    repo: &'a Repo,
    url: &'a str,
    lines: &'a [RefLine],
    /// The configured remote that this is, however the push named it.
    pub(super) remote: Option<String>,
}

/// The commits that the destination is taken to have.
pub struct RemoteCommits {
    pub tips: Vec<Oid>,
    pub lookup: RemoteLookup,
    pub note: Option<String>,
}

impl<'a> Destination<'a> {
    pub fn new(repo: &'a Repo, name: &str, url: &'a str, lines: &'a [RefLine]) -> Self {
        let remotes = repo.remotes();
        let by_url = || {
            remotes.iter().find(|remote| {
                repo.remote_urls(remote, "url")
                    .first()
                    .is_some_and(|known| known == url)
            })
        };
        Self {
            repo,
            url,
            lines,
            remote: remotes
                .iter()
                .find(|remote| *remote == name)
                .or_else(by_url)
                .cloned(),
        }
    }

    /// None when this source cannot answer, and the next must.
    pub fn remote_commits(&self, lookup: RemoteLookup) -> Result<Option<RemoteCommits>> {
        let (more, note) = match lookup {
            RemoteLookup::OldTips if self.lines.iter().all(|line| self.is_small(line)) => {
                (Vec::new(), None)
            }
            RemoteLookup::OldTips => return Ok(None),
            RemoteLookup::TrackingRefs => match self.trusted_tracking_refs()? {
                Some(tracking) => (tracking, None),
                None => return Ok(None),
            },
            RemoteLookup::Remote => self.ask()?,
        };
        let tips = commits_of(
            self.repo,
            self.lines.iter().filter_map(|line| line.old).chain(more),
        );
        Ok(Some(RemoteCommits { tips, lookup, note }))
    }

    /// Stands in for an old tip that this clone lacks.
    pub fn last_seen(&self, reference: &str) -> Option<Oid> {
        let remote = self.remote.as_ref().filter(|_| self.is_followed())?;
        self.repo.as_commit(self.repo.find_ref(&format!(
            "refs/remotes/{remote}/{}",
            reference.strip_prefix("refs/heads/")?
        ))?)
    }

    fn is_small(&self, line: &RefLine) -> bool {
        let Some(new) = line.new else { return true };
        let only_parent = |&id: &Oid| {
            self.repo
                .as_commit(id)
                .and_then(|id| self.repo.commit(id).ok())
                .filter(|commit| commit.parents.len() == 1)
                .map(|commit| commit.parents[0])
        };
        line.old.is_some_and(|old| {
            std::iter::successors(Some(new), only_parent)
                .take(SMALL_PUSH + 1)
                .any(|id| id == old)
        })
    }

    fn record(&self) -> Option<Record> {
        Record::read(self.repo, self.remote.as_ref()?)
    }

    /// Whether the tracking refs were fetched from the place that this push goes to, as far as steward has seen.
    fn is_followed(&self) -> bool {
        let Some(remote) = &self.remote else {
            return false;
        };
        let fetch_urls = self.repo.remote_urls(remote, "url");
        let is_one_place = fetch_urls.len() == 1
            && self
                .repo
                .remote_urls(remote, "pushurl")
                .iter()
                .all(|url| *url == fetch_urls[0]);
        is_one_place
            && self
                .record()
                .is_none_or(|record| record.url == text::digest([self.url]))
    }

    /// Under the names that the remote gives them.
    fn tracking_refs(&self) -> Result<Vec<Ref>> {
        let Some(remote) = &self.remote else {
            return Ok(Vec::new());
        };
        let folder = format!("refs/remotes/{remote}/");
        // The refs of a remote called `origin/mirror` are in the folder of `origin`.
        let nested: Vec<_> = self
            .repo
            .remotes()
            .iter()
            .map(|other| format!("refs/remotes/{other}/"))
            .filter(|other| other.len() > folder.len())
            .collect();
        let own = self
            .repo
            .refs(&folder)?
            .into_iter()
            .filter(|found| !nested.iter().any(|other| found.name.starts_with(other)));
        Ok(own
            .map(|found| Ref {
                name: found.name.replacen(&folder, "refs/heads/", 1),
                ..found
            })
            .collect())
    }

    fn trusted_tracking_refs(&self) -> Result<Option<Vec<Oid>>> {
        let Some(record) = self
            .record()
            .filter(|record| record.compared && self.is_followed())
        else {
            return Ok(None);
        };
        let stale: HashSet<_> = record.stale.into_iter().collect();
        let mut tracking = self.tracking_refs()?;
        tracking.retain(|found| stale.is_empty() || !stale.contains(&stale_mark(found)));
        let believed: HashMap<_, _> = tracking
            .iter()
            .map(|found| (found.name.as_str(), found.id))
            .collect();
        // One ref that was deleted or rewritten behind this clone's back casts doubt on all.
        let is_contradicted = |line: &RefLine| {
            believed
                .get(line.destination.as_str())
                .is_some_and(|&believed| {
                    line.old
                        .is_none_or(|old| !self.repo.is_ancestor(believed, old).unwrap_or(false))
                })
        };
        Ok((!self.lines.iter().any(is_contradicted))
            .then(|| tracking.iter().map(|found| found.id).collect()))
    }

    fn ask(&self) -> Result<(Vec<Oid>, Option<String>)> {
        let Some(listed) = self.repo.ask_remote(self.url) else {
            let note = "the remote did not say what it has (`git ls-remote` failed), so commits that it may have were read too";
            return Ok((Vec::new(), Some(note.into())));
        };
        let (known, unknown): (Vec<_>, Vec<_>) = listed
            .into_iter()
            .partition(|listed| self.repo.has(listed.id));
        let stand_ins: Vec<_> = unknown
            .iter()
            .filter(|listed| listed.name.starts_with("refs/heads/"))
            .map(|listed| self.last_seen(&listed.name))
            .collect();
        let is_behind = stand_ins.contains(&None) && !self.is_followed();
        let held: Vec<Oid> = known
            .iter()
            .map(|listed| listed.id)
            .chain(stand_ins.into_iter().flatten())
            .collect();
        if let Some(remote) = self.remote.as_ref().filter(|_| !is_behind) {
            self.compare_tracking_refs(remote, &held)?;
        }
        let note = "the remote has commits that this clone lacks, so some of what it has may have been read too; `git fetch` it first";
        Ok((held, is_behind.then(|| note.into())))
    }

    fn compare_tracking_refs(&self, remote: &str, held: &[Oid]) -> Result<()> {
        let tracking = self.tracking_refs()?;
        let tips = commits_of(self.repo, tracking.iter().map(|found| found.id));
        let lacking: HashSet<_> = self
            .repo
            .walk(&tips, &commits_of(self.repo, held.iter().copied()))?
            .iter()
            .map(|node| node.id)
            .collect();
        let stale = tracking
            .iter()
            .filter(|found| lacking.contains(&found.id))
            .map(stale_mark)
            .collect();
        let record = Record {
            url: text::digest([self.url]),
            compared: true,
            stale,
        };
        if self.record().as_ref() != Some(&record) {
            // A repository that cannot be written to is asked again next time.
            let _ = record.entry().put(&Record::path(self.repo, remote));
        }
        Ok(())
    }
}

fn stale_mark(tracking: &Ref) -> String {
    format!("{} {}", tracking.id, tracking.name)
}
