//! Classes every file of a tree.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;

use super::clusters;
use super::component::{Assessment, UsageComponent, UsageKind};
use super::evidence::{describe_chain, describe_doubt};
use super::flagging::{Sources, flag_unused};
use super::graph::{DeadFiles, UsageGraph};
use super::reach::Reach;
use super::set_aside::SetAside;
use super::successors::{Successors, find_successors};
use crate::analysis::cache::Analysis;
use crate::analysis::file_role::FileRole;
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::history::History;
use crate::analysis::inventory::{Inventory, InventoryKind};
use crate::analysis::language;
use crate::analysis::tree::Tree;
use crate::config::Class;
use crate::fs::path::RepoPath;

/// Returns each file of `tree`, and each folder whose files are all suspect, sorted by path.
pub fn full_scan(
    analysis: &Analysis<'_>,
    tree: &Tree<'_>,
    usage: &UsageGraph<'_>,
    history: &History,
    set_aside: &[SetAside],
) -> Result<Vec<UsageComponent>> {
    let inventory = analysis.inventory(tree.id)?;
    let sources = Sources {
        inventory: &inventory,
        history,
    };

    // What the author has set aside keeps nothing in use, unless it is still reached itself.
    let recorded = recorded_files(usage.files(), set_aside);
    let reach_with_all = LazyCell::new(|| Reach::trace(usage, &DeadFiles::default()));
    let dead = recorded.keys().copied();
    let dead = dead.filter(|&id| !is_imported(usage, &reach_with_all, id));

    let mut flagged = flag_unused(tree, usage, sources, dead.collect())?;
    tracing::info!(
        "{} of {} files seem unused, going by {} commits",
        flagged.files.len(),
        usage.files().count(),
        history.commits.len()
    );

    let living = LivingFiles::new(usage, &flagged.reach, sources);
    let kinds = hosted_kinds(&inventory, usage);
    let mut components = Vec::new();
    for id in usage.files().ids() {
        let assessment = if let Some(record) = recorded.get(&id) {
            let is_in_use = is_imported(usage, &flagged.reach, id);
            let chain = is_in_use.then(|| describe_chain(usage, &flagged.reach, id));
            record
                .assessment()
                .with(chain.map(|chain| format!("yet {chain}")))
        } else {
            flagged
                .files
                .remove(&id)
                .unwrap_or_else(|| living.assess(id))
        };

        let kind = match kinds.get(&id) {
            Some(&kind) => UsageKind::Hosted(kind),
            None if usage.role(id) == FileRole::Script => UsageKind::Script,
            None => UsageKind::File,
        };
        let assessment = usage.apply_settings(id, assessment);
        components.push(UsageComponent {
            reached_from: flagged.reach.previous(id).map(|id| usage.path(id).clone()),
            is_set_aside: recorded.contains_key(&id) && !usage.has_verdict(id),
            ..UsageComponent::new(usage.path(id).clone(), kind, assessment)
        });
    }

    let folders = suspect_folders(&components, usage.files());
    components.extend(folders);
    components.sort_by(|a, b| a.path.cmp(&b.path));
    clusters::assign(usage, &mut components);
    Ok(components)
}

/// Returns the record of each file that is set aside. Of several, the gravest holds.
fn recorded_files<'s>(
    files: &FileSet<'_>,
    set_aside: &'s [SetAside],
) -> HashMap<FileId, &'s SetAside> {
    let mut records: Vec<&SetAside> = set_aside.iter().filter(|one| !one.path.is_root()).collect();
    records.sort_by_key(|one| one.standing);

    let mut recorded = HashMap::default();
    for record in records {
        let ids = files.at_or_below(&record.path).into_iter();
        recorded.extend(ids.map(|id| (id, record)));
    }
    recorded
}

/// Returns whether code or settings that are in use lead to the file `id`. A page does not count.
fn is_imported(usage: &UsageGraph<'_>, reach: &Reach, id: FileId) -> bool {
    let mut way_back = reach.way_back(id);
    reach.previous(id).is_some() && way_back.all(|step| !language::is_page(usage.path(step)))
}

/// Returns the kind of each file that an agent's host loads.
fn hosted_kinds(inventory: &Inventory, usage: &UsageGraph<'_>) -> HashMap<FileId, InventoryKind> {
    let files = usage.files();
    let mut kinds: HashMap<_, _> = inventory
        .described()
        .chain(&inventory.deprecated)
        .chain(inventory.of(InventoryKind::Rule))
        .filter_map(|component| Some((files.find(&component.path)?, component.kind)))
        .collect();

    // A hook is an entry in a settings file. The file to class is the script that it runs.
    for hook in inventory.of(InventoryKind::Hook) {
        let settings = files.find(&hook.path).into_iter();
        for target in settings.flat_map(|id| usage.used_by(id)) {
            if hook.description.contains(&*files.path(target).name()) {
                kinds.insert(target, InventoryKind::Hook);
            }
        }
    }
    kinds
}

/// `LivingFiles` holds what it takes to class the files that are not flagged.
struct LivingFiles<'a> {
    usage: &'a UsageGraph<'a>,
    reach: &'a Reach,
    history: &'a History,
    successors: Successors,
    /// This holds each deprecated component, with the name of its successor if it has one.
    deprecated: HashMap<&'a RepoPath, Option<&'a String>>,
}

impl<'a> LivingFiles<'a> {
    fn new(usage: &'a UsageGraph<'a>, reach: &'a Reach, sources: Sources<'a>) -> Self {
        let deprecated = sources.inventory.deprecated.iter();
        Self {
            usage,
            reach,
            history: sources.history,
            successors: find_successors(usage.files()),
            deprecated: deprecated
                .map(|one| (&one.path, one.replaced_by.as_ref()))
                .collect(),
        }
    }

    fn assess(&self, id: FileId) -> Assessment {
        let Self { usage, reach, .. } = *self;
        let path = usage.path(id);

        if let Some(successor) = self.deprecated.get(path) {
            return Assessment::new(Class::Pioneer, ["it is marked as deprecated".to_owned()])
                .with(successor.map(|name| format!("its successor is {name}")));
        }
        if !reach.is_firm(id) {
            return Assessment::new(Class::Unknown, describe_doubt(usage, reach, id));
        }

        let chain = describe_chain(usage, reach, id);
        if usage.role(id).is_loaded() {
            Assessment::new(Class::Active, [chain])
        } else if let Some(&successor) = self.successors.get(&id) {
            let replaced = format!("its successor is {}", usage.path(successor));
            Assessment::new(Class::Pioneer, [chain, replaced])
        } else if self.history.age(path).is_recent() {
            Assessment::new(Class::Active, [chain, "it was changed lately".to_owned()])
        } else {
            Assessment::new(Class::Nurse, [chain])
        }
    }
}

/// `SuspectFiles` sums up the suspect files below one folder.
#[derive(Debug)]
struct SuspectFiles {
    count: usize,
    mildest_class: Class,
    are_all_set_aside: bool,
}

/// Returns the outermost folders that have several files, all of them suspect or worse.
fn suspect_folders(components: &[UsageComponent], files: &FileSet<'_>) -> Vec<UsageComponent> {
    let mut folders: BTreeMap<RepoPath, SuspectFiles> = BTreeMap::new();
    for file in components
        .iter()
        .filter(|file| file.class >= Class::Suspect)
    {
        for folder in file.path.folders().map(RepoPath::new) {
            let suspects = folders.entry(folder).or_insert(SuspectFiles {
                count: 0,
                mildest_class: file.class,
                are_all_set_aside: true,
            });
            suspects.count += 1;
            suspects.are_all_set_aside &= file.is_set_aside;
            suspects.mildest_class = suspects.mildest_class.min(file.class);
        }
    }
    folders.retain(|folder, suspects| {
        suspects.count > 1 && suspects.count == files.below(folder).len()
    });

    let mut components = Vec::new();
    for (folder, suspects) in &folders {
        if folders.contains_key(&folder.parent()) {
            continue;
        }

        let class = suspects.mildest_class;
        let count = suspects.count;
        let evidence = format!("all {count} of its files are {} or worse", class.name());
        let assessment = Assessment::new(class, [evidence]);
        components.push(UsageComponent {
            is_set_aside: suspects.are_all_set_aside,
            ..UsageComponent::new(folder.join(b""), UsageKind::Folder, assessment)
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
        let set = FileSet::sample(&classes.map(|(path, _)| (path, "")));

        let folders = suspect_folders(&files, &set);

        assert_eq!(folders.len(), 1);
        assert_eq!(folders[0].path, RepoPath::new("old/"));
        assert_eq!(
            folders[0].evidence,
            ["all 2 of its files are SUSPECT or worse"]
        );
    }
}
