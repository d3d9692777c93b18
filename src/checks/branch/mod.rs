//! `branch`: the release branch moves only to work that came from the work branch.

pub mod codes;
mod evil_merge;
mod fixes;
mod pull_request;
mod release;
pub mod sources;

use anyhow::Result;

use crate::checks::check::Check;
use crate::checks::check::usual_skip_reason;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::outcome::RawFinding;
use crate::checks::outcome::Skip;
use crate::checks::spec::CheckSpec;
use crate::config::BranchRules;
use crate::finding::Finding;
use crate::git::short;
use crate::scope::{Kind, Update};
use fixes::Mending;

pub struct BranchCheck;

impl Check for BranchCheck {
    fn spec(&self) -> &'static CheckSpec {
        &codes::SPEC
    }

    fn skip_reason(&self, update: &Update) -> Option<Skip> {
        if update.old_policy.as_ref().is_some_and(|old| {
            old.config.branch.is_some() && !old.config.is_off(self.spec().name())
        }) {
            return None;
        }
        usual_skip_reason(self.spec(), update).or_else(|| {
            update
                .config()
                .branch
                .is_none()
                .then(|| Skip::routine("no [branch] in steward.toml"))
        })
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for (index, update) in context.updates() {
            let rules = update.config().branch.as_ref();
            let findings = rules
                .map(|rules| check(context, update, rules))
                .transpose()?
                .unwrap_or_default();
            // The old tip's policy holds as well, with its own severities, so that one commit cannot both break and drop it.
            if let Some((old, old_rules)) = update
                .old_policy
                .as_ref()
                .and_then(|old| Some((&old.config, old.config.branch.as_ref()?)))
            {
                for finding in if rules == Some(old_rules) {
                    findings.clone()
                } else {
                    check(context, update, old_rules)?
                } {
                    let is_allowed = old
                        .allow
                        .iter()
                        .any(|allow| allow.accepts(&finding, &Default::default()));
                    if let Some(severity) = old
                        .severity_of(&finding.code, finding.severity)
                        .filter(|_| !is_allowed)
                    {
                        outcome.findings.push(RawFinding {
                            is_final: true,
                            ..RawFinding::new(
                                index,
                                Finding {
                                    severity,
                                    ..finding
                                },
                            )
                        });
                    }
                }
            }
            findings
                .into_iter()
                .for_each(|finding| outcome.emit(index, finding));
        }
        Ok(())
    }
}

fn check(context: &Context<'_, '_>, update: &Update, rules: &BranchRules) -> Result<Vec<Finding>> {
    let repo = context.repo;
    let Some(branch) = update
        .branch()
        .filter(|&branch| branch == rules.work || branch == rules.release)
    else {
        return Ok(Vec::new());
    };
    if context.scope.kind == Kind::PullRequest {
        let to_release = update
            .pr_context
            .pull_request
            .as_ref()
            .filter(|_| branch == rules.release);
        return to_release.map_or(Ok(Vec::new()), |asked| {
            pull_request::check(update.config(), rules, asked, false)
        });
    }
    let mending = Mending { context, rules };
    if let (Kind::Push | Kind::Landed, Some(old)) = (context.scope.kind, update.old) {
        let finding = |code, message| {
            Finding::new(
                code,
                format!("{branch} {old}").as_bytes(),
                message,
                String::new(),
            )
        };
        match update.new {
            None => {
                return Ok(vec![mending.deletion(
                    finding(codes::DELETE, format!("this push deletes {branch}")),
                    branch,
                    old,
                )]);
            }
            Some(new) if !repo.has(old) || !repo.is_ancestor(old, new)? => {
                // Git runs the hook for a plain push that is merely behind, too, and nothing tells the two apart.
                let message = match repo.has(old) || context.scope.kind == Kind::Landed {
                    true => {
                        format!(
                            "this push rewrites {branch}: it drops {}, which others may have built on",
                            short(old)
                        )
                    }
                    false => format!(
                        "the remote's {branch} is at {}, which you have not fetched; this push would drop it",
                        short(old)
                    ),
                };
                return Ok(vec![mending.rewrite(
                    finding(codes::REWRITE, message).in_commit(Some(new)),
                    branch,
                    old,
                    new,
                )?]);
            }
            Some(_) => {}
        }
    }
    let settled = match context.scope.kind {
        Kind::Range => update.bases.clone(),
        Kind::LastCommit => Vec::from_iter(update.bases.first().copied()),
        _ => Vec::from_iter(update.known_old),
    };
    match update.new {
        // With nothing settled, this is the push that creates the release branch.
        Some(new) if branch == rules.release && !settled.is_empty() => {
            release::check(&mending, update, new, &settled)
        }
        _ => Ok(Vec::new()),
    }
}
