//! Severity and allowances, applied once for all checks.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::Options;
use super::contents::Contents;
use crate::checks::outcome::RawFinding;
use crate::config::{Allow, AllowIndex};
use crate::finding::{Finding, check_of};
use crate::fs::path::RepoPath;
use crate::git::Change;
use crate::parallel;
use crate::scope::{Kind, Reach, Scope, Step};

pub struct Sorted {
    pub findings: Vec<Finding>,
    pub accepted: usize,
    /// How many findings of a survey are not in `findings`.
    pub pre_existing: Option<usize>,
}

/// One for each update.
fn allowances(scope: &Scope) -> Vec<AllowIndex<'_>> {
    scope
        .updates
        .iter()
        .map(|update| AllowIndex::of(&update.config().allow))
        .collect()
}

fn is_allowed<'a>(allowances: &[AllowIndex<'a>], raised: &'a RawFinding) -> bool {
    let RawFinding {
        finding,
        evidence,
        update,
        ..
    } = raised;
    allowances[*update].any(Some(&finding.fingerprint), |allow| {
        allow.accepts(finding, evidence)
    })
}

fn is_waived(scope: &Scope, raised: &RawFinding) -> bool {
    raised.has_allow_comment()
        || scope.updates[raised.update]
            .policy
            .gitleaks_ignore
            .accepts(&raised.finding, !raised.is_new())
}

/// Equal for one finding that several commits or refs carry.
fn identity<'a>(
    scope: &Scope,
    finding: &'a Finding,
) -> (
    &'a str,
    Option<&'a RepoPath>,
    Option<usize>,
    Option<&'a String>,
) {
    let is_secret = finding.check() == "secrets";
    let is_one_anywhere = is_secret && scope.kind == Kind::History;
    (
        &finding.fingerprint,
        finding.path.as_ref().filter(|_| !is_one_anywhere),
        finding.line.filter(|_| !is_secret),
        finding
            .commit
            .as_ref()
            .filter(|_| finding.path.is_none() && !is_one_anywhere),
    )
}

pub fn sort(scope: &Scope, options: &Options, raised: &[RawFinding]) -> Sorted {
    let (old, new): (Vec<_>, Vec<_>) = raised
        .iter()
        .filter(|raised| options.wants(&raised.finding.code))
        .partition(|raised| !raised.is_new());
    let in_head: HashSet<&str> = old
        .iter()
        .map(|raised| raised.finding.fingerprint.as_str())
        .collect();
    let mut findings: Vec<Finding> = Vec::new();
    let mut places = HashMap::new();
    let mut accepted = HashSet::new();
    let mut pre_existing = HashSet::new();
    let allowances = allowances(scope);
    // In a history every finding of the survey has a commit that brought it.
    for raised in new
        .iter()
        .chain(old.iter().filter(|_| scope.kind != Kind::History))
    {
        let update = &scope.updates[raised.update];
        let RawFinding {
            finding, is_final, ..
        } = raised;
        let Some(severity) = (if *is_final {
            Some(finding.severity)
        } else {
            update.config().severity_of(&finding.code, finding.severity)
        }) else {
            continue;
        };
        let key = identity(scope, finding);
        if !is_final && (is_waived(scope, raised) || is_allowed(&allowances, raised)) {
            accepted.insert(key);
            continue;
        }
        let finding = || Finding {
            severity,
            reference: update.name.clone().filter(|_| scope.kind == Kind::Push),
            in_head: (scope.kind == Kind::History)
                .then(|| in_head.contains(finding.fingerprint.as_str())),
            ..finding.clone()
        };
        match places
            .get(&key)
            .and_then(|&place: &usize| findings.get_mut(place))
        {
            Some(first) if first.severity < severity && raised.is_new() => *first = finding(),
            Some(_) => {}
            None if !raised.is_new() && !options.all => drop(pre_existing.insert(key)),
            None => {
                places.insert(key, findings.len());
                findings.push(finding());
            }
        }
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let counts_debt = scope.full_scan && !options.all && scope.kind != Kind::History;
    Sorted {
        findings,
        accepted: accepted.len(),
        pre_existing: counts_debt.then_some(pre_existing.len()),
    }
}

/// The new findings that only a comment or `.gitleaksignore` keeps out of the report.
pub fn waived<'a>(scope: &Scope, raised: &'a [RawFinding]) -> Vec<&'a RawFinding> {
    let allowances = allowances(scope);
    let is_on = |raised: &RawFinding| {
        scope.updates[raised.update]
            .config()
            .severity_of(&raised.finding.code, raised.finding.severity)
            .is_some()
    };
    raised
        .iter()
        .filter(|raised| {
            raised.is_new()
                && is_waived(scope, raised)
                && is_on(raised)
                && !is_allowed(&allowances, raised)
        })
        .collect()
}

/// Without a survey, the allowed fingerprints whose last use a tip removes, each with its update.
pub fn abandoned(
    scope: &Scope,
    steps: &[Step],
    contents: &Contents<'_, '_>,
) -> Result<HashSet<(usize, String)>> {
    let mut abandoned = HashSet::new();
    for step in steps.iter().filter(|step| {
        step.reach == Reach::Tip && !scope.full_scan && scope.kind != Kind::LastCommit
    }) {
        let allowed = scope.updates[step.update]
            .config()
            .allow
            .iter()
            .filter(|allow| !allow.in_history);
        let allowed: HashSet<_> = allowed
            .filter_map(|allow| allow.fingerprint.as_ref())
            .collect();
        let Some(&base) = step.against.first().filter(|_| !allowed.is_empty()) else {
            continue;
        };
        let used_in = |files: &[Change]| -> HashSet<String> {
            let spots = parallel::map(files, |file| {
                contents.spots(step.update, &file.path, file.blob)
            });
            spots
                .iter()
                .flat_map(|spots| spots.iter())
                .map(|spot| &spot.finding.fingerprint)
                .filter(|found| allowed.contains(found))
                .cloned()
                .collect()
        };
        let mut lost =
            &used_in(&contents.repo.changes(base, &[step.tree])?) - &used_in(&step.changes);
        if !lost.is_empty() {
            lost = &lost - &used_in(&contents.repo.changes(step.tree, &[])?);
        }
        abandoned.extend(
            lost.into_iter()
                .map(|fingerprint| (step.update, fingerprint)),
        );
    }
    Ok(abandoned)
}

/// `has_read_all` says whether a check read the files, and so whether its silence means anything.
pub fn unused<'a>(
    scope: &'a Scope,
    steps: &[Step],
    raised: &[RawFinding],
    abandoned: &HashSet<(usize, String)>,
    has_read_all: impl Fn(&str) -> bool,
) -> Vec<crate::checks::outcome::UnusedAllow<'a>> {
    let seen: HashSet<&str> = raised
        .iter()
        .map(|raised| raised.finding.fingerprint.as_str())
        .collect();
    let mut unused = Vec::new();
    for (index, update) in scope
        .updates
        .iter()
        .enumerate()
        .filter(|(_, update)| update.policy.has_file)
    {
        let full_scan = steps
            .iter()
            .find(|step| step.update == index && step.reach == Reach::FullScan);
        let is_unused = |allow: &&Allow| match (&allow.fingerprint, &allow.paths, full_scan) {
            (Some(fingerprint), ..) if seen.contains(fingerprint.as_str()) => false,
            (Some(fingerprint), _, None) => abandoned.contains(&(index, fingerprint.clone())),
            (Some(_), _, Some(_)) => allow.code.as_deref().map_or(
                ["secrets", "files", "debug", "rules"]
                    .into_iter()
                    .all(&has_read_all),
                |code| has_read_all(check_of(code)),
            ),
            (None, Some(paths), Some(full_scan)) => {
                !full_scan
                    .changes
                    .iter()
                    .any(|file| paths.matches(&file.path))
                    && !raised
                        .iter()
                        .any(|raised| allow.accepts(&raised.finding, &raised.evidence))
            }
            _ => false,
        };
        unused.extend(
            update
                .config()
                .allow
                .iter()
                .filter(|allow| !allow.in_history)
                .filter(is_unused)
                .map(|allow| crate::checks::outcome::UnusedAllow {
                    update: index,
                    allow,
                }),
        );
    }
    unused
}
