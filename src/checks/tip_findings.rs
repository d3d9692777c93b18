//! This module emits the findings of a check that reads a tip as a whole.
//!
//! Such a check looks at the tip and at the published trees that it builds on. What the tip has
//! and none of those has is new.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::hands_off;
use super::outcome::{Origin, Outcome, RawFinding, Waiver};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::finding::{AllowComment, Finding, Fix, Severity, SourceLine, format_place};
use crate::text;

/// When one cause has this many groups of instances, they are all reported as one finding.
const MANY_GROUPS: usize = 6;

/// The help of a group gives no more pieces of advice than this.
const MAX_ADVICE: usize = 4;

/// No group reaches this `min_group`, so each instance is a finding of its own.
const NEVER_GROUPED: usize = usize::MAX;

/// An `Instance` is one place where a problem shows.
pub struct Instance {
    pub finding: Finding,
    /// This key is equal for copies of one problem. It is hashed into a group's fingerprint.
    pub group: String,
    /// This key is equal for problems that came about together, as when a folder moved.
    pub cause: Option<String>,
}

impl Instance {
    /// Returns this as a note, in a group apart from the warnings that are like it.
    pub fn into_note(self) -> Self {
        Self {
            finding: self.finding.with_severity(Severity::Note),
            group: format!("note {}", self.group),
            cause: None,
        }
    }

    fn alone(finding: Finding) -> Self {
        Self {
            finding,
            group: String::new(),
            cause: None,
        }
    }
}

/// A `Member` is a finding that may be merged with the others of its group.
struct Member {
    raw: RawFinding,
    /// This says whether it is in generated or dated text, and so has advice of its own.
    is_hands_off: bool,
}

impl Outcome {
    /// Emits what `look` finds in the tip and in none of its bases.
    ///
    /// A full scan also emits the rest, as pre-existing.
    pub fn emit_new<'a>(
        &mut self,
        tip: &Tip<'a>,
        look: impl Fn(&Arc<Tree<'a>>) -> Result<Vec<Finding>>,
    ) -> Result<()> {
        self.emit_new_grouped(tip, NEVER_GROUPED, |tree| {
            Ok(look(tree)?.into_iter().map(Instance::alone).collect())
        })
    }

    /// Works like [`Self::emit_new`], but makes one finding of `min_group` or more instances of a group.
    pub fn emit_new_grouped<'a>(
        &mut self,
        tip: &Tip<'a>,
        min_group: usize,
        look: impl Fn(&Arc<Tree<'a>>) -> Result<Vec<Instance>>,
    ) -> Result<()> {
        let instances = look(&tip.tree)?;

        // The fingerprints that no base is yet known to have.
        let mut new: HashSet<String> = HashSet::new();
        if !tip.is_unchanged() {
            new.extend(instances.iter().map(|one| one.finding.fingerprint.clone()));
        }
        for base in &tip.bases {
            if new.is_empty() {
                break;
            }
            for published in look(base)? {
                new.remove(&published.finding.fingerprint);
            }
        }

        let mut classified = Vec::with_capacity(instances.len());
        for instance in instances {
            let origin = if new.contains(&instance.finding.fingerprint) {
                Origin::New
            } else {
                Origin::PreExisting
            };
            classified.push((instance, origin));
        }
        self.emit_classified(tip, min_group, classified)
    }

    /// Emits one finding about the tip, whose origin the caller has worked out.
    pub fn emit_at_tip(&mut self, tip: &Tip<'_>, finding: Finding, origin: Origin) -> Result<()> {
        self.emit_classified(tip, NEVER_GROUPED, vec![(Instance::alone(finding), origin)])
    }

    /// Emits instances whose origins the caller has worked out, grouped as in [`Self::emit_new_grouped`].
    pub fn emit_classified(
        &mut self,
        tip: &Tip<'_>,
        min_group: usize,
        mut instances: Vec<(Instance, Origin)>,
    ) -> Result<()> {
        if !tip.is_full_scan {
            instances.retain(|(_, origin)| *origin == Origin::New);
        }
        regroup_by_cause(&mut instances);

        let allowances = &tip.update.config().allow;
        let mut groups: BTreeMap<_, Vec<Member>> = BTreeMap::new();
        for (instance, origin) in instances {
            let mut raw = raw_finding(tip, instance.finding, origin)?;
            let is_hands_off = hands_off::restrain(tip, &mut raw.finding)?;
            let is_allowed = allowances
                .iter()
                .any(|allow| allow.accepts(&raw.finding, &raw.evidence));

            // An allowance for one place must not accept the others with it.
            if is_allowed || raw.has_allow_comment() {
                self.findings.push(raw);
                continue;
            }
            let key = (origin, raw.finding.code.clone(), instance.group);
            groups
                .entry(key)
                .or_default()
                .push(Member { raw, is_hands_off });
        }

        let mut findings = Vec::new();
        for ((_, _, group), members) in groups {
            if members.len() < min_group {
                findings.extend(members.into_iter().map(|member| member.raw));
            } else {
                findings.extend(merge_group(&group, members));
            }
        }
        findings.sort_by_key(|raw| (raw.finding.path.clone(), raw.finding.line));
        self.findings.extend(findings);
        Ok(())
    }
}

/// Puts the instances of each widespread cause into one group, which is named after the cause.
fn regroup_by_cause(instances: &mut [(Instance, Origin)]) {
    let mut groups_by_cause: HashMap<(Origin, String), HashSet<String>> = HashMap::new();
    for (instance, origin) in &*instances {
        if let Some(cause) = &instance.cause {
            let groups = groups_by_cause.entry((*origin, cause.clone())).or_default();
            groups.insert(instance.group.clone());
        }
    }

    for (instance, origin) in instances {
        if let Some(cause) = &instance.cause
            && groups_by_cause[&(*origin, cause.clone())].len() >= MANY_GROUPS
        {
            instance.group.clone_from(cause);
        }
    }
}

/// Adds what the tip knows of a finding: its commit, its line, and any allow comment on that line.
fn raw_finding(tip: &Tip<'_>, mut finding: Finding, origin: Origin) -> Result<RawFinding> {
    let line = line_in_tree(&tip.tree, &finding)?;

    if finding.source_line.is_none() {
        finding.source_line = SourceLine::new(&line, fixed_range(&finding));
    }

    match origin {
        Origin::New => finding = finding.in_commit(tip.update.tip_commit()),
        Origin::PreExisting => finding.commit = None,
    }

    let mut raw = RawFinding::new(tip.index, finding);
    raw.origin = origin;
    if AllowComment::find(&line).is_some_and(AllowComment::accepts_any_finding) {
        raw.waiver = Waiver::Comment;
    }
    raw.evidence.line = line.into_bytes();
    Ok(raw)
}

/// Returns the part of a finding's own line that its fix replaces, if it has such a fix.
fn fixed_range(finding: &Finding) -> Option<Range<usize>> {
    finding.fixes.iter().find_map(|fix| match fix {
        Fix::Text {
            line, lead, before, ..
        } if finding.line == Some(*line) => Some(lead.len()..lead.len() + before.len()),
        _ => None,
    })
}

/// Returns the line of `tree` that a finding points at, or an empty string if it points at none.
fn line_in_tree(tree: &Tree<'_>, finding: &Finding) -> Result<String> {
    let (Some(path), Some(number)) = (&finding.path, finding.line) else {
        return Ok(String::new());
    };

    let text = tree.text_at(path)?.unwrap_or_default();
    let mut start = 0;
    if let Some(newlines_to_skip) = number.checked_sub(2)
        && let Some(newline) = memchr::memchr_iter(b'\n', text.as_bytes()).nth(newlines_to_skip)
    {
        start = newline + 1;
    }
    Ok(text[start..].lines().next().unwrap_or_default().to_owned())
}

/// Returns the help of the first ordinary member, and then each other advice with its first place.
fn help_of_group(members: &[Member]) -> String {
    let ordinary = members.iter().find(|member| !member.is_hands_off);
    let Some(leader) = ordinary.or(members.first()) else {
        return String::new();
    };

    let mut help = leader.raw.finding.help.clone();
    let mut given = HashSet::from([&leader.raw.finding.help]);
    for Member { raw, is_hands_off } in members {
        if *is_hands_off
            && given.len() < MAX_ADVICE
            && given.insert(&raw.finding.help)
            && let Some(place) = raw.finding.place()
        {
            help += &format!(". For {place}, {}", raw.finding.help);
        }
    }
    help
}

/// Returns the first member, which now names the others' places and carries all their fixes.
fn merge_group(group: &str, members: Vec<Member>) -> Option<RawFinding> {
    let help = help_of_group(&members);
    let mut parts = Vec::new();
    if members.len() > 1 {
        parts.extend(members.iter().map(|member| member.raw.finding.clone()));
    }

    let mut members = members.into_iter().map(|member| member.raw);
    let mut merged = members.next()?;
    let first = &mut merged.finding;
    first.help = help;
    first.parts = parts;

    let mut listed = HashSet::from([(first.path.clone(), first.line)]);
    for RawFinding { finding, .. } in members {
        // A line may have the problem twice.
        if let Some(path) = finding.path
            && listed.insert((Some(path.clone()), finding.line))
        {
            first.also.push((path, finding.line));
        }
        first.fixes.extend(finding.fixes);
        first.commands.extend(finding.commands);
    }
    if first.commands.len() > 1 {
        first.commands = vec![first.commands.join(" && ")];
    }

    let places: Vec<String> = first
        .also
        .iter()
        .map(|(path, line)| format_place(path, *line))
        .collect();
    if !places.is_empty() {
        first.message += &format!("; likewise {}", text::join_with_and(&places));
    }
    first.fingerprint = text::digest([first.code.as_str(), group]);
    Some(merged)
}
