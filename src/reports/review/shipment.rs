//! This module says what a promotion ships: its commits, its components, its version and its reviewers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;

use super::components::{ComponentChange, names_of};
use super::version_changes;
use crate::analysis::Analysis;
use crate::analysis::inventory::InventoryKind;
use crate::checks::commit::subject;
use crate::git::{Commit, Oid, Repo};
use crate::reports::review_summary::ShipmentLine;
use crate::scope::Update;
use crate::scope::pull_request::{Reviewer, Stance};
use crate::secrets::Redactor;
use crate::text::{count, join_with_and};

/// Commits of rarer types than this many are counted together.
const MAX_TYPES: usize = 8;

/// Returns the commits that the pull request of `update` adds to its target, parents first.
pub fn commits(repo: &Repo, update: &Update, is_squashed: bool) -> Result<Vec<Commit>> {
    let (Some(base), Some(head)) = (update.old, update.new) else {
        return Ok(Vec::new());
    };
    let read = |hidden: &[Oid]| -> Result<Vec<Commit>> {
        let nodes = repo.walk(&[head], hidden)?;
        nodes.iter().map(|node| repo.commit(node.id)).collect()
    };

    let commits = read(&[base])?;
    if is_squashed {
        // A squash takes no commits along, so those that it shipped are known only by their files.
        let released = repo.tree_of(base)?;
        if let Some(shipped) = commits.iter().find(|commit| commit.tree == released)
            && !repo.is_ancestor(base, shipped.id)?
        {
            return read(&[base, shipped.id]);
        }
    }
    Ok(commits)
}

/// Describes the promotion of `commits`, which `update` would merge into the release branch.
pub fn describe(
    repo: &Repo,
    update: &Update,
    commits: &[Commit],
    redactor: &Redactor,
) -> Result<Vec<ShipmentLine>> {
    let mut lines = Vec::new();
    let mut add = |label: String, text: String| {
        let text = redactor.redact(&text);
        lines.push(ShipmentLine { label, text });
    };

    let mut changes = Vec::new();
    if let (Some(base), Some(merge)) = (update.old, update.pr_context.merge) {
        let analysis = Analysis::new(repo);
        let old = analysis.tree(repo.tree_of(base)?);
        let new = analysis.tree(repo.tree_of(merge)?);

        if let Some(version) = version_changes::describe(&old, &new, &update.config().version)? {
            add("Version".to_owned(), version);
        }
        changes = ComponentChange::between(&analysis, old.id, new.id)?;
    }

    add("Commits".to_owned(), describe_commits(commits, redactor));
    let breaking = commits.iter().filter(|commit| is_breaking(commit));
    let breaking: Vec<String> = breaking
        .map(|commit| format!("\"{}\"", redactor.short_subject(commit.subject())))
        .collect();
    if !breaking.is_empty() {
        add("Breaking".to_owned(), join_with_and(&breaking));
    }

    for change in changes {
        if !InventoryKind::DESCRIBED.contains(&change.kind) {
            continue;
        }
        for (verb, components) in [("added", &change.added), ("removed", &change.removed)] {
            if !components.is_empty() {
                let what = count(components.len(), change.kind.singular());
                add(format!("{what} {verb}"), names_of(components));
            }
        }
    }

    let reviewers = update.pr_context.reviewers.as_deref();
    add("Reviewers".to_owned(), describe_reviewers(reviewers));
    Ok(lines)
}

/// Counts `commits` by type, as in "3 feat, 2 fix, 1 other". Merges are left out.
fn describe_commits(commits: &[Commit], redactor: &Redactor) -> String {
    let mut by_type: BTreeMap<String, usize> = BTreeMap::new();
    let mut total = 0;
    for commit in commits.iter().filter(|commit| !commit.is_merge()) {
        total += 1;
        // A secret in lower case would no longer be recognised.
        let written = redactor.redact(commit.subject());
        if let Some(parsed) = subject::conventional(&written) {
            *by_type.entry(parsed.label.to_lowercase()).or_default() += 1;
        } else if subject::is_revert(&written) {
            *by_type.entry("revert".to_owned()).or_default() += 1;
        }
    }

    let mut types = Vec::from_iter(by_type);
    if types.is_empty() {
        return total.to_string();
    }
    types.sort_by_key(|&(_, number)| Reverse(number));
    types.truncate(MAX_TYPES);

    let others = total - types.iter().map(|(_, number)| number).sum::<usize>();
    if others > 0 {
        types.push(("other".to_owned(), others));
    }
    let tallies: Vec<String> = types
        .iter()
        .map(|(kind, number)| format!("{number} {kind}"))
        .collect();
    format!("{total} ({})", tallies.join(", "))
}

/// Returns whether `commit` is marked as breaking, in either way that Conventional Commits has.
fn is_breaking(commit: &Commit) -> bool {
    let written = commit.subject();
    let is_marked = subject::conventional(written).is_some()
        && written
            .split_once(": ")
            .is_some_and(|(prefix, _)| prefix.ends_with('!'));
    let is_footer =
        |line: &str| line.starts_with("BREAKING CHANGE:") || line.starts_with("BREAKING-CHANGE:");
    is_marked || commit.body_lines().any(is_footer)
}

fn describe_reviewers(reviewers: Option<&[Reviewer]>) -> String {
    let Some(reviewers) = reviewers else {
        return "not known, as the reviews were not read".to_owned();
    };

    let mut parts = Vec::new();
    for (stance, deed) in [
        (Stance::AsksForChanges, "asked for changes"),
        (Stance::Approves, "approved"),
        (Stance::ApprovedEarlier, "approved an earlier commit"),
    ] {
        let alike = reviewers
            .iter()
            .filter(|reviewer| reviewer.stance == stance);
        let logins: Vec<&String> = alike.map(|reviewer| &reviewer.login).collect();
        if !logins.is_empty() {
            parts.push(format!("{} {deed}", join_with_and(&logins)));
        }
    }

    if parts.is_empty() {
        return "none yet".to_owned();
    }
    parts.join("; ")
}
