//! Defines `[commit]`, the rules for commit messages.

use std::num::NonZero;

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{Cutoff, choose};
use crate::secrets::Pattern;

/// These are the default types of a conventional subject.
pub const USUAL_TYPES: [&str; 11] = [
    "feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert",
];

/// This entry of `types` stands for every type.
pub const ANY_TYPE: &str = "*";

/// The `[commit]` table sets the rules for commit messages.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CommitRules {
    /// Lists the formats that a subject may have. An empty list accepts any subject.
    pub(super) formats: Option<Vec<SubjectFormat>>,
    /// Lists the types of a conventional subject. "*" stands for any type.
    pub types: Vec<String>,
    /// Sets the only name that is allowed between the brackets of a bracketed subject.
    pub project: Option<String>,
    /// A subject may match this regular expression instead of a format.
    pub pattern: Option<Pattern>,
    /// Lists the trailer keys that no line of a message may start with.
    pub forbid_trailers: Vec<String>,
    /// Sets the length of the longest subject, in characters. 0 sets no limit.
    pub(super) max_subject: usize,
    /// Commits that were authored up to this time are exempt.
    pub since: Option<Cutoff>,
    /// Says what the rules judge: each commit, a pull request's title, or both.
    pub applies_to: Vec<Judged>,
    /// Lists the scopes of a conventional subject. An empty list accepts any scope.
    pub scopes: Vec<String>,
    /// If true, a conventional subject must have a scope.
    pub require_scope: bool,
    /// Sets the letter case of a conventional subject's type.
    pub type_case: Option<Case>,
    /// Sets the letter case of a conventional subject's scope.
    pub scope_case: Option<Case>,
    /// Sets the case of the first letter of a subject's text, which follows any prefix.
    pub subject_case: Option<Case>,
    /// If true, a subject may not end with a full stop.
    pub forbid_full_stop: bool,
    /// If true, a blank line must separate the subject from the body.
    pub require_blank_line: bool,
    /// Sets the length of the longest line below the subject, in characters. 0 sets no limit.
    pub(super) max_body_line: usize,
    /// Lists the trailer keys that each commit must have.
    pub require_trailers: Vec<String>,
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
            applies_to: Judged::ALL.to_vec(),
            scopes: Vec::new(),
            require_scope: false,
            type_case: None,
            scope_case: None,
            subject_case: None,
            forbid_full_stop: false,
            require_blank_line: false,
            max_body_line: 0,
            require_trailers: Vec::new(),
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

    /// Returns whether a conventional subject may have any type.
    pub fn accepts_any_type(&self) -> bool {
        self.types.iter().any(|kind| kind == ANY_TYPE)
    }

    /// Returns the most characters that a subject may have, if there is a limit.
    pub fn max_subject(&self) -> Option<usize> {
        NonZero::new(self.max_subject).map(NonZero::get)
    }

    /// Returns the most characters that a line below the subject may have, if there is a limit.
    pub fn max_body_line(&self) -> Option<usize> {
        NonZero::new(self.max_body_line).map(NonZero::get)
    }

    /// Returns whether the rules apply to `what`.
    pub fn judges(&self, what: Judged) -> bool {
        self.applies_to.contains(&what)
    }

    /// Returns an error message if the rules apply to nothing, or no message could meet them.
    pub(super) fn validate(&self) -> Result<(), String> {
        if self.applies_to.is_empty() {
            return Err("`applies-to` is empty; list \"commits\", \"title\" or both".to_owned());
        }

        for required in trailer_keys(&self.require_trailers) {
            if trailer_keys(&self.forbid_trailers).any(|key| key.eq_ignore_ascii_case(required)) {
                return Err(format!(
                    "the trailer {required} is both required and forbidden; remove it from one list"
                ));
            }
        }
        Ok(())
    }
}

/// Yields the keys in a list of trailers, without the colon that users may have typed.
pub fn trailer_keys(typed: &[String]) -> impl Iterator<Item = &str> {
    typed.iter().map(|key| key.trim().trim_end_matches(':'))
}

/// This is something that the rules for messages can apply to.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Judged {
    /// The rules apply to each commit, also one that will be squashed.
    Commits,
    /// The rules apply to a pull request's title, which a squash makes a subject.
    Title,
}

impl Judged {
    pub(super) const ALL: [Self; 2] = [Self::Commits, Self::Title];

    /// Returns the name that `steward.toml` uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Commits => "commits",
            Self::Title => "title",
        }
    }
}

impl TryFrom<String> for Judged {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Self::ALL.map(|what| (what.name(), what)))
    }
}

/// A `Case` says how a part of a subject is capitalized.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Case {
    /// The part looks like `fix`.
    Lower,
    /// The part looks like `Fix`.
    Sentence,
}

impl Case {
    pub(super) const ALL: [Self; 2] = [Self::Lower, Self::Sentence];

    /// Returns the name that `steward.toml` uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lower => "lower",
            Self::Sentence => "sentence",
        }
    }
}

impl TryFrom<String> for Case {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Self::ALL.map(|case| (case.name(), case)))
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
