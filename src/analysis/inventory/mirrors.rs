//! Tells a component from its mirrors, which are its copies for other hosts or bundles.

use std::collections::HashMap;

use super::component::{Component, Namespace};
use super::kind::InventoryKind;
use crate::analysis::{conventions, removal_history};
use crate::hosts::Host;

/// A component is compared with this many namesakes, and as many more that share its description.
const MAX_COMPARED: usize = 100;

/// A mirror is often adapted a little, so it need only be more similar than this.
const MIN_SIMILARITY: f64 = 0.6;

/// `Deduplicated` holds components that have been sorted into originals and mirrors.
#[derive(Default)]
pub struct Deduplicated {
    /// These components count.
    pub originals: Vec<Component>,
    /// Each of these is a copy of an original.
    pub mirrors: Vec<Component>,
}

/// Sorts `components` into originals and mirrors. Only those of one kind and stem are compared.
pub fn deduplicate(mut components: Vec<Component>) -> Deduplicated {
    components.sort_by_cached_key(precedence);

    let mut result = Deduplicated::default();
    // Both of these hold indexes into the originals.
    let mut by_stem: HashMap<_, Vec<usize>> = HashMap::new();
    let mut by_description: HashMap<_, Vec<usize>> = HashMap::new();

    for component in components {
        let stem = (component.kind, component.stem());
        let described_alike = by_description
            .entry((stem.clone(), component.description.clone()))
            .or_default();
        let namesakes = by_stem.entry(stem).or_default();

        let likeliest = described_alike.iter().take(MAX_COMPARED);
        let mut candidates = likeliest.chain(namesakes.iter().take(MAX_COMPARED));
        if candidates.any(|&index| is_mirror(&component, &result.originals[index])) {
            result.mirrors.push(component);
        } else {
            described_alike.push(result.originals.len());
            namesakes.push(result.originals.len());
            result.originals.push(component);
        }
    }
    result
}

/// Returns a key by which the likeliest original sorts first.
///
/// That is one that is not generated; then one in no host's folder, or else in the primary host's;
/// then the one nearest to the root.
fn precedence(component: &Component) -> impl Ord + use<> {
    let host_rank = match component.host_folder() {
        None => 0,
        Some(folder) if folder == Host::PRIMARY.facts().folder => 1,
        Some(_) => 2,
    };
    let depth = component.path.folders().count();
    (
        conventions::is_derived_copy(&component.path),
        host_rank,
        depth,
    )
}

/// Returns whether `copy` mirrors `original`, which has the same kind and stem.
fn is_mirror(copy: &Component, original: &Component) -> bool {
    if conventions::is_derived_copy(&copy.path) {
        return true;
    }

    // Two plugins may each ship the same agent or command, and then each counts.
    let are_both_in_plugins = is_in_plugin(copy) && is_in_plugin(original);
    if copy.text == original.text && (copy.kind == InventoryKind::Skill || !are_both_in_plugins) {
        return true;
    }

    let is_for_another_host = copy.host_folder() != original.host_folder();
    let is_in_another_bundle =
        copy.path.folders().next() != original.path.folders().next() && !are_both_in_plugins;
    (is_for_another_host || is_in_another_bundle) && are_alike(copy, original)
}

fn is_in_plugin(component: &Component) -> bool {
    matches!(component.namespace(), Namespace::Plugin(_))
}

fn are_alike(one: &Component, other: &Component) -> bool {
    let has_same_description = !one.description.is_empty() && one.description == other.description;
    // A copy in another file format shares few lines with its original.
    let is_converted = one.path.lower_extension() != other.path.lower_extension();
    has_same_description
        || is_converted
        || removal_history::similarity(&one.text, &other.text) > MIN_SIMILARITY
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::test_files::{component, skill};
    use crate::fs::path::RepoPath;

    fn original_paths(components: Vec<Component>) -> Vec<String> {
        let originals = deduplicate(components).originals;
        originals
            .iter()
            .map(|original| original.path.to_string())
            .collect()
    }

    #[test]
    fn the_primary_hosts_copy_is_the_original() {
        let copies = [".agents", ".claude", "exports"]
            .map(|top| skill(&format!("{top}/skills/a/SKILL.md"), "name: a"));

        assert_eq!(original_paths(copies.into()), [".claude/skills/a/SKILL.md"]);
    }

    #[test]
    fn namesakes_that_say_different_things_both_count() {
        let namesakes = vec![
            skill("one/a/SKILL.md", "name: b\ndescription: c"),
            skill("two/a/SKILL.md", "name: d\ndescription: e"),
        ];

        assert_eq!(original_paths(namesakes).len(), 2);
    }

    #[test]
    fn two_plugins_may_ship_one_agent_but_not_one_skill() {
        for (kind, file, expected) in [
            (InventoryKind::Agent, "agents/a.md", 2),
            (InventoryKind::Skill, "skills/a/SKILL.md", 1),
        ] {
            let copies = ["plugins/one", "plugins/two"].map(|root| Component {
                plugin: Some(RepoPath::new(root)),
                ..component(kind, &format!("{root}/{file}"), "name: a")
            });

            assert_eq!(original_paths(copies.into()).len(), expected, "{file}");
        }
    }
}
