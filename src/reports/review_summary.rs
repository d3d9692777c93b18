//! A review summary is all that the pull request comment says, as data.
//!
//! `steward ci --save` writes it to a file, which another version of steward may read. So its keys
//! never change, and each of them may be missing.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::engine::Verdict;
use crate::text::count;

/// A section keeps this many items, which is as many as any page has room for.
const MAX_ITEMS: usize = 2000;

/// The items of a section keep this many places between them.
const MAX_PLACES: usize = 5000;

/// Each item keeps this many of its places, however many the others have.
const MIN_PLACES: usize = 3;

/// A `ReviewSummary` is the result of a run, sorted for a reviewer. All of its text is redacted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReviewSummary {
    pub is_failed: bool,
    /// The subject says what was checked, such as "2 commits to dev".
    pub subject: String,
    /// This commit was checked.
    pub head: Option<String>,
    /// Each gap describes something that could not be checked.
    pub gaps: Vec<String>,
    /// Each of these items has at least one error, and may have warnings of the same cause.
    pub errors: ReviewSection,
    pub warnings: ReviewSection,
    /// These are the numbers of findings behind those items. Without them, each item is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<FindingCounts>,
    /// These loosenings of the policy are in effect.
    pub remarks: ReviewSection,
    /// These are the other findings that are only notes.
    #[serde(skip_serializing_if = "ReviewSection::is_empty")]
    pub hints: ReviewSection,
    /// This is the overall result of the grove report, if that report was made.
    pub coherence: Option<String>,
    pub grove: ReviewSection,
    /// In a file of release 0.1.0, this many findings of other sections count towards `coherence`.
    #[serde(rename = "grove_above")]
    pub grove_elsewhere: usize,
    /// This says whether `deadwood` is all that the repository has, and not only what the change
    /// made.
    #[serde(rename = "is_whole")]
    pub lists_everything: bool,
    /// This says whether the user left out the `deadwood` check, so that an empty section proves
    /// nothing.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_deadwood_skipped: bool,
    pub deadwood: ReviewSection,
    /// The change removed this deadwood, or put it to use.
    pub cleared: ReviewSection,
    /// These rules apply to the changed paths.
    pub rules: ReviewSection,
    /// These are the run's notes, and one for each check that a reviewer would expect but that was
    /// skipped.
    pub notes: Vec<String>,
    /// These are the names of the checks that had nothing to do.
    pub idle: Vec<String>,
    /// An allowance accepted this many findings.
    pub accepted: usize,
    /// There were this many findings before the change.
    #[serde(rename = "old_debt")]
    pub pre_existing: usize,
    /// This says what ships, if the change is a promotion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promotion: Option<Shipment>,
    /// This is set if the change brings commits from the work branch to the release branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub carried: Option<CarriedSecrets>,
}

impl ReviewSummary {
    /// Returns the summary of a run on the commit `head` that could not start.
    pub fn incomplete(reason: String, head: Option<String>) -> Self {
        Self {
            gaps: vec![reason],
            head,
            ..Self::default()
        }
    }

    /// Returns the verdict of the run.
    pub fn verdict(&self) -> Verdict {
        if !self.gaps.is_empty() {
            Verdict::Incomplete
        } else if self.is_failed {
            Verdict::Fail
        } else {
            Verdict::Pass
        }
    }

    /// Returns how many errors and warnings the run found.
    pub fn finding_counts(&self) -> FindingCounts {
        self.counts.unwrap_or(FindingCounts {
            errors: self.errors.total,
            warnings: self.warnings.total,
        })
    }
}

/// `FindingCounts` holds the numbers of a run's findings, as its log gives them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FindingCounts {
    pub errors: usize,
    pub warnings: usize,
}

/// A `Shipment` is what a promotion brings to the release branch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shipment {
    /// This is the work branch.
    pub from: String,
    /// This is the release branch.
    pub to: String,
    /// Each line tells of one thing, such as the commits or the version.
    pub lines: Vec<ShipmentLine>,
}

/// A `ShipmentLine` is one fact about a promotion.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ShipmentLine {
    pub label: String,
    pub text: String,
}

/// `CarriedSecrets` holds the secrets in the commits that come from the work branch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CarriedSecrets {
    /// This is the release branch.
    pub to: String,
    /// There are this many different secrets. An item may stand for several.
    pub count: usize,
    pub items: ReviewSection,
    /// This says why not all of the commits were searched.
    pub gap: Option<String>,
}

impl CarriedSecrets {
    /// Returns what the run's verdict leaves unsaid, or `None` if a full search found nothing.
    pub fn warning(&self) -> Option<String> {
        let to = &self.to;
        if self.count > 0 {
            return Some(format!(
                "this carries {} to {to}",
                count(self.count, "secret")
            ));
        }
        self.gap.as_ref()?;
        Some(format!(
            "what this carries to {to} was not fully searched for secrets"
        ))
    }
}

/// A `ReviewSection` holds the first items of a list, and the length of the whole list.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReviewSection {
    pub first: Vec<ReviewItem>,
    pub total: usize,
}

impl ReviewSection {
    /// Returns whether the whole list is empty.
    pub fn is_empty(&self) -> bool {
        self.total == 0 && self.first.is_empty()
    }
}

impl FromIterator<ReviewItem> for ReviewSection {
    fn from_iter<I: IntoIterator<Item = ReviewItem>>(items: I) -> Self {
        let mut section = Self::default();
        let mut room = MAX_PLACES;

        for mut item in items {
            section.total += 1;
            if section.first.len() < MAX_ITEMS {
                item.places.truncate(room.max(MIN_PLACES));
                room = room.saturating_sub(item.places.len());
                section.first.push(item);
            }
        }
        section
    }
}

/// A `ReviewItem` holds the findings of one cause. With an empty `code`, it is a remark on a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReviewItem {
    /// This is the code of the findings, or a list of their codes.
    pub code: String,
    /// This says what the change did to bring the findings about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    pub message: String,
    pub help: String,
    /// With `line` and `commit`, this gives the first place.
    pub path: Option<String>,
    pub line: Option<usize>,
    pub commit: Option<String>,
    /// If there are several places, these are the first of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<ReviewPlace>,
    /// This is the length that `places` had before it was cut.
    pub place_total: usize,
    /// These shell commands fix it.
    pub commands: Vec<String>,
    /// This is the end of what a failed build printed.
    pub output: Option<String>,
}

impl ReviewItem {
    /// Returns the first place, which is the only one of most items.
    pub fn first_place(&self) -> ReviewPlace {
        ReviewPlace {
            path: self.path.clone(),
            line: self.line,
            commit: self.commit.clone(),
            note: String::new(),
        }
    }
}

/// A `ReviewPlace` is a line, a file or a commit where a problem shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct ReviewPlace {
    pub path: Option<String>,
    pub line: Option<usize>,
    pub commit: Option<String>,
    /// This says what holds here, and not at every place of the item.
    pub note: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section_of(length: usize) -> ReviewSection {
        std::iter::repeat_n(ReviewItem::default(), length).collect()
    }

    #[test]
    fn a_long_section_keeps_its_first_items_and_its_total() {
        let section = section_of(MAX_ITEMS + 5);

        assert_eq!(section.first.len(), MAX_ITEMS);
        assert_eq!(section.total, MAX_ITEMS + 5);
    }

    #[test]
    fn a_gap_outweighs_a_failure() {
        let mut summary = ReviewSummary::default();
        assert_eq!(summary.verdict(), Verdict::Pass);

        summary.is_failed = true;
        assert_eq!(summary.verdict(), Verdict::Fail);

        summary.gaps.push("a commit is missing".into());
        assert_eq!(summary.verdict(), Verdict::Incomplete);
    }

    #[test]
    fn a_section_keeps_a_limited_number_of_places_and_a_few_for_each_item() {
        let item = ReviewItem {
            places: vec![ReviewPlace::default(); MAX_PLACES + 1],
            ..ReviewItem::default()
        };

        let section = ReviewSection::from_iter([item.clone(), item]);

        assert_eq!(section.first[0].places.len(), MAX_PLACES);
        assert_eq!(section.first[1].places.len(), MIN_PLACES);
    }
}
