//! This module turns an event into a scope, which says which commits to check under which policy.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::checkout::Checkout;
use super::client::ApiAccess;
use super::event::Event;
use super::payload::{MergeGroup, Pull};
use super::prepared_run::PreparedRun;
use super::pulls;
use crate::checks;
use crate::config::Config;
use crate::git::{Oid, Repo, parse_id};
use crate::scope::ci::{self, LandedPush, MergeCandidate};
use crate::scope::pull_request::{LABEL, PullRequest, ReviewState};
use crate::scope::{Scope, Update, local, short_name};

/// Builds the scope of `event`, and fetches into `checkout` whatever that needs.
pub fn build<'a>(
    event: &'a Event,
    api: &'a ApiAccess,
    checkout: Checkout<'a>,
) -> Result<PreparedRun<'a>> {
    let mut builder = ScopeBuilder {
        event,
        api,
        checkout,
        warnings: Vec::new(),
    };
    let scope = builder.event_scope();

    // A failed fetch matters only if something is now missing, and then it is the likely cause.
    let checkout = builder.checkout;
    let mut scope = scope.map_err(|error| anyhow!(checkout.explain(format!("{error:#}"))))?;
    let gaps = scope.gaps.into_iter();
    scope.gaps = gaps.map(|gap| checkout.explain(gap)).collect();

    scope.withheld = event.private_variables();
    Ok(PreparedRun {
        scope,
        checkout,
        early_warnings: builder.warnings,
    })
}

struct ScopeBuilder<'a> {
    event: &'a Event,
    api: &'a ApiAccess,
    checkout: Checkout<'a>,
    warnings: Vec<String>,
}

/// A `TrialMerge` is the result of merging a pull request, and the tip that it was merged into.
#[derive(Clone, Copy, Debug)]
struct TrialMerge {
    base: Oid,
    merge: Oid,
}

impl ScopeBuilder<'_> {
    fn event_scope(&mut self) -> Result<Scope> {
        let Event { name, payload, .. } = self.event;
        let wrong_payload = || format!("GITHUB_EVENT_PATH does not hold a {name} event");

        if name.starts_with("pull_request") {
            self.pull_request_scope(payload.pull_request.as_ref().with_context(wrong_payload)?)
        } else if name == "merge_group" {
            self.merge_group_scope(payload.merge_group.as_ref().with_context(wrong_payload)?)
        } else if name == "push" {
            self.push_scope()
        } else if self.event.asks_for_everything() {
            self.checkout.deepen()?;
            local::revision(self.checkout.repo(), checks::catalog(), "HEAD")
        } else {
            bail!(
                "a {name} event names nothing to check; run steward on pull_request, \
                 pull_request_review, push, merge_group, schedule or workflow_dispatch"
            )
        }
    }

    fn pull_request_scope(&mut self, pull: &Pull) -> Result<Scope> {
        let pull = self.refresh(pull);
        let target = &pull.base.branch;
        ensure!(
            !target.is_empty(),
            "the event has no `pull_request.base.ref`"
        );

        let pull_request = self.describe(&pull)?;
        let head = pull_request.head;
        let payload_base = required_commit("pull_request.base.sha", &pull.base.sha)?;

        self.checkout.deepen()?;
        self.checkout.fetch_pull_head(head, pull.number)?;
        self.checkout.fetch_commit(payload_base)?;
        let repo = self.checkout.repo();
        ci::require_commit(repo, head)?;

        // A workflow may check out the fork itself, whose branches say nothing about the project.
        let trusts_origin = !(pull_request.is_from_fork && is_origin_head_repository(repo, &pull));

        let trial = if let Some(trial) = checked_out_trial_merge(repo, head)? {
            trial
        } else {
            let mut base = payload_base;
            if trusts_origin && let Some(tip) = unmerged_target_tip(repo, target, head) {
                base = tip;
            }
            make_trial_merge(repo, ci::require_commit(repo, base)?, head)?
        };
        tracing::info!(
            "checking pull request {} at {head}, against {target} at {}",
            pull.number,
            trial.base
        );

        let candidate = MergeCandidate {
            target,
            base: trial.base,
            head,
            merge: trial.merge,
            pull_request: Some(pull_request),
            trusts_origin,
        };
        let mut scope = ci::pull_request(repo, checks::catalog(), candidate)?;

        let context = &mut scope.updates[0].pr_context;
        if context.is_promotion
            && let Ok(client) = self.api.client()
        {
            context.reviewers = pulls::find_reviewers(client, &pull).ok();
        }
        Ok(scope)
    }

    /// Builds the scope of a merge queue's entry: one pull request, on top of those before it.
    fn merge_group_scope(&mut self, group: &MergeGroup) -> Result<Scope> {
        let mut pull_request = None;
        if let Some(number) = group.pull_number()
            && let Some(mut pull) = self.fetch_pull(number)
        {
            // The pull request's own run checks its title.
            pull.title = None;
            pull_request = Some(self.describe(&pull)?);
        }
        let is_pull_request_known = pull_request.is_some();

        let base = required_commit("merge_group.base_sha", &group.base_sha)?;
        let head = required_commit("merge_group.head_sha", &group.head_sha)?;
        self.checkout.deepen()?;
        self.checkout.fetch_commit(head)?;

        let repo = self.checkout.repo();
        let base = ci::require_commit(repo, base)?;
        let head = ci::require_commit(repo, head)?;
        let candidate = MergeCandidate {
            target: short_name(&group.base_ref),
            base,
            head,
            merge: head,
            pull_request,
            trusts_origin: true,
        };
        let mut scope = ci::pull_request(repo, checks::catalog(), candidate)?;

        if !is_pull_request_known {
            scope.notes.push(
                "this entry's pull request could not be read, so its branch and review are left \
                 to that pull request's own run"
                    .into(),
            );
        }
        Ok(scope)
    }

    fn push_scope(&mut self) -> Result<Scope> {
        let payload = &self.event.payload;
        let reference = payload.reference.as_deref();
        let push = LandedPush {
            name: reference.context("the event has no `ref`")?,
            before: optional_commit("before", payload.before.as_deref().unwrap_or_default())?,
            after: optional_commit("after", payload.after.as_deref().unwrap_or_default())?,
            default_branch: payload.default_branch(),
        };

        self.checkout.deepen()?;
        for commit in [push.after, push.before].into_iter().flatten() {
            self.checkout.fetch_commit(commit)?;
        }
        let mut scope = ci::landed(self.checkout.repo(), checks::catalog(), &push)?;

        let update = &mut scope.updates[0];
        let branch = short_name(push.name);
        if needs_approvals(update, branch) {
            self.checkout.fetch_approvals()?;
        }

        let is_trunk =
            update.config().is_protected(push.name) || Some(branch) == push.default_branch;
        if is_trunk && update.known_old.is_some() && update.tree.is_some() {
            let added = self.add_merged_pull_requests(update, branch);
            update.pr_context.landings_error = added.err().map(|error| format!("{error:#}"));
        }
        Ok(scope)
    }

    /// Records in `update` which of the pushed commits were made by merging a pull request.
    fn add_merged_pull_requests(&mut self, update: &mut Update, branch: &str) -> Result<()> {
        let client = self.api.client()?;

        let mut next = update.new;
        while let Some(tip) = next {
            let Some(pull) = pulls::find_merged_as(client, &tip.to_string(), branch)? else {
                break;
            };
            tracing::info!("{tip} was made by merging pull request {}", pull.number);

            let pull_request = self.describe(&pull)?;
            self.checkout
                .fetch_pull_head(pull_request.head, pull.number)?;
            next = ci::add_landing(self.checkout.repo(), update, tip, pull_request)?;
        }
        Ok(())
    }

    fn fetch_pull(&self, number: u64) -> Option<Pull> {
        pulls::fetch(self.api.client().ok()?, number).ok()
    }

    /// Returns `pull` with its current title and labels, since a re-run gets the old payload.
    fn refresh(&self, pull: &Pull) -> Pull {
        let mut pull = pull.clone();
        if let Some(current) = self.fetch_pull(pull.number) {
            pull.title = current.title.or(pull.title);
            pull.labels = current.labels.or(pull.labels);
        }
        pull
    }

    /// Returns what the checks need to know of `pull`, including who approved or labelled it.
    fn describe(&mut self, pull: &Pull) -> Result<PullRequest> {
        let review = match self.find_approver(pull) {
            Ok(Some(login)) => ReviewState::Approved(login),
            Ok(None) => ReviewState::Lacking,
            Err(error) => ReviewState::Unknown(error.to_string()),
        };
        let has_label = self.has_valid_label(pull);

        Ok(PullRequest {
            number: pull.number,
            title: pull.title.clone(),
            author: pull.author().unwrap_or_default().to_owned(),
            source: pull.head.branch.clone(),
            is_from_fork: self.event.is_from_fork(pull),
            head: required_commit("pull_request.head.sha", &pull.head.sha)?,
            review,
            has_label,
        })
    }

    fn find_approver(&self, pull: &Pull) -> Result<Option<String>> {
        Ok(pulls::find_approver(self.api.client()?, pull)?)
    }

    /// Returns whether `pull` has the approval label. It warns of a label that does not count.
    fn has_valid_label(&mut self, pull: &Pull) -> bool {
        if !pull.has_label(LABEL) {
            return false;
        }
        let Ok(client) = self.api.client() else {
            return true;
        };

        let reason = match pulls::find_unauthorized_labeller(client, pull.number, LABEL) {
            Ok(None) => return true,
            Ok(Some(login)) => format!("{login} has no write access"),
            Err(error) => format!("who set it is not known: {error}"),
        };
        self.warnings
            .push(format!("the label {LABEL} does not count, as {reason}"));
        false
    }
}

/// Parses the commit id in the payload's `field`. An id of zeros stands for no commit.
fn optional_commit(field: &str, hex: &str) -> Result<Option<Oid>> {
    let id = parse_id(hex).with_context(|| format!("the event's `{field}` is not a commit id"))?;
    if id.is_null() {
        return Ok(None);
    }
    Ok(Some(id))
}

fn required_commit(field: &str, hex: &str) -> Result<Oid> {
    optional_commit(field, hex)?.with_context(|| format!("the event's `{field}` names no commit"))
}

/// Returns whether the new or the old policy makes `branch` a release branch that needs reviews.
fn needs_approvals(update: &Update, branch: &str) -> bool {
    let requires_review = |config: &Config| {
        let rules = config.promotion();
        rules.is_some_and(|rules| rules.release == branch && rules.review)
    };

    let old_policy = update.old_policy.as_ref();
    requires_review(update.config()) || old_policy.is_some_and(|old| requires_review(&old.config))
}

/// Returns whether the checkout's `origin` is the repository that `pull` comes from.
fn is_origin_head_repository(repo: &Repo, pull: &Pull) -> bool {
    let Some(repository) = pull.head.repository() else {
        return false;
    };
    let urls = repo.remote_values("origin", "url");
    urls.iter()
        .any(|url| url.trim_end_matches(".git").ends_with(repository))
}

/// Returns GitHub's own trial merge of `head`, if that is what the workflow checked out.
///
/// Its first parent is the base to use, since the payload's base may be older.
fn checked_out_trial_merge(repo: &Repo, head: Oid) -> Result<Option<TrialMerge>> {
    let Some(id) = repo.head()? else {
        return Ok(None);
    };

    let commit = repo.commit(id)?;
    match commit.parents[..] {
        [base, merged] if merged == head => Ok(Some(TrialMerge {
            base: ci::require_commit(repo, base)?,
            merge: commit.id,
        })),
        _ => Ok(None),
    }
}

/// Returns the tip of `target` on `origin`, unless `head` is already merged into it.
fn unmerged_target_tip(repo: &Repo, target: &str, head: Oid) -> Option<Oid> {
    let tip = ci::published_tip(repo, target)?;
    let is_merged = repo.is_ancestor(head, tip).ok()?;
    if is_merged { None } else { Some(tip) }
}

/// Merges `head` into `base`. Where that is needless or impossible, `head` stands in for the merge.
fn make_trial_merge(repo: &Repo, base: Oid, head: Oid) -> Result<TrialMerge> {
    let head_only = TrialMerge { base, merge: head };
    if repo.is_ancestor(base, head)? || repo.shallow_boundary().next().is_some() {
        return Ok(head_only);
    }

    let merge = repo.merge(base, head)?;
    if !merge.conflicts.is_empty() {
        tracing::info!("the pull request has conflicts, so its head stands in for the merge");
        return Ok(head_only);
    }
    Ok(TrialMerge {
        base,
        merge: repo.make_trial_commit(merge.tree, &[base, head])?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_of_zeros_is_no_commit() {
        let zeros = "0".repeat(40);

        assert_eq!(optional_commit("before", &zeros).unwrap(), None);
        let error = required_commit("after", &zeros).unwrap_err();
        assert_eq!(error.to_string(), "the event's `after` names no commit");
    }

    #[test]
    fn only_a_full_id_is_a_commit() {
        assert!(required_commit("after", &"a".repeat(40)).is_ok());
        for text in ["", "abc123", "HEAD", "--all"] {
            let error = optional_commit("after", text).unwrap_err();
            assert_eq!(error.to_string(), "the event's `after` is not a commit id");
        }
    }
}
