//! This module parses the forms that a commit's subject can take.

use super::autosquash;
use crate::config::{CommitRules, SubjectFormat};

/// A `ParsedSubject` is a subject that is split into its label and its text.
#[derive(Debug)]
pub struct ParsedSubject<'a> {
    /// This is the type of a conventional subject, or the project of a bracketed one.
    pub label: &'a str,
    /// Only a conventional subject can have a scope.
    pub scope: Option<&'a str>,
    pub text: &'a str,
}

/// Parses a subject of the form `type(scope)!: text`.
pub fn conventional(subject: &str) -> Option<ParsedSubject<'_>> {
    let (prefix, text) = subject.split_once(": ")?;
    let prefix = prefix.strip_suffix('!').unwrap_or(prefix);

    let mut kind = prefix;
    let mut scope = None;
    if let Some((before_scope, rest)) = prefix.split_once('(') {
        let inside = rest.strip_suffix(')')?;
        if is_blank(inside) || inside.contains(['(', ')']) {
            return None;
        }
        scope = Some(inside);
        kind = before_scope;
    }

    let is_word = !kind.is_empty() && kind.chars().all(|c| c.is_alphanumeric() || c == '-');
    if !is_word || is_blank(text) {
        return None;
    }
    Some(ParsedSubject {
        label: kind,
        scope,
        text,
    })
}

/// Parses a subject of the form `[Project] text`.
pub fn bracketed(subject: &str) -> Option<ParsedSubject<'_>> {
    let (project, text) = subject.strip_prefix('[')?.split_once("] ")?;
    if is_blank(project) || is_blank(text) {
        return None;
    }
    Some(ParsedSubject {
        label: project,
        scope: None,
        text,
    })
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

/// Returns whether `git revert` wrote the subject, for a revert or for the revert of one.
pub fn is_revert(subject: &str) -> bool {
    let quoted = subject
        .strip_prefix("Revert \"")
        .or_else(|| subject.strip_prefix("Reapply \""));
    quoted.is_some_and(|quoted| quoted.len() > 1 && quoted.ends_with('"'))
}

/// Returns whether `git rebase --autosquash` would fold the commit into another.
pub fn is_unfinished(subject: &str) -> bool {
    autosquash::parse(subject).is_some()
}

/// Returns `kind` as the rules spell it, or `None` if they do not list it.
///
/// The Conventional Commits specification compares types without regard to case.
pub fn known_type<'a>(rules: &'a CommitRules, kind: &'a str) -> Option<&'a str> {
    if rules.accepts_any_type() {
        return Some(kind);
    }
    let mut types = rules.types.iter().map(String::as_str);
    types.find(|known| known.eq_ignore_ascii_case(kind))
}

/// Returns whether the subject has a form that the rules accept. Its length is not considered.
pub fn fits(rules: &CommitRules, subject: &str) -> bool {
    if rules.accepts_any_subject() {
        return true;
    }

    let mut formats = rules.formats().iter();
    if formats.any(|&format| fits_format(rules, format, subject)) {
        return true;
    }

    let pattern = rules.pattern.as_ref();
    pattern.is_some_and(|pattern| pattern.is_match(subject.as_bytes()))
}

fn fits_format(rules: &CommitRules, format: SubjectFormat, subject: &str) -> bool {
    match format {
        SubjectFormat::Conventional => {
            conventional(subject).is_some_and(|parsed| known_type(rules, parsed.label).is_some())
        }
        SubjectFormat::Bracketed => bracketed(subject).is_some_and(|parsed| {
            let required = rules.project.as_ref();
            required.is_none_or(|required| required == parsed.label)
        }),
    }
}

/// Describes the subjects that the rules accept, for a message.
pub fn expected(rules: &CommitRules) -> String {
    let mut forms = Vec::new();
    for format in rules.formats() {
        forms.push(match format {
            SubjectFormat::Conventional if rules.accepts_any_type() => {
                "`type(scope): text`".to_owned()
            }
            SubjectFormat::Conventional => {
                let types = rules.types.join(", ");
                format!("`type(scope): text` with a type from {types}")
            }
            SubjectFormat::Bracketed => {
                let project = rules.project.as_deref().unwrap_or("Project");
                format!("`[{project}] text`")
            }
        });
    }

    if let Some(pattern) = &rules.pattern {
        forms.push(format!("a match of `{}`", pattern.as_str()));
    }
    forms.join(", or ")
}

/// Returns as much of the subject as the rules have room for.
pub fn cut_to_limit(rules: &CommitRules, subject: &str) -> String {
    cut(subject, rules.max_subject().unwrap_or(usize::MAX))
}

/// Returns at most `limit` characters of the subject, ending with a whole word where it can.
pub fn cut(subject: &str, limit: usize) -> String {
    let Some((end, first_dropped)) = subject.char_indices().nth(limit) else {
        return subject.to_owned();
    };

    // Half a word is dropped, unless that would leave only the prefix.
    let mut kept = &subject[..end];
    if first_dropped != ' '
        && let Some((whole_words, _half_word)) = kept.rsplit_once(' ')
        && whole_words.contains(' ')
    {
        kept = whole_words;
    }
    kept.trim_end_matches([' ', ',', ';']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_accepts_only(rules: &str, good: &[&str], bad: &[&str]) {
        let rules: CommitRules = toml_edit::de::from_str(rules).unwrap();
        for subject in good {
            assert!(fits(&rules, subject), "{subject} should fit");
        }
        for subject in bad {
            assert!(!fits(&rules, subject), "{subject} should not fit");
        }
    }

    #[test]
    fn a_conventional_subject_has_a_known_type_a_space_and_some_text() {
        assert_accepts_only(
            "formats = ['conventional']",
            &["feat: x", "fix(a/b, c)!: x", "perf!: x", "Docs: x"],
            &[
                "Add it",
                "feat:tight",
                "feat(): empty",
                "feat((a)): x",
                "feat: ",
                "wip: x",
                "[Shop] not listed",
                "#12 broken",
                "Merge stuff",
                "Revert whatever",
            ],
        );
    }

    #[test]
    fn a_bracketed_subject_names_the_project_if_the_rules_do() {
        assert_accepts_only(
            "formats = ['bracketed']\nproject = 'Shop'",
            &["[Shop] Add it"],
            &["[Other] x", "[Shop]x", "[] x", "feat: x"],
        );
    }

    #[test]
    fn ones_own_types_and_pattern_replace_the_usual_ones() {
        assert_accepts_only("types = ['add']", &["add: x", "[Any] x"], &["feat: x"]);
        assert_accepts_only(
            r"pattern = '^[A-Z]+-\d+ '",
            &["SHOP-12 Add it"],
            &["feat: x"],
        );
        assert_accepts_only("types = ['*']", &["anything: x"], &["Add it"]);
        assert_accepts_only("formats = []", &["Anything"], &[]);
    }

    #[test]
    fn only_gits_own_wording_is_a_revert() {
        assert!(is_revert("Revert \"feat: x\""));
        assert!(is_revert("Reapply \"feat: x\""));
        assert!(!is_revert("Revert whatever"));
        assert!(!is_revert("Revert \"\""));
    }

    #[test]
    fn a_subject_is_cut_at_a_word_and_counted_in_characters() {
        assert_eq!(cut("fix: one, two three", 12), "fix: one");
        assert_eq!(cut("fix: one two three", 12), "fix: one two");
        assert_eq!(cut("fix: жжжжжж", 8), "fix: жжж");
        assert_eq!(cut("fix: one", 8), "fix: one");
    }
}
