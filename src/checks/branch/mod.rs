//! The `branch` check lets the release branch move only to work that came from the work branch.
//!
//! It also keeps both branches from being rewritten or deleted.

pub mod codes;
mod evil_merge;
mod fixes;
mod protection;
mod pull_request;
mod release;
pub mod sources;

use anyhow::Result;

use self::fixes::FixAdvisor;
use self::pull_request::PullRequestState;
use crate::checks::check::{Check, usual_skip_reason};
use crate::checks::context::Context;
use crate::checks::outcome::{Outcome, RawFinding, Skip};
use crate::checks::spec::CheckSpec;
use crate::config::{BranchRules, Config, Evidence};
use crate::finding::Finding;
use crate::git::Oid;
use crate::scope::{ScopeKind, Update};

/// `BranchCheck` is the `branch` check.
#[derive(Debug)]
pub struct BranchCheck;

impl Check for BranchCheck {
    fn spec(&self) -> &'static CheckSpec {
        &codes::SPEC
    }

    fn skip_reason(&self, update: &Update) -> Option<Skip> {
        // The old tip's policy still applies, whatever the new one says.
        if let Some(old) = &update.old_policy
            && old.config.branch.is_some()
            && !old.config.is_off(self.spec().name())
        {
            return None;
        }

        if let Some(skip) = usual_skip_reason(self.spec(), update) {
            return Some(skip);
        }
        if update.config().branch.is_none() {
            return Some(Skip::routine("no [branch] in steward.toml"));
        }
        None
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for (index, update) in context.updates() {
            let rules = update.config().branch.as_ref();
            let findings = match rules {
                Some(rules) => check_update(context, update, rules)?,
                None => Vec::new(),
            };

            // The old tip's policy applies too, so that one commit cannot both break and drop it.
            if let Some(old) = &update.old_policy
                && let Some(old_rules) = &old.config.branch
            {
                let old_findings = if rules == Some(old_rules) {
                    findings.clone()
                } else {
                    check_update(context, update, old_rules)?
                };
                emit_under_old_policy(outcome, index, &old.config, old_findings);
            }

            for finding in findings {
                outcome.emit(index, finding);
            }
        }
        Ok(())
    }
}

/// Emits `findings` with the severities and allowances of `old`, which the new policy cannot change.
fn emit_under_old_policy(
    outcome: &mut Outcome,
    update: usize,
    old: &Config,
    findings: Vec<Finding>,
) {
    let no_evidence = Evidence::default();

    for mut finding in findings {
        let mut allowances = old.allow.iter();
        if allowances.any(|allow| allow.accepts(&finding, &no_evidence)) {
            continue;
        }
        let Some(severity) = old.severity_of(&finding.code, finding.severity) else {
            continue;
        };

        finding.severity = severity;
        let mut raw = RawFinding::new(update, finding);
        raw.is_final = true;
        outcome.findings.push(raw);
    }
}

/// Returns the ways in which `update` breaks `rules`.
fn check_update(
    context: &Context<'_, '_>,
    update: &Update,
    rules: &BranchRules,
) -> Result<Vec<Finding>> {
    let Some(branch) = update.branch() else {
        return Ok(Vec::new());
    };
    let is_release = branch == rules.release;
    if !is_release && branch != rules.work {
        return Ok(Vec::new());
    }

    if context.scope.kind == ScopeKind::PullRequest {
        if is_release && let Some(open) = &update.pr_context.pull_request {
            let finding =
                pull_request::check(update.config(), rules, open, PullRequestState::Open)?;
            return Ok(Vec::from_iter(finding));
        }
        return Ok(Vec::new());
    }

    let advisor = FixAdvisor { context, rules };
    if let Some(finding) = protection::check(advisor, update, branch)? {
        return Ok(vec![finding]);
    }

    // With no earlier tip, this update creates the release branch, which may start anywhere.
    let old_tips = old_tips(context.scope.kind, update);
    match update.new {
        Some(new) if is_release && !old_tips.is_empty() => {
            release::check(advisor, update, new, &old_tips)
        }
        _ => Ok(Vec::new()),
    }
}

/// Returns the commits whose history the branch had before `update`.
fn old_tips(kind: ScopeKind, update: &Update) -> Vec<Oid> {
    match kind {
        ScopeKind::Range => update.bases.clone(),
        ScopeKind::LastCommit => Vec::from_iter(update.bases.first().copied()),
        _ => Vec::from_iter(update.known_old),
    }
}
