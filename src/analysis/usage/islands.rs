//! Finds the folders of code that nothing outside them speaks for.

use super::graph::{DeadFiles, UsageGraph};
use super::reach::Reach;
use crate::analysis::conventions::{self, WORDS};
use crate::analysis::file_role::{FileRole, Start, find_snapshots};
use crate::analysis::file_set::FileId;
use crate::analysis::inventory::Inventory;
use crate::fs::path::RepoPath;

/// Returns each folder of code that has a README or is named as a copy, and has no user outside it.
pub fn find_islands(
    usage: &UsageGraph<'_>,
    reach: &Reach,
    dead: &DeadFiles,
    inventory: &Inventory,
) -> Vec<RepoPath> {
    let mut islands = find_snapshots(usage.files());
    islands.retain(|folder| is_island(usage, dead, folder));

    for id in usage.files().ids() {
        let path = usage.path(id);
        if usage.role(id) != FileRole::Page || reach.is_firm(id) || !conventions::is_readme(path) {
            continue;
        }

        let folder = path.parent();
        let is_collection = WORDS.forestry.collections.has(&folder.lower_name());
        if !is_collection
            && !inventory.is_part_of_component(path)
            && is_island(usage, dead, &folder)
        {
            islands.push(folder);
        }
    }
    islands
}

fn is_island(usage: &UsageGraph<'_>, dead: &DeadFiles, folder: &RepoPath) -> bool {
    let files = usage.files();
    let is_outside = |id: FileId| !dead.contains(&id) && !files.path(id).is_below(folder);

    let mut has_code = false;
    for id in files.below(folder) {
        match usage.role(id) {
            FileRole::Start(Start::DotFile) => {}
            FileRole::Start(_) | FileRole::OnDemand(_) | FileRole::Sample => return false,
            role => has_code |= role.is_code(),
        }
        if usage.holds_on(id).any(|(link, _)| is_outside(link.from)) {
            return false;
        }
    }

    // A page that sends its reader to the folder, or to one above it, leads to its README.
    let inside = folder.join(b"_");
    let mut named_folders = inside.folders().map(RepoPath::new);
    let is_named = named_folders.any(|named| {
        let referrers = usage.references.referrers_of_folder(&named).iter();
        let mut outside = referrers.filter(|&&id| is_outside(id) && !usage.holds(id).is_empty());
        outside.any(|&id| named == *folder || conventions::is_readme(files.path(id)))
    });
    has_code && !is_named
}
