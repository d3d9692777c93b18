//! The scopes of CI: a pull request, and a push that has landed.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::local::add_range;
use super::pull_request::{Approval, PullRequest, PullRequestContext};
use super::{Kind, Scope, Update, read_commits};
use crate::config::{FILE, Policy, Reading};
use crate::finding::Catalog;
use crate::git::{Commit, DEEPEN, Oid, Repo, short};

/// A change that asks to come to a branch.
pub struct Request<'a> {
    pub target: &'a str,
    /// The target's tip.
    pub base: Oid,
    pub head: Oid,
    /// The commit that merging it would give, or with a conflict the head.
    pub merge: Oid,
    /// None where a merge queue does not say.
    pub pull_request: Option<PullRequest>,
    /// Whether `origin` is the repository itself, and not a fork of it.
    pub trusts_origin: bool,
}

pub fn published_tip(repo: &Repo, branch: &str) -> Option<Oid> {
    repo.as_commit(repo.find_ref(&format!("refs/remotes/origin/{branch}"))?)
}

pub fn require(repo: &Repo, commit: Oid) -> Result<Oid> {
    repo.as_commit(commit)
        .with_context(|| format!("this checkout lacks commit {}; {DEEPEN}", short(commit)))
}

pub fn pull_request(repo: &Repo, catalog: &Catalog, request: Request<'_>) -> Result<Scope> {
    let Request {
        target,
        base,
        head,
        merge,
        pull_request,
        trusts_origin,
    } = request;
    let (base_tree, merged) = (repo.tree_of(base)?, repo.tree_of(merge)?);
    let of_base = Policy::in_tree(repo, catalog, base_tree, Reading::Strict, target);
    let is_sound = of_base.is_ok();
    let of_base = of_base.ok().filter(|policy| policy.has_file).map(Arc::new);
    // A broken file must not land, since the next pull request would then bring its own policy.
    let read = |tree| Policy::in_tree(repo, catalog, tree, Reading::Strict, "this pull request");
    let proposed = Arc::new(read(merged).or_else(|fault| {
        if is_sound {
            Err(fault)
        } else {
            read(repo.tree_of(head)?)
        }
    })?);

    let rules = of_base
        .as_ref()
        .and_then(|base| base.config.branch.as_ref())
        .or(proposed.config.branch.as_ref());
    let is_promotion = rules
        .zip(pull_request.as_ref())
        .is_some_and(|(rules, pull_request)| pull_request.is_promotion(rules, Some(target)));
    let backing = pull_request.as_ref().and_then(PullRequest::backing);
    // A promotion brings its policy, but cannot by itself drop the review that it needs.
    let old_policy = of_base
        .clone()
        .filter(|_| is_promotion && backing.is_none());
    let backing = backing.or_else(|| is_promotion.then(|| "it comes from the work branch".into()));
    let is_held = backing.is_none();
    let policy = match &of_base {
        Some(of_base) if is_held => of_base.clone(),
        None if is_held => {
            let gitleaks_ignore =
                Policy::in_tree(repo, catalog, base_tree, Reading::Lenient, target)
                    .unwrap_or_default()
                    .gitleaks_ignore;
            Arc::new(Policy {
                gitleaks_ignore,
                ..Policy::clone(&proposed)
            })
        }
        _ => proposed.clone(),
    };
    let trunks = policy
        .config
        .branch
        .iter()
        .filter(|_| trusts_origin)
        .flat_map(|rules| [&rules.work, &rules.release]);
    let judged: Vec<_> = trunks
        .filter(|trunk| *trunk != target)
        .filter_map(|trunk| published_tip(repo, trunk))
        .chain([base])
        .collect();

    let pr_context = PullRequestContext {
        approval: backing.map_or(Approval::Held, Approval::Backed),
        pull_request: pull_request.map(Arc::new),
        merge: Some(merge),
        rule_trees: if is_held {
            vec![base_tree, merged]
        } else {
            vec![merged]
        },
        ..PullRequestContext::default()
    };
    let mut update = Update {
        new: Some(head),
        old: Some(base),
        tree: Some(repo.tree_of(head)?),
        old_policy,
        pr_context,
        ..Update::new(Some(format!("refs/heads/{target}")), policy)
    };
    let gaps = Vec::from_iter(add_range(repo, &mut update, &[base], target)?);
    if is_promotion {
        update.commits.clear();
    } else {
        keep_unjudged(repo, &mut update, &judged)?;
    }
    let stand_in = (of_base.is_none() && proposed.has_file).then(|| {
        let fault = if is_sound {
            "has no"
        } else {
            "has an unreadable"
        };
        format!("{target} {fault} {FILE}, so this pull request's own stands in")
    });
    Ok(Scope {
        full_scan: true,
        gaps,
        notes: Vec::from_iter(stand_in),
        ..Scope::new(Kind::PullRequest, vec![update])
    })
}

fn keep_unjudged(repo: &Repo, update: &mut Update, judged: &[Oid]) -> Result<()> {
    let own: HashSet<_> = repo
        .walk(&Vec::from_iter(update.new), judged)?
        .iter()
        .map(|node| node.id)
        .collect();
    update.commits.retain(|commit| own.contains(&commit.id));
    Ok(())
}

/// A ref that has moved on the server.
pub struct Landed<'a> {
    pub name: &'a str,
    pub before: Option<Oid>,
    pub after: Option<Oid>,
    pub default_branch: Option<&'a str>,
}

pub fn landed(repo: &Repo, catalog: &Catalog, push: &Landed<'_>) -> Result<Scope> {
    let new = push.after.map(|after| require(repo, after)).transpose()?;
    let tree = new.map(|new| repo.tree_of(new)).transpose()?;
    let policy = match tree {
        Some(tree) => Policy::in_tree(repo, catalog, tree, Reading::Strict, "the pushed commit")?,
        None => Policy::on_disk(repo, catalog, Reading::Lenient)?.for_other_refs(),
    };
    let mut update = Update {
        new,
        tree,
        old: push.before,
        is_deletion: new.is_none(),
        ..Update::new(Some(push.name.into()), Arc::new(policy))
    };
    update.known_old = push.before.and_then(|before| repo.as_commit(before));
    update.read_old_policy(repo, catalog)?;
    if let Some(tag) = repo
        .find_ref(push.name)
        .filter(|&tag| repo.as_commit(tag) == new)
    {
        update.tags = repo.peel(tag)?.tags;
    }
    // Each commit is judged once, on the first of these that it reaches. None hides an earlier one's commits from it.
    let trunks: Vec<_> = match &update.config().branch {
        Some(rules) => vec![&*rules.work, &*rules.release],
        None => Vec::from_iter(push.default_branch),
    };
    let earlier = trunks
        .iter()
        .take_while(|trunk| Some(**trunk) != update.branch());
    let judged: Vec<_> = earlier
        .filter_map(|trunk| published_tip(repo, trunk))
        .chain(update.known_old)
        .collect();
    let mut gaps = if new.is_some() {
        Vec::from_iter(add_range(repo, &mut update, &judged, "the old tip")?)
    } else {
        Vec::new()
    };
    if push.before.is_some()
        && update.known_old.is_none()
        && new.is_some()
        && repo.shallow_boundary().next().is_some()
        && gaps.is_empty()
    {
        gaps.push(format!("this shallow clone lacks the old tip; {DEEPEN}"));
    }
    Ok(Scope {
        full_scan: true,
        gaps,
        ..Scope::new(Kind::Landed, vec![update])
    })
}

/// Ties `tip`, and the rebased commits below it, to the pull request whose merge made them. Returns the new commit below those.
pub fn add_landing(
    repo: &Repo,
    update: &mut Update,
    tip: Oid,
    pull_request: PullRequest,
) -> Result<Option<Oid>> {
    let (pull_request, before) = (Arc::new(pull_request), Vec::from_iter(update.known_old));
    let head = Vec::from_iter(repo.as_commit(pull_request.head));
    let gained: HashSet<_> = repo
        .walk(&[tip], &before)?
        .iter()
        .map(|node| node.id)
        .collect();
    // A rebase keeps each commit's author, date and message.
    let mark = |commit: &Commit| {
        (
            commit.email.clone(),
            commit.authored,
            commit.message.trim().to_owned(),
        )
    };
    let originals = read_commits(repo, &repo.walk(&head, &before)?)?;
    let mut unmatched: Vec<_> = originals.iter().map(mark).collect();
    let (mut landed, mut next) = (HashSet::new(), Some(tip));
    while let Some(id) = next.filter(|id| gained.contains(id)) {
        let commit = repo.commit(id)?;
        let original = unmatched
            .iter()
            .position(|other| *other == mark(&commit))
            .map(|at| unmatched.swap_remove(at));
        if original.is_some() || id == tip {
            landed.insert(id);
            next = commit.parents.first().copied();
        }
        if original.is_none() {
            break;
        }
    }
    update
        .pr_context
        .landings
        .extend(landed.iter().map(|&id| (id, pull_request.clone())));
    if update
        .config()
        .branch
        .as_ref()
        .is_some_and(|rules| pull_request.is_promotion(rules, update.branch()))
    {
        // Its squash or rebase holds nothing that the work branch did not, but for a squash's message.
        let copies = update.commits.extract_if(.., |commit| {
            !commit.is_merge() && landed.contains(&commit.id)
        });
        update.pr_context.squashes.extend(copies.filter(|copy| {
            originals
                .iter()
                .all(|original| mark(original) != mark(copy))
        }));
        update.bases.retain(|base| !head.contains(base));
        update.bases.extend(head);
    }
    if Some(tip) == update.new {
        // The old tip's policy gave way in the pull request, and so it does here.
        update
            .old_policy
            .take_if(|_| pull_request.backing().is_some());
        update.pr_context.approval =
            Approval::Backed(format!("pull request {} was merged", pull_request.number));
    }
    Ok(next.filter(|id| gained.contains(id)))
}
