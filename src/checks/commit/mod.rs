//! The `commit` check holds commit messages to the rules under `[commit]`.

pub mod autosquash;
pub mod codes;
mod message;
pub mod subject;
mod suggestion;
pub mod trailer;

use anyhow::Result;

use super::check::{Check, usual_skip_reason};
use super::context::Context;
use super::outcome::{Outcome, Skip};
use super::spec::CheckSpec;
use crate::config::{CommitRules, Config};
use crate::finding::Finding;
use crate::git::{Commit, Repo};
use crate::scope::{ScopeKind, Update};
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

fn check_update(
    context: &Context<'_, '_>,
    update: &Update,
    rules: &CommitRules,
) -> Result<Vec<Finding>> {
    let check = MessageCheck {
        repo: context.repo,
        redactor: context.redactor,
        rules,
        branch_role: branch_role(context.scope.kind, update),
        earlier_commits: match context.scope.kind {
            ScopeKind::Message | ScopeKind::LastCommit => None,
            _ => Some(&update.commits),
        },
    };
    let mut findings = Vec::new();

    for commit in &update.commits {
        if update.published_elsewhere.contains(&commit.id) || predates_rules(commit, rules) {
            continue;
        }
        if !has_generated_subject(commit, update.config()) {
            findings.extend(check.subject(commit)?);
        }
        findings.extend(check.trailers(commit));
    }

    if let Some(squash) = title_as_commit(context.repo, update) {
        for finding in check.subject(&squash)? {
            findings.push(reworded_for_title(finding, squash.subject()));
        }
    }

    if check.branch_role == BranchRole::Protected {
        for commit in gained_from_topics(context.repo, update)? {
            if subject::is_unfinished(commit.subject()) && !predates_rules(&commit, rules) {
                findings.push(check.unfinished(&commit)?);
            }
        }
    }
    Ok(findings)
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

/// Returns whether a bot or a squashed promotion wrote the subject, so that nobody chose its form.
fn has_generated_subject(commit: &Commit, config: &Config) -> bool {
    let is_squashed_promotion = config
        .branch
        .as_ref()
        .is_some_and(|branch| branch.squash && branch.promoted_from(commit.subject()).is_some());
    is_squashed_promotion || config.is_bot(commit)
}

/// Returns the commit that squashing the pull request would make, unless its subject is exempt.
fn title_as_commit(repo: &Repo, update: &Update) -> Option<Commit> {
    let config = update.config();
    let pull_request = update.pr_context.pull_request.as_ref()?;
    let title = pull_request.title.as_ref()?;
    if config.is_bot_name(&pull_request.author) {
        return None;
    }

    if let Some(rules) = &config.branch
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
    for remote in repo.remotes() {
        for branch in update.config().protected_branches() {
            if let Some(tip) = repo.find_ref(&format!("refs/remotes/{remote}/{branch}")) {
                landed.extend(repo.as_commit(tip));
            }
        }
    }

    let gained = repo.walk(&update.bases, &landed)?;
    gained.iter().map(|node| repo.commit(node.id)).collect()
}
