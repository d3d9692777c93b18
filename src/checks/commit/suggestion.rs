//! This module suggests a subject that the rules accept, in place of one that they do not.

use super::subject::{cut_to_limit, fits, known_type};
use crate::config::{ANY_TYPE, CommitRules, SubjectFormat};
use crate::text;

/// Each conventional type comes with the beginnings of the words that suggest it.
#[rustfmt::skip]
const TYPE_HINTS: [(&str, &[&str]); 9] = [
    ("docs", &["doc", "readme", "changelog", "typo", "comment"]),
    ("fix", &["fix", "bug", "hotfix", "correct", "repair", "resolv", "handl", "prevent", "avoid"]),
    ("test", &["test", "spec"]),
    ("feat", &["feat", "add", "implement", "introduc", "support", "creat", "allow", "new"]),
    ("refactor", &["refactor", "renam", "mov", "extract", "simplif", "clean"]),
    ("perf", &["perf", "speed", "optimi"]),
    ("style", &["format", "lint", "style"]),
    ("build", &["bump", "upgrad", "dep"]),
    ("revert", &["revert", "undo"]),
];

/// Only this many words at the start of a subject are searched for a hint.
const HINTING_WORDS: usize = 3;

/// This is the type of a subject that hints at no other.
const FALLBACK_TYPE: &str = "chore";

/// This stands in for the text of a subject that has none.
const PLACEHOLDER: &str = "say what changed";

/// Returns the nearest subject that the rules accept, if one can be made.
///
/// `project` goes between the brackets of a bracketed subject, unless the rules name one.
pub fn suggest(rules: &CommitRules, subject: &str, project: &str) -> Option<String> {
    let attempt = Attempt::parse(subject.trim());
    let allows = |format| rules.formats().contains(&format);

    // The form that the author tried comes first.
    let prefers_brackets = attempt.after_brackets.is_some() || !allows(SubjectFormat::Conventional);
    let suggestion = if allows(SubjectFormat::Bracketed) && prefers_brackets {
        attempt.as_bracketed(rules.project.as_deref().unwrap_or(project))
    } else if allows(SubjectFormat::Conventional) {
        attempt.as_conventional(rules)
    } else {
        return None;
    };

    let suggestion = cut_to_limit(rules, &suggestion);
    fits(rules, &suggestion).then_some(suggestion)
}

/// An `Attempt` is a subject, read loosely enough to see what its author meant.
#[derive(Debug)]
struct Attempt<'a> {
    whole: &'a str,
    /// This is what stands before the colon of `Feature(ui) :text`. It is empty if nothing does.
    prefix: &'a str,
    /// This is the text of a subject that starts with something in square brackets.
    after_brackets: Option<&'a str>,
    /// This is the subject without any prefix. It is never empty.
    text: &'a str,
}

impl<'a> Attempt<'a> {
    fn parse(subject: &'a str) -> Self {
        let after_brackets = subject
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
            .map(|(_project, text)| text.trim_start_matches([':', ' ']));

        let mut prefix = "";
        let mut text = after_brackets.unwrap_or(subject);
        if let Some((before, after)) = subject.split_once(':')
            && is_meant_as_prefix(before.trim())
        {
            prefix = before.trim();
            text = after.trim();
        }

        Self {
            whole: subject,
            prefix,
            after_brackets,
            text: if text.is_empty() { PLACEHOLDER } else { text },
        }
    }

    fn as_bracketed(&self, project: &str) -> String {
        let text = match self.after_brackets {
            Some(text) if !text.is_empty() => text,
            _ if self.whole.is_empty() => PLACEHOLDER,
            _ => self.whole,
        };
        format!("[{project}] {text}")
    }

    fn as_conventional(&self, rules: &CommitRules) -> String {
        let (typed_kind, scope) = self.prefix.split_once('(').unwrap_or((self.prefix, ""));
        let typed_kind = typed_kind.trim_matches([' ', '!']);
        let mut scope = scope.trim_matches([' ', ')', '!']);

        // An unknown word before the colon is usually the part of the project that changed.
        let meant_kind = similar_type(rules, typed_kind);
        if meant_kind.is_none() && scope.is_empty() {
            scope = typed_kind;
        }

        let kind = meant_kind.unwrap_or_else(|| guess_type(rules, self.text));
        let mut prefix = kind.to_owned();
        if !scope.is_empty() {
            prefix += &format!("({scope})");
        }
        if self.prefix.contains('!') {
            prefix.push('!');
        }
        format!("{prefix}: {}", without_initial_capital(self.text))
    }
}

/// Returns whether the text before a colon is one word with perhaps a scope, and not a phrase.
fn is_meant_as_prefix(text: &str) -> bool {
    let before_scope = text.split('(').next().unwrap_or_default();
    !text.is_empty() && !text.starts_with('[') && !before_scope.trim().contains(' ')
}

/// Returns the type that `typed` misspells or spells out, as `feature` does `feat`.
fn similar_type<'a>(rules: &'a CommitRules, typed: &'a str) -> Option<&'a str> {
    if rules.accepts_any_type() && !typed.is_empty() {
        return Some(typed);
    }
    let listed = rules.types.iter().filter(|kind| *kind != ANY_TYPE);
    let nearest = text::closest_match(typed, listed.map(String::as_str))?;

    let typed = typed.to_lowercase();
    let is_similar =
        strsim::damerau_levenshtein(nearest, &typed) <= 1 || typed.starts_with(nearest);
    is_similar.then_some(nearest)
}

fn guess_type<'a>(rules: &'a CommitRules, text: &str) -> &'a str {
    for word in text.to_lowercase().split_whitespace().take(HINTING_WORDS) {
        if let Some(hinted) = hinted_type(word)
            && let Some(kind) = known_type(rules, hinted)
        {
            return kind;
        }
    }

    let first_listed = rules.types.first().map(String::as_str);
    known_type(rules, FALLBACK_TYPE)
        .or(first_listed)
        .unwrap_or(FALLBACK_TYPE)
}

fn hinted_type(word: &str) -> Option<&'static str> {
    for (kind, stems) in TYPE_HINTS {
        if stems.iter().any(|stem| word.starts_with(stem)) {
            return Some(kind);
        }
    }
    None
}

/// Lowers the first letter of an ordinary word, but not of one such as `API`.
fn without_initial_capital(text: &str) -> String {
    let mut letters = text.chars();
    let Some(first) = letters.next() else {
        return String::new();
    };

    let rest = letters.as_str();
    if rest.starts_with(char::is_lowercase) {
        format!("{}{rest}", first.to_lowercase())
    } else {
        text.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggestion(rules: &str, subject: &str) -> Option<String> {
        suggest(&toml_edit::de::from_str(rules).unwrap(), subject, "origin")
    }

    #[test]
    fn a_suggestion_keeps_what_the_author_meant() {
        let cases = [
            ("Add a basket", "feat: add a basket"),
            ("Fixed the total", "fix: fixed the total"),
            ("feature(ui):New basket", "feat(ui): new basket"),
            ("fxi!:API is gone", "fix!: API is gone"),
            ("parser: Handle tabs", "fix(parser): handle tabs"),
            ("[Shop]Tidy up", "[origin] Tidy up"),
            ("fix:", "fix: say what changed"),
            (
                "Update all of the many small things",
                "chore: update all of the many",
            ),
        ];

        for (typed, expected) in cases {
            let suggested = suggestion("max-subject = 30", typed);
            assert_eq!(suggested.as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_suggestion_uses_only_what_the_rules_allow() {
        let bracketed = suggestion("formats = ['bracketed']\nproject = 'Shop'", "Add it");
        assert_eq!(bracketed.as_deref(), Some("[Shop] Add it"));

        let own_type = suggestion("types = ['change']", "Add it");
        assert_eq!(own_type.as_deref(), Some("change: add it"));

        assert_eq!(suggestion("pattern = '^SHOP'", "Add it"), None);
    }
}
