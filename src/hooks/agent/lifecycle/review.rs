//! This module turns the verdict of the policy's `review-agent` into an approval of the commit that
//! the agent read.

use anyhow::{Context, Result, ensure};

use super::context::HookContext;
use crate::config::{BranchRules, Config, Policy, Strictness};
use crate::git::{Oid, parse_id};
use crate::hooks::agent::request::Subagent;
use crate::hooks::agent::session::ReviewStart;
use crate::memory::handoff::{StageBlock, StageField};
use crate::scope::approvals;
use crate::{checks, promote};

const MIN_COMMIT_ID_DIGITS: usize = 7;

/// Records what is checked out when `subagent` starts, if it is the reviewer.
///
/// Its review is then of that commit, whatever is committed while it works.
pub fn record_start(context: &HookContext<'_>, subagent: &Subagent) -> Result<()> {
    let Some(head) = context.repo.head()? else {
        return Ok(());
    };
    if rules_naming(context.config, subagent).is_none() {
        return Ok(());
    }
    let start = ReviewStart {
        commit: head.to_string(),
        is_clean: context.repo.is_clean()?,
    };

    let mut session = context.session();
    let notes = session.notes()?;
    for id in &subagent.ids {
        notes.reviewed.insert(id.clone(), start.clone());
    }
    session.save();
    Ok(())
}

/// Approves the commit that `subagent` read, if it is the reviewer and its status is READY.
///
/// Returns that commit. An error says why a reviewer's READY approves nothing.
pub fn approve(
    context: &HookContext<'_>,
    subagent: &Subagent,
    stage: &StageBlock,
) -> Result<Option<Oid>> {
    let Some(rules) = rules_naming(context.config, subagent) else {
        return Ok(None);
    };
    if !stage.is_ready() {
        return Ok(None);
    }
    ensure!(
        !stage.may_be_quoted,
        "its message goes on after the block, or gives another status too"
    );

    let repo = context.repo;
    let reviewed = reviewed_commit(context, subagent, stage)?;
    ensure!(
        stayed_clean(context, subagent)?,
        "the files that it read have uncommitted changes; commit them, and review again"
    );

    // An uncommitted edit of steward.toml must not be able to name a reviewer.
    let commit = promote::commit_to_approve(repo, rules, Some(&reviewed.to_string()))?;
    let catalog = checks::catalog();
    let committed = Policy::in_tree(
        repo,
        catalog,
        commit.tree,
        Strictness::Strict,
        "that commit",
    )?;
    ensure!(
        rules_naming(Some(&committed.config), subagent).is_some(),
        "`review-agent` does not name it in that commit's steward.toml"
    );

    let reviewer = reviewer_name(subagent);
    if !approvals::reviewers(repo, commit.id)?.contains(&reviewer) {
        approvals::record(repo, commit.id, &reviewer)?;
    }
    Ok(Some(commit.id))
}

/// Withdraws the reviewer's own approval, if its status is now anything but READY.
///
/// Returns the commit that had the approval.
pub fn withdraw(
    context: &HookContext<'_>,
    subagent: &Subagent,
    stage: &StageBlock,
) -> Result<Option<Oid>> {
    if rules_naming(context.config, subagent).is_none() || stage.is_ready() {
        return Ok(None);
    }

    // An objection that names no clear commit is taken to be about the one that is checked out.
    let reviewed = reviewed_commit(context, subagent, stage).ok();
    let Some(commit) = reviewed.or(context.repo.head()?) else {
        return Ok(None);
    };

    let was_approved = approvals::withdraw(context.repo, commit, &reviewer_name(subagent))?;
    Ok(was_approved.then_some(commit))
}

/// Returns the branch rules, if they name `subagent` as the reviewer.
///
/// The host says which agent it is. What the agent calls itself in its block counts for nothing.
fn rules_naming<'a>(config: Option<&'a Config>, subagent: &Subagent) -> Option<&'a BranchRules> {
    let rules = config?.promotion()?;
    (rules.review_agent.as_ref() == Some(&subagent.kind)).then_some(rules)
}

/// Returns the name under which the approval is stored.
fn reviewer_name(subagent: &Subagent) -> String {
    format!("{} (agent)", subagent.kind)
}

/// Returns the commit that `stage` names, or else the one at which `subagent` started.
fn reviewed_commit(
    context: &HookContext<'_>,
    subagent: &Subagent,
    stage: &StageBlock,
) -> Result<Oid> {
    let named = stage.field(StageField::Commit);
    if named.is_empty() {
        return find_start(context, subagent)?
            .and_then(|start| parse_id(&start.commit))
            .context("steward did not see it start, and it names no Commit");
    }

    // A branch's name will not do, since the branch may have moved.
    ensure!(
        named.len() >= MIN_COMMIT_ID_DIGITS && named.bytes().all(|byte| byte.is_ascii_hexdigit()),
        "its Commit is not a commit id"
    );
    context.repo.resolve_commit(named)
}

/// Returns whether the working tree was clean when `subagent` started, and still is.
fn stayed_clean(context: &HookContext<'_>, subagent: &Subagent) -> Result<bool> {
    if find_start(context, subagent)?.is_some_and(|start| !start.is_clean) {
        return Ok(false);
    }

    context.repo.is_clean()
}

fn find_start(context: &HookContext<'_>, subagent: &Subagent) -> Result<Option<ReviewStart>> {
    let mut session = context.session();
    let starts = &session.notes()?.reviewed;
    Ok(subagent.ids.iter().find_map(|id| starts.get(id)).cloned())
}
