//! Finds the references that a change lacks, breaks or removes.

use std::collections::BTreeSet;

use anyhow::Result;

use super::codes::{GAP, ORPHAN, UNCONNECTED, finding};
use crate::analysis::conventions;
use crate::analysis::references::{PathIndex, extract};
use crate::analysis::tip::Tip;
use crate::analysis::usage::{self, ChangeUsage};
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::text::join_with_and;

/// Reports each new module, script or picture that nothing in use refers to.
pub fn unconnected(tip: &Tip<'_>, change: &ChangeUsage<'_>) -> Vec<Finding> {
    let verdicts = &tip.update.config().forest.verdict;

    let mut findings = Vec::new();
    for path in change.after.unreferenced() {
        if !change.adds(path) || !change.after.roles[path].expects_reference() {
            continue;
        }
        if verdicts.iter().any(|verdict| verdict.paths.matches(path)) {
            continue;
        }

        let message = "it is new, and nothing in use refers to it".to_owned();
        let help = "import it, run it from somewhere or name it in the docs; \
                    if it is an entry point, list it in `[forest] roots`";
        findings.push(finding(UNCONNECTED, path, message, help));
    }
    findings
}

/// Reports the code and the settings that still refer to a removed file.
pub fn gaps(tip: &Tip<'_>, change: &ChangeUsage<'_>) -> Result<Vec<Finding>> {
    let removed = tip.lost_paths()?;
    let index_after = &change.after.references.index;

    let mut findings = Vec::new();
    for base in &change.before {
        let before = &base.references;
        let referrers: BTreeSet<&RepoPath> = removed
            .iter()
            .flat_map(|path| before.referrers(path))
            .collect();

        for referrer in referrers {
            // The `links` check reports what pages refer to.
            if conventions::is_markdown(referrer) {
                continue;
            }

            let missing = missing_targets(tip, referrer, &before.index, index_after)?;
            if !missing.is_empty() {
                let missing = join_with_and(&missing);
                let message = format!("it still refers to {missing}, which this change removes");
                let help = "remove the reference, or point it at the successor";
                findings.push(finding(GAP, referrer, message, help));
            }
        }
    }
    Ok(findings)
}

/// Returns the files that the references in `referrer` led to before, where now they lead nowhere.
fn missing_targets(
    tip: &Tip<'_>,
    referrer: &RepoPath,
    before: &PathIndex,
    after: &PathIndex,
) -> Result<Vec<String>> {
    let text = tip.tree.text_at(referrer)?.unwrap_or_default();

    let mut missing = BTreeSet::new();
    for reference in extract(referrer, &text) {
        if !reference.is_certain() || !after.resolve(referrer, &reference).is_empty() {
            continue;
        }

        for target in before.resolve(referrer, &reference) {
            // An ignored file may still be there, though it is no longer tracked.
            if !tip.tree.is_ignored(target).unwrap_or(false) {
                missing.insert(target.to_string());
            }
        }
    }
    Ok(missing.into_iter().collect())
}

/// Reports the files that the change leaves with no reference.
pub fn orphans(tip: &Tip<'_>, change: &ChangeUsage<'_>) -> Result<Vec<Finding>> {
    if change.before.is_empty() {
        return Ok(Vec::new());
    }

    let help = "remove it, or connect it again; `steward deadwood` says more";
    let findings = usage::orphaned(tip, change)?
        .into_iter()
        .map(|orphan| finding(ORPHAN, &orphan.path, orphan.evidence_line(), help));
    Ok(findings.collect())
}
