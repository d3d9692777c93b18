//! This module says which version a promotion releases.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::analysis::conventions;
use crate::analysis::tree::Tree;
use crate::analysis::versions::{self, Version};
use crate::checks::branch::version::read_version;
use crate::config::VersionRule;
use crate::fs::path::RepoPath;
use crate::text::join_with_and;

/// A `VersionChange` holds what one manifest declares before and after a promotion.
#[derive(Debug)]
struct VersionChange {
    /// This names the manifest, or the entry of a marketplace.
    holder: String,
    old: Option<Version>,
    new: Version,
}

/// Describes the versions that differ between two trees, as in "1.2.0 → 1.3.0 in `package.json`".
///
/// If none differs, it gives the project's own version. It returns `None` if there is no version.
pub fn describe(old: &Tree<'_>, new: &Tree<'_>, rules: &[VersionRule]) -> Result<Option<String>> {
    let mut all = Vec::new();
    for rule in rules {
        if let Some(version) = read_version(new, rule)? {
            let holder = rule
                .plugin
                .clone()
                .unwrap_or_else(|| rule.file().to_string());
            all.push(VersionChange {
                holder,
                old: read_version(old, rule)?,
                new: version,
            });
        }
    }
    // Where the policy says which versions matter, the other manifests do not.
    if all.is_empty() {
        all = read_manifests(old, new)?;
    }

    let mut steps: Vec<String> = Vec::new();
    let mut holders: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for change in &all {
        let step = match &change.old {
            Some(old) if *old == change.new => continue,
            Some(old) => format!("{old} → {}", change.new),
            None => format!("{} (new)", change.new),
        };
        if !holders.contains_key(&step) {
            steps.push(step.clone());
        }
        holders.entry(step).or_default().push(&change.holder);
    }

    if steps.is_empty() {
        let first = all.first();
        return Ok(first.map(|same| format!("still {} in `{}`", same.new, same.holder)));
    }
    let described = steps.iter().map(|step| match holders[step].as_slice() {
        [first, others @ ..] if !others.is_empty() => {
            format!("{step} in `{first}` (and {} more)", others.len())
        }
        all => format!("{step} in `{}`", all[0]),
    });
    Ok(Some(join_with_and(&described.collect::<Vec<_>>())))
}

/// Returns the project's own versions and those that changed. The nearest to the root come first.
fn read_manifests(old: &Tree<'_>, new: &Tree<'_>) -> Result<Vec<VersionChange>> {
    let mut paths = new.paths()?;
    paths.retain(|path| versions::is_manifest(path) && !conventions::holds_samples(&path.parent()));
    paths.sort_by_key(|path| path.components().count());

    let mut changes = Vec::new();
    for path in paths {
        let before = declared_in(old, &path)?;
        for declared in declared_in(new, &path)? {
            let earlier = before.iter().find(|one| one.key == declared.key);
            let old = earlier.map(|one| one.version.clone());

            let is_changed = old.as_ref() != Some(&declared.version);
            if declared.version.is_placeholder() || !(is_changed || declared.root.is_root()) {
                continue;
            }
            let holder = match declared.name {
                Some(name) if declared.role.is_entry() || !declared.root.is_root() => name,
                _ => path.to_string(),
            };
            changes.push(VersionChange {
                holder,
                old,
                new: declared.version,
            });
        }
    }
    Ok(changes)
}

fn declared_in(tree: &Tree<'_>, path: &RepoPath) -> Result<Vec<versions::Declaration>> {
    let text = tree.text_at(path)?.unwrap_or_default();
    Ok(versions::declarations(path, &text))
}
