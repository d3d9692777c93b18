//! This module sorts findings into groups, each of which becomes one item of the comment.

use std::collections::HashMap;

use super::deeds::Deed;
use crate::checks::spec::Identity;
use crate::checks::spec_of;
use crate::finding::{Cause, Code, Finding, Severity};

/// More groups of one code than this become one, so that they cannot crowd out the other codes.
const MAX_GROUPS_OF_CODE: usize = 5;

/// A `Group` holds findings that a reviewer is told of together. It is never empty.
pub struct Group {
    pub bond: Bond,
    /// The most severe come first.
    pub findings: Vec<Finding>,
}

/// A `Bond` is what the findings of a group have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Bond {
    /// They come from one thing that the change did.
    Deed(Deed),
    /// Their checks gave them this cause.
    Cause(Cause),
    /// They are the secret that has this fingerprint.
    Secret(String),
    /// They have this code and this message.
    Message(Code, String),
    /// They have only this code in common.
    Code(Code),
}

impl Group {
    /// Returns the finding that leads the group.
    pub fn first(&self) -> &Finding {
        &self.findings[0]
    }

    /// Returns the severity of the most severe finding.
    pub fn severity(&self) -> Severity {
        self.first().severity
    }
}

/// Groups `findings`, which have the most severe first. `trace` finds the deed behind a cause.
pub fn group(findings: &[&Finding], trace: impl Fn(&Cause) -> Option<Deed>) -> Vec<Group> {
    let singles = findings.iter().flat_map(|finding| split(finding));
    let singles = singles.map(|finding| Group {
        bond: strongest_bond(&finding, &trace),
        findings: vec![finding],
    });

    let by_cause = merge(singles, |group| Some(group.bond.clone()));
    merge(by_cause, bond_of_lone_finding)
}

/// Returns the findings that a check merged into `finding`, as it knew less of their causes.
fn split(finding: &Finding) -> Vec<Finding> {
    if finding.parts.is_empty() {
        return vec![finding.clone()];
    }

    let mut parts = finding.parts.clone();
    for part in &mut parts {
        // The engine gave these to the merged finding alone.
        part.severity = finding.severity;
        if !part.fixes.is_empty() {
            part.commands.clone_from(&finding.commands);
        }
    }
    parts
}

fn strongest_bond(finding: &Finding, trace: impl Fn(&Cause) -> Option<Deed>) -> Bond {
    if spec_of(&finding.code).identity == Identity::Secret {
        return Bond::Secret(finding.fingerprint.clone());
    }
    match &finding.cause {
        Some(cause) if has_place(finding) => {
            trace(cause).map_or_else(|| Bond::Cause(cause.clone()), Bond::Deed)
        }
        _ => message_bond(finding),
    }
}

/// A finding that shares its cause with no other may still say the same as others.
fn bond_of_lone_finding(group: &Group) -> Option<Bond> {
    match (&group.bond, group.findings.as_slice()) {
        // Two secrets of one kind have the same message, and each has to be revoked.
        (Bond::Secret(_), _) => None,
        (_, [only]) => Some(message_bond(only)),
        _ => None,
    }
}

fn message_bond(finding: &Finding) -> Bond {
    Bond::Message(finding.code.clone(), finding.message.clone())
}

/// Makes one group of the groups of each code that has many.
pub fn merge_crowded_codes(groups: Vec<Group>) -> Vec<Group> {
    let mut counts: HashMap<(Severity, Code), usize> = HashMap::new();
    for key in groups.iter().filter_map(crowd_key) {
        *counts.entry(key).or_default() += 1;
    }

    merge(groups, |group| {
        let key = crowd_key(group)?;
        if counts[&key] > MAX_GROUPS_OF_CODE {
            Some(Bond::Code(key.1))
        } else {
            None
        }
    })
}

/// Returns the severity and code of all the findings of `group`, if it may join others of those.
fn crowd_key(group: &Group) -> Option<(Severity, Code)> {
    let first = group.first();
    let fits_in_a_list = |finding: &Finding| {
        finding.code == first.code
            && finding.severity == first.severity
            && has_place(finding)
            && finding.output.is_none()
    };

    if group.findings.iter().all(fits_in_a_list) {
        Some((first.severity, first.code.clone()))
    } else {
        None
    }
}

fn has_place(finding: &Finding) -> bool {
    finding.path.is_some() || finding.commit.is_some()
}

/// Joins the groups to which `bond_of` gives the same bond. The order is that of first appearance.
fn merge(
    groups: impl IntoIterator<Item = Group>,
    bond_of: impl Fn(&Group) -> Option<Bond>,
) -> Vec<Group> {
    let mut merged: Vec<Group> = Vec::new();
    let mut positions: HashMap<Bond, usize> = HashMap::new();

    for group in groups {
        let Some(bond) = bond_of(&group) else {
            merged.push(group);
            continue;
        };
        if let Some(&position) = positions.get(&bond) {
            merged[position].bond = bond;
            merged[position].findings.extend(group.findings);
        } else {
            positions.insert(bond, merged.len());
            merged.push(group);
        }
    }
    merged
}
