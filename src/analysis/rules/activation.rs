//! This module works out from a rule's frontmatter when a host loads the rule.

use super::fault::RuleFault;
use super::format::RuleFormat;
use super::keys::{ALWAYS_APPLY, INCLUSION, RuleKeys};
use super::patterns::Patterns;
use crate::analysis::frontmatter::{Document, YamlKey};
use crate::fs::path::RepoPath;
use crate::hosts::RuleActivation;

/// People write these for a key that holds globs, though no host reads them.
const MISSPELT_GLOBS_KEYS: [&str; 3] = ["path", "glob", "appliesto"];

/// A `Trigger` is the occasion on which a host loads a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// The rule is loaded in every session, or if it is nested, for every file of its folder.
    Always,
    /// The rule is loaded for the files that match its globs.
    Paths,
    /// The rule is loaded when a person names it, or the model picks it by its description.
    OnRequest,
}

/// An `Activation` is what a rule's frontmatter says about when to load the rule.
pub struct Activation {
    /// This says when the host loads the rule.
    pub trigger: Trigger,
    /// These are the globs that the author meant, even where a mistake hides them from the host.
    pub patterns: Option<Patterns>,
    /// These faults are in the keys that say when the rule is loaded.
    pub faults: Vec<RuleFault>,
}

impl Activation {
    /// Reads the `keys` of `document`, which is a rule in `format` for the folder `base`.
    pub fn read(
        format: RuleFormat,
        base: &RepoPath,
        document: &Document<'_>,
        keys: &RuleKeys,
    ) -> Self {
        let mut reader = ActivationReader {
            format,
            base,
            document,
            keys,
            faults: Vec::new(),
        };

        let mut patterns = reader.patterns_under_key_of(format);
        let trigger = reader.trigger(patterns.as_ref());

        if let Some(key) = reader.find_wrong_key() {
            reader.warn_of_wrong_key(key, trigger);
            patterns = RuleFormat::all().find_map(|other| reader.patterns_under_key_of(other));
        }
        if reader.sets_globs_aside() {
            patterns = None;
        }
        if let Some(patterns) = &patterns {
            reader.report_invalid_globs(patterns);
        }

        Self {
            trigger,
            patterns,
            faults: reader.faults,
        }
    }
}

/// Reads one rule's frontmatter, and collects what is wrong with it.
struct ActivationReader<'a, 't> {
    format: RuleFormat,
    base: &'a RepoPath,
    document: &'a Document<'t>,
    keys: &'a RuleKeys,
    faults: Vec<RuleFault>,
}

impl<'t> ActivationReader<'_, 't> {
    /// Returns the globs under the key that `owner` uses, unless they set no condition.
    fn patterns_under_key_of(&self, owner: RuleFormat) -> Option<Patterns> {
        let values = self.keys.get(owner.facts().globs_key);
        let patterns = Patterns::new(self.format, self.base, &values.0);
        if patterns.is_everything() {
            return None;
        }
        Some(patterns)
    }

    /// Returns when the host loads the rule, given the `patterns` that the host can see.
    fn trigger(&mut self, patterns: Option<&Patterns>) -> Trigger {
        let by_globs = match patterns {
            Some(_) => Trigger::Paths,
            None => Trigger::Always,
        };

        match self.format.facts().activation {
            RuleActivation::AlwaysApplyKey if self.sets_globs_aside() => Trigger::Always,
            RuleActivation::AlwaysApplyKey if !self.has_globs() => Trigger::OnRequest,
            RuleActivation::AlwaysApplyKey | RuleActivation::Globs => by_globs,
            RuleActivation::InclusionKey => self.trigger_by_inclusion(by_globs),
        }
    }

    /// Returns the trigger that `inclusion:` names. `by_globs` is what the globs alone would give.
    fn trigger_by_inclusion(&mut self, by_globs: Trigger) -> Trigger {
        let host = self.format.host().title();
        let globs_key = self.format.facts().globs_key;

        match self.keys.get(INCLUSION).joined().to_lowercase().as_str() {
            "manual" | "auto" => Trigger::OnRequest,
            "filematch" if self.has_globs() => by_globs,
            "filematch" => {
                let message = format!(
                    "`inclusion: fileMatch` has no `{globs_key}:`, so {host} never loads this rule"
                );
                self.warn(
                    INCLUSION,
                    message,
                    format!("add the globs as `{globs_key}:`"),
                );
                Trigger::OnRequest
            }
            "" if by_globs == Trigger::Paths => {
                let message =
                    format!("without `inclusion: fileMatch`, {host} loads this rule always");
                self.warn(globs_key, message, "add `inclusion: fileMatch`");
                Trigger::Always
            }
            "" | "always" => Trigger::Always,
            unknown => {
                let message = format!("{host} has no inclusion `{unknown}`");
                self.warn(
                    INCLUSION,
                    message,
                    "write `always`, `fileMatch`, `manual` or `auto`",
                );
                Trigger::Always
            }
        }
    }

    fn has_globs(&self) -> bool {
        !self
            .keys
            .get(self.format.facts().globs_key)
            .joined()
            .is_empty()
    }

    /// Returns whether the rule tells its host to ignore any globs.
    fn sets_globs_aside(&self) -> bool {
        self.format.facts().activation == RuleActivation::AlwaysApplyKey
            && self.keys.get(ALWAYS_APPLY).is_true()
    }

    /// Returns the key that was meant to hold the globs, if the host's own key is missing.
    fn find_wrong_key(&self) -> Option<YamlKey<'t>> {
        let has_right_key = self.document.has_key(self.format.facts().globs_key);
        if has_right_key || self.keys.get(ALWAYS_APPLY).is_true() {
            return None;
        }
        self.document
            .keys()
            .find(|key| self.is_meant_for_globs(key.name))
    }

    fn is_meant_for_globs(&self, key: &str) -> bool {
        if let Some(owner) = RuleFormat::all().find(|format| format.facts().globs_key == key) {
            return self.patterns_under_key_of(owner).is_some();
        }

        let plain = key.to_lowercase().replace(['-', '_'], "");
        MISSPELT_GLOBS_KEYS.contains(&plain.as_str())
            || RuleFormat::all().any(|format| format.facts().globs_key.eq_ignore_ascii_case(&plain))
    }

    fn warn_of_wrong_key(&mut self, wrong: YamlKey<'_>, trigger: Trigger) {
        let host = self.format.host().title();
        let right = self.format.facts().globs_key;
        let effect = match trigger {
            Trigger::Always => "always loads",
            Trigger::Paths | Trigger::OnRequest => "never loads by path",
        };

        let message = format!(
            "{host} reads `{right}:`, not `{}:`, so it {effect} this rule",
            wrong.name
        );
        self.warn(wrong.name, message, format!("rename the key to `{right}:`"));
    }

    fn report_invalid_globs(&mut self, patterns: &Patterns) {
        for fault in &patterns.faults {
            self.faults.push(RuleFault::error(
                self.document.line_with(&fault.glob),
                format!("`{}` is not a glob: {}", fault.glob, fault.reason),
                "fix it; a `\\` makes the next character literal",
            ));
        }
    }

    /// Adds a warning on the line of `key`.
    fn warn(&mut self, key: &str, message: String, help: impl Into<String>) {
        let line = self.document.line_of(key);
        self.faults.push(RuleFault::warning(line, message, help));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::test_files::rule;

    #[test]
    fn always_apply_sets_the_globs_aside() {
        for (frontmatter, expected) in [
            ("globs: a/**\nalwaysApply: true", Trigger::Always),
            ("globs: a/**\nalwaysApply: false", Trigger::Paths),
            ("description: About a.\nglobs:", Trigger::OnRequest),
        ] {
            let rule = rule(".cursor/rules/r.mdc", frontmatter);

            assert_eq!(rule.trigger, expected, "{frontmatter}");
            assert_eq!(rule.patterns.is_some(), expected == Trigger::Paths);
            assert!(rule.faults.is_empty(), "{frontmatter}");
        }
    }

    #[test]
    fn the_inclusion_must_agree_with_the_globs() {
        // Each row has frontmatter, its trigger, and how many faults it has.
        for (frontmatter, expected, faults) in [
            (
                "inclusion: fileMatch\nfileMatchPattern: a",
                Trigger::Paths,
                0,
            ),
            ("inclusion: manual", Trigger::OnRequest, 0),
            ("inclusion: fileMatch", Trigger::OnRequest, 1),
            ("fileMatchPattern: a", Trigger::Always, 1),
            ("inclusion: sometimes", Trigger::Always, 1),
        ] {
            let rule = rule(".kiro/steering/r.md", frontmatter);

            assert_eq!(rule.trigger, expected, "{frontmatter}");
            assert_eq!(rule.faults.len(), faults, "{frontmatter}");
        }
    }

    #[test]
    fn globs_under_another_hosts_key_still_say_what_is_enforced() {
        let rule = rule(".claude/rules/r.md", "globs: a/**");

        assert_eq!(rule.trigger, Trigger::Always);
        assert_eq!(rule.patterns.unwrap().written, ["a/**"]);
    }
}
