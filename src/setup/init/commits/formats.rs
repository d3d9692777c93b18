//! This module proposes the forms of subject that a project's recent commits use.

use std::collections::{BTreeMap, BTreeSet};

use super::trial::Key;
use crate::checks::commit::subject;
use crate::config::{SubjectFormat, USUAL_TYPES, toml};
use crate::secrets::Pattern;

/// A form or a type that is used less often than this may be a slip.
const MIN_USES: usize = 2;

/// A form is in use if at least one subject in this many has it.
const FORM_ONE_IN: usize = 20;

/// A `Form` is a way to start a subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Conventional,
    Bracketed,
    /// Git, Go and the Linux kernel start a subject with the part that it changes.
    Area,
    /// The subject starts with the key of an issue.
    Ticket,
    /// The subject starts with an emoji, or with its name between colons.
    Emoji,
}

impl Form {
    fn format(self) -> Option<SubjectFormat> {
        match self {
            Self::Conventional => Some(SubjectFormat::Conventional),
            Self::Bracketed => Some(SubjectFormat::Bracketed),
            Self::Area | Self::Ticket | Self::Emoji => None,
        }
    }

    fn pattern(self) -> Option<&'static str> {
        match self {
            Self::Conventional | Self::Bracketed => None,
            Self::Area => Some(r"^(\[[^\]]+\] )?[\w./{}, *()@!+#-]+: \S"),
            Self::Ticket => Some(r"^[A-Z][A-Z0-9]+-\d+\b"),
            Self::Emoji => Some(r"^(:\w+:|\p{Extended_Pictographic})"),
        }
    }

    fn example(self) -> &'static str {
        match self {
            Self::Conventional => "`type(scope): text`",
            Self::Bracketed => "`[Project] text`",
            Self::Area => "`area: text`",
            Self::Ticket => "`KEY-12 text`",
            Self::Emoji => "an emoji and text",
        }
    }

    fn uses_in(self, subjects: &[&str]) -> usize {
        let pattern = self.pattern().map(|regex| {
            Pattern::try_from(regex.to_owned()).expect("the tests compile each pattern")
        });

        let has_form = |text: &&&str| match &pattern {
            Some(pattern) => pattern.is_match(text.as_bytes()),
            None if self == Self::Bracketed => subject::bracketed(text).is_some(),
            None => type_of(text).is_some_and(|kind| is_usual(&kind)),
        };
        subjects.iter().filter(has_form).count()
    }
}

/// A `Proposal` is a set of forms, of which each subject would need one.
#[derive(Debug, Default)]
pub struct Proposal {
    pub forms: BTreeSet<Form>,
    /// These conventional types are in use besides the usual ones.
    extra_types: Vec<String>,
}

impl Proposal {
    /// Returns the keys of `[commit]` that ask for these forms.
    pub fn keys(&self) -> Vec<Key> {
        let formats = self.forms.iter().filter_map(|form| form.format());
        let formats = toml::list(formats.map(SubjectFormat::name));
        let patterns: Vec<&str> = self
            .forms
            .iter()
            .filter_map(|form| form.pattern())
            .collect();

        let mut keys = Vec::new();
        if !formats.is_empty() {
            keys.push(Key::new("formats", formats));
        }
        if !patterns.is_empty() {
            keys.push(Key::new("pattern", patterns.join("|")));
        }
        if let Some(first) = keys.first_mut() {
            first.comment = Some(self.describe());
        }

        if !self.extra_types.is_empty() {
            let mut types = USUAL_TYPES.to_vec();
            types.extend(self.extra_types.iter().map(String::as_str));
            keys.push(Key::new("types", toml::list(types)));
        }
        keys
    }

    /// Returns the forms as a user would write them.
    pub fn describe(&self) -> String {
        let examples: Vec<&str> = self.forms.iter().map(|form| form.example()).collect();
        examples.join(" or ")
    }
}

/// Returns the proposals to try for `subjects`, strictest first. Each has the `stated` forms.
pub fn propose(subjects: &[&str], stated: &BTreeSet<Form>) -> Vec<Proposal> {
    let is_in_use = |form: &Form| {
        let uses = form.uses_in(subjects);
        uses >= MIN_USES && uses * FORM_ONE_IN >= subjects.len()
    };

    let mut forms = stated.clone();
    forms.extend(
        [
            Form::Conventional,
            Form::Bracketed,
            Form::Ticket,
            Form::Emoji,
        ]
        .into_iter()
        .filter(is_in_use),
    );

    // Where most prefixes are no usual type, they name areas, and the next commit will name a new one.
    let has_types = stated.contains(&Form::Conventional)
        || Form::Conventional.uses_in(subjects) * 2 > Form::Area.uses_in(subjects);

    let mut strict = Proposal::default();
    strict.forms.clone_from(&forms);
    if has_types {
        strict.extra_types = recurring_unusual_types(subjects);
    } else {
        strict.forms.remove(&Form::Conventional);
    }

    // An area is any word, so it covers the conventional types too.
    forms.remove(&Form::Conventional);
    forms.extend(Some(Form::Area).filter(is_in_use));
    let loose = Proposal {
        forms,
        extra_types: Vec::new(),
    };

    let mut proposals = vec![strict, loose];
    proposals.retain(|proposal| !proposal.forms.is_empty());
    proposals
}

fn type_of(text: &str) -> Option<String> {
    Some(subject::conventional(text)?.label.to_lowercase())
}

fn is_usual(kind: &str) -> bool {
    USUAL_TYPES.contains(&kind)
}

fn recurring_unusual_types(subjects: &[&str]) -> Vec<String> {
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    for kind in subjects.iter().filter_map(|text| type_of(text)) {
        *uses.entry(kind).or_default() += 1;
    }

    uses.retain(|kind, uses| !is_usual(kind) && *uses >= MIN_USES);
    uses.into_keys().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strictest(subjects: &[&str]) -> Option<Proposal> {
        propose(subjects, &BTreeSet::new()).into_iter().next()
    }

    #[test]
    fn the_forms_in_use_are_proposed() {
        for (subjects, expected) in [
            (&["feat: a", "fix: b"][..], "`type(scope): text`"),
            (&["[Shop] a", "[Shop] b"], "`[Project] text`"),
            (&["SHOP-1 a", "SHOP-22: b"], "`KEY-12 text`"),
            (&["✨ a", ":bug: b"], "an emoji and text"),
            (&["cli: a", "core/io: b", "ci: c", "ci: d"], "`area: text`"),
            (
                &["[Shop] a", "[Shop] b", "fix: c", "fix: d"],
                "`type(scope): text` or `[Project] text`",
            ),
        ] {
            assert_eq!(strictest(subjects).unwrap().describe(), expected);
        }
    }

    #[test]
    fn plain_subjects_or_a_single_use_propose_nothing() {
        assert!(strictest(&[]).is_none());
        assert!(strictest(&["Add a", "Add b", "fix: c"]).is_none());
    }

    #[test]
    fn an_unusual_type_is_kept_only_if_it_recurs() {
        let subjects = [
            "feat: a", "fix: b", "docs: c", "ci: c", "deps: d", "deps: e", "oops: f",
        ];

        assert_eq!(strictest(&subjects).unwrap().extra_types, ["deps"]);
    }
}
