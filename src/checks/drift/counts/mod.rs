//! Reports `drift/count`: a stated number that the repository does not bear out.
//!
//! [`tally`] works out the numbers that would make a claim true. [`verdict`] decides whether a claim
//! that matches none of them was meant as a total, and [`report`] words the finding.

mod declared;
mod report;
mod suggestions;
mod tally;
mod tree_counts;
mod verdict;

use anyhow::Result;

use super::claims::Claim;
use super::limits;
use super::paid_tier::PaidTier;
use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::checks::outcome::Outcome;
use crate::fs::path::RepoPath;
use crate::parallel;
use tree_counts::{Mismatch, TreeCounts};
use verdict::Assessor;

pub use suggestions::{SuggestedCount, suggest_counts};

/// Reports the wrong counts in `paths`.
pub fn check<'r>(
    analysis: &Analysis<'r>,
    tip: &Tip<'r>,
    paths: &[RepoPath],
    paid_tier: &PaidTier<'_, '_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let counts = TreeCounts::new(analysis, tip.tree.id, &tip.update.config().count);
    let claims = read_claims(&counts, paths, outcome)?;
    let mismatches = find_mismatches(&counts, claims)?;
    if mismatches.is_empty() {
        return Ok(());
    }
    tracing::debug!(
        claims = mismatches.len(),
        "drift weighs the claims that match no count"
    );

    let inventory = analysis.inventory(tip.tree.id)?;
    let assessor = Assessor::new(&counts, tip, &mismatches, paid_tier)?;
    for mismatch in &mismatches {
        if let Some(actual) = assessor.correction(mismatch)? {
            let finding = report::finding(mismatch, actual, &inventory);
            outcome.emit_at_tip(tip, finding, assessor.origin(mismatch))?;
        }
    }
    Ok(())
}

/// Returns the claims of `paths`, and notes the files that are past a limit.
fn read_claims(
    counts: &TreeCounts<'_, '_>,
    paths: &[RepoPath],
    outcome: &mut Outcome,
) -> Result<Vec<Claim>> {
    let mut claims = Vec::new();
    let mut unread = Vec::new();
    for (path, file) in paths.iter().zip(counts.claims_by_file(paths)?) {
        claims.extend(file.claims);
        if !file.is_complete {
            unread.push(path);
        }
    }

    limits::note_unread(outcome, &unread);
    Ok(claims)
}

/// Returns the claims that no way of counting bears out.
fn find_mismatches(counts: &TreeCounts<'_, '_>, claims: Vec<Claim>) -> Result<Vec<Mismatch>> {
    let keys = tree_counts::keys(&claims);
    let tallies = parallel::try_map(&claims, |claim| counts.tally(claim))?;

    let mut mismatches = Vec::new();
    for ((claim, key), tally) in claims.into_iter().zip(keys).zip(tallies) {
        if let Some(tally) = tally
            && !tally.bears_out(&claim.phrase)
        {
            mismatches.push(Mismatch { key, claim, tally });
        }
    }
    Ok(mismatches)
}
