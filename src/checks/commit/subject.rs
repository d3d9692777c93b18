//! The forms that a commit's subject can take.

use crate::config::{CommitRules, Format};
use crate::text;

/// The type and the text of `type(scope)!: text`.
pub fn conventional(subject: &str) -> Option<(&str, &str)> {
    let (prefix, text) = subject.split_once(": ")?;
    let prefix = prefix.strip_suffix('!').unwrap_or(prefix);
    let kind = match prefix.split_once('(') {
        Some((kind, scope)) => scope
            .strip_suffix(')')
            .filter(|scope| !scope.trim().is_empty() && !scope.contains(['(', ')']))
            .map(|_| kind)?,
        None => prefix,
    };
    let is_word = !kind.is_empty() && kind.chars().all(|c| c.is_alphanumeric() || c == '-');
    (is_word && !text.trim().is_empty()).then_some((kind, text))
}

/// The project and the text of `[Project] text`.
pub fn bracketed(subject: &str) -> Option<(&str, &str)> {
    subject
        .strip_prefix('[')?
        .split_once("] ")
        .filter(|(project, text)| !project.trim().is_empty() && !text.trim().is_empty())
}

/// What `git revert` writes, for a revert and for the revert of one.
pub fn is_revert(subject: &str) -> bool {
    ["Revert \"", "Reapply \""].iter().any(|start| {
        subject
            .strip_prefix(start)
            .is_some_and(|rest| rest.len() > 1 && rest.ends_with('"'))
    })
}

pub fn is_unfinished(subject: &str) -> bool {
    ["fixup! ", "squash! ", "amend! "]
        .iter()
        .any(|start| subject.starts_with(start))
}

/// The Conventional Commits specification compares types without regard to case.
fn known_type<'a>(rules: &'a CommitRules, kind: &str) -> Option<&'a str> {
    rules
        .types
        .iter()
        .map(String::as_str)
        .find(|known| known.eq_ignore_ascii_case(kind))
}

pub fn fits(rules: &CommitRules, subject: &str) -> bool {
    let fits_format = |format: &Format| match format {
        Format::Conventional => {
            conventional(subject).is_some_and(|(kind, _)| known_type(rules, kind).is_some())
        }
        Format::Bracketed => bracketed(subject)
            .is_some_and(|(project, _)| rules.project.as_ref().is_none_or(|only| only == project)),
    };
    rules.accepts_any_subject()
        || rules.formats().iter().any(fits_format)
        || rules
            .pattern
            .as_ref()
            .is_some_and(|pattern| pattern.is_match(subject.as_bytes()))
}

/// What the rules ask for, in words.
pub fn expected(rules: &CommitRules) -> String {
    let form = |format: &Format| match format {
        Format::Conventional => format!(
            "`type(scope): text` with a type from {}",
            rules.types.join(", ")
        ),
        Format::Bracketed => format!("`[{}] text`", rules.project.as_deref().unwrap_or("Project")),
    };
    let pattern = rules
        .pattern
        .iter()
        .map(|pattern| format!("a match of `{}`", pattern.as_str()));
    rules
        .formats()
        .iter()
        .map(form)
        .chain(pattern)
        .collect::<Vec<_>>()
        .join(", or ")
}

const TYPE_HINTS: [(&str, &[&str]); 9] = [
    ("docs", &["doc", "readme", "changelog", "typo", "comment"]),
    (
        "fix",
        &[
            "fix", "bug", "hotfix", "correct", "repair", "resolv", "handl", "prevent", "avoid",
        ],
    ),
    ("test", &["test", "spec"]),
    (
        "feat",
        &[
            "feat",
            "add",
            "implement",
            "introduc",
            "support",
            "creat",
            "allow",
            "new",
        ],
    ),
    (
        "refactor",
        &["refactor", "renam", "mov", "extract", "simplif", "clean"],
    ),
    ("perf", &["perf", "speed", "optimi"]),
    ("style", &["format", "lint", "style"]),
    ("build", &["bump", "upgrad", "dep"]),
    ("revert", &["revert", "undo"]),
];

fn guess_type<'a>(rules: &'a CommitRules, words: &str) -> &'a str {
    let words = words.to_lowercase();
    let hinted = |word: &str| {
        TYPE_HINTS
            .iter()
            .find(|(_, stems)| stems.iter().any(|stem| word.starts_with(stem)))
            .and_then(|(kind, _)| known_type(rules, kind))
    };
    let guess = words
        .split_whitespace()
        .take(3)
        .find_map(hinted)
        .or_else(|| known_type(rules, "chore"));
    guess
        .or(rules.types.first().map(String::as_str))
        .unwrap_or("chore")
}

/// The nearest subject that the rules accept, if one can be made.
pub fn suggest(rules: &CommitRules, subject: &str, project: &str) -> Option<String> {
    let subject = subject.trim();
    // `Feature(ui) :text` and the like: a prefix that was meant, but mistyped.
    let prefixed = subject
        .split_once(':')
        .map(|(prefix, text)| (prefix.trim(), text.trim()))
        .filter(|(prefix, _)| {
            !prefix.is_empty()
                && !prefix.starts_with('[')
                && !prefix.split('(').next().unwrap_or("").trim().contains(' ')
        });
    let in_brackets = subject
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        .map(|(_, text)| text.trim_start_matches([':', ' ']));
    let words = prefixed
        .map(|(_, text)| text)
        .or(in_brackets)
        .unwrap_or(subject);
    let words = if words.is_empty() {
        "say what changed"
    } else {
        words
    };
    let as_conventional = || {
        let prefix = prefixed.map_or("", |(prefix, _)| prefix);
        let breaking = if prefix.contains('!') { "!" } else { "" };
        let (typed, scope) = prefix.split_once('(').unwrap_or((prefix, ""));
        let (typed, scope) = (
            typed.trim_matches([' ', '!']),
            scope.trim_matches([' ', ')', '!']),
        );
        let is_near = |known: &&str| {
            strsim::damerau_levenshtein(known, &typed.to_lowercase()) <= 1
                || typed.to_lowercase().starts_with(known)
        };
        let meant = text::nearest(typed, rules.types.iter().map(String::as_str)).filter(is_near);
        // An unknown word before the colon is usually the part of the project that changed.
        let scope = if scope.is_empty() && meant.is_none() {
            typed
        } else {
            scope
        };
        let scope = if scope.is_empty() {
            String::new()
        } else {
            format!("({scope})")
        };
        let mut letters = words.chars();
        let lowered = match (letters.next(), letters.clone().next()) {
            (Some(first), Some(second)) if second.is_lowercase() => {
                first.to_lowercase().chain(letters).collect()
            }
            _ => words.to_owned(),
        };
        format!(
            "{}{scope}{breaking}: {lowered}",
            meant.unwrap_or_else(|| guess_type(rules, words))
        )
    };
    let as_bracketed = || {
        format!(
            "[{}] {}",
            rules.project.as_deref().unwrap_or(project),
            in_brackets
                .filter(|text| !text.is_empty())
                .unwrap_or(if subject.is_empty() { words } else { subject })
        )
    };
    let has = |format| rules.formats().contains(&format);
    let suggestion = match (has(Format::Conventional), has(Format::Bracketed)) {
        (_, true) if in_brackets.is_some() => as_bracketed(),
        (true, _) => as_conventional(),
        (false, true) => as_bracketed(),
        (false, false) => return None,
    };
    Some(cut(&suggestion, rules.max_subject)).filter(|suggestion| fits(rules, suggestion))
}

/// At most `limit` characters, ending with a whole word where there is one.
pub fn cut(subject: &str, limit: usize) -> String {
    let Some((end, next)) = subject.char_indices().nth(limit) else {
        return subject.to_owned();
    };
    let kept = &subject[..end];
    let whole = kept
        .rsplit_once(' ')
        .filter(|(words, _)| next != ' ' && words.contains(' '))
        .map_or(kept, |(words, _)| words);
    whole.trim_end_matches([' ', ',', ';']).to_owned()
}
