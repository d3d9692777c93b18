//! The `commit` check holds commit messages to the rules under `[commit]`.

pub mod autosquash;
pub mod body;
pub mod codes;
mod copies;
pub mod generated;
pub mod merge_subject;
mod message;
mod style;
pub mod subject;
mod suggestion;
pub mod trailer;

use std::cell::LazyCell;
use std::collections::HashSet;

use anyhow::Result;

use super::check::{Check, usual_skip_reason};
use super::context::Context;
use super::outcome::{Outcome, Skip};
use super::spec::CheckSpec;
use crate::config::{self, CommitRules, Config, Judged};
use crate::finding::Finding;
use crate::git::{Commit, Oid, Repo};
use crate::scope::{ScopeKind, Update};
use crate::secrets::Redactor;
use crate::text;
use message::{BranchRole, MessageCheck};

/// `CommitCheck` is the `commit` check.
#[derive(Debug)]
pub struct CommitCheck;

impl Check for CommitCheck {
    fn spec(&self) -> &'static CheckSpec {
        &codes::SPEC
    }

    fn skip_reason(&self, update: &Update) -> Option<Skip> {
        if let Some(skip) = usual_skip_reason(self.spec(), update) {
            return Some(skip);
        }
        if update.config().commit.is_none() {
            return Some(Skip::routine("no [commit] in steward.toml"));
        }
        None
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for (index, update) in context.updates() {
            let Some(rules) = &update.config().commit else {
                continue;
            };
            for finding in check_update(context, update, rules)? {
                outcome.emit(index, finding);
            }
        }
        Ok(())
    }
}

/// Returns what a push straight to a protected branch would find in the message of `commit`.
pub fn check_alone(repo: &Repo, config: &Config, commit: &Commit) -> Result<Vec<Finding>> {
    let Some(rules) = &config.commit else {
        return Ok(Vec::new());
    };
    let check = MessageCheck {
        repo,
        redactor: &Redactor::default(),
        config,
        rules,
        branch_role: BranchRole::Protected,
        earlier_commits: None,
    };

    let mut findings = check.wording(commit)?;
    findings.extend(check.trailers(commit));
    Ok(findings)
}

fn check_update(
    context: &Context<'_, '_>,
    update: &Update,
    rules: &CommitRules,
) -> Result<Vec<Finding>> {
    let check = MessageCheck {
        repo: context.repo,
        redactor: context.redactor,
        config: update.config(),
        rules,
        branch_role: branch_role(context.scope.kind, update),
        earlier_commits: match context.scope.kind {
            ScopeKind::Message | ScopeKind::LastCommit => None,
            _ => Some(&update.commits),
        },
    };
    let gained = if check.branch_role == BranchRole::Protected {
        gained_from_topics(context.repo, update)?
    } else {
        Vec::new()
    };
    let lasting = lasting_commits(context.scope.kind, update, &gained);
    // A pull request may still be squashed, but what a push brings to such a branch stays.
    let is_final =
        check.branch_role == BranchRole::Protected && context.scope.kind != ScopeKind::PullRequest;
    let check_commit = |commit: &Commit| -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        if rules.judges(Judged::Commits) || lasting.contains(&commit.id) {
            findings.extend(check.wording(commit)?);
        } else if is_final && subject::is_unfinished(commit.subject()) {
            findings.push(check.unfinished(commit)?);
        }
        // A squash keeps the trailers of its commits, so these are always checked.
        findings.extend(check.trailers(commit));
        Ok(findings)
    };

    let mut findings = Vec::new();
    let replaced = LazyCell::new(|| copies::replaced_by(context.repo, update).unwrap_or_default());
    for commit in &update.commits {
        if update.published_elsewhere.contains(&commit.id) || predates_rules(commit, rules) {
            continue;
        }

        let mut found = check_commit(commit)?;
        if !found.is_empty()
            && let Some(original) = copies::as_first_made(context.repo, commit, &replaced)
        {
            found = check_commit(&original)?;
        }
        findings.extend(found);
    }

    if rules.judges(Judged::Title)
        && let Some(squash) = title_as_commit(context.repo, update)
    {
        for finding in check.wording(&squash)? {
            findings.push(reworded_for_title(finding, squash.subject()));
        }
    }

    for commit in gained.iter().filter(|one| !predates_rules(one, rules)) {
        let is_judged = rules.judges(Judged::Commits);
        if !is_judged && lasting.contains(&commit.id) {
            findings.extend(check.wording(commit)?.into_iter().map(to_be_squashed));
        } else if (is_judged || is_final) && subject::is_unfinished(commit.subject()) {
            findings.push(check.unfinished(commit)?);
        }
    }
    Ok(findings)
}

/// Advises a squash for a finding about a commit that is published on a topic branch.
fn to_be_squashed(finding: Finding) -> Finding {
    let help = "it passed on its topic branch because it was to be squashed; \
                bring that branch in with `git merge --squash`, or through a pull request";
    Finding {
        help: help.to_owned(),
        repair: None,
        ..finding
    }
}

fn branch_role(kind: ScopeKind, update: &Update) -> BranchRole {
    // A fixup has to be committed before it can be folded in, on whichever branch.
    if kind == ScopeKind::Message {
        return BranchRole::Topic;
    }

    match &update.name {
        Some(name) if update.config().is_protected(name) => BranchRole::Protected,
        _ => BranchRole::Topic,
    }
}

fn predates_rules(commit: &Commit, rules: &CommitRules) -> bool {
    rules.since.is_some_and(|since| commit.authored <= since.0)
}

/// Returns the commits that go straight onto a protected branch, and so will never be squashed.
///
/// They are the first parents among the update's own commits and those `gained` from topic branches.
fn lasting_commits(kind: ScopeKind, update: &Update, gained: &[Commit]) -> HashSet<Oid> {
    let name = update.name.as_deref();
    let is_protected = name.is_some_and(|name| update.config().is_protected(name));
    if !is_protected || kind == ScopeKind::PullRequest {
        return HashSet::new();
    }

    // Children come last, so one pass from the end follows the first parents.
    let mut lasting = HashSet::new();
    let newest_first = update.commits.iter().rev().chain(gained.iter().rev());
    let mut next = newest_first.clone().next().map(|tip| tip.id);
    for commit in newest_first {
        if Some(commit.id) == next {
            lasting.insert(commit.id);
            next = commit.parents.first().copied();
        }
    }
    lasting
}

/// Returns the commit that squashing the pull request would make, unless its subject is exempt.
fn title_as_commit(repo: &Repo, update: &Update) -> Option<Commit> {
    let config = update.config();
    let pull_request = update.pr_context.pull_request.as_ref()?;
    let title = pull_request.title.as_ref()?;
    if config::is_app(&pull_request.author) || config.bots.lists(&pull_request.author) {
        return None;
    }

    if let Some(rules) = config.promotion()
        && pull_request.is_promotion(rules, update.branch())
    {
        let is_never_squashed = !rules.squash;
        if is_never_squashed || rules.promoted_from(title).is_some() {
            return None;
        }
    }
    Some(Commit::draft(repo, title.clone()))
}

/// Turns a finding about a subject into one about the pull request's title.
fn reworded_for_title(finding: Finding, title: &str) -> Finding {
    let message = match finding.message.strip_prefix("the subject") {
        Some(rest) => format!("the title{rest}"),
        None => format!("the title {}", finding.message),
    };
    let change = if subject::is_unfinished(title) {
        "reword it"
    } else {
        &finding.help
    };

    Finding {
        message,
        help: format!("a squash makes the title a commit's subject; {change}"),
        fingerprint: text::digest([&finding.fingerprint, "title"]),
        repair: None,
        ..finding
    }
}

/// Returns the published commits that a protected branch gains from topic branches.
///
/// They are not among the update's own commits, yet a fixup there has only been warned about so far.
fn gained_from_topics(repo: &Repo, update: &Update) -> Result<Vec<Commit>> {
    let Some(old) = update.known_old else {
        return Ok(Vec::new());
    };
    if update.bases == [old] {
        return Ok(Vec::new());
    }

    let mut landed = vec![old];
    landed.extend(repo.tracking_tips(&update.config().protected_branches()));

    let gained = repo.walk(&update.bases, &landed)?;
    gained.iter().map(|node| repo.commit(node.id)).collect()
}
