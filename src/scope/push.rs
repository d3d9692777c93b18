//! The scope of a push: every ref, and every commit and tag that the destination lacks.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::destination::{Destination, RemoteCommits, RemoteLookup};
use super::{Kind, Scope, Update, boundaries, is_published, published_anywhere, read_commits};
use crate::config::{Policy, Reading};
use crate::finding::Catalog;
use crate::git::{Oid, Repo, Target, short};

/// One ref of a push, as git describes it.
pub struct RefLine {
    pub destination: String,
    /// None for a deletion. It may be a tag, a tree or a blob.
    pub new: Option<Oid>,
    /// None for a new ref.
    pub old: Option<Oid>,
}

/// The refs of a push with their policies, before anything is known of the destination's other refs.
pub struct Push<'a> {
    repo: &'a Repo,
    remote: Option<String>,
    updates: Vec<Update>,
}

impl<'a> Push<'a> {
    pub fn new(
        repo: &'a Repo,
        catalog: &'a Catalog,
        destination: &Destination<'_>,
        lines: &[RefLine],
    ) -> Result<Self> {
        ensure!(
            !repo.has_grafted_parents(),
            "info/grafts makes git send commits that steward cannot see; run `git replace --convert-graft-file`"
        );
        let mut policies = Policies {
            catalog,
            repo,
            committed: HashMap::new(),
            on_disk: OnceCell::new(),
        };
        let mut updates = Vec::new();
        for line in lines {
            let mut update = Update::new(Some(line.destination.clone()), Arc::default());
            update.old = line.old;
            update.known_old = line.old.and_then(|old| {
                repo.as_commit(old)
                    .or_else(|| destination.last_seen(&line.destination))
            });
            update.is_deletion = line.new.is_none();
            let mut committed = 0;
            if let Some(new) = line.new {
                let peeled = repo.peel(new).with_context(|| line.destination.clone())?;
                update.tags = peeled.tags;
                match peeled.target {
                    Target::Commit(id) => {
                        let commit = repo.commit(id)?;
                        (update.new, committed) = (Some(id), commit.committed);
                        update.tree = update.holds_project().then_some(commit.tree);
                    }
                    Target::Tree(tree) => update.bare_tree = Some(tree),
                    Target::Blob(blob) => update.bare_blob = Some(blob),
                }
            }
            update.policy = policies.of(&update)?;
            update.read_old_policy(repo, catalog)?;
            // A shared commit is reported under the ref that matters most.
            let rank = (
                !update.config().is_protected(&line.destination),
                update.branch().is_none(),
                !update.holds_project(),
            );
            let age = if update.branch().is_some() {
                committed
            } else {
                -committed
            };
            updates.push(((rank, age, Reverse(line.destination.clone())), update));
        }
        updates.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Self {
            repo,
            remote: destination.remote.clone(),
            updates: updates.into_iter().map(|(_, update)| update).collect(),
        })
    }

    pub fn always_asks(&self) -> bool {
        self.updates
            .iter()
            .any(|update| update.config().push.ask_remote)
    }

    pub fn scope(&self, remote_commits: RemoteCommits) -> Result<Scope> {
        let repo = self.repo;
        let mut updates = self.updates.clone();
        let mut published = remote_commits.tips.clone();
        if remote_commits.lookup != RemoteLookup::OldTips {
            published.extend(self.published_elsewhere(&remote_commits)?);
        }
        // Refs under different policies are walked apart, so that a lenient one cannot answer for a strict one.
        let mut groups: HashMap<*const Policy, Vec<&mut Update>> = HashMap::new();
        for update in updates.iter_mut().filter(|update| update.new.is_some()) {
            groups
                .entry(Arc::as_ptr(&update.policy))
                .or_default()
                .push(update);
        }
        for mut group in groups.into_values() {
            let tips: Vec<Oid> = group.iter().filter_map(|update| update.new).collect();
            let sent = repo.walk(&tips, &remote_commits.tips)?;
            let is_cut = sent.iter().any(|node| repo.is_cut_at(node.id));
            let own =
                match !sent.is_empty() && (is_cut || published.len() > remote_commits.tips.len()) {
                    true => Some(repo.walk(
                        &tips,
                        &[published.clone(), repo.shallow_boundary().collect()].concat(),
                    )?),
                    false => None,
                };
            let own = own.as_ref().unwrap_or(&sent);
            let own_ids: HashSet<Oid> = own.iter().map(|node| node.id).collect();
            // The walk lists what each tip adds to those before it, ending with the tip itself.
            let position: HashMap<Oid, usize> = sent
                .iter()
                .enumerate()
                .map(|(at, node)| (node.id, at + 1))
                .collect();
            let mut commits = read_commits(repo, &sent)?.into_iter();
            let mut taken = 0;
            for ((update, tip), bases) in group.iter_mut().zip(&tips).zip(boundaries(own, &tips)) {
                let end = position.get(tip).map_or(taken, |&end| end.max(taken));
                update.commits = commits.by_ref().take(end - taken).collect();
                update.published_elsewhere = update
                    .commits
                    .iter()
                    .map(|commit| commit.id)
                    .filter(|id| !own_ids.contains(id))
                    .collect();
                update.bases = bases;
                taken = end;
            }
        }
        skip_tips_of_covered_tags(&mut updates);
        Ok(Scope {
            remote: self.remote.clone(),
            notes: Vec::from_iter(remote_commits.note),
            ..Scope::new(Kind::Push, updates)
        })
    }

    fn published_elsewhere(&self, remote_commits: &RemoteCommits) -> Result<Vec<Oid>> {
        let held: HashSet<_> = remote_commits.tips.iter().collect();
        Ok(published_anywhere(self.repo)?
            .into_iter()
            .filter(|tip| !held.contains(tip))
            .collect())
    }
}

/// A tag on a commit that another ref carries only names it. Without this, a first push would build every old release.
fn skip_tips_of_covered_tags(updates: &mut [Update]) {
    let mut carried = HashSet::new();
    for update in updates {
        if update.branch().is_none()
            && (update.commits.is_empty() || update.new.is_some_and(|tip| carried.contains(&tip)))
        {
            update.tree = None;
        }
        carried.extend(update.commits.iter().map(|commit| commit.id));
    }
}

/// Reads each distinct policy once.
struct Policies<'a> {
    catalog: &'a Catalog,
    repo: &'a Repo,
    committed: HashMap<([Option<Oid>; 2], Reading), Arc<Policy>>,
    /// The working tree's, and what other refs take from it.
    on_disk: OnceCell<[Arc<Policy>; 2]>,
}

impl Policies<'_> {
    fn of(&mut self, update: &Update) -> Result<Arc<Policy>> {
        let repo = self.repo;
        if let (Some(commit), Some(tree)) = (update.new, update.tree) {
            let blobs = Policy::blobs(repo, tree)?;
            if blobs[0].is_some() {
                return self
                    .committed(blobs, commit, tree, Reading::Strict)
                    .or_else(|fault| {
                        // A tag cannot mend the published commit that it names.
                        let is_pre_existing =
                            update.branch().is_none() && is_published(repo, commit)?;
                        if is_pre_existing {
                            self.committed(blobs, commit, tree, Reading::Lenient)
                        } else {
                            Err(fault)
                        }
                    });
            }
        }
        if self.on_disk.get().is_none() {
            let policy = Policy::on_disk(repo, self.catalog, Reading::Strict)?;
            let for_others = Arc::new(policy.for_other_refs());
            let _ = self.on_disk.set([Arc::new(policy), for_others]);
        }
        let is_checked_out = update.tree.is_some() && update.new == repo.head()?;
        Ok(self.on_disk.get().expect("it was just set")[usize::from(!is_checked_out)].clone())
    }

    fn committed(
        &mut self,
        blobs: [Option<Oid>; 2],
        commit: Oid,
        tree: Oid,
        reading: Reading,
    ) -> Result<Arc<Policy>> {
        if let Some(policy) = self.committed.get(&(blobs, reading)) {
            return Ok(policy.clone());
        }
        let policy = Arc::new(Policy::in_tree(
            self.repo,
            self.catalog,
            tree,
            reading,
            &format!("commit {}", short(commit)),
        )?);
        self.committed.insert((blobs, reading), policy.clone());
        Ok(policy)
    }
}
