//! This module works out how a project words its commit subjects.

use std::collections::BTreeMap;

use regex::bytes::RegexBuilder;

use crate::checks::commit::subject;
use crate::config::{SubjectFormat, USUAL_TYPES};

/// This matches `area: text`, as git, Go and the Linux kernel write their subjects.
pub const AREA_PATTERN: &str = r"^[\w./{}, *()-]+: \S";

/// A format is in use if at least one subject in this many has it.
const FORMAT_ONE_IN: usize = 5;
/// Fewer subjects than this cannot show that a project writes `area: text`.
const MIN_SUBJECTS_FOR_AREAS: usize = 5;
/// A type that is used less often than this may be a typo.
const MIN_USES_OF_EXTRA_TYPE: usize = 2;

/// A `SampledSubject` is the subject of one recent commit.
pub struct SampledSubject<'a> {
    pub text: &'a str,
    /// A root commit has no parent.
    pub is_root: bool,
}

/// A `SubjectStyle` is what a project's recent subjects have in common.
pub struct SubjectStyle {
    /// These are the built-in formats that are in use.
    pub formats: Vec<SubjectFormat>,
    /// This says whether most subjects match [`AREA_PATTERN`].
    pub uses_areas: bool,
    /// These conventional types are in use besides the usual ones.
    pub extra_types: Vec<String>,
    /// Nine subjects in ten have at most this many characters.
    pub usual_max_chars: usize,
}

impl SubjectStyle {
    /// Finds the style of `sample`. Reverts and fixups are left out, since git words them.
    pub fn detect(mut sample: Vec<SampledSubject<'_>>) -> Self {
        sample.retain(|one| !subject::is_revert(one.text) && !subject::is_unfinished(one.text));
        let all: Vec<&str> = sample.iter().map(|one| one.text).collect();

        // "Initial commit" says nothing about a project, so it can count for a format but not against.
        sample.retain(|one| !one.is_root);
        let later: Vec<&str> = sample.iter().map(|one| one.text).collect();
        let is_in_use = |uses: usize| uses > 0 && uses * FORMAT_ONE_IN >= later.len();

        let types = TypeCounts::of(&all);
        let is_conventional = is_in_use(types.usual) && types.usual > types.unusual_total();
        let bracketed = all.iter().filter_map(|text| subject::bracketed(text));

        let mut style = Self {
            formats: Vec::new(),
            uses_areas: !is_conventional && mostly_use_areas(&later),
            extra_types: Vec::new(),
            usual_max_chars: ninetieth_percentile_length(&all),
        };
        if is_conventional {
            style.formats.push(SubjectFormat::Conventional);
            style.extra_types = types.recurring_unusual();
        }
        if is_in_use(bracketed.count()) {
            style.formats.push(SubjectFormat::Bracketed);
        }
        style
    }

    /// Returns whether the subjects showed any format at all.
    pub fn is_known(&self) -> bool {
        self.uses_areas || !self.formats.is_empty()
    }

    /// Returns the built-in formats to accept, which is all of them if the style is not known.
    pub fn accepted_formats(&self) -> &[SubjectFormat] {
        if self.is_known() {
            &self.formats
        } else {
            &SubjectFormat::ALL
        }
    }
}

/// `TypeCounts` say how often subjects start with a conventional type, such as `feat`.
#[derive(Debug, Default)]
struct TypeCounts {
    usual: usize,
    unusual: BTreeMap<String, usize>,
}

impl TypeCounts {
    fn of(subjects: &[&str]) -> Self {
        let mut counts = Self::default();
        for parsed in subjects
            .iter()
            .filter_map(|text| subject::conventional(text))
        {
            let name = parsed.label.to_lowercase();
            if USUAL_TYPES.contains(&name.as_str()) {
                counts.usual += 1;
            } else {
                *counts.unusual.entry(name).or_default() += 1;
            }
        }
        counts
    }

    fn unusual_total(&self) -> usize {
        self.unusual.values().sum()
    }

    fn recurring_unusual(mut self) -> Vec<String> {
        self.unusual
            .retain(|_, uses| *uses >= MIN_USES_OF_EXTRA_TYPE);
        self.unusual.into_keys().collect()
    }
}

fn mostly_use_areas(subjects: &[&str]) -> bool {
    if subjects.len() < MIN_SUBJECTS_FOR_AREAS {
        return false;
    }

    let area = RegexBuilder::new(AREA_PATTERN)
        .unicode(false)
        .build()
        .expect("the tests compile the pattern");
    let matching = subjects
        .iter()
        .filter(|text| area.is_match(text.as_bytes()));
    matching.count() * 2 > subjects.len()
}

fn ninetieth_percentile_length(subjects: &[&str]) -> usize {
    let mut lengths: Vec<usize> = subjects.iter().map(|text| text.chars().count()).collect();
    lengths.sort_unstable();

    let index = lengths.len().saturating_sub(1) * 9 / 10;
    lengths.get(index).copied().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the style of a history whose first subject is that of its root.
    fn style(subjects: &[&str]) -> SubjectStyle {
        let mut sample = Vec::new();
        for (index, text) in subjects.iter().enumerate() {
            let is_root = index == 0;
            sample.push(SampledSubject { text, is_root });
        }
        SubjectStyle::detect(sample)
    }

    fn formats(subjects: &[&str]) -> Vec<&'static str> {
        let style = style(subjects);
        let formats = style.accepted_formats().iter();
        formats.map(|format| format.name()).collect()
    }

    #[test]
    fn the_formats_in_use_are_accepted() {
        assert_eq!(formats(&["Start", "feat: a", "fix: b"]), ["conventional"]);
        assert_eq!(formats(&["Start", "[Shop] a", "[Shop] b"]), ["bracketed"]);
        assert_eq!(
            formats(&["Start", "[Shop] a", "fix: b"]),
            ["conventional", "bracketed"]
        );
    }

    #[test]
    fn a_history_with_no_format_accepts_both() {
        for subjects in [&[][..], &["Initial commit"]] {
            assert!(!style(subjects).is_known());
            assert_eq!(formats(subjects), ["conventional", "bracketed"]);
        }
    }

    #[test]
    fn a_root_commit_counts_for_a_format_but_not_against_it() {
        assert_eq!(formats(&["feat: a"]), ["conventional"]);
        assert!(style(&["Start", "feat: a", "b", "c", "d", "e"]).is_known());
        assert!(!style(&["Start", "feat: a", "b", "c", "d", "e", "f"]).is_known());
    }

    #[test]
    fn an_unusual_type_is_kept_only_if_it_recurs() {
        let style = style(&[
            "Start", "feat: a", "fix: b", "docs: c", "ci: c", "deps: d", "deps: e", "oops: f",
        ]);
        assert_eq!(style.extra_types, ["deps"]);
    }

    #[test]
    fn areas_are_told_from_conventional_types() {
        let subjects = [
            "Start",
            "cli: a",
            "core/io: b",
            "walk: c",
            "cli: d",
            "ci: e",
        ];

        assert!(style(&subjects).uses_areas);
        assert!(formats(&subjects).is_empty());
        assert!(!style(&subjects[..5]).uses_areas);
    }

    #[test]
    fn one_long_subject_in_ten_does_not_set_the_length() {
        let mut subjects = vec!["été"; 9];
        subjects.push("a much longer subject");
        assert_eq!(style(&subjects).usual_max_chars, 3);
    }
}
