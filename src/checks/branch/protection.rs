//! This module finds pushes that delete or rewrite a guarded branch.

use anyhow::Result;

use super::codes;
use super::fixes::FixAdvisor;
use crate::config::BranchRules;
use crate::finding::Finding;
use crate::git::short_id;
use crate::scope::{ScopeKind, Update};

/// Returns a finding if `update` is a push that deletes `branch` or drops commits from it.
///
/// `release_rules` are given if it is the release branch.
pub fn check(
    advisor: FixAdvisor<'_, '_>,
    update: &Update,
    branch: &str,
    release_rules: Option<&BranchRules>,
) -> Result<Option<Finding>> {
    let repo = advisor.context.repo;
    let kind = advisor.context.scope.kind;
    let (ScopeKind::Push | ScopeKind::Landed, Some(old)) = (kind, update.old) else {
        return Ok(None);
    };
    let identity = format!("{branch} {old}");

    let Some(new) = update.new else {
        let message = format!("this push deletes {branch}");
        let advice = advisor.for_deletion(branch, old);
        return Ok(Some(advice.into_finding(codes::DELETE, &identity, message)));
    };

    let has_old = repo.has(old);
    if has_old && repo.is_ancestor(old, new)? {
        return Ok(None);
    }

    // Git also runs the hook for a plain push that is merely behind, and nothing tells that apart
    // from a forced one. So the message for an unfetched tip has to suit both.
    let dropped = short_id(old);
    let message = if has_old || kind == ScopeKind::Landed {
        format!("this push rewrites {branch}: it drops {dropped}, which others may have built on")
    } else {
        format!(
            "the remote's {branch} is at {dropped}, which you have not fetched; this push would drop it"
        )
    };
    let advice = advisor.for_rewrite(branch, release_rules, old, new)?;
    let finding = advice.into_finding(codes::REWRITE, &identity, message);
    Ok(Some(finding.in_commit(Some(new))))
}
