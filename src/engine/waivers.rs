//! Allow comments that a change brings, as against those that were published.

use std::collections::HashSet;

use anyhow::Result;
use bstr::ByteSlice;

use crate::analysis::tip::Tip;
use crate::checks::RawFinding;
use crate::scope::Scope;
use crate::scope::pull_request::Approval;

/// Marks the findings whose comment the change adds, or is on a line that it edits.
pub fn mark_fresh(tips: &[Tip<'_>], raised: &mut [RawFinding]) -> Result<()> {
    for raised in raised
        .iter_mut()
        .filter(|raised| raised.is_waived && !raised.is_pre_existing)
    {
        raised.is_freshly_waived = true;
        let Some(path) = &raised.finding.path else {
            continue;
        };
        for base in tips
            .iter()
            .filter(|tip| tip.index == raised.update)
            .flat_map(|tip| &tip.bases)
        {
            let text = base.text_at(path)?.unwrap_or_default();
            raised.is_freshly_waived &= !text.lines().any(|line| {
                line.trim().as_bytes() == raised.evidence.line.trim()
                    && line.to_ascii_lowercase().contains(":allow")
            });
        }
    }
    Ok(())
}

/// A pull request's own comments accept nothing until someone backs it.
pub fn hold(scope: &Scope, raised: &mut [RawFinding]) {
    let is_held = |one: &&RawFinding| {
        one.is_freshly_waived && scope.updates[one.update].pr_context.approval == Approval::Held
    };
    let place = |one: &RawFinding| (one.finding.fingerprint.clone(), one.finding.path.clone());
    let held: HashSet<_> = raised.iter().filter(is_held).map(place).collect();
    // The survey sees each of them again.
    for one in raised
        .iter_mut()
        .filter(|one| one.is_waived && held.contains(&place(one)))
    {
        one.is_waived = false;
        one.finding.message += " (its allow comment is new, and awaits approval)";
    }
}
