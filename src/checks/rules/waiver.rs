//! This module reads the `Steward-Waive` trailer, with which a commit waives a rule's coupling.

use crate::analysis::rules::Rule;

const TRAILER: &str = "Steward-Waive";

/// Returns the line that would waive `rule`, with a placeholder for the reason.
pub fn example(rule: &Rule) -> String {
    format!("{TRAILER}: {}: REASON", short_name(rule))
}

/// Returns the longest reason that a commit message gives for waiving `rule`. It may be empty.
///
/// Any line counts, and not only the last paragraph, because a squash merge moves trailers.
pub fn find_reason<'m>(message: &'m str, rule: &Rule) -> Option<&'m str> {
    let short_name = short_name(rule);
    let names = [
        rule.path.to_string(),
        format!("{short_name}{}", rule.format.suffix()),
        short_name,
    ];

    message
        .lines()
        .filter_map(|line| line.split_once(':'))
        .filter(|(key, _)| key.trim().eq_ignore_ascii_case(TRAILER))
        .filter_map(|(_, value)| reason_after_name(value.trim(), &names))
        .max_by_key(|reason| reason.len())
}

/// Returns the rule's name, after the folder that it is for if it is a nested rule.
fn short_name(rule: &Rule) -> String {
    rule.base.join(rule.name.as_bytes()).to_string()
}

/// Returns the rest of a trailer's value, if the value starts with one of `names` as a whole word.
fn reason_after_name<'m>(value: &'m str, names: &[String]) -> Option<&'m str> {
    let rest = names.iter().find_map(|name| {
        let (typed, rest) = value.split_at_checked(name.len())?;
        typed.eq_ignore_ascii_case(name).then_some(rest)
    })?;
    if !rest.is_empty() && !rest.starts_with([':', ' ', ',']) {
        return None;
    }
    Some(rest.trim_start_matches([':', ' ', ',', '-', '—']))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::test_files::rule;

    #[test]
    fn a_waiver_names_its_rule_in_any_of_three_ways() {
        let rule = rule("pkg/.claude/rules/lib.md", "paths: a");

        for (message, expected) in [
            ("Steward-Waive: pkg/lib: why", Some("why")),
            ("steward-waive: PKG/lib.md — why\r\n\r\nMore.", Some("why")),
            ("Steward-Waive: pkg/.claude/rules/lib.md, why", Some("why")),
            (
                "Steward-Waive: pkg/lib: why\nSteward-Waive: pkg/lib",
                Some("why"),
            ),
            ("Steward-Waive: pkg/lib", Some("")),
            ("Steward-Waive: pkg/library: why", None),
            ("Steward-Waive: lib: why", None),
        ] {
            assert_eq!(find_reason(message, &rule), expected, "{message}");
        }
    }
}
