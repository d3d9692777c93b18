//! Joins the flagged files that refer to each other, so that they are reported as one.

use foldhash::HashMap;

use super::component::UsageComponent;
use super::graph::UsageGraph;
use crate::analysis::file_set::FileId;
use crate::analysis::language;
use crate::config::Class;
use crate::fs::path::RepoPath;

/// A `Cluster` is a flagged file or folder, with the flagged files that go with it.
#[derive(Debug)]
pub struct Cluster<'c> {
    /// The report names this one. No other member leads to it, unless they form a circle.
    pub head: &'c UsageComponent,
    /// These are the other members. None of them is a folder.
    pub rest: Vec<&'c UsageComponent>,
}

/// Returns the clusters among `components`, once [`assign`] has marked them. Each file is in one.
pub fn clusters(components: &[UsageComponent]) -> Vec<Cluster<'_>> {
    let mut members: HashMap<&RepoPath, Vec<&UsageComponent>> = HashMap::default();
    let mut heads = Vec::new();
    for component in components
        .iter()
        .filter(|one| one.class >= Class::Divergent)
    {
        match &component.cluster {
            Some(head) if *head != component.path => {
                members.entry(head).or_default().push(component);
            }
            _ => heads.push(component),
        }
    }

    let clusters = heads.into_iter().map(|head| Cluster {
        head,
        rest: members.remove(&head.path).unwrap_or_default(),
    });
    clusters.collect()
}

/// Gives each flagged file of `components` the head of its cluster, unless it stands alone.
///
/// The files of a flagged folder are one cluster. So are any others that links join.
pub(super) fn assign(usage: &UsageGraph<'_>, components: &mut [UsageComponent]) {
    let mut heads: HashMap<FileId, RepoPath> = HashMap::default();
    for folder in components.iter().filter(|one| one.is_folder()) {
        let files = usage.files().below(&folder.path.parent());
        heads.extend(files.map(|id| (id, folder.path.clone())));
    }

    let flagged = components
        .iter()
        .filter(|one| one.class >= Class::Suspect && !one.is_set_aside);
    let mut unjoined: Vec<FileId> = flagged
        .filter_map(|one| usage.files().find(&one.path))
        .collect();
    unjoined.retain(|id| !heads.contains_key(id));
    for group in linked_groups(usage, &unjoined) {
        let head = usage.path(choose_head(usage, &group));
        if group.len() > 1 {
            heads.extend(group.iter().map(|&id| (id, head.clone())));
        }
    }

    for component in components {
        let id = usage.files().find(&component.path);
        component.cluster = id.and_then(|id| heads.remove(&id));
    }
}

/// Splits the sorted `ids` into the groups that firm links join, in either direction.
///
/// The pictures of one folder that nothing uses are a group too.
fn linked_groups(usage: &UsageGraph<'_>, ids: &[FileId]) -> Vec<Vec<FileId>> {
    let mut neighbours: HashMap<FileId, Vec<FileId>> =
        ids.iter().map(|&id| (id, Vec::new())).collect();
    let mut first_assets: HashMap<RepoPath, FileId> = HashMap::default();
    for &from in ids {
        let mut joined = usage.used_by(from);
        if language::is_media(usage.path(from)) && usage.users(from).is_empty() {
            let folder = usage.path(from).parent();
            joined.push(*first_assets.entry(folder).or_insert(from));
        }

        for to in joined {
            if let Some(of_target) = neighbours.get_mut(&to) {
                of_target.push(from);
                neighbours.entry(from).or_default().push(to);
            }
        }
    }

    let mut groups = Vec::new();
    for &first in ids {
        let mut group = Vec::new();
        let mut pending = vec![first];
        while let Some(id) = pending.pop() {
            if let Some(next) = neighbours.remove(&id) {
                group.push(id);
                pending.extend(next);
            }
        }

        if !group.is_empty() {
            group.sort_unstable();
            groups.push(group);
        }
    }
    groups
}

/// Returns the member of the sorted `group` that the fewest others use, and that uses the most.
fn choose_head(usage: &UsageGraph<'_>, group: &[FileId]) -> FileId {
    let count_members = |ids: Vec<FileId>| {
        let members = ids.iter().filter(|id| group.binary_search(id).is_ok());
        members.count()
    };

    let head = group.iter().copied().min_by_key(|&id| {
        let used = count_members(usage.used_by(id));
        (count_members(usage.users(id)), std::cmp::Reverse(used))
    });
    head.expect("a group is never empty")
}
