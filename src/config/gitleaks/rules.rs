//! This module converts a gitleaks rule into a `[[secrets.pattern]]` table, and its id into a kind.

use super::settings::{self, GitleaksRule};
use crate::config::toml;
use crate::secrets::{self, Pattern};

/// Each pair is the start of some of gitleaks' ids, and steward's kind for the same secrets.
const RENAMED_KINDS: [(&str, &str); 2] =
    [("gcp-api", "google-api"), ("huggingface", "hugging-face")];

/// Returns the table for `rule`, or `None` if it only adds an allowlist to a built-in rule.
///
/// An error says what is not carried over, and why.
pub fn to_table(rule: &GitleaksRule) -> Result<Option<String>, String> {
    let name = format!("the rule `{}`", rule.id);
    if rule.required.is_some() {
        return Err(format!("{name}, which needs a second match nearby"));
    }

    let kind = to_kind(&rule.id);
    match &rule.regex {
        Some(regex) if !kind.is_empty() => pattern_table(rule, &kind, regex)
            .map(Some)
            .map_err(|reason| format!("a pattern of {name}, as {reason}")),
        _ if rule.path.is_some() => Err(format!(
            "{name}, which matches only a path; list it as a glob in [files] deny"
        )),
        _ if rule.allowlists().next().is_some() => Ok(None),
        _ => Err(format!("{name}, which has no id or no regex of its own")),
    }
}

/// Turns a rule's id, such as `Shop Token`, into a kind, such as `shop-token`.
pub fn to_kind(id: &str) -> String {
    let lower = id.to_lowercase();
    let words: Vec<&str> = lower
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.join("-")
}

/// Returns steward's own kind for one of gitleaks' built-in ids. Both start with the vendor.
pub fn built_in_kind(id: &str) -> Option<&'static str> {
    for (theirs, ours) in RENAMED_KINDS {
        if id.starts_with(theirs) {
            return Some(ours);
        }
    }

    secrets::kinds()
        .filter(|kind| id == *kind || id.starts_with(&format!("{kind}-")))
        .max_by_key(|kind| kind.len())
}

fn pattern_table(rule: &GitleaksRule, kind: &str, regex: &str) -> Result<String, String> {
    let pattern = settings::compile(regex)?;

    let mut table = String::from("\n[[secrets.pattern]]\n");
    table += &toml::line("kind", kind);
    table += &toml::line("regex", regex);

    if let Some(group) = rule.secret_group
        && (1..pattern.captures_len()).contains(&group)
    {
        table += &format!("group = {group}\n");
    }
    if !rule.keywords.is_empty() {
        table += &toml::line("keywords", toml::list(&rule.keywords));
    }
    if let Some(path) = &rule.path {
        // This pattern only narrows the rule, so it may match everything.
        Pattern::try_from(path.clone())?;
        table += &toml::line("path-regex", path);
    }
    if let Some(entropy) = rule.entropy {
        // `Debug` keeps the `.0` of a whole number, which makes it a float in TOML.
        table += &format!("entropy = {entropy:?}\n");
    }
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(rule: &str) -> Result<Option<String>, String> {
        to_table(&toml_edit::de::from_str(rule).unwrap())
    }

    #[test]
    fn a_rule_keeps_its_options_except_a_group_that_it_lacks() {
        let rule = "id = 'Shop Token'\nregex = 'a(b)'\nsecretgroup = 2\npath = '.*'\nentropy = 3";

        assert_eq!(
            convert(rule).unwrap().unwrap(),
            "\n[[secrets.pattern]]\nkind = \"shop-token\"\nregex = \"a(b)\"\n\
             path-regex = \".*\"\nentropy = 3.0\n"
        );
    }

    #[test]
    fn a_rule_that_steward_cannot_state_is_refused_with_the_reason() {
        for (rule, reason) in [
            ("id = 'a'\nregex = 'a'\nrequired = []", "a second match"),
            ("id = 'a'\npath = 'a'", "matches only a path"),
            ("id = '?'\nregex = 'a'", "has no id"),
            ("id = 'a'\nregex = 'a*'", "it matches everything"),
            ("id = 'a'\nregex = 'a'\npath = '('", "a pattern of the rule"),
        ] {
            let error = convert(rule).unwrap_err();
            assert!(error.contains(reason), "{error}");
        }
    }

    #[test]
    fn a_rule_with_only_an_allowlist_needs_no_table() {
        assert_eq!(convert("id = 'github-pat'\nallowlist = {}"), Ok(None));
    }

    #[test]
    fn a_built_in_id_is_known_by_its_vendor() {
        assert_eq!(built_in_kind("github-pat"), Some("github"));
        assert_eq!(built_in_kind("gcp-api-key"), Some("google-api"));
        assert_eq!(built_in_kind("githubby"), None);
    }
}
