//! GitHub Actions: an event, as a scope.

mod checkout;
pub mod github;
pub mod posting;
pub mod runner;

use anyhow::{Context, Result, anyhow, bail};

pub use checkout::Checkout;

use crate::checks;
use crate::ci::github::event::{Event, MergeGroup, Pull};
use crate::ci::github::{Client, pulls};
use crate::engine::{Report, Status};
use crate::git::{Oid, Repo, parse_id};
use crate::scope::ci::{self, Landed, Request};
use crate::scope::pull_request::{Approval, LABEL, PullRequest, Review};
use crate::scope::{Scope, Update, local, short_name};

/// The events that get a report of the whole repository.
const FULL_SCANS: [&str; 3] = ["schedule", "workflow_dispatch", "repository_dispatch"];

pub struct Door<'a> {
    pub event: &'a Event,
    /// Or why there is none.
    pub client: Result<&'a Client, &'a str>,
    pub checkout: Checkout<'a>,
    /// What went wrong on the way, and did not stop the run.
    pub warnings: Vec<String>,
}

pub fn is_full_scan(event: &Event) -> bool {
    FULL_SCANS.contains(&&*event.name)
}

/// None for the zeros that stand for no commit.
fn commit_in(field: &str, hex: &str) -> Result<Option<Oid>> {
    let id = parse_id(hex).with_context(|| format!("the event's `{field}` is not a commit id"))?;
    Ok(Some(id).filter(|id| !id.is_null()))
}

fn required_commit(field: &str, hex: &str) -> Result<Oid> {
    commit_in(field, hex)?.with_context(|| format!("the event's `{field}` names no commit"))
}

impl Door<'_> {
    pub fn scope(&mut self) -> Result<Scope> {
        let Event { name, payload, .. } = self.event;
        let scope = match (&**name, &payload.pull_request, &payload.merge_group) {
            (_, Some(pull), _) if name.starts_with("pull_request") => self.pull_request(pull),
            ("merge_group", _, Some(group)) => self.merge_group(group),
            ("push", ..) => self.push(),
            _ if is_full_scan(self.event) => self
                .checkout
                .deepen()
                .and_then(|()| local::revision(&self.checkout.repo, checks::catalog(), "HEAD")),
            _ if name.starts_with("pull_request") || name == "merge_group" => {
                bail!("GITHUB_EVENT_PATH does not hold a {name} event")
            }
            _ => bail!(
                "a {name} event names nothing to check; run steward on pull_request, pull_request_review, push, merge_group, schedule or workflow_dispatch"
            ),
        };
        let trouble = self.checkout.trouble.take();
        let explained = |fault: String| {
            trouble
                .as_ref()
                .map_or(fault.clone(), |trouble| format!("{fault} ({trouble})"))
        };
        let mut scope = scope.map_err(|error| anyhow!(explained(format!("{error:#}"))))?;
        scope.gaps = scope.gaps.into_iter().map(explained).collect();
        scope.withheld = self.event.private_variables();
        Ok(scope)
    }

    /// The warnings so far, and those that only the report shows to matter.
    pub fn closing_warnings(&self, scope: &Scope, report: &Report) -> Vec<String> {
        let has_built = report
            .checks
            .iter()
            .any(|check| check.name == "build" && !matches!(check.status, Status::Skipped(_)));
        let exposed = (has_built && self.checkout.holds_credentials())
            .then(|| "the checkout left its token in git's settings, where a build can read it; set `persist-credentials: false`".into());
        let is_loosened = report
            .findings
            .iter()
            .any(|finding| finding.code == crate::checks::policy::WEAKENED);
        let passages = scope
            .updates
            .iter()
            .map(|update| &update.pr_context)
            .filter(|pr_context| is_loosened && pr_context.approval == Approval::Held);
        let unread =
            passages.filter_map(
                |pr_context| match &pr_context.pull_request.as_ref()?.review {
                    Review::Unknown(why) => Some(format!(
                        "the reviews were not read, so no approval counts: {why}"
                    )),
                    _ => None,
                },
            );
        self.warnings
            .iter()
            .cloned()
            .chain(exposed)
            .chain(unread)
            .collect()
    }

    fn describe_pull(&mut self, pull: &Pull) -> Result<PullRequest> {
        let approver = self.client.map_err(str::to_owned).and_then(|client| {
            pulls::approver(client, pull).map_err(|failure| failure.to_string())
        });
        let is_labelled = pull
            .labels
            .iter()
            .flatten()
            .any(|label| label.name.eq_ignore_ascii_case(LABEL));
        let doubt = self.client.ok().filter(|_| is_labelled).and_then(|client| {
            match pulls::unentitled_labeller(client, pull.number, LABEL) {
                Ok(login) => login.map(|login| format!("{login} has no write access")),
                Err(failure) => Some(format!("who set it is not known: {failure}")),
            }
        });
        self.warnings.extend(
            doubt
                .iter()
                .map(|why| format!("the label {LABEL} does not count, as {why}")),
        );
        Ok(PullRequest {
            number: pull.number,
            title: pull.title.clone(),
            author: pull.user.clone().unwrap_or_default().login,
            source: pull.head.branch.clone(),
            is_from_fork: self.event.is_from_fork(pull),
            head: required_commit("pull_request.head.sha", &pull.head.sha)?,
            review: approver.map_or_else(Review::Unknown, |approver| {
                approver.map_or(Review::Lacking, Review::Approved)
            }),
            has_label: is_labelled && doubt.is_none(),
        })
    }

    fn current(&self, number: u64) -> Option<Pull> {
        pulls::current(self.client.ok()?, number).ok()
    }

    fn pull_request(&mut self, pull: &Pull) -> Result<Scope> {
        // A run that is started again gets the old payload.
        let now = self.current(pull.number).unwrap_or_default();
        let pull = &Pull {
            title: now.title.or(pull.title.clone()),
            labels: now.labels.or(pull.labels.clone()),
            ..pull.clone()
        };
        anyhow::ensure!(
            !pull.base.branch.is_empty(),
            "the event has no `pull_request.base.ref`"
        );
        let pull_request = self.describe_pull(pull)?;
        let (head, named_base) = (
            pull_request.head,
            required_commit("pull_request.base.sha", &pull.base.sha)?,
        );
        self.checkout.deepen()?;
        self.checkout.obtain(head, Some(pull.number))?;
        self.checkout.obtain(named_base, None)?;
        let repo = &self.checkout.repo;
        ci::require(repo, head)?;
        let is_of_fork = |url: &String| {
            pull.head
                .repository()
                .is_some_and(|fork| url.trim_end_matches(".git").ends_with(fork))
        };
        let trusts_origin = !(pull_request.is_from_fork
            && repo.remote_urls("origin", "url").iter().any(is_of_fork));

        // The payload's base may be older than the one that GitHub's trial merge is on.
        let trial = repo.head()?.map(|id| repo.commit(id)).transpose()?;
        let trial =
            trial.filter(|commit| matches!(commit.parents[..], [_, theirs] if theirs == head));
        let (base, merge) = if let Some(trial) = trial {
            (ci::require(repo, trial.parents[0])?, trial.id)
        } else {
            let is_before_merge = |tip: &Oid| {
                trusts_origin && repo.is_ancestor(head, *tip).is_ok_and(|has_it| !has_it)
            };
            let base = ci::require(
                repo,
                ci::published_tip(repo, &pull.base.branch)
                    .filter(is_before_merge)
                    .unwrap_or(named_base),
            )?;
            (base, trial_merge(repo, base, head)?)
        };
        ci::pull_request(
            repo,
            checks::catalog(),
            Request {
                target: &pull.base.branch,
                base,
                head,
                merge,
                pull_request: Some(pull_request),
                trusts_origin,
            },
        )
    }

    /// Each entry of a queue is one pull request, on top of those before it.
    fn merge_group(&mut self, group: &MergeGroup) -> Result<Scope> {
        let pull = group.number().and_then(|number| self.current(number));
        let pull_request = pull
            .map(|pull| {
                self.describe_pull(&Pull {
                    title: None,
                    ..pull
                })
            })
            .transpose()?;
        let is_known = pull_request.is_some();
        let (base, head) = (
            required_commit("merge_group.base_sha", &group.base_sha)?,
            required_commit("merge_group.head_sha", &group.head_sha)?,
        );
        self.checkout.deepen()?;
        self.checkout.obtain(head, None)?;
        let repo = &self.checkout.repo;
        let (base, head) = (ci::require(repo, base)?, ci::require(repo, head)?);
        let request = Request {
            target: short_name(&group.base_ref),
            base,
            head,
            merge: head,
            pull_request,
            trusts_origin: true,
        };
        let mut scope = ci::pull_request(repo, checks::catalog(), request)?;
        let unknown = "this entry's pull request could not be read, so its branch and review are left to that pull request's own run";
        scope.notes.extend((!is_known).then(|| unknown.into()));
        Ok(scope)
    }

    fn push(&mut self) -> Result<Scope> {
        let payload = &self.event.payload;
        let end =
            |field, hex: &Option<String>| commit_in(field, hex.as_deref().unwrap_or_default());
        let push = Landed {
            name: payload
                .reference
                .as_deref()
                .context("the event has no `ref`")?,
            before: end("before", &payload.before)?,
            after: end("after", &payload.after)?,
            default_branch: payload
                .repository
                .as_ref()
                .and_then(|repository| repository.default_branch.as_deref()),
        };
        self.checkout.deepen()?;
        push.after
            .into_iter()
            .chain(push.before)
            .try_for_each(|commit| self.checkout.obtain(commit, None))?;
        let mut scope = ci::landed(&self.checkout.repo, checks::catalog(), &push)?;
        let update = &mut scope.updates[0];
        let (config, branch) = (update.config(), short_name(push.name));
        let is_trunk = config.is_protected(push.name) || Some(branch) == push.default_branch;
        let policies = || {
            [
                Some(config),
                update.old_policy.as_ref().map(|old| &old.config),
            ]
            .into_iter()
            .flatten()
        };
        let releasing: Vec<_> = policies()
            .filter_map(|config| config.branch.clone())
            .filter(|rules| rules.release == branch)
            .collect();
        if releasing.iter().any(|rules| rules.review) {
            self.checkout.obtain_approvals()?;
        }
        if is_trunk && update.known_old.is_some() && update.tree.is_some() {
            let asked = self.landings(update, branch);
            update.pr_context.unasked = asked.err().map(|error| format!("{error:#}"));
        }
        Ok(scope)
    }

    fn landings(&mut self, update: &mut Update, branch: &str) -> Result<()> {
        let client = self.client.map_err(|why| anyhow!("{why}"))?;
        let mut next = update.new;
        while let Some(tip) = next {
            let Some(pull) = pulls::merged_as(client, &tip.to_string(), branch)? else {
                break;
            };
            let pull_request = self.describe_pull(&pull)?;
            self.checkout.obtain(pull_request.head, Some(pull.number))?;
            next = ci::add_landing(&self.checkout.repo, update, tip, pull_request)?;
        }
        Ok(())
    }
}

/// With a conflict, the head is the nearest thing.
fn trial_merge(repo: &Repo, base: Oid, head: Oid) -> Result<Oid> {
    let is_plain = repo.is_ancestor(base, head)? || repo.shallow_boundary().next().is_some();
    let merge = if is_plain {
        None
    } else {
        Some(repo.merge(base, head)?)
    };
    merge
        .filter(|merge| merge.conflicts.is_empty())
        .map_or(Ok(head), |merge| {
            repo.make_trial_commit(merge.tree, [base, head])
        })
}
