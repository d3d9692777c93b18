//! This module checks the details of a subject that has an accepted form: its scope, its letter
//! case and its ending.

use std::fmt;

use super::subject::{self, ParsedSubject};
use crate::config::{Case, CommitRules, SubjectFormat};
use crate::text;

/// These separate the scopes of a subject that has several.
const SCOPE_SEPARATORS: [char; 3] = [',', '/', '\\'];

/// A scope that is at most this many edits from a listed one is taken for a typo.
const MAX_TYPOS: usize = 1;

/// A `Flaw` is one detail in which a subject breaks the rules. It displays as a predicate.
#[derive(Debug, PartialEq)]
pub enum Flaw<'a> {
    NoScope { listed: &'a [String] },
    UnknownScope { listed: &'a [String] },
    TypeCase(Case),
    ScopeCase(Case),
    TextCase(Case),
    FullStop,
}

impl fmt::Display for Flaw<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoScope { listed: [] } => write!(f, "has no scope"),
            Self::NoScope { listed } => write!(f, "needs a scope from {}", listed.join(", ")),
            Self::UnknownScope { listed } => {
                write!(f, "has a scope that is not one of {}", listed.join(", "))
            }
            Self::TypeCase(case) => write!(f, "needs its type in {} case", case.name()),
            Self::ScopeCase(case) => write!(f, "needs its scope in {} case", case.name()),
            Self::TextCase(Case::Lower) => write!(f, "starts its text with a capital"),
            Self::TextCase(Case::Sentence) => write!(f, "does not start its text with a capital"),
            Self::FullStop => write!(f, "ends with a full stop"),
        }
    }
}

/// Returns each detail in which `subject` breaks `rules`.
pub fn flaws<'a>(rules: &'a CommitRules, subject: &str) -> Vec<Flaw<'a>> {
    let mut flaws = Vec::new();
    if let Some(parsed) = as_conventional(rules, subject) {
        flaws = prefix_flaws(rules, &parsed);
    }

    let text = text_of(subject);
    if let Some(case) = rules.subject_case
        && with_first_letter(case, text) != text
    {
        flaws.push(Flaw::TextCase(case));
    }
    if rules.forbid_full_stop && has_full_stop(subject) {
        flaws.push(Flaw::FullStop);
    }
    flaws
}

/// Returns `subject` without its flaws, or `None` if only its author can mend one of them.
pub fn corrected(rules: &CommitRules, subject: &str) -> Option<String> {
    let mut text = text_of(subject).to_owned();
    let mut prefix = subject[..subject.len() - text.len()].to_owned();
    if let Some(parsed) = as_conventional(rules, subject) {
        prefix = corrected_prefix(rules, &parsed, prefix.ends_with("!: "))?;
    }

    if let Some(case) = rules.subject_case {
        // Changing the first letter of a name such as `API` or `iOS` would garble it.
        let first_word = text.split(' ').next().unwrap_or_default();
        if !first_word.chars().skip(1).any(char::is_uppercase) {
            text = with_first_letter(case, &text);
        }
    }
    if rules.forbid_full_stop && has_full_stop(&text) {
        text.pop();
    }

    let corrected = prefix + &text;
    let is_mended = subject::fits(rules, &corrected) && flaws(rules, &corrected).is_empty();
    is_mended.then_some(corrected)
}

/// Parses `subject` if the rules for types and scopes apply to it.
fn as_conventional<'s>(rules: &CommitRules, subject: &'s str) -> Option<ParsedSubject<'s>> {
    let parsed = subject::conventional(subject)?;

    // A subject such as `parser: text` may have passed by `pattern`, and then it has no type.
    let is_by_format = rules.formats().contains(&SubjectFormat::Conventional)
        && subject::known_type(rules, parsed.label).is_some();
    (is_by_format || rules.accepts_any_subject()).then_some(parsed)
}

fn prefix_flaws<'a>(rules: &'a CommitRules, parsed: &ParsedSubject<'_>) -> Vec<Flaw<'a>> {
    let listed = &rules.scopes;
    let mut flaws = Vec::new();

    if let Some(case) = rules.type_case
        && in_case(case, parsed.label) != parsed.label
    {
        flaws.push(Flaw::TypeCase(case));
    }

    let Some(scope) = parsed.scope else {
        if rules.require_scope {
            flaws.push(Flaw::NoScope { listed });
        }
        return flaws;
    };
    if !is_accepted_scope(listed, scope) {
        flaws.push(Flaw::UnknownScope { listed });
    } else if let Some(case) = rules.scope_case
        && in_case(case, scope) != scope
    {
        flaws.push(Flaw::ScopeCase(case));
    }
    flaws
}

fn is_accepted_scope(listed: &[String], scope: &str) -> bool {
    let is_listed = |scope: &str| listed.iter().any(|known| known == scope.trim());

    // A listed scope may have a slash of its own.
    let is_accepted = |part: &str| is_listed(part) || part.split(SCOPE_SEPARATORS).all(is_listed);
    listed.is_empty() || is_listed(scope) || scope.split(',').all(is_accepted)
}

fn corrected_prefix(
    rules: &CommitRules,
    parsed: &ParsedSubject<'_>,
    is_breaking: bool,
) -> Option<String> {
    let mut prefix = match rules.type_case {
        Some(case) => in_case(case, parsed.label),
        None => parsed.label.to_owned(),
    };

    match parsed.scope.and_then(|scope| corrected_scope(rules, scope)) {
        Some(scope) => prefix += &format!("({scope})"),
        None if rules.require_scope => return None,
        None => {}
    }
    if is_breaking {
        prefix.push('!');
    }
    Some(prefix + ": ")
}

/// Returns the scope that was meant by `typed`, or `None` if no listed one is like it.
fn corrected_scope(rules: &CommitRules, typed: &str) -> Option<String> {
    if is_accepted_scope(&rules.scopes, typed) {
        let case = rules.scope_case;
        return Some(case.map_or_else(|| typed.to_owned(), |case| in_case(case, typed)));
    }

    let nearest = text::closest_match(typed, &rules.scopes)?;
    let typos = strsim::damerau_levenshtein(&nearest.to_lowercase(), &typed.to_lowercase());
    (typos <= MAX_TYPOS).then(|| nearest.clone())
}

/// Returns what follows the prefix of `subject`, or all of it if it has none.
fn text_of(subject: &str) -> &str {
    let parsed = subject::conventional(subject).or_else(|| subject::bracketed(subject));
    parsed.map_or(subject, |parsed| parsed.text)
}

fn has_full_stop(text: &str) -> bool {
    text.ends_with('.') && !text.ends_with("...")
}

fn in_case(case: Case, word: &str) -> String {
    with_first_letter(case, &word.to_lowercase())
}

fn with_first_letter(case: Case, text: &str) -> String {
    let mut letters = text.chars();
    let Some(first) = letters.next() else {
        return String::new();
    };

    match case {
        Case::Lower => first.to_lowercase().chain(letters).collect(),
        Case::Sentence => first.to_uppercase().chain(letters).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRICT: &str = "scopes = ['api', 'ui']\ntype-case = 'lower'\nsubject-case = 'lower'\n\
                          forbid-full-stop = true";

    fn rules(text: &str) -> CommitRules {
        toml_edit::de::from_str(text).unwrap()
    }

    #[test]
    fn a_subject_that_keeps_each_rule_has_no_flaw() {
        for subject in [
            "fix: a",
            "fix(api)!: a",
            "fix(api, ui): a",
            "fix(api/ui): a",
            "fix: `API` is gone",
            "fix: 404 page",
            "fix: wait for it...",
            "fix: 修复",
        ] {
            assert_eq!(flaws(&rules(STRICT), subject), [], "{subject}");
        }
    }

    #[test]
    fn every_flaw_is_named() {
        let rules = rules(STRICT);

        assert_eq!(
            text::join_with_and(&flaws(&rules, "FIX(api,db): Add it.")),
            "needs its type in lower case, has a scope that is not one of api, ui, \
             starts its text with a capital and ends with a full stop"
        );
    }

    #[test]
    fn a_correction_keeps_what_the_author_meant() {
        for (typed, expected) in [
            ("FIX(API)!: Add it.", Some("fix(api)!: add it")),
            ("fix(apis): a", Some("fix(api): a")),
            ("fix(database): a", Some("fix: a")),
            ("[Shop] Add it.", Some("[Shop] add it")),
            ("fix: API is gone", None),
        ] {
            assert_eq!(corrected(&rules(STRICT), typed).as_deref(), expected);
        }
    }

    #[test]
    fn no_scope_is_made_up() {
        let rules = rules("require-scope = true\nscope-case = 'lower'\nsubject-case = 'sentence'");

        assert_eq!(corrected(&rules, "fix: Add it"), None);
        assert_eq!(
            corrected(&rules, "fix(Cart): add it").as_deref(),
            Some("fix(cart): Add it")
        );
    }
}
