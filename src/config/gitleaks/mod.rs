//! This module converts `.gitleaks.toml` into `[[secrets.pattern]]` and `[[allow]]` tables.
//!
//! Whatever steward cannot state is left out, and listed.

mod allowlists;
mod rules;
mod settings;

use std::slice;

use self::settings::{Allowlist, GitleaksRule, GitleaksSettings};
use super::parse::parse;
use super::toml;
use crate::finding::Catalog;

/// This is the name of gitleaks's settings, which are at the repository's root.
pub const FILE: &str = ".gitleaks.toml";

/// These keys do not change what gitleaks finds, so they are dropped without a warning.
const DESCRIPTIVE_KEYS: [&str; 3] = ["title", "description", "minversion"];

/// Converts the settings in `source`. The `catalog` says which codes exist.
pub fn convert(source: &str, catalog: &Catalog) -> Conversion {
    let settings = match GitleaksSettings::parse(source) {
        Ok(settings) => settings,
        Err(reason) => {
            return Conversion {
                skipped: vec![format!("all of it, as it cannot be read: {reason}")],
                ..Conversion::default()
            };
        }
    };

    let mut conversion = Conversion::of(&settings);
    if let Err(error) = parse(&conversion.tables, catalog) {
        let what = format!("all of it, as steward.toml cannot hold it ({error})");
        conversion.skipped.push(what);
        conversion.tables.clear();
    }
    conversion
}

/// A `Conversion` collects the tables, and what had to be left out of them.
#[derive(Default)]
pub struct Conversion {
    /// This is the text of the tables.
    pub tables: String,
    /// This has the kind of each rule that was converted.
    pub custom_kinds: Vec<String>,
    /// This is the number of `[[allow]]` tables.
    pub allow_count: usize,
    /// Each of these says what is not carried over, and why.
    pub skipped: Vec<String>,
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
            "" => format!("from {FILE}"),
            description => format!("{description} (from {FILE})"),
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
    use crate::checks::catalog;

    #[test]
    fn keys_are_read_in_any_letter_case_and_unknown_ones_are_named() {
        let source = "Title = 'Ours'\ncolour = 1\n[Extend]\nuseDefault = true\npath = 'a'\n\
                      [[AllowLists]]\ndescription = 'Docs'\nPaths = ['a']\n\
                      targetRules = ['github-pat', 'nobody']";

        let Conversion {
            tables, skipped, ..
        } = convert(source, catalog());

        insta::assert_snapshot!(tables.trim(), @r#"
        [[allow]]
        code = "secrets/github"
        path-regex = "a"
        reason = "Docs (from .gitleaks.toml)"
        "#);
        insta::assert_snapshot!(skipped.join("\n"), @r#"
        the key `colour`
        [extend] path = "a"
        the allowlist of `nobody`, as steward has no such kind
        "#);
    }

    #[test]
    fn settings_that_cannot_be_read_give_only_a_warning() {
        for source in ["[[rules]\n", "rules = 1", &"#".repeat(1 << 20)] {
            let conversion = convert(source, catalog());

            assert_eq!(conversion.tables, "");
            assert!(conversion.skipped[0].starts_with("all of it, as it cannot be read"));
        }
    }
}
