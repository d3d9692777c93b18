//! Tells an agent of a forbidden line right after the edit that wrote it.

use std::collections::BTreeSet;

use anyhow::Result;
use bstr::ByteSlice;

use super::touches::TouchedFile;
use super::tree::RuleTree;
use crate::checks;
use crate::engine::{self, Options, Report};
use crate::fs::path::RepoPath;
use crate::git::Repo;
use crate::hooks::shell::Call;
use crate::output::brief;
use crate::scope::local;

/// `GovernedEdits` are the edited files in which some rule forbids something.
#[derive(Debug, Default)]
struct GovernedEdits<'a> {
    paths: BTreeSet<&'a RepoPath>,
    /// This says whether a line in one of them matches. That line may still be pre-existing, or
    /// allowed.
    has_match: bool,
}

/// Returns a warning about the forbidden lines in the edited `files` that the session does not know
/// of yet.
pub fn in_edits(
    tree: &mut RuleTree,
    files: &[TouchedFile],
    calls: &[Call],
) -> Result<Option<String>> {
    let edits = governed_edits(tree, files)?;
    if edits.paths.is_empty() {
        return Ok(None);
    }

    // Only the engine knows which lines count. It costs a snapshot, so it runs only after a match.
    let report = if edits.has_match {
        Some(run_check(tree, calls)?)
    } else {
        None
    };

    let known = &mut tree.session.notes()?.forbidden;
    let mut new = BTreeSet::new();
    for path in edits.paths {
        let current = fingerprints_in(report.as_ref(), path);
        let earlier = known.remove(&path.to_string()).unwrap_or_default();
        new.extend(added(&earlier, &current));
        if !current.is_empty() {
            known.insert(path.to_string(), current);
        }
    }

    match report {
        Some(report) if !new.is_empty() => Ok(Some(format!(
            "steward found lines in this edit that a rule forbids. A push would report them.\n{}",
            brief::render(&report, |finding| new.contains(&finding.fingerprint))
        ))),
        _ => Ok(None),
    }
}

fn governed_edits<'a>(tree: &RuleTree, files: &'a [TouchedFile]) -> Result<GovernedEdits<'a>> {
    let mut edits = GovernedEdits::default();

    for file in files.iter().filter(|file| file.access.is_edit) {
        let rules = tree.rule_set.governing(&file.path)?;
        let patterns: Vec<_> = rules
            .iter()
            .filter_map(|rule| rule.enforcement.as_ref())
            .flat_map(|enforcement| &enforcement.forbid)
            .filter_map(|ban| ban.regex().ok())
            .collect();
        if patterns.is_empty() {
            continue;
        }

        edits.paths.insert(&file.path);
        if !edits.has_match {
            let real_path = tree.disk.real_path(&file.path);
            let text = real_path
                .and_then(|path| tree.disk.text(&path))
                .unwrap_or_default();
            let mut lines = text.as_bytes().lines();
            edits.has_match = lines.any(|line| patterns.iter().any(|regex| regex.is_match(line)));
        }
    }
    Ok(edits)
}

fn run_check(tree: &RuleTree, calls: &[Call]) -> Result<Report> {
    let mut repo = Repo::at(tree.disk.root())?.skipping_huge_edits();
    let has_committed = calls.iter().any(Call::commits);
    let scope = local::latest_work(&mut repo, checks::catalog(), has_committed)?;

    let options = Options::only_code(&checks::rules::codes::FORBIDDEN);
    engine::check(&repo, &scope, &options)
}

fn fingerprints_in(report: Option<&Report>, path: &RepoPath) -> Vec<String> {
    report
        .into_iter()
        .flat_map(|report| &report.findings)
        .filter(|finding| finding.path.as_ref() == Some(path))
        .map(|finding| finding.fingerprint.clone())
        .collect()
}

/// Returns the fingerprints that occur more often in `current` than in `earlier`. Equal lines share
/// a fingerprint, so a second copy of a known line counts too.
fn added(earlier: &[String], current: &[String]) -> Vec<String> {
    let count = |list: &[String], wanted: &String| list.iter().filter(|one| *one == wanted).count();

    let distinct: BTreeSet<&String> = current.iter().collect();
    distinct
        .into_iter()
        .filter(|fingerprint| count(current, fingerprint) > count(earlier, fingerprint))
        .cloned()
        .collect()
}

#[cfg(test)]
mod tests {
    use super::added;

    #[test]
    fn another_copy_of_a_known_line_is_new() {
        let earlier = ["a", "b", "gone"].map(str::to_owned);
        let current = ["a", "b", "b", "c"].map(str::to_owned);

        assert_eq!(added(&earlier, &current), ["b", "c"]);
    }
}
