//! This module converts a gitleaks allowlist into the conditions of `[[allow]]` entries.
//!
//! All the conditions of one entry must hold, and any one entry is enough. A condition is one or two
//! lines of TOML.

use std::ops::RangeInclusive;

use super::settings::{self, Allowlist};
use crate::config::toml;
use crate::finding::Finding;
use crate::secrets::{self, ScanSource, Secret};

/// A commit's id has this many digits, from an abbreviated SHA-1 to a whole SHA-256.
const COMMIT_ID_DIGITS: RangeInclusive<usize> = 7..=64;

/// Returns the conditions of each entry for `allowlist`, and adds what it leaves out to `skipped`.
pub fn to_entries(allowlist: &Allowlist, skipped: &mut Vec<String>) -> Vec<String> {
    let conditions = AllowConditions::convert(allowlist, skipped);
    if !allowlist.needs_all() {
        return conditions.into_separate_entries();
    }

    // Dropping one of the conditions would accept more than gitleaks did.
    if !conditions.states_all_of(allowlist) {
        skipped.push(
            "an allowlist whose conditions must all hold, as not all of them can be stated"
                .to_owned(),
        );
        return Vec::new();
    }
    conditions.into_joint_entries()
}

/// `AllowConditions` are the parts of an allowlist that steward can state.
struct AllowConditions {
    path: Option<String>,
    /// These are alternatives: one for all the regexes, and one for each spelled-out secret.
    values: Vec<String>,
    stopwords: Option<String>,
    commits: Option<String>,
}

impl AllowConditions {
    fn convert(allowlist: &Allowlist, skipped: &mut Vec<String>) -> Self {
        // A pattern that spells out a secret would put it in steward.toml. A fingerprint does not.
        let mut spelled_out = Vec::new();
        let regexes = take_out_secrets(&allowlist.regexes, &mut spelled_out);
        let stopwords: Vec<String> = take_out_secrets(&allowlist.stopwords, &mut spelled_out)
            .iter()
            .map(|word| format!("(?i){}", regex::escape(word)))
            .collect();

        let regex_key = if allowlist.targets_secret() {
            "value-regex"
        } else {
            "line-regex"
        };
        let path = regex_condition("path-regex", &allowlist.paths, skipped);
        let mut values = Vec::from_iter(regex_condition(regex_key, &regexes, skipped));
        values.extend(spelled_out.iter().map(fingerprint_condition));

        Self {
            path,
            values,
            stopwords: regex_condition("value-regex", &stopwords, skipped),
            commits: commits_condition(&allowlist.commits, skipped),
        }
    }

    /// Returns whether one entry can state every kind of condition that `allowlist` has.
    fn states_all_of(&self, allowlist: &Allowlist) -> bool {
        let has_paths = allowlist.paths.is_empty() || self.path.is_some();
        let has_commits = allowlist.commits.is_empty() || self.commits.is_some();
        let has_values = allowlist.regexes.is_empty() == self.values.is_empty();

        // An entry has only one `value-regex`, and the stopwords need it.
        let is_key_free = self.values.is_empty() || !allowlist.targets_secret();
        let has_stopwords =
            allowlist.stopwords.is_empty() || (self.stopwords.is_some() && is_key_free);

        has_paths && has_commits && has_values && has_stopwords
    }

    fn into_separate_entries(self) -> Vec<String> {
        let mut entries = Vec::from_iter(self.path);
        entries.extend(self.values);
        entries.extend(self.stopwords);
        entries.extend(self.commits);
        entries
    }

    fn into_joint_entries(self) -> Vec<String> {
        let shared: String = [self.path, self.stopwords, self.commits]
            .into_iter()
            .flatten()
            .collect();

        if self.values.is_empty() && !shared.is_empty() {
            return vec![shared];
        }
        self.values
            .iter()
            .map(|value| format!("{shared}{value}"))
            .collect()
    }
}

/// Returns the `patterns` that hold no secret, and adds the secrets of the others to `found`.
fn take_out_secrets(patterns: &[String], found: &mut Vec<Secret>) -> Vec<String> {
    let mut harmless = Vec::new();
    for pattern in patterns {
        let unescaped = pattern.replace('\\', "");
        let secrets = secrets::scan(unescaped.as_bytes(), ScanSource::default());
        if secrets.is_empty() {
            harmless.push(pattern.clone());
        }
        found.extend(secrets);
    }
    harmless
}

fn fingerprint_condition(secret: &Secret) -> String {
    let code = secrets::code(&secret.kind);
    let finding = Finding::new(code, &secret.value, String::new(), String::new());
    toml::line("fingerprint", finding.fingerprint) + "in-history = true\n"
}

/// Returns the condition that any of `patterns` matches, or `None` if steward can use none of them.
fn regex_condition(key: &str, patterns: &[String], skipped: &mut Vec<String>) -> Option<String> {
    let mut usable = Vec::new();
    for pattern in patterns {
        match settings::compile(pattern) {
            Ok(_) => usable.push(pattern),
            Err(reason) => skipped.push(format!("a pattern of an allowlist, as {reason}")),
        }
    }

    match usable[..] {
        [] => None,
        [only] => Some(toml::line(key, only)),
        _ => {
            let groups: Vec<String> = usable.iter().map(|one| format!("(?:{one})")).collect();
            Some(toml::line(key, groups.join("|")))
        }
    }
}

fn commits_condition(commits: &[String], skipped: &mut Vec<String>) -> Option<String> {
    let ids: Vec<&String> = commits.iter().filter(|id| is_commit_id(id)).collect();
    if ids.len() < commits.len() {
        skipped.push("an allowlist's commit that is not a commit id".to_owned());
    }

    if ids.is_empty() {
        return None;
    }
    Some(toml::line("commits", toml::list(ids)))
}

fn is_commit_id(text: &str) -> bool {
    COMMIT_ID_DIGITS.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::samples;

    fn entries(allowlist: &str) -> Vec<String> {
        let allowlist = toml_edit::de::from_str(allowlist).unwrap();
        to_entries(&allowlist, &mut Vec::new())
    }

    #[test]
    fn each_kind_of_condition_is_an_entry_of_its_own() {
        assert_eq!(
            entries("paths = ['a', 'b', '(']\nstopwords = ['c']\ncommits = ['abcdef0', 'HEAD']"),
            [
                "path-regex = \"(?:a)|(?:b)\"\n",
                "value-regex = \"(?i)c\"\n",
                "commits = [\"abcdef0\"]\n"
            ]
        );
    }

    #[test]
    fn conditions_that_must_all_hold_share_one_entry() {
        assert_eq!(
            entries("condition = 'AND'\npaths = ['a']\nregextarget = 'line'\nregexes = ['b']"),
            ["path-regex = \"a\"\nline-regex = \"b\"\n"]
        );
        assert!(entries("condition = 'AND'").is_empty());
    }

    #[test]
    fn conditions_that_must_all_hold_are_dropped_together() {
        for conditions in [
            "paths = ['(']\nregexes = ['a']",
            "paths = ['a']\nregexes = ['(']",
            "paths = ['a']\ncommits = ['HEAD']",
            "regexes = ['a']\nstopwords = ['b']",
        ] {
            let entries = entries(&format!("condition = '&&'\n{conditions}"));
            assert!(entries.is_empty(), "{conditions}");
        }
    }

    #[test]
    fn a_spelled_out_secret_becomes_its_fingerprint() {
        let token = samples::github();

        let entries = entries(&format!("regexes = ['{}']", token.replace('_', "\\_")));

        assert_eq!(entries.len(), 1);
        assert!(entries[0].starts_with("fingerprint = "));
        assert!(!entries[0].contains(&token[4..]));
    }
}
