//! Decides whether a claim that matches no count is a wrong total, or was never a total.
//!
//! Either of two kinds of evidence is enough: its wording plainly makes it a total, or it was
//! exactly right in an earlier tree.

use std::collections::HashSet;

use anyhow::Result;

use super::tally::{Basis, Tally};
use super::tree_counts::{self, Mismatch, TreeCounts};
use crate::analysis::conventions;
use crate::analysis::inventory::InventoryKind;
use crate::analysis::tip::Tip;
use crate::checks::drift::claims::{Claim, Strength};
use crate::checks::drift::files;
use crate::checks::drift::paid_tier::PaidTier;
use crate::checks::drift::phrases::Wording;
use crate::checks::outcome::Origin;
use crate::config::Count;
use crate::fs::path::RepoPath;

/// A smaller number than this often equals a total by chance.
const MIN_DISTINCTIVE_NUMBER: usize = 5;

/// On a page that is no front page, a total must be this large for a number near it to be about it.
const MIN_TOTAL_ON_INNER_PAGE: usize = 10;

/// A number is near the truth if it is off by no more than this share of it, or by one.
const NEAR_PERCENT: usize = 40;

/// An `Assessor` weighs the mismatches of one tip.
pub struct Assessor<'a, 'r> {
    counts: &'a TreeCounts<'a, 'r>,
    tip: &'a Tip<'r>,
    bases: Vec<Base<'a, 'r>>,
    /// This says whether totals of skills take in paid ones, of which steward knows nothing.
    has_uncounted_paid_skills: bool,
}

/// A `Base` is a published tree, with the keys of the claims that it makes.
struct Base<'a, 'r> {
    counts: TreeCounts<'a, 'r>,
    claim_keys: HashSet<String>,
}

impl<'a, 'r> Assessor<'a, 'r> {
    /// Reads what the bases of `tip` claim in the files that have `mismatches`.
    pub fn new(
        counts: &'a TreeCounts<'a, 'r>,
        tip: &'a Tip<'r>,
        mismatches: &[Mismatch],
        paid_tier: &PaidTier<'_, '_>,
    ) -> Result<Self> {
        let has_uncounted_paid_skills =
            paid_tier.exists()? && !declares_total_of_all_tiers(&tip.update.config().count);

        let mut paths: Vec<RepoPath> = mismatches
            .iter()
            .map(|mismatch| mismatch.claim.path.clone())
            .collect();
        paths.dedup();

        let mut bases = Vec::new();
        if !tip.is_unchanged() {
            for base in &tip.bases {
                let counts = counts.in_tree(base.id);
                let keys = tree_counts::keys(&counts.claims(&paths)?);
                bases.push(Base {
                    counts,
                    claim_keys: keys.into_iter().collect(),
                });
            }
        }

        Ok(Self {
            counts,
            tip,
            bases,
            has_uncounted_paid_skills,
        })
    }

    /// Returns the number that the claim should state, or `None` if it may not be a total at all.
    pub fn correction(&self, mismatch: &Mismatch) -> Result<Option<usize>> {
        let Mismatch { claim, tally, .. } = mismatch;
        let nearest = tally.nearest_to(claim.phrase.number);
        let is_plain_total = self.is_plain_total(claim, tally, nearest);

        let mut way = self
            .bases_that_state(mismatch)
            .find_map(|base| base.confirming_way(claim));
        if way.is_none() && !is_plain_total && self.is_worth_tracing(claim, nearest) {
            way = self.way_when_written(claim)?;
        }

        let was_once_right = way.is_some() && !self.may_have_matched_by_chance(claim, tally);
        if !is_plain_total && !was_once_right {
            return Ok(None);
        }

        let by_same_way = way.and_then(|way| tally.number_by_way(way));
        Ok(Some(by_same_way.unwrap_or(nearest)))
    }

    /// Returns `PreExisting` if a base makes the same claim, and it is wrong there too.
    pub fn origin(&self, mismatch: &Mismatch) -> Origin {
        let mut bases = self.bases_that_state(mismatch);
        Origin::pre_existing_if(
            self.tip.is_unchanged() || bases.any(|base| base.refutes(&mismatch.claim)),
        )
    }

    fn bases_that_state(&self, mismatch: &Mismatch) -> impl Iterator<Item = &TreeCounts<'a, 'r>> {
        self.bases
            .iter()
            .filter(|base| base.claim_keys.contains(&mismatch.key))
            .map(|base| &base.counts)
    }

    fn is_plain_total(&self, claim: &Claim, tally: &Tally, actual: usize) -> bool {
        // "86 free skills" leaves the paid ones out, and a labelled `[[count]]` knows of them.
        let may_include_paid = self.is_affected_by_paid_tier(claim)
            && !claim.phrase.has_free_label()
            && tally.basis != Basis::DeclaredWithLabels;
        !may_include_paid && is_worded_as_total(claim, tally, actual)
    }

    fn is_affected_by_paid_tier(&self, claim: &Claim) -> bool {
        self.has_uncounted_paid_skills && claim.phrase.counts(InventoryKind::Skill)
    }

    /// Returns whether to search history for the claim. That is slow, so only a full scan does it,
    /// and only for a number in the top README that could be an old total.
    fn is_worth_tracing(&self, claim: &Claim, actual: usize) -> bool {
        let stated = claim.phrase.number;
        let is_within_factor_of_two = stated * 2 >= actual && stated <= actual * 2;
        let is_in_top_readme = claim.path.parent().is_root() && files::is_readme(&claim.path);

        self.tip.is_full_scan
            && is_in_top_readme
            && stated >= MIN_DISTINCTIVE_NUMBER
            && is_within_factor_of_two
            && !claim.phrase.is_lower_bound
            && !self.is_affected_by_paid_tier(claim)
    }

    /// Returns the way of counting that made `claim` right when its line was written, if any did.
    fn way_when_written(&self, claim: &Claim) -> Result<Option<usize>> {
        let history = self.tip.removal_history()?;
        let Some(tree) = history.first_tree_with(&claim.path, claim.line.trim())? else {
            return Ok(None);
        };
        Ok(self.counts.in_tree(tree).confirming_way(claim))
    }

    /// Returns true for "2 review agents" in a repository that happened to have two agents.
    fn may_have_matched_by_chance(&self, claim: &Claim, tally: &Tally) -> bool {
        let is_small_and_weak = claim.strength == Strength::Weak
            && claim.phrase.number < MIN_DISTINCTIVE_NUMBER
            && !claim.phrase.counts(InventoryKind::Skill)
            && tally.folder.is_none();
        is_small_and_weak || (self.is_affected_by_paid_tier(claim) && tally.basis == Basis::Guess)
    }
}

/// Returns whether a `[[count]]` gives the total of skills, with the paid ones.
///
/// A lone count of files does not, since `init` writes one and the paid skills are not files here.
fn declares_total_of_all_tiers(declared: &[Count]) -> bool {
    declared.iter().any(|count| {
        count.noun() == InventoryKind::Skill.singular()
            && count.labels().is_empty()
            && (count.json.is_some() || declared.len() > 1)
    })
}

/// Returns whether the wording alone makes `claim` a statement of the total `actual`.
fn is_worded_as_total(claim: &Claim, tally: &Tally, actual: usize) -> bool {
    match tally.basis {
        Basis::DeclaredWithLabels => return true,
        Basis::Guess => return false,
        Basis::Declared => {}
        Basis::Inventory => {
            // People count hooks and rules in too many ways.
            let kind = InventoryKind::named(&claim.phrase.noun);
            if actual == 0 || matches!(kind, Some(InventoryKind::Hook | InventoryKind::Rule)) {
                return false;
            }
        }
    }

    match claim.strength {
        Strength::Strong => true,
        Strength::Medium => {
            is_near(claim.phrase.number, actual) && stands_out(claim, tally, actual)
        }
        Strength::Weak => false,
    }
}

fn is_near(stated: usize, actual: usize) -> bool {
    let tolerance = (actual * NEAR_PERCENT / 100).max(1);
    stated.abs_diff(actual) <= tolerance
}

/// Returns whether `claim` stands out from the few agents and commands that any text mentions.
fn stands_out(claim: &Claim, tally: &Tally, actual: usize) -> bool {
    let is_main_noun = claim.phrase.counts(InventoryKind::Skill) || tally.is_declared();
    let is_prominent = claim.phrase.wording >= Wording::Prominent;

    let is_inner_page = conventions::is_markdown(&claim.path) && !files::is_front_page(&claim.path);
    if is_inner_page {
        actual >= MIN_TOTAL_ON_INNER_PAGE || (is_main_noun && is_prominent)
    } else {
        actual >= MIN_DISTINCTIVE_NUMBER || is_main_noun || is_prominent
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::drift::claims::{Subject, read_sample};

    /// Each of these states a total of skills in a README. The last `N` stands for the number.
    const README_TOTALS: [&str; 16] = [
        "# Kit\n\nThis kit has N\nskills in all.\n",
        "# Kit\n\nThis kit has\nN skills in all.\n",
        "# Kit\n\nN production-ready, battle-tested skills.\n",
        "# Kit\n\nA N-skill toolkit.\n",
        "# Kit\n\nThis kit has `N` skills.\n",
        "# Kit\n\nThis kit has N&nbsp;skills.\n",
        "# Kit\n\nA set of N skills for writers.\n",
        "# Kit\n\n## Use\n\nThis plugin has N production-ready skills.\n",
        "# Kit\n\n## Skills (N)\n",
        "# Kit\n\n## Inside\n\n| Skills | Pages |\n|---|---|\n| N | 2 |\n",
        "# Kit\n\n## Inside\n\n| What | Count |\n|---|---|\n| **Skills** | N |\n",
        "# Kit\n\n## Tiers\n\n| Tier | Size |\n|---|---|\n| Free | N skills |\n",
        "![](https://img.shields.io/badge/N_skills-blue)\n",
        "![](https://img.shields.io/badge/skills-N-blue)\n",
        "![](https://img.shields.io/static/v1?label=skills&message=N&color=red)\n",
        "<img src=\"https://example.invalid/api?text=N%20Skills\">\n",
    ];

    /// These do so on a page that is no front page.
    const INNER_PAGE_TOTALS: [&str; 5] = [
        "# A\n\n```\nkit/\n├── docs/\n└── skills/ (N)\n```\n",
        "# A\n\n```\nkit/\n├── docs/\n└── skills/ ← N skill folders\n```\n",
        "# A\n\n## Layout\n\n```\nkit/\n├── docs/\n└── skills/   # N skills\n```\n",
        "We keep <!-- SKILL_COUNT -->N<!-- /skill_count --> of them.\n",
        "# A\n\n## Use\n\nIt converts all N skills to each format.\n",
    ];

    /// Asserts that `template` is reported with 5 for its number and passes with 6, given six skills.
    fn assert_states_total(path: &str, template: &str) {
        let (before, after) = template.rsplit_once('N').unwrap();
        let claims_with = |number| read_sample(path, &format!("{before}{number}{after}")).unwrap();
        let six = Tally::new(vec![Some(6)], Basis::Inventory);

        let wrong = claims_with(5);
        assert_eq!(wrong.len(), 1, "{template}");
        let claim = &wrong[0];
        assert!(claim.phrase.counts(InventoryKind::Skill), "{template}");
        assert!(!six.bears_out(&claim.phrase), "{template}");
        assert!(is_worded_as_total(claim, &six, 6), "{template}");

        let all_skills = [
            Subject::Surroundings,
            Subject::Folder(RepoPath::new("skills")),
        ];
        assert!(all_skills.contains(&claim.subject), "{template}");

        // A fix replaces exactly these bytes.
        assert_eq!(claim.offset(), before.len(), "{template}");
        assert_eq!(claim.written_number(), "5", "{template}");

        let right = claims_with(6);
        assert!(
            right.iter().all(|claim| six.bears_out(&claim.phrase)),
            "{template}"
        );
    }

    /// Returns whether `text` has a claim that is reported in a repository with `actual` of its noun.
    fn is_total(path: &str, text: &str, actual: usize, basis: Basis) -> bool {
        let tally = Tally::new(vec![Some(actual)], basis);
        let claims = read_sample(path, text).unwrap();
        assert_eq!(claims.len(), 1, "{text}");
        is_worded_as_total(&claims[0], &tally, actual)
    }

    #[test]
    fn each_way_to_state_a_total_is_recognised() {
        for template in README_TOTALS {
            assert_states_total("README.md", template);
        }
        for template in INNER_PAGE_TOTALS {
            assert_states_total("docs/a.md", template);
        }
    }

    #[test]
    fn a_strong_claim_is_a_total_however_far_off_but_a_medium_one_must_be_near() {
        let strong = "## Use\n\nIt has 5 skills.\n";
        let medium = "## Use\n\n5 skills.\n";

        assert!(is_total("README.md", strong, 60, Basis::Inventory));
        assert!(is_total("README.md", medium, 8, Basis::Inventory));
        assert!(!is_total("README.md", medium, 9, Basis::Inventory));
    }

    #[test]
    fn a_few_agents_on_an_inner_page_are_no_total() {
        assert!(is_total(
            "README.md",
            "## A\n3 agents.",
            4,
            Basis::Inventory
        ));
        assert!(is_total("docs/a.md", "9 agents.", 10, Basis::Inventory));
        assert!(!is_total("docs/a.md", "3 agents.", 4, Basis::Inventory));
    }

    #[test]
    fn hooks_and_things_that_are_absent_are_counted_only_if_declared() {
        for (text, actual) in [("It has 5 hooks.", 6), ("It has 5 skills.", 0)] {
            assert!(is_total("README.md", text, actual, Basis::Declared));
            assert!(!is_total("README.md", text, actual, Basis::Inventory));
        }
    }

    #[test]
    fn a_labelled_count_needs_no_wording_and_a_guess_is_never_enough() {
        let weak = "5 marketing skills.";

        assert!(is_total("a.md", weak, 6, Basis::DeclaredWithLabels));
        assert!(!is_total("a.md", weak, 6, Basis::Declared));
        assert!(!is_total("README.md", "It has 5 skills.", 6, Basis::Guess));
    }

    #[test]
    fn a_lone_count_of_files_leaves_the_paid_skills_out() {
        let count = |name| Count::of_paths(name, "*").unwrap();

        assert!(!declares_total_of_all_tiers(&[count("skills")]));
        assert!(declares_total_of_all_tiers(&[
            count("skills"),
            count("free skills")
        ]));
    }
}
