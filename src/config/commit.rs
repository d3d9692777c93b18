//! Defines `[commit]`, the rules for commit messages.

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{Cutoff, choose};
use crate::secrets::Pattern;

/// These are the default types of a conventional subject.
pub const USUAL_TYPES: [&str; 11] = [
    "feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert",
];

/// The `[commit]` table sets the rules for commit messages.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CommitRules {
    /// Lists the formats that a subject may have. An empty list accepts any subject.
    pub(super) formats: Option<Vec<SubjectFormat>>,
    /// Lists the types of a conventional subject.
    pub types: Vec<String>,
    /// Sets the only name that is allowed between the brackets of a bracketed subject.
    pub project: Option<String>,
    /// A subject may match this regular expression instead of a format.
    pub pattern: Option<Pattern>,
    /// Lists the trailer keys that no line of a message may start with.
    pub forbid_trailers: Vec<String>,
    /// Sets the length of the longest subject, in characters.
    pub max_subject: usize,
    /// Commits that were authored up to this time are exempt.
    pub since: Option<Cutoff>,
}

impl Default for CommitRules {
    fn default() -> Self {
        Self {
            formats: None,
            types: USUAL_TYPES.map(str::to_owned).to_vec(),
            project: None,
            pattern: None,
            forbid_trailers: Vec::new(),
            max_subject: 100,
            since: None,
        }
    }
}

impl CommitRules {
    /// Returns the accepted formats. A `pattern` replaces the default ones.
    pub fn formats(&self) -> &[SubjectFormat] {
        match (&self.formats, &self.pattern) {
            (Some(formats), _) => formats,
            (None, Some(_)) => &[],
            (None, None) => &SubjectFormat::ALL,
        }
    }

    /// Returns whether there is neither a format nor a pattern for a subject to match.
    pub fn accepts_any_subject(&self) -> bool {
        self.formats().is_empty() && self.pattern.is_none()
    }
}

/// A format is a built-in shape of a commit's subject.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum SubjectFormat {
    /// The subject looks like `type(scope): text`.
    Conventional,
    /// The subject looks like `[Project] text`.
    Bracketed,
}

impl SubjectFormat {
    /// These are all the formats.
    pub const ALL: [Self; 2] = [Self::Conventional, Self::Bracketed];

    /// Returns the name that `steward.toml` uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Conventional => "conventional",
            Self::Bracketed => "bracketed",
        }
    }
}

impl TryFrom<String> for SubjectFormat {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Self::ALL.map(|format| (format.name(), format)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(text: &str) -> CommitRules {
        toml_edit::de::from_str(text).unwrap()
    }

    #[test]
    fn a_pattern_replaces_the_formats_unless_they_are_listed() {
        assert_eq!(rules("").formats(), SubjectFormat::ALL);
        assert_eq!(rules("pattern = 'x'").formats(), []);
        assert_eq!(
            rules("pattern = 'x'\nformats = ['Bracketed']").formats(),
            [SubjectFormat::Bracketed]
        );
    }

    #[test]
    fn only_an_empty_list_with_no_pattern_accepts_any_subject() {
        assert!(rules("formats = []").accepts_any_subject());
        assert!(!rules("formats = []\npattern = 'x'").accepts_any_subject());
    }
}
