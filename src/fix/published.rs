//! This module finds out which commits and tags have been pushed.
//!
//! Tracking refs are not enough. They miss what was pushed as a tag or by URL, what was pushed from
//! a clone that tracks one branch, and what was merged from a branch that has since been deleted.

use std::collections::HashSet;

use anyhow::Result;
use tracing::info;

use crate::git::{BRANCHES, Oid, Ref, Repo, TAGS};
use crate::scope;

/// `Published` is what the remotes are known to have.
#[derive(Debug)]
pub struct Published {
    /// Nothing that these commits reach may be rewritten.
    pub tips: Vec<Oid>,
    /// No remote is known to have these local tags.
    pub unpushed_tags: Vec<Ref>,
    /// These remotes did not say what they have.
    pub silent_remotes: Vec<String>,
}

impl Published {
    /// Asks the remotes about the history of `head` and of the local branches, `push_remote` first.
    pub fn ask(repo: &Repo, push_remote: &str, head: Oid) -> Result<Self> {
        let mut published = Self {
            tips: scope::published_tips(repo)?,
            unpushed_tags: repo.refs(TAGS)?,
            silent_remotes: Vec::new(),
        };
        published.tips.extend(repo.shallow_boundary());

        let mut remotes = repo.server_remotes();
        if remotes.is_empty() {
            remotes = repo.remotes();
        }
        remotes.sort_by_key(|remote| remote != push_remote);

        for (index, remote) in remotes.into_iter().enumerate() {
            // Each remote costs a connection, so the others are asked only for the sake of a tag.
            if index > 0 && published.unpushed_tags.is_empty() {
                break;
            }
            if !published.ask_remote(repo, &remote, head)? {
                info!("{remote} did not say what it has");
                published.silent_remotes.push(remote);
            }
        }
        Ok(published)
    }

    /// Adds what `remote` has, and returns whether it answered in full.
    fn ask_remote(&mut self, repo: &Repo, remote: &str, head: Oid) -> Result<bool> {
        let url = repo.push_url(remote)?;
        let Some(refs) = repo.list_remote_refs(&url) else {
            return Ok(false);
        };

        let (known, mut unfetched): (Vec<Ref>, Vec<Ref>) =
            refs.into_iter().partition(|theirs| repo.has(theirs.id));
        let known: HashSet<Ref> = known.into_iter().collect();
        self.unpushed_tags.retain(|tag| !known.contains(tag));
        self.tips
            .extend(known.iter().filter_map(|theirs| repo.as_commit(theirs.id)));

        // A clone of one branch would have to download all the others, so it looks only at its own.
        let branches = repo.refs(BRANCHES)?;
        let refspecs = repo.remote_values(remote, "fetch");
        let tracks_every_branch = refspecs.iter().any(|refspec| refspec.contains('*'));
        unfetched.retain(|theirs| {
            let is_local_too = branches.iter().any(|ours| ours.name == theirs.name);
            is_local_too || (tracks_every_branch && theirs.name.starts_with(BRANCHES))
        });

        let local_tips: Vec<Oid> = branches.iter().map(|ours| ours.id).chain([head]).collect();
        let in_doubt = repo.walk(&local_tips, &self.tips)?;
        if unfetched.is_empty() || in_doubt.is_empty() {
            return Ok(true);
        }

        // Someone may have built on a commit of ours, in a branch that we have not fetched.
        let in_doubt: Vec<Oid> = in_doubt.iter().map(|node| node.id).collect();
        let Some(missing) = repo.missing_from_remote(&url, &unfetched, &in_doubt) else {
            return Ok(false);
        };
        let missing: HashSet<Oid> = missing.into_iter().collect();
        self.tips
            .extend(in_doubt.into_iter().filter(|id| !missing.contains(id)));
        Ok(true)
    }
}
