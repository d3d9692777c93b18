//! This module converts `.gitleaks.toml` into `[[secrets.pattern]]` and `[[allow]]` tables.
//!
//! Whatever steward cannot state is left out, and a warning names it.

mod allowlists;
mod rules;
mod settings;

use std::path::Path;
use std::slice;

use anyhow::Result;

use self::settings::{Allowlist, GitleaksRule, GitleaksSettings};
use super::{root_file, toml};
use crate::setup::summary::InstallSummary;
use crate::{checks, config, text};

const SETTINGS_FILE: &str = ".gitleaks.toml";

/// These keys do not change what gitleaks finds, so they are dropped without a warning.
const DESCRIPTIVE_KEYS: [&str; 3] = ["title", "description", "minversion"];

/// Returns the tables for the repository's `.gitleaks.toml`, or nothing if there is no such file.
pub fn import(root: &Path, summary: &mut InstallSummary) -> Result<String> {
    let Some(source) = root_file::read(root, SETTINGS_FILE)? else {
        return Ok(String::new());
    };
    Ok(convert(&source, summary))
}

fn convert(source: &str, summary: &mut InstallSummary) -> String {
    let settings = match GitleaksSettings::parse(source) {
        Ok(settings) => settings,
        Err(reason) => {
            let what = format!("any of it, as it cannot be read: {reason}");
            skip(summary, &what);
            return String::new();
        }
    };

    let conversion = Conversion::of(&settings);
    for what in &conversion.skipped {
        skip(summary, what);
    }
    if let Err(error) = config::parse(&conversion.tables, checks::catalog()) {
        let what = format!("any of it, as steward.toml cannot hold it ({error})");
        skip(summary, &what);
        return String::new();
    }

    summary.note(format!(
        "secrets: {} and {} from {SETTINGS_FILE}",
        text::count(conversion.custom_kinds.len(), "pattern"),
        text::count(conversion.allow_count, "allowance")
    ));
    conversion.tables
}

fn skip(summary: &mut InstallSummary, what: &str) {
    summary.warn(format!("not carried over from {SETTINGS_FILE}: {what}"));
}

/// A `Conversion` collects the tables, and what had to be left out of them.
#[derive(Default)]
struct Conversion {
    tables: String,
    /// This has the kind of each rule that was converted.
    custom_kinds: Vec<String>,
    allow_count: usize,
    /// Each of these says what is not carried over, and why.
    skipped: Vec<String>,
}

impl Conversion {
    fn of(settings: &GitleaksSettings) -> Self {
        let mut conversion = Self::default();
        conversion.skip_unknown_keys(settings);

        // The rules go first, since an allowlist can only name a kind that exists.
        for rule in &settings.rules {
            conversion.add_rule(rule);
        }
        for rule in &settings.rules {
            for allowlist in rule.allowlists() {
                conversion.add_allowlist(allowlist, slice::from_ref(&rule.id));
            }
        }
        for allowlist in settings.allowlists() {
            conversion.add_allowlist(allowlist, &allowlist.target_rules);
        }
        conversion
    }

    fn skip_unknown_keys(&mut self, settings: &GitleaksSettings) {
        for key in settings.other_keys.keys() {
            if !DESCRIPTIVE_KEYS.contains(&key.as_str()) {
                self.skipped.push(format!("the key `{key}`"));
            }
        }
        for (key, value) in &settings.extend {
            // Steward's built-in rules are always on.
            if key != "usedefault" {
                self.skipped.push(format!("[extend] {key} = {value}"));
            }
        }
    }

    fn add_rule(&mut self, rule: &GitleaksRule) {
        match rules::to_table(rule) {
            Ok(Some(table)) => {
                self.tables += &table;
                self.custom_kinds.push(rules::to_kind(&rule.id));
            }
            Ok(None) => {}
            Err(what) => self.skipped.push(what),
        }
    }

    /// Adds the entries of `allowlist` for each of `rule_ids`, or for all secrets if there are none.
    fn add_allowlist(&mut self, allowlist: &Allowlist, rule_ids: &[String]) {
        let codes = self.codes_for(rule_ids);
        let entries = allowlists::to_entries(allowlist, &mut self.skipped);
        let reason = match allowlist.description.trim() {
            "" => format!("from {SETTINGS_FILE}"),
            description => format!("{description} (from {SETTINGS_FILE})"),
        };

        for code in &codes {
            for conditions in &entries {
                self.tables += "\n[[allow]]\n";
                self.tables += &toml::line("code", code);
                self.tables += conditions;
                self.tables += &toml::line("reason", &reason);
                self.allow_count += 1;
            }
        }
    }

    fn codes_for(&mut self, rule_ids: &[String]) -> Vec<String> {
        if rule_ids.is_empty() {
            return vec!["secrets".to_owned()];
        }

        let mut codes = Vec::new();
        for id in rule_ids {
            let id = rules::to_kind(id);
            if self.custom_kinds.contains(&id) {
                codes.push(format!("secrets/{id}"));
            } else if let Some(kind) = rules::built_in_kind(&id) {
                codes.push(format!("secrets/{kind}"));
            } else {
                let what = format!("the allowlist of `{id}`, as steward has no such kind");
                self.skipped.push(what);
            }
        }
        codes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_in_any_letter_case_and_unknown_ones_are_named() {
        let source = "Title = 'Ours'\ncolour = 1\n[Extend]\nuseDefault = true\npath = 'a'\n\
                      [[AllowLists]]\ndescription = 'Docs'\nPaths = ['a']\n\
                      targetRules = ['github-pat', 'nobody']";
        let mut summary = InstallSummary::default();

        let tables = convert(source, &mut summary);

        insta::assert_snapshot!(tables.trim(), @r#"
        [[allow]]
        code = "secrets/github"
        path-regex = "a"
        reason = "Docs (from .gitleaks.toml)"
        "#);
        insta::assert_snapshot!(summary.warnings.join("\n"), @r#"
        not carried over from .gitleaks.toml: the key `colour`
        not carried over from .gitleaks.toml: [extend] path = "a"
        not carried over from .gitleaks.toml: the allowlist of `nobody`, as steward has no such kind
        "#);
    }

    #[test]
    fn settings_that_cannot_be_read_give_only_a_warning() {
        for source in ["[[rules]\n", "rules = 1", &"#".repeat(1 << 20)] {
            let mut summary = InstallSummary::default();

            assert_eq!(convert(source, &mut summary), "");
            assert!(
                summary.warnings[0].contains(".gitleaks.toml: any of it, as it cannot be read")
            );
        }
    }
}
