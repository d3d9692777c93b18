//! This module defines the JSON that `steward rules list` and `steward rules for` print.

use serde::Serialize;

use crate::analysis::rules::Trigger;
use crate::reports::rules::{ApplyingRule, ListedRule, RuleList};

/// A `RuleListJson` is what `steward rules list` prints.
#[derive(Debug, Serialize)]
pub struct RuleListJson {
    rules: Vec<ListedRuleJson>,
    always_loaded: AlwaysLoadedJson,
}

#[derive(Debug, Serialize)]
struct ListedRuleJson {
    path: String,
    host: &'static str,
    loads: LoadsJson,
    globs: Vec<String>,
    files: usize,
    lines: usize,
    bytes: usize,
    enforced: bool,
    private: bool,
    copies: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
enum LoadsJson {
    Always,
    Paths,
    OnRequest,
}

#[derive(Debug, Serialize)]
struct AlwaysLoadedJson {
    rules: usize,
    lines: usize,
    bytes: usize,
}

/// An `ApplyingRulesJson` is what `steward rules for` prints.
#[derive(Debug, Serialize)]
pub struct ApplyingRulesJson {
    rules: Vec<ApplyingRuleJson>,
}

#[derive(Debug, Serialize)]
struct ApplyingRuleJson {
    path: String,
    matched: Option<String>,
    files: Vec<String>,
    host: &'static str,
    enforced: bool,
    private: bool,
}

impl From<&RuleList> for RuleListJson {
    fn from(list: &RuleList) -> Self {
        let always_loaded = list.always_loaded();
        Self {
            rules: list.rules.iter().map(ListedRuleJson::from).collect(),
            always_loaded: AlwaysLoadedJson {
                rules: always_loaded.rules,
                lines: always_loaded.lines,
                bytes: always_loaded.bytes,
            },
        }
    }
}

impl From<&ListedRule> for ListedRuleJson {
    fn from(listed: &ListedRule) -> Self {
        let rule = &listed.rule;
        let loads = match rule.trigger {
            Trigger::Always if rule.is_always_loaded() => LoadsJson::Always,
            // A nested rule without globs loads for the paths of its folder.
            Trigger::Always | Trigger::Paths => LoadsJson::Paths,
            Trigger::OnRequest => LoadsJson::OnRequest,
        };

        Self {
            path: rule.path.to_string(),
            host: rule.format.host().name(),
            loads,
            globs: listed.globs().to_vec(),
            files: listed.file_count,
            lines: rule.body().lines().count(),
            bytes: rule.body().len(),
            enforced: rule.enforcement.is_some(),
            private: listed.is_private,
            copies: listed.copies.iter().map(ToString::to_string).collect(),
        }
    }
}

impl From<&[ApplyingRule]> for ApplyingRulesJson {
    fn from(rules: &[ApplyingRule]) -> Self {
        let rules = rules.iter().map(ApplyingRuleJson::from).collect();
        Self { rules }
    }
}

impl From<&ApplyingRule> for ApplyingRuleJson {
    fn from(applying: &ApplyingRule) -> Self {
        let rule = &applying.rule;
        Self {
            path: rule.path.to_string(),
            matched: applying.glob.clone(),
            files: applying.files.iter().map(ToString::to_string).collect(),
            host: rule.format.host().name(),
            enforced: rule.enforcement.is_some(),
            private: applying.is_private,
        }
    }
}
