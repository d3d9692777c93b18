//! Defines `[branch]`, the policy for a work branch and a release branch.

use schemars::JsonSchema;
use serde::Deserialize;

use super::globs::Globs;
use crate::text::strip_pr_number;

/// The `[branch]` table names a work branch, and a release branch that moves only by promotion.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct BranchRules {
    /// Names the branch that work is committed to.
    pub work: String,
    /// Names the branch that work is promoted to.
    pub release: String,
    /// If true, a promotion needs an approval.
    pub review: bool,
    /// Names the subagent whose READY status counts as an approval.
    pub review_agent: Option<String>,
    /// If true, a promotion may be squashed.
    pub squash: bool,
    /// Lists other branches that may be merged into the release branch.
    pub hotfix: Globs,
}

impl Default for BranchRules {
    fn default() -> Self {
        Self {
            work: "dev".into(),
            release: "master".into(),
            review: false,
            review_agent: None,
            squash: false,
            hotfix: Globs::default(),
        }
    }
}

impl BranchRules {
    /// Returns the subject of the commit that promotes the branch `source`.
    pub fn promotion_subject(&self, description: &str, source: &str) -> String {
        format!("merge: {description} {source}->{}", self.release)
    }

    /// Returns the source branch that `subject` names, or `None` if it is not a promotion's subject.
    pub fn promoted_from<'a>(&self, subject: &'a str) -> Option<&'a str> {
        // GitHub appends the number of the pull request when it merges one.
        let words = strip_pr_number(subject)
            .strip_prefix("merge: ")?
            .strip_suffix(self.release.as_str())?
            .strip_suffix("->")?;

        let (description, source) = words.rsplit_once(' ')?;
        if description.trim_matches(['[', ']', ' ']).is_empty() {
            return None;
        }
        Some(source)
    }

    /// Returns an error message unless the table names two different branches.
    pub(super) fn validate(&self) -> Result<(), &'static str> {
        if self.work == self.release || !is_branch(&self.work) || !is_branch(&self.release) {
            return Err(
                "`work` and `release` name two different branches, like \"dev\" and \"master\"",
            );
        }
        Ok(())
    }
}

/// Returns whether `name` is a branch's short name, which git cannot take for an option or a refspec.
fn is_branch(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with(['-', '/'])
        && !name.starts_with("refs/")
        && !name.contains([' ', '*', ':', '~', '^', '?', '[', '\\'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_promotion_subject_names_its_source() {
        let rules = BranchRules::default();
        let subject = rules.promotion_subject("add search", "dev");

        assert_eq!(rules.promoted_from(&subject), Some("dev"));
        assert_eq!(rules.promoted_from(&format!("{subject} (#7)")), Some("dev"));
    }

    #[test]
    fn a_promotion_subject_needs_a_description_and_the_release_branch() {
        for subject in [
            "merge: dev->master",
            "merge: [] dev->master",
            "merge: add search dev->main",
        ] {
            assert_eq!(BranchRules::default().promoted_from(subject), None);
        }
    }

    #[test]
    fn an_option_a_full_ref_or_a_glob_is_not_a_branch() {
        assert!(is_branch("release/2.x"));
        for name in ["", "--all", "refs/heads/dev", "release/*", "a:b"] {
            assert!(!is_branch(name), "{name}");
        }
    }
}
