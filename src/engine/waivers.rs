//! Allow comments that a change brings, as against those that were published.

use std::collections::HashSet;

use anyhow::Result;
use bstr::ByteSlice;

use crate::analysis::tip::Tip;
use crate::checks::outcome::RawFinding;
use crate::scope::Scope;
use crate::scope::pull_request::Approval;

/// Marks the findings whose comment the change adds, or is on a line that it edits.
pub fn mark_fresh(tips: &[Tip<'_>], raised: &mut [RawFinding]) -> Result<()> {
    for raised in raised
        .iter_mut()
        .filter(|raised| raised.has_allow_comment() && raised.is_new())
    {
        raised.waiver = crate::checks::outcome::Waiver::NewComment;
        let Some(path) = &raised.finding.path else {
            continue;
        };
        for base in tips
            .iter()
            .filter(|tip| tip.index == raised.update)
            .flat_map(|tip| &tip.bases)
        {
            let text = base.text_at(path)?.unwrap_or_default();
            if text.lines().any(|line| {
                line.trim().as_bytes() == raised.evidence.line.trim()
                    && line.to_ascii_lowercase().contains(":allow")
            }) {
                raised.waiver = crate::checks::outcome::Waiver::Comment;
            }
        }
    }
    Ok(())
}

/// A pull request's own comments accept nothing until someone backs it.
pub fn hold(scope: &Scope, raised: &mut [RawFinding]) {
    let is_held = |one: &&RawFinding| {
        one.waiver == crate::checks::outcome::Waiver::NewComment
            && scope.updates[one.update].pr_context.approval == Approval::Held
    };
    let place = |one: &RawFinding| (one.finding.fingerprint.clone(), one.finding.path.clone());
    let held: HashSet<_> = raised.iter().filter(is_held).map(place).collect();
    // The survey sees each of them again.
    for one in raised
        .iter_mut()
        .filter(|one| one.has_allow_comment() && held.contains(&place(one)))
    {
        one.waiver = crate::checks::outcome::Waiver::None;
        one.finding.message += " (its allow comment is new, and awaits approval)";
    }
}
