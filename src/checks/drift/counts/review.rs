//! Turns the mismatches of one file into findings, with the fixes that are safe together.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::past::Past;
use super::repair::{self, CountedFile, LinkedAnchors, Proposal, Treatment};
use super::tree_counts::Mismatch;
use super::verdict::Assessor;
use super::{certainty, report, subtotals};
use crate::analysis::inventory::Inventory;
use crate::analysis::markdown::MarkdownPage;
use crate::analysis::tip::Tip;
use crate::checks::drift::claims::Claim;
use crate::checks::drift::files;
use crate::checks::outcome::Origin;
use crate::config::Evidence;
use crate::finding::{AllowComment, Finding};
use crate::fs::path::RepoPath;

/// A `ComparedFile` is a file whose claims have been compared with the tree.
pub struct ComparedFile<'c> {
    /// These are all of its claims.
    pub claims: &'c [Claim],
    /// These are the offsets of the claims that some way of counting bears out.
    pub right: HashSet<usize>,
    /// These are the claims that none does.
    pub mismatches: Vec<Mismatch>,
}

/// A `Reviewer` makes the findings of one tip.
pub struct Reviewer<'a, 'r> {
    /// This is the tip that is checked.
    pub tip: &'a Tip<'r>,
    /// This is what came before it.
    pub past: &'a Past<'a, 'r>,
    /// This decides which mismatches are reported.
    pub assessor: Assessor<'a, 'r>,
    /// These are the anchors that the tip's pages link to.
    pub anchors: LinkedAnchors<'a, 'r>,
    /// This holds the tip's components.
    pub inventory: Arc<Inventory>,
}

/// A `WrongCount` is a mismatch that is reported.
struct WrongCount<'m> {
    mismatch: &'m Mismatch,
    origin: Origin,
    actual: usize,
    /// This says whether `actual` is surely the number that the claim should state.
    is_sure: bool,
}

impl Reviewer<'_, '_> {
    /// Returns the findings of `file`, each with its origin.
    pub fn findings(&self, file: &ComparedFile<'_>) -> Result<Vec<(Finding, Origin)>> {
        let wrong_counts = self.wrong_counts(file)?;
        let treatments = self.treatments(file, &wrong_counts)?;

        let mut findings = Vec::new();
        for wrong in &wrong_counts {
            let treatment = treatments.get(&wrong.mismatch.claim.offset());
            let finding = self.finding(wrong, treatment.unwrap_or(&Treatment::Unsure));
            findings.push((finding, wrong.origin));
        }
        Ok(findings)
    }

    fn wrong_counts<'m>(&self, file: &'m ComparedFile<'_>) -> Result<Vec<WrongCount<'m>>> {
        let subtotals = subtotals::find(file.claims, &file.mismatches, self.past);
        let disputed = certainty::disputed_nouns(file.claims);

        let mut wrong_counts = Vec::new();
        for mismatch in &file.mismatches {
            if subtotals.contains(&mismatch.claim.offset()) {
                continue;
            }
            let Some(likely) = self.assessor.correction(mismatch)? else {
                continue;
            };

            // This run neither shows nor fixes such a count, so no sum may rely on its changing.
            let origin = self.past.origin(mismatch)?;
            if origin == Origin::PreExisting && !self.tip.is_full_scan {
                continue;
            }

            let is_disputed = disputed.contains(mismatch.claim.phrase.noun.as_str());
            let sure = certainty::sure_number(mismatch, origin, is_disputed, self.past)?;
            wrong_counts.push(WrongCount {
                mismatch,
                origin,
                actual: sure.unwrap_or(likely),
                is_sure: sure.is_some(),
            });
        }
        Ok(wrong_counts)
    }

    /// Returns the treatment of each count that steward is sure of, by the offset of its claim.
    fn treatments(
        &self,
        file: &ComparedFile<'_>,
        wrong_counts: &[WrongCount<'_>],
    ) -> Result<HashMap<usize, Treatment>> {
        let proposals: Vec<Proposal<'_>> = wrong_counts
            .iter()
            .filter(|wrong| wrong.is_sure && !self.is_accepted(wrong))
            .map(|wrong| Proposal {
                claim: &wrong.mismatch.claim,
                actual: wrong.actual,
            })
            .collect();
        let Some(first) = proposals.first() else {
            return Ok(HashMap::new());
        };

        let page = self.page_at(&first.claim.path)?;
        let counted = CountedFile {
            page: &page,
            claims: file.claims,
            right: &file.right,
        };
        repair::plan(&counted, &proposals, |claim| {
            self.anchors.lead_to(&page, claim)
        })
    }

    /// Returns whether an allowance accepts the finding, so that its fix would never be applied.
    fn is_accepted(&self, wrong: &WrongCount<'_>) -> bool {
        let line = &wrong.mismatch.claim.line;
        if AllowComment::find(line).is_some_and(AllowComment::accepts_any_finding) {
            return true;
        }

        let finding = self.finding(wrong, &Treatment::Unsure);
        let evidence = Evidence {
            line: line.clone().into_bytes(),
            ..Evidence::default()
        };
        let mut allowances = self.tip.update.config().allow.iter();
        allowances.any(|allow| allow.accepts(&finding, &evidence))
    }

    fn finding(&self, wrong: &WrongCount<'_>, treatment: &Treatment) -> Finding {
        report::finding(wrong.mismatch, wrong.actual, treatment, &self.inventory)
    }

    fn page_at(&self, path: &RepoPath) -> Result<Arc<MarkdownPage>> {
        let tree = &self.tip.tree;
        if files::is_page(path)
            && let Some(blob) = files::blob_stored_at(tree, path)?
        {
            return tree.page(blob);
        }

        let text = tree.text_at(path)?.unwrap_or_default();
        Ok(Arc::new(MarkdownPage::plain(text)))
    }
}
