//! `skills/duplicate` and `skills/overlap`: two that answer to one name, or to one phrase.

use std::collections::BTreeMap;

use super::codes;
use crate::analysis::conventions::{has_phrase, slug};
use crate::analysis::frontmatter::quoted;
use crate::analysis::inventory::{Component, Inventory, Kind};
use crate::analysis::triggers;
use crate::finding::Finding;
use crate::text::listed;

pub fn duplicates(inventory: &Inventory) -> Vec<Finding> {
    let mut by_name: BTreeMap<_, Vec<&Component>> = BTreeMap::new();
    for one in inventory
        .of(Kind::Skill)
        .iter()
        .chain(inventory.of(Kind::Agent))
    {
        by_name
            .entry((one.kind, one.namespace(), one.name.to_lowercase()))
            .or_default()
            .push(one);
    }
    let mut findings = Vec::new();
    for ((kind, _, name), mut same) in by_name {
        // The one whose folder has the name is the likelier owner.
        same.sort_by_key(|one| one.stem().to_lowercase() != name);
        let first = same[0];
        // Each host or bundle may have its own edition.
        let is_rival = |other: &&&Component| {
            other.path.folders().next() == first.path.folders().next()
                || other.stem() != first.stem()
        };
        for other in same[1..].iter().filter(is_rival) {
            let message = format!(
                "the {} name `{}` is taken by {} too, so a host loads only one",
                kind.singular(),
                other.name,
                first.path
            );
            let identity = format!("{name}\0{}\0{}", other.stem(), same.len());
            let finding = Finding::new(
                codes::DUPLICATE,
                identity.as_bytes(),
                message,
                "rename one, or remove it".into(),
            );
            findings.push(finding.at(&other.path, other.line_of("name")));
        }
    }
    findings
}

pub fn overlaps(inventory: &Inventory, owners: &BTreeMap<String, String>) -> Vec<Finding> {
    let skills = inventory.of(Kind::Skill);
    let mut claimants: BTreeMap<_, (&str, Vec<usize>)> = BTreeMap::new();
    for (index, skill) in skills.iter().enumerate() {
        for (phrase, written) in triggers::phrases(skill) {
            claimants
                .entry((skill.namespace(), phrase))
                .or_insert((written, Vec::new()))
                .1
                .push(index);
        }
    }
    let mut contested: BTreeMap<Vec<usize>, Vec<&str>> = BTreeMap::new();
    for ((_, phrase), (written, rivals)) in claimants
        .into_iter()
        .filter(|(_, (_, rivals))| rivals.len() > 1)
    {
        let is_owned = owners.iter().any(|(owned, owner)| {
            slug(owned) == phrase
                && rivals
                    .iter()
                    .any(|&index| skills[index].slugs().contains(&slug(owner)))
        });
        let defers = |from: usize, to: usize| {
            let other = slug(&skills[to].stem());
            let cues = ["see", "use", "prefer"];
            cues.iter()
                .any(|cue| has_phrase(&slug(&skills[from].description), &format!("{cue}-{other}")))
                && other != phrase
        };
        // A description that sends the reader to the other skill has settled it.
        let is_settled = matches!(rivals[..], [a, b] if defers(a, b) || defers(b, a) || skills[a].name == skills[b].name);
        if !is_owned && !is_settled {
            contested.entry(rivals).or_default().push(written);
        }
    }
    let finding = |(rivals, phrases): (Vec<usize>, Vec<&str>)| {
        let names: Vec<_> = rivals
            .iter()
            .map(|&index| format!("`{}`", skills[index].name))
            .collect();
        let quotes: Vec<_> = phrases.iter().map(|phrase| quoted(phrase)).collect();
        let message = format!(
            "{} claim the same trigger: {}",
            listed(&names),
            listed(&quotes)
        );
        let (first, last) = (&skills[rivals[0]], &skills[rivals[rivals.len() - 1]]);
        let help = format!(
            "take it out of all but one, or name its owner under [skills.owners] in steward.toml: {} = {}",
            quotes[0],
            quoted(&first.name)
        );
        let misnamed = owners
            .iter()
            .find(|(owned, _)| slug(owned) == slug(phrases[0]));
        let help = misnamed.map_or(help, |(_, owner)| {
            format!("[skills.owners] in steward.toml gives it to `{owner}`, which is none of these skills; correct that name")
        });
        let identity = [names, quotes].concat().join("\0");
        Finding::new(codes::OVERLAP, identity.as_bytes(), message, help)
            .at(&last.path, last.line_of("description"))
    };
    contested.into_iter().map(finding).collect()
}
