//! The scopes that involve no remote: `steward check` and the commit hooks.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Kind, Scope, Update, boundaries, published_anywhere, read_commits};
use crate::config::{Policy, Reading};
use crate::finding::Catalog;
use crate::git::{Commit, DEEPEN, Oid, Repo, Target, short};

fn from_disk(repo: &Repo, catalog: &Catalog) -> Result<Update> {
    Ok(Update::new(
        repo.head_branch(),
        Arc::new(Policy::on_disk(repo, catalog, Reading::Strict)?),
    ))
}

/// A revision with no `steward.toml` is judged as a push of it would be.
fn from_revision(repo: &Repo, catalog: &Catalog, revision: &str) -> Result<Update> {
    let peeled = repo.peel(repo.resolve(revision)?)?;
    let commit = repo.resolve_commit(revision)?;
    let tree = repo.tree_of(commit)?;
    let mut policy = Policy::in_tree(repo, catalog, tree, Reading::Strict, revision)?;
    if !policy.has_file {
        let on_disk = Policy::on_disk(repo, catalog, Reading::Strict)?;
        policy = if repo.head()? == Some(commit) {
            on_disk
        } else {
            on_disk.for_other_refs()
        };
    }
    let name = repo
        .full_name(revision)
        .filter(|name| name.starts_with("refs/heads/") || name.starts_with("refs/tags/"));
    Ok(Update {
        new: Some(commit),
        tree: Some(tree),
        tags: peeled.tags,
        ..Update::new(name, Arc::new(policy))
    })
}

/// The ref that follows `branch` on the remote that a plain push would go to.
fn tracking_tip(repo: &Repo, branch: &str) -> Option<Oid> {
    let keys = [
        format!("branch.{branch}.pushRemote"),
        "remote.pushDefault".into(),
        format!("branch.{branch}.remote"),
    ];
    let remote = keys
        .iter()
        .find_map(|key| repo.setting(key))
        .unwrap_or_else(|| "origin".into());
    repo.as_commit(repo.find_ref(&format!("refs/remotes/{remote}/{branch}"))?)
}

/// Fills in the commits that `tips` reach and no remote has.
fn add_unpublished(
    repo: &Repo,
    catalog: &Catalog,
    update: &mut Update,
    tips: &[Oid],
) -> Result<()> {
    // A shallow clone's boundary came from a remote, even where no ref says so.
    let published = [published_anywhere(repo)?, repo.shallow_boundary().collect()].concat();
    let nodes = repo.walk(tips, &published)?;
    update.commits = read_commits(repo, &nodes)?;
    update.bases = boundaries(&nodes, tips).concat();
    update.old = update
        .branch()
        .and_then(|branch| tracking_tip(repo, branch));
    update.known_old = update.old;
    update.read_old_policy(repo, catalog)
}

pub fn working_tree(repo: &mut Repo, catalog: &Catalog) -> Result<Scope> {
    let mut update = from_disk(repo, catalog)?;
    let parents = repo.next_parents()?;
    update.tree = Some(repo.working_tree()?);
    update.new = parents.first().copied();
    add_unpublished(repo, catalog, &mut update, &parents)?;
    update.pending_on = Some(parents);
    Ok(Scope {
        full_scan: true,
        ..Scope::new(Kind::WorkingTree, vec![update])
    })
}

pub fn revision(repo: &Repo, catalog: &Catalog, revision: &str) -> Result<Scope> {
    let mut update = from_revision(repo, catalog, revision)?;
    let tips = Vec::from_iter(update.new);
    add_unpublished(repo, catalog, &mut update, &tips)?;
    Ok(Scope {
        full_scan: true,
        ..Scope::new(Kind::Revision, vec![update])
    })
}

/// The commits that `to` adds to `from`.
pub fn range(repo: &Repo, catalog: &Catalog, from: &str, to: &str) -> Result<Scope> {
    let start = repo.resolve_commit(from)?;
    let mut update = from_revision(repo, catalog, to)?;
    let gap = add_range(repo, &mut update, &[start], from)?;
    Ok(Scope {
        gaps: Vec::from_iter(gap),
        ..Scope::new(Kind::Range, vec![update])
    })
}

/// Fills in the commits that the tip adds to `starts`, which are called `from`. Returns what a shallow clone hides of them.
pub(super) fn add_range(
    repo: &Repo,
    update: &mut Update,
    starts: &[Oid],
    from: &str,
) -> Result<Option<String>> {
    let tips = Vec::from_iter(update.new);
    let nodes = repo.walk(&tips, starts)?;
    update.bases = boundaries(&nodes, &tips).concat();
    let cut = nodes
        .iter()
        .find(|node| repo.is_cut_at(node.id))
        .map(|node| node.id);
    // With a start cut off, commits that it has would look like the tip's own.
    let is_cut = |&start: &Oid| {
        repo.shallow_boundary()
            .any(|cut| repo.is_ancestor(cut, start).unwrap_or(true))
    };
    let gap = if let Some(cut) = cut {
        Some(format!(
            "this shallow clone ends at {}, inside the range; {DEEPEN}",
            short(cut)
        ))
    } else {
        (update.bases.is_empty() && starts.iter().any(is_cut)).then(|| {
            format!(
                "this shallow clone has no common ancestor of {from} and the range's end; {DEEPEN}"
            )
        })
    };
    if gap.is_some() {
        // Every old file would look newly added.
        update.tree = None;
    }
    update.commits = read_commits(repo, &nodes)?;
    update.commits.retain(|commit| !repo.is_cut_at(commit.id));
    Ok(gap)
}

pub fn staged(repo: &mut Repo, catalog: &Catalog) -> Result<Scope> {
    let update = from_disk(repo, catalog)?;
    let parents = repo.next_parents()?;
    let tree = Some(repo.staged_tree()?);
    let update = Update {
        tree,
        new: parents.first().copied(),
        bases: parents.clone(),
        pending_on: Some(parents),
        ..update
    };
    Ok(Scope::new(Kind::Staged, vec![update]))
}

/// The working tree against `HEAD`, or with the last commit too.
pub fn latest_work(repo: &mut Repo, catalog: &Catalog, with_last_commit: bool) -> Result<Scope> {
    let update = from_disk(repo, catalog)?;
    let parents = repo.next_parents()?;
    let last = parents
        .first()
        .filter(|_| with_last_commit)
        .map(|&head| repo.commit(head))
        .transpose()?;
    let bases = last.map_or_else(|| parents.clone(), |commit| commit.parents);
    let tree = Some(repo.working_tree()?);
    let update = Update {
        tree,
        new: parents.first().copied(),
        bases,
        pending_on: Some(parents),
        ..update
    };
    Ok(Scope::new(Kind::WorkingTree, vec![update]))
}

pub fn last_commit(repo: &Repo, catalog: &Catalog) -> Result<Scope> {
    let commit = repo.commit(repo.head()?.context("there is no commit yet")?)?;
    let bases = if repo.is_cut_at(commit.id) {
        Vec::new()
    } else {
        commit.parents.clone()
    };
    let update = Update {
        new: Some(commit.id),
        tree: Some(commit.tree),
        bases,
        commits: vec![commit],
        ..from_disk(repo, catalog)?
    };
    Ok(Scope::new(Kind::LastCommit, vec![update]))
}

/// A commit that is still being made, of which only the message is judged.
pub fn message(repo: &Repo, catalog: &Catalog, draft: Commit) -> Result<Scope> {
    Ok(Scope::new(
        Kind::Message,
        vec![Update {
            commits: vec![draft],
            ..from_disk(repo, catalog)?
        }],
    ))
}

/// All that `HEAD` or any ref reaches.
pub fn history(repo: &Repo, catalog: &Catalog) -> Result<Scope> {
    let mut all = Update {
        name: None,
        new: repo.head()?,
        ..from_disk(repo, catalog)?
    };
    all.tree = all.new.map(|head| repo.tree_of(head)).transpose()?;
    let mut tips = Vec::from_iter(all.new);
    let mut bare = Vec::new();
    for reference in repo.refs("refs/")? {
        let peeled = repo
            .peel(reference.id)
            .with_context(|| reference.name.clone())?;
        all.tags.extend(peeled.tags);
        let own = || Update::new(Some(reference.name), all.policy.clone());
        match peeled.target {
            Target::Commit(commit) => tips.push(commit),
            Target::Tree(tree) => bare.push(Update {
                bare_tree: Some(tree),
                ..own()
            }),
            Target::Blob(blob) => bare.push(Update {
                bare_blob: Some(blob),
                ..own()
            }),
        }
    }
    all.commits = read_commits(repo, &repo.walk(&tips, &[])?)?;
    let gap = repo
        .shallow_boundary()
        .next()
        .map(|_| format!("this clone is shallow, so older history was not read; {DEEPEN}"));
    Ok(Scope {
        full_scan: true,
        gaps: Vec::from_iter(gap),
        ..Scope::new(Kind::History, [vec![all], bare].concat())
    })
}
