//! Chooses the policy of a ref that is pushed, or of a revision that is checked.
//!
//! The policy is the `steward.toml` of the tip. If the tip has none, the working tree's is used in
//! its place, as [`DiskPolicy`] describes.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::graph::is_published;
use super::update::Update;
use crate::config::{FILE, Policy, Strictness};
use crate::finding::Catalog;
use crate::git::{Oid, Repo, short_id};

/// A `DiskPolicy` is the working tree's policy, in the forms that a tip without one can be given.
///
/// It does not derive `Debug`, because a policy holds raw commands.
pub(super) struct DiskPolicy {
    /// The commit that is checked out gets all of it, so that it applies right after `steward init`.
    whole: Arc<Policy>,
    /// Any other ref gets only the part that does not depend on the files in a tree.
    for_other_refs: Arc<Policy>,
}

impl DiskPolicy {
    /// Reads the working tree's policy.
    pub(super) fn read(repo: &Repo, catalog: &Catalog) -> Result<Self> {
        let policy = Policy::on_disk(repo, catalog, Strictness::Strict)?;
        Ok(Self {
            for_other_refs: Arc::new(policy.for_other_refs()),
            whole: Arc::new(policy),
        })
    }

    /// Sets the policy of an update that has no `steward.toml` of its own.
    pub(super) fn apply_to(&self, repo: &Repo, update: &mut Update) -> Result<()> {
        let is_checked_out = update.tree.is_some() && update.new == repo.head()?;
        update.policy = if is_checked_out {
            Arc::clone(&self.whole)
        } else {
            Arc::clone(&self.for_other_refs)
        };

        if !self.whole.has_file {
            update.log_policy(format_args!(
                "the default one, because neither this ref nor the working tree has a {FILE}"
            ));
        } else if is_checked_out {
            update.log_policy(format_args!(
                "{FILE} in the working tree, because the tip is checked out and has none committed"
            ));
        } else {
            update.log_policy(format_args!(
                "the default one with the working tree's [branch], [push] and [[allow]], because \
                 this ref brings no {FILE}"
            ));
        }
        Ok(())
    }
}

/// A `PolicyCache` reads each distinct policy of a push once. Refs that have the same one share it.
pub(super) struct PolicyCache<'a> {
    repo: &'a Repo,
    catalog: &'a Catalog,
    committed: HashMap<PolicyKey, Arc<Policy>>,
    on_disk: Option<DiskPolicy>,
}

/// A `PolicyKey` identifies a committed policy by the blobs of its files, and by how it was read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PolicyKey {
    blobs: [Option<Oid>; 2],
    strictness: Strictness,
}

impl<'a> PolicyCache<'a> {
    /// Returns a cache that has read nothing yet.
    pub(super) fn new(repo: &'a Repo, catalog: &'a Catalog) -> Self {
        Self {
            repo,
            catalog,
            committed: HashMap::new(),
            on_disk: None,
        }
    }

    /// Sets the policy of `update`, whose tip must be filled in already.
    pub(super) fn apply_to(&mut self, update: &mut Update) -> Result<()> {
        if let Some(policy) = self.committed_policy(update)? {
            update.policy = policy;
            return Ok(());
        }

        let on_disk = match &self.on_disk {
            Some(on_disk) => on_disk,
            None => self
                .on_disk
                .insert(DiskPolicy::read(self.repo, self.catalog)?),
        };
        on_disk.apply_to(self.repo, update)
    }

    /// Returns the policy in the tip of `update`, or `None` if that has no `steward.toml`.
    fn committed_policy(&mut self, update: &Update) -> Result<Option<Arc<Policy>>> {
        let (Some(commit), Some(tree)) = (update.new, update.tree) else {
            return Ok(None);
        };
        let blobs @ [Some(_), _] = Policy::blobs(self.repo, tree)? else {
            return Ok(None);
        };

        let place = format!("commit {}", short_id(commit));
        let mut key = PolicyKey {
            blobs,
            strictness: Strictness::Strict,
        };
        let error = match self.read(key, tree, &place) {
            Ok(policy) => {
                update.log_policy(format_args!("{FILE} in {place}, which is the pushed tip"));
                return Ok(Some(policy));
            }
            Err(error) => error,
        };

        // A tag cannot fix a mistake in the published commit that it names.
        if update.branch().is_some() || !is_published(self.repo, commit)? {
            return Err(error);
        }
        update.log_policy(format_args!(
            "what can be read of {FILE} in {place}, which has a mistake but is already published"
        ));
        key.strictness = Strictness::Lenient;
        Ok(Some(self.read(key, tree, &place)?))
    }

    fn read(&mut self, key: PolicyKey, tree: Oid, place: &str) -> Result<Arc<Policy>> {
        if let Some(policy) = self.committed.get(&key) {
            return Ok(Arc::clone(policy));
        }

        let policy = Policy::in_tree(self.repo, self.catalog, tree, key.strictness, place)?;
        let policy = Arc::new(policy);
        self.committed.insert(key, Arc::clone(&policy));
        Ok(policy)
    }
}
