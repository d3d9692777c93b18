//! This module sums up a session for the next one: its branch, its commits and its open findings.
//!
//! The breadcrumb is left after every turn, because a session can end without an event.

use std::path::Path;

use anyhow::Result;

use super::context::HookContext;
use crate::engine::{self, Options, Report, Verdict};
use crate::finding::Finding;
use crate::git::{Commit, Oid, Repo, parse_id, short_id};
use crate::hooks::agent::session::SessionStart;
use crate::memory::breadcrumb::{Breadcrumb, DatedBreadcrumb};
use crate::memory::{self, BusyTimeout, Memory, format_date};
use crate::text::{count, shorten};
use crate::{checks, scope};

/// This many commits are named, and as many findings. The rest are only counted.
const MAX_NAMED: usize = 3;
const MAX_COUNTED_COMMITS: usize = 1000;
const MAX_FINDING_CHARS: usize = 90;

/// Records when the session began, and at which commit. A resumed session keeps its first start.
pub fn record_start(context: &HookContext<'_>) -> Result<()> {
    let start = SessionStart {
        time: memory::now(),
        commit: context.repo.head()?.map(|head| head.to_string()),
    };

    let mut session = context.session();
    session.notes()?.began.get_or_insert(start);
    session.save();
    Ok(())
}

/// Stores the breadcrumb of this worktree.
pub fn leave(context: &HookContext<'_>) -> Result<()> {
    let mut breadcrumb = sum_up_commits(context)?;

    // This much is stored before the checks, which may run out of time.
    let memory = Memory::open_or_create(context.repo, BusyTimeout::Hook)?;
    memory.leave_breadcrumb(context.root, &breadcrumb)?;

    if is_partial_clone(context.repo) {
        tracing::info!("no checks run for the breadcrumb, as git would fetch what they read");
        return Ok(());
    }

    let report = check_working_tree(context.root)?;
    let named = report.findings.iter().take(MAX_NAMED);
    breadcrumb.findings = named.map(describe_finding).collect();
    if report.verdict() != Verdict::Incomplete {
        breadcrumb.finding_count = Some(report.findings.len());
    }
    memory.leave_breadcrumb(context.root, &breadcrumb)
}

/// Returns three lines for the next session: when and where, the commits, and the findings.
pub fn describe(last: &DatedBreadcrumb) -> String {
    let breadcrumb = &last.breadcrumb;
    let date = format_date(last.left_at);
    let place = breadcrumb.branch.as_deref().or(breadcrumb.head.as_deref());
    let place = place.unwrap_or("no branch");

    let commits = count_and_name(breadcrumb.commit_count, "commit", &breadcrumb.commits);
    let findings = match breadcrumb.finding_count {
        Some(total) => count_and_name(total, "open finding", &breadcrumb.findings),
        None => "its findings were not looked for".to_owned(),
    };
    format!("{date} on {place}\n{commits}\n{findings}")
}

/// Returns a breadcrumb that has no findings yet.
fn sum_up_commits(context: &HookContext<'_>) -> Result<Breadcrumb> {
    let head = context.repo.head()?;
    let commits = session_commits(context, head)?;

    let mut named = Vec::new();
    for commit in commits.iter().take(MAX_NAMED) {
        let subject = context.redactor.short_subject(commit.subject());
        named.push(format!("{} {subject}", short_id(commit.id)));
    }

    Ok(Breadcrumb {
        branch: context.branch().map(|name| context.redactor.redact(&name)),
        head: head.map(short_id),
        commits: named,
        commit_count: commits.len(),
        ..Breadcrumb::default()
    })
}

/// Returns the commits that were made in this session, the newest first.
///
/// If the session's start is not known, these are all the commits that are not pushed yet.
fn session_commits(context: &HookContext<'_>, head: Option<Oid>) -> Result<Vec<Commit>> {
    let repo = context.repo;
    let start = context.session().notes()?.began.clone().unwrap_or_default();
    let earlier = match start.commit.and_then(|id| repo.as_commit(parse_id(&id)?)) {
        Some(commit) => vec![commit],
        None => scope::published_tips(repo)?,
    };

    let nodes = repo.walk(&Vec::from_iter(head), &earlier)?;
    let mut commits = Vec::new();
    for node in nodes.iter().rev().take(MAX_COUNTED_COMMITS) {
        match repo.commit(node.id) {
            Ok(commit) if commit.committed >= start.time => commits.push(commit),
            // What a pull or a switch of branches brought was committed before the session began.
            _ => break,
        }
    }
    Ok(commits)
}

fn is_partial_clone(repo: &Repo) -> bool {
    repo.remotes()
        .iter()
        .any(|remote| repo.setting(&format!("remote.{remote}.promisor")).is_some())
}

/// Checks what is new in the working tree, and runs no build.
fn check_working_tree(root: &Path) -> Result<Report> {
    let mut snapshot = Repo::at(root)?.skipping_huge_edits();
    let mut scope = scope::local::working_tree(&mut snapshot, checks::catalog())?;
    scope.full_scan = false;
    engine::check(&snapshot, &scope, &Options::default().skipping("build"))
}

fn describe_finding(finding: &Finding) -> String {
    let text = format!("{} {}", finding.code, finding.place().unwrap_or_default());
    shorten(text.trim(), MAX_FINDING_CHARS)
}

/// Returns a text such as `5 commits (a; b; …)`.
fn count_and_name(total: usize, noun: &str, named: &[String]) -> String {
    let counted = count(total, noun);
    if named.is_empty() {
        return counted;
    }

    let more = if total > named.len() { "; …" } else { "" };
    format!("{counted} ({}{more})", named.join("; "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(breadcrumb: Breadcrumb) -> String {
        describe(&DatedBreadcrumb {
            left_at: 0,
            breadcrumb,
        })
    }

    #[test]
    fn a_few_commits_are_named_and_the_rest_are_counted() {
        let breadcrumb = Breadcrumb {
            branch: Some("dev".to_owned()),
            commits: vec!["a".to_owned(), "b".to_owned()],
            commit_count: 5,
            finding_count: Some(0),
            ..Breadcrumb::default()
        };

        assert_eq!(
            described(breadcrumb),
            "1970-01-01 on dev\n5 commits (a; b; …)\n0 open findings"
        );
    }

    #[test]
    fn checks_that_did_not_run_are_not_reported_as_clean() {
        let breadcrumb = Breadcrumb {
            head: Some("abc".to_owned()),
            ..Breadcrumb::default()
        };

        assert_eq!(
            described(breadcrumb),
            "1970-01-01 on abc\n0 commits\nits findings were not looked for"
        );
    }
}
