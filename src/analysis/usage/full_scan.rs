//! Classes every file of a tree.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;

use super::component::{Assessment, UsageComponent, UsageKind};
use super::flagging::flag_unused;
use super::graph::{UsageGraph, list_files};
use super::successors::{Successors, find_successors};
use crate::analysis::cache::Analysis;
use crate::analysis::file_role::FileRole;
use crate::analysis::history::History;
use crate::analysis::inventory::{Inventory, InventoryKind};
use crate::analysis::references::PathIndex;
use crate::analysis::tree::Tree;
use crate::config::Class;
use crate::fs::path::RepoPath;

/// Returns each file of `tree`, and each folder whose files are all suspect, sorted by path.
pub fn full_scan(
    analysis: &Analysis<'_>,
    tree: &Tree<'_>,
    usage: &UsageGraph<'_>,
    history: &History,
) -> Result<Vec<UsageComponent>> {
    let successors = find_successors(usage.references.index.paths());
    let mut flagged = flag_unused(tree, usage, history, &successors)?;
    tracing::info!(
        "{} of {} files seem unused, going by {} commits",
        flagged.len(),
        usage.roles.len(),
        history.commits.len()
    );

    let inventory = analysis.inventory(tree.id)?;
    let hosted = hosted_kinds(&inventory, usage);

    let mut components = Vec::new();
    for (path, &role) in &usage.roles {
        let assessment = match flagged.remove(path) {
            Some(assessment) => assessment,
            None => assess_live_file(path, usage, history, &inventory, &successors),
        };
        let assessment = usage.apply_settings(path, assessment);

        let kind = match hosted.get(path) {
            Some(&kind) => UsageKind::Hosted(kind),
            None if role == FileRole::Script => UsageKind::Script,
            None => UsageKind::File,
        };
        components.push(UsageComponent::new(path.clone(), kind, assessment));
    }

    let folders = suspect_folders(&components, &usage.references.index);
    components.extend(folders);
    components.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(components)
}

/// Returns the kind of each file that an agent's host loads.
fn hosted_kinds<'a>(
    inventory: &'a Inventory,
    usage: &'a UsageGraph<'_>,
) -> HashMap<&'a RepoPath, InventoryKind> {
    let mut kinds: HashMap<_, _> = inventory
        .described()
        .chain(&inventory.deprecated)
        .chain(inventory.of(InventoryKind::Rule))
        .map(|component| (&component.path, component.kind))
        .collect();

    // A hook is an entry in a settings file. The file to class is the script that it runs.
    for hook in inventory.of(InventoryKind::Hook) {
        for target in usage.references.targets(&hook.path) {
            if hook.description.contains(&*target.name()) {
                kinds.insert(target, InventoryKind::Hook);
            }
        }
    }
    kinds
}

/// Assesses a file that is not flagged as unused.
fn assess_live_file(
    path: &RepoPath,
    usage: &UsageGraph<'_>,
    history: &History,
    inventory: &Inventory,
    successors: &Successors<'_>,
) -> Assessment {
    let referred_to = match usage.references.referrers(path) {
        [] => None,
        referrers => Some(format!("referred to by {}", list_files(referrers))),
    };

    if let Some(deprecated) = inventory.deprecated.iter().find(|one| one.path == *path) {
        let successor = deprecated.replaced_by.as_ref();
        return Assessment::new(Class::Pioneer, ["it is marked as deprecated".to_owned()])
            .with(successor.map(|name| format!("its successor is {name}")))
            .with(referred_to);
    }
    if let FileRole::Loaded(loader) = usage.roles[path] {
        return Assessment::new(Class::Active, [loader.evidence().to_owned()]).with(referred_to);
    }

    let Some(referred_to) = referred_to else {
        let evidence = "nothing refers to it, but there is no second sign of disuse";
        return Assessment::new(Class::Active, [evidence.to_owned()]);
    };
    if let Some(successor) = successors.get(path) {
        let replaced = format!("its successor is {successor}");
        Assessment::new(Class::Pioneer, [referred_to, replaced])
    } else if history.age(path).is_recent() {
        let changed = "it was changed lately".to_owned();
        Assessment::new(Class::Active, [referred_to, changed])
    } else {
        Assessment::new(Class::Nurse, [referred_to])
    }
}

/// `SuspectFiles` sums up the suspect files below one folder.
#[derive(Debug)]
struct SuspectFiles {
    count: usize,
    mildest_class: Class,
}

/// Returns the outermost folders that have several files, all of them suspect or worse.
fn suspect_folders(files: &[UsageComponent], index: &PathIndex) -> Vec<UsageComponent> {
    let mut folders: BTreeMap<RepoPath, SuspectFiles> = BTreeMap::new();
    for file in files.iter().filter(|file| file.class >= Class::Suspect) {
        for folder in file.path.folders().map(RepoPath::new) {
            let suspects = folders.entry(folder).or_insert(SuspectFiles {
                count: 0,
                mildest_class: file.class,
            });
            suspects.count += 1;
            suspects.mildest_class = suspects.mildest_class.min(file.class);
        }
    }
    folders.retain(|folder, suspects| {
        suspects.count > 1 && suspects.count == index.files_below(folder).len()
    });

    let mut components = Vec::new();
    for (folder, suspects) in &folders {
        if folders.contains_key(&folder.parent()) {
            continue;
        }

        let class = suspects.mildest_class;
        let count = suspects.count;
        components.push(UsageComponent {
            path: folder.join(b""),
            kind: UsageKind::Folder,
            class,
            evidence: vec![format!(
                "all {count} of its files are {} or worse",
                class.name()
            )],
        });
    }
    components
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_outermost_wholly_suspect_folder_is_a_component() {
        let classes = [
            ("lone/a.py", Class::Suspect),
            ("old/deep/a.py", Class::Deadwood),
            ("old/deep/b.py", Class::Suspect),
            ("src/a.py", Class::Suspect),
            ("src/b.py", Class::Suspect),
            ("src/c.py", Class::Active),
        ];
        let files = classes.map(|(path, class)| {
            let assessment = Assessment::new(class, []);
            UsageComponent::new(RepoPath::new(path), UsageKind::File, assessment)
        });
        let index = PathIndex::new(files.iter().map(|file| file.path.clone()).collect());

        let folders = suspect_folders(&files, &index);

        assert_eq!(folders.len(), 1);
        assert_eq!(folders[0].path, RepoPath::new("old/"));
        assert_eq!(
            folders[0].evidence,
            ["all 2 of its files are SUSPECT or worse"]
        );
    }
}
