//! `rules/coupling`: a change to a rule's files must touch one of its partners too.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::codes;
use crate::analysis::rules::Rule;
use crate::analysis::tip::Tip;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::finding::{Finding, Severity};
use crate::fs::path::RepoPath;
use crate::git::{Commit, Oid, short};
use crate::scope::{Kind, Update};
use crate::text;

const TRAILER: &str = "Steward-Waive";

/// Commits, and what they come to together.
struct Range {
    commits: Vec<Commit>,
    touched: BTreeSet<RepoPath>,
}

impl Range {
    fn new(tip: &Tip<'_>, hidden: &[Oid]) -> Result<Self> {
        let (repo, heads) = (tip.tree.repo(), tip.heads());
        let nodes = repo.walk(&heads, hidden)?;
        let inside: HashSet<_> = nodes.iter().map(|node| node.id).collect();
        let outside = nodes
            .iter()
            .flat_map(|node| &node.parents)
            .chain(&heads)
            .filter(|id| !inside.contains(*id));
        let bases = outside
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|&base| repo.tree_of(base));
        Ok(Self {
            touched: repo.touched_from_all(tip.tree.id, &bases.collect::<Result<Vec<_>>>()?)?,
            commits: nodes
                .iter()
                .map(|node| repo.commit(node.id))
                .collect::<Result<_>>()?,
        })
    }
}

/// The commits that are no part of the topic being judged. A topic may be pushed bit by bit.
fn outside_the_topic(context: &Context<'_, '_>, tip: &Tip<'_>) -> Vec<Oid> {
    let (repo, update) = (context.repo, tip.update);
    let [work, release] = update.config().protected_branches();
    let mut trunks = Vec::new();
    for remote in repo
        .remotes()
        .iter()
        .filter(|_| !matches!(context.scope.kind, Kind::Range | Kind::PullRequest))
    {
        let tips = [work, release, "HEAD"]
            .map(|branch| repo.find_ref(&format!("refs/remotes/{remote}/{branch}")));
        trunks.extend(
            tips.into_iter()
                .flatten()
                .filter_map(|id| repo.as_commit(id)),
        );
    }
    let is_trunk = update
        .name
        .as_ref()
        .is_some_and(|name| update.config().is_protected(name));
    if context.scope.kind == Kind::Staged && trunks.is_empty() {
        // With nothing published, all of history would count as the topic.
        return tip.heads();
    } else if (is_trunk && context.scope.kind != Kind::Staged) || trunks.is_empty() {
        trunks.extend(update.baselines());
    }
    trunks
}

/// The paths that people's own commits touch. A merge brings nothing of its own, and a bot cannot write docs.
fn by_people(tip: &Tip<'_>, commits: &[Commit]) -> Result<HashSet<RepoPath>> {
    let repo = tip.tree.repo();
    let trees = |commits: &[Oid]| {
        commits
            .iter()
            .map(|&id| repo.tree_of(id))
            .collect::<Result<Vec<_>>>()
    };
    let mut touched = HashSet::new();
    for commit in commits
        .iter()
        .filter(|commit| !tip.update.config().is_bot(commit) && !commit.is_merge())
    {
        let parents = if repo.is_cut_at(commit.id) {
            Vec::new()
        } else {
            trees(&commit.parents)?
        };
        touched.extend(repo.touched_from_all(commit.tree, &parents)?);
    }
    if let Some(parents) = tip
        .update
        .pending_on
        .as_ref()
        .filter(|parents| parents.len() < 2)
    {
        touched.extend(repo.touched_from_all(tip.tree.id, &trees(parents)?)?);
    }
    Ok(touched)
}

fn short_name(rule: &Rule) -> String {
    rule.base.join(rule.name.as_bytes()).to_string()
}

/// The reason that a commit gives for waiving `rule`, which may be empty. A squash moves trailers, so any line counts.
fn waiver<'c>(commit: &'c Commit, rule: &Rule) -> Option<&'c str> {
    let values = commit
        .message
        .lines()
        .filter_map(|line| line.split_once(':'));
    let values = values
        .filter(|(key, _)| key.trim().eq_ignore_ascii_case(TRAILER))
        .map(|(_, value)| value.trim());
    let names = [
        rule.path.to_string(),
        format!("{}{}", short_name(rule), rule.format.suffix()),
        short_name(rule),
    ];
    let reason = |value: &'c str| {
        let rest = names.iter().find_map(|name| {
            value
                .split_at_checked(name.len())
                .filter(|(typed, _)| typed.eq_ignore_ascii_case(name))
        });
        let rest = rest
            .map(|(_, rest)| rest)
            .filter(|rest| rest.is_empty() || rest.starts_with([':', ' ', ',']))?;
        Some(rest.trim_start_matches([':', ' ', ',', '-', '—']))
    };
    values.filter_map(reason).max_by_key(|reason| reason.len())
}

pub fn check(context: &Context<'_, '_>, tip: &Tip<'_>, outcome: &mut Outcome) -> Result<()> {
    // A squash may drop the trailer that waived a coupling, so one that was judged in a pull request is not judged again.
    let Update {
        new,
        pr_context,
        commits,
        ..
    } = tip.update;
    let is_passed_on = pr_context
        .pull_request
        .as_ref()
        .is_some_and(|pull_request| commits.is_empty() || Some(pull_request.head) != *new);
    if is_passed_on || new.is_some_and(|new| pr_context.landings.contains_key(&new)) {
        return Ok(());
    }
    let rule_set = context.analysis.joint_rules(tip.update.rule_trees());
    let mut triggered: BTreeMap<RepoPath, (Arc<Rule>, Vec<RepoPath>)> = BTreeMap::new();
    for path in tip.touched()?.iter() {
        for rule in rule_set.governing(path)? {
            triggered
                .entry(rule.path.clone())
                .or_insert((rule, Vec::new()))
                .1
                .push(path.clone());
        }
    }
    for (rule, _) in triggered.values() {
        if let Some(why) = rule.impediment() {
            outcome.note(format!(
                "{} is invalid, so it was not enforced in full: {why}",
                rule.path
            ));
        }
    }
    triggered.retain(|_, (rule, _)| rule.partners().is_some());
    // A push may take back the change that met a coupling earlier in the topic.
    let touched = tip.touched()?;
    let mut undoable = rule_set.at(&RepoPath::default())?.to_vec();
    undoable.retain(|rule| {
        rule.partners()
            .is_some_and(|partners| touched.iter().any(|path| partners.matches(path)))
    });
    if triggered.is_empty() && undoable.is_empty() {
        return Ok(());
    }

    let topic = Range::new(tip, &outside_the_topic(context, tip))?;
    let new = Range::new(tip, &tip.update.baselines())?;
    let by_people = by_people(tip, &new.commits)?;
    for (_, paths) in triggered.values_mut() {
        paths.dedup();
        paths.retain(|path| {
            topic.touched.contains(path) && new.touched.contains(path) && by_people.contains(path)
        });
    }
    for rule in undoable.into_iter().filter(|rule| {
        by_people.iter().any(|path| {
            rule.partners()
                .is_some_and(|partners| partners.matches(path))
        })
    }) {
        let paths = topic
            .touched
            .iter()
            .filter(|path| rule.governs(path))
            .cloned()
            .collect();
        triggered.insert(rule.path.clone(), (rule, paths));
    }
    for (rule, paths) in triggered.into_values() {
        let (Some(partners), Some(enforcement)) = (rule.partners(), &rule.enforcement) else {
            continue;
        };
        let Some(first) = paths
            .first()
            .filter(|_| !topic.touched.iter().any(|path| partners.matches(path)))
        else {
            continue;
        };
        let waivers: Vec<_> = topic
            .commits
            .iter()
            .filter_map(|commit| Some((commit, waiver(commit, &rule)?)))
            .collect();
        if let Some((commit, reason)) = waivers
            .iter()
            .rfind(|(_, reason)| reason.contains(char::is_alphanumeric))
        {
            let reason = text::shorten(&context.redactor.redact(reason), 200);
            outcome.note(format!(
                "waived rules/coupling of {} in {}: {reason}",
                rule.path,
                short(commit.id)
            ));
            continue;
        }
        let others = if paths.len() > 1 {
            format!(" and {} more", paths.len() - 1)
        } else {
            String::new()
        };
        let wanted = partners.written.join(" or ");
        let unreasoned = if waivers.is_empty() {
            ""
        } else {
            "; the waiver gives no reason"
        };
        let message = format!(
            "{first}{others} changed, and {wanted} did not ({}){unreasoned}",
            rule.path
        );
        let help = format!(
            "update {wanted}. If it needs no change, end a commit's message with the line `{TRAILER}: {}: REASON`",
            short_name(&rule)
        );
        // The next commit may still meet it, and this one has no message yet.
        let cap = if context.scope.kind == Kind::Staged {
            Severity::Warning
        } else {
            Severity::Error
        };
        let identity = [rule.path.bytes(), b"\0", first.bytes()].concat();
        let finding = Finding::new(codes::COUPLING, &identity, message, help)
            .with_severity(enforcement.severity.min(cap));
        outcome.emit_at_tip(
            tip,
            finding.at(first, None),
            crate::checks::outcome::Origin::pre_existing_if(false),
        )?;
    }
    Ok(())
}
