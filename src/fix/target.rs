//! This module works out which commits may be rewritten, and which refs are on them.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use tracing::info;

use crate::checks;
use crate::git::{BRANCHES, Oid, PeeledTarget, Ref, Repo, TAGS};
use crate::scope::{self, Scope, Update, local, short_name};

/// A `Target` is the branch to repair, with what is known of the remotes.
pub struct Target {
    /// This is the branch's full name, or `None` for a detached `HEAD`.
    pub branch: Option<String>,
    pub tip: Oid,
    /// A plain `git push` of the branch goes to this remote.
    pub remote: String,
    /// This is the working tree that has the branch checked out, if one does.
    pub worktree: Option<Repo>,
    /// Nothing that these commits reach may be rewritten.
    pub published: Vec<Oid>,
    /// No remote is known to have these tags.
    pub tags: Vec<Ref>,
    /// These remotes did not say what they have.
    pub silent_remotes: Vec<String>,
    /// This has the branch's name and policy, and no commits.
    template: Update,
}

impl Target {
    /// Finds the branch that is called `name`, or else whatever is checked out.
    pub fn find(repo: &Repo, name: Option<&str>) -> Result<Self> {
        let (branch, worktree) = if let Some(name) = name {
            let branch = format!("{BRANCHES}{name}");
            if repo.find_ref(&branch).is_none() {
                bail!("there is no local branch `{name}`; `git branch` lists them");
            }
            let mut worktrees = repo.worktrees()?.into_iter();
            let worktree = worktrees.find(|worktree| worktree.holds_branch(&branch));
            (Some(branch), worktree)
        } else {
            repo.require_root()?;
            (repo.head_branch(), Some(repo.reopen()?))
        };

        if let Some(worktree) = &worktree {
            worktree.require_idle()?;
        }
        if repo.has_grafted_parents() {
            bail!(
                "info/grafts gives commits parents that steward cannot see; run \
                 `git replace --convert-graft-file`"
            );
        }

        let tip = match &branch {
            Some(branch) => repo.find_ref(branch),
            None => repo.head()?,
        };
        let tip = tip.context("there is no commit yet, so there is nothing to fix")?;
        let revision = branch.as_deref().unwrap_or("HEAD");

        let mut target = Self {
            template: local::update_of_revision(repo, checks::catalog(), revision)?,
            remote: local::push_remote(repo, short_name(revision)),
            branch,
            tip,
            worktree,
            published: scope::published_tips(repo)?,
            tags: repo.refs(TAGS)?,
            silent_remotes: Vec::new(),
        };
        target.published.extend(repo.shallow_boundary());
        target.ask_remotes(repo);
        Ok(target)
    }

    /// Makes [`Self::scope`] describe a push to `branch`, under the same policy.
    pub fn push_to(&mut self, branch: &str) {
        self.template.name = Some(format!("{BRANCHES}{branch}"));
    }

    /// Returns the branch's short name, or `HEAD`.
    pub fn name(&self) -> &str {
        self.branch.as_deref().map_or("HEAD", short_name)
    }

    /// Returns the scope of a push of the branch if it were at `tip`, along with these `tags`.
    pub fn scope(&self, repo: &Repo, tip: Oid, tags: Vec<Oid>) -> Result<Scope> {
        let catalog = checks::catalog();
        local::unpushed(repo, catalog, &self.template, tip, &self.published, tags)
    }

    /// Returns the annotated tags that no remote has, and that name a commit of the branch.
    pub fn own_tag_objects(&self, repo: &Repo) -> Result<Vec<Oid>> {
        let mut objects = Vec::new();
        for tag in &self.tags {
            let peeled = repo.peel(tag.id)?;
            if let PeeledTarget::Commit(commit) = peeled.target
                && !peeled.tags.is_empty()
                && repo.is_ancestor(commit, self.tip)?
            {
                objects.extend(peeled.tags);
            }
        }
        Ok(objects)
    }

    /// Learns what tracking refs cannot tell: what was pushed as a tag, to a URL, or from a clone
    /// that tracks only one branch.
    fn ask_remotes(&mut self, repo: &Repo) {
        let mut remotes = repo.server_remotes();
        if remotes.is_empty() {
            remotes = repo.remotes();
        }
        remotes.sort_by_key(|remote| *remote != self.remote);

        for remote in remotes {
            // Each remote costs a connection, and the others matter only for their tags.
            if remote != self.remote && self.tags.is_empty() {
                break;
            }

            let url = repo.push_url(&remote).ok();
            let Some(refs) = url.and_then(|url| repo.list_remote_refs(&url)) else {
                info!("{remote} did not say what it has");
                self.silent_remotes.push(remote);
                continue;
            };

            let ids: HashSet<Oid> = refs.iter().map(|theirs| theirs.id).collect();
            let refs: HashSet<Ref> = refs.into_iter().collect();
            self.tags.retain(|tag| !refs.contains(tag));
            self.published
                .extend(ids.into_iter().filter_map(|id| repo.as_commit(id)));
        }
    }
}
