//! This module finds the ways in which a change makes an enforced rule let more through.
//!
//! The `policy` check reports these. They are worked out on the files that a rule governs, so that
//! renaming, splitting or respelling a rule loosens nothing.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use crate::analysis::rules::{Enforcement, Rule, RuleFormat, RuleSet};
use crate::analysis::tip::Tip;
use crate::checks::context::Context;
use crate::config::Globs;
use crate::fs::path::RepoPath;

/// A `RuleLoosening` is a rule that demands less than it did.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct RuleLoosening {
    /// The rule had this path before the change.
    pub rule: RepoPath,
    /// The message says what the rule no longer demands. It quotes the rule, so this type has no
    /// `Debug`.
    pub message: String,
}

/// Returns the rules that the tip loosens against every one of its bases.
///
/// What one base has loosened already is someone else's doing.
pub fn loosenings(context: &Context<'_, '_>, tip: &Tip<'_>) -> Result<BTreeSet<RuleLoosening>> {
    let Some((first, others)) = tip.bases.split_first() else {
        return Ok(BTreeSet::new());
    };
    let new_rules = context.analysis.rules(tip.tree.id);
    if !may_change_rules(tip, &new_rules)? {
        return Ok(BTreeSet::new());
    }

    let mut loosened = compare(tip, &context.analysis.rules(first.id), &new_rules)?;
    for base in others {
        let against_base = compare(tip, &context.analysis.rules(base.id), &new_rules)?;
        loosened.retain(|loosening| against_base.contains(loosening));
    }
    Ok(loosened)
}

/// Returns whether the change removes anything, or touches a rule or a file that one links to.
fn may_change_rules(tip: &Tip<'_>, rules: &RuleSet<'_>) -> Result<bool> {
    if !tip.lost_paths()?.is_empty() {
        return Ok(true);
    }
    for path in tip.touched()?.iter() {
        if RuleFormat::locate(path).is_some() || rules.has_root_rule_stored_at(path)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn compare(
    tip: &Tip<'_>,
    old_rules: &RuleSet<'_>,
    new_rules: &RuleSet<'_>,
) -> Result<BTreeSet<RuleLoosening>> {
    let mut loosened = BTreeSet::new();
    for old in old_rules.all(tip.touched()?.iter())? {
        let Some(demands) = shared_enforcement(&old) else {
            continue;
        };
        let siblings = new_rules.at(&old.base)?;
        if siblings
            .iter()
            .any(|new| new.path == old.path && new.text == old.text)
        {
            continue;
        }

        for file in tip
            .tree
            .files()?
            .iter()
            .filter(|file| old.governs(&file.path))
        {
            if let Some(demand) = lost_demand(demands, &new_rules.governing(&file.path)?) {
                let message = format!("{} no longer {demand} in {}", old.path, file.path);
                let rule = old.path.clone();
                loosened.insert(RuleLoosening { rule, message });
                break;
            }
        }
    }
    Ok(loosened)
}

/// Returns what a rule enforces for everybody. A private rule binds only its owner.
fn shared_enforcement(rule: &Rule) -> Option<&Enforcement> {
    if rule.is_private {
        return None;
    }
    rule.enforcement.as_ref()
}

/// Describes the first demand of `old` that `rules` drop, or make only at a lower severity.
fn lost_demand(old: &Enforcement, rules: &[Arc<Rule>]) -> Option<String> {
    let all: Vec<&Enforcement> = rules
        .iter()
        .filter_map(|rule| shared_enforcement(rule))
        .collect();
    let mut as_severe = all.clone();
    as_severe.retain(|new| new.severity >= old.severity);

    let demand = missing_demand(old, &as_severe)?;
    let is_only_lowered = missing_demand(old, &all).is_none();
    if is_only_lowered {
        return Some(format!("{demand} as {}", old.severity.name()));
    }
    Some(demand)
}

/// Describes the first demand of `old` that none of `current` makes.
fn missing_demand(old: &Enforcement, current: &[&Enforcement]) -> Option<String> {
    for ban in &old.forbid {
        let mut current_bans = current.iter().flat_map(|new| &new.forbid);
        if ban.regex().is_ok() && !current_bans.any(|new| new.pattern == ban.pattern) {
            return Some(format!("forbids `{}`", ban.pattern));
        }
    }

    let partners = old.changes_with.as_ref()?;
    let mut current_partners = current.iter().filter_map(|new| new.changes_with.as_ref());
    if current_partners.any(|new| is_as_strict(new, partners)) {
        return None;
    }
    Some(format!(
        "requires {} for a change",
        partners.written.join(" or ")
    ))
}

/// Returns whether `new` adds no partner. Any one partner meets a coupling, so more is looser.
fn is_as_strict(new: &Globs, old: &Globs) -> bool {
    new.written.iter().all(|glob| old.written.contains(glob))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::test_files::rule;

    /// Returns what is lost when the keys below a rule's `steward:` go from `old` to `new`.
    fn lost(old: &str, new: &str) -> Option<String> {
        let enforcing = |keys| rule(".claude/rules/r.md", &format!("steward: {{{keys}}}"));
        lost_demand(
            &enforcing(old).enforcement.unwrap(),
            &[Arc::new(enforcing(new))],
        )
    }

    #[test]
    fn a_ban_is_lost_with_its_pattern_and_not_with_its_message() {
        let old = "forbid: {pattern: puts, message: Log.}";

        assert_eq!(lost(old, "forbid: {pattern: puts, message: No.}"), None);
        assert_eq!(lost(old, "forbid: print").unwrap(), "forbids `puts`");
    }

    #[test]
    fn a_lower_severity_loosens_and_a_higher_one_does_not() {
        let warning = "forbid: a, severity: warning";

        assert_eq!(lost("forbid: a", warning).unwrap(), "forbids `a` as error");
        assert_eq!(lost(warning, "forbid: a"), None);
    }

    #[test]
    fn a_ban_that_never_compiled_is_no_loss() {
        assert_eq!(lost("forbid: '('", "forbid: a"), None);
    }

    #[test]
    fn more_partners_loosen_a_coupling_and_fewer_do_not() {
        let two = "changes-with: [a, b]";

        assert_eq!(
            lost("changes-with: a", two).unwrap(),
            "requires a for a change"
        );
        assert_eq!(lost(two, "changes-with: a"), None);
    }
}
