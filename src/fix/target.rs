//! This module works out which commits may be rewritten, and which refs are on them.

use anyhow::{Context, Result, bail};

use super::published::Published;
use crate::checks;
use crate::git::{BRANCHES, Oid, PeeledTarget, Repo};
use crate::scope::{Scope, Update, local, short_name};

/// A `Target` is the branch to repair, with what is known of the remotes.
pub struct Target {
    /// This is the branch's full name, or `None` for a detached `HEAD`.
    pub branch: Option<String>,
    pub tip: Oid,
    /// A plain `git push` of the branch goes to this remote.
    pub remote: String,
    /// This is the working tree that has the branch checked out, if one does.
    pub worktree: Option<Repo>,
    pub published: Published,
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
            let worktree = repo.worktree_holding(&branch)?;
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
        let remote = local::push_remote(repo, short_name(revision));

        Ok(Self {
            template: local::update_of_revision(repo, checks::catalog(), revision)?,
            published: Published::ask(repo, &remote, tip)?,
            remote,
            branch,
            tip,
            worktree,
        })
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
        local::unpushed(
            repo,
            catalog,
            &self.template,
            tip,
            &self.published.tips,
            tags,
        )
    }

    /// Returns the annotated tags that no remote has, and that name a commit of the branch.
    pub fn own_tag_objects(&self, repo: &Repo) -> Result<Vec<Oid>> {
        let mut objects = Vec::new();
        for tag in &self.published.unpushed_tags {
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
}
