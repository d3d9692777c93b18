//! Chooses the policy of a ref that is pushed, or of a revision that is checked.
//!
//! The policy is the `steward.toml` of the tip. If the tip has none, a [`StandIn`] lends it one.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::graph::is_published;
use super::stand_in::StandIn;
use super::update::Update;
use crate::config::{FILE, Policy, PolicyId, Strictness};
use crate::finding::Catalog;
use crate::git::{Oid, Repo, short_id};

/// A `PolicyCache` reads each distinct policy of a push once. Refs that have the same one share it.
pub(super) struct PolicyCache<'a> {
    repo: &'a Repo,
    catalog: &'a Catalog,
    committed: HashMap<PolicyKey, Arc<Policy>>,
    stand_in: Option<StandIn>,
}

/// A `PolicyKey` identifies a committed policy by its files, and by how it was read.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PolicyKey {
    id: PolicyId,
    strictness: Strictness,
}

impl<'a> PolicyCache<'a> {
    /// Returns a cache that has read nothing yet.
    pub(super) fn new(repo: &'a Repo, catalog: &'a Catalog) -> Self {
        Self {
            repo,
            catalog,
            committed: HashMap::new(),
            stand_in: None,
        }
    }

    /// Sets the policy of `update`, whose tip must be filled in already.
    pub(super) fn apply_to(&mut self, update: &mut Update) -> Result<()> {
        if let Some(policy) = self.committed_policy(update)? {
            update.policy = policy;
            return Ok(());
        }

        let stand_in = match &self.stand_in {
            Some(stand_in) => stand_in,
            None => self
                .stand_in
                .insert(StandIn::read(self.repo, self.catalog)?),
        };
        stand_in.apply_to(self.repo, update)
    }

    /// Returns the policy in the tip of `update`, or `None` if that has no `steward.toml`.
    fn committed_policy(&mut self, update: &Update) -> Result<Option<Arc<Policy>>> {
        let (Some(commit), Some(tree)) = (update.new, update.tree) else {
            return Ok(None);
        };
        let Some(id) = Policy::id(self.repo, tree)? else {
            return Ok(None);
        };

        let place = format!("commit {}", short_id(commit));
        let mut key = PolicyKey {
            id,
            strictness: Strictness::Strict,
        };
        let error = match self.read(key.clone(), tree, &place) {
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
        let policy = Arc::new(policy.require_fetched(place)?);
        self.committed.insert(key, Arc::clone(&policy));
        Ok(policy)
    }
}
